//! The air that ECMWF and CAM imagine below the ground: Trenberth, Berry and Buja (1993), NCAR/TN-396.

use crate::kernel::Real;
use crate::kernel::maths::{exp, ln};
use crate::numerics::constants::{GRAVITY, R_DRY};

/// K/m, and the same as d ln T / d ln p.
const LAPSE_RATE: f64 = 0.0065;
const ALPHA: f64 = LAPSE_RATE * R_DRY / GRAVITY;
/// K. Pressures and heights take the air under the ground to be no warmer, and not much colder.
const WARM: f64 = 290.5;
const COLD: f64 = 255.0;
/// K. Under a plateau, the temperature at sea level is held to this. Plateaus begin between these heights, in m.
const WARMEST_UNDER_PLATEAU: f64 = 298.0;
const PLATEAU: [f64; 2] = [2000.0, 2500.0];

#[derive(Clone, Copy)]
pub struct BelowGround<R> {
    /// At the ground.
    geopotential: R,
    pub pressure: R,
    temperature: R,
    /// That of the lowest model level.
    pub lowest_pressure: R,
}

impl<R: Real> BelowGround<R> {
    #[inline(always)]
    pub fn new(geopotential: R, pressure: R, lowest_pressure: R, lowest_temperature: R) -> Self {
        let temperature = lowest_temperature * ((pressure / lowest_pressure - 1.0) * ALPHA + 1.0);
        Self { geopotential, pressure, temperature, lowest_pressure }
    }

    #[inline(always)]
    fn temperature_at_sea_level(self) -> R {
        self.temperature + self.geopotential * (LAPSE_RATE / GRAVITY)
    }

    /// The d ln T / d ln p that gives this temperature at sea level.
    #[inline(always)]
    fn alpha_to(self, at_sea_level: R) -> R {
        (at_sea_level - self.temperature) * R_DRY / self.geopotential
    }

    /// The ground's temperature and the α for pressures and heights.
    #[inline(always)]
    fn moderated(self) -> (R, R) {
        let (ground, is_too_warm) = (self.temperature, self.temperature_at_sea_level().gt(WARM));
        let alpha = is_too_warm.select(ground.gt(WARM).select(0.0, self.alpha_to(R::lit(WARM))), ALPHA);
        let bound = is_too_warm.select(ground.min(WARM), ground.max(COLD));
        ((ground + bound) * 0.5, alpha)
    }

    #[inline(always)]
    pub fn sea_level_pressure(self) -> R {
        let (temperature, alpha) = self.moderated();
        let depth = self.geopotential / (temperature * R_DRY);
        let warming = alpha * depth;
        self.pressure * exp(depth * (warming * warming * (1.0 / 3.0) - warming * 0.5 + 1.0))
    }

    #[inline(always)]
    pub fn geopotential_at(self, pressure: R) -> R {
        let ((temperature, alpha), depth) = (self.moderated(), ln(pressure / self.pressure));
        self.geopotential - temperature * R_DRY * depth * mean_growth(alpha * depth)
    }

    #[inline(always)]
    pub fn temperature_at(self, pressure: R) -> R {
        let (height, plain) = (self.geopotential * (1.0 / GRAVITY), self.temperature_at_sea_level());
        let share = ((height - PLATEAU[0]) * (1.0 / (PLATEAU[1] - PLATEAU[0]))).min(1.0);
        let at_sea_level = plain + share * (plain.min(WARMEST_UNDER_PLATEAU) - plain);
        let alpha = height.lt(PLATEAU[0]).select(ALPHA, self.alpha_to(at_sea_level).max(0.0));
        let warming = alpha * ln(pressure / self.pressure);
        self.temperature * (warming * mean_growth(warming) + 1.0)
    }
}

/// (eˣ − 1)/x, to second order.
#[inline(always)]
fn mean_growth<R: Real>(x: R) -> R {
    x * x * (1.0 / 6.0) + x * 0.5 + 1.0
}
