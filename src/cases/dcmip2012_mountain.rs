//! DCMIP 2012 test 2-0: an atmosphere at rest over a rippled mountain. Any wind is error.

use std::f64::consts::PI;

use libm::pow;

use super::case::{Case, Conditions, notice_rotation};
use super::dcmip2012::{GAS_CONSTANT, ROUNDED_GRAVITY, TEMPERATURE, TOP, even_levels, rippled};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState};
use crate::config::key::{Key, keys};
use crate::dynamics::Hybrid;
use crate::mesh::Node;
use crate::numerics::constants::{GRAVITY, P0};

keys! {
    Control, Result;

    /// The height of the mountain of `dcmip2012_test2_0`.
    dcmip2_0_h0: Between(-12000.0, 12000.0), "2000", "m";
    /// That mountain's radius: 3π/4.
    dcmip2_0_rm: Positive, "2.356194490192345", "radians";
    /// The half-width of its ridges: π/16.
    dcmip2_0_zetam: Positive, "0.19634954084936207", "radians";
}

inventory::submit!(Case {
    keys: &[Key::dcmip2_0_h0, Key::dcmip2_0_rm, Key::dcmip2_0_zetam],
    makes_its_levels: |_| true,
    check: notice_rotation,
    ..Case::new("dcmip2012_test2_0", |given| Box::new(Mountain::new(given)))
});

/// K/m.
const LAPSE_RATE: f64 = 0.0065;

struct Mountain {
    levels: Hybrid,
    /// Metres.
    height: f64,
    /// The mountain's radius and the half-width of its ripples, in radians.
    radius: f64,
    half_width: f64,
}

/// p/p₀ at a height.
fn pressure_ratio(height: f64, gravity: f64) -> f64 {
    pow(1.0 - LAPSE_RATE * height / TEMPERATURE, gravity / (GAS_CONSTANT * LAPSE_RATE))
}

impl Mountain {
    fn new(given: &Conditions) -> Self {
        Self {
            levels: even_levels(given.levels.count(), TOP, |z| pressure_ratio(z, ROUNDED_GRAVITY)),
            height: given.values.real(Key::dcmip2_0_h0),
            radius: given.values.real(Key::dcmip2_0_rm),
            half_width: given.values.real(Key::dcmip2_0_zetam),
        }
    }
}

impl InitialState for Mountain {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        GRAVITY * self.height * rippled(node.distance(1.5 * PI, 0.0), self.radius, self.half_width)
    }

    fn surface_pressure(&self, _node: &Node, surface_geopotential: f64) -> f64 {
        P0 * pressure_ratio(surface_geopotential / GRAVITY, GRAVITY)
    }

    fn air(&self, _node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let air = |k| {
            let pressure = self.levels.pressure(k, surface_pressure);
            let temperature = TEMPERATURE * pow(pressure / P0, GAS_CONSTANT * LAPSE_RATE / GRAVITY);
            InitialAir {
                u: 0.0,
                v: 0.0,
                dp: self.levels.thickness(k, surface_pressure),
                temperature,
                pressure,
            }
        };
        (0..self.levels.count()).map(air).collect()
    }

    fn tracer(&self, _tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(0.0);
    }
}
