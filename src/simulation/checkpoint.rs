//! What a checkpoint holds of the model.

use super::Simulation;
use super::memory::checkpoint_fields;
use super::model::Model;
use super::settings::Settings;
use crate::backend::Launch;
use crate::error::Result;
use crate::fields::{Layers, Quantity, Variable};
use crate::kernel::Field;
use crate::netcdf::Dimension;
use crate::storage::{Checkpoint, SavedField, State};

const FIRST_CYCLE: &str = "first_cycle_budget";

fn initial_mass(settings: &Settings) -> &'static str {
    if settings.tracers.moist { "initial_dry_mass" } else { "initial_mass" }
}

/// The fields with levels that a continuation reads, and their descriptions.
fn prognostics(model: &Model) -> Vec<(Quantity, Field)> {
    let (fields, planar) = (&model.core.fields, model.core.parameters.is_planar());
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

/// What a checkpoint keeps of the present state.
pub fn state(simulation: &mut Simulation) -> State {
    let (parcels, release) = simulation.saved_parcels().unzip();
    let Simulation { model, settings, baseline, step, .. } = &*simulation;
    let (planar, axis) =
        (model.core.parameters.is_planar(), Dimension::fixed("lev", model.core.parameters.levels.count()));
    let saved = |quantity: Quantity, launches: &[Launch], field, is_read| {
        let axis = (quantity.layers == Layers::Midpoints).then(|| axis.clone());
        SavedField { quantity, axis, launches: launches.to_vec(), field, is_read }
    };
    let tracers = (0..model.core.parameters.tracers.count).map(Variable::Tracer);
    let derived = [Variable::Ps, Variable::Geos, Variable::T]
        .into_iter()
        .chain(tracers)
        .chain(settings.rain_variables());
    let derived = derived.map(|variable| {
        let is_read = variable.layers() == Layers::Surface;
        saved(variable.quantity(planar), model.derived.launches(variable), model.derived.result, is_read)
    });
    let fields = Vec::from_iter(
        derived
            .chain(prognostics(model).into_iter().map(|(quantity, field)| saved(quantity, &[], field, true))),
    );
    assert_eq!(fields.len(), checkpoint_fields(settings, false), "a snapshot has room for each field");
    let scalars =
        [(initial_mass(settings), vec![baseline.mass]), (FIRST_CYCLE, baseline.first_cycle.clone())];
    let scalars =
        scalars.map(|(name, values)| (name.to_owned(), values)).into_iter().chain(release).collect();
    State { step: *step, fields, scalars, parcels }
}

/// Loads the state, and proves the rest of the file whole. A continued run also takes over the step and the baseline of its drifts.
pub fn restore(simulation: &mut Simulation, checkpoint: &Checkpoint) -> Result<()> {
    let (run, model, device) = simulation.for_files();
    let (nodes, continues) = (run.mesh.nodes.len(), run.continues());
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
    let water = model.derived.atmosphere.water;
    for (variable, surface) in [(Variable::Precl, water.precipitation), (Variable::Qflx, water.evaporation)] {
        if continues && checkpoint.levels_of(&variable.to_string()).is_some() {
            checkpoint.read(&run, &variable.to_string(), &mut values[..nodes])?;
            device.write_surface(surface, |node| values[node]);
        }
    }
    checkpoint.verify(&run)?;
    if continues {
        let Simulation { settings, step, baseline, .. } = simulation;
        *step = checkpoint.step();
        baseline.mass = checkpoint.scalars(initial_mass(settings)).first().copied().unwrap_or(f64::NAN);
        baseline.first_cycle = checkpoint.scalars(FIRST_CYCLE).to_vec();
    }
    Ok(())
}
