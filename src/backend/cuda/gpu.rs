//! Finding this rank's GPU.

use std::ffi::CStr;
use std::sync::OnceLock;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::{result as cuda, sys};

use super::compiler::Target;
use super::driver::{Outcome, failure};
use super::layout::LANES;
use super::library::{start_driver, target_for};
use super::printer::{Printed, print};
use super::seating::{Uuid, seats};
use super::source::{self, LARGEST_TILE};
use super::tile_tables::TileExtent;
use crate::backend::Program;
use crate::backend::program::Task;
use crate::backend::settings::Execution;
use crate::backend::teams::Team;
use crate::error::Result;
use crate::halo::Plan;
use crate::kernel::Precision;
use crate::mesh::LocalMesh;
use crate::parallel::{Communicator, rank_on_machine};

/// The default is the largest tile that leaves each multiprocessor this many teams.
const FEWEST_TEAMS: usize = 3;

/// Memory that gives a multiprocessor more bytes than this in a clock cycle no longer bounds the stages in double
/// precision, and two teams with small tiles then beat one. An H100's gives 13, and an H200's 18.
const FAST_MEMORY: usize = 16;

/// The GPU that was current when MPI started.
static CHOSEN_BEFORE_MPI: OnceLock<i32> = OnceLock::new();

/// A rank's GPU among those of its machine.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Seat {
    pub uuid: Uuid,
    pub bus_id: String,
    /// How many GPUs the machine's ranks see between them.
    pub on_machine: usize,
    /// Whether this rank sees the GPUs of all the others there.
    pub sees_neighbours: bool,
    /// Whether it has another GPU than when MPI started.
    pub has_moved: bool,
}

pub struct Gpu {
    pub name: String,
    pub seat: Seat,
    pub free_bytes: usize,
    pub(super) target: Target,
    pub(super) shared_bytes_per_team: usize,
    pub(super) multiprocessors: usize,
    has_fast_memory: bool,
}

/// Makes the GPU current that this rank will most likely get, since several MPI libraries set themselves up for the one
/// that they find in `MPI_Init`. What goes wrong is left for [`Gpu::open`] to tell. No other thread may be running.
pub fn choose_gpu_before_mpi() {
    const VISIBLE: &str = "CUDA_VISIBLE_DEVICES";
    let Some(rank) = rank_on_machine() else { return };
    // CUDA shows a process only the first MIG instance of those that it is given.
    let listed = std::env::var(VISIBLE).unwrap_or_default();
    let instances = Vec::from_iter(listed.split(',').map(str::trim));
    if instances.iter().all(|name| name.starts_with("MIG-")) {
        // SAFETY: no other thread is running.
        unsafe { std::env::set_var(VISIBLE, instances[rank % instances.len()]) };
    }
    if let Some(ordinal) =
        start_driver().ok().map(|count| rank as i32 % count).filter(|&ordinal| make_current(ordinal).is_ok())
    {
        CHOSEN_BEFORE_MPI.get_or_init(|| ordinal);
    }
}

/// The context is never released, since a process may run one simulation after another.
fn make_current(ordinal: i32) -> Outcome<sys::CUdevice> {
    let device = cuda::device::get(ordinal)?;
    // SAFETY: the device came from the driver.
    unsafe { cuda::ctx::set_current(cuda::primary_ctx::retain(device)?) }.map(|()| device)
}

fn visible_gpus() -> Result<Vec<Uuid>> {
    let uuid = |ordinal| {
        let mut uuid = sys::CUuuid { bytes: [0; 16] };
        // SAFETY: the device came from the driver, and the pointer is to a local.
        unsafe { sys::cuDeviceGetUuid_v2(&mut uuid, cuda::device::get(ordinal)?) }
            .result()
            .map(|()| bytemuck::cast(uuid.bytes))
    };
    (0..start_driver()?).map(uuid).collect::<Outcome<_>>().map_err(failure)
}

impl Gpu {
    /// Makes a GPU current on this thread: one of its own, if the ranks of its machine see enough. Collective.
    pub fn open(machine: &Communicator, ranks: &Communicator) -> Result<Self> {
        let own = ranks.agree(visible_gpus())?;
        let early = CHOSEN_BEFORE_MPI.get().map(|&ordinal| ordinal as usize);
        let first_choices = machine.all_gather(&[early.unwrap_or(machine.rank() % own.len())]);
        let visible: Vec<Vec<Uuid>> = machine.share(0, Some(&machine.gather(own.clone())));
        let places = seats(&visible, &first_choices);
        let ordinal = places[machine.rank()];
        let seat = Seat {
            uuid: own[ordinal],
            bus_id: String::new(),
            on_machine: std::collections::BTreeSet::from_iter(visible.iter().flatten()).len(),
            sees_neighbours: visible.iter().zip(&places).all(|(theirs, &place)| own.contains(&theirs[place])),
            has_moved: early.is_some_and(|early| early != ordinal),
        };
        ranks.agree(Self::describe(ordinal as i32, seat))
    }

