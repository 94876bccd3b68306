//! The language of users' formulas. It knows nothing of the atmosphere.
//!
//! Text is parsed into a [`Graph`] of operations, and a [`Recipe`] is the part of it that some results need. A kernel
//! follows a recipe as it would its own code: a CPU step by step, and the recorder once, for the GPU's compiler.

mod graph;
mod lowering;
mod operator;
mod recipe;
mod syntax;
#[cfg(test)]
mod tests;

pub use graph::{Bearing, Graph, Id, Input};
pub use lowering::{Vocabulary, function_names};
pub use operator::Operator;
pub use recipe::{Recipe, Slot, Values};
pub use syntax::{Mistake, is_name};
