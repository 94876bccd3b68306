//! What the wind carries: tracers and parcels.

pub mod eulerian;
pub mod parcels;
mod search;
pub mod semi_lagrangian;
mod sharing;
