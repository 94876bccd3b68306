//! The baroclinic wave of Jablonowski and Williamson (2006).

use std::f64::consts::PI;

use libm::{exp, sin};

use super::case::{Case, Conditions};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use crate::config::key::{Key, keys};
use crate::dynamics::thermodynamics::virtual_factor;
use crate::dynamics::{Hybrid, Tracers};
use crate::mesh::Node;
use crate::numerics::constants::{P0, R_DRY};
use crate::physics::balanced_jets::{Balance, JetLevel};

keys! {
    Control, Result;

    /// The bump that starts the wave of `jw_baroclinic`, or of `asp_baroclinic`, where it is 0 or 1.
    u_perturb: Real, "0", "m/s";
}

inventory::submit!(Case {
    keys: &[Key::u_perturb],
    ..Case::new("jw_baroclinic", |given| Box::new(Wave::new(given)))
});

/// The longitude and the latitude of the bump.
pub const BUMP: [f64; 2] = [PI / 9.0, 2.0 * PI / 9.0];
/// The vorticity at which the second tracer is 1. HOMME holds it in single precision.
const VORTICITY_SCALE: f64 = 2e-5_f32 as f64;

/// The air that this case shares with those made from it.
pub struct Jets {
    pub levels: Hybrid,
    /// The height of the bump in the wind that starts the wave, m/s.
    pub perturbation: f64,
    /// aΩ.
    pub rotation_speed: f64,
    pub profile: Vec<JetLevel>,
}

impl Jets {
    pub fn new(levels: Hybrid, perturbation: f64, gas_constant: f64, rotation_speed: f64) -> Self {
        let profile = (0..levels.count()).map(|k| JetLevel::new(levels.eta(k), gas_constant)).collect();
        Self { levels, perturbation, rotation_speed, profile }
    }

    pub fn surface_geopotential(&self, lat: f64) -> f64 {
        Balance::new(lat, self.rotation_speed).surface_geopotential()
    }

    /// At a latitude, and a distance from the bump.
    pub fn air(&self, lat: f64, distance: f64) -> Vec<InitialAir> {
        let (balance, bump) =
            (Balance::new(lat, self.rotation_speed), self.perturbation * exp(-power(10.0 * distance, 2)));
        let jet_shape = power(sin(2.0 * lat), 2);
        let air = |(level, (dp, pressure)): (&JetLevel, _)| InitialAir {
            u: level.speed * jet_shape + bump,
            v: 0.0,
            dp,
            temperature: level.temperature(balance),
            pressure,
        };
        self.profile.iter().zip(self.levels.layers(P0)).map(air).collect()
    }
}

struct Wave {
    jets: Jets,
    tracers: Tracers,
}

impl Wave {
    fn new(given: &Conditions) -> Self {
        let (Conditions { planet, tracers, .. }, perturbation) = (*given, given.values.real(Key::u_perturb));
        Self { jets: Jets::new(given.hybrid(), perturbation, R_DRY, planet.radius * planet.omega), tracers }
    }
}

impl InitialState for Wave {
    fn levels(&self) -> &Hybrid {
        &self.jets.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        self.jets.surface_geopotential(node.lat)
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        self.jets.air(node.lat, node.distance(BUMP[0], BUMP[1]))
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let Tracers { count, moist, .. } = self.tracers;
        if count == 10 {
            // HOMME's benchmark pattern, a chessboard.
            let is_empty = sin(9.0 * start.node.lon) * sin(9.0 * start.node.lat) < 0.0;
            let full = if moist && tracer == 0 { 0.01 } else { 1.0 };
            return mixing_ratio.fill(if is_empty { 0.0 } else { full });
        }
        for (k, (ratio, air)) in mixing_ratio.iter_mut().zip(start.air).enumerate() {
            let scaled_temperature = air.temperature / 400.0;
            *ratio = match tracer {
                1 => (start.vorticity)(k).max(0.0) / VORTICITY_SCALE,
                2 => 1.0,
                3.. if moist => scaled_temperature / virtual_factor(scaled_temperature),
                _ => scaled_temperature,
            };
        }
    }

    fn is_steady(&self) -> bool {
        self.jets.perturbation == 0.0
    }
}
