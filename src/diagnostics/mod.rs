//! Extrema, budgets and the state hash. None depends on the layout: a kernel reduces each column in
//! level order, and the host combines the columns by exact sums and by extrema.

mod budget;
mod extrema;
mod globe;
mod settings;
mod text;

use crate::backend::{Device, Program};
use crate::dynamics::Model;
use crate::parallel::Communicator;
pub use budget::{Baseline, Budget, CycleBudget};
pub use extrema::{Extremum, StateSummary};
pub use globe::Globe;
pub use settings::{DiagnosticsSettings, read_diagnostics};
pub use text::model_time;

/// The kernels of the diagnostics.
pub struct Diagnostics {
    budgets: budget::Kernels,
    surveys: extrema::Kernels,
}

impl Diagnostics {
    pub fn declare(program: &mut Program, model: &Model) -> Self {
        Self {
            budgets: budget::Kernels::declare(program, model),
            surveys: extrema::Kernels::declare(program, model),
        }
    }
}

/// A hash of every bit of the prognostic state, and of where it stands. Collective.
pub fn state_hash(model: &Model, device: &mut Device, ranks: &Communicator) -> u64 {
    let tracers = (0..model.parameters.tracers.count).map(|tracer| model.fields.tracer_mass.tracer(tracer));
    let fields = model.fields.state.fields().into_iter().chain(tracers);
    let mut hash =
        [fields.zip(0..).fold(0u64, |hash, (field, salt)| hash.wrapping_add(device.hash(field, salt)))];
    ranks.sum(&mut hash);
    hash[0]
}
