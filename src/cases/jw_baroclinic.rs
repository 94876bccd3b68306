//! The baroclinic wave of Jablonowski and Williamson (2006).

use std::f64::consts::PI;

use libm::{cos, exp, pow, sin, sincos};

use super::case::{Case, Conditions};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use crate::config::key::{Key, keys};
use crate::dynamics::{Hybrid, Tracers};
use crate::mesh::Node;
use crate::numerics::constants::{GRAVITY, P0, R_DRY, R_VAPOUR};

keys! {
    Control, Result;

    /// The bump that starts the wave of `jw_baroclinic`.
    u_perturb: Real, "0", "m/s";
}

inventory::submit!(Case {
    keys: &[Key::u_perturb],
    ..Case::new("jw_baroclinic", |given| Box::new(Wave::new(given)))
});

/// The jets' speed, m/s, and their level.
const JET: f64 = 35.0;
const JET_ETA: f64 = 0.252;
/// The vorticity at which the second tracer is 1. HOMME holds it in single precision.
const VORTICITY_SCALE: f64 = 2e-5_f32 as f64;

struct Wave {
    levels: Hybrid,
    /// The height of the bump in the wind that starts the wave, m/s.
    perturbation: f64,
    /// aΩ.
    rotation_speed: f64,
    tracers: Tracers,
    profiles: Vec<Layer>,
}

/// What depends on η alone.
struct Layer {
    dp: f64,
    pressure: f64,
    jet: f64,
    mean_temperature: f64,
    /// Turns the balance of a latitude into its departure from that mean.
    thermal_wind: f64,
}

/// u₀ cos^1.5 χ, and χ.
fn jet(eta: f64) -> (f64, f64) {
    let angle = (eta - JET_ETA) * PI / 2.0;
    (JET * pow(cos(angle), 1.5), angle)
}

impl Wave {
    fn new(given: &Conditions) -> Self {
        let (levels, Conditions { planet, tracers, .. }) = (given.hybrid(), *given);
        let perturbation = given.values.real(Key::u_perturb);
        let layer = |(k, (dp, pressure))| {
            let eta = levels.eta(k);
            let (jet, angle) = jet(eta);
            Layer {
                dp,
                pressure,
                jet,
                mean_temperature: 288.0 * pow(eta, 0.005 * R_DRY / GRAVITY)
                    + 4.8e5 * power((0.2 - eta).max(0.0), 5),
                thermal_wind: 0.75 * (eta * PI * JET / R_DRY) * sin(angle) * cos(angle).sqrt(),
            }
        };
        let profiles = levels.layers(P0).enumerate().map(layer).collect();
        Self { levels, perturbation, rotation_speed: planet.radius * planet.omega, tracers, profiles }
    }

    /// The geopotential that balances the jets' curvature, per u², and their Coriolis force, per u.
    fn balance(&self, node: &Node) -> (f64, f64) {
        let (sine, cosine) = sincos(node.lat);
        (
            10.0 / 63.0 - 2.0 * power(sine, 6) * (cosine * cosine + 1.0 / 3.0),
            self.rotation_speed * (1.6 * power(cosine, 3) * (sine * sine + 2.0 / 3.0) - PI / 4.0),
        )
    }
}

impl InitialState for Wave {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        let ((curvature, coriolis), (jet, _)) = (self.balance(node), jet(1.0));
        jet * (jet * curvature + coriolis)
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        let (curvature, coriolis) = self.balance(node);
        let bump = self.perturbation * exp(-power(10.0 * node.distance(PI / 9.0, 2.0 * PI / 9.0), 2));
        let jet_shape = power(sin(2.0 * node.lat), 2);
        let air = |layer: &Layer| InitialAir {
            u: layer.jet * jet_shape + bump,
            v: 0.0,
            dp: layer.dp,
            temperature: layer.mean_temperature
                + layer.thermal_wind * (2.0 * layer.jet * curvature + coriolis),
            pressure: layer.pressure,
        };
        self.profiles.iter().map(air).collect()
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
                3.. if moist => scaled_temperature / (1.0 + (R_VAPOUR / R_DRY - 1.0) * scaled_temperature),
                _ => scaled_temperature,
            };
        }
    }

    fn is_steady(&self) -> bool {
        self.perturbation == 0.0
    }
}
