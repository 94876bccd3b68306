//! Prefetches what an element will touch, so that memory works while the core computes.
//!
//! A core has room for only some twenty outstanding misses, and while a burst of prefetches holds
//! them all, even loads from the L2 cache wait. So an element's operators give *beats*, and each
//! beat asks for one field's share of a later element. Each tracer's turn asks for its cells and slots.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};

use super::chunk::Chunk;
use super::simd::{Simd, prefetch};
use crate::backend::memory::Memory;
use crate::kernel::{Precision, Space, Usage};
use crate::numerics::gll::POINTS;

/// How many elements ahead.
pub const DISTANCE: usize = 3;
/// Bytes in a cache line.
const LINE: usize = 64;
/// The rows of a field that one beat asks for. An element brings about 9 new nodes.
const QUOTA: usize = 11;
/// A line that so many elements have passed over has probably left the cache.
const LIFETIME: usize = 32;
/// Arrays past this many of a kind are not prefetched.
const MOST_ARRAYS: usize = 64;
/// The lines of an array of cells or slots that are asked for on one element's behalf.
const MOST_LINES: usize = 6;
/// The denominator of [`Lookahead::pace`].
const WHOLE: usize = 1 << 16;

/// Which of an element's nodes a stage touches in a field.
#[derive(Clone, Copy)]
enum Reach {
    /// All 16, which the element reads.
    Points,
    /// Those that it gives their last part.
    Finished,
}

/// Asks for the first `LINES` cache lines from an address.
#[inline(always)]
pub fn prefetch_lines<const LINES: usize>(start: *const impl Sized) {
    (0..LINES).for_each(|line| prefetch(start.wrapping_byte_add(line * LINE)));
}

/// The offsets of the cache lines to ask for on an element's behalf.
pub struct Needs {
    /// For each [`Reach`]. Their length is fixed, since a loop's end would be mispredicted.
    nodes: [[u32; QUOTA]; 2],
    cells: List<u32, MOST_LINES>,
    slots: List<u32, MOST_LINES>,
}

/// Follows the elements of a tile, to find the lines that are new to each.
#[derive(Default)]
pub struct Recency {
    /// The reals in a line, and the lines of a quota.
    line: u32,
    quota: usize,
    visits: usize,
    points: LastTouched,
    finished: LastTouched,
    cells: LastTouched,
    slots: LastTouched,
    /// For each [`Reach`], the lines that found no room in a quota yet.
    waiting: [VecDeque<u32>; 2],
}

impl Recency {
    pub fn new(lanes: usize, precision: Precision) -> Self {
        Self {
            line: (LINE / precision.bytes()) as u32,
            quota: lines_in_quota(lanes * precision.bytes()),
            ..Self::default()
        }
    }

    /// The needs of the next element, from the offsets that it touches.
    pub fn visit(
        &mut self,
        points: [u32; POINTS],
        finished: impl Iterator<Item = u32>,
        cells: impl Iterator<Item = u32>,
        slots: impl Iterator<Item = u32>,
    ) -> Needs {
        self.visits += 1;
        let (now, length) = (self.visits, self.line);
        let new = [
            self.points.new_lines(now, length, points.into_iter()),
            self.finished.new_lines(now, length, finished),
        ];
        let mut nodes = [[points[0]; QUOTA]; 2];
        for ((quota, waiting), new) in nodes.iter_mut().zip(&mut self.waiting).zip(new) {
            waiting.extend(new);
            // A quota that is not filled repeats its last line.
            let mut line = quota[0];
            for place in &mut quota[..self.quota] {
                line = waiting.pop_front().unwrap_or(line);
                *place = line;
            }
        }
        let mut needs = Needs { nodes, cells: List::new(0), slots: List::new(0) };
        needs.cells.extend(self.cells.new_lines(now, length, cells).into_iter());
        needs.slots.extend(self.slots.new_lines(now, length, slots).into_iter());
        needs
    }
}

/// The visit at which each cache line of an array was last touched.
#[derive(Default)]
struct LastTouched(HashMap<u32, usize>);

impl LastTouched {
    /// Touches the offsets, and returns the lines among theirs that are probably not in the cache.
    fn new_lines(&mut self, now: usize, length: u32, offsets: impl Iterator<Item = u32>) -> Vec<u32> {
        let lines = offsets.map(|offset| offset - offset % length);
        lines.filter(|&line| self.0.insert(line, now).is_none_or(|then| now - then > LIFETIME)).collect()
    }
}

const fn lines_in_quota(vector_bytes: usize) -> usize {
    (QUOTA * vector_bytes).div_ceil(LINE)
}

/// A list that needs no allocation, and drops what does not fit.
struct List<T, const MOST: usize = MOST_ARRAYS> {
    entries: [T; MOST],
    count: usize,
}

impl<T: Copy, const MOST: usize> List<T, MOST> {
    fn new(filler: T) -> Self {
        Self { entries: [filler; MOST], count: 0 }
    }

    fn extend(&mut self, entries: impl Iterator<Item = T>) {
        for (place, entry) in self.entries[self.count..].iter_mut().zip(entries) {
            (*place, self.count) = (entry, self.count + 1);
        }
    }

