//! The step of a run whose wind comes from formulas.

use super::action::Action;
use super::continuity;
use super::dycore::Dycore;
use super::means::{Means, Weight};
use super::state::State;
use crate::backend::{Launch, Program};
use crate::kernel::{Column, ColumnKernel, Field, Given, Point, Table};

/// A wind from formulas, over a surface pressure of p₀.
#[derive(Clone, Copy)]
pub struct Flow {
    /// Writes the state's wind and Θ, and the vertical outflow, at the time that was last set. Without it,
    /// the initial state is kept.
    pub impose: Option<Launch>,
    /// ΔW, the downward mass flux below each layer less that above it, Pa/s.
    pub vertical_outflow: Field,
}

/// `first` tells whether the step opens a tracer interval.
pub fn declare(program: &mut Program, core: &Dycore, flow: Flow, first: bool) -> Vec<Action> {
    let (state, clock) = (core.fields.state, core.parameters.clock);
    let weight = Weight { value: 1.0 / clock.qsplit as f64, first };
    let impose = |steps_left| {
        flow.impose.into_iter().flat_map(move |launch| [Action::SetTime { steps_left }, Action::Run(launch)])
    };
    if core.parameters.dynamics.prescribed_continuity {
        let stages = continuity::declare(program, core, weight).into_iter().map(Action::Run);
        return impose(0.5).chain(stages).chain(impose(0.0)).collect();
    }
    // As in HOMME, the horizontal flux is that of the step's start, and the test's vertical one that of its end.
    let horizontal =
        core.means.map(|means| program.column("prescribed_flux", HorizontalFlux { state, means, weight }));
    let vertical = VerticalFlux {
        dp: state.dp,
        outflow: flow.vertical_outflow,
        floating_step: (clock.rsplit > 0).then_some(clock.tstep),
        thickness: flow.impose.map(|_| core.coordinate.standard_thickness),
        mean: core.means.and_then(|means| Some((means.vertical_outflow?, weight))),
    };
    let vertical = Action::Run(program.column("prescribed_layers", vertical));
    horizontal.map(Action::Run).into_iter().chain(impose(0.0)).chain([vertical]).collect()
}

struct HorizontalFlux {
    state: State,
    means: Means,
    weight: Weight,
}

impl ColumnKernel for HorizontalFlux {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let dp = k.load(self.state.dp);
            self.means.add_flux(k, self.weight, self.state.wind.load(k) * dp, dp);
        }
    }
}

struct VerticalFlux {
    dp: Field,
    outflow: Field,
    /// Floating levels move with the flux for this long.
    floating_step: Option<f64>,
    /// Eulerian levels are reset to this.
    thickness: Option<Table>,
    mean: Option<(Field, Weight)>,
}

impl ColumnKernel for VerticalFlux {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let dp = self.dp;
        for k in column.layers() {
            let outflow = k.load(self.outflow);
            if let Some(step) = self.floating_step {
                k.store(dp, k.load(dp) + outflow * Given(step));
            } else if let Some(thickness) = self.thickness {
                k.store(dp, k.table(thickness));
            }
            if let Some((mean, weight)) = self.mean {
                weight.add(k, mean, outflow);
            }
        }
    }
}
