//! The CPU backend: SIMD chosen at run time, and a pool of threads.
#![allow(unsafe_code)]

mod arena;
mod chunk;
mod column;
mod element;
mod isa;
mod lanes;
mod lookahead;
mod node;
mod number;
mod point;
mod pool;
mod reduce;
mod schedule;
mod simd;
mod sort;
mod stage;
mod thread_memory;
mod transfer;
mod view;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use super::Launch;
use super::ids::{ACCOUNTS, NO_ALARM};
use super::interface::Backend;
use super::program::Work;
use super::transfer::Transfer;
use super::workload::Workload;
use crate::error::{Error, Result};
use crate::kernel::{Code, Field, Place, Space, Totals, Usage};
use crate::numerics::WindowSum;
use crate::parallel::{Courier, Packed};
use arena::Arena;
use chunk::Division;
pub(super) use column::ColumnBody;
pub(super) use isa::Isa;
pub use lanes::Lanes;
pub(super) use point::PointBody;
use pool::Pool;
use reduce::Reducer;
use schedule::Schedule;
pub(super) use schedule::{LARGEST_TILE, plan};
pub(super) use simd::InDouble;
pub(super) use stage::StageBody;
use thread_memory::{ThreadMemory, claim_stack};
use transfer::{pack, unpack};

pub(super) struct CpuBackend {
    workload: Rc<Workload>,
    schedule: Schedule,
    cores: Cores,
    /// Arenas, since a copy between ranks pins each page, and huge pages are few.
    outgoing: Arena,
    incoming: Arena,
    totals: Totals,
    group_sums: Vec<WindowSum>,
    receipt: (u64, Option<Totals>),
    accounts: [f64; ACCOUNTS],
    /// The account that is being charged, and since when.
    charged: (usize, Instant),
    origin: Instant,
    stamps: Vec<f64>,
}

/// What runs kernels, apart from the message buffers that MPI holds meanwhile.
struct Cores {
    isa: Isa,
    pool: Pool,
    arena: Arena,
    /// The memory of each thread in turn.
    scratch: Arena,
    own: ThreadMemory,
    alarm: AtomicU64,
}

impl CpuBackend {
    pub fn new(workload: &Rc<Workload>, isa: Isa, threads: usize) -> Result<Self> {
        let (program, lanes) = (&workload.program, isa.lanes());
        assert_eq!(program.shape.lanes, lanes, "the program is laid out for other hardware");
        // The schedule's offsets are 32 bits wide.
        if program.shape.rows(Space::Nodes).max(program.shape.rows(Space::Slots)) * lanes > u32::MAX as usize
        {
            return Err(Error::input("one rank's share of the mesh has too many nodes; use more ranks"));
        }

        claim_stack();
        let own = ThreadMemory::new(program);
        let scratch = own.allocate(threads, &program.shape)?;
        let pool =
            Pool::new(threads).map_err(|why| Error::run(format!("cannot start {threads} threads: {why}")))?;
        let arena = Arena::new(program.bytes())?;
        let [outgoing, incoming] = workload.mailbox_lengths().map(|words| Arena::new(8 * words));
        Ok(Self {
            workload: workload.clone(),
            schedule: Schedule::new(&workload.plan, lanes, program.shape.precision),
            cores: Cores { isa, pool, arena, scratch, own, alarm: AtomicU64::new(NO_ALARM) },
            outgoing: outgoing?,
            incoming: incoming?,
            totals: Totals::new(program.totals),
            group_sums: vec![WindowSum::default(); program.group_sums],
            receipt: (NO_ALARM, None),
            accounts: [0.0; ACCOUNTS],
            charged: (0, Instant::now()),
            origin: Instant::now(),
            stamps: Vec::new(),
        })
    }
}

impl Cores {
    /// Shares out `items`; `work` gets the arena, its thread's scratch, and a piece of the range.
    fn each(
        &mut self,
        items: Range<usize>,
        chore: Option<&mut dyn FnMut()>,
        work: impl Fn(*mut u8, *mut u8, &AtomicU64, Range<usize>) + Sync,
    ) {
        let (arena, scratch) = (&self.arena.start(), &self.scratch.start());
        let Self { own, alarm, pool, .. } = self;
        let on_thread = |thread: usize, piece| {
            let (arena, scratch) = (*arena, *scratch);
            work(arena.0, scratch.0.wrapping_add(thread * own.length), alarm, piece);
        };
        pool.share_out_with(items, on_thread, chore);
    }

