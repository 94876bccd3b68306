//! Large-scale condensation, as in Reed and Jablonowski (2012): what is past saturation falls out at once.

use crate::kernel::Real;
use crate::kernel::maths::exp;
use crate::numerics::constants::{CP, LATENT_HEAT, R_DRY, R_VAPOUR};

const EPSILON: f64 = R_DRY / R_VAPOUR;
/// The triple point of water: K and Pa.
const TRIPLE_TEMPERATURE: f64 = 273.16;
const TRIPLE_PRESSURE: f64 = 610.78;
/// The warming by each unit of specific humidity that condenses, K.
pub const LATENT_WARMING: f64 = LATENT_HEAT / CP;

/// The specific humidity at saturation, by Clausius and Clapeyron.
#[inline(always)]
pub fn saturation<R: Real>(temperature: R, pressure: R) -> R {
    let warmth = -temperature.recip() + 1.0 / TRIPLE_TEMPERATURE;
    exp(warmth * (LATENT_HEAT / R_VAPOUR)) * (EPSILON * TRIPLE_PRESSURE) / pressure
}

/// The humidity that condenses, which is less than the excess since its heat raises the saturation.
#[inline(always)]
pub fn condensate<R: Real>(humidity: R, temperature: R, pressure: R) -> R {
    let (saturated, square) = (saturation(temperature, pressure), temperature * temperature);
    (humidity - saturated).max(0.0) * square
        / (square + saturated * (EPSILON * LATENT_HEAT * LATENT_WARMING / R_DRY))
}
