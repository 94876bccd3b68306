//! Where a config comes from, and how its sources are merged.

use std::path::{Path, PathBuf};

use super::key::Key;
use super::layer::{Accepts, Layer};
use super::overrides;
use super::reader::Reader;
use super::report::Report;
use super::source::Source;
use crate::error::{Error, Result};

/// Where a config's namelist comes from.
#[derive(Clone, Debug, Default)]
pub enum Namelist {
    File(PathBuf),
    #[default]
    StandardInput,
    Text(String),
}

/// All that makes up a config. Each field overrides those before it.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub namelist: Namelist,
    /// A namelist of execution keys.
    pub tuning: Option<PathBuf>,
    /// Variables by name; only `ISOBAR_<KEY>` count.
    pub environment: Vec<(String, String)>,
    /// The `KEY=VALUE` of each `--set`.
    pub assignments: Vec<String>,
    pub device: Option<String>,
    pub out: Option<String>,
}

/// What `interpret` makes of a config, and the notices for its user. One error lists all that is wrong with it.
pub fn read<T>(sources: &Sources, interpret: impl FnOnce(&mut Reader) -> T) -> Result<(T, Vec<String>)> {
    let (namelist, folder) = match &sources.namelist {
        Namelist::File(path) => (Source::open(path).map_err(Error::Input)?, path.parent()),
        Namelist::StandardInput => (Source::standard_input().map_err(Error::Input)?, None),
        Namelist::Text(text) => (Source::decode("namelist", text.as_bytes()), None),
    };
    let mut report = Report::default();
    let mut layers = vec![Layer::from_namelist(&namelist, Accepts::AllKeys, &mut report)];
    if let Some(path) = &sources.tuning {
        let tuning = Source::open(path).map_err(Error::Input)?;
        layers.push(Layer::from_namelist(&tuning, Accepts::ExecutionKeys, &mut report));
    }
    let options = [("--device ", Key::device, &sources.device), ("--out ", Key::output_dir, &sources.out)];
    layers.extend(overrides::layers(&sources.environment, &sources.assignments, options, &mut report));

    let mut reader = Reader::new(layers, folder.unwrap_or(Path::new("")), report);
    let settings = interpret(&mut reader);
    let notices = reader.finish().into_notices(namelist.name())?;
    Ok((settings, notices))
}
