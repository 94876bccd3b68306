//! The cases, and their tracers.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use libm::{cos, exp, log, sin};

use super::flows::{Motion, TerrainFlow, place_of};
use crate::backend::Lanes;
use crate::cases::case::{Case, Conditions, Wind};
use crate::cases::dcmip2012::{ROUNDED_GRAVITY, TEMPERATURE, TOP, cosine_bell, even_levels};
use crate::cases::initial_air::InitialAir;
use crate::cases::initial_state::{InitialColumn, InitialState, PrescribedFlow, power};
use crate::dynamics::Hybrid;
use crate::mesh::Node;
use crate::numerics::constants::{GRAVITY, P0};

/// Each with its motion, its mountain's height, the number of its ridges in half a circle, and whether it moves.
macro_rules! submit {
    ($($name:literal: $motion:expr, $height:literal, $ridges:literal, $moves:literal;)*) => {$(
        inventory::submit!(Case {
            makes_its_levels: |_| true,
            wind: Wind::Prescribed,
            ..Case::new($name, |given| {
                let flow = TerrainFlow { motion: $motion, height: $height, half_width: PI / $ridges, ground_moves: $moves };
                Box::new(OverTerrain::new(given, flow))
            })
        });
    )*};
}

submit! {
    "dcmip2012_test1_3": Motion::Solid, 2000.0, 16.0, false;
    "dcmip2012_test1_3a_conv": Motion::Swirls { diverges: true }, 0.0, 1.0, false;
    "dcmip2012_test1_3b_conv": Motion::Swirls { diverges: false }, -2000.0, 14.0, false;
    "dcmip2012_test1_3c_conv": Motion::Swirls { diverges: true }, -2000.0, 2.0, false;
    "dcmip2012_test1_3d_conv": Motion::Swirls { diverges: true }, -2000.0, 6.0, false;
    "dcmip2012_test1_3e_conv": Motion::Cells, -2000.0, 14.0, true;
    "dcmip2012_test1_3f_conv": Motion::Swirls { diverges: true }, -2000.0, 6.0, true;
}

/// The longitudes of the two features, on the equator.
const FEATURES: [f64; 2] = [4.0 * PI / 3.0, 5.0 * PI / 3.0];

struct OverTerrain {
    levels: Hybrid,
    flow: TerrainFlow,
}

impl OverTerrain {
    fn new(given: &Conditions, flow: TerrainFlow) -> Self {
        let eta = |z: f64| exp(-z * ROUNDED_GRAVITY / (TEMPERATURE * flow.gas_constant()));
        Self { levels: even_levels(given.levels.count(), TOP, eta), flow }
    }
}

/// Three thin decks, and their sum.
fn clouds(node: &Node, z: f64) -> [f64; 4] {
    let distance = node.distance(FRAC_PI_2, 0.0) / FRAC_PI_4;
    let [low, middle] = [3050.0, 5050.0].map(|deck| cosine_bell((z - deck) / 500.0) * cosine_bell(distance));
    let high = f64::from(distance < 1.0 && (z - 8200.0).abs() < 200.0);
    [low, middle, high, low + middle + high]
}

fn hills_and_bells(node: &Node) -> [f64; 2] {
    let [first, second] = FEATURES.map(|lon| node.distance(lon, 0.0));
    let hill = |distance: f64| 0.95 * exp(-10.0 * (1.0 - cos(distance)));
    [hill(first) + hill(second), 0.1 + 0.9 * (cosine_bell(2.0 * first) + cosine_bell(2.0 * second))]
}

fn in_cells(node: &Node, z: f64) -> [f64; 4] {
    let (layer, [hills, bells]) = (cosine_bell((z - 6000.0) / 3000.0), hills_and_bells(node));
    let chequered = 1.0 + node.position.map(|x| sin(PI * x)).iter().product::<f64>();
    [1.0, 1.5 * chequered, hills, bells].map(|pattern| layer * pattern)
}

fn in_swirls(node: &Node, z: f64) -> [f64; 4] {
    let [hills, bells] = hills_and_bells(node);
    let layer = if (2500.0..=TOP).contains(&z) { power(sin(PI * (z - 2500.0) / 9500.0), 2) } else { 0.0 };
    let is_in_cylinder = |(lon, side): (f64, f64)| {
        node.distance(lon, 0.0) <= 0.5
            && ((node.lon - lon).abs() >= 1.0 / 12.0 || side * node.lat > 5.0 / 24.0)
    };
    let is_in_deck = [3000.0..=4500.0, 5400.0..=6600.0, 7500.0..=9000.0].iter().any(|deck| deck.contains(&z));
    let slotted =
        if is_in_deck && FEATURES.into_iter().zip([-1.0, 1.0]).any(is_in_cylinder) { 1.0 } else { 0.1 };
    [layer * hills, layer * bells, slotted, layer * (0.9 - 0.8 * bells)]
}

impl InitialState for OverTerrain {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    fn surface_geopotential(&self, node: &Node) -> f64 {
        GRAVITY * self.flow.ground(place_of(node).map(|x| Lanes([x])), Lanes([0.0])).0[0]
    }

    fn surface_pressure(&self, _node: &Node, surface_geopotential: f64) -> f64 {
        self.flow.surface_pressure(Lanes([surface_geopotential / GRAVITY])).0[0]
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let (place, bounds) = (place_of(node).map(|x| Lanes([x])), self.flow.bounds());
        let air = |k| {
            let (dp, pressure) =
                (self.levels.thickness(k, surface_pressure), self.levels.pressure(k, surface_pressure));
            let wind = self.flow.wind(place, Lanes([pressure]), Lanes([0.0]), bounds);
            InitialAir { u: wind.u.0[0], v: wind.v.0[0], dp, temperature: TEMPERATURE, pressure }
        };
        (0..self.levels.count()).map(air).collect()
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let pattern = match self.flow.motion {
            Motion::Solid => clouds,
            Motion::Swirls { .. } => in_swirls,
            Motion::Cells => in_cells,
        };
        for (ratio, air) in mixing_ratio.iter_mut().zip(start.air) {
            *ratio = pattern(start.node, self.flow.scale_height() * log(P0 / air.pressure))
                .get(tracer)
                .copied()
                .unwrap_or(0.0);
        }
    }

    fn flow(&self) -> Option<&dyn PrescribedFlow> {
        Some(&self.flow)
    }

    fn returns_its_tracers(&self) -> bool {
        true
    }
}
