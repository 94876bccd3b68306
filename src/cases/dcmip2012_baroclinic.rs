//! DCMIP 2012 test 4: Jablonowski and Williamson's wave on a planet of any size, with θ and potential vorticity as tracers.

use std::f64::consts::{FRAC_PI_2, PI};

use libm::{cos, exp, pow, sin, sincos, tan};

use super::case::{Case, Conditions};
use super::dcmip2012::{ROTATION, isothermal_levels};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, power};
use super::jw_baroclinic::{BUMP, Jets};
use crate::config::key::{Key, keys};
use crate::dynamics::{Hybrid, Levels};
use crate::mesh::{Node, Planet};
use crate::numerics::constants::{EARTH_RADIUS, GRAVITY, KAPPA, P0, R_DRY};
use crate::physics::balanced_jets::{Balance, JetLevel};

keys! {
    Control, Result;

    /// `dcmip2012_test4` divides `rearth` by this, and multiplies `omega` by it.
    dcmip4_x: Real, "1", "";
    /// 1 gives it vapour. As in HOMME, the air is then not quite in balance.
    dcmip4_moist: ANY_INTEGER, "1", "";
}

inventory::submit!(Case {
    keys: &[Key::dcmip4_x, Key::dcmip4_moist],
    makes_its_levels: |reader| reader.switch(Key::vanalytic),
    planet: |reader, given| {
        let reduction: f64 = reader.get(Key::dcmip4_x);
        if reduction <= 0.0 {
            reader.refuse(Key::dcmip4_x, "dcmip4_x must be above 0");
        }
        Planet { radius: given.radius / reduction, omega: given.omega * reduction, ..given }
    },
    ..Case::new("dcmip2012_test4", |given| Box::new(Wave::new(given)))
});

struct Wave {
    jets: Jets,
    reduction: f64,
    has_vapour: bool,
}

/// a times the relative vorticity of the bump, which has no direction at its centre, its antipode or a pole.
fn vorticity_of_bump(node: &Node) -> f64 {
    let (distance, [lon, lat]) = (node.distance(BUMP[0], BUMP[1]), BUMP);
    let is_at = |lon: f64, lat: f64| (node.lon - lon).abs() < 1e-6 && (node.lat - lat).abs() < 1e-6;
    if is_at(lon + PI, -lat) || FRAC_PI_2 - node.lat.abs() < 1e-6 {
        return 0.0;
    }
    let northward =
        (cos(lat) * sin(node.lat) * cos(node.lon - lon) - sin(lat) * cos(node.lat)) / sin(distance);
    exp(-power(10.0 * distance, 2))
        * (tan(node.lat) + if is_at(lon, lat) { 0.0 } else { 200.0 * distance * northward })
}

impl Wave {
    fn new(given: &Conditions) -> Self {
        let levels = match *given.levels {
            Levels::FromCase { count } => isothermal_levels(count, 10_000.0),
            Levels::Table(_) => given.hybrid(),
        };
        Self {
            jets: Jets::new(levels, 1.0, R_DRY, EARTH_RADIUS * ROTATION),
            reduction: given.values.real(Key::dcmip4_x),
            has_vapour: given.values.integer(Key::dcmip4_moist) == 1,
        }
    }

    fn humidity(&self, lat: f64, eta: f64) -> f64 {
        if self.has_vapour {
            0.021 * exp(-power(4.5 * lat / PI, 4) - power((eta - 1.0) * P0 / 34_000.0, 2))
        } else {
            0.0
        }
    }

    fn potential_vorticity(&self, node: &Node, level: JetLevel, eta: f64) -> f64 {
        let ((sine, cosine), rotation) = (sincos(node.lat), self.jets.rotation_speed);
        let (balance, slope) = (Balance::new(node.lat, rotation), JetLevel::slope(eta, R_DRY));
        let northward = level.thermal_wind * Balance::slope(node.lat, rotation).under(level.speed);
        let warming = slope.mean_temperature
            + slope.thermal_wind * balance.under(level.speed)
            + level.thermal_wind * 2.0 * slope.speed * balance.curvature;
        let downward = warming - KAPPA * level.temperature(balance) / eta;

        let shear = slope.speed * power(2.0 * sine * cosine, 2);
        let relative =
            -4.0 * level.speed * sine * cosine * (2.0 - 5.0 * sine * sine) + vorticity_of_bump(node);
        let absolute = relative / EARTH_RADIUS + 2.0 * ROTATION * sine;
        self.reduction * GRAVITY / P0
            * pow(eta, -KAPPA)
            * (shear * northward / EARTH_RADIUS + absolute * downward).abs()
    }
}

impl InitialState for Wave {
    fn levels(&self) -> &Hybrid {
        &self.jets.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        self.jets.surface_geopotential(node.lat)
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        let mut column = self.jets.air(node.lat, node.distance(BUMP[0], BUMP[1]));
        for (k, air) in column.iter_mut().enumerate() {
            air.pressure = self.levels().eta(k) * P0;
            air.temperature /= 1.0 + 0.608 * self.humidity(node.lat, self.levels().eta(k));
        }
        column
    }

    fn tracer(&self, tracer: usize, InitialColumn { node, .. }: &InitialColumn, mixing_ratio: &mut [f64]) {
        for (k, (ratio, &level)) in mixing_ratio.iter_mut().zip(&self.jets.profile).enumerate() {
            let eta = self.levels().eta(k);
            *ratio = match tracer {
                0 => self.humidity(node.lat, eta),
                1 => level.temperature(Balance::new(node.lat, self.jets.rotation_speed)) * pow(eta, -KAPPA),
                2 => self.potential_vorticity(node, level, eta),
                _ => 1.0,
            };
        }
    }
}
