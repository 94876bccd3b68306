//! Eulerian tracer transport (Guba, Taylor and St-Cyr, 2014): a three-stage, second-order strong-stability-preserving step.

mod advection;
mod limiters;
mod preparation;
mod viscosity;

use crate::backend::{Launch, Program, Scratch};
use crate::dynamics::{Dycore, Means};
use advection::{Advection, Bounds, InStageViscosity, StageThickness};
use preparation::{DampedMass, Preparation};
use viscosity::TracerViscosity;

/// The launches of one tracer step.
pub fn declare(program: &mut Program, core: &Dycore, means: Means) -> Vec<Launch> {
    let Dycore { fields, metrics, coordinate, ref parameters, .. } = *core;
    let (limiter, dissipation) = (parameters.tracers.limiter, parameters.dissipation);
    let (mass, step) = (fields.tracer_mass, parameters.clock.tracer_step() / 2.0);
    let scratch = &mut Scratch::default();
    let [second, third] =
        ["dp3d (tracer stage 2)", "dp3d (tracer stage 3)"].map(|name| scratch.field(program, name));
    let (thickness, stage_mass) =
        ([means.first_thickness, second, third], scratch.tracer_field(program, "tracer mass of a stage"));

    let mut extrema = |names: [&'static str; 2]| {
        limiter.keeps_bounds().then(|| names.map(|name| program.tracer_cells(name)))
    };
    let (published, relaxed) = (extrema(["least", "greatest"]), extrema(["lower bound", "upper bound"]));
    let damped = (dissipation.nu_q > 0.0).then(|| DampedMass {
        laplacian: scratch.tracer_field(program, "tracer Laplacian"),
        diffusivity: metrics.plain.diffusivity,
        mean_thickness: means.damping.map(|damping| damping.thickness),
        standard_thickness: coordinate.standard_thickness,
    });
    let advection = |stage: usize, bounds, viscosity| Advection {
        input: if stage == 0 { mass } else { stage_mass },
        output: if stage == 2 { mass } else { stage_mass },
        is_last: stage == 2,
        thickness: thickness[stage],
        step,
        means,
        metrics,
        limiter,
        bounds,
        viscosity,
    };

    let mut launches =
        vec![program.stage("tracer_thickness", StageThickness { thickness, step, means, metrics })];
    if let Some((published, relaxed)) = published.zip(relaxed) {
        let viscosity = damped.map(|damped| InStageViscosity {
            laplacian: damped.laplacian,
            thickness_laplacian: means.damping.map(|damping| damping.laplacian),
            damping: 3.0 * step * dissipation.nu_q,
        });
        let preparation =
            |mass, thickness, damped| Preparation { mass, thickness, extrema: Some(published), damped };
        launches.extend([
            program.stage("tracer_bounds", preparation(mass, thickness[0], None)),
            program.stage(
                "tracer_stage_1",
                advection(0, Some(Bounds::Around { published, keep: Some(relaxed) }), None),
            ),
            program.stage("tracer_stage_2", advection(1, Some(Bounds::Widened(relaxed)), None)),
            program.stage("tracer_laplacian", preparation(stage_mass, thickness[2], damped)),
            program.stage(
                "tracer_stage_3",
                advection(2, Some(Bounds::Around { published, keep: None }), viscosity),
            ),
        ]);
        return launches;
    }

    for (stage, name) in ["tracer_stage_1", "tracer_stage_2", "tracer_stage_3"].into_iter().enumerate() {
        launches.push(program.stage(name, advection(stage, None, None)));
    }
    if let Some(DampedMass { laplacian, .. }) = damped {
        let damping = 2.0 * step / dissipation.tracer_subcycles as f64 * dissipation.nu_q;
        let subcycle = [
            program.stage(
                "tracer_laplacian",
                Preparation { mass, thickness: thickness[2], extrema: None, damped },
            ),
            program.stage("tracer_viscosity", TracerViscosity { mass, laplacian, damping, metrics, limiter }),
        ];
        launches.extend(subcycle.repeat(dissipation.tracer_subcycles));
    }
    launches
}
