//! Which GPU each rank has, and whether MPI is handed buffers that lie there.

use serde::{Deserialize, Serialize};

use crate::backend::{GpuAwareMpi, Hardware};
use crate::error::{Error, Result};
use crate::parallel::{self, Communicator};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankGpu {
    pub rank: usize,
    pub machine: String,
    pub bus_id: String,
}

/// Empty on CPUs.
#[derive(Clone, Debug, Default)]
pub struct Gpus {
    /// By rank; on the root alone.
    pub map: Vec<RankGpu>,
    pub device_buffers: bool,
    /// Where halo messages lie, and why.
    pub halo_path: Option<&'static str>,
}

impl Gpus {
    /// Collective.
    pub fn gather(hardware: &Hardware, wish: GpuAwareMpi, ranks: &Communicator) -> Result<Self> {
        let Some(bus_id) = hardware.bus_id() else { return Ok(Self::default()) };
        let own = RankGpu { rank: ranks.rank(), machine: parallel::machine_name(), bus_id: bus_id.into() };
        let gathered = ranks.gather(postcard::to_stdvec(&own).expect("plain data serialises"));
        let map =
            gathered.iter().map(|bytes| postcard::from_bytes(bytes).expect("ranks run one binary")).collect();
        if ranks.size() == 1 {
            return Ok(Self { map, ..Self::default() });
        }
        let (device_buffers, path) = choose_buffers(wish, Self::library_support(ranks))?;
        Ok(Self { map, device_buffers, halo_path: Some(path) })
    }

    /// Whether the MPI library takes device buffers on every rank, if it says. Collective.
    pub fn library_support(ranks: &Communicator) -> Option<bool> {
        const WORST_FIRST: [Option<bool>; 3] = [Some(false), None, Some(true)];
        let own = parallel::gpu_support();
        let answers = ranks.all_gather(&[WORST_FIRST.map(|answer| u8::from(answer == own))]);
        (0..3).find(|&i| answers.iter().any(|answer| answer[i] != 0)).and_then(|i| WORST_FIRST[i])
    }

    /// The map, in a line for each machine's run of ranks.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.map.chunk_by(|a, b| a.machine == b.machine).map(|ranks| {
            let pairs: Vec<_> =
                ranks.iter().map(|gpu| format!("rank {} on {}", gpu.rank, gpu.bus_id)).collect();
            format!("{}: {}", ranks[0].machine, pairs.join(", "))
        })
    }
}

fn choose_buffers(wish: GpuAwareMpi, support: Option<bool>) -> Result<(bool, &'static str)> {
    Ok(match (wish, support) {
        (GpuAwareMpi::Off, _) => (false, "staged through the host, as gpu_aware_mpi asks"),
        (_, Some(true)) => (true, "in device buffers; the MPI library says that it is GPU-aware"),
        (GpuAwareMpi::On, None) => {
            (true, "in device buffers, as gpu_aware_mpi asks; the MPI library does not say")
        }
        (GpuAwareMpi::Auto, None) => {
            (false, "staged through the host; the MPI library does not say if it is GPU-aware")
        }
        (GpuAwareMpi::Auto, Some(false)) => {
            (false, "staged through the host; the MPI library is not GPU-aware")
        }
        (GpuAwareMpi::On, Some(false)) => {
            return Err(Error::input(format!(
                "gpu_aware_mpi is true, but the MPI library ({}) says that it cannot take GPU buffers; set \
                 gpu_aware_mpi = 'auto', or use a CUDA-aware library and switch it on (Open MPI: \
                 --mca opal_cuda_support 1; MPICH: MPIR_CVAR_ENABLE_GPU=1; Cray: MPICH_GPU_SUPPORT_ENABLED=1)",
                parallel::library_version()
            )));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_buffers_need_a_yes_from_the_library_or_from_the_user_and_a_no_from_neither() {
        let choices = |wish| {
            [Some(true), None, Some(false)]
                .map(|support| choose_buffers(wish, support).ok().map(|(device, _)| device))
        };
        assert_eq!(choices(GpuAwareMpi::Auto), [Some(true), Some(false), Some(false)]);
        assert_eq!(choices(GpuAwareMpi::On), [Some(true), Some(true), None]);
        assert_eq!(choices(GpuAwareMpi::Off), [Some(false); 3]);
    }
}
