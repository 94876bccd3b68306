//! Every named quantity, once: its name, units and levels, and how it follows from the state.

mod quantity;
mod variable;

pub use quantity::{Layers, Quantity};
pub use variable::Variable;