    fn tiles(
        &mut self,
        workload: &Workload,
        schedule: &Schedule,
        body: &dyn StageBody,
        usage: &Usage,
        tiles: Range<usize>,
        chore: Option<&mut dyn FnMut()>,
    ) {
        let (isa, memory, plan) = (self.isa, &*workload.program, &*workload.plan);
        self.each(Division::new(usage, isa.lanes()).items(tiles), chore, |arena, scratch, _, items| {
            // SAFETY: work items write disjoint slots, cells and nodes, and no item reads what another writes.
            unsafe { body.tiles(isa, &stage::Tiles { memory, plan, schedule, usage, arena, scratch, items }) }
        });
    }

    fn rim(&mut self, workload: &Workload, body: &dyn StageBody, usage: &Usage) {
        let (isa, memory, plan) = (self.isa, &*workload.program, &*workload.plan);
        let items = Division::new(usage, isa.lanes()).chunks * workload.plan.tiling.rim_nodes();
        self.each(0..items, None, |arena, _, _, items| {
            // SAFETY: each item is one chunk of one node.
            unsafe { body.rim(isa, &stage::Rim { memory, plan, usage, arena, items }) }
        });
    }

    fn points(&mut self, workload: &Workload, code: &Code, body: &dyn PointBody) {
        let (isa, shape, levels) = (self.isa, &workload.program.shape, code.levels);
        let (rows, tracers) = (workload.rows_in_use(code.space()), shape.tracers);
        let (lanes, vector) = (shape.lanes, isa.lanes_in(code.precision));
        self.each(0..rows * levels.next_multiple_of(lanes) / vector, None, |arena, _, alarm, items| {
            // SAFETY: points write their own rows, and gather from no array that is written.
            unsafe { body.points(isa, &point::Points { arena, alarm, lanes, rows, levels, tracers, items }) }
        });
    }

    fn reducer<'a>(&'a mut self, workload: &'a Workload) -> (Reducer<'a>, &'a mut Pool) {
        (
            Reducer { arena: self.arena.values(), node_ids: &workload.node_ids, memory: &workload.program },
            &mut self.pool,
        )
    }

    fn columns(&mut self, workload: &Workload, code: &Code, body: &dyn ColumnBody, usage: &Usage) {
        let (isa, space, profiles_at) = (self.isa, code.space(), self.own.profiles_at);
        let (shape, node_ids) = (&workload.program.shape, workload.node_ids.as_slice());
        self.each(
            0..shape.own_rows(space).div_ceil(isa.lanes_in(code.precision)),
            None,
            |arena, scratch, alarm, teams| {
                let scratch = scratch.wrapping_add(profiles_at);
                // SAFETY: teams write their own rows, and gather from no array that is written.
                unsafe {
                    body.columns(
                        isa,
                        &column::Columns { shape, space, usage, node_ids, arena, scratch, alarm, teams },
                    )
                }
            },
        );
    }
}

