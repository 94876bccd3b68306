//! Runs a column kernel on a CPU. Lanes are adjacent columns, so sweeps are as wide as the rest.
//!
//! The raw accesses here are in bounds because the checker has passed its handles and level
//! ranges, and rows are padded to whole teams.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::isa::Isa;
use super::simd::{InDouble, Job, Simd};
use super::view::{Member, View, lane_numbers};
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

impl<K: ColumnKernel> ColumnBody for InDouble<K> {
    unsafe fn columns(&self, isa: Isa, job: &Columns) {
        // SAFETY: the caller's promise.
        unsafe { isa.run_in_double(job, self) }
    }
}

/// Some teams, each of one column a lane.
pub struct Columns<'a> {
    pub shape: &'a Shape,
    /// What the kernel runs over.
    pub space: Space,
    pub usage: &'a Usage,
    pub node_ids: &'a [u64],
    pub arena: *mut u8,
    /// This thread's room for the kernel's profiles.
    pub scratch: *mut u8,
    pub alarm: &'a AtomicU64,
    pub teams: Range<usize>,
}

impl<K: ColumnKernel> Job<K> for Columns<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &K) {
        self.each::<V, false>(kernel);
    }
}

impl<K: ColumnKernel> Job<InDouble<K>> for Columns<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &InDouble<K>) {
        self.each::<V, true>(&kernel.0);
    }
}

impl Columns<'_> {
    #[inline(always)]
    fn each<V: Simd, const MIXED: bool>(&self, kernel: &impl ColumnKernel) {
        let (shape, flag) = (self.shape, &Cell::new(false));
        for team in self.teams.clone() {
            kernel.column(CpuColumn::<V, MIXED> {
                job: self,
                flag,
                view: View::new(self.arena, shape.lanes),
                profiles: self.scratch.cast::<V::Value>().wrapping_add(Profile::MARGIN * V::LANES),
                row: team * V::LANES,
                rows: shape.rows(self.space),
                depth: self.usage.levels,
                profile_levels: self.usage.profile_levels,
                tracer: 0,
            });
        }
    }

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
struct CpuColumn<'a, V: Simd, const MIXED: bool> {
    job: &'a Columns<'a>,
    flag: &'a Cell<bool>,
    view: View<V, MIXED>,
    /// Level 0 of the first profile.
    profiles: *mut V::Value,
    /// The first lane's row, and those of an array.
    row: usize,
    rows: usize,
    depth: usize,
    profile_levels: usize,
    tracer: usize,
}

impl<V: Simd, const MIXED: bool> CpuColumn<'_, V, MIXED> {
    #[inline(always)]
    fn member(self, place: Place) -> Member<V, MIXED> {
        self.view.member(place, self.tracer)
    }

    /// Of the first lane's value in a field.
    #[inline(always)]
    fn index(self, level: usize) -> usize {
        self.view.index(self.rows, self.row, level)
    }

    #[inline(always)]
    fn profile_at(self, profile: Profile, level: isize) -> *mut V::Value {
        let start = self.profiles.wrapping_add(profile.0 * Profile::length(self.profile_levels) * V::LANES);
        start.wrapping_offset(level * V::LANES as isize)
    }
}

impl<'a, V: Simd, const MIXED: bool> Column for CpuColumn<'a, V, MIXED> {
    type R = V;
    type Level = CpuLevel<'a, V, MIXED>;

    #[inline(always)]
    fn depth(self) -> isize {
        self.depth as isize
    }

    #[inline(always)]
    fn surface(self, surface: Surface) -> V {
        // SAFETY: see the head of this file.
        unsafe { self.member(surface.0).load(self.row) }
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
struct CpuLevel<'a, V: Simd, const MIXED: bool> {
    column: CpuColumn<'a, V, MIXED>,
    k: isize,
}

impl<V: Simd, const MIXED: bool> CpuLevel<'_, V, MIXED> {
    /// This level of a field. The levels of a chunk between them prefetch a later team's share of it.
    #[inline(always)]
    fn streamed(self, field: Field) -> (Member<V, MIXED>, usize) {
        let (member, lanes) = (self.column.member(field.0), self.column.view.lanes());
        let (index, lane) = (self.column.index(self.k as usize), self.k as usize % lanes);
        member.prefetch(index + (TEAMS_AHEAD * V::LANES + lane) * lanes - lane);
        (member, index)
    }
}

impl<V: Simd, const MIXED: bool> Point for CpuLevel<'_, V, MIXED> {
    type R = V;

    #[inline(always)]
    fn load(self, field: Field) -> V {
        let (member, index) = self.streamed(field);
        // SAFETY: see the head of this file.
        unsafe { member.load_across(index) }
    }

    #[inline(always)]
    fn store(self, field: Field, value: V) {
        let (depth, (member, index)) = (field.levels(), self.streamed(field));
        // SAFETY: see the head of this file. Each team writes its own rows.
        unsafe {
            member.store_across(index, value);
            if self.k as usize == depth - 1 {
                for padding in depth..depth.next_multiple_of(self.column.view.lanes()) {
                    member.store_across(self.column.index(padding), value);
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
        unsafe { self.column.member(table.0).broadcast(self.k as usize) }
    }
}

impl<V: Simd, const MIXED: bool> Gather for CpuLevel<'_, V, MIXED> {
    #[inline(always)]
    fn index(self) -> Int<V> {
        Int::from(self.k as i32)
    }

    #[inline(always)]
    fn row(self) -> Int<V> {
        lane_numbers() + self.column.row as i32
    }

    #[inline(always)]
    fn integer(self, integers: Integers) -> Int<V> {
        // SAFETY: see the head of this file.
        Int(unsafe { V::load_integers(self.column.view.integers(integers.0).add(self.column.row)) })
    }

    #[inline(always)]
    fn gather(self, field: Field, row: Int<V>, level: Int<V>) -> V {
        // SAFETY: see the head of this file.
        unsafe { self.column.member(field.0).gather(row, level) }
    }

    #[inline(always)]
    fn gather_surface(self, surface: Surface, row: Int<V>) -> V {
        // SAFETY: see the head of this file.
        unsafe { self.column.member(surface.0).gather_surface(row) }
    }

    #[inline(always)]
    fn gather_integer(self, integers: Integers, row: Int<V>) -> Int<V> {
        // SAFETY: see the head of this file.
        unsafe { self.column.view.gather_integer(integers.0, row) }
    }
}

impl<V: Simd, const MIXED: bool> Level for CpuLevel<'_, V, MIXED> {
    #[inline(always)]
    fn load_near(self, field: Field, offset: isize) -> V {
        let level = (self.k + offset).max(0).min(field.levels() as isize - 1);
        // SAFETY: see the head of this file.
        unsafe { self.column.member(field.0).load_across(self.column.index(level as usize)) }
    }

    #[inline(always)]
    fn store_surface(self, surface: Surface, value: V) {
        // SAFETY: see the head of this file. Each team writes its own rows.
        unsafe { self.column.member(surface.0).store(self.column.row, value) }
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
