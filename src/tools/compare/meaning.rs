//! Whether a field's numbers mean the same in two files: its units, places, levels and times.

use crate::error::Result;
use crate::netcdf::{Direction, File, Unit, Variable};

/// Two coordinates agree if one could be the other in single precision, after a little arithmetic.
const PRECISION: f64 = 2.0 * f32::EPSILON as f64;
/// A coordinate this small, against the largest of its kind, is zero but for rounding.
const NEGLIGIBLE: f64 = 1e-12;

/// A complaint if a field's units or calendar differ, or cannot be shown not to.
pub fn other_units(files: &[File; 2], name: &str) -> Option<String> {
    let (a, b) = files[0].variable(name).zip(files[1].variable(name))?;
    let is_one_unit = ratio(a, b).is_some_and(|ratio| (ratio - 1.0).abs() < NEGLIGIBLE);
    (!is_one_unit).then(|| format!("it {}", in_units(a, b)))
}

/// How many of A's units make one of B's. One that states none is taken to have the other's.
fn ratio(a: &Variable, b: &Variable) -> Option<f64> {
    fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.zip(b).is_some_and(|(a, b)| a != b)
    }
    let spelling = |variable: &Variable| {
        Some(variable.units()?.split(" since ").next()?.to_lowercase().replace([' ', '_'], ""))
    };
    match a.unit().zip(b.unit()) {
        _ if differ(a.epoch(), b.epoch()) || differ(a.calendar(), b.calendar()) => None,
        Some((a, b)) => b.in_terms_of(a),
        None => (!differ(spelling(a), spelling(b))).then_some(1.0),
    }
}

fn in_units(a: &Variable, b: &Variable) -> String {
    let [a, b] = [a, b].map(|variable| {
        let calendar = variable.calendar().map(|calendar| format!(" ({calendar})")).unwrap_or_default();
        format!("`{}`{calendar}", variable.units().unwrap_or_default())
    });
    format!("is in {a} in A and in {b} in B")
}

/// A complaint for each of a field's coordinates, or their bounds, that differs. One that a file lacks goes in `notes`.
pub fn other_places(files: &[File; 2], name: &str, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let Some((a, b)) = files[0].variable(name).zip(files[1].variable(name)) else {
        return Ok(Vec::new());
    };
    let mut coordinates = [files[0].coordinates_of(a), files[1].coordinates_of(b)];
    // The places of trajectories are results.
    for (coordinates, file) in coordinates.iter_mut().zip(files) {
        coordinates.retain(|own| !file.has_trajectories() || own.dimensions.len() < 2);
    }
    let (mut problems, mut seen) = (Vec::new(), Vec::new());
    for (side, own) in
        [0, 1].into_iter().flat_map(|side| coordinates[side].iter().map(move |&own| (side, own)))
    {
        let is_alike = |other: &&Variable| own.direction().is_some() && other.direction() == own.direction();
        let Some(other) = files[1 - side]
            .variable(&own.name)
            .or_else(|| coordinates[1 - side].iter().copied().find(is_alike))
        else {
            let note = format!("the coordinate `{}` is in one file only, and was not compared", own.name);
            notes.extend((!notes.contains(&note)).then_some(note));
            continue;
        };
        let [a, b] = if side == 0 { [own, other] } else { [other, own] };
        if seen.contains(&[&a.name, &b.name]) {
            continue;
        }
        seen.push([&a.name, &b.name]);
        problems.extend(difference(files, a, b)?.map(|how| format!("its coordinate `{}` {how}", a.name)));
        // Bounds are in their coordinate's units.
        let bounds = |file: &File, of: &Variable| {
            let bounds = file.variable(of.attributes.text("bounds")?)?;
            Some(Variable { attributes: of.attributes.clone(), ..bounds.clone() })
        };
        if let Some((a, b)) = bounds(&files[0], a).zip(bounds(&files[1], b)).filter(|_| ratio(a, b).is_some())
        {
            problems
                .extend(difference(files, &a, &b)?.map(|how| format!("its coordinate `{}` {how}", a.name)));
        }
    }
    Ok(problems)
}

fn difference(files: &[File; 2], a: &Variable, b: &Variable) -> Result<Option<String>> {
    let Some(ratio) = ratio(a, b) else { return Ok(Some(in_units(a, b))) };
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
