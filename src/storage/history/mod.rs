//! History streams: which fields are due when, and their way into the files.

mod batch;
mod existing;
mod file;
mod mean;
mod opening;
mod pipeline;
mod plan;
mod sample;
mod schema;
mod settings;
mod stream;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::checkpoint::Extras;
use super::{Checkpoint, Run, disk};
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::regrid::Remapper;
use batch::{Record, Stamp};
use file::StreamFile;
use mean::Mean;
use pipeline::Pipeline;
pub use plan::{describe_history, history_bytes};
use sample::{Fields, Values};
use schema::Schema;
pub use settings::{HistorySettings, Schedule, StepSchedule, Stream, read_history};
use stream::ActiveStream;

/// Fills a slice, `[level][node]`, with a variable of the present state. Every rank is asked for the
/// same variables in the same order; none is asked for `PHIS`, `pnh`, `mu_i` or `area`.
pub type Fetch<'model> = &'model mut dyn FnMut(Variable, &mut [f64]) -> Result<()>;

pub struct History {
    streams: Vec<ActiveStream>,
    /// The step of the checkpoint that the run continues, whose records are already written.
    continued_from: Option<u64>,
    constants_written: bool,
    /// Kept from record to record, so that fetching allocates nothing.
    buffers: Fields,
    pipeline: Pipeline,
}

impl History {
    /// Builds the remappers and restores the means. Changes nothing on disk.
    pub fn prepare(run: &Run, continued: Option<&Checkpoint>) -> Result<Vec<ActiveStream>> {
        let mut streams: Vec<ActiveStream> = Vec::new();
        for (stream, schedule, targets) in plan::active_streams(run.history, &run.clock, run.domain())? {
            let remapper = match streams.iter().find(|other| other.schema.remapper.targets == targets) {
                Some(other) => other.schema.remapper.clone(),
                None => Remapper::new(targets, run.mesh, run.radius, run.world)
                    .map(Arc::new)
                    .map_err(plan::of_stream(stream))?,
            };
            let schema = Arc::new(Schema::new(run, stream, remapper));
            let mean = stream.time_mean.then(|| Mean::new(run, &schema, schedule, continued)).transpose()?;
            streams.push(ActiveStream { schema, schedule, mean });
        }
        Ok(streams)
    }

    /// Creates the files, or cuts them back to the step that the run continues from.
    pub fn open(run: &Run, streams: Vec<ActiveStream>, continued: Option<&Checkpoint>) -> Result<Self> {
        let continued_from = continued.map(Checkpoint::step);
        let files = run.world.kept_on_root(|| {
            // A refusal of any file comes before a change to the first.
            let actions = streams.iter().map(|stream| existing::action(run, stream, continued));
            let actions: Vec<_> = actions.collect::<Result<_>>()?;
            let open = |(stream, action): (&ActiveStream, _)| {
                Ok(StreamFile::new(stream.schema.clone(), opening::open(&stream.schema, action)?))
            };
            streams.iter().zip(actions).map(open).collect::<Result<Vec<_>>>()
        })?;
        let pipeline = Pipeline::start(files.unwrap_or_default(), run.world);
        Ok(Self { streams, continued_from, constants_written: false, buffers: BTreeMap::new(), pipeline })
    }

    fn samples(&self, stream: &ActiveStream, step: u64) -> bool {
        self.continued_from != Some(step) && stream.samples(step)
    }

    pub fn wanted(&self, step: u64) -> Vec<Variable> {
        let mut wanted = Vec::new();
        for stream in &self.streams {
            if !self.constants_written {
                wanted.extend(sample::constant_inputs(&stream.schema));
            }
            if self.samples(stream, step) {
                wanted.extend(sample::inputs(&stream.schema));
            }
        }
        wanted.sort();
        wanted.dedup();
        wanted
    }

