//! DCMIP 2016 test 2: the weak vortex of Reed and Jablonowski (2011), from which a tropical cyclone grows.

use std::f64::consts::PI;

use libm::{cos, exp, hypot, pow, sin};

use super::case::Case;
use super::dcmip2012::{GAS_CONSTANT, RADIUS, ROTATION};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use crate::dynamics::Hybrid;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::mesh::Node;
use crate::numerics::constants::GRAVITY;
use crate::physics::dcmip2016;

const NAME: &str = "dcmip2016_test2";

inventory::submit!(Case {
    physics: &[&dcmip2016::WARM_SEA],
    ..Case::new(NAME, |given| Box::new(Cyclone { levels: given.hybrid(), moist: given.tracers.moist }))
});

const CENTRE: [f64; 2] = [PI, PI / 18.0];
/// Pa: far away, and how much less at the centre.
const FAR_PRESSURE: f64 = 101_500.0;
const DEPRESSION: f64 = 1115.0;
/// The vortex's radius and depth, and the tropopause, m.
const WIDTH: f64 = 282_000.0;
const DEPTH: f64 = 7000.0;
const TROPOPAUSE: f64 = 15_000.0;
/// The humidity at the sea, and the test's own Rv/R − 1.
const SEA_HUMIDITY: f64 = 0.021;
const VIRTUAL: f64 = 0.608;
/// The virtual temperature at the sea, K, and its lapse rate, K/m.
const SEA_TEMPERATURE: f64 = 302.15 * (1.0 + VIRTUAL * SEA_HUMIDITY);
const LAPSE_RATE: f64 = 0.007;
const EXPONENT: f64 = GRAVITY / (GAS_CONSTANT * LAPSE_RATE);

struct Cyclone {
    levels: Hybrid,
    moist: bool,
}

/// At one distance from the centre.
struct Ring {
    radius: f64,
    /// (r/r₀)^1.5.
    remoteness: f64,
}

fn background(z: f64) -> f64 {
    SEA_TEMPERATURE - LAPSE_RATE * z
}

fn humidity(z: f64) -> f64 {
    if z > TROPOPAUSE { 1e-11 } else { SEA_HUMIDITY * exp(-z / 3000.0 - power(z / 8000.0, 2)) }
}

impl Ring {
    fn through(node: &Node) -> Self {
        let radius = RADIUS * node.distance(CENTRE[0], CENTRE[1]);
        Self { radius, remoteness: pow(radius / WIDTH, 1.5) }
    }

    /// The share by which the pressure is lower than far away.
    fn deficit(&self, z: f64) -> f64 {
        DEPRESSION / FAR_PRESSURE * exp(-self.remoteness - power(z / DEPTH, 2))
    }

    fn pressure(&self, z: f64) -> f64 {
        FAR_PRESSURE * (1.0 - self.deficit(z)) * pow(background(z) / SEA_TEMPERATURE, EXPONENT)
    }

    /// By Newton's method. From 1000 km on, the first guess is kept.
    fn height(&self, pressure: f64) -> f64 {
        let mut z = SEA_TEMPERATURE / LAPSE_RATE * (1.0 - pow(pressure / self.pressure(0.0), 1.0 / EXPONENT));
        for _ in 0..if self.radius < 1e6 { 20 } else { 0 } {
            let deficit = self.deficit(z);
            let slope =
                2.0 * z / (DEPTH * DEPTH) * deficit / (1.0 - deficit) - EXPONENT * LAPSE_RATE / background(z);
            let change = (1.0 - pressure / self.pressure(z)) / slope;
            z -= change;
            if change.abs() < 2e-13 * z.abs() {
                break;
            }
        }
        z
    }

    /// The temperature, and the wind round the centre that is in gradient balance.
    fn air(&self, z: f64) -> (f64, f64) {
        if z > TROPOPAUSE {
            return (background(TROPOPAUSE), 0.0);
        }
        let (deficit, energy) = (self.deficit(z), GAS_CONSTANT * background(z));
        let warm_core = 2.0 * energy * z / (DEPTH * DEPTH * GRAVITY) * deficit;
        let temperature =
            background(z) / ((1.0 + VIRTUAL * humidity(z)) * (1.0 - warm_core / (1.0 - deficit)));
        let turning = ROTATION * sin(CENTRE[1]) * self.radius;
        let pressure_force = 1.5 * self.remoteness * energy * deficit / (1.0 - deficit - warm_core);
        (temperature, (turning * turning + pressure_force).sqrt() - turning)
    }
}

impl InitialState for Cyclone {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_pressure(&self, node: &Node, _surface_geopotential: f64) -> f64 {
        Ring::through(node).pressure(0.0)
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let (ring, [lon, lat]) = (Ring::through(node), CENTRE);
        let along = [
            sin(lat) * cos(node.lat) - cos(lat) * sin(node.lat) * cos(node.lon - lon),
            cos(lat) * sin(node.lon - lon),
        ];
        let [east, north] = along.map(|part| part / hypot(along[0], along[1]).max(1e-25));
        let air = |k| {
            let (dp, pressure) =
                (self.levels.thickness(k, surface_pressure), self.levels.pressure(k, surface_pressure));
            let z = ring.height(pressure);
            let (temperature, speed) = ring.air(z);
            let temperature = temperature * if self.moist { virtual_factor(humidity(z)) } else { 1.0 };
            InitialAir { u: speed * east, v: speed * north, dp, temperature, pressure }
        };
        (0..self.levels.count()).map(air).collect()
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let ring = Ring::through(start.node);
        for (ratio, air) in mixing_ratio.iter_mut().zip(start.air) {
            *ratio = if tracer == 0 { humidity(ring.height(air.pressure)) } else { f64::from(tracer > 2) };
        }
    }
}
