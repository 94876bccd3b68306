//! One variable of a file: its places, its levels and its values.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::axes::Axes;
use super::grid::Grid;
use super::levels::read_levels;
use super::places::Places;
use crate::error::Result;
use crate::netcdf::Unit;

/// The most points of one level: a grid of 2 minutes has 58 million.
const MOST_POINTS: usize = 1 << 26;
/// The root reads the levels of one stored chunk together, up to so many values.
const MOST_AT_ONCE: usize = 1 << 24;
/// Days. Two variables are of one time if they are this close.
const SAME_TIME: f64 = 1e-4;

/// What every rank must know of a variable.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub places: Places,
    /// In the file's order.
    pub levels: Vec<[f64; 2]>,
    /// How many of them are read together.
    pub batch: usize,
}

/// What only its reader needs.
pub struct Opened<'a> {
    pub axes: Axes<'a>,
    /// The file's indices of the places, along each horizontal axis.
    picks: [Vec<usize>; 2],
    pub outline: Outline,
}

impl<'a> Opened<'a> {
    /// `plane` is the unit of length of a mesh that is one, in m.
    pub fn new(axes: Axes<'a>, plane: Option<f64>) -> Result<Self> {
        let [east, north] = axes.horizontal.map(|axis| axes.length(axis));
        let points = if axes.is_grid() { east.saturating_mul(north) } else { east };
        let refuse = |cause: &str| Err(axes.file.error(format!("`{}` {cause}", axes.variable.name)));
        if !(16..=MOST_POINTS).contains(&points) {
            return refuse(&format!(
                "has {points} points on a level, and must have from 16 to {MOST_POINTS}"
            ));
        }
        let (places, picks) = if axes.is_grid() && plane.is_some() {
            return refuse("is on a regular grid, and a plane takes native columns");
        } else if axes.is_grid() {
            Grid::read(&axes).map(|(grid, picks)| (Places::Grid(grid), picks))?
        } else {
            let (unit, size) =
                plane.map_or((Unit::DEGREE, 1f64.to_radians()), |radius| (Unit::METRE, 1.0 / radius));
            let read = |axis: usize| axes.file.all_values_in(axes.coordinates[axis], unit);
            let columns = [read(0)?, read(1)?]
                .map(|values| Vec::from_iter(values.into_iter().map(|value| value * size)));
            if !columns.iter().flatten().all(|value| value.abs() < 1e15) {
                return refuse("has columns whose place is missing");
            }
            (Places::Columns(columns), [(0..points).collect(), vec![0]])
        };
        let levels = axes.vertical.map_or(Ok(vec![[0.0, 1.0]]), |axis| read_levels(&axes, axis))?;
        let in_chunk = axes.vertical.zip(axes.variable.chunk.as_ref()).map_or(1, |(axis, chunk)| chunk[axis]);
        let batch = in_chunk.min(MOST_AT_ONCE / points).max(1);
        Ok(Self { axes, picks, outline: Outline { places, levels, batch } })
    }

    /// Some levels of a record, each from a first point on: all the `wanted` points, and the rest of their rows.
    pub fn read(
        &self,
        (record, levels, wanted): (usize, Range<usize>, Range<usize>),
        convert: impl Fn(f64) -> Result<f64>,
    ) -> Result<(usize, Vec<Vec<f64>>)> {
        let (axes, [columns, rows], count) = (&self.axes, &self.picks, levels.len());
        let (inner, outer) = if axes.is_grid() { (columns, rows) } else { (rows, columns) };
        let first = wanted.start / inner.len();
        let outer = &outer[first..wanted.end.div_ceil(inner.len()).min(outer.len())];
        let (least, most) =
            (outer.iter().min().map_or(0, |&least| least), outer.iter().max().map_or(0, |&most| most + 1));
        let parts =
            axes.vertical.map(|axis| (axis, levels)).into_iter().chain([(axes.horizontal[1], least..most)]);
        let block = axes.read(record, parts)?;
        let ([along, across], up) = (
            axes.horizontal.map(|axis| block.strides[axis]),
            axes.vertical.map_or(0, |axis| block.strides[axis]),
        );
        let slab = |level: usize| {
            let places = outer
                .iter()
                .flat_map(|row| inner.iter().map(move |column| (row - least) * across + column * along));
            places.map(|place| convert(block.values[level * up + place])).collect()
        };
        Ok((first * inner.len(), (0..count).map(slab).collect::<Result<_>>()?))
    }
}

/// Times that count from different dates are not held against each other.
pub fn check_same_time(first: &Axes, other: &Axes, record: i64) -> Result<()> {
    let moment = |axes: &Axes| {
        let (value, time) = axes.time_of(axes.record(record).ok()?)?;
        Some((time.epoch()?, value * time.size_in(Unit::DAY)?))
    };
    match moment(first).zip(moment(other)) {
        Some(((epoch, day), (other_epoch, other_day)))
            if epoch == other_epoch && (day - other_day).abs() > SAME_TIME =>
        {
            let (name, first, days) =
                (&other.variable.name, &first.variable.name, (other_day - day).abs() as f32);
            Err(other.file.error(format!("in record {record}, `{name}` is {days} days apart from `{first}`")))
        }
        _ => Ok(()),
    }
}
