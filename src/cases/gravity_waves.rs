//! Gravity waves from a warm bump in air of constant stability: DCMIP 2012 test 3, and Skamarock and Klemp's (1994) on a plane.

use std::f64::consts::PI;

use libm::{cos, exp, hypot, log, pow, sin};

use super::case::{Case, Conditions, RunsOn, notice_rotation};
use super::columnwise::{Formulas, Place, columnwise};
use super::dcmip2012::{GAS_CONSTANT, RADIUS, ROUNDED_GRAVITY, TEMPERATURE, even_levels};
use super::initial_state::{InitialState, power};
use crate::config::key::Key;
use crate::dynamics::Hybrid;
use crate::mesh::{Node, Planet};
use crate::numerics::constants::{GRAVITY, P0};

inventory::submit!(Case {
    makes_its_levels: |_| true,
    check: notice_rotation,
    ..Case::new("dcmip2012_test3", |given| columnwise(
        levels(given, ROUNDED_GRAVITY),
        Wave { width: 5000.0, plane: None }
    ))
});

/// HOMME measures its planes in metres, which sets the units of a tensor `nu`.
const fn on_plane(name: &'static str, side: f64, start: fn(&Conditions) -> Box<dyn InitialState>) -> Case {
    Case {
        keys: &[Key::planar_slice],
        runs_on: RunsOn::Plane,
        makes_its_levels: |_| true,
        planet: |reader, given| Planet {
            radius: 1.0,
            plane_coriolis: reader.given(Key::plane_coriolis).unwrap_or(0.0),
            ..given
        },
        side_of_plane: Some(side),
        ..Case::new(name, start)
    }
}

inventory::submit!(on_plane("planar_nonhydro_gravity_wave", 3e5, |given| Wave::planar(given, 5000.0)));
inventory::submit!(on_plane("planar_hydro_gravity_wave", 6e6, |given| Wave::planar(given, 100_000.0)));

/// N², 1/s²; the wind, m/s; and the model's top, m.
const STABILITY: f64 = 1e-4;
const WIND: f64 = 20.0;
const TOP: f64 = 10_000.0;
const CP: f64 = 1004.5;
const KAPPA: f64 = GAS_CONSTANT / CP;

/// K: the temperature of isothermal air of this stability.
fn isothermal(gravity: f64) -> f64 {
    gravity * gravity / (STABILITY * CP)
}

fn levels(given: &Conditions, gravity: f64) -> Hybrid {
    let exner = |z: f64| 1.0 + isothermal(gravity) / TEMPERATURE * (exp(-STABILITY * z / gravity) - 1.0);
    even_levels(given.levels.count(), TOP, |z| pow(exner(z), 1.0 / KAPPA))
}

struct Wave {
    /// The bump's half-width, m.
    width: f64,
    /// On a plane, whether that is a slice.
    plane: Option<bool>,
}

impl Wave {
    fn planar(given: &Conditions, width: f64) -> Box<dyn InitialState> {
        columnwise(levels(given, GRAVITY), Self { width, plane: Some(given.values.is_on(Key::planar_slice)) })
    }
}

/// u²/2 at the equator less that here, and the ground's temperature that balances it. A plane is all equator.
fn at_latitude(node: &Node) -> [f64; 2] {
    let (energy, neutral) = (power(WIND * sin(node.lat), 2) / 2.0, isothermal(GRAVITY));
    [energy, neutral + (TEMPERATURE - neutral) * exp(energy * STABILITY / (GRAVITY * GRAVITY))]
}

impl Formulas for Wave {
    const USES_MIDPOINT_TABLE: bool = true;

    fn surface_pressure(&self, node: &Node) -> f64 {
        let [energy, ground] = at_latitude(node);
        P0 * exp(-energy / (isothermal(GRAVITY) * GAS_CONSTANT)) * pow(ground / TEMPERATURE, 1.0 / KAPPA)
    }

    fn air(&self, Place { node, pressure, surface_pressure, .. }: Place) -> [f64; 3] {
        let ([_, ground], neutral) = (at_latitude(node), isothermal(GRAVITY));
        let z = -GRAVITY / STABILITY
            * log(1.0 + ground / neutral * (pow(pressure / surface_pressure, KAPPA) - 1.0));
        let distance = match self.plane {
            None => RADIUS / 125.0 * node.distance(2.0 * PI / 3.0, 0.0),
            Some(is_slice) => hypot(node.position[0], if is_slice { 0.0 } else { node.position[1] }),
        };
        let bump = pow(pressure / P0, KAPPA) * sin(PI * z / TOP) / (1.0 + power(distance / self.width, 2));
        [WIND * cos(node.lat), 0.0, neutral + (ground - neutral) * exp(STABILITY * z / GRAVITY) + bump]
    }
}
