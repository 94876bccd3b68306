//! DCMIP 2016 test 1: the baroclinic wave of Ullrich et al. (2014), with the toy chlorine chemistry
//! of Lauritzen et al. (2015). The moist Held-Suarez climate starts from it too.

use std::f64::consts::PI;

use libm::{cos, exp};

use super::case::{Case, Conditions, require_tracers};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use crate::config::key::Key;
use crate::dynamics::Hybrid;
use crate::mesh::Node;
use crate::numerics::constants::{EARTH_RADIUS, EARTH_ROTATION, GRAVITY, P0, R_DRY};
use crate::physics::chemistry::{self, CHLORINE, DICHLORINE, photolysis};
use crate::physics::{dcmip2016, moist_held_suarez};

const NAME: &str = "dcmip2016_test1";

inventory::submit!(Case {
    keys: &[Key::dcmip16_prec_type],
    check: |reader| require_tracers(reader, NAME, 6),
    physics: &[&dcmip2016::UNDER_JETS, &chemistry::PROCESS],
    ..Case::new(NAME, |given| Wave::boxed(given, true))
});

inventory::submit!(Case {
    physics: &[&moist_held_suarez::PROCESS],
    ..Case::new("moist_held_suarez", |given| Wave::boxed(given, false))
});

/// aΩ of the Earth, whatever the config says.
const ROTATION_SPEED: f64 = EARTH_RADIUS * EARTH_ROTATION;
/// Surface temperatures, K, and the lapse rate, K/m.
const EQUATOR: f64 = 310.0;
const POLE: f64 = 240.0;
const MEAN: f64 = 275.0;
const LAPSE_RATE: f64 = 0.005;
const POLAR_EXCESS: f64 = (MEAN - POLE) / (MEAN * POLE);
const CONTRAST: f64 = 2.5 * (EQUATOR - POLE) / (EQUATOR * POLE);

/// Cl + 2 Cl₂, which the chemistry keeps.
const TOTAL_CHLORINE: f64 = 4e-6;

struct Wave {
    levels: Hybrid,
    moist: bool,
    /// Whether it has cloud, rain and chlorine. If not, all tracers after the vapour are 1.
    is_test_1: bool,
}

impl Wave {
    fn boxed(given: &Conditions, is_test_1: bool) -> Box<dyn InitialState> {
        Box::new(Self { levels: given.hybrid(), moist: given.tracers.moist, is_test_1 })
    }
}

/// The balanced atmosphere at one latitude.
struct Balance {
    cos_lat: f64,
    /// The latitude's anomaly of 1/T at the ground.
    anomaly: f64,
}

impl Balance {
    /// y = (z/2H)², and e^−y.
    fn envelope(z: f64) -> (f64, f64) {
        let y = power(z * GRAVITY / (2.0 * R_DRY * MEAN), 2);
        (y, exp(-y))
    }

    fn temperature(&self, z: f64) -> f64 {
        let (y, decay) = Self::envelope(z);
        1.0 / (exp(LAPSE_RATE * z / MEAN) / MEAN + self.anomaly * (1.0 - 2.0 * y) * decay)
    }

    fn pressure(&self, z: f64) -> f64 {
        let integral =
            (exp(LAPSE_RATE * z / MEAN) - 1.0) / LAPSE_RATE + self.anomaly * z * Self::envelope(z).1;
        P0 * exp(-GRAVITY / R_DRY * integral)
    }

    /// By the secant method.
    fn height(&self, pressure: f64) -> f64 {
        let [mut older, mut newer] = [0.0, 10_000.0].map(|z| (z, self.pressure(z)));
        for _ in 0..1000 {
            let z = newer.0 - (newer.1 - pressure) * (newer.0 - older.0) / (newer.1 - older.1);
            (older, newer) = (newer, (z, self.pressure(z)));
            if ((newer.1 - pressure) / pressure).abs() < 1e-13 {
                break;
            }
        }
        newer.0
    }

    fn wind(&self, z: f64) -> f64 {
        let (c, solid) = (self.cos_lat, ROTATION_SPEED * self.cos_lat);
        let thermal = 3.0 * GRAVITY * CONTRAST * z * Self::envelope(z).1 * self.temperature(z);
        (solid * solid + thermal * c * (c * c - power(c, 4))).sqrt() - solid
    }
}

impl InitialState for Wave {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        let cos_lat = cos(node.lat);
        let balance = Balance {
            cos_lat,
            anomaly: POLAR_EXCESS - CONTRAST * (power(cos_lat, 3) - 0.6 * power(cos_lat, 5)),
        };
        let r = 10.0 * node.distance(PI / 9.0, 2.0 * PI / 9.0);
        let air = |k: usize| {
            let pressure = self.levels.eta(k) * P0;
            let z = balance.height(pressure);
            let up = z / 15_000.0;
            let bump = if r < 1.0 && up < 1.0 {
                (1.0 - 3.0 * up * up + 2.0 * power(up, 3)) * exp(-r * r)
            } else {
                0.0
            };
            let dp = (self.levels.interface_eta(k + 1) - self.levels.interface_eta(k)) * P0;
            InitialAir {
                u: balance.wind(z) + bump,
                v: 0.0,
                dp,
                temperature: balance.temperature(z),
                pressure,
            }
        };
        (0..self.levels.count()).map(air).collect()
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let rate = photolysis(start.node);
        let chlorine = (rate * rate + 2.0 * TOTAL_CHLORINE * rate).sqrt() - rate;
        for (ratio, air) in mixing_ratio.iter_mut().zip(start.air) {
            *ratio = match tracer {
                0 if self.moist && air.pressure > 0.1 * P0 => {
                    0.018
                        * exp(-power(4.5 * start.node.lat / PI, 4) - power((air.pressure - P0) / 34_000.0, 2))
                }
                0 if self.moist => 1e-12,
                1.. if !self.is_test_1 => 1.0,
                0..CHLORINE => 0.0,
                CHLORINE => chlorine,
                DICHLORINE => (TOTAL_CHLORINE - chlorine) / 2.0,
                _ => 1.0,
            };
        }
    }
}
