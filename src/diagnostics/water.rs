//! The water budget of a run that rains.

use crate::backend::{Launch, Program};
use crate::fields::Water;
use crate::kernel::{Sum, Surface, Totals};
use crate::numerics::constants::WATER_DENSITY;

/// Means over the mesh, kg/(m² s), of the last cycle's physics.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WaterBudget {
    /// Of the water in the air.
    change: f64,
    evaporation: f64,
    rain: f64,
    /// The rain that `precl` reports.
    precipitation: f64,
}

impl WaterBudget {
    /// Each with its name in files and its meaning.
    pub fn terms(self) -> [(&'static str, &'static str, f64); 6] {
        [
            ("water_change", "change of the water in the air", self.change),
            ("evaporation", "evaporation", self.evaporation),
            ("rain", "water that the air loses as rain", self.rain),
            (
                "water_imbalance",
                "change of the water less evaporation, plus rain",
                self.change - self.evaporation + self.rain,
            ),
            ("precl_mean", "rain that precl reports", self.precipitation),
            (
                "precl_gap",
                "rain that precl reports less that which the air loses",
                self.precipitation - self.rain,
            ),
        ]
    }
}

pub struct WaterSums {
    pub launch: Launch,
    sums: [Sum; 3],
    /// So many of the first tracers are water.
    tracers: usize,
}

impl WaterSums {
    pub fn declare(program: &mut Program, water: Water, area: Surface, tracers: usize) -> Self {
        let surfaces = [water.evaporation, water.rain, water.precipitation];
        let (launch, sums) =
            program.reduction("water_sums", |all| surfaces.map(|surface| all.sum(surface, area)));
        Self { launch, sums, tracers }
    }

    /// On a mesh of this area, with the rate at which the forcing changes each tracer's mass.
    pub fn read(&self, totals: &Totals, area: f64, change: impl Fn(usize) -> f64) -> WaterBudget {
        let [evaporation, rain, depth] = self.sums.map(|sum| totals.sum(sum) / area);
        WaterBudget {
            change: (0..self.tracers).map(change).sum(),
            evaporation,
            rain,
            precipitation: depth * WATER_DENSITY,
        }
    }
}
