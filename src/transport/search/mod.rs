//! Finding a point in the mesh, and interpolating there. Semi-Lagrangian transport and parcels share it.

mod atlas;
mod cartesian;
mod knots;
mod locate;
mod stencil;

pub use atlas::Atlas;
pub use cartesian::Cartesian;
pub(super) use cartesian::componentwise;
pub use knots::{Knots, bracket};
pub use locate::Located;
pub(super) use stencil::each_of_16;
pub use stencil::{Stencil, nodes_of};
