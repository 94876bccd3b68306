//! What the tests of DCMIP 2012 share. Their formulas have constants of their own.

use std::f64::consts::PI;

use libm::{exp, log};

use crate::dynamics::Hybrid;
use crate::numerics::constants::{GRAVITY, P0};
use crate::numerics::power;

pub const GAS_CONSTANT: f64 = 287.0;
pub const RADIUS: f64 = 6_371_220.0;
pub const ROTATION: f64 = 7.29212e-5;
/// Where HOMME's set-up holds gravity in single precision.
pub const ROUNDED_GRAVITY: f64 = 9.80616_f32 as f64;
/// The temperature at the ground, K, and the usual height of the model top, m.
pub const TEMPERATURE: f64 = 300.0;
pub const TOP: f64 = 12_000.0;
pub const SCALE_HEIGHT: f64 = TEMPERATURE * GAS_CONSTANT / GRAVITY;

/// Levels of equal depth up to a top, from η as a function of height.
pub fn even_levels(count: usize, top: f64, eta: impl Fn(f64) -> f64) -> Hybrid {
    let interface = |k: usize| {
        let (eta, top) = (eta(top * (1.0 - k as f64 / count as f64)), eta(top));
        let b = (eta - top) / (1.0 - top);
        (eta - b, b)
    };
    let (a, b) = (0..=count).map(interface).unzip();
    Hybrid::from_interfaces(a, b)
}

pub fn isothermal_levels(count: usize, top: f64) -> Hybrid {
    even_levels(count, top, |z| exp(-z * ROUNDED_GRAVITY / (TEMPERATURE * GAS_CONSTANT)))
}

/// That of a pressure in the isothermal atmosphere.
pub fn height(pressure: f64) -> f64 {
    SCALE_HEIGHT * log(P0 / pressure)
}

/// From 1 in the middle to 0 at ±1 and beyond.
pub fn cosine_bell(x: f64) -> f64 {
    if x.abs() < 1.0 { (1.0 + libm::cos(PI * x)) / 2.0 } else { 0.0 }
}

/// The shape of test 2-0's mountain at a distance from its peak, for a radius and a half-width of its ridges.
pub fn rippled(distance: f64, radius: f64, half_width: f64) -> f64 {
    let bell = if distance < radius { (1.0 + libm::cos(PI * distance / radius)) / 2.0 } else { 0.0 };
    bell * power(libm::cos(PI * distance / half_width), 2)
}