    #[inline(always)]
    fn listed(&self) -> &[T] {
        &self.entries[..self.count]
    }
}

/// The arrays that one work item touches, each as the start of its chunk.
pub struct Lookahead<T> {
    fields: List<(*const T, Reach)>,
    /// Those of the first tracer, each with the distance to the next tracer's: cells of the element alone, of its neighbours
    /// too, and slots.
    own_cells: List<(*const T, usize), 8>,
    cells: List<(*const T, usize), 8>,
    slots: List<(*const T, usize), 8>,
    lanes: usize,
    has_turns: bool,
    /// With the reals that an element has in each.
    metrics: List<(*const T, usize)>,
    /// Fields for each beat, over [`WHOLE`].
    pace: usize,
}

impl<T: Copy> Lookahead<T> {
    /// The fields are spread over `beats`, the number that an element is expected to give.
    pub fn new(memory: &Memory, usage: &Usage, at: Chunk<T>, beats: usize) -> Self {
        let arena = at.arena.cast_const();
        let (mut fields, mut metrics) = (List::new((arena, Reach::Points)), List::new((arena, 0)));
        let [mut own_cells, mut cells, mut slots] = [(); 3].map(|()| List::new((arena, 0)));
        for access in &usage.accesses {
            let tracers = if access.place.stride == 0 { 0..1 } else { at.first_tracer..at.end_tracer };
            let starts =
                |chunk: *const T| tracers.map(move |q| chunk.wrapping_add(access.place.of_tracer(q)));
            let reach = if access.by_elements { Reach::Points } else { Reach::Finished };
            let array = memory.array(access.place);
            match array.space {
                Space::Nodes if array.levels.is_some() => {
                    fields.extend(starts(at.nodes).map(|start| (start, reach)))
                }
                Space::Cells => {
                    let first = starts(at.cells).take(1).map(|start| (start, access.place.stride));
                    if access.around { &mut cells } else { &mut own_cells }.extend(first)
                }
                Space::Points { terms } => metrics.extend(starts(arena).map(|start| (start, terms * POINTS))),
                _ => {}
            }
        }
        let per_tracer = at.parts * memory.shape.length(Space::Slots);
        slots.extend(
            at.arrays_of_parts().take(at.parts).map(|array| (at.slots_of(array).cast_const(), per_tracer)),
        );
        let pace = (fields.count * WHOLE).div_ceil(beats.max(fields.count).max(1));
        Self {
            fields,
            own_cells,
            cells,
            slots,
            lanes: memory.shape.lanes,
            has_turns: usage.members > 1,
            metrics,
            pace,
        }
    }

    /// Asks at once for what little the element in this row needs besides its nodes, which wait for beats.
    #[inline(always)]
    pub fn begin<'a>(&'a self, row: usize, needs: &'a Needs) -> Beats<'a, T> {
        for &(start, length) in self.metrics.listed() {
            for term in (row * length..(row + 1) * length).step_by(2 * LINE / size_of::<T>()) {
                prefetch_lines::<2>(start.wrapping_add(term));
            }
        }
        let beats = Beats { lookahead: self, row, needs, given: Cell::new(0) };
        if !self.has_turns {
            beats.turn(0);
        }
        beats
    }
}

/// One element's prefetches, under way.
pub struct Beats<'a, T> {
    lookahead: &'a Lookahead<T>,
    row: usize,
    needs: &'a Needs,
    given: Cell<usize>,
}

impl<T: Copy> Beats<'_, T> {
    /// Asks for the cells and the slots of this tracer of the batch.
    #[inline(always)]
    pub fn turn(&self, tracer: usize) {
        let Self { lookahead: Lookahead { own_cells, cells, slots, lanes, .. }, needs, row, .. } = *self;
        let own = [(row * lanes) as u32];
        for (arrays, lines) in
            [(own_cells, &own[..]), (cells, needs.cells.listed()), (slots, needs.slots.listed())]
        {
            for &(first, stride) in arrays.listed() {
                lines.iter().for_each(|&line| prefetch(first.wrapping_add(tracer * stride + line as usize)));
            }
        }
    }

    /// Asks for the next field's lines. It has no branch, which would make the compiler shuffle an
    /// operator's registers: a beat past the last field asks for harmless lines.
    #[inline(always)]
    pub fn beat<V: Simd>(&self) {
        let (start, reach) = self.lookahead.fields.entries[self.next_field() % MOST_ARRAYS];
        self.given.set(self.given() + 1);
        let lines = if V::COMPACT { 0 } else { lines_in_quota(size_of::<V>()) };
        for &line in &self.needs.nodes[reach as usize][..lines] {
            prefetch(start.wrapping_add(line as usize));
        }
    }

    #[inline(always)]
    pub fn given(&self) -> usize {
        self.given.get()
    }

    /// Whether a field has yet to be asked for.
    #[inline(always)]
    pub fn are_owed(&self) -> bool {
        self.next_field() < self.lookahead.fields.count
    }

    #[inline(always)]
    fn next_field(&self) -> usize {
        self.given() * self.lookahead.pace / WHOLE
    }
}
