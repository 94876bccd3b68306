//! How much memory a run will need, known before its mesh is built, and how much it has used.

use super::settings::Settings;
use crate::backend::Program;
use crate::dynamics::Clock;
use crate::error::Result;
use crate::mesh::MeshSize;
use crate::regrid::Domain;
use crate::storage::{self, ROUTED_SLABS, SLAB_VALUES};
use crate::transport::parcels::parcels_held;

/// The mesh, its halo plan and what building them takes, on the host and on a GPU.
const HOST_BYTES_PER_ELEMENT: u64 = 4500;
const DEVICE_BYTES_PER_ELEMENT: u64 = 1600;
/// A member of an element's patch, on the host; and a value of the recorded kernels, which set-up holds twice.
const BYTES_PER_MEMBER: u64 = 48;
const BYTES_PER_RECORDED_VALUE: u64 = 400;
/// What a tracer costs on the smallest mesh, beyond those: measured, from 100 tracers to 600.
const BYTES_PER_TRACER: u64 = 120 << 10;
/// A parcel on its way to a checkpoint.
const BYTES_PER_PARCEL: u64 = 180;
/// The mesh alone, at the peak of its building.
const MESH_BYTES_PER_ELEMENT: u64 = 2800;
/// The fields that the host holds while it makes the initial state.
const HOST_FIELDS: u64 = 7;
/// Those that it holds beside them for `initial_file`, with one more for each tracer.
const FIELDS_OF_DATA: usize = 8;
/// The program, MPI and HDF5; and CUDA's context, on either side.
const HOST_OVERHEAD: u64 = 30 << 20;
const CUDA_OVERHEAD: u64 = 500 << 20;

/// Bytes, for one rank.
#[derive(Clone, Copy, Debug)]
pub struct MemoryNeed {
    pub host: u64,
    pub more_on_writer: u64,
    pub device: u64,
}

/// What is copied so that the model need not wait for its writing.
#[derive(Clone, Copy, PartialEq)]
pub struct Snapshots {
    pub of_records: bool,
    pub of_checkpoints: bool,
}

impl Snapshots {
    /// Those that a run would like. A checkpoint at its very end needs none.
    pub fn wanted(settings: &Settings, clock: &Clock) -> Self {
        let of_records = !settings.execution.wait_for_output;
        let has_checkpoints =
            settings.restart.every_steps(clock).is_some_and(|every| every < clock.total_steps);
        Self { of_records, of_checkpoints: of_records && has_checkpoints }
    }
}

/// The model's fields in a checkpoint: seven, one for each tracer, and those of rain; unless it is lean, also `T` and the mixing ratios.
pub fn checkpoint_fields(settings: &Settings, is_lean: bool) -> usize {
    let tracers = settings.tracers.count;
    7 + tracers + settings.rain_variables().count() + if is_lean { 0 } else { 1 + tracers }
}

pub fn mebibytes(bytes: u64) -> String {
    match bytes >> 20 {
        count @ ..10_240 => format!("{count} MiB"),
        count => format!("{} GiB", count >> 10),
    }
}

impl MemoryNeed {
    /// All but the output, whose grids depend on the built mesh. `threads` is `None` on a GPU.
    pub fn estimate(program: &Program, threads: Option<usize>) -> Self {
        let shape = program.shape();
        let (elements, arena) = (shape.elements as u64, program.bytes() as u64);
        let field = (shape.nodes * shape.levels * size_of::<f64>()) as u64;
        // The rings' tracers, going out and coming in.
        let messages = (2 * shape.ring_nodes * shape.levels * (shape.tracers + 1) * size_of::<f64>()) as u64;
        let tables = BYTES_PER_MEMBER * shape.patch_members.iter().sum::<usize>() as u64
            + BYTES_PER_TRACER * shape.tracers as u64
            + BYTES_PER_RECORDED_VALUE * program.recorded_values() as u64;
        let host =
            HOST_OVERHEAD + HOST_BYTES_PER_ELEMENT * elements + HOST_FIELDS * field + messages + tables;
        match threads {
            None => Self {
                host: host + CUDA_OVERHEAD,
                more_on_writer: 0,
                device: arena + field + messages + DEVICE_BYTES_PER_ELEMENT * elements,
            },
            Some(threads) => {
                let scratch = (threads * program.bytes_per_thread()) as u64;
                Self { host: host + arena + scratch, more_on_writer: 0, device: 0 }
            }
        }
    }

    /// That of building a mesh, with no model on it.
    pub fn of_mesh(mesh: MeshSize, ranks: usize) -> Self {
        Self {
            host: MESH_BYTES_PER_ELEMENT * mesh.elements.div_ceil(ranks as u64),
            more_on_writer: 0,
            device: 0,
        }
    }

    /// With history, checkpoints and initial data, on `ranks` ranks.
    pub fn with_output(
        self,
        settings: &Settings,
        clock: &Clock,
        domain: Domain,
        ranks: usize,
        snapshots: Snapshots,
    ) -> Result<Self> {
        let (nlev, streams) =
            (settings.levels.count(), storage::active_streams(&settings.history, clock, domain)?);
        let history = storage::history_bytes(&streams, nlev, domain, ranks, self.device > 0);
        let arena = history.arena + if snapshots.of_records { history.snapshots } else { 0 };
        let planes =
            (checkpoint_fields(settings, settings.restart.is_lean) * nlev) as u64 + history.planes_of_sums;
        let checkpoint = if snapshots.of_checkpoints { 8 * planes * domain.nodes / ranks as u64 } else { 0 };
        let slabs = if ranks > 1 {
            (8 * nlev as u64 * domain.nodes).min(8 * SLAB_VALUES as u64) * (2 * ROUTED_SLABS + 1) as u64
        } else {
            0
        };
        let initial =
            settings.case.initial.as_ref().map_or(0, |_| (FIELDS_OF_DATA + settings.tracers.count) * nlev);
        // The first two records of data wait on the host, and then the next.
        let data: usize = settings.formulas.data.iter().map(|shape| 3 * shape.levels.len().max(1)).sum();
        let [initial, data] = [initial, data].map(|planes| 8 * planes as u64 * domain.nodes / ranks as u64);
        let parcels = settings.parcels.as_ref().map_or(0, |parcels| parcels.batch.count);
        let listed = settings.parcels.iter().filter_map(|parcels| parcels.file.as_ref()?.metadata().ok());
        let [on_host, on_gpu] = if self.device == 0 { [arena, 0] } else { [0, arena] };
        Ok(Self {
            host: self.host
                + on_host
                + history.host
                + checkpoint.max(initial)
                + data
                + BYTES_PER_PARCEL * parcels_held(parcels, ranks, false) as u64,
            more_on_writer: self.more_on_writer
                + history.more_on_writer
                + slabs
                + listed.map(|file| file.len()).sum::<u64>(),
            device: self.device + on_gpu,
        })
    }
}

/// The need of a writer, which is the largest.
impl std::fmt::Display for MemoryNeed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let host = mebibytes(self.host + self.more_on_writer);
        match self.device {
            0 => out.write_str(&host),
            device => write!(out, "{} on the GPU and {host} on the host", mebibytes(device)),
        }
    }
}

/// The most memory that this process has had resident, in bytes; 0 where the system does not say.
pub fn peak_host_bytes() -> u64 {
    kernel_figure("/proc/self/status", "VmHWM:").unwrap_or(0)
}

/// A figure in kB from one of Linux's tables, in bytes.
pub(super) fn kernel_figure(path: &str, key: &str) -> Option<u64> {
    let table = std::fs::read_to_string(path).ok()?;
    let kilobytes = table.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}
