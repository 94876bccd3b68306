//! From other people's grids to the mesh: the ground and the air that a run starts with, and the data of its formulas.
//!
//! A column's value is a sum over the data in an order that the data alone decide, so it has the same bits on every layout.

mod atmosphere;
mod axes;
mod catalogue;
mod data;
mod grid;
mod ground;
mod levels;
mod meaning;
mod opened;
mod places;
mod profiles;
mod sampler;
mod scattered;
mod weights;

pub use atmosphere::{Atmosphere, Humidity};
pub use data::{DataFiles, DataSettings, Feed};
pub use ground::{check_ground, read_ground};
