//! History streams: which fields are due when, and their way into the files.

mod batch;
mod cells;
mod contents;
mod existing;
mod file;
mod grids;
mod matching;
mod mean;
mod names;
mod opening;
mod parcels;
mod pieces;
mod plan;
mod recorder;
mod replay;
mod sample;
mod schema;
mod settings;
mod stream;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use super::checkpoint::{Publication, State};
use super::keeping::Keeper;
use super::record_file::{RecordFile, has_large_records};
use super::transit::{Cargo, Conveyor, Values, Writers};
use super::{Checkpoint, Run};
use crate::backend::Device;
use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::regrid::Remapper;
use batch::Batch;
pub use existing::check_history;
use file::{Outlet, Part};
pub use grids::Grids;
use mean::Mean;
pub use names::describes_cells;
pub use plan::{active_streams, describe_history, history_bytes, history_file_bytes};
use recorder::{Group, StreamArrays};
pub use recorder::{Recorder, Recording};
use schema::{Schema, Stamp};
pub use settings::{HistorySettings, Offer, Schedule, StepSchedule, Stream, read_history};
use stream::ActiveStream;

/// What falls due at a step: for each stream that is switched on, a bit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct StreamsDue {
    /// The state goes into a record or into a mean.
    pub samples: u32,
    pub records: u32,
}

impl StreamsDue {
    pub fn at(step: u64, recorder: &Recorder) -> Self {
        recorder.streams.iter().rev().fold(Self::default(), |later, arrays| Self {
            samples: later.samples << 1 | u32::from(arrays.samples(step)),
            records: later.records << 1 | u32::from(arrays.stream.has_record(arrays.schedule, step)),
        })
    }

    /// A record of the parcels alone, if the run has any.
    pub fn of_parcels(recorder: &Recorder) -> Self {
        let bit = recorder
            .streams
            .iter()
            .position(|arrays| arrays.stream.is_of_parcels())
            .map_or(0, |index| 1 << index);
        Self { samples: bit, records: bit }
    }
}

type Task = Box<dyn FnOnce(&mut Vec<RecordFile>) -> Result<()> + Send>;

enum Errand {
    /// Of the stream with this index.
    Write(usize, Arc<Batch>, Part),
    /// Something for the scribe to do with all the files, once all before it is on the disk of each writer.
    Then(Task),
}

pub struct History {
    streams: Vec<ActiveStream>,
    outlets: Vec<Outlet>,
    groups: Vec<Group>,
    has_snapshots: bool,
    /// What has not left the device, each with its step.
    waiting: VecDeque<(u64, Errand)>,
    conveyor: Conveyor<Vec<RecordFile>>,
    world: Communicator,
}

impl History {
    /// Restores the means. Changes nothing on disk. Collective.
    pub fn prepare(
        run: &Run,
        device: &mut Device,
        recorder: &Recorder,
        remappers: &[Arc<Remapper>],
        first_ground: Option<&[f64]>,
        continued: Option<&Checkpoint>,
    ) -> Result<Vec<ActiveStream>> {
        let mut ground = vec![0.0; run.mesh.nodes.len()];
        device.read_surface(recorder.ground, &mut ground);
        let stream = |(arrays, remapper): (&StreamArrays, &Arc<Remapper>)| {
            let schema =
                Arc::new(Schema::new(run, &arrays.stream, arrays.schedule, &remapper.targets, continued));
            let mean = arrays
                .stream
                .time_mean
                .then(|| Mean::new(run, device, &schema, arrays, continued))
                .transpose()?;
            let stream = ActiveStream { schema, remapper: remapper.clone(), arrays: arrays.clone(), mean };
            stream.upload_constants(run, device, first_ground.unwrap_or(&ground));
            Ok(stream)
        };
        recorder.streams.iter().zip(remappers).map(stream).collect()
    }

