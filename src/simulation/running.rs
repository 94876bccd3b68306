//! A model on a device, at some step.

use std::sync::Arc;

use super::console::Console;
use super::description::Description;
use super::memory::{Snapshots, checkpoint_fields, peak_host_bytes};
use super::model::Model;
use super::settings::Settings;
use crate::backend::{Account, Device};
use crate::diagnostics::{Baseline, Budget, CycleBudget, StateSummary, figures, model_time};
use crate::dynamics::Moment;
use crate::error::{Error, Result};
use crate::ingest::Feed;
use crate::mesh::LocalMesh;
use crate::numerics::gll::POINTS;
use crate::parallel::Communicator;
use crate::regrid::Remapper;
use crate::storage::{Checkpoint, Origins, Output, Run};

/// Its methods are collective.
pub struct Simulation {
    pub settings: Settings,
    /// The settings as files record them.
    pub(super) recorded: String,
    pub ranks: Communicator,
    pub mesh: LocalMesh,
    pub model: Model,
    pub description: Description,
    pub device: Device,
    /// One for each history stream that is switched on.
    pub remappers: Vec<Arc<Remapper>>,
    pub(super) feed: Feed,
    /// Why the data of the present time are not on this rank's device, if they are not.
    pub(super) lost_data: Option<Error>,
    pub(super) snapshots: Snapshots,
    /// Dynamics steps since the very start.
    pub step: u64,
    pub baseline: Baseline,
    pub(super) restart_seconds: f64,
}

/// What a cycle does beyond advancing the state. None of it changes a bit of that.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub omega: bool,
    /// The budget of the cycle, and the summary of its last state.
    pub budget: bool,
}

impl Simulation {
    /// What its files say of it, and the means to fetch their values.
    pub fn for_files(&mut self) -> (Run<'_>, &Model, &mut Device) {
        let Self { settings, recorded, ranks, mesh, model, device, .. } = self;
        (
            settings.for_files(recorded, model.clock(), &model.core.parameters.levels, mesh, ranks),
            model,
            device,
        )
    }

    /// Element points times levels, on all ranks together.
    pub fn points(&self) -> f64 {
        self.mesh.global_elements as f64 * (POINTS * self.settings.levels.count()) as f64
    }

    /// Advances one cycle.
    pub fn advance(&mut self, extras: Extras) {
        self.do_chores();
        self.run_cycle(extras);
    }

    /// The same without the chores.
    pub fn run_cycle(&mut self, extras: Extras) {
        let Self { model, device, step, baseline, .. } = self;
        let needs_baseline = baseline.first_cycle.is_empty();
        model.cycle.advance(device, *step, extras.omega, &mut |moment, device| {
            if extras.budget || (needs_baseline && matches!(moment, Moment::Forced | Moment::End)) {
                device.charged_to(Account::Diagnostics, |device| match moment {
                    Moment::End if extras.budget => model.diagnostics.measure_state(device),
                    _ => model.diagnostics.budgets.measure(device, moment),
                });
            }
        });
        if needs_baseline {
            baseline.first_cycle = model.diagnostics.budget(&device.totals()).baseline();
        }
        *step += model.clock().steps_per_cycle();
        self.keep_time();
    }

    /// Gives the kernels the time of the present step, and the data of that time.
    pub(super) fn keep_time(&mut self) {
        let Self { model, device, feed, lost_data, .. } = self;
        let seconds = self.step as f64 * model.clock().tstep;
        model.clocks.iter().for_each(|&clock| device.write_table(clock, |_| seconds));
        if lost_data.is_none() {
            *lost_data = feed.upload(device, &model.derived.sources.data, seconds).err();
        }
    }

    pub fn state_hash(&mut self) -> u64 {
        self.model.diagnostics.summaries.state_hash(&mut self.device)
    }

    /// kg/m².
    pub fn dry_mass(&mut self) -> f64 {
        self.budget().dry_mass(self.settings.tracers.moist)
    }

    /// That of the present state.
    pub fn budget(&mut self) -> Budget {
        self.model.diagnostics.budgets.measure(&mut self.device, Moment::End);
        self.model.diagnostics.budget(&self.device.totals()).at(Moment::End).clone()
    }

    /// The summary of the present state, and the budget of the last cycle that was asked for one.
    pub fn diagnose(&mut self) -> (StateSummary, CycleBudget) {
        let diagnostics = &self.model.diagnostics;
        diagnostics.measure_state(&mut self.device);
        let totals = self.device.totals();
        (diagnostics.summary(&totals), diagnostics.budget(&totals))
    }

    /// The summary of the state at a step, under its heading.
    pub fn state_table(&self, step: u64, summary: &StateSummary) -> String {
        format!("Step {step}, {}, state hash {:016x}\n{summary}", self.time_at(step), summary.hash)
    }

    /// Since the very start, in words.
    pub fn time_at(&self, step: u64) -> String {
        model_time(step as f64 * self.model.clock().tstep)
    }

    /// Opens the output of a run that starts from the present state, and prints that state.
    pub fn start_output(&mut self, restored: Option<&Checkpoint>, console: &mut Console) -> Result<Output> {
        let (summary, budget) = self.diagnose();
        let figures = self.settings.diagnostics.enabled.then(|| figures(&summary, &budget, None));
        let snapshot_fields = self
            .snapshots
            .of_checkpoints
            .then(|| checkpoint_fields(&self.settings, self.settings.restart.is_lean));
        let remappers = self.remappers.clone();
        let (run, model, device) = self.for_files();
        let moves = model.case.flow().is_some_and(|flow| flow.moves_the_ground());
        let origins = Origins {
            first_ground: moves
                .then(|| run.mesh.nodes.iter().map(|node| model.case.surface_geopotential(node)).collect()),
            recorder: &model.recorder,
            remappers: &remappers,
            figures: figures.as_deref(),
            snapshot_fields,
        };
        let output = Output::start(&run, device, &origins, restored)?;
        if output.writers > 1 {
            console.say(format_args!("{} ranks write the files", output.writers));
        }
        if let Some(restored) = restored {
            console.say(format_args!("Starting from {}", restored.path().display()));
        }
        console.say(format_args!("\n{}", self.state_table(self.step, &summary)));
        Ok(output)
    }

    /// The most memory that any rank has used, on the host and on its GPU.
    pub fn peak_bytes(&self) -> [u64; 2] {
        [peak_host_bytes(), self.device.device_bytes() as u64]
            .map(|own| self.ranks.all_gather(&[own]).into_iter().fold(own, u64::max))
    }
}
