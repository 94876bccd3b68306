//! The threads that remap and write records while the model goes on.
//!
//! Each rank has a remapping thread, and the root a writing thread; bounded queues join them. A lone
//! rank's batches go straight from one to the other. With more ranks the main thread, which alone
//! calls MPI, gathers a few batches after each cycle, the same ones on every rank.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use super::batch::{Batch, Record};
use super::file::StreamFile;
use crate::backend::share_of_cores;
use crate::error::Error;
use crate::parallel::Communicator;

/// Batches that may wait in a queue.
const QUEUE_LENGTH: usize = 1;
/// At most: two full queues, one batch with each of three threads, and the writer's copy.
pub const BATCHES_IN_FLIGHT: usize = 2 * QUEUE_LENGTH + 4;
/// A record is gathered within this many cycles.
const GATHER_CYCLES: usize = 16;
/// More remapping threads would only wait for the writer.
const MOST_THREADS: usize = 8;

/// A batch with the values of this rank, or of every rank once it is gathered.
type Parcel = (Batch, Vec<Vec<f64>>);

#[derive(Default)]
struct Shared {
    failure: OnceLock<Error>,
    spare_buffers: Mutex<Vec<Vec<f64>>>,
}

impl Shared {
    fn buffer(&self) -> Vec<f64> {
        self.spare_buffers.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default()
    }

    fn recycle(&self, buffer: Vec<f64>) {
        if let Ok(mut spare) = self.spare_buffers.lock() {
            spare.push(buffer);
        }
    }
}

/// Counts the jobs that a thread has been given and has not reported done.
struct Backlog {
    jobs: usize,
    done: Receiver<()>,
}

impl Backlog {
    fn new() -> (Self, Sender<()>) {
        let (report, done) = channel();
        (Self { jobs: 0, done }, report)
    }

    fn add(&mut self, jobs: usize) {
        self.jobs = self.jobs + jobs - self.done.try_iter().take(self.jobs).count();
    }

    fn wait(&mut self) {
        for _ in 0..std::mem::take(&mut self.jobs) {
            self.done.recv().expect("the output threads outlive their work");
        }
    }
}

/// Joins its threads when dropped.
struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        // A thread that panicked has already said so.
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

pub struct Pipeline {
    records: Sender<Record>,
    /// With several ranks, the batches that wait to be gathered, and the way on to the writer.
    relay: Option<(Receiver<Parcel>, SyncSender<Parcel>)>,
    ungathered: usize,
    batches_per_cycle: usize,
    unremapped: Backlog,
    unwritten: Backlog,
    shared: Arc<Shared>,
    // Declared last: the threads end when the channels above are closed.
    _threads: Threads,
}

impl Pipeline {
    /// `files` are the root's. Collective.
    pub fn start(files: Vec<StreamFile>, world: &Communicator) -> Self {
        let shared = Arc::new(Shared::default());
        let (to_writer, parcels) = sync_channel(QUEUE_LENGTH);
        let (from_remapper, relay) = if world.size() == 1 {
            (to_writer, None)
        } else {
            let (sender, receiver) = sync_channel(QUEUE_LENGTH);
            (sender, Some((receiver, to_writer)))
        };
        let ((unremapped, remapped), (unwritten, written)) = (Backlog::new(), Backlog::new());
        let (records, queue) = channel::<Record>();
        let remapping = share_of_cores(world.same_machine().size()).saturating_sub(2).clamp(1, MOST_THREADS);

        let for_remapper = shared.clone();
        let mut threads = vec![std::thread::spawn(move || {
            for record in queue {
                let deliver = |batch, values| from_remapper.send((batch, vec![values])).is_ok();
                record.remap(remapping, || for_remapper.buffer(), deliver);
                let _ = remapped.send(());
            }
        })];
        if world.is_root() {
            let shared = shared.clone();
            threads.push(std::thread::spawn(move || write_parcels(files, parcels, &written, &shared)));
        }
        let (ungathered, batches_per_cycle, _threads) = (0, 0, Threads(threads));
        Self { records, relay, ungathered, batches_per_cycle, unremapped, unwritten, shared, _threads }
    }

    pub fn submit(&mut self, record: Record) {
        if self.relay.is_some() {
            self.ungathered += record.batches.len();
            self.batches_per_cycle = self.ungathered.div_ceil(GATHER_CYCLES).max(QUEUE_LENGTH);
        } else {
            self.unwritten.add(record.batches.len());
        }
        self.unremapped.add(1);
        self.records.send(record).expect("the output threads outlive their work");
    }

    /// Gathers this cycle's share of the waiting batches. Collective.
    pub fn advance(&mut self, world: &Communicator) {
        self.gather(self.batches_per_cycle.min(self.ungathered), world);
    }

    /// Waits until the records so far no longer need their node values. Collective.
    pub fn release_records(&mut self, world: &Communicator) {
        self.gather(self.ungathered, world);
        self.unremapped.wait();
    }

    /// Waits until the records so far are written and their files closed. Collective.
    pub fn drain(&mut self, world: &Communicator) {
        self.release_records(world);
        self.unwritten.wait();
    }

    pub fn failure(&self) -> Option<Error> {
        self.shared.failure.get().cloned()
    }

    fn gather(&mut self, batches: usize, world: &Communicator) {
        let Some((remapped, to_writer)) = &self.relay else { return };
        for _ in 0..batches {
            let (batch, mut parts) = remapped.recv().expect("the output threads outlive their work");
            if world.is_root() {
                parts.extend((1..world.size()).map(|rank| world.receive(rank)));
                self.unwritten.add(1);
                to_writer.send((batch, parts)).expect("the output threads outlive their work");
            } else {
                world.send(0, &parts[0]);
                self.shared.recycle(parts.swap_remove(0));
            }
        }
        self.ungathered -= batches;
    }
}

/// After a failure it still empties the queue, so that nothing waits for it in vain.
fn write_parcels(
    mut files: Vec<StreamFile>,
    parcels: Receiver<Parcel>,
    written: &Sender<()>,
    shared: &Shared,
) {
    let mut scratch = Vec::new();
    for (batch, mut parts) in parcels {
        if let Some(file) = files.iter_mut().find(|file| file.is_for(&batch))
            && let Err(error) = file.write(&batch, &parts, &mut scratch)
        {
            files.clear();
            let _ = shared.failure.set(error);
        }
        shared.recycle(parts.swap_remove(0));
        let _ = written.send(());
    }
}
