//! The Runge-Kutta schemes of the dynamics step.

use super::Context;
use super::hydrostatics::{Floors, Hydrostatics};
use super::means::Share;
use super::omega::OmegaScratch;
use super::settings::TimeScheme;
use super::state::State;
use super::tendency::{Base, StepFluxes, Tendency};
use super::vertical_advection::VerticalAdvection;
use super::walls::Walls;
use crate::backend::{Column, ColumnKernel, Device, Field, Launch, Point, Program};

/// Each stage's step as a fraction of Δt. A stage evaluates the one before, and adds to y₀.
fn stage_fractions(scheme: TimeScheme) -> &'static [f64] {
    match scheme {
        TimeScheme::Midpoint => &[0.5, 1.0],
        TimeScheme::ThreeStage => &[0.5, 0.5, 1.0],
        TimeScheme::FiveStageSecondOrder => &[0.25, 1.0 / 6.0, 0.375, 0.5, 1.0],
        TimeScheme::FiveStageThirdOrder | TimeScheme::FiveStageThirdOrderSplit => {
            &[0.2, 0.2, 1.0 / 3.0, 2.0 / 3.0, 0.75]
        }
    }
}

/// Scratch that every step shares.
#[derive(Clone, Copy)]
pub struct StageScratch {
    omega: OmegaScratch,
    /// On Eulerian levels a stage cannot overwrite its input, and hands on div(dp v).
    eulerian: Option<(State, Field)>,
}

impl StageScratch {
    pub fn declare(program: &mut Program, eulerian: bool) -> Self {
        let names = ["spare u", "spare v", "spare dp3d", "spare theta_dp"];
        Self {
            omega: OmegaScratch::declare(program),
            eulerian: eulerian.then(|| (State::declare(program, names), program.field("mass outflow"))),
        }
    }
}

struct RungeKuttaStage {
    /// Adds the ω of the stage's input to the mean; empty if that has no weight.
    omega: Vec<Launch>,
    advance: Vec<Launch>,
}

/// One inviscid step, from the state and back into it.
pub struct RungeKutta {
    diagnose_start: Launch,
    stages: Vec<RungeKuttaStage>,
}

impl RungeKutta {
    /// `first` tells whether the step opens a tracer interval.
    pub fn declare(program: &mut Program, context: &Context, scratch: StageScratch, first: bool) -> Self {
        let Context { fields, coordinate, metrics, means, parameters, .. } = *context;
        let (dynamics, clock, start) = (parameters.dynamics, parameters.clock, fields.state);
        let fractions = stage_fractions(dynamics.scheme);
        let floors = Some(Floors { thickness: dynamics.thickness_floor, theta: dynamics.theta_floor });
        let [first_stage, later_stage] = fields.work;
        // The step's mean flux weights F(y₀) by what the last stage leaves of Δt.
        let start_weight = 1.0 - fractions[fractions.len() - 1];
        let per_step = 1.0 / clock.qsplit as f64;

        let mut input = start;
        let mut stages = Vec::new();
        for (index, fraction) in fractions.iter().enumerate() {
            let (is_last, step) = (index + 1 == fractions.len(), fraction * clock.tstep);
            // The split scheme still needs y₀ after its last stage.
            let is_split = is_last && dynamics.scheme == TimeScheme::FiveStageThirdOrderSplit;
            let output = match scratch.eulerian {
                _ if is_last && !is_split => start,
                _ if index == 0 => first_stage,
                Some((spare, _)) if input == later_stage => spare,
                _ => later_stage,
            };
            let base = match dynamics.scheme {
                TimeScheme::FiveStageThirdOrder if is_last => Base::Extrapolated { start, first_stage },
                _ if is_split => Base::Plain(first_stage),
                _ => Base::Plain(start),
            };
            let share = match index {
                _ if is_last => Some(Share {
                    weight: (1.0 - start_weight) * per_step,
                    first: first && start_weight == 0.0,
                }),
                0 if start_weight != 0.0 => Some(Share { weight: start_weight * per_step, first }),
                _ => None,
            };

            let mut advance = vec![program.stage(
                "tendency",
                Tendency {
                    input,
                    base,
                    output,
                    step,
                    fields,
                    metrics,
                    theta_form: dynamics.theta_form,
                    pgrad_correction: dynamics.pgrad_correction,
                    mass_outflow: scratch.eulerian.map(|(_, outflow)| outflow),
                    fluxes: means.filter(|_| is_last).map(|means| StepFluxes {
                        means,
                        share: Share { weight: per_step, first },
                        start,
                        start_weight,
                    }),
                },
            )];
            if let Some((_, mass_outflow)) = scratch.eulerian {
                let mean = means.and_then(|means| means.vertical_outflow).zip(share);
                let kernel =
                    VerticalAdvection { input, output, step, mass_outflow, fields, coordinate, mean };
                advance.push(program.column("vertical_advection", kernel));
            }
            let limit = |program: &mut Program, state| {
                let name = if is_last { "floors" } else { "hydrostatics" };
                program.column(name, Hydrostatics { state, fields, coordinate, floors, diagnose: !is_last })
            };
            advance.push(limit(program, output));
            if is_split {
                let kernel = SplitEnding { start, first_stage, last_stage: output, walls: fields.walls };
                advance.extend([program.column("split_ending", kernel), limit(program, start)]);
            }
            let omega =
                share.map_or(Vec::new(), |share| scratch.omega.launches(program, context, input, share));
            stages.push(RungeKuttaStage { omega, advance });
            input = output;
        }
        Self { diagnose_start: context.diagnose, stages }
    }

    pub fn advance(&self, device: &mut Device, with_omega: bool) {
        device.run(self.diagnose_start);
        for stage in &self.stages {
            if with_omega {
                device.run_all(&stage.omega);
            }
            device.run_all(&stage.advance);
        }
    }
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
            let (y0, y1, mut y) = (self.start.load(k), self.first_stage.load(k), self.last_stage.load(k));
            for i in 0..y.len() {
                y[i] = y[i] + (y1[i] - y0[i]) * 0.25;
            }
            self.walls.store_wind(k, &self.start, y[0], y[1]);
            k.store(self.start.dp, y[2]);
            k.store(self.start.theta_dp, y[3]);
        }
    }
}
