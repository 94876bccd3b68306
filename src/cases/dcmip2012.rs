//! What the tests of DCMIP 2012 share. Their formulas have constants of their own.

use crate::dynamics::Hybrid;

pub const GAS_CONSTANT: f64 = 287.0;
pub const RADIUS: f64 = 6_371_220.0;
/// Where HOMME's set-up holds gravity in single precision.
pub const ROUNDED_GRAVITY: f64 = 9.80616_f32 as f64;
/// The temperature at the ground, K, and the height of the model top, m.
pub const TEMPERATURE: f64 = 300.0;
pub const TOP: f64 = 12_000.0;

/// Levels of equal depth, from η as a function of height.
pub fn even_levels(count: usize, eta: impl Fn(f64) -> f64) -> Hybrid {
    let interface = |k: usize| {
        let (eta, top) = (eta(TOP * (1.0 - k as f64 / count as f64)), eta(TOP));
        let b = (eta - top) / (1.0 - top);
        (eta - b, b)
    };
    let (a, b) = (0..=count).map(interface).unzip();
    Hybrid::from_interfaces(a, b)
}
