//! Times a simulation's step, bare and with its output, and each kernel against the memory bandwidth.

mod events;
mod kernels;

use std::time::Instant;

use serde::Serialize;

use crate::error::Result;
use crate::simulation::{Extras, Simulation, mebibytes, years_per_day};
use events::EventCost;
use kernels::{KernelCost, KernelTable, median};

/// The first cycle takes the budget's baseline, the second is seen and the third captured as a graph.
const WARM_UP_CYCLES: usize = 3;
const CHORE_REPEATS: usize = 5;
const TARGET_SECONDS: f64 = 2.0;

/// Times are those of the slowest rank; the kernels are the root's.
#[derive(Clone, Debug, Serialize)]
pub struct Benchmark {
    pub format_version: u32,
    pub ranks: usize,
    pub hardware: String,
    pub startup_seconds: f64,
    pub cycles: usize,
    /// The median, and the extremes, over the timed cycles.
    pub seconds_per_step: f64,
    pub fastest_seconds_per_step: f64,
    pub slowest_seconds_per_step: f64,
    /// With the config's own diagnostics, history and checkpoints.
    pub run_seconds_per_step: f64,
    pub events: Vec<EventCost>,
    pub simulated_years_per_day: f64,
    /// For each point of each element and level, on all ranks together.
    pub nanoseconds_per_point: f64,
    /// Read plus written, by one rank while all copy.
    pub copy_bytes_per_second: f64,
    pub peak_host_bytes: u64,
    pub peak_device_bytes: u64,
    pub kernels: Vec<KernelCost>,
}

impl Simulation {
    /// The seconds that the slowest rank takes over some work.
    fn time(&mut self, work: impl FnOnce(&mut Self)) -> Result<f64> {
        self.ranks.barrier();
        let start = Instant::now();
        work(self);
        let trouble = self.trouble();
        let seconds = start.elapsed().as_secs_f64();
        self.agree_on(trouble)?;
        Ok(self.ranks.all_gather(&[seconds]).into_iter().fold(0.0, f64::max))
    }

    /// The seconds a step that it takes over one plain cycle, without the chores before it.
    pub fn time_cycle(&mut self) -> Result<f64> {
        if self.chores_due().next().is_some() {
            self.time(Self::do_chores)?;
        }
        Ok(self.time(|own| own.run_cycle(Extras::default()))? / self.model.clock().steps_per_cycle() as f64)
    }

    /// What those add to a step, on average.
    fn time_chores(&mut self) -> Result<f64> {
        let chores = self.chores();
        let per_step = |(chore, period)| {
            let times = (0..CHORE_REPEATS).map(|_| self.time(|own| own.do_chore(chore)));
            Ok(median(times.collect::<Result<_>>()?) / period as f64)
        };
        chores.map(per_step).sum()
    }
}

impl Benchmark {
    /// Collective. `started` is when set-up began.
    pub fn measure(simulation: &mut Simulation, cycles: Option<usize>, started: Instant) -> Result<Self> {
        let startup_seconds = started.elapsed().as_secs_f64();
        let clock = simulation.model.clock();
        let mut warm = 0.0;
        for _ in 0..WARM_UP_CYCLES {
            warm = simulation.time_cycle()? * clock.steps_per_cycle() as f64;
        }
        let cycles = cycles.unwrap_or(((TARGET_SECONDS / warm) as usize).clamp(5, 200));
        let times = (0..cycles).map(|_| simulation.time_cycle()).collect::<Result<Vec<f64>>>()?;
        let chores = simulation.time_chores()?;
        let times = Vec::from_iter(times.into_iter().map(|seconds| seconds + chores));
        let seconds_per_step = median(times.clone());
        let mut of_cycle = KernelTable::measure(simulation, cycles.clamp(5, 15))?;
        let events = events::measure(simulation, seconds_per_step, &mut of_cycle)?;
        let mut kernels = KernelTable::default();
        kernels.add_surplus(&of_cycle, &KernelTable::default(), 1.0 / clock.steps_per_cycle() as f64);
        let mut kernels = kernels.0;

        let [peak_host_bytes, peak_device_bytes] = simulation.peak_bytes();
        let copy_bytes_per_second = simulation.device.copy_bandwidth();
        simulation.check_health()?;
        for kernel in &mut kernels {
            kernel.share_of_copy_bandwidth = kernel.bytes / kernel.seconds / copy_bytes_per_second;
        }
        Ok(Self {
            format_version: 1,
            ranks: simulation.ranks.size(),
            hardware: simulation.description.hardware.clone(),
            startup_seconds,
            cycles,
            seconds_per_step,
            fastest_seconds_per_step: times.iter().copied().fold(f64::INFINITY, f64::min),
            slowest_seconds_per_step: times.iter().copied().fold(0.0, f64::max),
            run_seconds_per_step: events::run_seconds_per_step(simulation, seconds_per_step, &events),
            events,
            simulated_years_per_day: years_per_day(clock.tstep, seconds_per_step),
            nanoseconds_per_point: 1e9 * seconds_per_step / simulation.points(),
            copy_bytes_per_second,
            peak_host_bytes,
            peak_device_bytes,
            kernels,
        })
    }
}

