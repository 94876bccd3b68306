//! The arrays of a program, and the handles by which kernels name them.

use super::precision::Precision;

/// What an array has a row for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    /// The rank's nodes, and then those of its rings.
    Nodes,
    /// The rank's elements, and those that touch them.
    Cells,
    /// The places where the parts of rim nodes wait.
    Slots,
    /// So many entries of a list, such as the points of an output grid.
    List(usize),
    /// Up to so many entries of the list whose length changes. A row has one for each lane.
    Roster(usize),
    /// One row, which holds for all columns.
    Uniform,
    /// Each term at each point of each element.
    Points { terms: usize },
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: &'static str,
    pub space: Space,
    /// `None` if a row is one value.
    pub levels: Option<usize>,
    pub holds_integers: bool,
    /// Integers are as wide as single precision.
    pub precision: Precision,
    /// The number of tracers if there is a member for each, else 1.
    pub members: usize,
    /// Where it starts in the arena, counted in its own values.
    pub offset: usize,
    /// Arrays of scratch that have the same number take turns in the same memory.
    pub scratch: Option<usize>,
}

/// One member of an array, or each in turn. The numbers besides `array` save a kernel looking them up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The array's index in its program.
    pub array: u32,
    pub member: u32,
    /// With their padding.
    pub rows: u32,
    pub levels: u32,
    pub precision: Precision,
    pub offset: usize,
    /// The step from one tracer to the next, or 0 if the place is one member.
    pub stride: usize,
}

impl Place {
    #[inline(always)]
    pub fn of_tracer(self, tracer: usize) -> usize {
        self.offset + tracer * self.stride
    }

    pub fn is_per_tracer(self) -> bool {
        self.stride != 0
    }

    #[inline(always)]
    pub fn tracer(self, tracer: usize) -> Self {
        Self { member: self.member + tracer as u32, offset: self.of_tracer(tracer), stride: 0, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.array == other.array && (self.member == other.member || self.stride + other.stride != 0)
    }
}

/// A value for each level of each node, or of each entry of a list. A per-tracer field means the
/// current tracer's inside a kernel's loop over tracers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field(pub(crate) Place);

impl Field {
    /// One tracer's member of a per-tracer field, counted from 0.
    #[inline(always)]
    pub fn tracer(self, tracer: usize) -> Self {
        Self(self.0.tracer(tracer))
    }

    #[inline(always)]
    pub fn levels(self) -> usize {
        self.0.levels as usize
    }
}

/// A value for each node, or for each entry of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface(pub(crate) Place);

impl Surface {
    /// One tracer's member of a per-tracer surface, counted from 0.
    #[inline(always)]
    pub fn tracer(self, tracer: usize) -> Self {
        Self(self.0.tracer(tracer))
    }
}

/// An integer for each node, or for each entry of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integers(pub(crate) Place);

/// A value for each element, level and tracer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cells(pub(crate) Place);

impl Cells {
    /// The same array, for a kernel over [`Space::Cells`].
    pub fn field(self) -> Field {
        Field(self.0)
    }
}

/// A value for each level, and perhaps for each tracer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Table(pub(crate) Place);

/// `N` values for each point of each element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric<const N: usize>(pub(crate) Place);

/// A column kernel's own memory: a value for each level, three above the top and three below the bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile(pub(crate) usize);

impl Profile {
    /// The levels above level 0.
    pub const MARGIN: usize = 3;

    /// All the profiles of a kernel: `let [dp, p] = Profile::list()`.
    #[inline(always)]
    pub fn list<const N: usize>() -> [Self; N] {
        std::array::from_fn(Self)
    }

    #[inline(always)]
    pub fn length(levels: usize) -> usize {
        levels + 2 * Self::MARGIN
    }
}

macro_rules! places {
    ($($handle:ident),*) => {$(
        impl From<$handle> for Place {
            fn from(handle: $handle) -> Self {
                handle.0
            }
        }
    )*};
}
places!(Field, Surface, Table);
