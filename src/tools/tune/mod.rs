//! The search for a config's fastest layout.
//!
//! Tiles, walks and threads need a new simulation each. Teams change in place, and since kernels are timed
//! one by one, a single round tries another size for all of them.

mod report;
mod stopwatch;
mod teams;

use std::time::{Duration, Instant};

use crate::backend::{Execution, Hardware, Threads};
use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::simulation::Settings;
use report::Layout;
pub use report::Tuning;
pub use stopwatch::ChangedBits;
use stopwatch::{Halt, NOISE, Stopwatch};

/// Most promising first, since time may run out.
const CPU_TILES: [usize; 6] = [128, 512, 32, 256, 64, 16];
/// A stage's team is a warp for each element of a tile, and each size compiles the stages anew. So the likely ones come
/// before the walks, and the others after them.
const GPU_TILES: [&[usize]; 2] = [&[16, 8, 12, 4], &[15, 14, 13, 7, 11, 10, 5, 9, 6, 3, 2, 1]];
/// The tiles that such a team walks.
const WALKS: [usize; 10] = [12, 24, 8, 4, 16, 6, 32, 3, 2, 1];
/// The sweep of the other teams, with its rehearsal, gets about this share of the time.
const SWEEP_SHARE: u32 = 6;

/// Collective. No layout is begun that would end after the deadline.
pub fn tune(
    settings: Settings,
    ranks: &Communicator,
    deadline: Instant,
) -> Result<Result<Tuning, ChangedBits>> {
    match Search::run(Stopwatch::new(settings, ranks), deadline) {
        Ok(tuning) => Ok(Ok(tuning)),
        Err(Halt::Bits(changed)) => Ok(Err(changed)),
        Err(Halt::Error(error)) => Err(error),
    }
}

/// The layouts tried so far. Its methods are collective.
struct Search<'a> {
    stopwatch: Stopwatch<'a>,
    /// The config's own comes first.
    layouts: Vec<Layout>,
    hardware: String,
    on_gpu: bool,
    deadline: Instant,
    /// What it took to start and time the config's own layout, and the longest that any attempt has taken.
    plain_cost: Duration,
    longest_attempt: Duration,
}

impl<'a> Search<'a> {
    fn run(stopwatch: Stopwatch<'a>, deadline: Instant) -> Result<Tuning, Halt> {
        let mut search = Self::from_given_layout(stopwatch, deadline)?;
        if search.on_gpu {
            search.try_teams()?;
            search.try_tile_sizes(GPU_TILES[0])?;
            search.try_walks()?;
            search.try_tile_sizes(GPU_TILES[1])?;
        } else {
            search.try_thread_counts()?;
            search.try_tile_sizes(&CPU_TILES)?;
        }
        search.confirm_the_fastest()
    }

    fn from_given_layout(mut stopwatch: Stopwatch<'a>, deadline: Instant) -> Result<Self, Halt> {
        let (given, begun) = (stopwatch.settings.execution.clone(), Instant::now());
        let (layout, mut simulation) = stopwatch.time(&given)?;
        let (hardware, on_gpu) = (simulation.description.hardware.clone(), simulation.device.is_gpu());
        let plain_cost = begun.elapsed();
        if on_gpu {
            let allowance = deadline.saturating_duration_since(Instant::now()) / SWEEP_SHARE;
            teams::rehearse(&mut stopwatch, &mut simulation, allowance)?;
        }
        drop(simulation);
        let (layouts, longest_attempt) = (vec![layout], plain_cost);
        Ok(Self { stopwatch, layouts, hardware, on_gpu, deadline, plain_cost, longest_attempt })
    }

    /// All, half and a quarter of a rank's cores.
    fn try_thread_counts(&mut self) -> Result<(), Halt> {
        let (ranks, given) = (self.stopwatch.ranks, self.layouts[0].execution.clone());
        let [own, all] = [given.threads, Threads::All].map(|threads| {
            let hardware = Hardware::select(
                &Execution { threads, ..given.clone() },
                self.stopwatch.settings.precision,
                ranks,
            );
            let threads = hardware.ok().and_then(|hardware| hardware.threads()).unwrap_or(1);
            ranks.least(threads)
        });
        let mut counts = [all, all / 2, all / 4].into_iter().filter(|&count| count > 0 && count != own);
        counts
            .try_for_each(|count| self.attempt(Execution { threads: Threads::Count(count), ..given.clone() }))
    }

    /// The teams of column and point kernels, which do not depend on the tiles.
    fn try_teams(&mut self) -> Result<(), Halt> {
        let Layout { ref execution, tile_size, .. } = self.layouts[0];
        let execution =
            Execution { tile_size, team_size: None, kernel_teams: Vec::new(), ..execution.clone() };
        self.layouts.push(teams::sweep(&mut self.stopwatch, &execution)?);
        Ok(())
    }

    fn try_tile_sizes(&mut self, sizes: &[usize]) -> Result<(), Halt> {
        // On a GPU, the teams that the sweep has chosen are free of the config's bounds on the tiles.
        let start = if self.on_gpu { &self.layouts[1] } else { fastest(&self.layouts) }.execution.clone();
        let given = self.layouts[0].tile_size;
        let mut others = sizes.iter().copied().map(Some).filter(|&size| size != given);
        others.try_for_each(|tile_size| self.attempt(Execution { tile_size, ..start.clone() }))
    }

    fn try_walks(&mut self) -> Result<(), Halt> {
        let start = fastest(&self.layouts).execution.clone();
        let mut others = WALKS.into_iter().map(Some).filter(|&length| length != start.team_tiles);
        others.try_for_each(|team_tiles| self.attempt(Execution { team_tiles, ..start.clone() }))
    }

    /// Adds a layout, with its time or with the reason why it has none.
    fn attempt(&mut self, execution: Execution) -> Result<(), Halt> {
        let begun = Instant::now();
        // The first rival is always tried; the last two runs confirm the winner.
        let has_time =
            self.layouts.len() == 1 || begun + self.longest_attempt + 2 * self.plain_cost < self.deadline;
        if !self.stopwatch.ranks.share(0, Some(&has_time)) {
            self.layouts.push(Layout::untimed(execution, "out of time; see --seconds".into()));
            return Ok(());
        }
        let timed = self.stopwatch.time(&execution).map(|(layout, _)| layout);
        self.layouts.push(match timed {
            Err(Halt::Error(Error::Input(why))) => Layout::untimed(execution, why),
            timed => timed?,
        });
        self.longest_attempt = self.longest_attempt.max(begun.elapsed());
        Ok(())
    }

    /// The fastest of many is partly the luckiest, so it must win a second time.
    fn confirm_the_fastest(self) -> Result<Tuning, Halt> {
        let Self { mut stopwatch, layouts, hardware, .. } = self;
        let (mut chosen, mut default) = (fastest(&layouts).clone(), layouts[0].clone());
        if chosen.execution != default.execution {
            default = stopwatch.time(&default.execution)?.0;
            chosen.seconds_per_step = stopwatch.time(&chosen.execution)?.0.seconds_per_step;
            if chosen.seconds() > (1.0 - NOISE) * default.seconds().min(layouts[0].seconds()) {
                chosen = default.clone();
            }
        }
        Ok(Tuning::new(hardware, stopwatch.ranks.size(), layouts, &default, chosen))
    }
}

fn fastest(layouts: &[Layout]) -> &Layout {
    layouts.iter().min_by(|a, b| a.seconds().total_cmp(&b.seconds())).expect("the default was timed")
}
