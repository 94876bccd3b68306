//! The step of a run whose wind comes from formulas.

use super::action::Action;
use super::continuity;
use super::dycore::Dycore;
use super::means::{Means, Weight};
use super::state::State;
use super::vertical::Coordinate;
use crate::backend::{Launch, Program};
use crate::kernel::{Column, ColumnKernel, Field, Given, Point, Surface};

/// A wind from formulas.
#[derive(Clone)]
pub struct Flow {
    /// `None` keeps the initial state.
    pub imposition: Option<Imposition>,
    /// ΔW, the downward mass flux below each layer less that above it, Pa/s.
    pub vertical_outflow: Field,
}

/// What a case's formulas do at the time that was last set.
#[derive(Clone)]
pub struct Imposition {
    /// What is needed of the step's start, if anything.
    pub at_start: Vec<Launch>,
    /// Writes the state's wind and Θ, the vertical outflow, and the surface pressure here.
    pub at_end: Vec<Launch>,
    pub surface_pressure: Surface,
}

/// `first` tells whether the step opens a tracer interval.
pub fn declare(program: &mut Program, core: &Dycore, flow: &Flow, first: bool) -> Vec<Action> {
    let (state, clock) = (core.fields.state, core.parameters.clock);
    let weight = Weight { value: 1.0 / clock.qsplit as f64, first };
    let at = |steps_left, launches: fn(&Imposition) -> &[Launch]| {
        let launches = flow.imposition.as_ref().map_or(&[][..], launches);
        let set_time = (!launches.is_empty()).then_some(Action::SetTime { steps_left });
        set_time.into_iter().chain(launches.iter().copied().map(Action::Run))
    };
    let impose = |steps_left| at(steps_left, |imposition| &imposition.at_end);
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
        thickness: flow.imposition.as_ref().map(|imposition| (core.coordinate, imposition.surface_pressure)),
        mean: core.means.and_then(|means| Some((means.vertical_outflow?, weight))),
    };
    let vertical = Action::Run(program.column("prescribed_layers", vertical));
    horizontal
        .map(Action::Run)
        .into_iter()
        .chain(at(1.0, |imposition| &imposition.at_start))
        .chain(impose(0.0))
        .chain([vertical])
        .collect()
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
    /// Eulerian levels are reset to those under this surface pressure.
    thickness: Option<(Coordinate, Surface)>,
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
            } else if let Some((coordinate, surface_pressure)) = self.thickness {
                k.store(dp, coordinate.thickness(k, k.surface(surface_pressure)));
            }
            if let Some((mean, weight)) = self.mean {
                weight.add(k, mean, outflow);
            }
        }
    }
}