    fn describe(ordinal: i32, seat: Seat) -> Result<Self> {
        let (device, mut bus_id) = (make_current(ordinal).map_err(failure)?, [0u8; 32]);
        let attribute = |which| {
            // SAFETY: the device came from the driver.
            unsafe { cuda::device::get_attribute(device, which) }.map(|value| value as usize).map_err(failure)
        };
        // SAFETY: the device came from the driver, and the buffer is longer than the length given.
        unsafe { sys::cuDeviceGetPCIBusId(bus_id.as_mut_ptr().cast(), 31, device) }
            .result()
            .map_err(failure)?;
        let bus_id = CStr::from_bytes_until_nul(&bus_id).unwrap_or_default().to_string_lossy().into_owned();
        let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        // The bus moves its width in bits twice in a cycle of its own clock.
        let [bus, memory_clock, clock] = [
            CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
            CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
            CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
        ]
        .map(|which| attribute(which).unwrap_or(0));
        Ok(Self {
            name: cuda::device::get_name(device).map_err(failure)?,
            seat: Seat { bus_id, ..seat },
            free_bytes: cuda::mem_get_info().map_err(failure)?.0,
            target: target_for(
                (10 * major + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?) as u32,
            )?,
            shared_bytes_per_team: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            multiprocessors,
            has_fast_memory: bus / 4 * memory_clock > FAST_MEMORY * multiprocessors * clock,
        })
    }

    /// The shared memory that a team can have on every rank's GPU. Collective.
    pub fn common_room(&self, ranks: &Communicator) -> usize {
        ranks.least(self.shared_bytes_per_team)
    }

    /// Tiles of at most the configured size, and no larger than the stages' teams and shared memory
    /// allow. Large tiles move the least memory, but every multiprocessor needs a few teams. Collective.
    pub fn plan(
        &self,
        mesh: &LocalMesh,
        estimate: &Program,
        execution: &Execution,
        ranks: &Communicator,
    ) -> Plan {
        let elements = mesh.global_elements as usize / ranks.size();
        let is_halved = self.has_fast_memory && estimate.shape.precision == Precision::Double;
        let default = default_tile_size(elements, estimate.shape.levels, self.multiprocessors);
        let default = default.min(LARGEST_TILE >> usize::from(is_halved));
        let stages = || estimate.tasks.iter().filter(|task| task.is_stage());
        let printed = Vec::from_iter(
            stages().filter_map(|task| Some((print(task.code()?, &task.usage, &estimate.arrays), task))),
        );
        let (mut size, room) =
            (ranks.least(wanted_tile_size(&estimate.tasks, execution, default)), self.common_room(ranks));
        loop {
            let plan = Plan::new(mesh, size);
            let largest = TileExtent::of(&plan, ranks);
            let bytes = |(printed, task): &(Printed, &Task)| {
                source::StageCut::new(printed, &task.usage, largest, estimate.shape.precision, room).bytes
            };
            if size == 1 || printed.iter().all(|stage| bytes(stage) <= room) {
                return plan;
            }
            size = size * 3 / 4;
        }
    }
}

fn default_tile_size(elements: usize, levels: usize, multiprocessors: usize) -> usize {
    let work = elements * levels.div_ceil(LANES);
    [LARGEST_TILE, 8].into_iter().find(|size| work / size >= FEWEST_TEAMS * multiprocessors).unwrap_or(4)
}

fn wanted_tile_size(tasks: &[Task], execution: &Execution, default: usize) -> usize {
    let stages = tasks.iter().filter(|task| task.is_stage());
    let teams = stages.filter_map(|task| Team::requested(task.name, true, execution));
    let requested = teams.map(|threads| threads / Team::WARP).chain(execution.tile_size).min();
    requested.unwrap_or(default).clamp(1, LARGEST_TILE)
}

/// What an H100 would take, if the stages fit in its shared memory.
pub fn expected_tile_size(execution: &Execution, elements: usize, levels: usize, tasks: &[Task]) -> usize {
    wanted_tile_size(tasks, execution, default_tile_size(elements, levels, 132))
}
