//! Runs a column kernel on a CPU. Lanes are adjacent columns, so sweeps are as wide as the rest.
//!
//! The raw accesses here are in bounds because the checker has passed its handles and level
//! ranges, and rows are padded to whole teams.

use super::gather;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::isa::Isa;
use super::simd::{Job, Simd, prefetch};
use crate::backend::ids::FOREIGN;
use crate::backend::shape::Shape;
use crate::kernel::{
    Column, ColumnKernel, Field, Gather, Int, Integers, Level, Mask, Place, Point, Profile, Space, Surface,
    Table, Usage, tagged_place,
};

/// How many teams ahead a field is prefetched. Each chunk of levels is a stream of its own, and
/// there are too many for the hardware to follow.
const TEAMS_AHEAD: usize = 2;

/// A column kernel whose type is forgotten.
pub trait ColumnBody: Send + Sync {
    /// # Safety
    /// That of [`Job::run`].
    unsafe fn columns(&self, isa: Isa, job: &Columns);
}

impl<K: ColumnKernel> ColumnBody for K {
    unsafe fn columns(&self, isa: Isa, job: &Columns) {
        // SAFETY: the caller's promise.
        unsafe { isa.run(job, self) }
    }
}

/// Some teams, each of one column a lane.
pub struct Columns<'a> {
    pub shape: &'a Shape,
    /// What the kernel runs over.
    pub space: Space,
    pub usage: &'a Usage,
    pub node_ids: &'a [u64],
    pub arena: *mut f64,
    /// This thread's room for the kernel's profiles.
    pub scratch: *mut f64,
    pub alarm: &'a AtomicU64,
    pub teams: Range<usize>,
}

impl<K: ColumnKernel> Job<K> for Columns<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &K) {
        let (shape, flag) = (self.shape, &Cell::new(false));
        for team in self.teams.clone() {
            kernel.column(CpuColumn::<V> {
                job: self,
                flag,
                arena: self.arena,
                profiles: self.scratch.wrapping_add(Profile::MARGIN * V::LANES),
                row: team * V::LANES,
                chunk_length: shape.rows(self.space) * V::LANES,
                depth: self.usage.levels,
                profile_levels: self.usage.profile_levels,
                tracer: 0,
                lanes: PhantomData,
            });
        }
    }
}

impl Columns<'_> {
    /// Bit i of `lanes` stands for the row i past the first. Rows that are only padding have no id.
    #[cold]
    fn raise_alarm(&self, code: usize, first_row: usize, lanes: u32, level: isize) {
        for (lane, id) in self.node_ids[first_row..].iter().take(u32::BITS as usize).enumerate() {
            if lanes >> lane & 1 == 1 {
                let word = tagged_place(code as u64, id & !FOREIGN, level as usize);
                self.alarm.fetch_min(word, Ordering::Relaxed);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct CpuColumn<'a, V> {
    job: &'a Columns<'a>,
    flag: &'a Cell<bool>,
    arena: *mut f64,
    /// Level 0 of the first profile.
    profiles: *mut f64,
    /// The first lane's row.
    row: usize,
    chunk_length: usize,
    depth: usize,
    profile_levels: usize,
    tracer: usize,
    lanes: PhantomData<V>,
}

impl<V: Simd> CpuColumn<'_, V> {
    #[inline(always)]
    fn start_of(self, place: Place) -> *mut f64 {
        self.arena.wrapping_add(place.of_tracer(self.tracer))
    }

    #[inline(always)]
    fn field_at(self, field: Field, level: usize) -> *mut f64 {
        let within = level / V::LANES * self.chunk_length + self.row * V::LANES + level % V::LANES;
        self.start_of(field.0).wrapping_add(within)
    }

    #[inline(always)]
    fn profile_at(self, profile: Profile, level: isize) -> *mut f64 {
        let start = self.profiles.wrapping_add(profile.0 * Profile::length(self.profile_levels) * V::LANES);
        start.wrapping_offset(level * V::LANES as isize)
    }

    #[inline(always)]
    fn integers_at(self, integers: Integers) -> *mut i32 {
        self.arena.wrapping_add(integers.0.offset).cast()
    }

    #[inline(always)]
    fn surface_at(self, surface: Surface) -> *mut f64 {
        self.arena.wrapping_add(surface.0.of_tracer(self.tracer) + self.row)
    }
}

impl<'a, V: Simd> Column for CpuColumn<'a, V> {
    type R = V;
    type Level = CpuLevel<'a, V>;

    #[inline(always)]
    fn depth(self) -> isize {
        self.depth as isize
    }

    #[inline(always)]
    fn surface(self, surface: Surface) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.surface_at(surface)) }
    }

    #[inline(always)]
    fn levels(self, range: Range<isize>) -> impl Iterator<Item = Self::Level> {
        self.downward(range)
    }

    #[inline(always)]
    fn downward(self, range: Range<isize>) -> impl Iterator<Item = Self::Level> {
        range.map(move |k| CpuLevel { column: self, k })
    }

    #[inline(always)]
    fn upward(self, range: Range<isize>) -> impl Iterator<Item = Self::Level> {
        range.rev().map(move |k| CpuLevel { column: self, k })
    }

    #[inline(always)]
    fn while_flagged(self) -> impl Iterator<Item = ()> {
        std::iter::from_fn(
            #[inline(always)]
            move || self.flag.take().then_some(()),
        )
    }

    #[inline(always)]
    fn tracers(self) -> impl Iterator<Item = Self> {
        (0..self.job.shape.tracers).map(move |tracer| Self { tracer, ..self })
    }
}

