//! What the streams will be, worked out without the mesh being built or a file touched.

use super::batch::BATCH_VALUES;
use super::pipeline::BATCHES_IN_FLIGHT;
use super::schema::is_constant;
use super::settings::{HistorySettings, StepSchedule, Stream};
use crate::dynamics::Clock;
use crate::error::{Error, Result};
use crate::fields::{Layers, Variable};
use crate::mesh::Geometry;
use crate::regrid::{Domain, MOST_KEPT_WEIGHTS, Targets, VerticalAxis};

/// Memory that a rank keeps for the place of each target it owns, and for each set of weights.
const PLACE_BYTES: u64 = 32;
const WEIGHT_BYTES: u64 = 64;

pub fn active_streams<'settings>(
    settings: &'settings HistorySettings,
    clock: &Clock,
    domain: Domain,
) -> Result<Vec<(&'settings Stream, StepSchedule, Targets)>> {
    let mut active = Vec::new();
    for stream in &settings.streams {
        if let Some(schedule) = stream.schedule.in_steps(clock) {
            active.push((stream, schedule, Targets::new(&stream.grid, domain).map_err(of_stream(stream))?));
        }
    }
    Ok(active)
}

pub fn of_stream(stream: &Stream) -> impl Fn(Error) -> Error {
    move |cause| Error::input(format!("history stream {}: {cause}", stream.number))
}

/// The levels that a stream writes of a variable.
pub fn level_count(stream: &Stream, variable: Variable, nlev: usize) -> usize {
    match (variable.layers(), &stream.vertical) {
        (layers @ Layers::Surface, _) | (layers, VerticalAxis::Model) => layers.count(nlev),
        (_, VerticalAxis::Pressure(levels) | VerticalAxis::Height(levels)) => levels.len(),
    }
}

fn planes(stream: &Stream, nlev: usize) -> u64 {
    let varying = stream.variables.iter().filter(|&&variable| !is_constant(variable));
    varying.map(|&variable| level_count(stream, variable, nlev) as u64).sum()
}

/// Checks the streams, and describes each in a line.
pub fn describe_history(
    settings: &HistorySettings,
    nlev: usize,
    clock: &Clock,
    domain: Domain,
) -> Result<Vec<String>> {
    let describe = |(stream, schedule, targets): (&Stream, StepSchedule, Targets)| {
        let names: Vec<String> = stream.variables.iter().map(Variable::to_string).collect();
        let place = match &targets {
            Targets::Grid { east, north, .. } => {
                let axes = if domain.geometry == Geometry::Sphere { "lon-lat" } else { "x-y" };
                format!("{} × {} {axes} points", east.len(), north.len())
            }
            Targets::Stations(stations) => format!("{} stations", stations.len()),
            Targets::Native(columns) => format!("{columns} native columns"),
        };
        let levels = match &stream.vertical {
            VerticalAxis::Model => String::new(),
            VerticalAxis::Pressure(levels) => format!(" and {} pressure levels", levels.len()),
            VerticalAxis::Height(levels) => format!(" and {} heights", levels.len()),
        };
        let bytes = planes(stream, nlev) * targets.count() as u64 * if stream.float32 { 4 } else { 8 };
        format!(
            "{}: {} on {place}{levels}, {} {} steps, {} a record{}",
            stream.file_name,
            names.join(", "),
            if stream.time_mean { "means of" } else { "every" },
            clock.spacing(schedule.every),
            indicatif::DecimalBytes(bytes),
            if stream.compression > 0 { " before compression" } else { "" },
        )
    };
    Ok(active_streams(settings, clock, domain)?.into_iter().map(describe).collect())
}

/// An estimate of the host memory that history takes on each of `ranks`, and what more on the root.
pub fn history_bytes(
    settings: &HistorySettings,
    nlev: usize,
    clock: &Clock,
    domain: Domain,
    ranks: usize,
) -> Result<(u64, u64)> {
    let (mut shared, mut largest_record) = (0, 0);
    for (stream, _, targets) in active_streams(settings, clock, domain)? {
        let (fetched, written) = (stream.variables.len() as u64 * nlev as u64, planes(stream, nlev));
        let copies = u64::from(stream.vertical != VerticalAxis::Model) + 2 * u64::from(stream.time_mean);
        shared += 8 * domain.nodes * (fetched + copies * written) + PLACE_BYTES * targets.count() as u64;
        shared += WEIGHT_BYTES * targets.count().min(MOST_KEPT_WEIGHTS * ranks) as u64;
        largest_record = largest_record.max(written * targets.count() as u64);
    }
    Ok((shared / ranks as u64, 8 * largest_record.min(BATCH_VALUES as u64) * BATCHES_IN_FLIGHT as u64))
}
