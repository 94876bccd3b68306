//! What a checkpoint holds of the model.

use std::path::PathBuf;

use super::Simulation;
use super::model::Model;
use crate::error::Result;
use crate::fields::{Layers, Quantity, Variable};
use crate::kernel::Field;
use crate::storage::{self, Checkpoint, Output, Start};

const INITIAL_MASS: &str = "initial_mass";
const FIRST_CYCLE: &str = "first_cycle_budget";

/// The fields with levels that a continuation reads, and their descriptions.
fn prognostics(model: &Model) -> Vec<(Quantity, Field)> {
    let (fields, planar) = (&model.core.fields, model.core.parameters.planar);
    let own = |name: &str, meaning: &str, units| Quantity::new(name, meaning, units, Layers::Midpoints);
    let mut list = vec![
        (Variable::U.quantity(planar), fields.state.wind.u),
        (Variable::V.quantity(planar), fields.state.wind.v),
        (Variable::Dp3d.quantity(planar), fields.state.dp),
        (
            own("theta_dp", "virtual potential temperature times layer thickness", "K Pa"),
            fields.state.theta_dp,
        ),
        (Variable::Omega.quantity(planar), fields.omega),
    ];
    list.extend((0..model.core.parameters.tracers.count).map(|tracer| {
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
    let (step, baseline) = (simulation.step, simulation.baseline.clone());
    let (run, model, device) = simulation.for_files();
    let prognostics = prognostics(model);
    let tracers = (0..model.core.parameters.tracers.count).map(Variable::Tracer);
    let variables: Vec<Variable> =
        [Variable::Ps, Variable::Geos, Variable::T].into_iter().chain(tracers).collect();
    let described = variables.iter().map(|&variable| variable.quantity(model.core.parameters.planar));
    let scalars = [(INITIAL_MASS, vec![baseline.mass]), (FIRST_CYCLE, baseline.first_cycle.clone())];
    let state = storage::State {
        step,
        fields: described.chain(prognostics.iter().map(|(description, _)| description.clone())).collect(),
        scalars: scalars
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(name, values)| (name.to_owned(), values))
            .collect(),
    };
    let mut fetch = |index: usize, values: &mut [f64]| {
        match variables.get(index) {
            Some(&variable) => model.fetch(device, variable, values),
            None => device.read_field(prognostics[index - variables.len()].1, values),
        }
        device.failure().map_or(Ok(()), Err)
    };
    let write = if is_final { Output::finish } else { Output::checkpoint };
    write(output, &run, &state, &mut fetch)
}

/// Loads the state. A continued run also takes over the step and the baseline of its drifts.
pub fn restore(simulation: &mut Simulation, checkpoint: &Checkpoint) -> Result<()> {
    let (run, model, device) = simulation.for_files();
    let (nodes, continues) = (run.mesh.nodes.len(), matches!(run.restart.start, Start::Continue(_)));
    let mut values = vec![0.0; run.levels.count() * nodes];
    for (description, field) in prognostics(model) {
        // ω̄ is 0 at step 0.
        if continues || field != model.core.fields.omega {
            checkpoint.read(&run, &description.name, &mut values)?;
            device.write_field(field, &values);
        }
    }
    checkpoint.read(&run, &Variable::Ps.to_string(), &mut values[..nodes])?;
    device.write_surface(model.core.fields.surface_pressure, |node| values[node]);
    if continues {
        let Simulation { step, baseline, .. } = simulation;
        *step = checkpoint.step();
        baseline.mass = checkpoint.scalars(INITIAL_MASS).first().copied().unwrap_or(f64::NAN);
        baseline.first_cycle = checkpoint.scalars(FIRST_CYCLE).to_vec();
    }
    Ok(())
}
