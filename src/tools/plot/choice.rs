//! Which record and which level of a file a request means.

use super::scale::compact;
use super::source::Source;
use super::{Level, Time};
use crate::error::Result;
use crate::netcdf::{Dimension, File, Unit, Variable};
use crate::numerics::constants::{DAY, P0};

pub struct Choice {
    /// Along the field's time and vertical axes, where it has them.
    pub indices: Vec<usize>,
    pub day: Option<f64>,
    /// The time and the level in words, where the field has them.
    pub caption: [Option<String>; 2],
    pub elevation: Option<Elevation>,
    /// The numbers of records and of levels to choose from.
    pub counts: [Option<usize>; 2],
}

#[derive(Clone, Copy)]
pub enum Elevation {
    Hectopascals(f64),
    Metres(f64),
}

/// Chooses along the `outer` axes of a field: those before its horizontal ones.
pub fn choose(
    Source { file, days }: &Source,
    field: &Variable,
    outer: usize,
    wanted: Option<Time>,
    wanted_level: Option<Level>,
) -> Result<Choice> {
    let (time, vertical) = match &field.dimensions[..outer] {
        [time, vertical] => (Some(time), Some(vertical)),
        [time] if time.unlimited || time.name == "time" => (Some(time), None),
        [vertical] => (None, Some(vertical)),
        [] => (None, None),
        _ => return Err(file.error(format!("`{}` has more axes than time, level and place", field.name))),
    };
    if vertical.is_none() && wanted_level.is_some() {
        return Err(file.error(format!("`{}` has no levels to choose from", field.name)));
    }
    let (record, day) = record(file, days, time, wanted)?;
    let (level, height) = vertical.map(|axis| level(file, axis, wanted_level)).transpose()?.unzip();
    let (height, elevation) = height.unzip();
    let is_mean = field.attributes.text("cell_methods").is_some_and(|methods| methods.contains("time: mean"));
    let when = day.map(|day| format!("{}{}", if is_mean { "mean up to " } else { "" }, describe_time(day)));
    Ok(Choice {
        indices: time.map(|_| record).into_iter().chain(level).collect(),
        day,
        caption: [when, height],
        elevation: elevation.flatten(),
        counts: [time, vertical].map(|axis| axis.map(|axis| axis.length)),
    })
}

/// The record's index, and its time in days if the file gives it.
fn record(
    file: &File,
    days: &[f64],
    axis: Option<&Dimension>,
    wanted: Option<Time>,
) -> Result<(usize, Option<f64>)> {
    let Some(axis) = axis else {
        // A checkpoint has one time and no axis for it; a history's constants have no time at all.
        let day = file.variable("time").filter(|time| time.dimensions.is_empty()).map(|_| days[0]);
        return match (wanted, day) {
            (Some(Time::Record(record)), Some(day)) if record != 0 && record != -1 => {
                Err(file.error(format!("it has one time only, day {}", compact(day, 5))))
            }
            (Some(Time::Day(wanted)), Some(_)) => nearest_day(file, days, wanted).map(|_| (0, day)),
            _ => Ok((0, day)),
        };
    };
    let records = axis.length as i64;
    let index = match wanted.unwrap_or(Time::Record(-1)) {
        _ if records == 0 => return Err(file.error("it has no records yet")),
        Time::Day(wanted) => nearest_day(file, days, wanted)?,
        Time::Record(record) if (-records..records).contains(&record) => record.rem_euclid(records) as usize,
        Time::Record(record) => {
            return Err(file.error(format!("it has no record {record}; they run from 0 to {}", records - 1)));
        }
    };
    Ok((index, days.get(index).copied()))
}

/// In days, or in hours or seconds within the first.
fn describe_time(days: f64) -> String {
    match days * DAY {
        seconds if seconds > 0.0 && seconds < 3600.0 => format!("{} s", compact(seconds, 5)),
        seconds if seconds > 0.0 && seconds < DAY => format!("{} h", compact(seconds / 3600.0, 4)),
        _ => format!("day {}", compact(days, 5)),
    }
}

