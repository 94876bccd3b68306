//! Steady Taylor-Green vortices on a plane, balanced by the slope of the ground.
//!
//! With the stream function ψ = A sin kx sin ly, the wind (∂ψ/∂y, −∂ψ/∂x) is steady under
//! Φₛ = (A²/4)(l² cos 2kx + k² cos 2ly) − fψ, on a periodic rectangle or between its walls.

use std::f64::consts::TAU;

use libm::{cos, sin};

use super::case::{Case, Conditions, RunsOn, refuse_slice};
use super::initial_air::{InitialAir, isothermal};
use super::initial_state::InitialState;
use crate::config::key::{Key, keys};
use crate::dynamics::Hybrid;
use crate::mesh::{Geometry, Node};

keys! {
    Isobar, Result;

    /// The peak wind of `taylor_green`.
    taylor_green_speed: Real, "10", "m/s";
}

inventory::submit!(Case {
    keys: &[Key::taylor_green_speed],
    runs_on: RunsOn::Plane,
    check: refuse_slice,
    ..Case::new("taylor_green", |given| Box::new(Vortices::new(given)))
});

const TEMPERATURE: f64 = 300.0;

struct Vortices {
    levels: Hybrid,
    /// The peaks of u and of v, m/s: A l and A k. The larger is the configured speed.
    speeds: [f64; 2],
    /// f A.
    geostrophic_geopotential: f64,
    /// The corner and the sides of the mesh's bounding box, which holds one period.
    lower: [f64; 2],
    sides: [f64; 2],
}

impl Vortices {
    fn new(given: &Conditions) -> Self {
        let (levels, Conditions { planet, geometry, .. }) = (given.hybrid(), *given);
        let speed = given.values.real(Key::taylor_green_speed);
        let Geometry::Plane { lower, upper } = geometry else {
            unreachable!("set-up refuses this case on a sphere")
        };
        let sides = [upper[0] - lower[0], upper[1] - lower[1]];
        let [k, l] = sides.map(|side| TAU / (side * planet.radius));
        let amplitude = speed / k.max(l);
        Self {
            levels,
            speeds: [amplitude * l, amplitude * k],
            geostrophic_geopotential: planet.plane_coriolis * amplitude,
            lower,
            sides,
        }
    }

    /// kx and ly.
    fn phases(&self, node: &Node) -> [f64; 2] {
        [0, 1].map(|axis| TAU * (node.position[axis] - self.lower[axis]) / self.sides[axis])
    }
}

impl InitialState for Vortices {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        let ([x, y], [u, v]) = (self.phases(node), self.speeds);
        (u * u * cos(2.0 * x) + v * v * cos(2.0 * y)) / 4.0 - self.geostrophic_geopotential * sin(x) * sin(y)
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let ([x, y], [u, v]) = (self.phases(node), self.speeds);
        isothermal(&self.levels, surface_pressure, TEMPERATURE, [u * sin(x) * cos(y), -v * cos(x) * sin(y)])
    }

    fn is_steady(&self) -> bool {
        true
    }
}
