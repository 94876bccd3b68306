//! The keys of the data files, and what the formulas ask of those.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::series::{Found, Series, field, moments};
use crate::cases::InitialFiles;
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader, closest, excerpt};
use crate::ingest::axes::Axes;
use crate::ingest::catalogue::Catalogue;
use crate::ingest::levels::{HIGHEST_BOTTOM, usual_pressure};
use crate::ingest::meaning::Role;
use crate::netcdf::{File, Moment};
use crate::numerics::constants::DAY;

keys! {
    Isobar, Files;

    /// The netCDF files of [`data.NAME`](formulas.md#data) in formulas.
    data_files [List(DATA_FILES)]: Text, "", "";
}

keys! {
    Isobar, Result;

    /// How long after their first record the run's time 0 lies. Unset, it is the date of `initial_file` if they span that, and else 0.
    data_start: Real, "", "days";
    /// The time after which their records repeat; 0 is never.
    data_period: NonNegative, "0", "days";
}

/// A variable, or the two components of a wind, which are interpolated as a vector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Each with its number among the formulas' data, if they use it.
    pub components: Vec<(Series, Option<usize>)>,
    /// Of the records, in the model's seconds. None if there is only one record.
    pub times: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataSettings {
    pub paths: Vec<PathBuf>,
    pub(super) sources: Vec<Source>,
    /// Seconds.
    pub(super) period: Option<f64>,
    /// The model's time 0 in the data's terms, if any of them change.
    pub origin: Option<String>,
}

/// The data files while a config is read.
pub struct DataFiles {
    files: Vec<File>,
    /// Whether one could not be opened, which has been reported.
    is_incomplete: bool,
    planar: Option<bool>,
    /// In the order in which they were asked for.
    found: Vec<Found>,
    notices: Vec<String>,
}

