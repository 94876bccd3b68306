//! The arrays, as a kernel's vectors read and write them. Each index that a lane computes is held within its array first.
//!
//! A `MIXED` view serves a kernel that is in double precision in any run. The arrays may then hold singles, and their
//! chunks twice a vector's levels.

use std::marker::PhantomData;

use super::number::Number;
use super::simd::{MOST_LANES, Simd, prefetch, shared_if_compact};
use crate::kernel::{Int, Place, Precision};

/// Lists are in the order in which the tiles meet their rows, so a row this far on is wanted soon. A tracer's
/// is asked for, since there are too many streams for the hardware to follow.
pub const ROWS_AHEAD: usize = 24;

#[derive(Clone, Copy)]
pub struct View<V, const MIXED: bool> {
    arena: *mut u8,
    /// log₂ of the levels in a chunk.
    shift: u32,
    vectors: PhantomData<V>,
}

/// One member of an array. Its unsafe methods need indices that lie within it.
#[derive(Clone, Copy)]
pub struct Member<V, const MIXED: bool> {
    view: View<V, MIXED>,
    start: *mut u8,
    place: Place,
}

impl<V: Simd, const MIXED: bool> View<V, MIXED> {
    #[inline(always)]
    pub fn new(arena: *mut u8, lanes: usize) -> Self {
        Self { arena, shift: lanes.trailing_zeros(), vectors: PhantomData }
    }

    /// The levels in a chunk.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        if MIXED { 1 << self.shift } else { V::LANES }
    }

    /// Where a field with so many rows has a value.
    #[inline(always)]
    pub fn index(self, rows: usize, row: usize, level: usize) -> usize {
        (level / self.lanes() * rows + row) * self.lanes() + level % self.lanes()
    }

    #[inline(always)]
    pub fn member(self, place: Place, tracer: usize) -> Member<V, MIXED> {
        let whole = Member { view: self, start: self.arena, place };
        Member { start: whole.address(place.of_tracer(tracer)), ..whole }
    }

    #[inline(always)]
    pub fn integers(self, place: Place) -> *mut i32 {
        self.arena.cast::<i32>().wrapping_add(place.offset)
    }

    /// # Safety
    /// The place is that of integers in this arena.
    #[inline(always)]
    pub unsafe fn gather_integer(self, place: Place, row: Int<V>) -> Int<V> {
        shared_if_compact!(V, {
            let (start, row) = (self.integers(place), held_below(row, place.rows));
            // SAFETY: the rows are held within the array.
            unsafe {
                if let (first, true) = first_lane(row) {
                    return Int::from(*start.add(first));
                }
                let (rows, mut values) = (lanes_of(row), [0; MOST_LANES]);
                for lane in 0..V::LANES {
                    values[lane] = *start.add(rows[lane] as usize);
                }
                Int(V::load_integers(values.as_ptr()))
            }
        })
    }
}

impl<V: Simd, const MIXED: bool> Member<V, MIXED> {
    /// Whether it holds singles for vectors of doubles.
    #[inline(always)]
    fn is_narrow(self) -> bool {
        MIXED && self.place.precision == Precision::Single
    }

