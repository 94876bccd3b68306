//! Bulk fluxes of momentum, heat and vapour from a sea of fixed temperature, by Reed and Jablonowski (2012).

use std::f64::consts::PI;

use super::column::{MoistColumn, mixing_ratio, specific};
use crate::kernel::{Level, Real};
use crate::mesh::Node;
use crate::numerics::constants::{EARTH_RADIUS, EARTH_ROTATION, R_DRY, R_VAPOUR};
use crate::numerics::power;
use crate::physics::balanced_jets::{Balance, JetLevel};
use crate::physics::condensation::saturation;

/// The bulk coefficient of heat and vapour.
pub const TRANSFER: f64 = 0.0011;

/// That of momentum, at this wind speed.
#[inline(always)]
pub fn drag<R: Real>(speed: R) -> R {
    speed.lt(20.0).select(speed * 6.5e-5 + 7e-4, 0.002)
}

/// K: that of the ground under the balanced jets, were their air moist.
pub fn under_the_jets(node: &Node) -> f64 {
    let virtual_temperature =
        JetLevel::new(1.0, R_DRY).temperature(Balance::new(node.lat, EARTH_RADIUS * EARTH_ROTATION));
    let humidity = 0.021 * libm::exp(-power(4.5 * node.lat / PI, 4));
    virtual_temperature / (1.0 + (R_VAPOUR / R_DRY - 1.0) * humidity)
}

/// Draws the lowest layer, `k`, towards the sea, implicitly. `sweep` is the distance that its wind covers in a step, over its height.
#[inline(always)]
pub fn warm_and_moisten<L: Level>(k: L, air: MoistColumn, sweep: L::R, sea: L::R, surface_pressure: L::R) {
    let exchanged = sweep * TRANSFER;
    let (share, humidity) = (exchanged / (exchanged + 1.0), specific(k.get(air.water[0])));
    k.set(air.water[0], mixing_ratio(humidity + share * (saturation(sea, surface_pressure) - humidity)));
    k.set(air.temperature, k.get(air.temperature) + share * (sea - k.get(air.temperature)));
    k.set(air.pressure, air.pressure_per_kelvin(k) * k.get(air.temperature));
}
