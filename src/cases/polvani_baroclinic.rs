//! The northern jet of Polvani, Scott and Thomas (2004), and the warm bump that starts its waves. Heights are in km.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use libm::{cos, cosh, log, sin, tan, tanh};

use super::case::{Case, Conditions};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use crate::dynamics::Hybrid;
use crate::mesh::{LocalMesh, Node};
use crate::numerics::constants::{P0, R_DRY};
use crate::numerics::gaussian;
use crate::parallel::Communicator;

inventory::submit!(Case::new("baroclinic", |given| Box::new(Jet::new(given))));

const SPEED: f64 = 50.0;
const SCALE_HEIGHT: f64 = 7.34;
/// The tops of the standard atmosphere's layers, and their slopes in K/km.
const STANDARD: [(f64, f64); 7] =
    [(11.0, -6.5), (20.0, 0.0), (32.0, 1.0), (47.0, 2.8), (51.0, 0.0), (71.0, -2.8), (80.0, -2.0)];

struct Jet {
    levels: Hybrid,
    /// aΩ.
    rotation_speed: f64,
    /// HOMME's quadrature: points within ±1, and weights.
    rule: Vec<(f64, f64)>,
    /// Those of the [`integrals`](Self::integrals) over the mesh.
    means: [f64; 2],
}

fn standard_temperature(z: f64) -> f64 {
    let bottoms = [0.0].into_iter().chain(STANDARD.map(|(top, _)| top));
    let rise: f64 = STANDARD
        .into_iter()
        .zip(bottoms)
        .map(|((top, slope), bottom)| slope * (z.clamp(bottom, top) - bottom))
        .sum();
    if z > 80.0 { 186.946 } else { 288.15 + rise }
}

fn across(lat: f64) -> f64 {
    if lat >= 0.0 { SPEED * power(sin(PI * power(sin(lat), 2)), 3) } else { 0.0 }
}

/// The jet's profile, and its slope.
fn upward(z: f64) -> [f64; 2] {
    let (lid, angle) = (tanh((z - 22.0) / 5.0), PI * z / 30.0);
    let (fading, its_slope) = ((1.0 - power(lid, 3)) / 2.0, -0.3 * lid * lid * (1.0 - lid * lid));
    [fading * sin(angle), its_slope * sin(angle) + fading * PI / 30.0 * cos(angle)]
}

impl Jet {
    fn new(given: &Conditions) -> Self {
        let (degrees, weights) = gaussian::latitudes(128);
        let rule = degrees.into_iter().map(|degrees| sin(degrees.to_radians())).zip(weights).collect();
        Self {
            levels: given.hybrid(),
            rotation_speed: given.planet.radius * given.planet.omega,
            rule,
            means: [0.0; 2],
        }
    }

    /// Of the Coriolis and the curvature term of the thermal wind, from the south pole.
    fn integrals(&self, lat: f64) -> [f64; 2] {
        let half = (lat + FRAC_PI_2) / 2.0;
        self.rule.iter().fold([0.0; 2], |[coriolis, curvature], &(point, weight)| {
            let lat = half * (point + 1.0) - FRAC_PI_2;
            let wind = across(lat);
            let part = 2.0 * half * weight * wind;
            [coriolis + part * self.rotation_speed * sin(lat), curvature + part * wind * tan(lat)]
        })
    }
}

impl InitialState for Jet {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn place_on(&mut self, mesh: &LocalMesh, world: &Communicator) {
        let integrals = Vec::from_iter(mesh.nodes.iter().map(|node| self.integrals(node.lat)));
        self.means = [0, 1]
            .map(|term| mesh.integral(world, |node| integrals[node][term]) / mesh.integral(world, |_| 1.0));
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        let bump = power(cosh(3.0 * (node.lon - FRAC_PI_2)) * cosh(6.0 * (node.lat - FRAC_PI_4)), 2).recip();
        let integrals = self.integrals(node.lat);
        let air = |(k, (dp, pressure))| {
            let z = -SCALE_HEIGHT * log(self.levels.eta(k));
            let [profile, slope] = upward(z);
            let anomaly = |[coriolis, curvature]: [f64; 2]| {
                -SCALE_HEIGHT / R_DRY * slope * (coriolis + profile * curvature)
            };
            // HOMME holds the mean in single precision.
            let temperature =
                anomaly(integrals) - f64::from(anomaly(self.means) as f32) + standard_temperature(z) + bump;
            InitialAir { u: profile * across(node.lat), v: 0.0, dp, temperature, pressure }
        };
        self.levels.layers(P0).enumerate().map(air).collect()
    }

    fn tracer(&self, _tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(0.0);
    }
}
