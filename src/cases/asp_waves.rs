//! The waves of the 2008 ASP colloquium (Jablonowski et al. 2008): gravity, mountain and Rossby-Haurwitz.
//!
//! HOMME gives all of an element the surface pressure of its last node. Here each node has its own.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_6, PI, TAU};

use libm::{cos, exp, pow, sin, sincos};

use super::case::{Case, notice_rotation};
use super::columnwise::{Formulas, Place, columnwise};
use super::dcmip2012::{TEMPERATURE, cosine_bell};
use super::initial_state::power;
use crate::config::key::{Key, keys};
use crate::mesh::Node;
use crate::numerics::constants::{GRAVITY, P0, R_DRY};

keys! {
    Control, Result;

    /// The air of `asp_gravity_wave`. 0: N = 0.01/s. 1: isothermal. 2: the same in a wind. 3: the same at rest, with rotation.
    sub_case: ANY_INTEGER, "1", "";
}

inventory::submit!(Case {
    keys: &[Key::sub_case],
    check: |reader| {
        if reader.choice(Key::sub_case, &[(0, true), (1, true), (2, true), (3, false)]) {
            notice_rotation(reader);
        }
    },
    ..Case::new("asp_gravity_wave", |given| columnwise(
        given.hybrid(),
        GravityWave(given.values.integer(Key::sub_case))
    ))
});
inventory::submit!(Case::new("asp_mountain", |given| columnwise(given.hybrid(), Mountain)));
inventory::submit!(Case::new("asp_rossby", |given| columnwise(given.hybrid(), Haurwitz)));

/// The colloquium's a, and its aΩ.
pub const RADIUS: f64 = 6_371_229.0;
const ROTATION_SPEED: f64 = RADIUS * TAU / 86_164.0;
const GROUND_TEMPERATURE: f64 = 288.0;

/// With its `sub_case`. It takes the levels to lie 500 m apart.
struct GravityWave(i64);

impl GravityWave {
    fn wind(&self) -> f64 {
        if self.0 == 2 { 40.0 } else { 0.0 }
    }
}

impl Formulas for GravityWave {
    const USES_MIDPOINT_TABLE: bool = false;

    fn surface_pressure(&self, node: &Node) -> f64 {
        P0 * exp(-power(self.wind() * sin(node.lat), 2) / (2.0 * TEMPERATURE * R_DRY))
    }

    fn air(&self, Place { node, level_upward, .. }: Place) -> [f64; 3] {
        let of_isothermal = GRAVITY * GRAVITY / (TEMPERATURE * 1004.64);
        let (stability, z) =
            (if self.0 == 0 { 1e-4 } else { of_isothermal }, 500.0 * level_upward as f64 + 250.0);
        let (growth, share) = (exp(stability * z / GRAVITY), of_isothermal / stability);
        let bump = 10.0
            * cosine_bell(3.0 * node.distance(PI, if self.0 == 3 { FRAC_PI_4 } else { 0.0 }))
            * sin(PI * z / 10_000.0);
        [self.wind() * cos(node.lat), 0.0, (TEMPERATURE * growth + bump) * (1.0 - share + share / growth)]
    }
}

struct Mountain;

impl Mountain {
    const WIND: f64 = 20.0;
}

impl Formulas for Mountain {
    const USES_MIDPOINT_TABLE: bool = false;

    fn surface_geopotential(&self, node: &Node) -> f64 {
        2000.0 * GRAVITY * exp(-power(RADIUS * node.distance(FRAC_PI_2, FRAC_PI_6) / 1.5e6, 2))
    }

    fn surface_pressure(&self, node: &Node) -> f64 {
        let bulge = Self::WIND * (Self::WIND / 2.0 + ROTATION_SPEED) * power(cos(node.lat), 2);
        93_000.0 * exp((bulge - self.surface_geopotential(node)) / (GROUND_TEMPERATURE * R_DRY))
    }

    fn air(&self, at: Place) -> [f64; 3] {
        [Self::WIND * cos(at.node.lat), 0.0, GROUND_TEMPERATURE]
    }
}

/// Of wavenumber 4.
struct Haurwitz;

impl Haurwitz {
    const WIND: f64 = 12.5;
    const POLAR_PRESSURE: f64 = 95_500.0;
    const LAPSE_RATE: f64 = 0.0065;
    const EXPONENT: f64 = R_DRY * Self::LAPSE_RATE / GRAVITY;
}

impl Formulas for Haurwitz {
    const USES_MIDPOINT_TABLE: bool = false;

    fn surface_pressure(&self, node: &Node) -> f64 {
        let (u, c2) = (Self::WIND, power(cos(node.lat), 2));
        let mean =
            u * (ROTATION_SPEED + u / 2.0) * c2 + u * u * power(c2, 3) * (c2 * (5.0 * c2 + 26.0) / 4.0 - 8.0);
        let wave = u * (ROTATION_SPEED + u) * c2 * c2 * (26.0 - 25.0 * c2) / 15.0;
        let overtone = u * u * power(c2, 4) * (5.0 * c2 - 6.0) / 4.0;
        let geopotential = mean + wave * cos(4.0 * node.lon) + overtone * cos(8.0 * node.lon);
        Self::POLAR_PRESSURE
            * pow(
                1.0 + Self::LAPSE_RATE * geopotential / (GROUND_TEMPERATURE * GRAVITY),
                1.0 / Self::EXPONENT,
            )
    }

    fn air(&self, Place { node, pressure, .. }: Place) -> [f64; 3] {
        let (sine, c) = sincos(node.lat);
        [
            Self::WIND * (c + power(c, 3) * (4.0 - 5.0 * c * c) * cos(4.0 * node.lon)),
            -4.0 * Self::WIND * power(c, 3) * sine * sin(4.0 * node.lon),
            GROUND_TEMPERATURE * pow(pressure / Self::POLAR_PRESSURE, Self::EXPONENT),
        ]
    }
}
