//! History streams: which fields are due when, and their way into the files.

mod batch;
mod contents;
mod existing;
mod file;
mod grids;
mod mean;
mod opening;
mod plan;
mod recorder;
mod sample;
mod schema;
mod settings;
mod stream;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::checkpoint::State;
use super::conveyor::{Conveyor, Parts, Shipment, Values};
use super::{Checkpoint, Run};
use crate::backend::Device;
use crate::error::{Error, Result};
use crate::regrid::Remapper;
use batch::{Batch, Stamp};
use file::StreamFile;
pub use grids::Grids;
use mean::Mean;
pub use plan::{active_streams, describe_history, history_bytes};
use recorder::{Group, StreamArrays};
pub use recorder::{Recorder, Recording};
use schema::Schema;
pub use settings::{HistorySettings, Schedule, StepSchedule, Stream, read_history};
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
            records: later.records << 1 | u32::from(arrays.samples(step) && arrays.schedule.is_due(step)),
        })
    }
}

/// The root's.
pub struct Files {
    streams: Vec<StreamFile>,
    /// Room to put the ranks' parts together.
    scratch: Vec<f64>,
}

enum Errand {
    /// Of the stream with this index.
    Write(usize, Batch),
    /// Tells a checkpoint that the records before it are written.
    Report(Sender<()>),
}

pub struct History {
    streams: Vec<ActiveStream>,
    groups: Vec<Group>,
    has_snapshots: bool,
    /// What has not left the device, each with its step.
    waiting: VecDeque<(u64, Errand)>,
    /// The step of the last checkpoint.
    last_report: Option<u64>,
    conveyor: Conveyor<Files>,
}

impl History {
    /// Restores the means. Changes nothing on disk. Collective.
    pub fn prepare(
        run: &Run,
        device: &mut Device,
        recorder: &Recorder,
        remappers: &[Arc<Remapper>],
        continued: Option<&Checkpoint>,
    ) -> Result<Vec<ActiveStream>> {
        let mut ground = vec![0.0; run.mesh.nodes.len()];
        device.read_surface(recorder.ground, &mut ground);
        let stream = |(arrays, remapper): (&StreamArrays, &Arc<Remapper>)| {
            let schema = Arc::new(Schema::new(run, &arrays.stream, remapper.clone()));
            let mean = arrays
                .stream
                .time_mean
                .then(|| Mean::new(run, device, &schema, arrays, continued))
                .transpose()?;
            let stream = ActiveStream { schema, arrays: arrays.clone(), mean };
            stream.upload_constants(run, device, &ground);
            Ok(stream)
        };
        recorder.streams.iter().zip(remappers).map(stream).collect()
    }