    #[inline(always)]
    fn address<T>(self, index: usize) -> *mut T {
        let bytes = if MIXED { self.place.precision.bytes() } else { size_of::<V::Value>() };
        self.start.wrapping_add(index * bytes).cast()
    }

    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        prefetch(self.address::<u8>(index));
    }

    /// Each lane's value, from an index of its own.
    #[inline(always)]
    unsafe fn pick(self, index: impl Fn(usize) -> usize) -> V {
        // SAFETY: the caller's promise, here and in all that follows.
        unsafe {
            if self.is_narrow() {
                pick::<V, f32>(self.address(0), index)
            } else {
                pick::<V, V::Value>(self.address(0), index)
            }
        }
    }

    #[inline(always)]
    unsafe fn scatter(self, value: V, index: impl Fn(usize) -> usize) {
        // SAFETY: as above.
        unsafe {
            match self.is_narrow() {
                true => scatter::<V, f32>(value, self.address(0), index),
                false => scatter::<V, V::Value>(value, self.address(0), index),
            }
        }
    }

    /// One value, in every lane.
    #[inline(always)]
    pub unsafe fn broadcast(self, index: usize) -> V {
        // SAFETY: as above.
        unsafe {
            if self.is_narrow() {
                V::lit((*self.address::<f32>(index)).into())
            } else {
                V::broadcast(self.address(index))
            }
        }
    }

    /// Adjacent values.
    #[inline(always)]
    pub unsafe fn load(self, first: usize) -> V {
        // SAFETY: as above.
        unsafe {
            if self.is_narrow() { self.pick(|lane| first + lane) } else { V::load(self.address(first)) }
        }
    }

    #[inline(always)]
    pub unsafe fn store(self, first: usize, value: V) {
        // SAFETY: as above.
        unsafe {
            if self.is_narrow() {
                self.scatter(value, |lane| first + lane)
            } else {
                value.store(self.address(first))
            }
        }
    }

    /// One level of adjacent rows.
    #[inline(always)]
    pub unsafe fn load_across(self, first: usize) -> V {
        // SAFETY: as above.
        unsafe {
            if MIXED {
                self.pick(|lane| first + lane * self.view.lanes())
            } else {
                V::load_strided(self.address(first))
            }
        }
    }

    #[inline(always)]
    pub unsafe fn store_across(self, first: usize, value: V) {
        // SAFETY: as above.
        unsafe {
            match MIXED {
                true => self.scatter(value, |lane| first + lane * self.view.lanes()),
                false => value.store_strided(self.address(first)),
            }
        }
    }

    /// Of a field.
    #[inline(always)]
    pub unsafe fn gather(self, row: Int<V>, level: Int<V>) -> V {
        shared_if_compact!(V, {
            let Self { view, place, .. } = self;
            let (rows, levels) =
                (lanes_of(held_below(row, place.rows)), lanes_of(held_below(level, place.levels)));
            // SAFETY: the rows and the levels were just held within the field.
            unsafe {
                self.pick(|lane| view.index(place.rows as usize, rows[lane] as usize, levels[lane] as usize))
            }
        })
    }

    /// Each lane's own level of a field that has it, from `top` down.
    #[inline(always)]
    pub unsafe fn gather_levels(self, top: usize, row: Int<V>) -> V {
        shared_if_compact!(V, {
            let (start, lanes) = (self.view.index(self.place.rows as usize, 0, top), self.view.lanes());
            let row = held_below(row, self.place.rows);
            let (first, is_shared) = first_lane(row);
            self.prefetch(start + (first + ROWS_AHEAD) * lanes);
            // SAFETY: the rows are held within the field.
            unsafe {
                if is_shared {
                    return self.load(start + first * lanes);
                }
                // Hidden from the optimiser, which would work out every lane's address ahead of a loop over tracers.
                let row = std::hint::black_box(row);
                if !MIXED {
                    return V::gather(self.address(start), row.0);
                }
                let rows = lanes_of(row);
                self.pick(|lane| start + rows[lane] as usize * lanes + lane)
            }
        })
    }

    #[inline(always)]
    pub unsafe fn gather_surface(self, row: Int<V>) -> V {
        shared_if_compact!(V, {
            let row = held_below(row, self.place.rows);
            // SAFETY: the rows are held within the surface.
            unsafe {
                if let (first, true) = first_lane(row) {
                    return self.broadcast(first);
                }
                let rows = lanes_of(row);
                self.pick(|lane| rows[lane] as usize)
            }
        })
    }
}

#[inline(always)]
unsafe fn pick<V: Simd, T: Number>(array: *const T, index: impl Fn(usize) -> usize) -> V {
    let mut values = [V::Value::nearest(0.0); MOST_LANES];
    // SAFETY: the caller vouches for the indices, and there is a value for each lane.
    unsafe {
        for (lane, value) in values[..V::LANES].iter_mut().enumerate() {
            *value = V::Value::nearest((*array.add(index(lane))).into());
        }
        V::load(values.as_ptr())
    }
}

#[inline(always)]
unsafe fn scatter<V: Simd, T: Number>(vector: V, array: *mut T, index: impl Fn(usize) -> usize) {
    let mut values = [V::Value::nearest(0.0); MOST_LANES];
    // SAFETY: as above.
    unsafe {
        vector.store(values.as_mut_ptr());
        for (lane, &value) in values[..V::LANES].iter().enumerate() {
            *array.add(index(lane)) = T::nearest(value.into());
        }
    }
}

#[inline(always)]
fn held_below<V: Simd>(index: Int<V>, end: u32) -> Int<V> {
    index.min(end as i32 - 1).max(0)
}

#[inline(always)]
pub fn lanes_of<V: Simd>(index: Int<V>) -> [u32; MOST_LANES] {
    let mut lanes = [0; MOST_LANES];
    // SAFETY: the array has room for each lane.
    unsafe { V::store_integers(index.0, lanes.as_mut_ptr().cast()) };
    lanes
}

/// The first lane, and whether all are like it.
#[inline(always)]
fn first_lane<V: Simd>(index: Int<V>) -> (usize, bool) {
    let first = lanes_of(index)[0];
    (first as usize, (index.lt(first as i32) | index.gt(first as i32)).is_nowhere())
}

/// 0, 1, 2, ...
#[inline(always)]
pub fn lane_numbers<V: Simd>() -> Int<V> {
    let lanes: [i32; MOST_LANES] = std::array::from_fn(|lane| lane as i32);
    // SAFETY: the array has a value for each lane.
    Int(unsafe { V::load_integers(lanes.as_ptr()) })
}
