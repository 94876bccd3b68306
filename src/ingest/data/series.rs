//! One variable of the data files, whose records may lie in several of them.

use serde::{Deserialize, Serialize};

use crate::config::excerpt;
use crate::error::Result;
use crate::ingest::axes::Axes;
use crate::ingest::levels::{read_levels, usual_pressure};
use crate::ingest::meaning::Role;
use crate::netcdf::{File, Moment};

/// Seconds. Two records this close are of one time.
const SAME_TIME: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// The files' name for it.
    pub name: String,
    /// What it was taken for, if it was asked for under another name. Its values are then turned into SI units.
    pub role: Option<Role>,
    /// From the top down; none at the surface.
    pub levels: Vec<[f64; 2]>,
    /// In the order of time: each one's file, and its place there.
    pub records: Vec<(usize, usize)>,
}

/// A series, with what only reading the config needs.
pub struct Found {
    pub series: Series,
    /// Of each record, if there are several.
    pub moments: Vec<Moment>,
    pub calendar: String,
    /// The first of those, as its file has it.
    pub beginning: String,
}

pub fn field<'a>(file: &'a File, name: &str, planar: Option<bool>) -> Option<Axes<'a>> {
    let variable = file.variable(name).filter(|variable| variable.direction().is_none())?;
    [false, true]
        .into_iter()
        .filter(|&shape| planar != Some(!shape))
        .find_map(|shape| Axes::of(file, variable, shape))
}

fn sorted_levels(axes: &Axes) -> Result<Vec<[f64; 2]>> {
    let mut levels = axes.vertical.map_or(Ok(Vec::new()), |axis| read_levels(axes, axis))?;
    levels.sort_by(|&a, &b| usual_pressure(a).total_cmp(&usual_pressure(b)));
    Ok(levels)
}

/// Of each record.
pub fn moments(axes: &Axes) -> Result<Vec<(Moment, f64)>> {
    let name = &axes.variable.name;
    let time = axes.clock().filter(|time| time.size() == axes.records()).ok_or_else(|| {
        axes.file.error(format!(
            "the records of `{name}` have no times, with units such as `hours since 2020-01-01`"
        ))
    })?;
    let Some(moment) = time.moments() else {
        let (units, calendar) =
            (time.units().unwrap_or_default(), time.calendar().unwrap_or("standard".into()));
        return Err(axes.file.error(format!(
            "`{}` counts `{}` in the calendar `{}`; it needs one of CF's calendars, and a date such as \
             `2020-01-01` or `2020-01-01 06:00:00 +01:00`",
            time.name,
            excerpt(units),
            excerpt(&calendar)
        )));
    };
    let moments: Option<_> =
        axes.file.all_values(time)?.into_iter().map(|value| Some((moment(value)?, value))).collect();
    moments.ok_or_else(|| axes.file.error(format!("`{}` has a missing value", time.name)))
}

impl Found {
    /// From its parts, of which there is one at least, each with the number of its file.
    pub fn new(parts: &[(usize, Axes)], role: Option<Role>) -> Result<Self> {
        let (first_file, first) = &parts[0];
        let (name, levels) = (&first.variable.name, sorted_levels(first)?);
        let calendar_of =
            |axes: &Axes| axes.clock().and_then(|time| time.calendar()).unwrap_or("standard".into());
        let mut records = Vec::new();
        for (file, axes) in parts {
            axes.record(0)?;
            let differs = [
                (sorted_levels(axes)? != levels, "levels"),
                (axes.variable.unit() != first.variable.unit(), "units"),
                (calendar_of(axes) != calendar_of(first), "dates"),
            ];
            if let Some((_, what)) = differs.into_iter().find(|&(differs, _)| differs) {
                return Err(axes
                    .file
                    .error(format!("`{name}` has other {what} than in {}", first.file.path().display())));
            }
            if parts.len() > 1 || axes.records() > 1 {
                records.extend(
                    moments(axes)?
                        .into_iter()
                        .enumerate()
                        .map(|(index, (moment, value))| (moment, value, axes, (*file, index))),
                );
            }
        }
        let mut series = Series { name: name.clone(), role, levels, records: vec![(*first_file, 0)] };
        let Some(&(any, ..)) = records.first() else {
            return Ok(Self {
                series,
                moments: Vec::new(),
                calendar: String::new(),
                beginning: String::new(),
            });
        };
        records.sort_by(|a, b| a.0.seconds_since(any).total_cmp(&b.0.seconds_since(any)));
        let written = |value: f64, axes: &Axes| {
            format!("{value} {}", axes.clock().and_then(|time| time.units()).unwrap_or_default())
        };
        if let Some([(_, _, earlier, _), (_, value, axes, _)]) =
            records.array_windows().find(|[a, b]| b.0.seconds_since(a.0) < SAME_TIME)
        {
            let (time, other) = (written(*value, axes), earlier.file.path().display());
            return Err(axes
                .file
                .error(format!("`{name}` has a record at {time}, and so has {other}; leave one out")));
        }
        series.records = records.iter().map(|record| record.3).collect();
        let moments = records.iter().map(|record| record.0).collect();
        Ok(Self {
            series,
            moments,
            calendar: calendar_of(first),
            beginning: written(records[0].1, records[0].2),
        })
    }
}
