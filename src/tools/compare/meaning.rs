//! Whether a field's numbers mean the same in two files: its units, places, levels and times.

use crate::error::Result;
use crate::netcdf::{Direction, File, Unit, Variable};

/// Two coordinates agree if one could be the other in single precision, after a little arithmetic.
const PRECISION: f64 = 2.0 * f32::EPSILON as f64;
/// A coordinate this small, against the largest of its kind, is zero but for rounding.
const NEGLIGIBLE: f64 = 1e-12;

/// Units that are spelled differently and cannot be understood go in `notes`.
pub fn other_units(files: &[File; 2], name: &str, notes: &mut Vec<String>) -> Option<String> {
    let (a, b) = files[0].variable(name).zip(files[1].variable(name))?;
    let (in_a, in_b) = a.units().zip(b.units()).filter(|(a, b)| a != b)?;
    let difference = format!("in `{in_a}` in A and in `{in_b}` in B");
    let Some((unit_a, unit_b)) = a.unit().zip(b.unit()) else {
        notes.push(format!("`{name}` is {difference}"));
        return None;
    };
    let is_one_unit = unit_a.in_terms_of(unit_b).is_some_and(|ratio| (ratio - 1.0).abs() < NEGLIGIBLE);
    (!is_one_unit || epochs_differ(a, b)).then(|| format!("it is {difference}"))
}

fn epochs_differ(a: &Variable, b: &Variable) -> bool {
    a.epoch().zip(b.epoch()).is_some_and(|(a, b)| a != b)
}

/// A complaint for each of a field's coordinates that differs. One that a file lacks goes in `notes`.
pub fn other_places(files: &[File; 2], name: &str, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let Some((a, b)) = files[0].variable(name).zip(files[1].variable(name)) else {
        return Ok(Vec::new());
    };
    let coordinates = [files[0].coordinates_of(a), files[1].coordinates_of(b)].concat();
    let mut names = Vec::from_iter(coordinates.iter().map(|coordinate| coordinate.name.as_str()));
    names.sort_unstable();
    names.dedup();
    let mut problems = Vec::new();
    for name in names {
        if let Some((a, b)) = files[0].variable(name).zip(files[1].variable(name)) {
            problems.extend(difference(files, a, b)?.map(|how| format!("its coordinate `{name}` {how}")));
        } else {
            let note = format!("the coordinate `{name}` is in one file only, and was not compared");
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    Ok(problems)
}

fn difference(files: &[File; 2], a: &Variable, b: &Variable) -> Result<Option<String>> {
    let ratio = a.unit().zip(b.unit()).map_or(Some(1.0), |(a, b)| b.in_terms_of(a));
    let Some(ratio) = ratio.filter(|_| !epochs_differ(a, b)) else {
        let [in_a, in_b] = [a, b].map(|variable| variable.units().unwrap_or_default());
        return Ok(Some(format!("is in `{in_a}` in A and in `{in_b}` in B")));
    };
    let (in_a, in_b) = (files[0].all_values(a)?, files[1].all_values(b)?);
    let largest = in_a.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let turn = 360.0 / degrees(a);
    let direction = a.direction();
    let at_pole = if direction == Some(Direction::East) { poles(&files[0], a)? } else { Vec::new() };
    let differs = |&index: &usize| {
        let (a, b) = (in_a[index], in_b[index] * ratio);
        let (gap, allowed) = match direction {
            Some(Direction::East) => ((a - b + turn / 2.0).rem_euclid(turn) - turn / 2.0, PRECISION * turn),
            Some(Direction::North) => (a - b, PRECISION * turn / 4.0),
            None => (a - b, PRECISION * a.abs().max(b.abs()) + NEGLIGIBLE * largest),
        };
        !(gap.abs() <= allowed || (a.is_nan() && b.is_nan()) || at_pole.get(index) == Some(&true))
    };
    let first = (0..in_a.len().min(in_b.len())).find(differs);
    Ok(first.map(|index| format!("is {} in A and {} in B at index {index}", in_a[index], in_b[index])))
}

/// The size of an angle's unit.
fn degrees(angle: &Variable) -> f64 {
    angle.unit().and_then(|unit| unit.in_terms_of(Unit::DEGREE)).unwrap_or(1.0)
}

/// Which of a list of columns lie at a pole, where any longitude will do.
fn poles(file: &File, longitude: &Variable) -> Result<Vec<bool>> {
    let is_latitude = |other: &&Variable| {
        other.direction() == Some(Direction::North) && other.dimensions == longitude.dimensions
    };
    let Some(latitude) = file.coordinates_of(longitude).into_iter().find(is_latitude) else {
        return Ok(Vec::new());
    };
    let pole = 90.0 * (1.0 - PRECISION) / degrees(latitude);
    Ok(file.all_values(latitude)?.into_iter().map(|value| value.abs() >= pole).collect())
}
