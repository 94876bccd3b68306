//! A model on a device, at some step.

use super::description::Description;
use super::memory::peak_host_bytes;
use super::model::Model;
use super::settings::Settings;
use crate::backend::Device;
use crate::diagnostics::{Baseline, Budget, CycleBudget, StateSummary, model_time};
use crate::dynamics::Moment;
use crate::mesh::LocalMesh;
use crate::numerics::gll::POINTS;
use crate::parallel::Communicator;
use crate::storage::Run;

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
    /// Dynamics steps since the very start.
    pub step: u64,
    pub baseline: Baseline,
}

/// What a cycle does beyond advancing the state. None of it changes a bit of that.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub omega: bool,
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
        let Self { model, device, step, baseline, .. } = self;
        let needs_baseline = baseline.first_cycle.is_empty();
        model.cycle.advance(device, *step, extras.omega, &mut |moment, device| {
            if extras.budget || (needs_baseline && matches!(moment, Moment::Forced | Moment::End)) {
                model.diagnostics.budgets.measure(device, moment);
            }
        });
        if needs_baseline {
            baseline.first_cycle = model.diagnostics.budget(&device.totals()).baseline();
        }
        *step += model.clock().steps_per_cycle();
    }

    /// Seconds since the very start.
    pub fn time(&self) -> f64 {
        self.step as f64 * self.model.clock().tstep
    }

    pub fn state_hash(&mut self) -> u64 {
        self.model.diagnostics.summaries.state_hash(&mut self.device)
    }

    /// That of the present state.
    pub fn budget(&mut self) -> Budget {
        self.model.diagnostics.budgets.measure(&mut self.device, Moment::End);
        self.model.diagnostics.budget(&self.device.totals()).at(Moment::End).clone()
    }

    /// The summary of the present state, and the budget of the last cycle that was asked for one.
    pub fn diagnose(&mut self) -> (StateSummary, CycleBudget) {
        let diagnostics = &self.model.diagnostics;
        diagnostics.summaries.measure(&mut self.device);
        let totals = self.device.totals();
        (diagnostics.summary(&totals), diagnostics.budget(&totals))
    }

    /// A summary of the present state, under its heading.
    pub fn state_table(&self, summary: &StateSummary) -> String {
        format!(
            "Step {}, {}, state hash {:016x}\n{summary}",
            self.step,
            model_time(self.time()),
            summary.hash
        )
    }

    /// The most memory that any rank has used, on the host and on its GPU.
    pub fn peak_bytes(&self) -> [u64; 2] {
        [peak_host_bytes(), self.device.device_bytes() as u64]
            .map(|own| self.ranks.all_gather(&[own]).into_iter().fold(own, u64::max))
    }
}
