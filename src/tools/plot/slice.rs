//! Picks a time and level of a field out of a file, and finds where its values lie.

use super::choice::{self, Choice, Elevation, is_series};
use super::scale::compact;
use super::source::{Source, Sources};
use super::{Level, Time};
use crate::error::{Error, Result};
use crate::netcdf::{Dimension, Direction, File, Unit, Variable};
use crate::storage::horizontal_names;

/// Values past this are drawn as missing, like infinities; a colour bar could not span them.
pub const LARGEST_VALUE: f64 = 1e290;

#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    /// `east` and `north` are the axes of a grid, and both increase.
    Grid,
    /// They have an entry for each of a mesh's columns.
    Columns,
    Stations,
    /// A grid of latitudes, and of heights or of pressures below 0.
    Section {
        of_heights: bool,
    },
}

pub struct Slice {
    pub long_name: String,
    pub units: String,
    /// The time and the level.
    pub caption: [Option<String>; 2],
    /// What the file says of itself, or the files of a difference.
    pub source: String,
    pub planar: bool,
    pub arrangement: Arrangement,
    /// Degrees, or metres on a plane.
    pub east: Vec<f64>,
    pub north: Vec<f64>,
    /// Of each column, in steradians or m², where the file has them.
    pub areas: Option<Vec<f64>>,
    /// NaN where missing.
    pub values: Vec<f64>,
    pub day: Option<f64>,
    pub elevation: Option<Elevation>,
    /// The numbers of records and of levels that the field has.
    pub counts: [Option<usize>; 2],
}

impl Slice {
    pub fn read(sources: &Sources, time: Option<Time>, level: Option<Level>) -> Result<Self> {
        let request = sources.request;
        let mut slice = Self::from_file(&sources.own, &request.variable, time, level)?;
        let Some(minus) = &sources.minus else { return Ok(slice) };
        // Unless the user counts records, the second file gives the record of the same time.
        let moment = match request.time {
            record @ Some(Time::Record(_)) => record,
            _ => slice.day.map(Time::Day),
        };
        let (other, path) = (Self::from_file(minus, &request.variable, moment, level)?, minus.file.path());
        let close = |a: &[f64], b: &[f64]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-6 * a.abs().max(1.0))
        };
        if slice.arrangement != other.arrangement
            || !close(&slice.east, &other.east)
            || !close(&slice.north, &other.north)
        {
            let (a, b) = (request.file.display(), path.display());
            return Err(Error::input(format!("{a} and {b} have `{}` on different points", request.variable)));
        }
        let [own, others] = [&slice.units, &other.units].map(|units| Unit::parse(units));
        let factor = own.zip(others).map_or(Some(1.0), |(own, others)| others.in_terms_of(own));
        let factor = factor.ok_or_else(|| {
            Error::in_file(
                path,
                format!("`{}` is in {}, not in {}", request.variable, other.units, slice.units),
            )
        })?;
        slice.values.iter_mut().zip(other.values).for_each(|(value, other)| *value -= factor * other);
        for (own, other) in slice.caption.iter_mut().zip(other.caption) {
            if let Some((own, other)) = own.as_mut().zip(other).filter(|(own, other)| *own != other) {
                *own += &format!(" − {other}");
            }
        }
        slice.long_name = format!("difference in {}", slice.long_name);
        slice.source = format!("{} − {}", request.file.display(), path.display());
        Ok(slice)
    }

    fn from_file(source: &Source, name: &str, moment: Option<Time>, level: Option<Level>) -> Result<Self> {
        let file = &source.file;
        let field = find_field(file, name)?;
        let (planar, arrangement, [east, north]) = coordinates(file, field).expect("a field has coordinates");
        let is_zonal = east.name == north.name;
        let outer =
            field.dimensions.len() - if arrangement == Arrangement::Grid && !is_zonal { 2 } else { 1 };
        let Choice { indices, day, caption, elevation, counts } =
            choice::choose(source, field, outer, moment, level)?;
        let areas = file
            .variable("cell_area")
            .or(file.variable("area"))
            .filter(|area| arrangement == Arrangement::Columns && area.shape() == east.shape());
        let unit = if planar { Unit::METRE } else { Unit::DEGREE };
        let mut slice = Self {
            long_name: field.attributes.text("long_name").unwrap_or(&field.name).to_owned(),
            units: field.attributes.text("units").unwrap_or_default().to_owned(),
            caption,
            source: source.name(),
            planar,
            arrangement,
            east: file.all_values_in(east, unit)?,
            north: file.all_values_in(north, unit)?,
            areas: areas.map(|areas| file.all_values(areas)).transpose()?,
            values: read_values(file, field, indices)?,
            day,
            elevation,
            counts,
        };
        if is_zonal {
            slice.east = vec![90.0, 270.0];
            slice.values = slice.values.iter().flat_map(|&mean| [mean; 2]).collect();
        }
        slice.check_coordinates().map_err(|cause| file.error(cause))?;
        Ok(slice)
    }

    /// Turns a grid that runs from north to south, and refuses what cannot be drawn.
    fn check_coordinates(&mut self) -> Result<(), &'static str> {
        if self.values.is_empty() {
            return Err("the field has no points");
        }
        let limits = if self.planar { [1e30, 1e30] } else { [1080.0, 90.001] };
        if ![&self.east, &self.north]
            .iter()
            .zip(limits)
            .all(|(axis, limit)| axis.iter().all(|x| x.abs() <= limit))
        {
            return Err("its coordinates are out of range");
        }
        if self.arrangement != Arrangement::Grid {
            return Ok(());
        }
        if self.north.first() > self.north.last() {
            self.north.reverse();
            self.values = self.values.rchunks(self.east.len()).flatten().copied().collect();
        }
        let in_order = [&self.east, &self.north].iter().all(|axis| axis.is_sorted_by(|a, b| a < b));
        if in_order { Ok(()) } else { Err("its coordinates are not in order") }
    }

    /// A name, then the time and level.
    pub fn captioned(&self, name: &str) -> String {
        self.caption.iter().flatten().fold(name.into(), |text, part| format!("{text}, {part}"))
    }

    /// The least and the greatest value, unless all are missing.
    pub fn extremes(&self) -> Option<[f64; 2]> {
        let present = || self.values.iter().copied().filter(|value| value.is_finite());
        Some([present().reduce(f64::min)?, present().reduce(f64::max)?])
    }

    pub fn describe_extremes(&self) -> String {
        self.extremes().map_or("every value is missing".into(), |[least, greatest]| {
            format!("min {}, max {}", compact(least, 6), compact(greatest, 6))
        })
    }
}

