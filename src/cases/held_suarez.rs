//! The idealised climate of Held and Suarez (1994), from air at rest.

use super::case::Case;
use super::initial_air::{InitialAir, isothermal};
use super::initial_state::{InitialColumn, InitialState};
use crate::dynamics::Hybrid;
use crate::mesh::Node;
use crate::numerics::constants::{P0, R_DRY};
use crate::physics::held_suarez;

inventory::submit!(Case {
    takes_topography: true,
    physics: &[&held_suarez::PROCESS],
    ..Case::new("held_suarez0", |given| Box::new(Climate(given.hybrid())))
});

const INITIAL_TEMPERATURE: f64 = 300.0;

struct Climate(Hybrid);

impl InitialState for Climate {
    fn levels(&self) -> &Hybrid {
        &self.0
    }

    fn surface_pressure(&self, _node: &Node, surface_geopotential: f64) -> f64 {
        P0 * libm::exp(-surface_geopotential / (INITIAL_TEMPERATURE * R_DRY))
    }

    fn air(&self, _node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        isothermal(&self.0, surface_pressure, INITIAL_TEMPERATURE, [0.0; 2])
    }

    fn tracer(&self, tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(if tracer == 0 { 0.0 } else { 0.75 });
    }
}
