//! Every named quantity, once: its name, units and levels, and how it follows from the state.

mod air;
mod below_ground;
mod data;
mod derived;
pub mod formulas;
mod quantity;
mod variable;

pub use air::{Air, AirColumn, Atmosphere, Water};
pub use data::DataArrays;
pub use derived::Derived;
pub use quantity::{Layers, Quantity};
pub use variable::Variable;
