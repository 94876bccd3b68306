//! The steady jets of Jablonowski and Williamson (2006), on which several cases and a sea temperature rest.

use std::f64::consts::PI;

use libm::{cos, pow, sin, sincos};

use crate::numerics::constants::GRAVITY;
use crate::numerics::power;

/// The jets' speed, m/s, and their level.
pub const JET: f64 = 35.0;
const JET_ETA: f64 = 0.252;
/// The lapse rate, K/m; the tropopause's η; and the warming above it, K.
const LAPSE_RATE: f64 = 0.005;
const TROPOPAUSE: f64 = 0.2;
const STRATOSPHERIC_WARMING: f64 = 4.8e5;
const GROUND_TEMPERATURE: f64 = 288.0;

/// What depends on η alone, or its derivative by η.
#[derive(Clone, Copy)]
pub struct JetLevel {
    /// The wind at the jets' core.
    pub speed: f64,
    pub mean_temperature: f64,
    /// Turns the balance of a latitude into its departure from that mean.
    pub thermal_wind: f64,
}

/// The geopotential that balances the jets' curvature, per u², and their Coriolis force, per u; or its derivative by φ.
#[derive(Clone, Copy)]
pub struct Balance {
    pub curvature: f64,
    pub coriolis: f64,
}

impl JetLevel {
    pub fn new(eta: f64, gas_constant: f64) -> Self {
        let angle = (eta - JET_ETA) * PI / 2.0;
        Self {
            speed: JET * pow(cos(angle), 1.5),
            mean_temperature: GROUND_TEMPERATURE * pow(eta, LAPSE_RATE * gas_constant / GRAVITY)
                + STRATOSPHERIC_WARMING * power((TROPOPAUSE - eta).max(0.0), 5),
            thermal_wind: 0.75 * (eta * PI * JET / gas_constant) * sin(angle) * cos(angle).sqrt(),
        }
    }

    pub fn slope(eta: f64, gas_constant: f64) -> Self {
        let ((sine, cosine), exponent) =
            (sincos((eta - JET_ETA) * PI / 2.0), LAPSE_RATE * gas_constant / GRAVITY);
        let turning = PI / 2.0 * (cosine - sine * sine / (2.0 * cosine));
        Self {
            speed: -0.75 * PI * JET * sine * cosine.sqrt(),
            mean_temperature: GROUND_TEMPERATURE * exponent * pow(eta, exponent - 1.0)
                - 5.0 * STRATOSPHERIC_WARMING * power((TROPOPAUSE - eta).max(0.0), 4),
            thermal_wind: 0.75 * (PI * JET / gas_constant) * cosine.sqrt() * (sine + eta * turning),
        }
    }

    pub fn temperature(self, balance: Balance) -> f64 {
        self.mean_temperature + self.thermal_wind * balance.under(self.speed)
    }
}

impl Balance {
    /// `rotation_speed` is aΩ.
    pub fn new(lat: f64, rotation_speed: f64) -> Self {
        let (sine, cosine) = sincos(lat);
        Self {
            curvature: 10.0 / 63.0 - 2.0 * power(sine, 6) * (cosine * cosine + 1.0 / 3.0),
            coriolis: rotation_speed * (1.6 * power(cosine, 3) * (sine * sine + 2.0 / 3.0) - PI / 4.0),
        }
    }

    pub fn slope(lat: f64, rotation_speed: f64) -> Self {
        let (sine, cosine) = sincos(lat);
        Self {
            curvature: -16.0 * power(sine, 5) * power(cosine, 3),
            coriolis: -8.0 * rotation_speed * power(sine, 3) * power(cosine, 2),
        }
    }

    /// The derivative of the geopotential by the jets' speed.
    pub fn under(self, speed: f64) -> f64 {
        2.0 * speed * self.curvature + self.coriolis
    }

    pub fn surface_geopotential(self) -> f64 {
        let speed = JetLevel::new(1.0, 1.0).speed;
        speed * (speed * self.curvature + self.coriolis)
    }
}
