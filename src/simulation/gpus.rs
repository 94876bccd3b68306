//! Which GPU each rank has, and whether MPI is handed buffers that lie there.

use serde::{Deserialize, Serialize};

use crate::backend::{Execution, GpuAwareMpi, Hardware, Seat};
use crate::config::counted;
use crate::error::{Error, Result};
use crate::parallel::{self, Communicator};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankGpu {
    pub rank: usize,
    pub machine: String,
    pub bus_id: String,
    /// In hexadecimal. MIG instances differ only in this.
    pub uuid: String,
}

/// Empty on CPUs.
#[derive(Clone, Debug, Default)]
pub struct Gpus {
    /// By rank; on the root alone.
    pub map: Vec<RankGpu>,
    pub device_buffers: bool,
    /// Where halo messages lie, and why.
    pub halo_path: Option<&'static str>,
    /// That ranks share a GPU; on the root alone.
    pub notice: Option<String>,
}

impl Gpus {
    /// Collective.
    pub fn gather(hardware: &Hardware, execution: &Execution, ranks: &Communicator) -> Result<Self> {
        let Some(seat) = hardware.seat() else { return Ok(Self::default()) };
        let own = postcard::to_stdvec(&(parallel::machine_name(), seat)).expect("plain data serialises");
        let decode = |bytes: &Vec<u8>| postcard::from_bytes(bytes).expect("ranks run one binary");
        let seats: Vec<(String, Seat)> = ranks.gather(own).iter().map(decode).collect();
        let describe = |(rank, (machine, seat)): (usize, &(String, Seat))| {
            let uuid = format!("{:032x}", u128::from_be_bytes(seat.uuid));
            RankGpu { rank, machine: machine.clone(), bus_id: seat.bus_id.clone(), uuid }
        };
        let gpus = Self {
            map: seats.iter().enumerate().map(describe).collect(),
            notice: sharing_notice(&seats),
            ..Self::default()
        };
        if ranks.size() == 1 && !execution.has_border_to_itself {
            return Ok(gpus);
        }
        let (wish, on_all) = (execution.gpu_aware_mpi, |holds: bool| ranks.least(holds.into()) == 1);
        let (sees_neighbours, has_stayed) = (on_all(seat.sees_neighbours), on_all(!seat.has_moved));
        let (device_buffers, path) = match choose_buffers(wish, Self::library_support(ranks))? {
            (true, _) if wish == GpuAwareMpi::Auto && !sees_neighbours => (false, OUT_OF_SIGHT),
            (true, _) if wish == GpuAwareMpi::Auto && !has_stayed => (false, MOVED),
            (true, _) if !hardware.carries_device_buffers(ranks) => match wish {
                GpuAwareMpi::Auto => (false, FAILED_TRIAL),
                _ => return Err(refusal("failed to carry GPU buffers in a trial")),
            },
            choice => choice,
        };
        Ok(Self { device_buffers, halo_path: Some(path), ..gpus })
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

const OUT_OF_SIGHT: &str = "staged through the host, since ranks of a machine do not see each other's GPUs; for device \
    buffers use --gpus-per-node with --gpu-bind=none, or set gpu_aware_mpi if the library can do without";
const MOVED: &str = "staged through the host, since a rank had to change its GPU after MPI had started; for device \
    buffers use --gpu-bind=none";
const FAILED_TRIAL: &str = "staged through the host; the MPI library says that it is GPU-aware, but this run's transport failed a trial";

/// Of the first GPU that has several ranks.
fn sharing_notice(seats: &[(String, Seat)]) -> Option<String> {
    let mut first_ranks = std::collections::BTreeMap::new();
    let (first, second) = seats
        .iter()
        .enumerate()
        .find_map(|(rank, (machine, seat))| Some((first_ranks.insert((machine, seat.uuid), rank)?, rank)))?;
    let (machine, seat) = &seats[first];
    let ranks = seats.iter().filter(|(other, _)| other == machine).count();
    let advice = match seat.on_machine >= ranks {
        true => "there are enough, but they are bound so that these ranks see too few: use --gpu-bind=none",
        false => {
            "start one rank for each GPU, or let each rank see its own (with MIG: CUDA_VISIBLE_DEVICES=MIG-...)"
        }
    };
    Some(format!(
        "ranks {first} and {second} share a GPU, which is slow: the {ranks} ranks on {machine} see {}; {advice}",
        counted(seat.on_machine, "GPU")
    ))
}

fn refusal(fault: &str) -> Error {
    Error::input(format!(
        "gpu_aware_mpi is true, but the MPI library ({}) {fault}; set gpu_aware_mpi = 'auto', or use a CUDA-aware \
         library and switch it on (Open MPI: --mca opal_cuda_support 1; MPICH: MPIR_CVAR_ENABLE_GPU=1; Cray: \
         MPICH_GPU_SUPPORT_ENABLED=1)",
        parallel::library_version()
    ))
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
        (GpuAwareMpi::On, Some(false)) => return Err(refusal("says that it cannot take GPU buffers")),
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