impl DataFiles {
    pub fn open(reader: &mut Reader, planar: Option<bool>) -> Self {
        let (names, mut files) = (reader.texts(Key::data_files), Vec::new());
        for name in &names {
            match reader.input_file(Key::data_files, name).map(|path| File::open(&path)) {
                Some(Ok(file)) => files.push(file),
                Some(Err(error)) => reader.refuse_item(Key::data_files, name, error.to_string()),
                None => {}
            }
        }
        Self {
            is_incomplete: files.len() < names.len(),
            files,
            planar,
            found: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Finds the next variable of the formulas: by the files' name for it, or else by that of a history variable.
    pub fn levels_of(&mut self, name: &str) -> Result<Vec<[f64; 2]>, Complaint> {
        if self.is_incomplete {
            return Ok(Vec::new());
        }
        let found = match (self.parts(name), Role::named(name)) {
            (parts, _) if !parts.is_empty() => {
                let variable = parts[0].1.variable;
                let is_si = variable.unit().is_none_or(|unit| unit.is_si());
                let notice = variable
                    .units()
                    .filter(|_| !is_si)
                    .map(|units| format!("data.{name} is in {units}, and is used as it is"));
                let found = Found::new(&parts, None);
                self.notices.extend(notice);
                found
            }
            (_, Some(role)) if let [stored] = &self.names(Some(role))[..] => {
                self.notices.push(format!("data.{name} is `{stored}`, in SI units"));
                Found::new(&self.parts(stored), Some(role))
            }
            _ => return Err(self.lacks(name)),
        };
        let levels = self.found.push_mut(found.map_err(|error| error.to_string())?).series.levels.clone();
        if let Some(bottom) =
            levels.last().copied().map(usual_pressure).filter(|&bottom| bottom < HIGHEST_BOTTOM)
        {
            self.notices.push(format!(
                "data.{name} ends at {} hPa, and keeps that value down to the ground",
                bottom as f32 / 100.0
            ));
        }
        Ok(levels)
    }

    fn parts(&self, name: &str) -> Vec<(usize, Axes<'_>)> {
        self.files
            .iter()
            .enumerate()
            .filter_map(|(number, file)| Some((number, field(file, name, self.planar)?)))
            .collect()
    }

    /// Those of all the fields, or of those that say they are this.
    fn names(&self, role: Option<Role>) -> Vec<String> {
        let fields = self.files.iter().flat_map(|file| {
            file.variables.iter().filter_map(|variable| field(file, &variable.name, self.planar))
        });
        let suits = |axes: &Axes| {
            role.is_none_or(|role| {
                role.is_named_by(axes.variable) && role.has_levels() == axes.vertical.is_some()
            })
        };
        let mut names = Vec::from_iter(fields.filter(suits).map(|axes| axes.variable.name.clone()));
        names.sort();
        names.dedup();
        names
    }

    fn lacks(&self, name: &str) -> Complaint {
        let names = self.names(None);
        let help = match closest(name, names.iter().map(String::as_str)) {
            _ if self.files.is_empty() => "name the files in data_files".into(),
            _ if self.files.iter().any(|file| file.variable(name).is_some()) => {
                "that variable lacks longitudes or latitudes, or on a plane x and y".into()
            }
            Some(near) if name.len() > 1 => format!("did you mean `data.{near}`?"),
            _ => format!("their fields are {}", excerpt(&names.join(", "))),
        };
        Complaint::new(format!("the data files have no field `{}`", excerpt(name)), help)
    }

    /// After the formulas have asked for all that they use.
    pub fn settings(mut self, reader: &mut Reader, initial: Option<&InitialFiles>) -> DataSettings {
        self.notices.drain(..).for_each(|notice| reader.notice(notice));
        if self.found.is_empty() && !self.files.is_empty() && !self.is_incomplete {
            reader.notice("no formula uses data_files");
        }
        let paths = self.files.iter().map(|file| file.path().to_owned()).collect();
        let mut settings = DataSettings { paths, ..DataSettings::default() };
        let timed = || self.found.iter().filter(|found| !found.moments.is_empty());
        let earliest =
            timed().reduce(|a, b| if b.moments[0].seconds_since(a.moments[0]) < 0.0 { b } else { a });
        let mut start = 0.0;
        if let Some(Found { moments, beginning, calendar, .. }) = earliest {
            if timed().any(|found| found.calendar != *calendar) {
                reader.refuse(Key::data_files, "the variables of data_files have different calendars");
            }
            let span = timed()
                .flat_map(|found| found.moments.last())
                .map(|last| last.seconds_since(moments[0]))
                .fold(0.0, f64::max);
            let of_initial =
                initial.and_then(|files| self.date_of(files)).map(|date| date.seconds_since(moments[0]));
            let given = reader.optional(Key::data_start).map(|days: f64| days * DAY);
            start = given.or(of_initial.filter(|seconds| (0.0..=span).contains(seconds))).unwrap_or(0.0);
            settings.period = Some(reader.get::<f64>(Key::data_period) * DAY).filter(|&period| period > 0.0);
            if settings.period.is_some_and(|period| period < span) {
                reader.refuse(
                    Key::data_period,
                    format!("data_period is less than the {} days that the records span", span / DAY),
                );
            }
            let origin = settings.origin.insert(format!("time 0 is {} days after {beginning}", start / DAY));
            reader.notice(format!("in data_files, {origin}"));
        }
        for (number, found) in self.found.iter().enumerate() {
            let is_it =
                |series: &Series| series.name == found.series.name && series.role == found.series.role;
            let mut components = settings.sources.iter_mut().flat_map(|source| &mut source.components);
            if let Some((_, used)) = components.find(|(series, used)| used.is_none() && is_it(series)) {
                *used = Some(number);
                continue;
            }
            let first = earliest.map(|found| found.moments[0]);
            let times = found
                .moments
                .iter()
                .filter_map(|moment| Some(moment.seconds_since(first?) - start))
                .collect();
            settings.sources.push(Source { components: self.components(found, number), times });
        }
        settings
    }

    /// A component of the wind comes with the other, east first, if that has the same levels and times.
    fn components(&self, found: &Found, number: usize) -> Vec<(Series, Option<usize>)> {
        let mut components = vec![(found.series.clone(), Some(number))];
        for (own, other, place) in
            [(Role::Eastward, Role::Northward, 1), (Role::Northward, Role::Eastward, 0)]
        {
            if let ([own], [partner]) = (&self.names(Some(own))[..], &self.names(Some(other))[..])
                && *own == found.series.name
                && let Ok(partner) = Found::new(&self.parts(partner), found.series.role.map(|_| other))
                && (&partner.series.levels, &partner.moments) == (&found.series.levels, &found.moments)
            {
                components.insert(place, (partner.series, None));
            }
        }
        components
    }

    /// `None` if they give none. What is wrong with them is reported when they are read.
    fn date_of(&self, initial: &InitialFiles) -> Option<Moment> {
        let catalogue = Catalogue::open(&initial.paths, self.planar == Some(true)).ok()?;
        let named = initial.names.iter().rfind(|(ours, _)| ours == "T").map(|(_, theirs)| theirs.as_str());
        let axes = catalogue.find(Role::Temperature, named, "").ok()??;
        Some(moments(&axes).ok()?.get(axes.record(initial.record).ok()?)?.0)
    }
}
