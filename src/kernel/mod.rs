//! The language that kernels are written in, its recorded form, and its checker. It knows no hardware.
//!
//! A kernel is a function that is generic over [`Real`]. On SIMD lanes it is a CPU's code. On the symbols of
//! [`record`] it yields its [`Code`], a typed program, which is checked, and which a backend may print.

mod arrays;
mod check;
mod code;
mod column;
mod elements;
mod formula;
mod gather;
pub mod line;
pub mod maths;
mod point;
mod precision;
mod primitives;
mod real;
pub mod record;
mod reduction;
mod stage;
#[cfg(test)]
mod tests;
mod usage;
mod var;

pub use arrays::{Array, Cells, Field, Integers, Metric, Place, Profile, Space, Surface, Table};
pub use check::{Fault, Tenants, check};
pub use code::{
    Address, Body, Code, Extreme, Instruction, Loop, Operation, Over, ProfileLevel, Site, Statement, Type,
    Value,
};
pub use column::{Column, ColumnKernel, Level};
pub use elements::Elements;
pub use formula::{Formula, Minus, Negative, Plane, Plus, Scalar, Times, Uniform, uniform};
pub(crate) use formula::{for_points, plane};
pub use gather::{FreePoint, Gather, PointKernel};
pub use point::Point;
pub use precision::Precision;
pub use primitives::{Carried, Primitives};
pub(crate) use real::derive_real;
pub use real::{Given, Int, Mask, Operand, Product, Real};
pub use reduction::{
    Candidate, Extrema, GroupSums, Hash, NO_CANDIDATE, Reduction, Sum, Term, Totals, TotalsSize, candidate,
    hash_term, split_tagged_place, tagged_place,
};
pub use stage::{Element, MetricTerm, Node, Stage};
pub use usage::{Access, Usage};
pub use var::Var;