fn nearest(values: &[f64], wanted: f64) -> Option<usize> {
    (0..values.len()).min_by(|&a, &b| (values[a] - wanted).abs().total_cmp(&(values[b] - wanted).abs()))
}

/// A day between two records takes the nearer; one outside them all is a mistake.
fn nearest_day(file: &File, days: &[f64], wanted: f64) -> Result<usize> {
    let (Some(&first), Some(&last)) = (days.first(), days.last()) else {
        return Err(file.error("it has no times"));
    };
    let slack = 1e-4 * last.abs().max(1.0);
    nearest(days, wanted).filter(|_| (first - slack..=last + slack).contains(&wanted)).ok_or_else(|| {
        let [wanted, first, last] = [wanted, first, last].map(|day| compact(day, 5));
        file.error(format!("it has no record at day {wanted}; they run from day {first} to day {last}"))
    })
}

/// The level's index, and its description in words and as a number.
fn level(
    file: &File,
    axis: &Dimension,
    level: Option<Level>,
) -> Result<(usize, (String, Option<Elevation>))> {
    let coordinate = file.variable(&axis.name).filter(|coordinate| coordinate.shape() == [axis.length]);
    let is_in = |unit| coordinate.is_some_and(|coordinate| coordinate.size_in(unit).is_some());
    let (count, is_height, is_pressure) = (axis.length, is_in(Unit::METRE), is_in(Unit::HECTOPASCAL));
    let unit = if is_height { Unit::METRE } else { Unit::HECTOPASCAL };
    let values =
        coordinate.map(|coordinate| file.all_values_in(coordinate, unit)).transpose()?.unwrap_or_default();
    // A hybrid level's η gives its pressure where the surface pressure is p₀.
    let is_hybrid =
        matches!(&*axis.name, "lev" | "ilev") && values.iter().all(|eta| (0.0..=1.001).contains(eta));
    let hectopascals = if is_pressure { Some(1.0) } else { (is_hybrid && !is_height).then_some(P0 / 100.0) };
    let index = match (level, hectopascals) {
        (None, _) if is_height => nearest(&values, -1e6),
        (None, Some(factor)) if !values.is_empty() => nearest(&values, 1e4 / factor),
        (None, _) => count.checked_sub(1),
        (Some(Level::Number(number)), _) => number.checked_sub(1).filter(|&index| index < count),
        (Some(Level::Pressure(wanted)), Some(factor)) => nearest(&values, wanted / factor),
        (Some(Level::Height(wanted)), _) if is_height => nearest(&values, wanted),
        (Some(_), _) => None,
    };
    let kind = if is_height {
        "heights"
    } else if is_pressure {
        "pressure levels"
    } else {
        "model levels"
    };
    let lacking = match level {
        Some(Level::Height(_)) => "heights",
        Some(Level::Pressure(_)) => "pressures",
        _ => "such level",
    };
    let index = index
        .ok_or_else(|| file.error(format!("it has no {lacking}; its {kind} are numbered 1 to {count}")))?;
    let numbered = format!("level {} of {count}", index + 1);
    let description = match (values.get(index), hectopascals) {
        (Some(&height), _) if is_height => format!("{} m", compact(height, 6)),
        (Some(value), Some(factor)) if is_pressure => format!("{} hPa", compact(value * factor, 6)),
        (Some(value), Some(factor)) => format!("{numbered} (≈ {} hPa)", compact(value * factor, 3)),
        _ => numbered,
    };
    let elevation = values.get(index).and_then(|&value| match is_height {
        true => Some(Elevation::Metres(value)),
        false => hectopascals.map(|factor| Elevation::Hectopascals(value * factor)),
    });
    Ok((index, (description, elevation)))
}

/// Whether a variable depends on time alone.
pub fn is_series(variable: &Variable) -> bool {
    matches!(&variable.dimensions[..], [axis] if axis.name == "time")
        && !matches!(&*variable.name, "time" | "step")
}
