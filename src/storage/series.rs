//! `diagnostics.nc`: the printed diagnostics as time series.
//!
//! HDF5 takes milliseconds to append to a hundred variables, so records are written about once a second. Room is
//! taken only where a chunk begins, and each chunk has an append of its own, so the bytes do not depend on the clock.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::conveyor::{Capacity, Conveyor};
use super::disk::{self, Draft, cannot_write};
use super::run::{SETTINGS_ATTRIBUTE, check_version, records_up_to, step_variable, time_variable};
use super::{Checkpoint, Run};
use crate::backend::Device;
use crate::diagnostics::Figure;
use crate::error::{Error, Result};
use crate::netcdf::{Dimension, File, Header, Variable, Writer};
use crate::numerics::constants::DAY;
use crate::regrid::FILL_VALUE;

pub const SERIES_NAME: &str = "diagnostics.nc";
/// The attribute for the settings of earlier legs, where they differ.
const EARLIER_SETTINGS: &str = "earlier_settings";
const CHUNK: usize = 128;
const INTERVAL: Duration = Duration::from_secs(1);

/// The root's.
struct SeriesFile {
    /// Where it is now, and what errors call it.
    path: PathBuf,
    shown: PathBuf,
    names: Vec<String>,
    records: usize,
}

impl SeriesFile {
    /// Each record has a value for each name.
    fn append(&mut self, mut records: &[Vec<f64>]) -> Result<()> {
        while let Some(piece) = records
            .split_off(..records.len().min(CHUNK - self.records % CHUNK))
            .filter(|piece| !piece.is_empty())
        {
            if self.records.is_multiple_of(CHUNK) {
                let with_indices = self.names.len() * (8 * CHUNK + (1 << 11) + self.records / 8);
                disk::reserve(&self.path, with_indices as u64).map_err(cannot_write(&self.shown))?;
            }
            let writer = Writer::reopen(&self.path, &self.shown)?;
            writer.set_records(self.records + piece.len())?;
            // The step comes last, since it says that a record is whole.
            for (index, name) in self.names.iter().enumerate().rev() {
                writer.write(
                    name,
                    &[self.records],
                    &[piece.len()],
                    &Vec::from_iter(piece.iter().map(|record| record[index])),
                )?;
            }
            writer.close()?;
            self.records += piece.len();
        }
        Ok(())
    }
}

pub struct Series {
    pub path: PathBuf,
    conveyor: Conveyor<SeriesFile>,
    /// The root's records that the writer has not been given; `None` on other ranks.
    unsent: Option<Vec<Vec<f64>>>,
    last_sent: Instant,
    tstep: f64,
}

impl Series {
    /// Begins a file for such figures, with the records up to the checkpoint that the run continues. Collective.
    pub fn open(run: &Run, figures: &[Figure], continued: Option<&Checkpoint>) -> Result<Self> {
        let path = run.output_dir.join(SERIES_NAME);
        let file = run.world.kept_on_root(|| begin(&path, run, header(run, figures), continued))?;
        let unsent = file.as_ref().map(|_| Vec::new());
        let conveyor =
            Conveyor::new(file, Capacity { buffers: 0, values_per_buffer: 0, gathered: 1 }, run.world);
        Ok(Self { path, conveyor, unsent, last_sent: Instant::now(), tstep: run.clock.tstep })
    }

    pub fn add(&mut self, step: u64, figures: &[Figure]) {
        let values = figures.iter().map(|figure| figure.value.unwrap_or(FILL_VALUE));
        let record = [step as f64, step as f64 * self.tstep / DAY].into_iter().chain(values);
        if let Some(unsent) = &mut self.unsent {
            unsent.push(record.collect());
        }
    }

    /// Gives the writer the records so far, if it is time to.
    pub fn advance(&mut self) {
        if self.unsent.as_ref().is_some_and(|unsent| !unsent.is_empty())
            && self.last_sent.elapsed() >= INTERVAL
        {
            self.send();
        }
    }

    fn send(&mut self) {
        let Some(records) = self.unsent.as_mut().map(std::mem::take) else { return };
        self.last_sent = Instant::now();
        self.conveyor.tell_writer(move |file| file.append(&records));
    }

