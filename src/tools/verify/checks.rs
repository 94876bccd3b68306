//! The list of checks: each is a trial, or the reason why this job cannot run it.

use std::collections::BTreeSet;

use super::options::{Options, Topic};
use super::trial::{Outcome, Stand, Trial, Twist};
use crate::backend::{DeviceChoice, Execution, GpuAwareMpi, Hardware, SimdChoice, Threads};
use crate::config::counted;
use crate::kernel::Precision;
use crate::mesh::Assignment;
use crate::parallel::{self, Communicator};
use crate::simulation::{Gpus, Settings};

/// A rough cost of a step on one core, for each element point and level; each tracer's share of that;
/// and the price of portable SIMD. Fixed, so that what is skipped does not depend on the load.
const SECONDS_PER_POINT: f64 = 5e-8;
const TRACER_SHARE: f64 = 0.25;
const PORTABLE_SLOWDOWN: f64 = 25.0;
/// CUDA allows a team no more warps than this.
const LARGE_TILE: usize = 32;

pub struct Check {
    pub topic: Topic,
    pub name: String,
    pub trial: Result<Trial, String>,
}

/// Collective.
pub fn list(stand: &Stand, baseline: &Trial, outcome: &Outcome, options: &Options) -> Vec<Check> {
    let (cpu, gpu) =
        (moved_to(DeviceChoice::Cpu, baseline, outcome), moved_to(DeviceChoice::Gpu, baseline, outcome));
    let gpu = Hardware::select(&gpu.execution, stand.settings.precision, stand.world)
        .map(|_| gpu)
        .map_err(|why| reason(&why.to_string()));
    let mut list = List {
        world: stand.world,
        precision: stand.settings.precision,
        baseline,
        options,
        checks: Vec::new(),
    };
    list.add(Topic::Repeat, "a plain repeat", Ok(baseline.clone()));
    list.add_ranks_and_partition();
    if stand.settings.parcels.is_some() {
        let trial =
            Trial { assignment: Assignment::Scattered { seed: 2 }, ..twisted(baseline, Twist::NoSafeZone) };
        list.add_with_messages(Topic::Partition, "parcels with no safe zone", Ok(trial));
    }
    list.add_threads_and_simd(&cpu);
    list.add_tiles_and_teams(&gpu);
    list.add(Topic::Device, "CPU against GPU", if outcome.on_gpu { Ok(cpu) } else { gpu.clone() });
    list.add_exchanges(gpu, outcome);
    list.add_restart_and_observers();
    if options.inject_fault {
        let staged = laid_out(baseline, |e| e.gpu_aware_mpi = GpuAwareMpi::Off);
        list.add(Topic::Fault, "an injected fault", Ok(twisted(&staged, Twist::Fault(0))));
    }
    list.skip_the_slow(&stand.settings, outcome.points);
    list.checks
}

/// Its methods are collective.
struct List<'a> {
    world: &'a Communicator,
    precision: Precision,
    baseline: &'a Trial,
    options: &'a Options,
    checks: Vec<Check>,
}

