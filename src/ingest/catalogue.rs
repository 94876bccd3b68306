//! Which variable of some files stands for which quantity.

use std::path::PathBuf;

use super::axes::Axes;
use super::meaning::Role;
use crate::error::{Error, Result};
use crate::netcdf::File;
use crate::storage::{check_version, is_isobars};

pub struct Catalogue {
    files: Vec<File>,
    planar: bool,
}

impl Catalogue {
    pub fn open(paths: &[PathBuf], planar: bool) -> Result<Self> {
        let files: Vec<_> = paths.iter().map(|path| File::open(path)).collect::<Result<_>>()?;
        files.iter().try_for_each(check_version)?;
        Ok(Self { files, planar })
    }

    /// The fields with several levels, or else those with one.
    pub fn fields(&self, has_levels: bool) -> impl Iterator<Item = Axes<'_>> {
        let variables =
            self.files.iter().flat_map(|file| file.variables.iter().map(move |variable| (file, variable)));
        variables
            .filter(|(_, variable)| variable.direction().is_none())
            .filter_map(|(file, variable)| Axes::of(file, variable, self.planar))
            .filter(move |axes| axes.vertical.is_some() == has_levels)
    }

    /// The field that the user has `named`, or else the one that says it is this. `how` is the assignment that names one.
    pub fn find(&self, role: Role, named: Option<&str>, how: &str) -> Result<Option<Axes<'_>>> {
        let is_it = |axes: &Axes| {
            named.map_or_else(|| role.is_named_by(axes.variable), |name| axes.variable.name == name)
        };
        let mut found = Vec::from_iter(self.fields(role.has_levels()).filter(is_it));
        // Isobar has two names for its ground.
        found.dedup_by(|a, b| role == Role::Ground && a.file.path() == b.file.path() && is_isobars(a.file));
        match (&found[..], named) {
            ([], Some(name)) => Err(self.lacks(role, &format!("`{name}` for the {}", role.names().1), how)),
            ([first, second, ..], _) => Err(first.file.error(format!(
                "both `{}` and `{}` of {} could be the {}; {}",
                first.variable.name,
                second.variable.name,
                second.file.path().display(),
                role.names().1,
                if first.variable.name == second.variable.name {
                    "leave one out".into()
                } else {
                    format!("name one, as {how}")
                }
            ))),
            _ => Ok(found.pop()),
        }
    }

    /// The error for a quantity that is not there.
    pub fn lacks(&self, role: Role, what: &str, how: &str) -> Error {
        const MOST_SHOWN: usize = 12;
        let kind = if role.has_levels() { "on levels" } else { "at the surface" };
        let names = Vec::from_iter(
            self.fields(role.has_levels()).take(MOST_SHOWN).map(|axes| axes.variable.name.as_str()),
        );
        let help = match (names.is_empty(), self.planar) {
            (true, false) if role.has_levels() && self.fields(false).any(|axes| axes.is_aloft()) => {
                "its variables have one level, and a start needs the whole atmosphere".into()
            }
            (true, false) => format!("no variable {kind} has longitudes and latitudes"),
            (true, true) => format!("no variable {kind} has x and y, as a plane needs"),
            _ => format!("{kind} there are {}; name one, as {how}", names.join(", ")),
        };
        self.files[0].error(format!("found no {what}: {help}"))
    }
}
