//! The vocabulary of vertical and pointwise work.
//!
//! The loops here (`for k in column.levels(..)`) are real loops on a CPU. When a kernel is recorded they
//! become loops of its code, and a GPU adds the threads and the barriers.

use std::ops::Range;

use super::arrays::{Field, Profile, Surface};
use super::gather::Gather;
use super::real::{Int, Mask, Real};

/// Work on each column by itself: those of the nodes, or of a list.
pub trait ColumnKernel: Send + Sync + 'static {
    fn column<C: Column>(&self, column: C);

    /// The levels that its profiles need, if those are more than the column has.
    fn profile_levels(&self) -> usize {
        0
    }
}

/// One column, with all its levels. A kernel is a list of phases, each a loop over levels.
pub trait Column: Copy {
    type R: Real;
    type Level: Level<R = Self::R>;

    /// The model's layers, unless the launch has a depth of its own.
    fn depth(self) -> isize;
    fn surface(self, surface: Surface) -> Self::R;

    /// A phase whose levels run in any order, so it must not read at another level what it writes.
    fn levels(self, range: Range<isize>) -> impl Iterator<Item = Self::Level>;
    /// A sweep: a phase whose levels run in order, from the top.
    fn downward(self, range: Range<isize>) -> impl Iterator<Item = Self::Level>;
    fn upward(self, range: Range<isize>) -> impl Iterator<Item = Self::Level>;

    /// Turns if a level has raised a [`flag`](Level::flag), here or in a neighbouring column, and again if it does so within.
    /// Its body must therefore leave unflagged columns unchanged.
    fn while_flagged(self) -> impl Iterator<Item = ()>;
    fn tracers(self) -> impl Iterator<Item = Self>;

    /// A phase over all layers.
    #[inline(always)]
    fn layers(self) -> impl Iterator<Item = Self::Level> {
        self.levels(0..self.depth())
    }

    /// A phase that runs once for the column.
    #[inline(always)]
    fn once(self) -> impl Iterator<Item = Self::Level> {
        self.levels(0..1)
    }
}

/// One level of a column.
pub trait Level: Gather {
    /// A field `offset` levels further down, or at its top or bottom level if that is outside.
    fn load_near(self, field: Field, offset: isize) -> Self::R;
    fn store_surface(self, surface: Surface, value: Self::R);

    /// A profile `offset` levels further down.
    fn near(self, profile: Profile, offset: isize) -> Self::R;
    fn set(self, profile: Profile, value: Self::R);
    /// A profile at a fixed level.
    fn fixed(self, profile: Profile, level: isize) -> Self::R;
    fn set_fixed(self, profile: Profile, level: isize, value: Self::R);
    /// A profile at a computed level, from 0 to the profiles' levels.
    fn at(self, profile: Profile, level: Int<Self::R>) -> Self::R;

    fn flag(self, condition: Mask<Self::R>);
    /// Reports a blow-up at this node. Inside a loop over tracers, the tracer's number is added to `code`.
    fn alarm(self, code: u16, condition: Mask<Self::R>);

    #[inline(always)]
    fn get(self, profile: Profile) -> Self::R {
        self.near(profile, 0)
    }
}
