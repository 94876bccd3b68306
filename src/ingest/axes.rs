//! What each dimension of a variable stands for, in whatever order they come.

use std::ops::Range;

use crate::error::Result;
use crate::netcdf::{Dimension, Direction, File, Unit, Variable};

/// How the names of vertical axes begin.
const VERTICAL: [&str; 8] = ["lev", "plev", "pres", "pfull", "isobaric", "hybrid", "model_level", "lv_"];

pub struct Axes<'file> {
    pub file: &'file File,
    pub variable: &'file Variable,
    /// Longitude and latitude, or x and y.
    pub coordinates: [&'file Variable; 2],
    /// Their dimensions, which are one and the same in a list of columns.
    pub horizontal: [usize; 2],
    /// Only if it has several levels.
    pub vertical: Option<usize>,
    time: Option<usize>,
}

/// A part of one record, as it is stored.
pub struct Block {
    pub values: Vec<f64>,
    /// The distance between neighbours along each dimension.
    pub strides: Vec<usize>,
}

impl<'file> Axes<'file> {
    /// `None` if it is no field on a sphere, or on a plane if that is asked for.
    pub fn of(file: &'file File, variable: &'file Variable, planar: bool) -> Option<Self> {
        let known = file.coordinates_of(variable);
        let find = |direction, name: &str| {
            let is_it = |coordinate: &&Variable| match planar {
                true => coordinate.name == name && coordinate.direction().is_none(),
                false => coordinate.direction() == Some(direction),
            };
            let coordinate = known.iter().copied().filter(|known| known.dimensions.len() == 1).find(is_it)?;
            let along =
                variable.dimensions.iter().position(|own| own.name == coordinate.dimensions[0].name)?;
            Some((coordinate, along))
        };
        let ((east, along_east), (north, along_north)) =
            (find(Direction::East, "x")?, find(Direction::North, "y")?);
        let horizontal = [along_east, along_north];
        let other = |test: &dyn Fn(&Dimension, Option<&Variable>) -> bool| {
            let mut axes = variable.dimensions.iter().enumerate().filter(|(at, _)| !horizontal.contains(at));
            axes.find(|(_, axis)| test(axis, file.variable(&axis.name))).map(|(at, _)| at)
        };
        Some(Self {
            file,
            variable,
            coordinates: [east, north],
            horizontal,
            vertical: other(&|axis, coordinate| axis.length > 1 && is_vertical(axis, coordinate)),
            time: other(&|axis, coordinate| !is_vertical(axis, coordinate) && is_time(axis, coordinate)),
        })
    }

    /// Whether it is on one pressure level, and so not at the surface.
    pub fn is_aloft(&self) -> bool {
        let is_pressure = |axis: &Dimension| {
            self.file.variable(&axis.name).is_some_and(|axis| axis.size_in(Unit::PASCAL).is_some())
        };
        self.vertical.is_none() && self.variable.dimensions.iter().any(is_pressure)
    }

    pub fn is_grid(&self) -> bool {
        self.horizontal[0] != self.horizontal[1]
    }

    pub fn length(&self, axis: usize) -> usize {
        self.variable.dimensions[axis].length
    }

    /// The index of a record that may count from the end.
    pub fn record(&self, wanted: i64) -> Result<usize> {
        let (name, count) = (&self.variable.name, self.records());
        let is_spare = |&axis: &usize| {
            !self.horizontal.contains(&axis) && ![self.vertical, self.time].contains(&Some(axis))
        };
        if let Some(axis) =
            (0..self.variable.dimensions.len()).filter(is_spare).find(|&axis| self.length(axis) != 1)
        {
            let Dimension { name: axis, length, .. } = &self.variable.dimensions[axis];
            return Err(self.file.error(format!(
                "`{name}` has {length} entries along `{axis}`, which is no place, level or time; cut one out, as with `ncks -d`"
            )));
        }
        let index = if wanted < 0 { wanted + count as i64 } else { wanted };
        usize::try_from(index).ok().filter(|&index| index < count).ok_or_else(|| {
            self.file.error(format!("`{name}` has no record {wanted}: it has {count}, which count from 0"))
        })
    }

    pub fn records(&self) -> usize {
        self.time.map_or(1, |axis| self.length(axis))
    }

    /// The variable that gives the records their times, with or without a date.
    pub fn clock(&self) -> Option<&'file Variable> {
        let axis = self.time.map(|axis| self.variable.dimensions[axis].clone());
        let times = self
            .file
            .coordinates_of(self.variable)
            .into_iter()
            .filter(|known| known.size_in(Unit::DAY).is_some());
        times.min_by_key(|time| (time.dimensions != axis.as_slice(), time.epoch().is_none()))
    }

    /// The time of a record and its variable, if the file gives it.
    pub fn time_of(&self, record: usize) -> Option<(f64, &'file Variable)> {
        let time =
            self.file.coordinates_of(self.variable).into_iter().find(|known| known.epoch().is_some())?;
        let at = if time.dimensions.is_empty() { 0 } else { record };
        Some((*self.file.all_values(time).ok()?.get(at)?, time))
    }

    /// One record, within ranges along some dimensions.
    pub fn read(
        &self,
        record: usize,
        parts: impl IntoIterator<Item = (usize, Range<usize>)>,
    ) -> Result<Block> {
        let (mut start, mut count) = (vec![0; self.variable.dimensions.len()], self.variable.shape());
        for (axis, range) in self.time.map(|axis| (axis, record..record + 1)).into_iter().chain(parts) {
            (start[axis], count[axis]) = (range.start, range.len());
        }
        let values = self.file.values(self.variable, &start, &count)?;
        Ok(Block {
            values,
            strides: (0..count.len()).map(|axis| count[axis + 1..].iter().product()).collect(),
        })
    }
}

fn is_vertical(axis: &Dimension, coordinate: Option<&Variable>) -> bool {
    VERTICAL.iter().any(|stem| axis.name.to_lowercase().starts_with(stem))
        || coordinate.is_some_and(|coordinate| {
            coordinate.size_in(Unit::PASCAL).is_some()
                || coordinate.attributes.text("axis") == Some("Z")
                || coordinate.attributes.get("positive").is_some()
        })
}

fn is_time(axis: &Dimension, coordinate: Option<&Variable>) -> bool {
    axis.unlimited
        || axis.name.to_lowercase().contains("time")
        || coordinate.is_some_and(|coordinate| coordinate.epoch().is_some())
}