    /// Creates the files, or cuts them back to the step that the run continues from. Collective.
    pub fn open(
        run: &Run,
        device: &mut Device,
        (recorder, streams): (&Recorder, Vec<ActiveStream>),
        (writers, keeper): (&Writers, &Arc<Keeper>),
        continued: Option<&Checkpoint>,
    ) -> Result<Self> {
        let schemas = || streams.iter().map(|stream| &*stream.schema);
        let layouts = Vec::from_iter(schemas().map(|schema| pieces::layout(schema, schema.header.clone())));
        let opened = opening::open_all(run, schemas().zip(&layouts), continued, keeper, writers.threads)?;
        let (mut files, replace_outright): (Option<Vec<_>>, Option<Vec<bool>>) =
            opened.map(|all| all.into_iter().unzip()).unzip();
        for (index, schema) in schemas().enumerate() {
            let file = files.as_mut().map(|files| &mut files[index]);
            schema.cells.map_or(Ok(()), |cells| cells.write(run, file))?;
        }
        let outlet = |(index, stream): (usize, &ActiveStream)| {
            let (file, layout) = (files.as_ref().map(|files| &files[index]), &layouts[index]);
            Outlet::open(stream, (file, layout, has_large_records(layout)), writers, run.world)
        };
        let outlets: Vec<Outlet> = streams.iter().enumerate().map(outlet).collect::<Result<_>>()?;
        let batches = || outlets.iter().flat_map(|outlet| outlet.constants.iter().chain(&outlet.record));
        let longest = batches().map(|batch| batch.length).max().unwrap_or(0);
        // Any rank may come to have all parcels.
        let has_parcels = schemas().any(|schema| schema.stream.is_of_parcels());
        let own =
            if has_parcels { longest } else { batches().map(|batch| batch.own_length).max().unwrap_or(0) };
        let capacity = plan::capacity(longest, own);
        let mut conveyor = Conveyor::new(files, capacity, run.world)?;
        conveyor.reserve(device, if streams.is_empty() { 0 } else { plan::FEWEST_BUFFERS });

        let mut waiting = VecDeque::new();
        for (index, outlet) in outlets.iter().enumerate() {
            waiting.extend(
                outlet
                    .constants
                    .iter()
                    .map(|batch| (0, Errand::Write(index, batch.clone(), Part::Constants))),
            );
        }
        let (groups, has_snapshots, world) =
            (recorder.groups.clone(), recorder.has_snapshots, run.world.clone());
        let (mut history, keeper) =
            (Self { streams, outlets, groups, has_snapshots, waiting, conveyor, world }, keeper.clone());
        let marks = Vec::from_iter(history.paths().map(existing::writing_mark));
        history.then(0, move |files| {
            files.iter_mut().zip(replace_outright.into_iter().flatten()).try_for_each(
                |(file, is_outright)| {
                    file.publish(|draft| if is_outright { draft.publish() } else { keeper.publish(draft) })
                },
            )?;
            marks.iter().try_for_each(|mark| super::disk::remove_if_present(mark))
        });
        Ok(history)
    }

    fn then(&mut self, step: u64, task: impl FnOnce(&mut Vec<RecordFile>) -> Result<()> + Send + 'static) {
        self.waiting.push_back((step, Errand::Then(Box::new(task))));
    }

    /// Whether the model must stand until these records have left the device, so that their step must be trusted first.
    pub fn waits_for(&self, due: StreamsDue) -> bool {
        due.records != 0 && !self.has_snapshots
    }

    /// Launches the samples and the snapshots of the present state. All earlier steps must be trusted. Collective.
    pub fn take(&mut self, device: &mut Device, step: u64, due: StreamsDue) -> Result<()> {
        let has = |bits: u32, index: usize| bits >> index & 1 == 1;
        // A snapshot is used again once its last record has left it. A record in scratch must have that to itself.
        let is_in_the_way = |(_, errand): &(u64, Errand)| {
            self.waits_for(due) || matches!(errand, Errand::Write(index, ..) if has(due.records, *index))
        };
        self.send(device, self.waiting.iter().rposition(is_in_the_way).map_or(0, |last| last + 1))?;
        for group in 0..self.groups.len() {
            if !has(due.samples, self.groups[group].streams[0]) {
                continue;
            }
            device.run_all(&self.groups[group].sample);
            for member in 0..self.groups[group].streams.len() {
                let index = self.groups[group].streams[member];
                let ActiveStream { arrays, mean, .. } = &mut self.streams[index];
                mean.iter_mut().for_each(|mean| mean.samples += 1);
                if has(due.records, index) {
                    let stamp = mean
                        .as_mut()
                        .map_or(Stamp { step, from_step: step }, |mean| mean.end(device, arrays, step));
                    if self.streams[index].follow_parcels(device)? {
                        self.outlets[index].route(&self.streams[index], &self.world);
                    }
                    self.add_record(index, stamp);
                    self.send(device, if self.has_snapshots { 0 } else { self.waiting.len() })?;
                }
            }
        }
        self.send(device, 0)
    }

