//! One layer of one column at the start.

use crate::dynamics::Hybrid;
use crate::numerics::constants::{KAPPA, P0};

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

/// Air of one temperature and one wind, on the coordinate's surfaces.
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
