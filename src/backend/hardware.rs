//! The choice of processor, made before any array is laid out.

use super::Program;
use super::cpu::Isa;
use super::cuda::{self, Gpu, Seat};
use super::settings::{DeviceChoice, Execution, Threads};
use crate::error::{Error, Result};
use crate::halo::{Patches, Plan, Rings, tree, with_border_to_itself};
use crate::kernel::Precision;
use crate::mesh::LocalMesh;
use crate::parallel::{Communicator, share_of_cores};

/// Below this, rim nodes cost a core more than an even share of the work saves.
const SMALLEST_CPU_TILE: usize = 32;

/// A square share of so many elements has as many on its border as inside.
const SMALLEST_PEELED_SHARE: usize = 48;

pub(super) enum Processor {
    Cpu { isa: Isa, threads: usize },
    Gpu(Gpu),
}

/// The processor that this rank computes on.
pub struct Hardware(pub(super) Processor);

impl Hardware {
    /// Collective. `auto` takes GPUs only if every rank has one.
    pub fn select(execution: &Execution, precision: Precision, ranks: &Communicator) -> Result<Self> {
        let machine = ranks.same_machine();
        if execution.device != DeviceChoice::Cpu {
            match Gpu::open(&machine, ranks) {
                Ok(gpu) => return Ok(Self(Processor::Gpu(gpu))),
                Err(why) if execution.device == DeviceChoice::Gpu => return Err(why),
                Err(why) if ranks.is_root() && cuda::has_driver() => log::warn!("using the CPU: {why}"),
                Err(_) => {}
            }
        }
        let isa = ranks.agree(Isa::select(execution.simd, precision).map_err(Error::input))?;
        let threads = match execution.threads {
            Threads::Count(count) => count,
            Threads::All => share_of_cores(&machine),
        };
        Ok(Self(Processor::Cpu { isa, threads }))
    }

    /// The threads that compute on a CPU; `None` on a GPU.
    pub fn threads(&self) -> Option<usize> {
        match self.0 {
            Processor::Cpu { threads, .. } => Some(threads),
            Processor::Gpu(_) => None,
        }
    }

    /// Such as "AVX2" or "portable SIMD of width 4"; `None` on a GPU.
    pub fn simd_name(&self) -> Option<String> {
        match self.0 {
            Processor::Cpu { isa, .. } => Some(isa.to_string()),
            Processor::Gpu(_) => None,
        }
    }

    /// The levels that are stored together.
    pub fn lanes(&self) -> usize {
        match &self.0 {
            Processor::Cpu { isa, .. } => isa.lanes(),
            Processor::Gpu(_) => cuda::LANES,
        }
    }

    /// Cuts this rank's mesh into tiles that suit the processor. `estimate` has the run's kernels, on any shape.
    /// Collective.
    pub fn plan(
        &self,
        mesh: &LocalMesh,
        estimate: &Program,
        execution: &Execution,
        ranks: &Communicator,
    ) -> Plan {
        let mut plan = match &self.0 {
            Processor::Cpu { threads, .. } => {
                // Within a machine the cores themselves copy the messages, so there is nothing to hide them behind.
                let peels_border = ranks.same_machine().size() < ranks.size()
                    && mesh.elements.len() >= SMALLEST_PEELED_SHARE;
                super::cpu::plan(mesh, cpu_tile_size(execution, mesh.elements.len(), *threads), peels_border)
            }
            Processor::Gpu(gpu) => gpu.plan(mesh, estimate, execution, ranks),
        };
        if execution.has_border_to_itself {
            plan = with_border_to_itself(&plan, mesh);
        }
        if let Some((_, depth)) = estimate.elements {
            plan.rings = Rings::new(mesh, &plan.tiling, depth, ranks);
        }
        for &rules in &estimate.patches {
            plan.patches[rules.seeker as usize] = Patches::new(mesh, &plan.tiling, &plan.rings, rules);
        }
        plan.tree = estimate.tree.map_or(Vec::new(), |order| tree(mesh, &plan.tiling, order, ranks));
        plan
    }

    /// The GPU's free memory in bytes; `None` on a CPU.
    pub fn free_device_bytes(&self) -> Option<usize> {
        match &self.0 {
            Processor::Cpu { .. } => None,
            Processor::Gpu(gpu) => Some(gpu.free_bytes),
        }
    }

    /// `None` on a CPU.
    pub fn seat(&self) -> Option<&Seat> {
        match &self.0 {
            Processor::Cpu { .. } => None,
            Processor::Gpu(gpu) => Some(&gpu.seat),
        }
    }

    /// Whether MPI really carries buffers that lie on the GPUs. Collective.
    pub fn carries_device_buffers(&self, ranks: &Communicator) -> bool {
        self.seat().is_some() && cuda::try_device_buffers(ranks)
    }
}

impl std::fmt::Display for Hardware {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Processor::Cpu { isa, threads: 1 } => write!(formatter, "CPU, {isa}, 1 thread"),
            Processor::Cpu { isa, threads } => write!(formatter, "CPU, {isa}, {threads} threads"),
            Processor::Gpu(gpu) => formatter.write_str(&gpu.name),
        }
    }
}

/// Large tiles have few rim nodes. One for each thread is enough, since threads share out a tile's chunks of levels too.
fn cpu_tile_size(execution: &Execution, elements: usize, threads: usize) -> usize {
    let default = elements.div_ceil(threads).max(SMALLEST_CPU_TILE);
    execution.tile_size.unwrap_or(default).min(super::cpu::LARGEST_TILE)
}

/// The tiles of a rank with so many elements, before there is a mesh or a processor. `threads` is `None` on a GPU,
/// where the teams of a `draft` of the program bound them.
pub fn expected_tile_size(
    execution: &Execution,
    elements: usize,
    levels: usize,
    threads: Option<usize>,
    draft: Option<&Program>,
) -> usize {
    match threads {
        Some(threads) => cpu_tile_size(execution, elements, threads),
        None => {
            cuda::expected_tile_size(execution, elements, levels, draft.map_or(&[], |draft| &draft.tasks))
        }
    }
}
