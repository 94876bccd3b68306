//! A kernel as a typed program: values that are each defined once, in nested loops.
//!
//! An element's code is that of one line of constant ξ, 4 points. The four lines meet only in
//! [`AlongXi`](Operation::AlongXi), [`ElementSum`](Operation::ElementSum) and the extrema.

use std::ops::Range;

use super::arrays::{Place, Profile, Space};
use super::line::Derivative;
use super::precision::Precision;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Real,
    Integer,
    Mask,
    /// The reals at the 4 points of a line.
    Line,
}

/// An index into [`Code::types`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extreme {
    Least,
    Greatest,
}

/// What a load or a store reaches. A computed row, and then a computed level, are its first operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Address {
    /// A field at the nodes of an element's line.
    Line(Place),
    /// One term of a metric along that line.
    Metric(Place, usize),
    Cell(Place),
    /// The extremum over an element's cell and its neighbours'.
    Around(Place, Extreme),
    /// A field at this row and level.
    Here(Place),
    /// The same, so many levels further down, held within the field.
    Near(Place, isize),
    /// A surface or an integer at this row.
    Row(Place),
    /// A table at this level.
    Table(Place),
    Gathered(Place),
    /// A field at a computed row, and at this level.
    GatheredHere(Place),
    /// A field on the elements' points, at one point of a line.
    OfPoint(Place, usize),
    Profile(Profile, ProfileLevel),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProfileLevel {
    Near(isize),
    Fixed(isize),
    Computed,
}

impl Address {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Line(place)
            | Self::Metric(place, _)
            | Self::Cell(place)
            | Self::Around(place, _)
            | Self::Here(place)
            | Self::Near(place, _)
            | Self::Row(place)
            | Self::Table(place)
            | Self::Gathered(place)
            | Self::GatheredHere(place)
            | Self::OfPoint(place, _) => Some(place),
            Self::Profile(..) => None,
        }
    }
}

/// The arithmetic is that of [`Primitives`](super::Primitives), on the type of its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// A constant and a setting, as the bits of a double. They are rounded to the code's precision.
    Literal(u64),
    Given(u64),
    Integer(i32),
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    MulAdd,
    Sqrt,
    Abs,
    Reciprocal,
    Exponent,
    Exp2Whole,
    /// Of two integers.
    Extremum(Extreme),
    Less,
    LessOrEqual,
    Select,
    And,
    Or,
    Not,
    ToInteger,
    ToReal,

    /// Makes a variable from its first value. The other two take that variable as their first operand.
    Declare,
    Read,
    Assign,

    /// The level and the row of a column's phase.
    Level,
    Row,
    /// The row of one point of a line, among the elements' points.
    PointRow(usize),
    Load(Address),
    /// The value is the last operand.
    Store(Address),
    /// A store to a cell that other ranks need.
    Publish(Place),

    /// One point of a line.
    Point(usize),
    /// The third operand plus the derivative of the first across the lines, with the second on the diagonal.
    AlongXi(Derivative),
    /// The operand summed over the lines with their quadrature weights.
    ElementSum,
    ElementExtremum(Extreme),
    Emit {
        part: usize,
        point: usize,
    },
    Assembled(usize),

    Flag,
    Alarm(u16),
    /// The same, with a number in the place of the node's.
    AlarmAbout(u16),
    /// Leaves the loop unless the mask holds.
    LeaveUnless,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub operation: Operation,
    pub operands: Vec<Value>,
    pub result: Option<Value>,
}

impl Instruction {
    /// The address that it reads or writes, and whether it writes.
    pub fn access(&self) -> Option<(Address, bool)> {
        match self.operation {
            Operation::Load(address) => Some((address, false)),
            Operation::Store(address) => Some((address, true)),
            Operation::Publish(place) => Some((Address::Cell(place), true)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Over {
    /// At most so many turns.
    Turns(usize),
    Tracers,
    /// A turn as long as a flag is up, which each turn first lowers.
    Flag,
    /// The phases of a column.
    Levels(Range<isize>),
    Downward(Range<isize>),
    Upward(Range<isize>),
}

impl Over {
    /// The levels of a phase.
    pub fn levels(&self) -> Option<&Range<isize>> {
        match self {
            Self::Levels(range) | Self::Downward(range) | Self::Upward(range) => Some(range),
            _ => None,
        }
    }

    pub fn is_sweep(&self) -> bool {
        matches!(self, Self::Downward(_) | Self::Upward(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub over: Over,
    /// The kernel is run through a loop twice. The first turn is its body; the second lets the checker
    /// see whatever the first has left behind outside a variable.
    pub turns: Vec<Vec<Statement>>,
    /// False if the kernel left it by a `break` of its own, which no backend would see.
    pub is_whole: bool,
}

impl Loop {
    pub fn body(&self) -> &[Statement] {
        &self.turns[0]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Do(Instruction),
    Loop(Loop),
}

#[derive(Clone, Debug)]
pub enum Body {
    Stage { element: Vec<Statement>, node: Vec<Statement> },
    Column { over: Space, profile_levels: usize, phases: Vec<Statement> },
    Point { over: Space, statements: Vec<Statement> },
}

#[derive(Clone, Debug)]
pub struct Code {
    pub precision: Precision,
    /// The top levels that a stage works on, or a column's depth.
    pub levels: usize,
    pub types: Vec<Type>,
    pub body: Body,
}

/// An instruction, and the loops that it stands in, from the outermost.
pub struct Site<'a> {
    pub instruction: &'a Instruction,
    pub loops: Vec<&'a Loop>,
}

impl<'a> Site<'a> {
    /// Those of some statements, in their order.
    pub fn all(statements: &'a [Statement]) -> Vec<Self> {
        fn add<'a>(statements: &'a [Statement], loops: &[&'a Loop], sites: &mut Vec<Site<'a>>) {
            for statement in statements {
                match statement {
                    Statement::Do(instruction) => sites.push(Site { instruction, loops: loops.to_vec() }),
                    Statement::Loop(inner) => add(inner.body(), &[loops, &[inner]].concat(), sites),
                }
            }
        }
        let mut sites = Vec::new();
        add(statements, &[], &mut sites);
        sites
    }

    pub fn phase(&self) -> Option<&'a Loop> {
        self.loops.iter().copied().find(|outer| outer.over.levels().is_some())
    }

    /// Whether it stands under a `somewhere` or a flag.
    pub fn is_seldom(&self) -> bool {
        self.loops.iter().any(|outer| matches!(outer.over, Over::Turns(1) | Over::Flag))
    }

    pub fn is_per_tracer(&self) -> bool {
        self.loops.iter().any(|outer| outer.over == Over::Tracers)
    }
}

impl Code {
    /// A stage's two functions, or another kernel's one.
    pub fn functions(&self) -> Vec<&[Statement]> {
        match &self.body {
            Body::Stage { element, node } => vec![element, node],
            Body::Column { phases: statements, .. } | Body::Point { statements, .. } => vec![statements],
        }
    }

    /// The rows that it runs over, or that a stage's nodes do.
    pub fn space(&self) -> Space {
        match self.body {
            Body::Stage { .. } => Space::Nodes,
            Body::Column { over, .. } | Body::Point { over, .. } => over,
        }
    }

    /// Without their margins.
    pub fn profile_levels(&self) -> usize {
        match self.body {
            Body::Stage { .. } | Body::Point { .. } => 0,
            Body::Column { profile_levels, .. } => profile_levels,
        }
    }

    pub fn sites(&self) -> Vec<Site<'_>> {
        self.functions().into_iter().flat_map(Site::all).collect()
    }
}
