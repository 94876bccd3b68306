//! The CPU backend: SIMD chosen at run time, and a pool of threads.
#![allow(unsafe_code)]

mod arena;
mod column;
mod element;
mod lanes;
mod lookahead;
mod node;
mod pool;
mod schedule;
mod scratch;
mod simd;
mod stage;
mod transfer;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use super::layout::{Backend, FOREIGN, Layout, NO_ALARM, hash_term};
use super::memory::Space;
use super::program::Body;
use super::record::Recording;
use super::transfer::Transfer;
use super::{Field, Launch};
use crate::error::{Error, Result};
use crate::parallel::{Courier, Packed};
use arena::Arena;
pub(super) use column::ColumnBody;
use pool::Pool;
pub use schedule::Schedule;
pub(super) use schedule::plan;
use scratch::Share;
pub(super) use simd::Isa;
use stage::Division;
pub(super) use stage::StageBody;
use transfer::{pack, unpack};

#[cfg(test)]
pub(super) use lanes::Lanes;

pub(super) fn cores_online() -> usize {
    // SAFETY: `sysconf` takes no pointers.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }).unwrap_or(1)
}

pub(super) struct CpuBackend {
    layout: Rc<Layout>,
    schedule: Schedule,
    cores: Cores,
    /// Arenas, since a copy between ranks pins each page, and huge pages are few.
    outgoing: Arena,
    incoming: Arena,
    origin: Instant,
    stamps: Vec<f64>,
}

/// What runs kernels, apart from the message buffers that MPI holds meanwhile.
struct Cores {
    isa: Isa,
    pool: Pool,
    arena: Arena,
    /// A share for each thread.
    scratch: Arena,
    share: Share,
    alarm: AtomicU64,
}

