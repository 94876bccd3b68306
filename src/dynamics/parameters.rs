//! All the numbers and options that the model runs with.

use super::hybrid::Hybrid;
use super::settings::{Clock, Dissipation, Dynamics, Remap, Tracers};
use crate::mesh::Planet;

#[derive(Clone, Debug)]
pub struct Parameters {
    pub levels: Hybrid,
    pub planet: Planet,
    pub clock: Clock,
    pub dynamics: Dynamics,
    pub dissipation: Dissipation,
    pub tracers: Tracers,
    pub remap: Remap,
    pub planar: bool,
    pub has_walls: bool,
}
