//! Whether a file is what a stream's settings would make, however another tool has saved it since.

use super::names::describes_cells;
use super::schema::{FORMULA_ATTRIBUTE, METHOD_ATTRIBUTES, Schema};
use crate::netcdf::{Attribute, Attributes, File, Header, Kind, Variable};
use crate::storage::run::SETTINGS_ATTRIBUTE;

/// Attributes that a continued file keeps, whatever the schema says.
const AS_IN_THE_FILE: [&str; 4] = ["source", SETTINGS_ATTRIBUTE, "title", "long_name"];
/// The most attributes of one owner that are taken over, and numbers in one; and netCDF's limit on a name.
const MOST_NOTES: usize = 1000;
const LONGEST_NAME: usize = 256;

/// The last value of each is the surface's, which a file may have from a table that only came close to it.
const END_AT_THE_SURFACE: [&str; 6] = ["ilev", "hyai", "hybi", "lev_bnds", "hyam_bnds", "hybm_bnds"];

/// The first variable or attribute in which a file is not what the schema would make.
pub fn first_difference(schema: &Schema, file: &File) -> Option<String> {
    fn form(variable: &Variable) -> (Kind, Vec<(&str, usize)>) {
        let axes = variable.dimensions.iter().filter(|axis| !axis.unlimited);
        // Earlier releases counted steps in 64 bits, and classic netCDF has only 32.
        let kind =
            if variable.name == "step" && variable.kind != Kind::Float { Kind::Other } else { variable.kind };
        (kind, axes.map(|axis| (axis.name.as_str(), axis.length)).collect())
    }
    let lacks = |header: &Header, variable: &Variable| {
        let is_alike = |other: &Variable| form(other) == form(variable) && means_the_same(other, variable);
        // Cells are written anew, and the first releases had none.
        !describes_cells(&variable.name) && !header.variable(&variable.name).is_some_and(is_alike)
    };
    let has_values = |variable: &Variable, values: &[f64]| {
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs().max(1.0);
        let values =
            &values[..values.len() - usize::from(END_AT_THE_SURFACE.contains(&variable.name.as_str()))];
        file.read_all(variable).is_ok_and(|stored| stored.iter().zip(values).all(close))
    };
    let (ours, theirs) = (&schema.header, &**file);
    let variable = (ours.variables.iter().find(|variable| lacks(theirs, variable)))
        .or_else(|| theirs.variables.iter().find(|variable| lacks(ours, variable)))
        .or_else(|| {
            schema
                .axes
                .iter()
                .find(|(variable, values)| !has_values(variable, values))
                .map(|(variable, _)| variable)
        });
    let other_method =
        METHOD_ATTRIBUTES.into_iter().find(|name| ours.attributes.text(name) != theirs.attributes.text(name));
    variable.map(|variable| variable.name.clone()).or(other_method.map(str::to_owned))
}

/// Whether a stored number means the same in both, however another tool has spelled the attributes.
fn means_the_same(a: &Variable, b: &Variable) -> bool {
    let packing =
        |variable: &Variable| ["scale_factor", "add_offset"].map(|name| variable.attributes.number(name));
    let unit = |variable: &Variable| variable.unit().map(|unit| (unit, variable.epoch()));
    let fills = a.attributes.number("_FillValue").zip(b.attributes.number("_FillValue"));
    let calendars = a.attributes.text("calendar").zip(b.attributes.text("calendar"));
    let states_units = a.units().is_some() && b.units().is_some();
    let formulas = a.attributes.text(FORMULA_ATTRIBUTE).zip(b.attributes.text(FORMULA_ATTRIBUTE));
    packing(a) == packing(b)
        && formulas.is_none_or(|(a, b)| a.replace(' ', "") == b.replace(' ', ""))
        && (!states_units || unit(a) == unit(b))
        && fills.is_none_or(|(a, b)| a as f32 == b as f32)
        && calendars.is_none_or(|(a, b)| a == b)
}

/// The schema's header, with the release and the settings that began the file, and the attributes that users have added to it.
pub fn with_notes_of(file: &File, schema: &Schema) -> Header {
    fn take_over(own: &mut Attributes, theirs: &Attributes) {
        for (name, value) in own.0.iter_mut().filter(|(name, _)| AS_IN_THE_FILE.contains(&name.as_str())) {
            theirs.text(name).inspect(|&text| *value = text.into());
        }
        let mut notes = Vec::from_iter(theirs.0.iter().filter(|(name, value)| {
            let is_reserved = name.starts_with('_') || name.starts_with(SETTINGS_ATTRIBUTE);
            !matches!(value, Attribute::Doubles(numbers) if numbers.len() > MOST_NOTES)
                && own.get(name).is_none()
                && !is_reserved
                && name.len() <= LONGEST_NAME
        }));
        notes.sort_by_key(|(name, _)| name);
        own.0.extend(notes.into_iter().take(MOST_NOTES).cloned());
    }
    let mut header = schema.header.clone();
    take_over(&mut header.attributes, &file.attributes);
    for own in &mut header.variables {
        file.variable(&own.name).inspect(|theirs| take_over(&mut own.attributes, &theirs.attributes));
    }
    header
}
