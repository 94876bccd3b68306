//! The tests of the 2008 ASP colloquium (Jablonowski et al. 2008) that have tracers: the rotated wave, and solid rotation.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use libm::{asin, atan2, cos, exp, sin, sincos, tanh};

use super::asp_waves::RADIUS;
use super::case::{Case, Conditions, Wind};
use super::dcmip2012::{GAS_CONSTANT, ROTATION, TEMPERATURE, cosine_bell};
use super::initial_air::{InitialAir, isothermal};
use super::initial_state::{InitialColumn, InitialState, power};
use super::jw_baroclinic::{BUMP, Jets};
use crate::config::key::Key;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::dynamics::{Hybrid, Tracers};
use crate::mesh::{Node, arc};
use crate::numerics::constants::{DAY, GRAVITY, P0, R_DRY};

inventory::submit!(Case {
    keys: &[Key::u_perturb],
    check: |reader| {
        if ![0.0, 1.0].contains(&reader.get::<f64>(Key::u_perturb)) {
            reader.refuse(Key::u_perturb, "asp_baroclinic takes u_perturb = 0 or 1");
        }
    },
    ..Case::new("asp_baroclinic", |given| Box::new(RotatedWave::new(given)))
});

inventory::submit!(Case {
    wind: Wind::Prescribed,
    ..Case::new("asp_tracer", |given| {
        Box::new(SolidRotation {
            levels: given.hybrid(),
            tilt: given.planet.rotate_grid.to_radians(),
            tracers: given.tracers,
        })
    })
});

/// For each level: the square of its distance from an ellipsoid's centre, in radii, and whether it lies in the slot cut from that.
fn ellipsoid(
    node: &Node,
    [lon, lat]: [f64; 2],
    levels: &Hybrid,
    ground: f64,
    temperature: impl Fn(usize) -> f64,
) -> Vec<(f64, bool)> {
    let (mut below, mut column) = (ground, Vec::new());
    for k in (0..levels.count()).rev() {
        let rise = R_DRY * temperature(k) * levels.thickness(k, P0) / levels.pressure(k, P0);
        let above_centre = (below + rise / 2.0) / GRAVITY - 4500.0;
        let square = power(3.0 * node.distance(lon, lat), 2) + power(above_centre / 1000.0, 2);
        column.push((square, above_centre > 0.0 && (node.lat - lat).abs() < 0.125));
        below += rise;
    }
    column.reverse();
    column
}

fn slotted((square, is_in_slot): (f64, bool)) -> f64 {
    f64::from(square <= 1.0 && !is_in_slot)
}

/// Jablonowski and Williamson's wave, on a planet whose axis is tilted against the mesh.
struct RotatedWave {
    jets: Jets,
    tilt: f64,
    moist: bool,
}

impl RotatedWave {
    fn new(given: &Conditions) -> Self {
        let jets =
            Jets::new(given.hybrid(), given.values.real(Key::u_perturb), GAS_CONSTANT, RADIUS * ROTATION);
        Self { jets, tilt: given.planet.rotate_grid.to_radians(), moist: given.tracers.moist }
    }

    /// The longitude and the latitude about the tilted axis.
    fn rotated(&self, node: &Node) -> [f64; 2] {
        let ([x, y, z], (sine, cosine)) = (node.position, sincos(self.tilt));
        match self.tilt {
            0.0 => [node.lon, node.lat],
            _ => [
                atan2(y, cosine * x + sine * z).rem_euclid(TAU),
                asin((cosine * z - sine * x).clamp(-1.0, 1.0)),
            ],
        }
    }

    fn blob(&self, node: &Node, k: usize, centre: f64) -> f64 {
        let distance = arc(self.rotated(node), [PI / 9.0, 11.0 * PI / 36.0]);
        let blob = exp(-power(10.0 * distance, 2) - power(10.0 * (self.levels().eta(k) - centre), 2));
        if blob < 1e-8 { 0.0 } else { blob }
    }
}

/// HOMME holds it in single precision.
const UPPER_BLOB: f64 = 0.6_f32 as f64;

impl InitialState for RotatedWave {
    fn levels(&self) -> &Hybrid {
        &self.jets.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        self.jets.surface_geopotential(self.rotated(node)[1])
    }

    /// As in HOMME, v is 0 at the mesh's poles.
    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        let [lon, lat] = self.rotated(node);
        let east = cos(node.lon) * cos(lon) + cos(self.tilt) * sin(node.lon) * sin(lon);
        let north =
            if FRAC_PI_2 - node.lat.abs() < 1e-8 { 0.0 } else { -sin(self.tilt) * sin(lon) / cos(node.lat) };
        let column = self.jets.air(lat, arc([lon, lat], BUMP));
        column.into_iter().map(|air| InitialAir { u: air.u * east, v: air.u * north, ..air }).collect()
    }

    fn tracer(
        &self,
        tracer: usize,
        &InitialColumn { node, air, .. }: &InitialColumn,
        mixing_ratio: &mut [f64],
    ) {
        let temperature = |k: usize| {
            air[k].temperature / if self.moist { virtual_factor(self.blob(node, k, UPPER_BLOB)) } else { 1.0 }
        };
        let shape = (tracer > 3)
            .then(|| ellipsoid(node, BUMP, self.levels(), self.surface_geopotential(node), temperature));
        for (k, ratio) in mixing_ratio.iter_mut().enumerate() {
            *ratio = match tracer {
                0 => self.blob(node, k, UPPER_BLOB),
                1 => self.blob(node, k, 1.0),
                2 => (1.0 + tanh(3.0 * self.rotated(node)[1].abs() - PI)) / 2.0,
                _ => shape.as_ref().map_or(1.0, |shape| slotted(shape[k])),
            };
        }
    }

    fn is_steady(&self) -> bool {
        self.jets.perturbation == 0.0
    }
}

/// Once round in 12 days. As in HOMME, the test's vertical motion is left out.
struct SolidRotation {
    levels: Hybrid,
    tilt: f64,
    tracers: Tracers,
}

impl InitialState for SolidRotation {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let (sine, cosine) = sincos(self.tilt);
        let direction =
            [cos(node.lat) * cosine + sin(node.lat) * cos(node.lon) * sine, -sin(node.lon) * sine];
        isothermal(
            &self.levels,
            surface_pressure,
            TEMPERATURE,
            direction.map(|part| TAU * RADIUS / (12.0 * DAY) * part),
        )
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let shape = ellipsoid(start.node, [1.5 * PI, 0.0], &self.levels, 0.0, |_| TEMPERATURE);
        for (ratio, shape) in mixing_ratio.iter_mut().zip(shape) {
            *ratio = match tracer {
                0 if self.tracers.count > 1 => cosine_bell(shape.0),
                1 => slotted(shape),
                _ => 0.0,
            };
        }
    }
}
