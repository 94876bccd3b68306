//! The GPU backend: recorded kernels, compiled by NVRTC at start-up, on state that stays on the device.
#![allow(unsafe_code)]

mod compiler;
mod driver;
mod gpu;
mod group_sums;
mod kernels;
mod launcher;
mod layout;
mod library;
mod mailbox;
mod printer;
mod profiles;
mod queue;
mod reals;
mod reductions;
mod resident;
mod seating;
mod sort;
mod source;
mod tile_tables;
mod trial;
mod walk;

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use super::ids::{ACCOUNTS, NO_ALARM};
use super::interface::Backend;
use super::settings::{Execution, GpuAwareMpi};
use super::transfer::Transfer;
use super::workload::Workload;
use super::{Launch, Team};
use crate::error::{Error, Result};
use crate::kernel::{Field, Place, Space, Totals};
use crate::numerics::WindowSum;
use crate::parallel::{Communicator, Courier};
use driver::{Buffer, Event, Outcome, failure};
pub use driver::{Pinned, Stream};
pub(super) use gpu::{Gpu, expected_tile_size};
pub use gpu::{Seat, choose_gpu_before_mpi};
pub use kernels::compile_only;
use kernels::{Frame, Kernels};
use launcher::Launcher;
pub use layout::LANES;
pub use library::{has_driver, has_gpu, versions};
use mailbox::Mailbox;
use queue::{Order, Queue};
use resident::{LEDGER_HEAD, Resident};
use tile_tables::TileExtent;
pub(super) use trial::try_device_buffers;

/// Stamps that the device holds before the host must collect them.
const MOST_STAMPS: usize = 1 << 12;

// Fields are dropped in order: the streams wait for their work before its memory and code go.
pub(super) struct GpuBackend {
    stream: Stream,
    mailbox: Mailbox,
    queue: Queue,
    kernels: Kernels,
    resident: Resident,
    workload: Rc<Workload>,
    /// The alarm word and the reductions' results, and whether the latter were asked for.
    receipt: Pinned,
    receipt_has_totals: bool,
    receipt_is_filled: Event,
    sums_of_teams: Vec<WindowSum>,
    stamps: Buffer,
    stamps_on_device: usize,
    stamps_on_host: Vec<u64>,
    /// The first failure.
    outcome: Outcome,
}

impl GpuBackend {
    /// Collective.
    pub fn new(
        workload: &Rc<Workload>,
        gpu: Gpu,
        execution: &Execution,
        ranks: &Communicator,
    ) -> Result<Self> {
        let compiled = kernels::compile(
            &workload.program,
            TileExtent::of(&workload.plan, ranks),
            &gpu,
            execution,
            ranks,
        )?;
        let shape = &workload.program.shape;
        assert_eq!(shape.lanes, LANES, "the program is laid out for other hardware");
        let lengths = workload.program.arrays.iter().filter(|array| array.levels.is_some());
        let longest = lengths
            .map(|array| workload.program.member_length(array))
            .fold(shape.length(Space::Slots), usize::max);
        if longest > u32::MAX as usize {
            return Err(Error::input("one field on one GPU holds at most 2³² values; use more ranks"));
        }
        let stream = Stream::new(false).map_err(failure)?;
        let resident = Resident::new(workload, &stream).map_err(failure)?;
        let is_staged = execution.gpu_aware_mpi != GpuAwareMpi::On;
        Ok(Self {
            mailbox: Mailbox::new(workload.mailbox_lengths(), workload.most_messages(), is_staged)
                .map_err(failure)?,
            queue: Queue::new(),
            kernels: Kernels::load(&compiled, workload, &resident, &gpu, execution, &stream)?,
            receipt: Pinned::new(1 + resident.reductions.words()).map_err(failure)?,
            receipt_has_totals: false,
            receipt_is_filled: Event::new().map_err(failure)?,
            stream,
            resident,
            workload: workload.clone(),
            stamps: Buffer::on_device(8 * MOST_STAMPS).map_err(failure)?,
            sums_of_teams: Vec::new(),
            stamps_on_device: 0,
            stamps_on_host: Vec::new(),
            outcome: Ok(()),
        })
    }

