//! One inviscid step, from the state and back into it.

use super::action::Action;
use super::action::Action::{Run, RunForOmega};
use super::dycore::Dycore;
use super::hydrostatics::{Floors, Hydrostatics};
use super::means::Weight;
use super::omega::OmegaScratch;
use super::schemes::{Onto, Scheme};
use super::state::State;
use super::tendency::{Base, StepFluxes, Tendency};
use super::vertical_advection::VerticalAdvection;
use super::walls::Walls;
use crate::backend::{Program, Scratch};
use crate::kernel::{Column, ColumnKernel, Primitives};

/// `first` tells whether the step opens a tracer interval.
pub fn declare(program: &mut Program, core: &Dycore, first: bool) -> Vec<Action> {
    let Dycore { fields, coordinate, metrics, means, ref parameters, .. } = *core;
    let (dynamics, clock, start) = (parameters.dynamics, parameters.clock, fields.state);
    let scheme = Scheme::of(&dynamics);
    let floors = Some(Floors { thickness: dynamics.thickness_floor, theta: dynamics.theta_floor });
    let (weights, per_step) = (scheme.weights(), 1.0 / clock.qsplit as f64);

    let scratch = &mut Scratch::default();
    let first_stage = State::in_scratch(
        program,
        scratch,
        ["u (stage 1)", "v (stage 1)", "dp3d (stage 1)", "theta_dp (stage 1)"],
    );
    let later_stage =
        State::in_scratch(program, scratch, ["u (stage)", "v (stage)", "dp3d (stage)", "theta_dp (stage)"]);
    let omega = OmegaScratch::declare(program, scratch);
    // On Eulerian levels a stage cannot overwrite its input, and hands on div(dp v).
    let eulerian = (clock.rsplit == 0).then(|| {
        let names = ["u (spare)", "v (spare)", "dp3d (spare)", "theta_dp (spare)"];
        (State::in_scratch(program, scratch, names), scratch.field(program, "mass outflow"))
    });

    let (mut before, mut input, mut actions) = (start, start, vec![Run(core.diagnose)]);
    for (index, &(fraction, onto)) in scheme.stages.iter().enumerate() {
        let (is_last, step) = (index + 1 == scheme.stages.len(), fraction * clock.tstep);
        let base = match onto {
            Onto::Start => Base::Plain(start),
            Onto::Extrapolation => Base::Extrapolated { start, first_stage },
            Onto::FirstStage => Base::Plain(first_stage),
            Onto::TwoBack => Base::Plain(before),
        };
        let output = match eulerian {
            _ if is_last && onto != Onto::FirstStage => start,
            _ if index == 0 || (onto == Onto::TwoBack && before == first_stage) => first_stage,
            Some((spare, _)) if input == later_stage => spare,
            _ => later_stage,
        };
        // That of the stage's input in the means over a tracer interval.
        let is_first = first && weights[..index].iter().all(|&earlier| earlier == 0.0);
        let weight =
            (weights[index] != 0.0).then_some(Weight { value: weights[index] * per_step, first: is_first });
        // A leapfrog's ω is that of the step's middle, which spares it at every other stage.
        let middle = (2 * index + 1 == scheme.stages.len()).then_some(Weight { value: per_step, first });
        let for_omega = if scheme.is_leapfrog() { middle } else { weight };
        let for_omega = for_omega.map(|weight| omega.launches(program, core, input, weight));
        actions.extend(for_omega.into_iter().flatten().map(RunForOmega));

        // Where only the first and the last stage count, the last adds both.
        let share = match scheme.is_leapfrog() {
            true => weight.map(|weight| (weight, 0.0)),
            false => is_last.then_some((Weight { value: per_step, first }, weights[0])),
        };
        let fluxes = |(means, (weight, start_weight))| StepFluxes { means, weight, start, start_weight };
        let tendency = Tendency {
            input,
            base,
            output,
            step,
            fields,
            metrics,
            theta_form: dynamics.theta_form,
            pgrad_correction: dynamics.pgrad_correction,
            mass_outflow: eulerian.map(|(_, outflow)| outflow),
            fluxes: means.zip(share).map(fluxes),
        };
        actions.push(Run(program.stage("tendency", tendency)));
        if let Some((_, mass_outflow)) = eulerian {
            let mean = means.and_then(|means| means.vertical_outflow).zip(weight);
            let kernel = VerticalAdvection { input, output, step, mass_outflow, fields, coordinate, mean };
            actions.push(Run(program.column("vertical_advection", kernel)));
        }
        let limit = |program: &mut Program, state| {
            let name = if is_last { "floors" } else { "hydrostatics" };
            Run(program.column(name, Hydrostatics { state, fields, coordinate, floors, diagnose: !is_last }))
        };
        actions.push(limit(program, output));
        if onto == Onto::FirstStage {
            let kernel = SplitEnding { start, first_stage, last_stage: output, walls: fields.walls };
            actions.extend([Run(program.column("split_ending", kernel)), limit(program, start)]);
        }
        (before, input) = (input, output);
    }
    actions
}

/// y₀ ← y₅ + (y₁ − y₀)/4.
struct SplitEnding {
    start: State,
    first_stage: State,
    last_stage: State,
    walls: Walls,
}

impl ColumnKernel for SplitEnding {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let (y0, y1, y5) = (self.start.load(k), self.first_stage.load(k), self.last_stage.load(k));
            self.start.store(k, self.walls, y5.advanced(C::R::lit(0.25), y1.less(y0)));
        }
    }
}
