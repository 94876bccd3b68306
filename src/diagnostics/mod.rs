//! Extrema, budgets and the state hash. None depends on the layout: a kernel goes down each column in
//! level order, and reductions combine the columns.

mod budget;
mod column_range;
mod energy;
mod extrema;
mod series;
mod settings;
mod text;
mod water;

use crate::backend::{Device, Program};
use crate::dynamics::{Dycore, Moment};
use crate::fields::Derived;
use crate::kernel::{Surface, Totals};
use crate::mesh::LocalMesh;
use crate::parallel::Communicator;
use crate::physics::Tendencies;
use budget::Budgets;
pub use budget::{Baseline, Budget, CycleBudget};
pub use extrema::StateSummary;
use extrema::Summaries;
pub use series::{Figure, figures};
pub use settings::{DiagnosticsSettings, read_diagnostics};
pub use text::model_time;
use water::WaterSums;

/// Its parts launch their measurements without waiting. One call of [`Device::totals`] then fetches all.
pub struct Diagnostics {
    pub budgets: Budgets,
    pub summaries: Summaries,
    sharers: Surface,
    /// That of the whole mesh: 4π on a sphere.
    area: f64,
}

impl Diagnostics {
    /// So many of the first tracers are water that rains.
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        derived: &mut Derived,
        forcing: Option<Tendencies>,
        water_tracers: usize,
    ) -> Self {
        let (area, sharers) = (
            program.in_double(|program| program.fixed_surface("mass of a node", |node| node.area)),
            program.surface("sharers"),
        );
        let column_sums = Budgets::column_sums(program, core);
        let summaries = Summaries::declare(program, core, derived, forcing, [area, sharers], column_sums);
        let water = (water_tracers > 0)
            .then(|| WaterSums::declare(program, derived.atmosphere.water, area, water_tracers));
        let budgets = Budgets::declare(program, core, area, column_sums, summaries.kernels, water);
        Self { budgets, summaries, sharers, area: f64::NAN }
    }

    /// Takes what it needs of the mesh. Collective.
    pub fn settle(&mut self, device: &mut Device, mesh: &LocalMesh, ranks: &Communicator) {
        device.write_surface(self.sharers, |node| mesh.sharers(node).len() as f64);
        self.area = mesh.integral(ranks, |_| 1.0);
    }

    /// Launches the summary of the present state, and its budget as that of a cycle's end.
    pub fn measure_state(&self, device: &mut Device) {
        self.summaries.measure(device);
        self.budgets.measure(device, Moment::End);
    }

    /// The budget as last measured at each moment of a cycle.
    pub fn budget(&self, totals: &Totals) -> CycleBudget {
        self.budgets.read(totals, self.area)
    }

    pub fn summary(&self, totals: &Totals) -> StateSummary {
        self.summaries.read(totals, self.area)
    }
}
