//! The files that a run starts from. `run` and `check` both open them here, so they refuse the same.

use super::model::Model;
use super::parcels::FirstParcels;
use super::settings::Settings;
use super::surfaces::Surfaces;
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::fields::formulas::Purpose;
use crate::ingest::{Atmosphere, Feed, Humidity, read_ground};
use crate::numerics::constants::P0;
use crate::storage::{Checkpoint, Columns, Run, Search};

/// Two grounds are one if they differ by less than this share of the highest, as after a trip
/// through single precision.
const GROUND_TOLERANCE: f64 = 1e-6;

pub struct Inputs {
    pub checkpoint: Option<Checkpoint>,
    /// At each local node.
    pub surface_geopotential: Vec<f64>,
    /// The same, for a new run.
    pub surface_pressure: Vec<f64>,
    /// The air of a new run that starts from data.
    pub atmosphere: Option<Atmosphere>,
    /// With the records that the run starts between.
    pub feed: Feed,
    pub parcels: Option<FirstParcels>,
}

impl Inputs {
    /// Changes nothing on disk. Collective.
    pub fn open(settings: &Settings, run: &Run, model: &Model, search: &Search) -> Result<Self> {
        let (checkpoint, case) = (Checkpoint::open(run, Columns::OfMesh, search)?, model.case.as_ref());
        let continued = checkpoint.as_ref().filter(|_| run.continues());
        let first_step = continued.map_or(0, Checkpoint::step);
        let mut feed = Feed::new(&settings.data, run, first_step)?;
        let mut surfaces = Surfaces { run, formulas: &model.derived.sources.formulas, feed: &mut feed };

        let ground = match &settings.case.topography {
            Some(topography) => read_ground(run, topography)?,
            None => run.mesh.nodes.iter().map(|node| case.surface_geopotential(node)).collect(),
        };
        let mut surface_geopotential = surfaces.ground(ground)?;
        let (mut atmosphere, mut surface_pressure) = (None, Vec::new());
        if let Some(restored) = &checkpoint {
            let moves = continued.is_some() && case.flow().is_some_and(|flow| flow.moves_the_ground());
            surface_geopotential =
                ground_of_restart(settings, run, restored, (!moves).then_some(surface_geopotential))?;
        } else {
            atmosphere = initial_atmosphere(settings, run, &surface_geopotential)?;
            let columns = run.mesh.nodes.iter().zip(&surface_geopotential);
            let own = match &atmosphere {
                Some(atmosphere) => atmosphere.surface_pressure.clone(),
                None => columns.map(|(node, &ground)| case.surface_pressure_over(node, ground)).collect(),
            };
            surface_pressure = surfaces.pressure(&surface_geopotential, own)?;
            check_levels_under(&surface_pressure, run)?;
        }
        run.world.agree(feed.fetch(first_step as f64 * run.clock.tstep))?;
        let parcels =
            FirstParcels::find(settings.parcels.as_ref(), run, checkpoint.as_ref(), &surface_pressure)?;
        Ok(Self { checkpoint, surface_geopotential, surface_pressure, atmosphere, feed, parcels })
    }
}

/// That of the config's `initial_file`, over this ground. Collective.
pub fn initial_atmosphere(settings: &Settings, run: &Run, ground: &[f64]) -> Result<Option<Atmosphere>> {
    let has_formula =
        settings.formulas.purposes().any(|purpose| purpose == Purpose::Initial(Variable::Tracer(0)));
    let humidity = match settings.tracers.moist {
        false => Humidity::Passive,
        true if has_formula => Humidity::Optional,
        true => Humidity::Needed,
    };
    let read = |files| Atmosphere::read(run, files, ground, humidity);
    settings.case.initial.as_ref().map(read).transpose()
}

/// The checkpoint's ground, unless a branch names another.
fn ground_of_restart(
    settings: &Settings,
    run: &Run,
    checkpoint: &Checkpoint,
    configured: Option<Vec<f64>>,
) -> Result<Vec<f64>> {
    let mut stored = vec![0.0; run.mesh.nodes.len()];
    checkpoint.read(run, &Variable::Geos.to_string(), &mut stored)?;
    let Some(configured) = configured else { return Ok(stored) };
    let has_formula = settings.formulas.purposes().any(|purpose| purpose == Purpose::SurfaceHeight);
    let of_file = run.topography.map(|path| path.display().to_string());
    let named = has_formula.then(|| Purpose::SurfaceHeight.to_string()).or(of_file);
    let moved = run.world.largest(stored.iter().zip(&configured).map(|(stored, own)| (stored - own).abs()));
    let highest = run.world.largest(stored.iter().map(|stored| stored.abs()));
    let has_own_ground = named.is_some() || !settings.case.case().takes_topography;
    if !has_own_ground || moved <= GROUND_TOLERANCE * highest.max(1.0) {
        return Ok(stored);
    }
    let source = named.as_ref().unwrap_or(&settings.case.name);
    let difference = format!("its ground differs from that of {source} by up to {moved:.6} m2/s2");
    if run.continues() {
        let cause = format!("{difference}; runtype = 2 starts a new count from its state");
        return Err(Error::in_file(checkpoint.path(), cause));
    }
    if run.world.is_root() {
        let taken = if named.is_some() { source } else { "the checkpoint" };
        log::warn!("{}: {difference}; the run takes that of {taken}", checkpoint.path().display());
    }
    Ok(if named.is_some() { configured } else { stored })
}

/// Refuses levels that cross in some column of the initial state.
fn check_levels_under(pressures: &[f64], run: &Run) -> Result<()> {
    let [lowest, highest] = run.world.extremes(pressures);
    let levels = run.levels;
    let crossing = |k: usize| -levels.delta_a(k) * P0 / levels.delta_b(k);
    for (side, surface_pressure) in [("below", lowest), ("above", highest)] {
        let crossed = (0..levels.count()).filter(|&k| levels.thickness(k, surface_pressure) <= 0.0);
        // The layer that vanishes first, as the pressure leaves p₀.
        if let Some(k) =
            crossed.min_by(|&a, &b| (crossing(a) - P0).abs().total_cmp(&(crossing(b) - P0).abs()))
        {
            return Err(Error::input(format!(
                "the levels cross, in layer {}, where ps is {side} {:.0} hPa, and this ground and case give {:.0} hPa",
                k + 1,
                crossing(k) / 100.0,
                surface_pressure / 100.0
            )));
        }
    }
    Ok(())
}
