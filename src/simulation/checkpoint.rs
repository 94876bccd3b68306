//! What a checkpoint holds of the model.

use std::path::PathBuf;

use super::Simulation;
use crate::backend::Field;
use crate::dynamics::Model;
use crate::error::Result;
use crate::fields::{Layers, Quantity, Variable};
use crate::storage::{self, Checkpoint, Output, Start};

const INITIAL_MASS: &str = "initial_mass";
const FIRST_CYCLE: &str = "first_cycle_budget";

/// The fields with levels that a continuation reads, and their descriptions.
fn prognostics(model: &Model) -> Vec<(Quantity, Field)> {
    let (fields, planar) = (&model.fields, model.parameters.planar);
    let own = |name: &str, meaning: &str, units| Quantity::new(name, meaning, units, Layers::Midpoints);
    let mut list = vec![
        (Quantity::of(Variable::U, planar), fields.state.u),
        (Quantity::of(Variable::V, planar), fields.state.v),
        (Quantity::of(Variable::Dp3d, planar), fields.state.dp),
        (
            own("theta_dp", "virtual potential temperature times layer thickness", "K Pa"),
            fields.state.theta_dp,
        ),
        (Quantity::of(Variable::Omega, planar), fields.omega),
    ];
    list.extend((0..model.parameters.tracers.count).map(|tracer| {
        let (name, meaning) = (
            Variable::Tracer(tracer),
            format!("mixing ratio of tracer {} times layer thickness", tracer + 1),
        );
        (own(&format!("{name}_dp"), &meaning, "Pa"), fields.tracer_mass.tracer(tracer))
    }));
    list
}

/// Writes `state.h5` if `is_final`, and a numbered checkpoint otherwise.
pub fn save(simulation: &mut Simulation, output: &mut Output, is_final: bool) -> Result<PathBuf> {
    let Simulation { setup, device, baseline, step, .. } = simulation;
    let (model, prognostics) = (&setup.model, prognostics(&setup.model));
    let tracers = (0..model.parameters.tracers.count).map(Variable::Tracer);
    let variables: Vec<Variable> =
        [Variable::Ps, Variable::Geos, Variable::T].into_iter().chain(tracers).collect();
    let described = variables.iter().map(|&variable| Quantity::of(variable, model.parameters.planar));
    let scalars = [(INITIAL_MASS, vec![baseline.mass]), (FIRST_CYCLE, baseline.first_cycle.clone())];
    let state = storage::State {
        step: *step,
        fields: described.chain(prognostics.iter().map(|(description, _)| description.clone())).collect(),
        scalars: scalars
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(name, values)| (name.to_owned(), values))
            .collect(),
    };
    let mut fetch = |index: usize, values: &mut [f64]| {
        match variables.get(index) {
            Some(&variable) => setup.fetch(device, variable, values),
            None => device.read_field(prognostics[index - variables.len()].1, values),
        }
        device.failure().map_or(Ok(()), Err)
    };
    let write = if is_final { Output::finish } else { Output::checkpoint };
    write(output, &setup.run(), &state, &mut fetch)
}

/// Loads the state. A continued run also takes over the step and the baseline of its drifts.
pub fn restore(simulation: &mut Simulation, checkpoint: &Checkpoint) -> Result<()> {
    let Simulation { setup, device, baseline, step, .. } = simulation;
    let (run, nodes) = (setup.run(), setup.mesh.nodes.len());
    let continues = matches!(setup.settings.restart.start, Start::Continue(_));
    let mut values = vec![0.0; run.levels.count() * nodes];
    for (description, field) in prognostics(&setup.model) {
        // ω̄ is 0 at step 0.
        if continues || field != setup.model.fields.omega {
            checkpoint.read(&run, &description.name, &mut values)?;
            device.write_field(field, &values);
        }
    }
    checkpoint.read(&run, &Variable::Ps.to_string(), &mut values[..nodes])?;
    device.write_surface(setup.model.fields.surface_pressure, |node| values[node]);
    if continues {
        *step = checkpoint.step();
        baseline.mass = checkpoint.scalars(INITIAL_MASS).first().copied().unwrap_or(f64::NAN);
        baseline.first_cycle = checkpoint.scalars(FIRST_CYCLE).to_vec();
    }
    Ok(())
}
