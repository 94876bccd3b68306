//! DCMIP 2012 tests 1-1 and 1-2: tracers in a prescribed flow that returns them to where they began.

use std::f64::consts::PI;

use libm::{cos, exp, sin};

use super::case::{Case, Wind};
use super::dcmip2012::{
    GAS_CONSTANT, RADIUS, ROUNDED_GRAVITY, SCALE_HEIGHT, TEMPERATURE, TOP, height, isothermal_levels,
};
use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState, PrescribedFlow, power};
use super::separable_flow::{FlowTerm, SeparableFlow};
use crate::dynamics::Hybrid;
use crate::mesh::Node;
use crate::numerics::constants::{DAY, GRAVITY, P0};

inventory::submit!(Case {
    makes_its_levels: |_| true,
    wind: Wind::OverFlatGround,
    ..Case::new("dcmip2012_test1_1", |given| Box::new(Deformation::new(given.levels.count())))
});

inventory::submit!(Case {
    makes_its_levels: |_| true,
    wind: Wind::OverFlatGround,
    ..Case::new("dcmip2012_test1_2", |given| Box::new(Hadley::new(given.levels.count())))
});

/// Test 1-1: two cosine bells are stretched into filaments while they circle the globe in 12 days.
struct Deformation(SeparableFlow);

impl Deformation {
    const PERIOD: f64 = 12.0 * DAY;
    /// The peak vertical pressure velocity, Pa/s.
    const OMEGA: f64 = 23_000.0 * PI / Self::PERIOD;

    /// With λ′ = λ − 2πt/τ, each sine and cosine of λ′ is split by the rule for a difference of angles.
    fn new(levels: usize) -> Self {
        const SWIRL: f64 = 10.0 * RADIUS / Deformation::PERIOD;
        fn turn(time: f64) -> f64 {
            2.0 * PI * time / Deformation::PERIOD
        }
        fn top_pressure() -> f64 {
            P0 * exp(-TOP / SCALE_HEIGHT)
        }
        /// The depth of the layers at the top and the ground in which the vertical motion dies away.
        fn taper() -> f64 {
            f64::from(0.2_f32) * top_pressure()
        }
        fn near_ends(pressure: f64) -> (f64, f64) {
            (exp((top_pressure() - pressure) / taper()), exp((pressure - P0) / taper()))
        }
        fn divergent(pressure: f64) -> f64 {
            let (top, ground) = near_ends(pressure);
            Deformation::OMEGA * RADIUS / taper() * (top - ground)
        }
        fn vertical(pressure: f64) -> f64 {
            let (top, ground) = near_ends(pressure);
            ROUNDED_GRAVITY / GRAVITY * Deformation::OMEGA * (1.0 + near_ends(P0).0 - ground - top)
        }
        let term = |map, profile, time| FlowTerm { map, profile, time };
        Self(SeparableFlow {
            levels: isothermal_levels(levels, TOP),
            temperature: TEMPERATURE,
            u: vec![
                term(|n| cos(n.lat), |_| 2.0 * PI * RADIUS / Self::PERIOD, |_| 1.0),
                // SWIRL sin²λ′ sin 2φ cos(πt/τ), with sin²λ′ = (1 − cos 2λ′)/2.
                term(|n| sin(2.0 * n.lat), |_| SWIRL / 2.0, |t| cos(turn(t) / 2.0)),
                term(
                    |n| sin(2.0 * n.lat) * cos(2.0 * n.lon),
                    |_| -SWIRL / 2.0,
                    |t| cos(turn(t) / 2.0) * cos(2.0 * turn(t)),
                ),
                term(
                    |n| sin(2.0 * n.lat) * sin(2.0 * n.lon),
                    |_| -SWIRL / 2.0,
                    |t| cos(turn(t) / 2.0) * sin(2.0 * turn(t)),
                ),
                // cos λ′ cos²φ cos(2πt/τ)
                term(|n| cos(n.lon) * power(cos(n.lat), 2), divergent, |t| cos(turn(t)) * cos(turn(t))),
                term(|n| sin(n.lon) * power(cos(n.lat), 2), divergent, |t| cos(turn(t)) * sin(turn(t))),
            ],
            // SWIRL sin 2λ′ cos φ cos(πt/τ)
            v: vec![
                term(
                    |n| sin(2.0 * n.lon) * cos(n.lat),
                    |_| SWIRL,
                    |t| cos(turn(t) / 2.0) * cos(2.0 * turn(t)),
                ),
                term(
                    |n| cos(2.0 * n.lon) * cos(n.lat),
                    |_| -SWIRL,
                    |t| cos(turn(t) / 2.0) * sin(2.0 * turn(t)),
                ),
            ],
            // sin λ′ cos φ cos(2πt/τ)
            downward: vec![
                term(|n| sin(n.lon) * cos(n.lat), vertical, |t| cos(turn(t)) * cos(turn(t))),
                term(|n| -cos(n.lon) * cos(n.lat), vertical, |t| cos(turn(t)) * sin(turn(t))),
            ],
        })
    }
}