impl List<'_> {
    fn add(&mut self, topic: Topic, name: &str, trial: Result<Trial, String>) {
        self.checks.push(Check { topic, name: name.into(), trial });
    }

    /// The same, for a check that needs several ranks.
    fn add_with_messages(&mut self, topic: Topic, name: &str, trial: Result<Trial, String>) {
        self.add(
            topic,
            name,
            if self.world.size() > 1 { trial } else { Err(self.options.why_alone.clone()) },
        );
    }

    fn add_ranks_and_partition(&mut self) {
        for ranks in other_rank_counts(self.world.size()) {
            let trial = Trial { ranks, assignment: Assignment::Internal, ..self.baseline.clone() };
            self.add(Topic::Ranks, &counted(ranks, "rank"), Ok(trial));
        }
        if self.world.size() == 1 {
            self.add(Topic::Ranks, "other rank counts", Err(self.options.why_alone.clone()));
        }
        let scattered = Trial { assignment: Assignment::Scattered { seed: 1 }, ..self.baseline.clone() };
        self.add_with_messages(Topic::Partition, "a scattered partition", Ok(scattered));
    }

    fn add_threads_and_simd(&mut self, cpu: &Trial) {
        let usual = Cpu::of(cpu, self.precision, self.world);
        let threads = if usual.threads == Some(3) { 2 } else { 3 };
        let trial = laid_out(cpu, |e| e.threads = Threads::Count(threads));
        self.add(Topic::Threads, &format!("{threads} CPU threads"), Ok(trial));

        let mut seen = BTreeSet::from([usual.vectors]);
        for simd in [
            SimdChoice::Width(8),
            SimdChoice::Width(4),
            SimdChoice::Portable,
            SimdChoice::Width(2),
            SimdChoice::Width(1),
        ] {
            let trial = laid_out(cpu, |e| e.simd = simd);
            let other = Cpu::of(&trial, self.precision, self.world);
            let cycles = if other.is_portable() { 1 } else { trial.cycles };
            if seen.insert(other.vectors.clone()) {
                self.add(Topic::Simd, &other.vectors, Ok(Trial { cycles, ..trial }));
            }
        }
    }

    fn add_tiles_and_teams(&mut self, gpu: &Result<Trial, String>) {
        let tile = if self.baseline.execution.tile_size == Some(3) { 5 } else { 3 };
        let trial = laid_out(self.baseline, |e| (e.tile_size, e.team_tiles) = (Some(tile), Some(tile + 1)));
        self.add(Topic::Tiles, &format!("tiles of {tile} elements"), Ok(trial));
        for (size, tile, twist) in
            [("smallest", 1, Twist::SmallestTeams), ("largest", LARGE_TILE, Twist::LargestTeams)]
        {
            // A stage's team follows from its tiles, which the backend cuts down to what fits.
            let tiled = |e: &mut Execution| {
                (e.tile_size, e.team_size, e.kernel_teams) = (Some(tile), None, Vec::new())
            };
            let trial = gpu.clone().map(|gpu| laid_out(&twisted(&gpu, twist), tiled));
            self.add(Topic::Teams, &format!("the {size} GPU teams"), trial);
        }
    }

    fn add_exchanges(&mut self, gpu: Result<Trial, String>, outcome: &Outcome) {
        let wish = other_buffers(outcome, Gpus::library_support(self.world));
        let trial = gpu.and_then(|gpu| wish.map(|wish| laid_out(&gpu, |e| e.gpu_aware_mpi = wish)));
        self.add_with_messages(Topic::Buffers, "staged against device buffers", trial);
        let [disordered, poisoned] =
            [Twist::Disorder, Twist::Poison].map(|twist| Ok(twisted(self.baseline, twist)));
        self.add_with_messages(Topic::Disorder, "messages delayed and reordered", disordered);
        self.add(Topic::Poison, "buffers poisoned with NaN", poisoned);
    }

    fn add_restart_and_observers(&mut self) {
        let (baseline, fewer) = (self.baseline, (self.world.size() - 1).max(1));
        let name = format!("stop, and restart on {}", counted(fewer, "rank"));
        self.add(Topic::Restart, &name, Ok(twisted(baseline, Twist::Restart(fewer))));
        for count in BTreeSet::from([self.world.size().min(2), self.world.size()]) {
            let trial = Ok(twisted(baseline, Twist::Writers(count)));
            self.add_with_messages(
                Topic::Writers,
                &format!("files written by {}", counted(count.max(2), "rank")),
                trial,
            );
        }
        let waiting = laid_out(baseline, |e| e.wait_for_output = !e.wait_for_output);
        self.add(Topic::Diagnostics, "snapshots against waiting", Ok(waiting));
        self.add(Topic::Profile, "the profiler on", Ok(laid_out(baseline, |e| e.profile = true)));
        self.add(Topic::Diagnostics, "diagnostics at every step", Ok(twisted(baseline, Twist::Diagnostics)));
    }

    /// Skips what would take a CPU past the user's patience, and far longer than the baseline.
    fn skip_the_slow(&mut self, settings: &Settings, points: f64) {
        let step_seconds = points * SECONDS_PER_POINT * (1.0 + TRACER_SHARE * settings.tracers.count as f64);
        let seconds = |trial: &Trial| {
            let cpu = Cpu::of(trial, self.precision, self.world);
            let Some(threads) = cpu.threads else { return 0.0 };
            let slowdown = if cpu.is_portable() { PORTABLE_SLOWDOWN } else { 1.0 };
            let steps = trial.cycles * settings.time.steps_per_cycle();
            step_seconds * steps as f64 * slowdown / (trial.ranks * threads) as f64
        };
        let patience = self.options.patience.max(3.0 * seconds(self.baseline));
        for check in &mut self.checks {
            if let Some(seconds) =
                check.trial.as_ref().ok().map(seconds).filter(|&seconds| seconds > patience)
            {
                check.trial =
                    Err(format!("it would take about {seconds:.0} s; raise --patience, or set a smaller ne"));
            }
        }
    }
}

