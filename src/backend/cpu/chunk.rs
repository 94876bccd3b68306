//! The arena and a thread's arrays of parts, as one work item of a stage sees them.

use std::ops::Range;

use crate::backend::memory::Memory;
use crate::kernel::{Space, Usage};
use crate::numerics::gll::POINTS;

/// The blocks of 16 places in an array of parts. A compact tile needs about one for each element of its outline.
pub const BLOCKS: usize = 96;
/// The place of a missing part. It holds −0, and adding that changes no value, so sums need no branch.
pub const MISSING: usize = BLOCKS * POINTS;
/// Vectors in one array of parts: a constant, so that it costs no register, and no multiple of a page.
pub const PLACES: usize = MISSING + 18;
/// The most tracers whose parts are in the scratch array together.
const LARGEST_BATCH: usize = 10;

/// How a stage's work is numbered: by tile, then chunk, then batch of tracers.
#[derive(Clone, Copy)]
pub struct Division {
    pub chunks: usize,
    batches: usize,
    /// The tracers in each batch but the last.
    pub batch: usize,
}

impl Division {
    pub fn new(usage: &Usage, lanes: usize) -> Self {
        let batches = usage.members.div_ceil(LARGEST_BATCH).max(1);
        let batch = usage.members.div_ceil(batches);
        Self { chunks: usage.levels.div_ceil(lanes), batches, batch }
    }

    pub fn items(&self, tiles: Range<usize>) -> Range<usize> {
        tiles.start * self.chunks * self.batches..tiles.end * self.chunks * self.batches
    }

    /// An item's tile, chunk and tracers.
    pub fn item(&self, item: usize, members: usize) -> (usize, usize, Range<usize>) {
        let (rest, batch) = (item / self.batches, item % self.batches);
        (rest / self.chunks, rest % self.chunks, batch * self.batch..members.min((batch + 1) * self.batch))
    }
}

/// The arena, seen from one chunk of levels: add an array's offset and `lanes` times a row.
#[derive(Clone, Copy)]
pub struct Chunk<T> {
    pub number: usize,
    pub arena: *mut T,
    pub nodes: *mut T,
    pub cells: *mut T,
    pub levels: *mut T,
    /// Already at the first array of parts.
    slots: *mut T,
    slots_length: usize,
    /// The current batch.
    pub first_tracer: usize,
    pub end_tracer: usize,
    pub parts: usize,
    pub inverse_jacobian_sum: *const T,
}

impl<T> Chunk<T> {
    pub fn new(memory: &Memory, usage: &Usage, arena: *mut T, chunk: usize, batch: Range<usize>) -> Self {
        let at = |space| arena.wrapping_add(chunk * memory.shape.rows(space) * memory.shape.lanes);
        Self {
            number: chunk,
            arena,
            nodes: at(Space::Nodes),
            cells: at(Space::Cells),
            levels: at(Space::Uniform),
            slots: at(Space::Slots).wrapping_add(memory.parts_offset()),
            slots_length: memory.shape.length(Space::Slots),
            first_tracer: batch.start,
            end_tracer: batch.end,
            parts: usage.parts,
            inverse_jacobian_sum: arena.wrapping_add(memory.inverse_jacobian_sum.0.offset),
        }
    }

    /// The numbers of the batch's arrays of parts, among those of all tracers.
    #[inline(always)]
    pub fn arrays_of_parts(&self) -> Range<usize> {
        self.first_tracer * self.parts..self.end_tracer * self.parts
    }

    #[inline(always)]
    pub fn slots_of(&self, array: usize) -> *mut T {
        self.slots.wrapping_add(array * self.slots_length)
    }
}
