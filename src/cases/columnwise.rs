//! The initial state of a case that is no more than a few formulas, and whose tracers are 0.

use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState};
use crate::dynamics::Hybrid;
use crate::mesh::Node;

/// Where a formula is taken.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub node: &'a Node,
    /// From 0 at the ground.
    pub level_upward: usize,
    /// A p₀ + B pₛ.
    pub pressure: f64,
    pub surface_pressure: f64,
}

pub trait Formulas: 'static {
    /// Whether Θ takes its pressure from the tables' midpoints, and not from halfway between the interfaces.
    const USES_MIDPOINT_TABLE: bool;

    fn surface_geopotential(&self, _node: &Node) -> f64 {
        0.0
    }

    fn surface_pressure(&self, node: &Node) -> f64;
    /// u, v and T.
    fn air(&self, at: Place) -> [f64; 3];
}

pub struct Columnwise<F> {
    pub levels: Hybrid,
    pub formulas: F,
}

pub fn columnwise(levels: Hybrid, formulas: impl Formulas) -> Box<dyn InitialState> {
    Box::new(Columnwise { levels, formulas })
}

impl<F: Formulas> InitialState for Columnwise<F> {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        self.formulas.surface_geopotential(node)
    }

    fn surface_pressure(&self, node: &Node, _surface_geopotential: f64) -> f64 {
        self.formulas.surface_pressure(node)
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let air = |(level, (dp, halfway))| {
            let (pressure, level_upward) =
                (self.levels.pressure(level, surface_pressure), self.levels.count() - 1 - level);
            let [u, v, temperature] =
                self.formulas.air(Place { node, level_upward, pressure, surface_pressure });
            InitialAir {
                u,
                v,
                dp,
                temperature,
                pressure: if F::USES_MIDPOINT_TABLE { pressure } else { halfway },
            }
        };
        self.levels.layers(surface_pressure).enumerate().map(air).collect()
    }

    fn tracer(&self, _tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(0.0);
    }
}