impl std::fmt::Display for Benchmark {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let total: f64 = self.kernels.iter().map(|kernel| kernel.seconds).sum();
        writeln!(
            out,
            "{:<20}{:>9}{:>11}{:>9}{:>11}{:>12}{:>10}{:>10}",
            "For each step", "launches", "ms", "of step", "MB moved", "compulsory", "of copy", "kB sent"
        )?;
        for KernelCost {
            name,
            launches,
            seconds,
            bytes,
            compulsory_bytes,
            share_of_copy_bandwidth,
            bytes_sent,
            ..
        } in &self.kernels
        {
            let (milliseconds, of_step, of_copy) =
                (1e3 * seconds, 100.0 * seconds / total, 100.0 * share_of_copy_bandwidth);
            let launches =
                if *launches < 0.05 { format!("{launches:.0e}") } else { format!("{launches:.1}") };
            let (moved, compulsory, sent) = (bytes / 1e6, compulsory_bytes / 1e6, bytes_sent / 1e3);
            writeln!(
                out,
                "{name:<20}{launches:>9}{milliseconds:>11.4}{of_step:>8.1}%{moved:>11.1}{compulsory:>12.1}{of_copy:>9.0}%{sent:>10.0}"
            )?;
        }
        if !self.events.is_empty() {
            writeln!(out, "\n{:<24}{:>14}{:>11}{:>15}", "Event", "every (steps)", "adds, ms", "writing, ms")?;
        }
        for EventCost { name, per_step, seconds, writing_seconds, .. } in &self.events {
            writeln!(
                out,
                "{name:<24}{:>14.0}{:>11.3}{:>15.1}",
                per_step.recip(),
                1e3 * seconds,
                1e3 * writing_seconds
            )?;
        }
        let [median, fastest, slowest] =
            [self.seconds_per_step, self.fastest_seconds_per_step, self.slowest_seconds_per_step]
                .map(|s| 1e3 * s);
        writeln!(
            out,
            "\nStep         {median:.4} ms, the median of {} cycles ({fastest:.4} to {slowest:.4})",
            self.cycles
        )?;
        let (real, ratio) =
            (1e3 * self.run_seconds_per_step, self.run_seconds_per_step / self.seconds_per_step);
        writeln!(
            out,
            "In a run     {real:.4} ms with the config's diagnostics, history and checkpoints, {ratio:.3} times as long"
        )?;
        writeln!(
            out,
            "Speed        {:.3} simulated years a day, {:.3} ns a point",
            self.simulated_years_per_day, self.nanoseconds_per_point
        )?;
        writeln!(out, "Copy         {:.1} GB/s, read plus written", self.copy_bytes_per_second / 1e9)?;
        let [moved, compulsory] = self
            .kernels
            .iter()
            .fold([0.0; 2], |[a, b], kernel| [a + kernel.bytes, b + kernel.compulsory_bytes]);
        let at_copy_rate = |bytes: f64| {
            format!(
                "{:.1} MB, or {:.4} ms at that rate",
                bytes / 1e6,
                1e3 * bytes / self.copy_bytes_per_second
            )
        };
        writeln!(out, "Moved        {}\nCompulsory   {}", at_copy_rate(moved), at_copy_rate(compulsory))?;
        writeln!(
            out,
            "Peak memory  {} on the host, {} on the GPU",
            mebibytes(self.peak_host_bytes),
            mebibytes(self.peak_device_bytes)
        )?;
        write!(out, "Start-up     {:.2} s", self.startup_seconds)
    }
}
