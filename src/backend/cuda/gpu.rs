//! Finding this rank's GPU.

use std::ffi::CStr;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::{result as cuda, sys};

use super::compiler;
use super::printer::{Printed, print};
use super::source::{self, LANES};
use super::tile_lists::TileLists;
use crate::backend::Program;
use crate::backend::program::Task;
use crate::backend::settings::Execution;
use crate::backend::teams::Team;
use crate::error::{Error, Result};
use crate::halo::Plan;
use crate::mesh::LocalMesh;
use crate::parallel::Communicator;

/// A warp for each element, at 128 registers a thread, fills a multiprocessor.
const LARGEST_TILE: usize = 16;
/// The default is the largest tile that leaves each multiprocessor this many teams.
const FEWEST_TEAMS: usize = 3;

pub struct Gpu {
    pub name: String,
    pub bus_id: String,
    pub free_bytes: usize,
    /// As in `sm_90`.
    pub(super) capability: u32,
    pub(super) shared_bytes_per_team: usize,
    pub(super) multiprocessors: usize,
}

pub fn has_driver() -> bool {
    // SAFETY: loading the driver library has no preconditions.
    unsafe { sys::is_culib_present() }
}

/// Whether the driver sees a device, be it usable or not.
pub fn has_gpu() -> bool {
    has_driver() && !matches!(cuda::init(), Err(cuda::DriverError(sys::CUresult::CUDA_ERROR_NO_DEVICE)))
}

/// The driver's and NVRTC's versions, for `--version`.
pub fn versions() -> String {
    let mut number = 0;
    // SAFETY: the library is present, and the pointer is to a local.
    let driver = (has_driver() && unsafe { sys::cuDriverGetVersion(&mut number) }.result().is_ok())
        .then_some((number / 1000, number % 1000 / 10));
    let show =
        |version: Option<(i32, i32)>| version.map_or("not found".to_owned(), |(a, b)| format!("{a}.{b}"));
    format!("driver {}, NVRTC {}", show(driver), show(compiler::version()))
}

impl Gpu {
    /// Makes a GPU current on this thread. Ranks of a machine take the visible GPUs in turn, so a
    /// rank that its launcher has shown only one takes that.
    pub fn open(rank_on_machine: usize) -> Result<Self> {
        if !has_driver() {
            return Err(Error::run("no GPU: the CUDA driver (libcuda.so) was not found; try --device cpu"));
        }
        let count = cuda::init().and_then(|()| cuda::device::get_count());
        let count = count.map_err(|why| Error::run(format!("no GPU: {}", super::driver::failure(why))))?;
        if count == 0 {
            return Err(Error::run("no GPU: the CUDA driver sees none; try --device cpu"));
        }
        compiler::require()?;
        Self::describe(rank_on_machine as i32 % count).map_err(super::driver::failure)
    }

    fn describe(ordinal: i32) -> Result<Self, cuda::DriverError> {
        let device = cuda::device::get(ordinal)?;
        let mut bus_id = [0u8; 32];
        // SAFETY: the device came from the driver, and the buffer is longer than the length given.
        // The context is never released, since a process may run one simulation after another.
        unsafe {
            cuda::ctx::set_current(cuda::primary_ctx::retain(device)?)?;
            sys::cuDeviceGetPCIBusId(bus_id.as_mut_ptr().cast(), 31, device).result()?;
            let attribute = |which| cuda::device::get_attribute(device, which).map(|value| value as usize);
            let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
            Ok(Self {
                name: cuda::device::get_name(device)?,
                bus_id: CStr::from_ptr(bus_id.as_ptr().cast()).to_string_lossy().into_owned(),
                free_bytes: cuda::mem_get_info()?.0,
                capability: (10 * major + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?) as u32,
                shared_bytes_per_team: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
                multiprocessors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            })
        }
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
        let work = mesh.global_elements as usize / ranks.size() * estimate.shape.levels.div_ceil(LANES);
        let default = [LARGEST_TILE, 8]
            .into_iter()
            .find(|size| work / size >= FEWEST_TEAMS * self.multiprocessors)
            .unwrap_or(4);
        let stages = || estimate.tasks.iter().filter(|task| task.is_stage());
        let printed = Vec::from_iter(
            stages().filter_map(|task| Some((print(task.code()?, &task.usage, &estimate.arrays), task))),
        );
        let teams = stages().filter_map(|task| Team::requested(task.name, true, execution));
        let requested = teams.map(|threads| threads / Team::WARP).chain(execution.tile_size).min();
        let least_of_all = |own: usize| ranks.all_gather(&[own]).into_iter().fold(own, usize::min);
        let (mut size, room) = (
            least_of_all(requested.unwrap_or(default).clamp(1, LARGEST_TILE)),
            least_of_all(self.shared_bytes_per_team),
        );
        loop {
            let plan = Plan::with_most_inner_nodes(mesh, size, source::INNER_NODES_PER_ELEMENT * size);
            let largest = TileLists::new(&plan).largest.on_all(ranks);
            let bytes = |(printed, task): &(Printed, &Task)| {
                source::stage_bytes(printed, &task.usage, largest, estimate.shape.precision)
            };
            if size == 1 || printed.iter().all(|stage| bytes(stage) <= room) {
                return plan;
            }
            size = size * 3 / 4;
        }
    }
}