impl Backend for CpuBackend {
    fn run(&mut self, launch: Launch, courier: &mut Courier) {
        let Self { workload, schedule, cores, outgoing, incoming, totals, group_sums, .. } = self;
        let (task, exchange) = (&workload.program.tasks[launch.0], &workload.exchanges[launch.0]);
        let (usage, tiling) = (&task.usage, &workload.plan.tiling);
        let stage = match &task.work {
            Work::Column(code, body) => return cores.columns(workload, code, body.as_ref(), usage),
            Work::Point(code, body) => return cores.points(workload, code, body.as_ref()),
            Work::Reduction(reduction) => {
                let (reducer, pool) = cores.reducer(workload);
                return reducer.run(reduction, pool, totals);
            }
            Work::Sums(sums) => {
                let (reducer, pool) = cores.reducer(workload);
                return reducer.group_sums(sums, pool, group_sums);
            }
            &Work::Sorting(sorting) => {
                let (count, lanes) = (workload.enrolled.get(), workload.program.shape.lanes);
                return sort::sort(sorting, cores.arena.values(), count, lanes);
            }
            Work::Stage(_, body) => Some(body.as_ref()),
            Work::Exchange(_) => None,
        };
        let tiles = |cores: &mut Cores, tiles, chore: Option<&mut dyn FnMut()>| {
            stage.map(|body| cores.tiles(workload, schedule, body, usage, tiles, chore))
        };
        let (outgoing, incoming) = (outgoing.values(), incoming.values());
        tiles(cores, 0..tiling.border_tiles, None);
        exchange.packs.iter().for_each(|transfer| pack(workload, transfer, cores.arena.values(), outgoing));
        courier.exchange(Packed::new(outgoing, incoming), &exchange.messages, &mut (), |nudge| {
            tiles(cores, tiling.border_tiles..tiling.tiles.len(), nudge);
        });
        exchange
            .unpacks
            .iter()
            .for_each(|transfer| unpack(workload, transfer, cores.arena.values(), incoming));
        if let Some(body) = stage.filter(|_| usage.parts > 0) {
            cores.rim(workload, body, usage);
        }
    }

    fn write(&mut self, place: Place, bytes: &[u8]) {
        self.cores.arena.values()[place.offset * place.precision.bytes()..][..bytes.len()]
            .copy_from_slice(bytes);
    }

    fn read(&mut self, place: Place, bytes: &mut [u8]) {
        bytes.copy_from_slice(
            &self.cores.arena.values()[place.offset * place.precision.bytes()..][..bytes.len()],
        );
    }

    fn write_field(&mut self, field: Field, values: &[f64]) {
        let transfer = Transfer::field(field, &self.workload.program);
        unpack(&self.workload, &transfer, self.cores.arena.values(), values);
    }

    fn read_field(&mut self, transfer: &Transfer, values: &mut [f64]) {
        pack(&self.workload, transfer, self.cores.arena.values(), values);
    }

    fn totals(&mut self) -> Totals {
        self.totals.clone()
    }

    fn group_sums(&mut self, sums: &mut [WindowSum]) {
        sums.copy_from_slice(&self.group_sums);
    }

    fn poison(&mut self) {
        let program = &self.workload.program;
        let slots = &mut self.cores.arena.values()[program.shape.precision.words(program.parts_offset())..];
        [slots, self.outgoing.values(), self.incoming.values()]
            .into_iter()
            .for_each(|buffer| buffer.fill(u64::MAX));
    }

    fn request_receipt(&mut self, with_totals: bool) {
        let alarm = std::mem::replace(self.cores.alarm.get_mut(), NO_ALARM);
        self.receipt = (alarm, with_totals.then(|| self.totals.clone()));
    }

    fn receipt(&mut self) -> (u64, Option<Totals>) {
        std::mem::replace(&mut self.receipt, (NO_ALARM, None))
    }

    fn charge(&mut self, account: usize) {
        let now = Instant::now();
        let (earlier, since) = std::mem::replace(&mut self.charged, (account, now));
        self.accounts[earlier] += (now - since).as_secs_f64();
    }

    fn take_accounts(&mut self) -> [f64; ACCOUNTS] {
        std::mem::take(&mut self.accounts)
    }

    fn stamp(&mut self) {
        self.stamps.push(self.origin.elapsed().as_secs_f64());
    }

    fn take_stamps(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.stamps)
    }

    fn copy_bandwidth(&mut self) -> f64 {
        const BLOCK: usize = 1 << 16;
        const BLOCKS: usize = 256;
        let source = vec![1.0f64; BLOCKS * BLOCK];
        let target: Vec<_> = (0..BLOCKS).map(|_| std::sync::Mutex::new(vec![2.0; BLOCK])).collect();
        let mut copy = || {
            let start = Instant::now();
            self.cores.pool.share_out(0..BLOCKS, |_, blocks| {
                for block in blocks {
                    let mut target = target[block].lock().expect("a panic ends the process");
                    target.copy_from_slice(std::hint::black_box(&source[block * BLOCK..][..BLOCK]));
                }
            });
            2.0 * size_of_val(source.as_slice()) as f64 / start.elapsed().as_secs_f64()
        };
        (0..5).map(|_| copy()).fold(0.0, f64::max)
    }
}
