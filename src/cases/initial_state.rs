//! What a case gives of the atmosphere at the start.

use crate::dynamics::{Driver, Hybrid};
use crate::mesh::{LocalMesh, Node};
use crate::numerics::constants::{KAPPA, P0};
use crate::parallel::Communicator;

/// One layer of one column at the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct InitialAir {
    pub u: f64,
    pub v: f64,
    pub dp: f64,
    /// The virtual temperature, and the pressure at which it holds.
    pub temperature: f64,
    pub pressure: f64,
}

impl InitialAir {
    /// Θ = T dp (p/p₀)^−κ.
    pub fn theta_dp(&self) -> f64 {
        self.temperature * self.dp * libm::pow(self.pressure / P0, -KAPPA)
    }
}

/// What the tracers of a column may start from.
pub struct InitialColumn<'a> {
    pub node: &'a Node,
    pub air: &'a [InitialAir],
    /// The model's own vorticity at a level.
    pub vorticity: &'a dyn Fn(usize) -> f64,
}

pub trait InitialState: Driver {
    fn levels(&self) -> &Hybrid;

    /// Adapts the case to the mesh, before it is asked for any value. Collective.
    fn place_on(&mut self, _mesh: &LocalMesh, _world: &Communicator) {}

    /// m²/s².
    fn surface_geopotential(&self, _node: &Node) -> f64 {
        0.0
    }

    /// Pa.
    fn surface_pressure(&self, _node: &Node, _surface_geopotential: f64) -> f64 {
        P0
    }

    /// The column from the top down.
    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir>;

    /// Sets a tracer's mixing ratio at each level. Tracers count from 0.
    fn tracer(&self, _tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(1.0);
    }

    /// Whether the initial state is an exact solution for all time.
    fn is_steady(&self) -> bool {
        false
    }
}

/// InitialAir of one temperature and one wind, on the coordinate's surfaces.
pub fn isothermal(
    levels: &Hybrid,
    surface_pressure: f64,
    temperature: f64,
    [u, v]: [f64; 2],
) -> Vec<InitialAir> {
    levels
        .layers(surface_pressure)
        .map(|(dp, pressure)| InitialAir { u, v, dp, temperature, pressure })
        .collect()
}
