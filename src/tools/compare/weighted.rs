//! The area-weighted root mean square of a difference, record by record.

use crate::error::Result;
use crate::netcdf::{Direction, File, Unit, Variable};
use crate::regrid::row_areas;

/// Takes the differences of a variable in storage order.
#[derive(Default)]
pub struct WeightedSquares {
    /// Along the one axis on which the area depends.
    areas: Vec<f64>,
    /// The values in a row that share one of those.
    stride: usize,
    record_size: usize,
    /// The present area, and how many more values have it.
    at: usize,
    left: usize,
    left_in_record: usize,
    /// For each record, the sums of area × square and of area.
    sums: Vec<[f64; 2]>,
}

impl WeightedSquares {
    /// `None` for trajectories, and on native columns whose areas the file lacks.
    pub fn new(file: &File, variable: &Variable) -> Result<Option<Self>> {
        let axis_of = |other: &Variable| match &other.dimensions[..] {
            [own] if !own.name.is_empty() => variable.dimensions.iter().position(|axis| axis == own),
            _ => None,
        };
        let given = ["cell_area", "area", "gw"]
            .into_iter()
            .filter_map(|name| file.variable(name))
            .find_map(|areas| Some((areas, axis_of(areas)?)));
        // The latitude of a list of places is not an axis of its own.
        let is_row = |latitude: &&Variable| {
            latitude.direction() == Some(Direction::North)
                && latitude.dimensions.first().is_some_and(|own| own.name == latitude.name)
        };
        let rows = file
            .coordinates_of(variable)
            .into_iter()
            .filter(is_row)
            .find_map(|rows| Some((rows, axis_of(rows)?)));
        let after = |axis: usize| variable.shape()[axis + 1..].iter().product();
        let (areas, stride) = match (given, rows) {
            (Some((areas, axis)), _) => (file.all_values(areas)?, after(axis)),
            (None, Some((rows, axis))) => {
                let degrees = file.all_values_in(rows, Unit::DEGREE)?;
                (row_areas(&Vec::from_iter(degrees.into_iter().map(f64::to_radians))), after(axis))
            }
            _ if file.has_trajectories()
                || variable.dimensions.iter().any(|axis| axis.name.starts_with("ncol")) =>
            {
                return Ok(None);
            }
            (None, None) => (vec![1.0], usize::MAX),
        };
        let has_records =
            variable.has_records() || variable.dimensions.first().is_some_and(|axis| axis.name == "time");
        let record_size = if has_records { variable.record_size() } else { usize::MAX };
        Ok(Some(Self { areas, stride, record_size, left: stride, ..Self::default() }))
    }

    /// `None` where either value is missing or not finite.
    pub fn add(&mut self, difference: Option<f64>) {
        if self.left == 0 {
            (self.at, self.left) =
                (if self.at + 1 == self.areas.len() { 0 } else { self.at + 1 }, self.stride);
        }
        if self.left_in_record == 0 {
            self.sums.push([0.0; 2]);
            self.left_in_record = self.record_size;
        }
        (self.left, self.left_in_record) = (self.left - 1, self.left_in_record - 1);
        if let Some((difference, [squares, area])) = difference.zip(self.sums.last_mut()) {
            *squares += self.areas[self.at] * difference * difference;
            *area += self.areas[self.at];
        }
    }

    /// NaN for a record with nothing to compare.
    pub fn roots(&self) -> Vec<f64> {
        self.sums.iter().map(|[squares, area]| (squares / area).sqrt()).collect()
    }
}
