//! Waves over a rippled mountain on a small planet: DCMIP 2012 tests 2-1 and 2-2, and those of Klemp, Skamarock and Park (2015).

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use libm::{cos, exp, log, sin};

use super::case::{Case, Conditions, notice_rotation};
use super::columnwise::{Columnwise, Formulas, Place};
use super::dcmip2012::{GAS_CONSTANT, RADIUS, TEMPERATURE, isothermal_levels};
use super::initial_state::{InitialState, power};
use crate::backend::{Launch, Program};
use crate::config::key::{Key, keys};
use crate::config::{Reader, Values};
use crate::dynamics::Parameters;
use crate::mesh::Node;
use crate::numerics::constants::{GRAVITY, P0};
use crate::physics::{Physics, Process, damping_layer};

keys! {
    Control, Result;

    /// The wind at the equator in `dcmip2012_test2_1` and `_test2_2`.
    dcmip2_x_ueq: Real, "20", "m/s";
    /// The height of their mountain.
    dcmip2_x_h0: Real, "250", "m";
    /// Its half-width.
    dcmip2_x_d: Real, "5000", "m";
    /// The wavelength of its ridges.
    dcmip2_x_xi: Real, "4000", "m";
}

const KEYS: &[&Key] = &[Key::dcmip2_x_ueq, Key::dcmip2_x_h0, Key::dcmip2_x_d, Key::dcmip2_x_xi];

/// A case and its damping layer.
macro_rules! submit {
    ($name:literal, $keys:expr, $waves:expr) => {
        const _: () = {
            const DAMPING: Process = Process {
                name: $name,
                keys: $keys,
                switch: None,
                declare: |program, physics, parameters, values| {
                    $waves(values).damping(program, physics, parameters)
                },
            };
            inventory::submit!(&DAMPING as &Process);
            inventory::submit!(Case {
                keys: $keys,
                physics: &[&DAMPING],
                makes_its_levels: |_| true,
                check: |reader| check(reader, $keys),
                ..Case::new($name, |given: &Conditions| Box::new(
                    $waves(given.values).on_levels(given.levels.count())
                ))
            });
        };
    };
}

submit!("dcmip2012_test2_1", KEYS, |values| Waves::of_dcmip(values, 0.0));
submit!("dcmip2012_test2_2", KEYS, |values| Waves::of_dcmip(values, SHEAR));
submit!("mtest1", &[], |_| Waves { is_ridge: true, top: 20_000.0, ..Waves::OF_KLEMP });
submit!("mtest2", &[], |_| Waves::OF_KLEMP);
submit!("mtest3", &[], |_| Waves { shear: SHEAR, ..Waves::OF_KLEMP });

fn check(reader: &mut Reader, keys: &[&'static Key]) {
    notice_rotation(reader);
    for &key in keys.iter().skip(2) {
        if reader.get::<f64>(key) <= 0.0 {
            reader.refuse(key, format!("{} must be above 0", key.name));
        }
    }
}

/// 1/m.
const SHEAR: f64 = 2.5e-4;
/// The depth of the damping layer, m.
const DAMPED: f64 = 10_000.0;

#[derive(Clone, Copy)]
struct Waves {
    wind: f64,
    shear: f64,
    /// The mountain's height, its half-width and the wavelength of its ridges, m.
    mountain: [f64; 3],
    is_ridge: bool,
    radius: f64,
    top: f64,
    /// The damping's time at the top, s.
    damping: f64,
    /// Whether the temperature of the equator stands for each latitude's in the balance.
    is_klemps: bool,
}

impl Waves {
    const OF_KLEMP: Self = Self {
        wind: 20.0,
        shear: 0.0,
        mountain: [250.0, 5000.0, 4000.0],
        is_ridge: false,
        radius: RADIUS / 166.7,
        top: 30_000.0,
        damping: 75.0,
        is_klemps: true,
    };

    fn of_dcmip(values: &Values, shear: f64) -> Self {
        let [wind, mountain @ ..] = [0, 1, 2, 3].map(|index| values.real(KEYS[index]));
        Self {
            wind,
            shear,
            mountain,
            radius: RADIUS / 500.0,
            damping: 25.0,
            is_klemps: false,
            ..Self::OF_KLEMP
        }
    }

    fn on_levels(self, count: usize) -> Columnwise<Self> {
        Columnwise { levels: isothermal_levels(count, self.top), formulas: self }
    }

    /// The temperature, the one that the balance takes, and U² sin²φ / 2T₀.
    fn at_latitude(&self, node: &Node) -> [f64; 3] {
        let square = power(self.wind * sin(node.lat), 2);
        let cooling = self.shear * square / GRAVITY;
        let temperature = TEMPERATURE * if self.is_klemps { exp(-cooling) } else { 1.0 - cooling };
        [temperature, if self.is_klemps { TEMPERATURE } else { temperature }, square / (2.0 * TEMPERATURE)]
    }

    /// By each layer's nominal height.
    fn damping(self, program: &mut Program, physics: Physics, parameters: &Parameters) -> Launch {
        let count = parameters.levels.count();
        let rate = |k: usize| {
            let below_top = self.top * (k as f64 + 0.5) / count as f64;
            power(sin(FRAC_PI_2 * (1.0 - below_top / DAMPED).max(0.0)), 2) / self.damping
        };
        let start = self.on_levels(count);
        let wind =
            move |node: &Node| start.air(node, self.surface_pressure(node)).iter().map(|air| air.u).collect();
        damping_layer::declare(program, physics, rate, wind)
    }
}

impl Formulas for Waves {
    const USES_MIDPOINT_TABLE: bool = true;

    fn surface_geopotential(&self, node: &Node) -> f64 {
        let [height, half_width, wavelength] = self.mountain;
        let (angle, taper) = if self.is_ridge {
            (node.lon - FRAC_PI_4, cos(node.lat))
        } else {
            (node.distance(FRAC_PI_4, 0.0), 1.0)
        };
        let distance = self.radius * angle;
        GRAVITY
            * height
            * exp(-power(distance / half_width, 2))
            * power(cos(PI * distance / wavelength), 2)
            * taper
    }

    fn surface_pressure(&self, node: &Node) -> f64 {
        let [_, temperature, dip] = self.at_latitude(node);
        P0 * exp(-(dip + self.surface_geopotential(node) / temperature) / GAS_CONSTANT)
    }

    fn air(&self, Place { node, pressure, .. }: Place) -> [f64; 3] {
        let [temperature, in_balance, dip] = self.at_latitude(node);
        let z = in_balance / GRAVITY * (GAS_CONSTANT * log(P0 / pressure) - dip);
        let growth = 2.0 * TEMPERATURE * self.shear * z / in_balance + in_balance / TEMPERATURE;
        [self.wind * cos(node.lat) * growth.sqrt(), 0.0, temperature]
    }
}
