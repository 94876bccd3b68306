//! Set-up and the time loop.

mod blow_up;
mod checkpoint;
mod console;
mod declared;
mod description;
mod free_memory;
mod gpus;
mod memory;
mod mesh_facts;
mod preview;
mod report;
mod settings;
mod setup;
mod signals;
mod time_loop;

use crate::backend::Device;
use crate::cases::InitialState;
use crate::diagnostics::{self, Baseline, CycleBudget, Diagnostics, Globe};
use crate::dynamics::{Model, Moment};
use crate::fields::Variable;
use crate::mesh::LocalMesh;
use crate::numerics::gll::POINTS;
use crate::parallel::Communicator;
use crate::storage::Run;
pub use console::{Console, years_per_day};
pub use declared::{Declared, Sketch};
pub use description::{Description, counted};
pub use free_memory::FreeMemory;
pub use gpus::Gpus;
pub use memory::{MemoryNeed, mebibytes};
pub use preview::preview;
pub use report::Report;
pub use settings::{Loaded, Settings, load, load_text};
pub use setup::Planned;
pub use signals::{StopRequest, survive_file_size_limit};
pub use time_loop::run;

/// What a run is, apart from its state.
pub struct Setup {
    pub settings: Settings,
    recorded: String,
    pub ranks: Communicator,
    pub mesh: LocalMesh,
    pub case: Box<dyn InitialState>,
    pub model: Model,
    pub diagnostics: Diagnostics,
    pub description: Description,
}

impl Setup {
    pub fn run(&self) -> Run<'_> {
        let parameters = &self.model.parameters;
        self.settings.for_files(&self.recorded, parameters.clock, &parameters.levels, &self.mesh, &self.ranks)
    }

    /// Element points times levels, on all ranks together.
    pub fn points(&self) -> f64 {
        self.mesh.global_elements as f64 * (POINTS * self.settings.levels.count()) as f64
    }

    /// Fills `values`, `[level][node]`, with a variable of the present state. Collective.
    pub fn fetch(&self, device: &mut Device, variable: Variable, values: &mut [f64]) {
        let fields = &self.model.fields;
        match variable {
            Variable::Ps => device.read_surface(fields.surface_pressure, values),
            Variable::Geos => device.read_surface(fields.surface_geopotential, values),
            _ => {
                let (layers, ground) =
                    values.split_at_mut(self.model.parameters.levels.count() * self.mesh.nodes.len());
                let field = self.model.derived.compute(device, variable);
                device.read_field(field, layers);
                if variable == Variable::GeoI {
                    device.read_surface(fields.surface_geopotential, ground);
                }
            }
        }
    }
}

/// A model on a device, at some step. Its methods are collective.
pub struct Simulation {
    pub setup: Setup,
    pub device: Device,
    pub globe: Globe,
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
    /// Advances one cycle. The budget is complete only if it was asked for.
    pub fn advance(&mut self, extras: Extras) -> CycleBudget {
        let Self { setup: Setup { model, diagnostics, .. }, device, globe, step, baseline } = self;
        let mut budget = CycleBudget::new(model);
        let needs_baseline = baseline.first_cycle.is_empty();
        model.advance_cycle(device, *step, extras.omega, &mut |moment, device| {
            if extras.budget || (needs_baseline && matches!(moment, Moment::Forced | Moment::End)) {
                budget.record(moment, diagnostics.budget(model, device, globe));
            }
        });
        if needs_baseline {
            baseline.first_cycle = budget.baseline();
        }
        *step += model.parameters.clock.steps_per_cycle();
        budget
    }

    /// Seconds since the very start.
    pub fn time(&self) -> f64 {
        self.step as f64 * self.setup.model.parameters.clock.tstep
    }

    pub fn state_hash(&mut self) -> u64 {
        diagnostics::state_hash(&self.setup.model, &mut self.device, &self.setup.ranks)
    }

    /// kg/m².
    pub fn mass(&mut self) -> f64 {
        self.setup.diagnostics.budget(&self.setup.model, &mut self.device, &mut self.globe).mass
    }

    /// The most memory that any rank has used, on the host and on its GPU.
    pub fn peak_bytes(&self) -> [u64; 2] {
        [memory::peak_host_bytes(), self.device.device_bytes() as u64]
            .map(|own| self.setup.ranks.all_gather(&[own]).into_iter().fold(own, u64::max))
    }

    /// The heading, hash and extrema of the present state.
    pub fn state_table(&mut self) -> String {
        let summary = self.setup.diagnostics.summary(&self.setup.model, &mut self.device, &mut self.globe);
        let (time, hash) = (diagnostics::model_time(self.time()), self.state_hash());
        format!("Step {}, {time}, state hash {hash:016x}\n{summary}", self.step)
    }
}
