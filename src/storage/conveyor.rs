//! The way from a device to a file, while the model goes on.
//!
//! Values are copied to one of a few host buffers, and wait there until their step is known to be sound. The root's
//! writing thread then gets them: a lone rank's buffers themselves, or else each rank's part, which the main thread
//! gathers, since it alone calls MPI. With several ranks, all make the same calls and have the same buffers free.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use crate::backend::{Device, Download, HostBuffer};
use crate::error::{Error, Result};
use crate::parallel::Communicator;

/// What a task is given.
pub enum Parts<'a> {
    /// The buffer of the only rank.
    Whole(&'a [f64]),
    /// What each rank has picked from its buffer.
    OfRanks(Vec<&'a [f64]>),
}

/// What the writing thread does with its files.
pub type Task<Files> = Box<dyn FnOnce(&mut Files, Parts) -> Result<()> + Send>;

/// How one of several ranks takes its part for a task from its buffer.
pub type Pick = Box<dyn FnOnce(&[f64]) -> Vec<f64>>;

pub struct Shipment<Files> {
    pub pick: Pick,
    pub task: Task<Files>,
}

impl<Files> Shipment<Files> {
    pub fn without_values(task: impl FnOnce(&mut Files) -> Result<()> + Send + 'static) -> Self {
        Self { pick: Box::new(|_| Vec::new()), task: Box::new(|files, _| task(files)) }
    }
}

/// A buffer that goes back to the conveyor when its last reader drops it.
struct Loan {
    buffer: Option<HostBuffer>,
    lender: Option<Sender<HostBuffer>>,
}

impl Loan {
    fn values(&self) -> &[f64] {
        self.buffer.as_ref().map_or(&[], HostBuffer::values)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let (Some(buffer), Some(lender)) = (self.buffer.take(), &self.lender) {
            let _ = lender.send(buffer);
        }
    }
}

pub enum Values {
    /// In one of the conveyor's buffers.
    Arriving(Download),
    Ready(Vec<f64>),
}

enum Delivery {
    Lent(Arc<Loan>),
    Gathered(Vec<Vec<f64>>),
}

/// How much a conveyor holds.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub buffers: usize,
    pub values_per_buffer: usize,
    /// Gathered shipments that may be with the writer.
    pub gathered: usize,
}

pub struct Conveyor<Files> {
    /// Dropped first, which ends the thread.
    to_writer: Option<Sender<(Task<Files>, Delivery)>>,
    writer: Option<JoinHandle<()>>,
    /// Tasks that the writer has not reported done.
    with_writer: usize,
    done: Receiver<()>,
    failure: Arc<OnceLock<Error>>,
    capacity: Capacity,
    buffers_made: usize,
    free: (Sender<HostBuffer>, Receiver<HostBuffer>),
    /// Each with its step.
    held: VecDeque<(u64, Values, Vec<Shipment<Files>>)>,
    /// The last step that may reach a file.
    sound: Option<u64>,
    ungathered: VecDeque<(u64, Arc<Loan>, Shipment<Files>)>,
    world: Communicator,
}

