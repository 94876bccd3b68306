//! Times a simulation's step, and each kernel against the memory bandwidth.

use std::time::Instant;

use serde::Serialize;

use crate::backend::KernelTime;
use crate::error::Result;
use crate::simulation::{Extras, Simulation, mebibytes, years_per_day};

/// The first cycle takes the budget's baseline, the second is seen and the third captured as a graph.
const WARM_UP_CYCLES: usize = 3;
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
    pub simulated_years_per_day: f64,
    /// For each point of each element and level, on all ranks together.
    pub nanoseconds_per_point: f64,
    /// Read plus written, by one rank while all copy.
    pub copy_bytes_per_second: f64,
    pub peak_host_bytes: u64,
    pub peak_device_bytes: u64,
    pub kernels: Vec<KernelCost>,
}

/// All launches of the kernels of one name, per dynamics step. A stage's time includes its exchange.
#[derive(Clone, Debug, Default, Serialize)]
pub struct KernelCost {
    pub name: &'static str,
    pub launches: f64,
    pub seconds: f64,
    pub bytes: f64,
    pub share_of_copy_bandwidth: f64,
    pub messages: f64,
    pub bytes_sent: f64,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Simulation {
    /// The seconds a step that the slowest rank takes over one plain cycle.
    pub fn time_cycle(&mut self) -> Result<f64> {
        self.ranks.barrier();
        let start = Instant::now();
        self.advance(Extras::default());
        let trouble = self.trouble();
        let seconds = start.elapsed().as_secs_f64() / self.model.clock().steps_per_cycle() as f64;
        self.agree_on(trouble)?;
        Ok(self.ranks.all_gather(&[seconds]).into_iter().fold(0.0, f64::max))
    }

    /// This rank's cost of each kernel, with the median time over some cycles. Its share of the
    /// bandwidth is left at 0.
    pub fn time_kernels(&mut self, cycles: usize) -> Result<Vec<KernelCost>> {
        let mut timings: Vec<Vec<KernelTime>> = Vec::new();
        for _ in 0..cycles {
            self.device.begin_timing();
            self.advance(Extras::default());
            timings.push(self.device.end_timing());
            self.check_health()?;
        }
        let per_step = 1.0 / self.model.clock().steps_per_cycle() as f64;
        let mut costs: Vec<KernelCost> = Vec::new();
        for (index, launch) in timings[0].iter().enumerate() {
            let place = costs.iter().position(|cost| cost.name == launch.name).unwrap_or_else(|| {
                costs.push(KernelCost { name: launch.name, ..KernelCost::default() });
                costs.len() - 1
            });
            let cost = &mut costs[place];
            cost.launches += per_step;
            cost.seconds += per_step * median(timings.iter().map(|cycle| cycle[index].seconds).collect());
            cost.bytes += per_step * launch.bytes as f64;
            cost.messages += per_step * launch.messages as f64;
            cost.bytes_sent += per_step * launch.bytes_sent as f64;
        }
        Ok(costs)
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
        let mut kernels = simulation.time_kernels(cycles.clamp(5, 15))?;

        let [peak_host_bytes, peak_device_bytes] = simulation.peak_bytes();
        let copy_bytes_per_second = simulation.device.copy_bandwidth();
        simulation.check_health()?;
        for kernel in &mut kernels {
            kernel.share_of_copy_bandwidth = kernel.bytes / kernel.seconds / copy_bytes_per_second;
        }
        let seconds_per_step = median(times.clone());
        Ok(Self {
            format_version: 1,
            ranks: simulation.ranks.size(),
            hardware: simulation.description.hardware.clone(),
            startup_seconds,
            cycles,
            seconds_per_step,
            fastest_seconds_per_step: times.iter().copied().fold(f64::INFINITY, f64::min),
            slowest_seconds_per_step: times.iter().copied().fold(0.0, f64::max),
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
            "{:<20}{:>9}{:>11}{:>9}{:>11}{:>10}{:>10}",
            "For each step", "launches", "ms", "of step", "MB moved", "of copy", "kB sent"
        )?;
        for KernelCost { name, launches, seconds, bytes, share_of_copy_bandwidth, bytes_sent, .. } in
            &self.kernels
        {
            let (milliseconds, of_step, of_copy) =
                (1e3 * seconds, 100.0 * seconds / total, 100.0 * share_of_copy_bandwidth);
            let (moved, sent) = (bytes / 1e6, bytes_sent / 1e3);
            writeln!(
                out,
                "{name:<20}{launches:>9.1}{milliseconds:>11.4}{of_step:>8.1}%{moved:>11.1}{of_copy:>9.0}%{sent:>10.0}"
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
        writeln!(
            out,
            "Speed        {:.3} simulated years a day, {:.3} ns a point",
            self.simulated_years_per_day, self.nanoseconds_per_point
        )?;
        writeln!(out, "Copy         {:.1} GB/s, read plus written", self.copy_bytes_per_second / 1e9)?;
        writeln!(
            out,
            "Peak memory  {} on the host, {} on the GPU",
            mebibytes(self.peak_host_bytes),
            mebibytes(self.peak_device_bytes)
        )?;
        write!(out, "Start-up     {:.2} s", self.startup_seconds)
    }
}
