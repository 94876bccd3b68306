//! Relations between pressure, temperature and moisture at a point.

use crate::kernel::{Real, maths};
use crate::numerics::constants::{CP, GRAVITY, KAPPA, P0, R_DRY, R_VAPOUR};
use std::ops::{Add, Mul};

/// The surface temperature of the reference atmosphere, K.
pub const REFERENCE_TEMPERATURE: f64 = 288.0;
/// That atmosphere, with a lapse rate of 6.5 K/km, is close to T = T₀ + T₁Π.
pub const T1: f64 = 0.0065 * REFERENCE_TEMPERATURE * CP / GRAVITY;
pub const T0: f64 = REFERENCE_TEMPERATURE - T1;

/// Π = (p/p₀)^κ.
#[inline(always)]
pub fn exner<R: Real>(pressure: R) -> R {
    maths::pow(pressure * (1.0 / P0), KAPPA)
}

/// Π, and the geopotential thickness RΘΠ/p of a layer, from p/p₀ with one power and no division. `begun` is its [`maths::begin_pow`].
#[inline(always)]
pub fn exner_and_thickness<R: Real>(ratio: R, begun: R, theta_dp: R) -> (R, R) {
    let exner_over_ratio = maths::finish_pow(ratio, begun, KAPPA - 1.0);
    (exner_over_ratio * ratio, exner_over_ratio * (theta_dp * (R_DRY / P0)))
}

/// R*/R, the virtual temperature over the temperature, in air with this much vapour.
#[inline(always)]
pub fn virtual_factor<R: Mul<f64, Output = R> + Add<f64, Output = R>>(specific_humidity: R) -> R {
    specific_humidity * (R_VAPOUR / R_DRY - 1.0) + 1.0
}