impl<Files: Send + 'static> Conveyor<Files> {
    /// `files` are the root's.
    pub fn new(files: Option<Files>, capacity: Capacity, world: &Communicator) -> Self {
        let ((to_writer, tasks), (report, done), failure) = (channel(), channel(), Arc::new(OnceLock::new()));
        let for_writer = failure.clone();
        Self {
            to_writer: Some(to_writer),
            writer: files.map(|files| std::thread::spawn(move || write(files, tasks, &report, &for_writer))),
            with_writer: 0,
            done,
            failure,
            capacity,
            buffers_made: 0,
            free: channel(),
            held: VecDeque::new(),
            sound: None,
            ungathered: VecDeque::new(),
            world: world.clone(),
        }
    }

    /// Makes up to so many buffers now, since pinning memory takes time.
    pub fn reserve(&mut self, device: &Device, buffers: usize) {
        while self.buffers_made < buffers.min(self.capacity.buffers) {
            self.buffers_made += 1;
            self.free
                .0
                .send(device.host_buffer(self.capacity.values_per_buffer))
                .expect("the conveyor holds both ends");
        }
    }

    pub fn free_buffer(&mut self, device: &Device) -> Option<Download> {
        let buffer = self.free.1.try_recv().ok().or_else(|| {
            self.reserve(device, self.buffers_made + 1);
            self.free.1.try_recv().ok()
        });
        buffer.map(Download::into)
    }

    /// Some buffer must hold values of a sound step, or none. Collective.
    pub fn await_buffer(&mut self, device: &mut Device) -> Result<Download> {
        loop {
            if let Some(download) = self.free_buffer(device) {
                return Ok(download);
            }
            self.release(device)?;
            if !self.gather_one(device) {
                let buffer = device.wait_for(|| self.free.1.recv()).expect("the conveyor holds both ends");
                return Ok(Download::into(buffer));
            }
        }
    }

    pub fn load(&mut self, step: u64, values: Values, shipments: Vec<Shipment<Files>>) {
        self.held.push_back((step, values, shipments));
    }

    /// A task that needs no values, in its turn.
    pub fn load_task(&mut self, step: u64, task: impl FnOnce(&mut Files) -> Result<()> + Send + 'static) {
        self.load(step, Values::Ready(Vec::new()), vec![Shipment::without_values(task)]);
    }

    /// A task that the root alone gives, at once.
    pub fn tell_writer(&mut self, task: impl FnOnce(&mut Files) -> Result<()> + Send + 'static) {
        self.hand_over(Shipment::without_values(task).task, Delivery::Gathered(Vec::new()));
    }

    /// Lets all up to this step reach its file.
    pub fn trust(&mut self, step: u64) {
        self.sound = Some(step);
    }

    /// Moves on what it can without waiting for the writer. Collective.
    pub fn advance(&mut self, device: &mut Device) -> Result<()> {
        self.release(device)?;
        while !self.ungathered.is_empty() {
            let room = self.capacity.gathered.saturating_sub(self.count_done());
            match self.world.broadcast(0, vec![room])[0] {
                0 => break,
                room => (0..room).for_each(|_| _ = self.gather_one(device)),
            }
        }
        Ok(())
    }

    /// Gives the writer all that is sound, up to a step. Collective.
    pub fn hand_over_up_to(&mut self, device: &mut Device, last: u64) -> Result<()> {
        self.release(device)?;
        while self.ungathered.front().is_some_and(|(step, ..)| *step <= last) && self.gather_one(device) {}
        Ok(())
    }

    /// Waits until all that is sound is written, and tells every rank of a failure. Collective.
    pub fn drain(&mut self, device: &mut Device) -> Result<()> {
        self.hand_over_up_to(device, u64::MAX)?;
        self.await_writer(device, 0);
        self.world.agree(self.failure().map_or(Ok(()), Err))
    }

    /// Drops all that the writer does not have yet.
    pub fn abandon(&mut self) {
        self.held.clear();
        self.ungathered.clear();
    }

    /// Why writing has failed, known on the root alone.
    pub fn failure(&self) -> Option<Error> {
        self.failure.get().cloned()
    }

    /// What a failed device has copied goes no further. Collective.
    fn release(&mut self, device: &mut Device) -> Result<()> {
        while let Some((step, values, shipments)) =
            self.held.pop_front_if(|(step, ..)| Some(*step) <= self.sound)
        {
            let loan = Arc::new(match values {
                Values::Arriving(download) => {
                    Loan { buffer: Some(device.complete(download)), lender: Some(self.free.0.clone()) }
                }
                Values::Ready(values) => Loan { buffer: Some(values.into()), lender: None },
            });
            self.world.agree(device.failure().map_or(Ok(()), Err))?;
            for shipment in shipments {
                match self.world.size() {
                    1 => self.hand_over(shipment.task, Delivery::Lent(loan.clone())),
                    _ => self.ungathered.push_back((step, loan.clone(), shipment)),
                }
            }
        }
        Ok(())
    }

    /// False if there is nothing to gather. Collective.
    fn gather_one(&mut self, device: &mut Device) -> bool {
        let Some((_, loan, Shipment { pick, task })) = self.ungathered.pop_front() else { return false };
        self.await_writer(device, self.capacity.gathered - 1);
        let parts = self.world.gather(pick(loan.values()));
        if self.world.is_root() {
            self.hand_over(task, Delivery::Gathered(parts));
        }
        true
    }

    fn hand_over(&mut self, task: Task<Files>, delivery: Delivery) {
        self.with_writer = self.count_done() + 1;
        let sent = self.to_writer.as_ref().map(|writer| writer.send((task, delivery)).is_ok());
        assert_eq!(sent, Some(true), "the writing thread outlives its work");
    }

    /// Returns the tasks that are not done.
    fn count_done(&mut self) -> usize {
        self.with_writer -= self.done.try_iter().count();
        self.with_writer
    }

    fn await_writer(&mut self, device: &mut Device, most_left: usize) {
        while self.count_done() > most_left {
            device.wait_for(|| self.done.recv()).expect("the writing thread outlives its work");
            self.with_writer -= 1;
        }
    }
}

impl<Files> Drop for Conveyor<Files> {
    fn drop(&mut self) {
        self.to_writer = None;
        // A thread that panicked has already said so.
        self.writer.take().map(JoinHandle::join);
    }
}

/// After a failure it closes the files and still empties the queue, so that nothing waits for it in vain.
fn write<Files>(
    files: Files,
    tasks: Receiver<(Task<Files>, Delivery)>,
    report: &Sender<()>,
    failure: &OnceLock<Error>,
) {
    let mut files = Some(files);
    for (task, delivery) in tasks {
        let parts = match &delivery {
            Delivery::Lent(loan) => Parts::Whole(loan.values()),
            Delivery::Gathered(parts) => Parts::OfRanks(parts.iter().map(Vec::as_slice).collect()),
        };
        if let Some(Err(error)) = files.as_mut().map(|files| task(files, parts)) {
            files = None;
            let _ = failure.set(error);
        }
        drop(delivery);
        let _ = report.send(());
    }
}