    pub fn record(&mut self, run: &Run, step: u64, fetch: Fetch) -> Result<()> {
        let idle = self.constants_written && !self.streams.iter().any(|stream| self.samples(stream, step));
        if idle || self.streams.is_empty() {
            self.pipeline.advance(run.world);
            // With several ranks only the root knows of a failure, and the time loop tells the others.
            return if run.world.size() == 1 { self.outcome() } else { Ok(()) };
        }
        // Waiting for earlier records to give up their fields bounds the memory. A step that only adds
        // to a mean need not wait.
        if self.streams.iter().any(|stream| stream.schedule.is_due(step)) {
            self.pipeline.release_records(run.world);
        }
        run.world.agree(self.fetch_wanted(run, step, fetch))?;
        for record in self.due_records(run, step) {
            self.pipeline.submit(record);
        }
        self.pipeline.advance(run.world);
        Ok(())
    }

    /// Fills the buffers. A failure to write an earlier record is also returned here.
    fn fetch_wanted(&mut self, run: &Run, step: u64, fetch: Fetch) -> Result<()> {
        let mut outcome = self.outcome();
        for variable in self.wanted(step) {
            let length = variable.layers().count(run.levels.count()) * run.mesh.nodes.len();
            let buffer = self.buffers.entry(variable).or_default();
            if Arc::get_mut(buffer).is_none_or(|values| values.len() != length) {
                *buffer = Values::new(vec![0.0; length]);
            }
            // A fetch may exchange messages, so a rank goes on asking after one has failed.
            outcome = outcome.and(fetch(variable, Arc::make_mut(buffer).as_mut_slice()));
        }
        outcome
    }

    fn due_records(&mut self, run: &Run, step: u64) -> Vec<Record> {
        let mut records = Vec::new();
        for stream in &mut self.streams {
            let schema = stream.schema.clone();
            let fetched =
                || sample::inputs(&schema).into_iter().map(|v| (v, self.buffers[&v].clone())).collect();
            if !self.constants_written {
                records.push(Record::constants(&schema, sample::constants(run, &schema, &self.buffers)));
            }
            if self.continued_from == Some(step) || !stream.samples(step) {
                continue;
            }
            match &mut stream.mean {
                None => records.push(Record::instant(&schema, Stamp { step, from_step: step }, fetched())),
                Some(mean) => {
                    mean.add(&sample::on_output_levels(&schema, &fetched()));
                    if stream.schedule.is_due(step) {
                        let (stamp, fields) = mean.take(step);
                        records.push(Record::mean(&schema, stamp, fields));
                    }
                }
            }
        }
        self.constants_written = true;
        records
    }

    pub fn failure(&self) -> Option<Error> {
        self.pipeline.failure()
    }

    fn outcome(&self) -> Result<()> {
        self.failure().map_or(Ok(()), Err)
    }

    pub fn flush(&mut self, run: &Run) -> Result<()> {
        self.pipeline.drain(run.world);
        run.world.agree(self.outcome())
    }

    /// Forces the records so far to the disk, so that a checkpoint never outlives those before it.
    /// A stream that has ended may have been moved away.
    pub fn make_durable(&mut self, run: &Run) -> Result<()> {
        self.flush(run)?;
        run.world
            .on_root(|| self.streams.iter().try_for_each(|stream| disk::sync_if_present(&stream.schema.path)))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.streams.iter().map(|stream| stream.schema.path.as_path())
    }

    pub fn discard_previous(&self) -> Result<()> {
        self.streams
            .iter()
            .try_for_each(|stream| disk::remove_if_present(&existing::previous(&stream.schema.path)))
    }

    /// The sums so far of the time means, for a checkpoint.
    pub fn unfinished_means(&self) -> Extras<'_> {
        let mut extras = Extras::default();
        for stream in &self.streams {
            if let Some(mean) = &stream.mean {
                mean.save(&stream.schema, &mut extras);
            }
        }
        extras
    }
}