    fn add_record(&mut self, index: usize, stamp: Stamp) {
        let outlet = &mut self.outlets[index];
        let start = outlet.place_record(&self.streams[index].schema.times(stamp), &self.world);
        for (later, batch) in (0..outlet.record.len()).rev().zip(&outlet.record) {
            let part = Part::Record(start, (later == 0).then_some(stamp));
            self.waiting.push_back((stamp.step, Errand::Write(index, batch.clone(), part)));
        }
    }

    /// Starts `at_least` errands on their way, and as many more as need no waiting. Collective.
    fn send(&mut self, device: &mut Device, at_least: usize) -> Result<()> {
        let mut sent = 0;
        while let Some((step, errand)) = self.waiting.pop_front() {
            match errand {
                Errand::Then(task) => {
                    let destinations = self.outlets.iter().filter_map(|outlet| outlet.destination.clone());
                    destinations.for_each(|destination| self.conveyor.load_fence(step, destination));
                    self.conveyor.load_task(step, task);
                }
                Errand::Write(index, batch, part) => {
                    let buffer = if sent < at_least {
                        Some(self.conveyor.await_buffer(device)?)
                    } else {
                        self.conveyor.free_buffer(device)
                    };
                    let Some(mut download) = buffer else {
                        self.waiting.push_front((step, Errand::Write(index, batch, part)));
                        break;
                    };
                    let schema = self.streams[index].schema.clone();
                    let (entries, start) = match part {
                        Part::Constants => (&schema.constants, 0),
                        Part::Record(start, _) => (&schema.recorded, start),
                    };
                    self.streams[index].regrid(device, entries, &batch, &mut download);
                    let destination =
                        self.outlets[index].destination.clone().map(|destination| (destination, start));
                    let write = move |files: &mut Vec<RecordFile>, packed| {
                        file::write(&mut files[index], &schema, part, packed)
                    };
                    self.conveyor.load(
                        step,
                        Values::Arriving(download),
                        [Cargo { destination, ..batch.cargo() }],
                        write,
                    );
                }
            }
            sent += 1;
        }
        Ok(())
    }

    /// Lets all up to this step reach the files, and moves on what needs no waiting. Collective.
    pub fn advance(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.conveyor.advance(device, sound)
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Waits until the records up to a step are in their files. Collective.
    pub fn flush(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.send(device, self.waiting.iter().take_while(|(step, _)| *step <= sound).count())?;
        self.conveyor.drain(device)
    }

    /// Does its part for a checkpoint of this step: the records so far go to the disk.
    pub fn secure(&mut self, step: u64, checkpoint: Publication) {
        self.then(step, |files| {
            files.iter_mut().try_for_each(RecordFile::secure).and_then(|()| checkpoint.arrive())
        });
    }

    /// After the last record.
    pub fn close(&mut self, step: u64) {
        self.then(step, |files| files.iter_mut().try_for_each(RecordFile::close));
    }

    pub fn failure(&self) -> Option<Error> {
        self.conveyor.failure()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.streams.iter().map(|stream| stream.schema.path.as_path())
    }

    /// Adds the sums so far of the time means to a checkpoint.
    pub fn save_means(&self, state: &mut State) {
        for ActiveStream { schema, arrays, mean, .. } in &self.streams {
            mean.iter().for_each(|mean| mean.save(schema, arrays, state));
        }
    }
}