/// The field at these indices of its outer axes, unpacked, with NaN where it is missing.
fn read_values(file: &File, field: &Variable, mut start: Vec<usize>) -> Result<Vec<f64>> {
    let mut count = field.shape();
    count[..start.len()].fill(1);
    start.resize(count.len(), 0);
    let plausible = |value: f64| if value.abs() > LARGEST_VALUE { f64::NAN } else { value };
    Ok(file.values(field, &start, &count)?.into_iter().map(plausible).collect())
}

/// The variable of that name, in any letter case, if it can be drawn.
fn find_field<'file>(file: &'file File, name: &str) -> Result<&'file Variable> {
    let fields = || file.variables.iter().filter(|variable| coordinates(file, variable).is_some());
    let exact = fields().find(|field| field.name == name);
    exact.or_else(|| fields().find(|field| field.name.eq_ignore_ascii_case(name))).ok_or_else(|| {
        let series = file.variables.iter().filter(|variable| is_series(variable));
        let names: Vec<&str> = fields().chain(series).map(|field| field.name.as_str()).collect();
        match names[..] {
            [] => file.error("it has no field on `lon` and `lat`, or on `x` and `y`"),
            _ => file.error(format!("it has no field `{name}` to draw; it has {}", names.join(", "))),
        }
    })
}

/// Whether a field holds zonal means on several levels.
pub fn is_section(file: &File, name: &str) -> bool {
    let is_zonal =
        |field| coordinates(file, field).is_some_and(|(_, _, [east, north])| east.name == north.name);
    find_field(file, name).is_ok_and(|field| is_zonal(field) && field.dimensions.len() > 2)
}

/// Whether a field lies on a plane, how its points are arranged, and the variables that place them. Zonal means have
/// their latitudes for both.
fn coordinates<'file>(
    file: &'file File,
    field: &Variable,
) -> Option<(bool, Arrangement, [&'file Variable; 2])> {
    let own = file.coordinates_of(field);
    let angles = [Direction::East, Direction::North].map(|direction| {
        own.iter().copied().find(|other| other.dimensions.len() == 1 && other.direction() == Some(direction))
    });
    if let [None, Some(north)] = angles
        && field.dimensions.last() == north.dimensions.first()
        && field.attributes.text("cell_methods").is_some_and(|methods| methods.contains("longitude: mean"))
    {
        return Some((false, Arrangement::Grid, [north; 2]));
    }
    let named =
        [false, true].map(|planar| (planar, horizontal_names(planar).map(|name| file.variable(name))));
    [(false, angles)].into_iter().chain(named).find_map(|(planar, [east, north])| {
        let (east, north) = (east?, north?);
        let ([columns], [rows]) = (&east.dimensions[..], &north.dimensions[..]) else { return None };
        let same = |a: &Dimension, b: &Dimension| a.name == b.name && a.length == b.length;
        let arrangement = match &field.dimensions[..] {
            [.., y, x] if same(y, rows) && same(x, columns) && !same(rows, columns) => Arrangement::Grid,
            [.., list] if same(list, rows) && same(list, columns) && list.name == "station" => {
                Arrangement::Stations
            }
            [.., list] if same(list, rows) && same(list, columns) => Arrangement::Columns,
            _ => return None,
        };
        Some((planar, arrangement, [east, north]))
    })
}
