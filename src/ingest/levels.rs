//! The pressure of a variable's levels.

use super::axes::Axes;
use crate::error::{Error, Result};
use crate::netcdf::Unit;
use crate::numerics::constants::P0;

/// Pa. Data that end higher up are no whole atmosphere, or their levels are only numbered.
pub const HIGHEST_BOTTOM: f64 = 6e4;
/// Levels without units are in hPa unless one is past this, and none is deeper.
const MOST_HECTOPASCALS: f64 = 2000.0;

/// The a and b of p = a + b pₛ for each level, in the file's order.
pub fn read_levels(axes: &Axes, axis: usize) -> Result<Vec<[f64; 2]>> {
    let (file, dimension) = (axes.file, &axes.variable.dimensions[axis]);
    let refuse = |cause| refusal(axes, axis, cause);
    let coordinate = file.variable(&dimension.name);
    let formula =
        coordinate.and_then(|coordinate| coordinate.attributes.text("formula_terms")).unwrap_or_default();
    let words = Vec::from_iter(formula.split([' ', ':']).filter(|word| !word.is_empty()));
    let term = |name: &str| file.variable(words.chunks_exact(2).find(|pair| pair[0] == name)?[1]);
    // A file on pressure levels may carry the table of the model that it came from.
    let is_pressure = coordinate.is_some_and(|coordinate| coordinate.size_in(Unit::PASCAL).is_some());
    let usual =
        |name| file.variable(name).filter(|table| table.dimensions == [dimension.clone()] || !is_pressure);
    let tables = term("a").or(term("ap")).or(usual("hyam")).zip(term("b").or(usual("hybm")));

    let levels: Vec<[f64; 2]> = if let Some((a, b)) = tables {
        let reference =
            term("p0").or(file.variable("P0")).map(|p0| file.all_values_in(p0, Unit::PASCAL)).transpose()?;
        let (a, b) = (file.all_values_in(a, Unit::PASCAL)?, file.all_values(b)?);
        let is_fraction = a.iter().all(|&a| a <= 1.0);
        let unit = if is_fraction { reference.and_then(|p0| p0.first().copied()).unwrap_or(P0) } else { 1.0 };
        a.into_iter().zip(b).map(|(a, b)| [a * unit, b]).collect()
    } else {
        let coordinate =
            coordinate.ok_or_else(|| refuse("which has neither pressures nor `hyam` and `hybm`".into()))?;
        let values = file.all_values(coordinate)?;
        let guess = if values.iter().any(|&value| value > MOST_HECTOPASCALS) { 1.0 } else { 100.0 };
        let unit = match coordinate.units() {
            Some(units) => coordinate.size_in(Unit::PASCAL).ok_or_else(|| {
                refuse(format!("which is in `{units}`; levels must be pressures, or have `hyam` and `hybm`"))
            })?,
            None => guess,
        };
        values.into_iter().map(|value| [value * unit, 0.0]).collect()
    };
    let mut sorted = Vec::from_iter(levels.iter().copied().map(usual_pressure));
    sorted.sort_by(f64::total_cmp);
    if levels.len() != dimension.length {
        Err(refuse(format!(
            "which has {} levels, while the table of A and B has {}",
            dimension.length,
            levels.len()
        )))
    } else if !(sorted[0] > 0.0 && sorted.is_sorted_by(|above, below| above < below)) {
        Err(refuse("whose pressures are not all different and above 0".into()))
    } else if sorted[sorted.len() - 1] > 100.0 * MOST_HECTOPASCALS {
        Err(refuse(format!(
            "which reaches {} hPa; its units may be wrong",
            sorted[sorted.len() - 1] as f32 / 100.0
        )))
    } else {
        if coordinate.is_some_and(|coordinate| coordinate.units().is_none()) && tables.is_none() {
            reaches_the_ground(axes, axis, &levels)?;
        }
        Ok(levels)
    }
}

/// That where pₛ = p₀.
pub fn usual_pressure([a, b]: [f64; 2]) -> f64 {
    a + b * P0
}

/// Refuses levels that are no whole atmosphere.
pub fn check_reach(axes: &Axes, axis: usize) -> Result<()> {
    reaches_the_ground(axes, axis, &read_levels(axes, axis)?)
}

fn reaches_the_ground(axes: &Axes, axis: usize, levels: &[[f64; 2]]) -> Result<()> {
    let bottom = levels.iter().copied().map(usual_pressure).fold(0.0, f64::max);
    if bottom >= HIGHEST_BOTTOM {
        return Ok(());
    }
    let cause = format!(
        "which ends at {} hPa, far above the ground; numbered model levels need `hyam` and `hybm`",
        bottom as f32 / 100.0
    );
    Err(refusal(axes, axis, cause))
}

fn refusal(axes: &Axes, axis: usize, cause: String) -> Error {
    axes.file.error(format!(
        "`{}` lies along `{}`, {cause}",
        axes.variable.name, axes.variable.dimensions[axis].name
    ))
}
