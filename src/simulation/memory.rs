//! How much memory a run will need, known before its mesh is built, and how much it has used.

use super::settings::Settings;
use crate::backend::Program;
use crate::dynamics::Clock;
use crate::error::Result;
use crate::mesh::MeshSize;
use crate::regrid::Domain;
use crate::storage;

/// The mesh, its halo plan and what building them takes, on the host and on a GPU.
const HOST_BYTES_PER_ELEMENT: u64 = 4500;
const DEVICE_BYTES_PER_ELEMENT: u64 = 400;
/// The mesh alone, at the peak of its building.
const MESH_BYTES_PER_ELEMENT: u64 = 2800;
/// The fields that the host holds while it makes the initial state.
const HOST_FIELDS: u64 = 7;
/// The program, MPI and HDF5; and CUDA's context, on either side.
const HOST_OVERHEAD: u64 = 30 << 20;
const CUDA_OVERHEAD: u64 = 500 << 20;

/// Bytes, for one rank.
#[derive(Clone, Copy, Debug)]
pub struct MemoryNeed {
    pub host: u64,
    pub more_on_root: u64,
    pub device: u64,
}

pub fn mebibytes(bytes: u64) -> String {
    match bytes >> 20 {
        count @ ..10_240 => format!("{count} MiB"),
        count => format!("{} GiB", count >> 10),
    }
}

impl MemoryNeed {
    /// All but history, whose grids depend on the built mesh. `threads` is `None` on a GPU.
    pub fn estimate(program: &Program, threads: Option<usize>) -> Self {
        let shape = program.shape();
        let (elements, arena) = (shape.elements as u64, program.bytes() as u64);
        let field = (shape.nodes * shape.levels * size_of::<f64>()) as u64;
        let host = HOST_OVERHEAD + HOST_BYTES_PER_ELEMENT * elements + HOST_FIELDS * field;
        match threads {
            None => Self {
                host: host + CUDA_OVERHEAD,
                more_on_root: 0,
                device: arena + field + DEVICE_BYTES_PER_ELEMENT * elements,
            },
            Some(threads) => {
                let scratch = (threads * program.bytes_per_thread()) as u64;
                Self { host: host + arena + scratch, more_on_root: 0, device: 0 }
            }
        }
    }

    /// That of building a mesh, with no model on it.
    pub fn of_mesh(mesh: MeshSize, ranks: usize) -> Self {
        Self {
            host: MESH_BYTES_PER_ELEMENT * mesh.elements.div_ceil(ranks as u64),
            more_on_root: 0,
            device: 0,
        }
    }

    pub fn with_history(
        self,
        settings: &Settings,
        clock: &Clock,
        domain: Domain,
        ranks: usize,
    ) -> Result<Self> {
        let (each, more_on_root) =
            storage::history_bytes(&settings.history, settings.levels.count(), clock, domain, ranks)?;
        Ok(Self { host: self.host + each, more_on_root: self.more_on_root + more_on_root, ..self })
    }
}

/// The need of the root, which is the largest.
impl std::fmt::Display for MemoryNeed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let host = mebibytes(self.host + self.more_on_root);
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