#[derive(Clone, Copy)]
struct CpuLevel<'a, V> {
    column: CpuColumn<'a, V>,
    k: isize,
}

impl<V: Simd> CpuLevel<'_, V> {
    /// This level of a field. The levels of a chunk between them prefetch a later team's share of it.
    #[inline(always)]
    fn streamed(self, field: Field) -> *mut f64 {
        let (place, lane) = (self.column.field_at(field, self.k as usize), self.k as usize % V::LANES);
        prefetch(place.wrapping_add((TEAMS_AHEAD * V::LANES + lane) * V::LANES - lane));
        place
    }
}

impl<V: Simd> Point for CpuLevel<'_, V> {
    type R = V;

    #[inline(always)]
    fn load(self, field: Field) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load_strided(self.streamed(field)) }
    }

    #[inline(always)]
    fn store(self, field: Field, value: V) {
        let depth = field.levels();
        // SAFETY: see the head of this file. Each team writes its own rows.
        unsafe {
            value.store_strided(self.streamed(field));
            if self.k as usize == depth - 1 {
                for padding in depth..depth.next_multiple_of(V::LANES) {
                    value.store_strided(self.column.field_at(field, padding));
                }
            }
        }
    }

    #[inline(always)]
    fn surface(self, surface: Surface) -> V {
        self.column.surface(surface)
    }

    #[inline(always)]
    fn table(self, table: Table) -> V {
        // SAFETY: see the head of this file.
        V::lit(unsafe { *self.column.start_of(table.0).offset(self.k) })
    }
}

impl<V: Simd> Gather for CpuLevel<'_, V> {
    #[inline(always)]
    fn index(self) -> Int<V> {
        Int::from(self.k as i32)
    }

    #[inline(always)]
    fn row(self) -> Int<V> {
        gather::lane_numbers() + self.column.row as i32
    }

    #[inline(always)]
    fn integer(self, integers: Integers) -> Int<V> {
        // SAFETY: see the head of this file.
        Int(unsafe { V::load_integers(self.column.integers_at(integers).add(self.column.row)) })
    }

    #[inline(always)]
    fn gather(self, field: Field, row: Int<V>, level: Int<V>) -> V {
        // SAFETY: see the head of this file.
        unsafe { gather::field(self.column.start_of(field.0), field.0, row, level) }
    }

    #[inline(always)]
    fn gather_surface(self, surface: Surface, row: Int<V>) -> V {
        // SAFETY: see the head of this file.
        unsafe { gather::surface(self.column.start_of(surface.0), surface.0, row) }
    }

    #[inline(always)]
    fn gather_integer(self, integers: Integers, row: Int<V>) -> Int<V> {
        // SAFETY: see the head of this file.
        unsafe { gather::integers(self.column.integers_at(integers), integers.0, row) }
    }
}

impl<V: Simd> Level for CpuLevel<'_, V> {
    #[inline(always)]
    fn store_integer(self, integers: Integers, value: Int<V>) {
        // SAFETY: see the head of this file. Each team writes its own rows.
        unsafe { V::store_integers(value.0, self.column.integers_at(integers).add(self.column.row)) }
    }

    #[inline(always)]
    fn load_near(self, field: Field, offset: isize) -> V {
        let level = (self.k + offset).max(0).min(field.levels() as isize - 1);
        // SAFETY: see the head of this file.
        unsafe { V::load_strided(self.column.field_at(field, level as usize)) }
    }

    #[inline(always)]
    fn store_surface(self, surface: Surface, value: V) {
        // SAFETY: see the head of this file. Each team writes its own rows.
        unsafe { value.store(self.column.surface_at(surface)) }
    }

    #[inline(always)]
    fn near(self, profile: Profile, offset: isize) -> V {
        self.fixed(profile, self.k + offset)
    }

    #[inline(always)]
    fn set(self, profile: Profile, value: V) {
        self.set_fixed(profile, self.k, value);
    }

    #[inline(always)]
    fn fixed(self, profile: Profile, level: isize) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.column.profile_at(profile, level)) }
    }

    #[inline(always)]
    fn set_fixed(self, profile: Profile, level: isize, value: V) {
        // SAFETY: see the head of this file.
        unsafe { value.store(self.column.profile_at(profile, level)) }
    }

    #[inline(always)]
    fn at(self, profile: Profile, level: Int<V>) -> V {
        // The level is nearly always this one or next to it, which three loads cover.
        let own = self.k.clamp(1, (self.column.profile_levels as isize - 1).max(1));
        let level = level.max(0).min(self.column.profile_levels as i32);
        if !V::COMPACT && (level.lt(own as i32 - 1) | level.gt(own as i32 + 1)).is_nowhere() {
            let below = level.gt(own as i32).select(self.fixed(profile, own + 1), self.fixed(profile, own));
            return level.lt(own as i32).select(self.fixed(profile, own - 1), below);
        }
        // SAFETY: the level is held within the profile.
        unsafe { V::gather(self.column.profile_at(profile, 0), level.0) }
    }

    #[inline(always)]
    fn flag(self, condition: Mask<V>) {
        self.column.flag.set(self.column.flag.get() | (V::bits(condition.0) != 0));
    }

    #[inline(always)]
    fn alarm(self, code: u16, condition: Mask<V>) {
        let CpuColumn { job, row, tracer, .. } = self.column;
        if V::bits(condition.0) != 0 {
            job.raise_alarm(usize::from(code) + tracer, row, V::bits(condition.0), self.k);
        }
    }
}
