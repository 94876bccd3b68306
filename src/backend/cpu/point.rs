//! Runs a point kernel on a CPU. Lanes are adjacent levels, and those past the last repeat it.
//!
//! The raw accesses here are in bounds because the checker has passed its handles.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::isa::Isa;
use super::simd::{InDouble, Job, Simd};
use super::view::{Member, ROWS_AHEAD, View, lane_numbers, lanes_of};
use crate::kernel::{
    Field, FreePoint, Gather, Int, Integers, Mask, Place, Point, PointKernel, Surface, Table, tagged_place,
};

/// A point kernel whose type is forgotten.
pub trait PointBody: Send + Sync {
    /// # Safety
    /// That of [`Job::run`].
    unsafe fn points(&self, isa: Isa, job: &Points);
}

impl<K: PointKernel> PointBody for K {
    unsafe fn points(&self, isa: Isa, job: &Points) {
        // SAFETY: the caller's promise.
        unsafe { isa.run(job, self) }
    }
}

impl<K: PointKernel> PointBody for InDouble<K> {
    unsafe fn points(&self, isa: Isa, job: &Points) {
        // SAFETY: the caller's promise.
        unsafe { isa.run_in_double(job, self) }
    }
}

/// Some vectors of levels, numbered from the top and then by row.
pub struct Points<'a> {
    pub arena: *mut u8,
    pub alarm: &'a AtomicU64,
    pub lanes: usize,
    pub rows: usize,
    pub levels: usize,
    pub tracers: usize,
    pub items: Range<usize>,
}

impl<K: PointKernel> Job<K> for Points<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &K) {
        self.each::<V, false>(kernel);
    }
}

impl<K: PointKernel> Job<InDouble<K>> for Points<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &InDouble<K>) {
        self.each::<V, true>(&kernel.0);
    }
}

impl Points<'_> {
    #[inline(always)]
    fn each<V: Simd, const MIXED: bool>(&self, kernel: &impl PointKernel) {
        let Self { arena, alarm, lanes, rows, levels, tracers, ref items } = *self;
        let view = View::<V, MIXED>::new(arena, lanes);
        for vector in items.start / rows.max(1)..items.end.div_ceil(rows.max(1)) {
            for row in items.start.saturating_sub(vector * rows)..rows.min(items.end - vector * rows) {
                kernel.point(CpuPoint {
                    view,
                    alarm,
                    top: vector * V::LANES,
                    row,
                    levels,
                    tracers,
                    tracer: 0,
                });
            }
        }
    }
}

#[derive(Clone, Copy)]
struct CpuPoint<'a, V, const MIXED: bool> {
    view: View<V, MIXED>,
    alarm: &'a AtomicU64,
    /// The first lane's level.
    top: usize,
    row: usize,
    levels: usize,
    tracers: usize,
    tracer: usize,
}

impl<V: Simd, const MIXED: bool> CpuPoint<'_, V, MIXED> {
    #[inline(always)]
    fn member(self, place: Place) -> Member<V, MIXED> {
        self.view.member(place, self.tracer)
    }

    /// The index of the first lane's value.
    #[inline(always)]
    fn here(self, place: Place) -> usize {
        let here = self.view.index(place.rows as usize, self.row, self.top);
        self.member(place).prefetch(here + ROWS_AHEAD / 4 * self.view.lanes());
        here
    }
}

impl<V: Simd, const MIXED: bool> Point for CpuPoint<'_, V, MIXED> {
    type R = V;

    #[inline(always)]
    fn load(self, field: Field) -> V {
        // SAFETY: see the head of this file, here and below.
        unsafe { self.member(field.0).load(self.here(field.0)) }
    }

    #[inline(always)]
    fn store(self, field: Field, value: V) {
        // SAFETY: as above. Each point writes its own row.
        unsafe { self.member(field.0).store(self.here(field.0), value) }
    }

    #[inline(always)]
    fn surface(self, surface: Surface) -> V {
        // SAFETY: as above.
        unsafe { self.member(surface.0).broadcast(self.row) }
    }

    #[inline(always)]
    fn table(self, table: Table) -> V {
        // SAFETY: as above.
        unsafe { self.member(table.0).load(self.top) }
    }
}

impl<V: Simd, const MIXED: bool> Gather for CpuPoint<'_, V, MIXED> {
    #[inline(always)]
    fn index(self) -> Int<V> {
        (lane_numbers() + self.top as i32).min(self.levels as i32 - 1)
    }

    #[inline(always)]
    fn row(self) -> Int<V> {
        Int::from(self.row as i32)
    }

    #[inline(always)]
    fn integer(self, integers: Integers) -> Int<V> {
        // SAFETY: as above.
        Int::from(unsafe { *self.view.integers(integers.0).add(self.row) })
    }

    #[inline(always)]
    fn gather(self, field: Field, row: Int<V>, level: Int<V>) -> V {
        // SAFETY: as above.
        unsafe { self.member(field.0).gather(row, level) }
    }

    #[inline(always)]
    fn gather_here(self, field: Field, row: Int<V>) -> V {
        // SAFETY: as above.
        unsafe { self.member(field.0).gather_levels(self.top, row) }
    }

    #[inline(always)]
    fn gather_surface(self, surface: Surface, row: Int<V>) -> V {
        // SAFETY: as above.
        unsafe { self.member(surface.0).gather_surface(row) }
    }

    #[inline(always)]
    fn gather_integer(self, integers: Integers, row: Int<V>) -> Int<V> {
        // SAFETY: as above.
        unsafe { self.view.gather_integer(integers.0, row) }
    }
}

impl<V: Simd, const MIXED: bool> FreePoint for CpuPoint<'_, V, MIXED> {
    #[inline(always)]
    fn tracers(self) -> impl Iterator<Item = Self> {
        (0..self.tracers).map(move |tracer| Self { tracer, ..self })
    }

    #[inline(always)]
    fn alarm_about(self, code: u16, number: Int<V>, condition: Mask<V>) {
        let (numbers, raised) = (lanes_of(number), V::bits(condition.0));
        for lane in (0..V::LANES).filter(|lane| raised >> lane & 1 == 1) {
            self.alarm.fetch_min(tagged_place(code.into(), numbers[lane] as u64, 0), Ordering::Relaxed);
        }
    }
}