    /// Tells a checkpoint once the records so far are written.
    pub fn report(&mut self, to: Sender<()>) {
        self.send();
        if self.unsent.is_some() {
            self.conveyor.tell_writer(move |_| {
                let _ = to.send(());
                Ok(())
            });
        }
    }

    /// Collective.
    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        self.send();
        self.conveyor.drain(device)
    }

    pub fn failure(&self) -> Option<Error> {
        self.conveyor.failure()
    }
}

fn header(run: &Run, figures: &[Figure]) -> Header {
    let (axis, chunk) = (Dimension::unlimited("time"), Some(vec![CHUNK]));
    let mut header = Header { attributes: run.global_attributes("diagnostics"), ..Header::default() };
    header.add(Variable { chunk: chunk.clone(), ..step_variable(&[&axis]) });
    header.add(time_variable(&axis, CHUNK));
    for figure in figures {
        let variable = Variable::new(&figure.name, &[&axis]).described(&figure.long_name, &figure.units);
        header.add(Variable { chunk: chunk.clone(), ..variable.with("_FillValue", FILL_VALUE) });
    }
    header
}

/// What a file holds up to a checkpoint's step.
#[derive(Default)]
struct Kept {
    records: Vec<Vec<f64>>,
    /// Each namelist that the file has been written under.
    settings: String,
}

/// A continued run writes its kept records anew, so that its file has the bytes of a run that never stopped.
fn begin(path: &Path, run: &Run, mut header: Header, continued: Option<&Checkpoint>) -> Result<SeriesFile> {
    let (draft, names) =
        (Draft::of(path)?, Vec::from_iter(header.variables.iter().map(|variable| variable.name.clone())));
    let kept =
        continued.map(|checkpoint| find_kept(path, &names, checkpoint)).transpose()?.unwrap_or_default();
    if let Some(earlier) = Some(kept.settings.replace(run.recorded, "")).filter(|earlier| !earlier.is_empty())
    {
        header.attributes.add(EARLIER_SETTINGS, earlier);
    }
    Writer::create(draft.path(), path, &header)?.close()?;
    let mut file = SeriesFile { path: draft.path().into(), shown: path.into(), names, records: 0 };
    file.append(&kept.records)?;
    if continued.is_none() {
        disk::keep_as_previous(path)?;
    }
    draft.publish().map(|()| SeriesFile { path: path.into(), ..file })
}

/// A file that cannot be read, or that is another run's, is set aside.
fn find_kept(path: &Path, names: &[String], checkpoint: &Checkpoint) -> Result<Kept> {
    let read = |path: &Path| path.exists().then(|| read_kept(path, names, checkpoint.step()));
    let is_the_checkpoints = |kept: &Kept| kept.settings.contains(checkpoint.settings());
    // A new run may have set this run's file aside, and then failed.
    let previous = read(&disk::previous(path)).and_then(Result::ok).filter(is_the_checkpoints);
    let (cause, suffix) = match read(path) {
        Some(Ok(kept)) if is_the_checkpoints(&kept) => {
            return Ok(previous
                .filter(|previous| previous.records.len() > kept.records.len())
                .unwrap_or(kept));
        }
        Some(Ok(_)) if previous.is_none() => {
            (Error::in_file(path, "it is of a run with other settings than the checkpoint"), ".other")
        }
        Some(Err(cause)) => (cause, ".damaged"),
        _ => return Ok(previous.unwrap_or_default()),
    };
    log::warn!("{cause}; it is kept as {}, and a new file begins", disk::set_aside(path, suffix)?.display());
    Ok(previous.unwrap_or_default())
}

/// What the file lacks is filled.
fn read_kept(path: &Path, names: &[String], step: u64) -> Result<Kept> {
    let file = File::open(path)?;
    check_version(&file)?;
    let mut records =
        vec![vec![FILL_VALUE; names.len()]; records_up_to(step, &file.read_all(file.require("step")?)?)];
    for (index, variable) in
        names.iter().enumerate().filter_map(|(index, name)| Some((index, file.variable(name)?)))
    {
        records.iter_mut().zip(file.read_all(variable)?).for_each(|(record, value)| record[index] = value);
    }
    Ok(Kept {
        records,
        settings: [EARLIER_SETTINGS, SETTINGS_ATTRIBUTE]
            .into_iter()
            .filter_map(|name| file.attributes.text(name))
            .collect(),
    })
}
