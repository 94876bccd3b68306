//! The files that a picture is drawn from, opened once.

use std::path::Path;

use super::request::Request;
use crate::error::Result;
use crate::netcdf::{File, Unit};
use crate::storage::check_version;

pub struct Source {
    pub file: File,
    /// The times of its records.
    pub days: Vec<f64>,
}

pub struct Sources<'a> {
    pub request: &'a Request,
    pub own: Source,
    pub minus: Option<Source>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        check_version(&file)?;
        let days = file.variable("time").map(|time| file.all_values_in(time, Unit::DAY)).transpose()?;
        Ok(Self { days: days.unwrap_or_default(), file })
    }

    pub fn name(&self) -> String {
        self.file.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl<'a> Sources<'a> {
    pub fn open(request: &'a Request) -> Result<Self> {
        let own = Source::open(&request.file)?;
        Ok(Self { request, own, minus: request.minus.as_deref().map(Source::open).transpose()? })
    }
}
