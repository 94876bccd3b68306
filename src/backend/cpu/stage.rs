//! Runs a stage on a CPU. Lanes are adjacent levels. One tile and one chunk of levels at a time,
//! the parts stay in a scratch array, `[tracer][part][place]`, and each inner node is
//! finished straight after its last element, while its parts are still in the nearest cache.

use std::marker::PhantomData;
use std::ops::Range;

use super::chunk::{Chunk, Division, PLACES};
use super::element::CpuElement;
use super::isa::Isa;
use super::lookahead::{Beats, DISTANCE, Lookahead, prefetch_lines};
use super::node::{CpuNode, InScratch, InSlots};
use super::schedule::{Schedule, Visit};
use super::simd::{Job, Simd};
use crate::backend::memory::Memory;
use crate::halo::Plan;
use crate::kernel::{Stage, Usage};

/// A stage whose type is forgotten.
pub trait StageBody: Send + Sync {
    /// # Safety
    /// That of [`Job::run`], here and below.
    unsafe fn tiles(&self, isa: Isa, job: &Tiles);
    unsafe fn rim(&self, isa: Isa, job: &Rim);
}

impl<K: Stage> StageBody for K {
    unsafe fn tiles(&self, isa: Isa, job: &Tiles) {
        // SAFETY: the caller's promise.
        unsafe { isa.run(job, self) }
    }

    unsafe fn rim(&self, isa: Isa, job: &Rim) {
        // SAFETY: the caller's promise.
        unsafe { isa.run(job, self) }
    }
}

/// The elements and inner nodes of some work items.
pub struct Tiles<'a> {
    pub memory: &'a Memory,
    pub plan: &'a Plan,
    pub schedule: &'a Schedule,
    pub usage: &'a Usage,
    pub arena: *mut u8,
    /// This thread's arrays of parts.
    pub scratch: *mut u8,
    pub items: Range<usize>,
}

/// One chunk of levels of one tile, for a batch of tracers.
struct Item<T> {
    rows: Range<usize>,
    at: Chunk<T>,
    lookahead: Lookahead<T>,
}

impl Tiles<'_> {
    /// Past the last item, the last again. `beats` is the number that an element is expected to give.
    fn item<T: Copy>(&self, item: usize, beats: usize) -> Item<T> {
        let Self { memory, plan, usage, .. } = *self;
        let (tile, chunk, batch) =
            Division::new(usage, memory.shape.lanes).item(item.min(self.items.end - 1), usage.members);
        let (tile, at) =
            (plan.tiling.tiles[tile], Chunk::new(self.memory, usage, self.arena.cast(), chunk, batch));
        Item { rows: tile.element_rows(), at, lookahead: Lookahead::new(memory, usage, at, beats) }
    }

    /// The tables of the element in this row, which the fields push out of the cache between chunks.
    /// The lengths cover some 9 finished nodes. Its visit is read here, so a later one is asked for.
    #[inline(always)]
    fn prefetch_tables<T>(&self, at: &Chunk<T>, row: usize) {
        let Schedule { visits, inner_parts } = self.schedule;
        let first_finished = visits[row].finished.start as usize;
        prefetch_lines::<{ size_of::<Visit>().div_ceil(64) }>(visits.as_ptr().wrapping_add(row + 2));
        prefetch_lines::<1>(visits[row].departures.as_ptr());
        prefetch_lines::<4>(inner_parts.as_ptr().wrapping_add(first_finished));
        prefetch_lines::<2>(at.inverse_jacobian_sum.wrapping_add(first_finished));
    }

    /// Finishes the inner nodes that an element completes, and moves its other parts to their slots.
    ///
    /// # Safety
    /// That of [`Job::run`].
    #[inline(always)]
    unsafe fn assemble<V: Simd>(
        &self,
        kernel: &impl Stage,
        at: &Chunk<V::Value>,
        visit: &Visit,
        beats: &Beats<V::Value>,
    ) {
        let scratch = self.scratch.cast::<V::Value>();
        let finished = visit.finished.start as usize..visit.finished.end as usize;
        for (row, places) in finished.clone().zip(&self.schedule.inner_parts[finished]) {
            if beats.are_owed() {
                beats.beat::<V>();
            }
            let part = |i: usize| scratch.wrapping_add(places[i] as usize);
            let parts = InScratch([part(0), part(1), part(2), part(3)]);
            kernel.node(CpuNode::<V, _> { at, row, tracer: 0, parts, lanes: PhantomData });
        }
        for &[place, slot] in &visit.departures {
            for (index, array) in at.arrays_of_parts().enumerate() {
                // SAFETY: the scratch and the slots were sized for this plan, and each slot belongs to one element.
                unsafe {
                    V::load(scratch.add(index * PLACES * V::LANES + place as usize))
                        .store(at.slots_of(array).add(slot as usize))
                }
            }
        }
    }
}

impl<K: Stage> Job<K> for Tiles<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &K) {
        if self.items.is_empty() {
            return;
        }
        let (visits, mut beats_given) = (&self.schedule.visits, 0);
        let mut next = self.item(self.items.start, beats_given);
        for index in self.items.clone() {
            let item = std::mem::replace(&mut next, self.item(index + 1, beats_given));
            // A copy that no kernel's store can be thought to change.
            let at = &{ item.at };
            for row in item.rows.clone() {
                // An item's last elements prefetch for the first of the next.
                let (lookahead, ahead) = match (row + DISTANCE).checked_sub(item.rows.end) {
                    None => (&item.lookahead, row + DISTANCE),
                    Some(past) => (&next.lookahead, (next.rows.start + past).min(next.rows.end - 1)),
                };
                self.prefetch_tables(at, ahead);
                let (visit, beats) = (&visits[row], &lookahead.begin(ahead, &visits[ahead].needs));
                kernel.element(CpuElement::<V> {
                    at,
                    row,
                    beats,
                    nodes: &visit.nodes,
                    neighbours: self.plan.neighbours.of(row),
                    parts: self.scratch.cast::<V::Value>().wrapping_add(visit.parts as usize),
                    tracer: 0,
                    lanes: PhantomData,
                });
                beats_given = beats.given();
                if at.parts > 0 {
                    // SAFETY: the caller's promise.
                    unsafe { self.assemble::<V>(kernel, at, visit, beats) };
                }
                while beats.are_owed() {
                    beats.beat::<V>();
                }
            }
        }
    }
}

/// Some rim nodes, numbered by chunk and then by node.
pub struct Rim<'a> {
    pub memory: &'a Memory,
    pub plan: &'a Plan,
    pub usage: &'a Usage,
    pub arena: *mut u8,
    pub items: Range<usize>,
}

impl<K: Stage> Job<K> for Rim<'_> {
    #[inline(always)]
    unsafe fn run<V: Simd>(&self, kernel: &K) {
        let tiling = &self.plan.tiling;
        let count = tiling.rim_nodes().max(1);
        for chunk in self.items.start / count..self.items.end.div_ceil(count) {
            let at = &Chunk::new(self.memory, self.usage, self.arena.cast(), chunk, 0..self.usage.members);
            for node in
                self.items.start.saturating_sub(chunk * count)..count.min(self.items.end - chunk * count)
            {
                let ([row, first], [_, end]) = (tiling.rim[node], tiling.rim[node + 1]);
                let parts = InSlots { first: first as usize, end: end as usize };
                kernel.node(CpuNode::<V, _> { at, row: row as usize, tracer: 0, parts, lanes: PhantomData });
            }
        }
    }
}
