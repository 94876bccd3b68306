//! Reading rows that are chosen at run time, and kernels that do nothing else but arithmetic.

use super::arrays::{Field, Integers, Surface};
use super::point::Point;
use super::real::{Int, Mask, Real};

/// A point that can read any row of an array that its kernel does not write.
///
/// A row or a level that is computed is held within its array, so no gather can leave it.
pub trait Gather: Point {
    /// This level, counted from 0 at the top.
    fn index(self) -> Int<Self::R>;
    /// This point's place in its arrays. It depends on the layout, and serves only to gather with.
    fn row(self) -> Int<Self::R>;
    fn integer(self, integers: Integers) -> Int<Self::R>;

    fn gather(self, field: Field, row: Int<Self::R>, level: Int<Self::R>) -> Self::R;
    fn gather_surface(self, surface: Surface, row: Int<Self::R>) -> Self::R;
    fn gather_integer(self, integers: Integers, row: Int<Self::R>) -> Int<Self::R>;

    /// At this level. It is fastest where adjacent levels choose the same row.
    #[inline(always)]
    fn gather_here(self, field: Field, row: Int<Self::R>) -> Self::R {
        self.gather(field, row, self.index())
    }

    /// An entry of the roster, whose place is a whole number.
    #[inline(always)]
    fn gather_entry(self, field: Field, entry: Self::R) -> Self::R {
        let row = (entry * (field.levels() as f64).recip()).truncated();
        self.gather(field, row, entry.truncated() - row * field.levels() as i32)
    }
}

/// Work on each level of each row by itself. Unlike a column's phase, it can keep values for all tracers.
pub trait PointKernel: Send + Sync + 'static {
    fn point<P: FreePoint>(&self, at: P);
}

/// One level of a node or of a list's entry, which waits for no other.
pub trait FreePoint: Gather {
    fn tracers(self) -> impl Iterator<Item = Self>;

    /// Reports trouble with the thing that has this number, which is not negative.
    fn alarm_about(self, code: u16, number: Int<Self::R>, condition: Mask<Self::R>);
}