impl InitialState for Deformation {
    fn levels(&self) -> &Hybrid {
        &self.0.levels
    }

    fn flow(&self) -> Option<&dyn PrescribedFlow> {
        Some(&self.0)
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        self.0.initial_air(node)
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        let across = [5.0, 7.0].map(|sixths| power(2.0 * start.node.distance(sixths * PI / 6.0, 0.0), 2));
        for (ratio, air) in mixing_ratio.iter_mut().zip(start.air) {
            let z = height(air.pressure);
            let [first, second] = across.map(|across| (across + power((z - 5000.0) / 1000.0, 2)).min(1.0));
            let bells = 1.0 + (cos(PI * first) + cos(PI * second)) / 2.0;
            let correlated = 0.9 - 0.8 * bells * bells;
            let in_slot = z > 5000.0 && start.node.lat.abs() < 0.125;
            let slotted = if first.min(second) <= 0.5 && !in_slot { 1.0 } else { 0.1 };
            let rest = 1.0 - 0.3 * (bells + correlated + slotted);
            *ratio = [bells, correlated, slotted, rest].get(tracer).copied().unwrap_or(1.0);
        }
    }
}

/// Test 1-2: a thin layer is bent by overturning cells, which reverse after half a day.
struct Hadley(SeparableFlow);

impl Hadley {
    /// The peak vertical velocity, m/s, and the number of cells.
    const RISE: f64 = 0.15;
    const CELLS: f64 = 5.0;

    fn new(levels: usize) -> Self {
        let reversal = |time: f64| cos(PI * time / DAY);
        Self(SeparableFlow {
            levels: isothermal_levels(levels, TOP),
            temperature: TEMPERATURE,
            u: vec![FlowTerm { map: |n| cos(n.lat), profile: |_| 40.0, time: |_| 1.0 }],
            v: vec![FlowTerm {
                map: |n| cos(n.lat) * sin(Self::CELLS * n.lat),
                profile: |p| {
                    -(P0 / p) * RADIUS * Self::RISE * PI / (Self::CELLS * TOP) * cos(PI * height(p) / TOP)
                },
                time: reversal,
            }],
            downward: vec![FlowTerm {
                map: |n| {
                    Self::CELLS * cos(n.lat) * cos(Self::CELLS * n.lat)
                        - 2.0 * sin(n.lat) * sin(Self::CELLS * n.lat)
                },
                profile: |p| {
                    let density = P0 / (TEMPERATURE * GAS_CONSTANT);
                    -ROUNDED_GRAVITY * density * Self::RISE / Self::CELLS * sin(PI * height(p) / TOP)
                },
                time: reversal,
            }],
        })
    }
}

impl InitialState for Hadley {
    fn levels(&self) -> &Hybrid {
        &self.0.levels
    }

    fn flow(&self) -> Option<&dyn PrescribedFlow> {
        Some(&self.0)
    }

    fn air(&self, node: &Node, _surface_pressure: f64) -> Vec<InitialAir> {
        self.0.initial_air(node)
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        for (ratio, air) in mixing_ratio.iter_mut().zip(start.air) {
            let from_middle = height(air.pressure) - 3500.0;
            *ratio = match tracer {
                1 if from_middle.abs() < 1500.0 => (1.0 + cos(2.0 * PI * from_middle / 3000.0)) / 2.0,
                0 | 1 => 0.0,
                _ => 1.0,
            };
        }
    }
}
