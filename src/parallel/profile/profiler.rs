//! One rank's two ledgers, and how they follow its work.

use std::time::Instant;

use bytemuck::Zeroable;

use super::ledger::{Cost, Ledger, MOST_STAGES, Operation};
use super::timeline::{Activity, Timeline};

/// Stage 0: the host's part of diagnostics and output.
const OUTSIDE_KERNELS: &str = "outside kernels";
/// The last stage, if a ledger has too few for all kernels.
const OTHER_KERNELS: &str = "other kernels";

/// One rank's record. Every instant since its start is charged to something.
pub struct Profiler {
    pub(super) rank: usize,
    pub(super) stages: Vec<&'static str>,
    stage: usize,
    pub(super) origin: Instant,
    /// The seconds since the origin that have been charged.
    pub(super) charged: f64,
    pub(super) own: Ledger,
    pub(super) path: Ledger,
    pub(super) timeline: Timeline,
}

impl Profiler {
    pub(in crate::parallel) fn new(rank: usize, ranks: usize, kernels: &[&'static str]) -> Self {
        let mut stages: Vec<_> = [OUTSIDE_KERNELS].iter().chain(kernels).copied().collect();
        if stages.len() > MOST_STAGES {
            stages.splice(MOST_STAGES - 1.., [OTHER_KERNELS]);
        }
        Self {
            rank,
            timeline: Timeline::new(ranks, stages.clone()),
            stages,
            stage: 0,
            origin: Instant::now(),
            charged: 0.0,
            own: Ledger::zeroed(),
            path: Ledger::zeroed(),
        }
    }

    /// What follows belongs to this kernel, or to none.
    pub fn enter(&mut self, kernel: Option<&str>) {
        self.catch_up();
        self.stage = kernel.map_or(0, |kernel| self.stage_of(kernel));
    }

    /// Charges kernels that a GPU has just finished, by its own clock. What is left of the time
    /// since the last charge goes to the present stage.
    pub fn ran(&mut self, kernels: impl Iterator<Item = (&'static str, f64)> + Clone) {
        let (elapsed, busy) = (self.uncharged(), kernels.clone().map(|(_, seconds)| seconds).sum::<f64>());
        self.compute(self.stage, (elapsed - busy).max(0.0));
        let scale = if busy > elapsed { elapsed / busy } else { 1.0 };
        kernels.for_each(|(kernel, seconds)| self.compute(self.stage_of(kernel), scale * seconds));
        self.stage = 0;
    }

    /// Call before an MPI operation. Returns the path to send along.
    pub(in crate::parallel) fn depart(&mut self) -> &Ledger {
        self.catch_up();
        &self.path
    }

    /// Call after it, with the paths that came from other ranks and what this one sent.
    pub(in crate::parallel) fn arrive(
        &mut self,
        operation: Operation,
        heard: &[Ledger],
        messages: usize,
        bytes: usize,
    ) {
        let sent = Cost { messages: messages as f64, bytes: bytes as f64, ..Cost::default() };
        self.communicate(operation, heard, self.uncharged(), sent);
    }

    /// The same after waiting for an operation that carries no path. The wait stays on this one.
    pub(in crate::parallel) fn waited(&mut self, operation: Operation) {
        let cost = Cost { wait_seconds: self.uncharged(), ..Cost::default() };
        self.own.communicate(self.stage, operation, cost);
        self.path.communicate(self.stage, operation, cost);
        self.spend(Activity::Wait, operation as usize, cost.wait_seconds);
    }

    fn communicate(&mut self, operation: Operation, heard: &[Ledger], seconds: f64, sent: Cost) {
        let length = |path: &Ledger| path.total.seconds();
        let longest = heard.iter().max_by(|a, b| length(a).total_cmp(&length(b)));
        let mut wait_seconds = 0.0;
        if let Some(longer) = longest.filter(|&path| length(path) > length(&self.path)) {
            wait_seconds = (length(longer) - length(&self.path)).min(seconds);
            self.path = *longer;
        }
        let cost = Cost { communication_seconds: seconds - wait_seconds, ..sent };
        self.path.communicate(self.stage, operation, cost);
        self.own.communicate(self.stage, operation, Cost { wait_seconds, ..cost });
        self.spend(Activity::Wait, operation as usize, wait_seconds);
        self.spend(Activity::Communication, operation as usize, cost.communication_seconds);
    }

    fn catch_up(&mut self) {
        self.compute(self.stage, self.uncharged());
    }

    fn compute(&mut self, stage: usize, seconds: f64) {
        self.own.compute(self.rank, stage, seconds);
        self.path.compute(self.rank, stage, seconds);
        self.spend(Activity::Compute, stage, seconds);
    }

    fn spend(&mut self, activity: Activity, name: usize, seconds: f64) {
        self.timeline.note(activity, name, self.charged, seconds);
        self.charged += seconds;
    }

    fn uncharged(&self) -> f64 {
        (self.origin.elapsed().as_secs_f64() - self.charged).max(0.0)
    }

    fn stage_of(&self, kernel: &str) -> usize {
        self.stages.iter().position(|&stage| stage == kernel).unwrap_or(self.stages.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_beyond_a_ledger_share_its_last_stage() {
        let kernels = Vec::from_iter((0..2 * MOST_STAGES).map(|number| &*number.to_string().leak()));
        let profiler = Profiler::new(0, 1, &kernels);
        assert_eq!(
            ["0", "62", "100"].map(|kernel| profiler.stages[profiler.stage_of(kernel)]),
            ["0", OTHER_KERNELS, OTHER_KERNELS]
        );
    }

    /// Two ranks take turns at being slow, so the path is longer than either's own work.
    #[test]
    fn the_path_follows_whichever_rank_is_late() {
        let mut ranks = [0, 1].map(|rank| Profiler::new(rank, 2, &["first", "second"]));
        for (stage, work) in [(1, [5.0f64, 1.0]), (2, [1.0, 3.0])] {
            ranks.iter_mut().zip(work).for_each(|(rank, seconds)| rank.compute(stage, seconds));
            let paths = [ranks[1].path, ranks[0].path];
            for (i, rank) in ranks.iter_mut().enumerate() {
                let blocked = work[0].max(work[1]) - work[i] + 0.5;
                rank.communicate(Operation::Waitall, &paths[i..=i], blocked, Cost::default());
            }
        }
        for rank in &ranks {
            assert_eq!([1, 2].map(|stage| rank.path.stages[stage].compute_seconds), [5.0, 3.0]);
            assert_eq!((rank.path.total.seconds(), rank.path.total.communication_seconds), (9.0, 1.0));
            assert_eq!(rank.path.busiest_rank(), (0, 5.0));
        }
        assert_eq!(ranks.map(|rank| rank.own.total.wait_seconds), [2.0, 4.0]);
    }
}