    fn order(&mut self, order: Order) {
        if self.queue.push(order) {
            self.start_work();
        }
    }

    /// Issues what is queued, then does `work`, unless the device has failed.
    fn after_queue(&mut self, work: impl FnOnce(&Self, Launcher) -> Outcome) {
        let launcher = Launcher {
            kernels: &self.kernels,
            workload: &self.workload,
            resident: &self.resident,
            stream: &self.stream,
        };
        let flushed = self.queue.flush(launcher, &self.stamps);
        self.outcome = self.outcome.and(flushed).and_then(|()| work(self, launcher));
    }

    fn collect_stamps(&mut self) {
        let mut stamps = vec![0u64; std::mem::take(&mut self.stamps_on_device)];
        self.after_queue(|this, _| this.stream.download(&this.stamps, 0, &mut stamps));
        self.stamps_on_host.extend(stamps);
    }
}

impl Backend for GpuBackend {
    fn run(&mut self, launch: Launch, courier: &mut Courier) {
        if self.workload.exchanges[launch.0].messages.is_empty() {
            return self.order(Order::Run(launch));
        }
        self.start_work();
        let Self { kernels, workload, resident, stream, mailbox, .. } = self;
        let main = Launcher { kernels, workload, resident, stream };
        let started = mailbox.start(main, launch);
        let exchanged = mailbox.exchange(&workload.exchanges[launch.0].messages, courier);
        let finished = mailbox.finish(main, launch);
        self.outcome = self.outcome.and(started).and(exchanged).and(finished);
    }

    fn write(&mut self, place: Place, bytes: &[u8]) {
        self.after_queue(|this, _| {
            this.stream.upload(&this.resident.arena, place.precision.words(place.offset), bytes)
        });
    }

    fn read(&mut self, place: Place, bytes: &mut [u8]) {
        self.after_queue(|this, _| {
            this.stream.download(&this.resident.arena, place.precision.words(place.offset), bytes)
        });
    }

    fn write_field(&mut self, field: Field, values: &[f64]) {
        self.after_queue(|this, launcher| {
            this.stream.upload(&this.resident.staging, 0, values)?;
            launcher.transfer(&Transfer::field(field, &this.workload.program), &this.resident.staging, true)
        });
    }

    fn read_field(&mut self, transfer: &Transfer, values: &mut [f64]) {
        self.after_queue(|this, launcher| {
            launcher.transfer(transfer, &this.resident.staging, false)?;
            this.stream.download(&this.resident.staging, 0, values)
        });
    }

    fn send_field(&mut self, transfer: &Transfer, to: &mut Pinned, offset: usize) {
        self.after_queue(|this, launcher| {
            launcher.transfer(transfer, &this.resident.staging, false)?;
            this.stream.send(&this.resident.staging, to, offset..offset + transfer.count * transfer.levels)
        });
    }

    fn send(&mut self, from: Place, to: &mut Pinned, range: Range<usize>) {
        self.after_queue(|this, _| this.stream.send_from(&this.resident.arena, from.offset, to, range));
    }

    fn forget_launches(&mut self) {
        self.start_work();
        self.queue.forget_graphs();
    }

    fn start_work(&mut self) {
        self.after_queue(|_, _| Ok(()));
    }

    fn synchronize(&mut self) {
        self.start_work();
        self.outcome = self.outcome.and(self.stream.synchronize());
    }

    fn totals(&mut self) -> Totals {
        let mut results = vec![0; self.resident.reductions.words()];
        self.after_queue(|this, _| this.stream.download(&this.resident.reductions.results, 0, &mut results));
        self.resident.reductions.totals(&results)
    }

    fn group_sums(&mut self, sums: &mut [WindowSum]) {
        let mut room = std::mem::take(&mut self.sums_of_teams);
        self.after_queue(|this, _| {
            this.resident.group_sums.collect(&this.workload.program, &this.stream, &mut room, sums)
        });
        self.sums_of_teams = room;
    }

