//! Every named quantity, once: its name, units and levels, and how it follows from the state.

mod air;
mod derived;
mod quantity;
mod variable;

pub use air::{AirColumn, Atmosphere};
pub use derived::Derived;
pub use quantity::{Layers, Quantity};
pub use variable::Variable;
