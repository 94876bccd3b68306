//! `report.json`: the outcome of a run, and all that depends on its layout or on the clock.

use super::Simulation;
use super::console::years_per_day;
use super::errors::{TracerError, tracer_errors, wind_error};
use super::gpus::RankGpu;
use super::mass_restoring::Restored;
use crate::backend::ACCOUNTS;
use crate::fields::Variable;
use crate::fields::formulas::Purpose;
use crate::transport::semi_lagrangian::Tally;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    pub format_version: u32,
    pub version: &'static str,
    pub ranks: usize,
    /// "cpu" or "gpu".
    pub device: &'static str,
    /// "double" or "single".
    pub precision: String,
    /// The root's processor.
    pub hardware: String,
    /// Whether halo messages went to MPI in device buffers.
    pub gpu_aware_mpi: bool,
    /// Each rank's GPU; known on the root.
    pub gpus: Vec<RankGpu>,
    /// Dynamics steps from the very start, and those of them taken by this run.
    pub steps: u64,
    pub steps_in_this_run: u64,
    pub tstep: f64,
    /// False if a signal stopped the run early.
    pub finished: bool,
    pub startup_seconds: f64,
    /// The part of that which went to reading and verifying a checkpoint, and what writing `state.h5` took.
    pub restart_seconds: f64,
    pub state_seconds: f64,
    /// The time loop alone, with its diagnostics and history; 0 if no step was taken.
    pub seconds_per_step: f64,
    pub loop_seconds: LoopSeconds,
    pub simulated_years_per_day: Option<f64>,
    /// The largest of any rank.
    pub peak_host_bytes: u64,
    pub peak_device_bytes: u64,
    pub state_hash: String,
    /// Of the dry air, relative to that at step 0.
    pub mass_drift: f64,
    /// In single precision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass_restored: Option<Restored>,
    /// Relative, where the case has an exact solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wind_error_l2: Option<f64>,
    /// Of the first four, where the case's flow returns them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracer_errors: Vec<TracerError>,
    /// Since this job began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semi_lagrangian: Option<Tally>,
}

/// Where the root's device spent the time loop.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct LoopSeconds {
    pub model: f64,
    pub diagnostics: f64,
    pub history: f64,
    pub checkpoints: f64,
    /// Idle, until something had been written.
    pub waiting: f64,
}

impl std::fmt::Display for LoopSeconds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { model, diagnostics, history, checkpoints, waiting } = *self;
        let parts = [
            ("the model", model),
            ("diagnostics", diagnostics),
            ("history", history),
            ("checkpoints", checkpoints),
            ("waiting for files", waiting),
        ];
        let total: f64 = parts.iter().map(|(_, seconds)| seconds).sum();
        let shares = parts
            .iter()
            .filter(|(_, seconds)| *seconds > 0.0)
            .map(|(name, seconds)| format!("{name} {:.1}%", 100.0 * seconds / total));
        write!(out, "{total:.1} s: {}", Vec::from_iter(shares).join(", "))
    }
}

/// What a run has measured of itself.
pub struct Timing {
    pub steps: u64,
    pub startup_seconds: f64,
    pub loop_seconds: f64,
    pub state_seconds: f64,
    pub accounts: [f64; ACCOUNTS],
}

impl Report {
    /// Collective.
    pub fn new(simulation: &mut Simulation, timing: Timing) -> Self {
        let Timing { steps: steps_in_this_run, startup_seconds, loop_seconds, state_seconds, accounts } =
            timing;
        let [model, diagnostics, history, checkpoints, waiting] = accounts;
        let clock = simulation.model.clock();
        let state_hash = format!("{:016x}", simulation.state_hash());
        let mass_drift = (simulation.dry_mass() - simulation.baseline.mass) / simulation.baseline.mass;
        let is_the_cases = simulation.settings.case.initial.is_none()
            && simulation
                .settings
                .formulas
                .purposes()
                .all(|purpose| matches!(purpose, Purpose::Definition(_)));
        let wind_error_l2 =
            (is_the_cases && simulation.model.case.is_steady()).then(|| wind_error(simulation));
        let are_returned = is_the_cases && simulation.model.case.returns_its_tracers();
        let tracer_errors = if are_returned { tracer_errors(simulation) } else { Vec::new() };
        let [peak_host_bytes, peak_device_bytes] = simulation.peak_bytes();
        let seconds_per_step =
            if steps_in_this_run == 0 { 0.0 } else { loop_seconds / steps_in_this_run as f64 };
        Self {
            format_version: 1,
            version: env!("CARGO_PKG_VERSION"),
            ranks: simulation.ranks.size(),
            device: if simulation.device.is_gpu() { "gpu" } else { "cpu" },
            precision: simulation.settings.precision.to_string(),
            hardware: simulation.description.hardware.clone(),
            gpu_aware_mpi: simulation.description.gpus.device_buffers,
            gpus: simulation.description.gpus.map.clone(),
            steps: simulation.step,
            steps_in_this_run,
            tstep: clock.tstep,
            finished: simulation.step >= clock.total_steps,
            startup_seconds,
            restart_seconds: simulation.restart_seconds,
            state_seconds,
            seconds_per_step,
            loop_seconds: LoopSeconds { model, diagnostics, history, checkpoints, waiting },
            simulated_years_per_day: (steps_in_this_run > 0)
                .then(|| years_per_day(clock.tstep, seconds_per_step)),
            peak_host_bytes,
            peak_device_bytes,
            state_hash,
            mass_drift,
            mass_restored: simulation
                .model
                .mass_restoring
                .as_ref()
                .map(|restoring| restoring.restored.clone()),
            wind_error_l2,
            tracer_errors,
            semi_lagrangian: simulation
                .model
                .cycle
                .semi_lagrangian
                .as_ref()
                .map(|transport| transport.fixer.tally().clone()),
        }
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let outcome = if self.finished { "Finished" } else { "Stopped by a signal" };
        write!(
            out,
            "{outcome} at step {}, state hash {}, mass drift {:.1e}",
            self.steps, self.state_hash, self.mass_drift
        )?;
        if let Some(error) = self.wind_error_l2 {
            write!(out, ", wind error {error:.3e}")?;
        }
        if let Some(restored) = &self.mass_restored {
            write!(out, "\n{restored}")?;
        }
        for (tracer, TracerError { l2, linf }) in self.tracer_errors.iter().enumerate() {
            write!(out, "\n{:<2} against its start: l2 {l2:.8e}, l∞ {linf:.8e}", Variable::Tracer(tracer))?;
        }
        match self.simulated_years_per_day {
            Some(speed) => write!(
                out,
                "\nTime loop: {:.3} ms a step, {speed:.3} simulated years a day\nTime loop took {}",
                1e3 * self.seconds_per_step,
                self.loop_seconds
            ),
            None => Ok(()),
        }
    }
}