    /// Creates the files, or cuts them back to the step that the run continues from. Collective.
    pub fn open(
        run: &Run,
        device: &mut Device,
        recorder: &Recorder,
        streams: Vec<ActiveStream>,
        continued: Option<&Checkpoint>,
    ) -> Result<Self> {
        let files = run.world.kept_on_root(|| {
            // A refusal of any file comes before a change to the first.
            let actions = streams.iter().map(|stream| existing::action(run, stream, continued));
            let actions: Vec<_> = actions.collect::<Result<_>>()?;
            let open = |(stream, action): (&ActiveStream, _)| {
                Ok(StreamFile::new(stream.schema.clone(), opening::open(&stream.schema, action)?))
            };
            Ok(Files {
                streams: streams.iter().zip(actions).map(open).collect::<Result<_>>()?,
                scratch: Vec::new(),
            })
        })?;
        let stamps = [None, Some(Stamp { step: 0, from_step: 0 })];
        let batches = streams
            .iter()
            .flat_map(|stream| stamps.iter().flat_map(|&stamp| batch::cut(&stream.schema, stamp)));
        let [longest, own] = batches
            .map(|batch| batch.lengths())
            .fold([0; 2], |most, lengths| [0, 1].map(|i| most[i].max(lengths[i])));
        let mut conveyor = Conveyor::new(files, plan::capacity(longest, own), run.world);
        conveyor.reserve(device, if streams.is_empty() { 0 } else { plan::FEWEST_BUFFERS });

        let mut history = Self {
            streams,
            groups: recorder.groups.clone(),
            has_snapshots: recorder.has_snapshots,
            waiting: VecDeque::new(),
            last_report: None,
            conveyor,
        };
        (0..history.streams.len()).for_each(|index| history.add_batches(index, 0, None));
        Ok(history)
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
            self.waits_for(due) || matches!(errand, Errand::Write(index, _) if has(due.records, *index))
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
                    self.add_batches(index, step, Some(stamp));
                    self.send(device, if self.has_snapshots { 0 } else { self.waiting.len() })?;
                }
            }
        }
        self.send(device, 0)
    }

    fn add_batches(&mut self, index: usize, step: u64, stamp: Option<Stamp>) {
        let batches = batch::cut(&self.streams[index].schema, stamp);
        self.waiting.extend(batches.into_iter().map(|batch| (step, Errand::Write(index, batch))));
    }

    /// Starts `at_least` errands on their way, and as many more as need no waiting. Collective.
    fn send(&mut self, device: &mut Device, at_least: usize) -> Result<()> {
        let mut sent = 0;
        while let Some((step, errand)) = self.waiting.pop_front() {
            match errand {
                Errand::Report(checkpoint) => self.conveyor.load_task(step, move |_| {
                    let _ = checkpoint.send(());
                    Ok(())
                }),
                Errand::Write(index, batch) => {
                    let buffer = if sent < at_least {
                        Some(self.conveyor.await_buffer(device)?)
                    } else {
                        self.conveyor.free_buffer(device)
                    };
                    let Some(mut download) = buffer else {
                        self.waiting.push_front((step, Errand::Write(index, batch)));
                        break;
                    };
                    self.streams[index].regrid(device, &batch, &mut download);
                    self.conveyor.load(step, Values::Arriving(download), vec![shipment(index, batch)]);
                }
            }
            sent += 1;
        }
        Ok(())
    }

    /// Lets all up to this step reach the files, and moves on what needs no waiting. Collective.
    pub fn advance(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.conveyor.trust(sound);
        self.conveyor.advance(device)
    }

    /// Gives the writer all that an earlier checkpoint is waiting for. Collective.
    pub fn pay_reports(&mut self, device: &mut Device) -> Result<()> {
        let Some(step) = self.last_report else { return Ok(()) };
        let last = self.waiting.iter().rposition(|(_, errand)| matches!(errand, Errand::Report(_)));
        self.send(device, last.map_or(0, |last| last + 1))?;
        self.conveyor.hand_over_up_to(device, step)
    }

    /// Drops all that the writer does not have yet, so that no checkpoint waits for it.
    pub fn abandon(&mut self) {
        self.waiting.clear();
        self.conveyor.abandon();
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Waits until the records up to a step are in their files. Collective.
    pub fn flush(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.send(device, self.waiting.iter().take_while(|(step, _)| *step <= sound).count())?;
        self.conveyor.drain(device)
    }

    /// Hears once the records so far are written, and hangs up if they cannot be.
    pub fn report(&mut self, step: u64) -> Receiver<()> {
        let (sender, receiver) = channel();
        self.last_report = Some(step);
        self.waiting.push_back((step, Errand::Report(sender)));
        receiver
    }

    pub fn failure(&self) -> Option<Error> {
        self.conveyor.failure()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.streams.iter().map(|stream| stream.schema.path.as_path())
    }

    /// Adds the sums so far of the time means to a checkpoint.
    pub fn save_means(&self, state: &mut State) {
        for ActiveStream { schema, arrays, mean } in &self.streams {
            mean.iter().for_each(|mean| mean.save(schema, arrays, state));
        }
    }
}

fn shipment(index: usize, batch: Batch) -> Shipment<Files> {
    let task = move |files: &mut Files, parts: Parts| {
        let parts = match parts {
            Parts::Whole(values) => vec![values],
            Parts::OfRanks(parts) => parts,
        };
        files.streams[index].write(&batch, parts, &mut files.scratch)
    };
    Shipment { pick: Box::new(<[f64]>::to_vec), task: Box::new(task) }
}