impl CpuBackend {
    pub fn new(layout: &Rc<Layout>, isa: Isa, threads: usize) -> Result<Self> {
        let (program, lanes) = (&layout.program, isa.lanes());
        assert_eq!(program.shape.lanes, lanes, "the program is laid out for other hardware");
        // The schedule's offsets are 32 bits wide.
        if program.shape.rows(Space::Nodes).max(program.shape.rows(Space::Slots)) * lanes > u32::MAX as usize
        {
            return Err(Error::input("one rank's share of the mesh has too many nodes; use more ranks"));
        }

        let share = Share::new(program);
        let scratch = share.allocate(threads, lanes)?;
        let pool =
            Pool::new(threads).map_err(|why| Error::run(format!("cannot start {threads} threads: {why}")))?;
        let arena = Arena::new(program.arena_length())?;
        let [outgoing, incoming] = layout.mailbox_lengths().map(Arena::new);
        Ok(Self {
            layout: layout.clone(),
            schedule: Schedule::new(&layout.plan, lanes),
            cores: Cores { isa, pool, arena, scratch, share, alarm: AtomicU64::new(NO_ALARM) },
            outgoing: outgoing?,
            incoming: incoming?,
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
        work: impl Fn(*mut f64, *mut f64, &AtomicU64, Range<usize>) + Sync,
    ) {
        let (arena, scratch) = (&self.arena.start(), &self.scratch.start());
        let Self { share, alarm, pool, .. } = self;
        pool.share_out(items, |thread, piece| {
            let (arena, scratch) = (*arena, *scratch);
            work(arena.0, scratch.0.wrapping_add(thread * share.length), alarm, piece);
        });
    }

    fn tiles(
        &mut self,
        layout: &Layout,
        schedule: &Schedule,
        body: &dyn StageBody,
        recording: &Recording,
        tiles: Range<usize>,
    ) {
        let isa = self.isa;
        self.each(Division::new(recording, isa.lanes()).items(tiles), |arena, scratch, _, items| {
            // SAFETY: work items write disjoint slots, cells and nodes, and no item reads what another writes.
            unsafe { body.tiles(isa, &stage::Tiles { layout, schedule, recording, arena, scratch, items }) }
        });
    }

    fn rim(&mut self, layout: &Layout, body: &dyn StageBody, recording: &Recording) {
        let isa = self.isa;
        let items = Division::new(recording, isa.lanes()).chunks * layout.plan.tiling.rim_nodes();
        self.each(0..items, |arena, _, _, items| {
            // SAFETY: each item is one chunk of one node.
            unsafe { body.rim(isa, &stage::Rim { layout, recording, arena, items }) }
        });
    }

    fn columns(&mut self, layout: &Layout, body: &dyn ColumnBody) {
        let (isa, profiles_at) = (self.isa, self.share.profiles_at);
        self.each(0..layout.program.shape.nodes.div_ceil(isa.lanes()), |arena, scratch, alarm, teams| {
            let scratch = scratch.wrapping_add(profiles_at);
            // SAFETY: teams keep to their own rows.
            unsafe { body.columns(isa, &column::Columns { layout, arena, scratch, alarm, teams }) }
        });
    }
}

impl Backend for CpuBackend {
    fn run(&mut self, launch: Launch, courier: &mut Courier) {
        let Self { layout, schedule, cores, outgoing, incoming, .. } = self;
        let (kernel, exchange) = (&layout.program.kernels[launch.0], &layout.exchanges[launch.0]);
        let (recording, tiling) = (&kernel.recording, &layout.plan.tiling);
        let body = match &kernel.body {
            Body::Column(body) => return cores.columns(layout, body.as_ref()),
            Body::Stage(body) => body.as_ref(),
        };
        let (outgoing, incoming) = (outgoing.values(), incoming.values());
        cores.tiles(layout, schedule, body, recording, 0..tiling.border_tiles);
        exchange.packs.iter().for_each(|transfer| pack(layout, transfer, cores.arena.values(), outgoing));
        courier.exchange(Packed::new(outgoing, incoming), &exchange.messages, || {
            cores.tiles(layout, schedule, body, recording, tiling.border_tiles..tiling.tiles.len());
        });
        exchange.unpacks.iter().for_each(|transfer| unpack(layout, transfer, cores.arena.values(), incoming));
        if recording.parts > 0 {
            cores.rim(layout, body, recording);
        }
    }

    fn write(&mut self, offset: usize, values: &[f64]) {
        self.cores.arena.values()[offset..][..values.len()].copy_from_slice(values);
    }

    fn read(&mut self, offset: usize, values: &mut [f64]) {
        values.copy_from_slice(&self.cores.arena.values()[offset..][..values.len()]);
    }

    fn write_field(&mut self, field: Field, values: &[f64]) {
        let transfer = Transfer::field(field, &self.layout.program.shape);
        unpack(&self.layout, &transfer, self.cores.arena.values(), values);
    }

    fn read_field(&mut self, field: Field, values: &mut [f64]) {
        let transfer = Transfer::field(field, &self.layout.program.shape);
        pack(&self.layout, &transfer, self.cores.arena.values(), values);
    }

    fn hash(&mut self, field: Field, salt: u64) -> u64 {
        let shape = &self.layout.program.shape;
        let values = &self.cores.arena.values()[field.0.offset..][..shape.length(Space::Nodes)];
        let mut hash = 0u64;
        for (chunk, rows) in values.chunks(shape.rows(Space::Nodes) * shape.lanes).enumerate() {
            let owned =
                rows.chunks(shape.lanes).zip(&self.layout.node_ids).filter(|&(_, id)| id & FOREIGN == 0);
            for (lanes, &id) in owned {
                for (level, &value) in (chunk * shape.lanes..shape.levels).zip(lanes) {
                    hash = hash.wrapping_add(hash_term(salt, id, level, value));
                }
            }
        }
        hash
    }

    fn poison(&mut self) {
        let slots = &mut self.cores.arena.values()[self.layout.program.parts_offset()..];
        [slots, self.outgoing.values(), self.incoming.values()]
            .into_iter()
            .for_each(|buffer| buffer.fill(f64::NAN));
    }

    fn take_alarm(&mut self) -> u64 {
        std::mem::replace(self.cores.alarm.get_mut(), NO_ALARM)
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