/// The CPU that a trial would take on the root. All ranks go by that, so that they list the same checks.
struct Cpu {
    /// `None` if the trial would take none.
    threads: Option<usize>,
    vectors: String,
}

impl Cpu {
    /// Collective.
    fn of(trial: &Trial, precision: Precision, world: &Communicator) -> Self {
        let hardware = Hardware::select(&trial.execution, precision, world).ok();
        let own = hardware.map(|hardware| (hardware.threads(), hardware.simd_name())).unwrap_or_default();
        let (threads, vectors) = world.share(0, Some(&own));
        Self { threads, vectors: vectors.unwrap_or_default() }
    }

    fn is_portable(&self) -> bool {
        self.vectors.starts_with("portable")
    }
}

/// The baseline on a CPU or a GPU. Sizes that suit one kind of processor may not launch on the other.
fn moved_to(device: DeviceChoice, baseline: &Trial, outcome: &Outcome) -> Trial {
    laid_out(baseline, |e| {
        if (device == DeviceChoice::Gpu) != outcome.on_gpu {
            *e = Execution {
                threads: Threads::All,
                kernel_cache: e.kernel_cache.take(),
                ..Execution::default()
            };
        }
        e.device = device;
    })
}

fn twisted(trial: &Trial, twist: Twist) -> Trial {
    Trial { twist, ..trial.clone() }
}

fn laid_out(trial: &Trial, change: impl FnOnce(&mut Execution)) -> Trial {
    let mut trial = trial.clone();
    change(&mut trial.execution);
    trial
}

/// An error's message, without its advice.
fn reason(message: &str) -> String {
    message.split("; ").next().unwrap_or(message).to_owned()
}

/// The least counts, about half of the job, and the largest odd count short of it.
fn other_rank_counts(job: usize) -> BTreeSet<usize> {
    [1, 2, 3, job / 2, job.saturating_sub(2) | 1]
        .into_iter()
        .filter(|count| (1..job).contains(count))
        .collect()
}

/// The exchange path that the baseline did not take. A baseline on the CPU leaves both, of which the
/// check of the device takes the device buffers if there are any.
fn other_buffers(baseline: &Outcome, support: Option<bool>) -> Result<GpuAwareMpi, String> {
    let library = parallel::library_version();
    match support {
        _ if baseline.device_buffers => Ok(GpuAwareMpi::Off),
        Some(true) => Ok(if baseline.on_gpu { GpuAwareMpi::On } else { GpuAwareMpi::Off }),
        Some(false) => Err(format!("{library} says that it is not GPU-aware")),
        None => Err(format!("{library} does not say if it is GPU-aware; to try, set gpu_aware_mpi = true")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_counts_are_few_and_include_odd_ones() {
        let counts = |job| Vec::from_iter(other_rank_counts(job));
        assert_eq!(
            [counts(1), counts(2), counts(3), counts(4)],
            [vec![], vec![1], vec![1, 2], vec![1, 2, 3]]
        );
        assert_eq!([counts(9), counts(128)], [[1, 2, 3, 4, 7], [1, 2, 3, 64, 127]]);
    }
}