    fn poison(&mut self) {
        self.after_queue(|this, _| {
            let program = &this.workload.program;
            this.stream
                .poison(&this.resident.arena, program.shape.precision.words(program.parts_offset()))?;
            this.mailbox.poison()
        });
    }

    fn request_receipt(&mut self, with_totals: bool) {
        self.start_work();
        self.receipt_has_totals = with_totals;
        let Self { stream, resident: Resident { alarm, reductions, .. }, receipt, receipt_is_filled, .. } =
            self;
        self.outcome = self.outcome.and_then(|()| {
            stream.send(alarm, receipt, 0..1)?;
            if with_totals {
                stream.send(&reductions.results, receipt, 1..1 + reductions.words())?;
            }
            stream.record(receipt_is_filled)
        });
    }

    fn receipt(&mut self) -> (u64, Option<Totals>) {
        self.start_work();
        self.outcome = self.outcome.and(self.receipt_is_filled.wait());
        let reductions = &self.resident.reductions;
        let words = self.receipt.values(1 + reductions.words());
        if words[0] != NO_ALARM {
            self.outcome = self.outcome.and_then(|()| self.stream.fill(&self.resident.alarm, 0xff));
        }
        (words[0], self.receipt_has_totals.then(|| reductions.totals(&words[1..])))
    }

    fn charge(&mut self, account: usize) {
        self.order(Order::Charge(account));
    }

    fn take_accounts(&mut self) -> [f64; ACCOUNTS] {
        let mut nanoseconds = [0u64; ACCOUNTS];
        self.after_queue(|this, _| {
            this.stream.download(&this.resident.ledger, LEDGER_HEAD, &mut nanoseconds)?;
            this.stream.clear(&this.resident.ledger, LEDGER_HEAD..LEDGER_HEAD + ACCOUNTS)
        });
        nanoseconds.map(|nanoseconds| nanoseconds as f64 * 1e-9)
    }

    fn failure(&self) -> Option<Error> {
        self.outcome.err().map(failure)
    }

    fn stamp(&mut self) {
        if self.stamps_on_device == MOST_STAMPS {
            self.collect_stamps();
        }
        self.stamps_on_device += 1;
        self.order(Order::Stamp(self.stamps_on_device - 1));
    }

    fn take_stamps(&mut self) -> Vec<f64> {
        self.collect_stamps();
        let origin = self.stamps_on_host.first().copied().unwrap_or(0);
        self.stamps_on_host
            .drain(..)
            .map(|nanoseconds| nanoseconds.wrapping_sub(origin) as f64 * 1e-9)
            .collect()
    }

    fn copy_bandwidth(&mut self) -> f64 {
        const BYTES: usize = 512 << 20;
        const COPIES: usize = 8;
        let mut best = 0.0f64;
        self.after_queue(|this, _| {
            let (from, to) = (Buffer::on_device(BYTES)?, Buffer::on_device(BYTES)?);
            this.stream.fill(&from, 0x3f)?;
            for _ in 0..4 {
                this.stream.synchronize()?;
                let start = Instant::now();
                (0..COPIES).try_for_each(|_| this.stream.copy(&from, &to))?;
                this.stream.synchronize()?;
                best = best.max((2 * COPIES * from.bytes) as f64 / start.elapsed().as_secs_f64());
            }
            Ok(())
        });
        best
    }

    fn device_bytes(&self) -> usize {
        self.resident.bytes()
            + self.kernels.tours.iter().map(walk::Tour::bytes).sum::<usize>()
            + self.mailbox.device_bytes()
    }

    fn rim_slots(&self, launch: Launch) -> Option<usize> {
        match self.kernels.loaded[launch.0].as_ref()?.frame {
            Frame::Stage { tour, .. } => Some(self.kernels.tours[tour].rim_slots),
            _ => None,
        }
    }

    fn teams(&self) -> &[Team] {
        &self.kernels.teams
    }

    fn set_team(&mut self, team: usize, size: usize) {
        self.forget_launches();
        self.kernels.teams[team].size = size;
    }
}
