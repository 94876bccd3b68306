//! Running totals of cost, small enough to travel with a message.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

/// With these sizes a ledger stays under the 4 KiB that MPI libraries send without a handshake.
pub const MOST_STAGES: usize = 64;
const TALLIES: usize = 64;

/// The MPI operations of the time loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Post,
    Waitall,
    Iallreduce,
    Allreduce,
    Allgather,
    Bcast,
    Barrier,
    Send,
    Recv,
}

impl Operation {
    pub const NAMES: [&str; 9] = [
        "MPI_Isend, MPI_Irecv",
        "MPI_Waitall",
        "MPI_Iallreduce",
        "MPI_Allreduce",
        "MPI_Allgather",
        "MPI_Bcast",
        "MPI_Barrier",
        "MPI_Send",
        "MPI_Recv",
    ];
}

/// Who depends on whom in an operation.
#[derive(Clone, Copy)]
pub enum Flow {
    AllToAll,
    OneToAll(usize),
    To(usize),
    From(usize),
    /// Between some ranks, which pass on no path.
    Among,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Cost {
    pub compute_seconds: f64,
    /// In MPI, once every rank concerned has arrived.
    pub communication_seconds: f64,
    /// In MPI, until then.
    pub wait_seconds: f64,
    /// Sent; a collective counts as one.
    pub messages: f64,
    pub bytes: f64,
}

impl Cost {
    pub fn seconds(&self) -> f64 {
        self.compute_seconds + self.communication_seconds + self.wait_seconds
    }

    /// Joins two costs, measure by measure.
    pub fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        let [own, other]: [[f64; 5]; 2] = bytemuck::cast([self, other]);
        bytemuck::cast(std::array::from_fn::<_, 5, _>(|i| join(own[i], other[i])))
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, |a, b| a + b);
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    rank: u64,
    seconds: f64,
}

/// The costs of one rank, or of a path through several.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    pub total: Cost,
    pub stages: [Cost; MOST_STAGES],
    pub operations: [Cost; Operation::NAMES.len()],
    /// Computing time by rank. Ranks that share a tally cancel each other, as in Boyer and Moore's
    /// majority vote, so that one which dominates remains, with a lower bound of its time.
    tallies: [Tally; TALLIES],
}

impl Ledger {
    pub fn compute(&mut self, rank: usize, stage: usize, seconds: f64) {
        self.total.compute_seconds += seconds;
        self.stages[stage].compute_seconds += seconds;
        let tally = &mut self.tallies[rank % TALLIES];
        tally.seconds += if tally.rank == rank as u64 { seconds } else { -seconds };
        if tally.seconds < 0.0 {
            *tally = Tally { rank: rank as u64, seconds: -tally.seconds };
        }
    }

    pub fn communicate(&mut self, stage: usize, operation: Operation, cost: Cost) {
        self.total += cost;
        self.stages[stage] += cost;
        self.operations[operation as usize] += cost;
    }

    /// The rank that did most of the computing, and its seconds.
    pub fn busiest_rank(&self) -> (usize, f64) {
        let tallies = self.tallies.iter().map(|tally| (tally.rank as usize, tally.seconds));
        tallies.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are tallies")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dominant_rank_is_found_among_thousands() {
        let mut ledger = Ledger::zeroed();
        for rank in 0..4096 {
            ledger.compute(rank, 1, 1.0);
            ledger.compute(777, 2, 0.25);
        }
        let (rank, seconds) = ledger.busiest_rank();
        assert!(rank == 777 && (900.0..=1025.0).contains(&seconds), "{rank} {seconds}");
        assert!(size_of::<Ledger>() < 4000);
    }
}
