//! The forcing of Held and Suarez (1994), with HOMME's tracer that evaporates and rains.

use super::process::{ForcedAir, Physics, Process};
use crate::backend::{Launch, Program};
use crate::config::Values;
use crate::dynamics::thermodynamics::exner;
use crate::dynamics::{Hybrid, Parameters};
use crate::kernel::maths::{exp, ln};
use crate::kernel::{Column, ColumnKernel, Given, Level, Point, Primitives, Real, Surface, Table};
use crate::numerics::constants::{DAY, GRAVITY, P0, R_DRY, R_VAPOUR};

pub const PROCESS: Process = Process { name: "held_suarez", keys: &[], switch: None, declare };
inventory::submit!(&PROCESS as &Process);

/// Rates, 1/day: of the drag at the ground, and of the relaxation in the free air and at the equator's ground.
const DRAG: f64 = 1.0;
const FREE_RELAXATION: f64 = 1.0 / 40.0;
const GROUND_RELAXATION: f64 = 1.0 / 4.0;
/// K: the rise of θ over a scale height, and the stratosphere.
const UPWARD_RISE: f64 = 10.0;
const STRATOSPHERE: f64 = 200.0;
/// The evaporation at the equator, kg/(m² s). HOMME holds it in single precision.
const EVAPORATION: f64 = 2.3e-5_f32 as f64;

/// The relaxation and the drag.
pub(super) struct Climate {
    /// K: the equator's ground, and the drop from there to the poles.
    temperatures: [Given; 2],
    cos_squared: Surface,
    /// 1 at the ground, falling to 0 at η = 0.7.
    boundary_layer: Table,
}

impl Climate {
    pub fn declare(program: &mut Program, levels: &Hybrid, temperatures: [f64; 2]) -> Self {
        Self {
            temperatures: temperatures.map(Given),
            cos_squared: program
                .fixed_surface("cos² latitude", |node| libm::cos(node.lat) * libm::cos(node.lat)),
            boundary_layer: program.table("boundary layer", |k| ((levels.eta(k) - 0.7) / 0.3).max(0.0)),
        }
    }

    /// The acceleration over the wind.
    #[inline(always)]
    pub fn drag<L: Level>(&self, k: L) -> L::R {
        k.table(self.boundary_layer) * (-DRAG / DAY)
    }

    /// K/s.
    #[inline(always)]
    pub fn heating<L: Level>(&self, k: L, pressure: L::R, temperature: L::R) -> L::R {
        let ([equator, drop], cos_squared) = (self.temperatures, k.surface(self.cos_squared));
        let poleward = (cos_squared - 1.0) * drop;
        let upward = cos_squared * ln(pressure * (1.0 / P0)) * UPWARD_RISE;
        let equilibrium = ((poleward - upward + equator) * exner(pressure)).max(STRATOSPHERE);
        let near_ground =
            k.table(self.boundary_layer) * cos_squared * cos_squared * (GROUND_RELAXATION - FREE_RELAXATION);
        let relaxation = (near_ground + FREE_RELAXATION) * (1.0 / DAY);
        relaxation * (equilibrium - temperature)
    }
}

fn declare(program: &mut Program, physics: Physics, parameters: &Parameters, _: &Values) -> Launch {
    let (levels, lowest) = (&parameters.levels, parameters.levels.count() - 1);
    // As in HOMME, ΔA lacks its factor p₀ here.
    let evaporation = EVAPORATION * GRAVITY / (levels.delta_a(lowest) + 1e5 * levels.delta_b(lowest));
    let kernel = Relaxation {
        physics,
        climate: Climate::declare(program, levels, [315.0, 60.0]),
        evaporation: (parameters.tracers.count > 0)
            .then(|| program.table("evaporation", |k| if k == lowest { evaporation } else { 0.0 })),
    };
    program.column(PROCESS.name, kernel)
}

struct Relaxation {
    physics: Physics,
    climate: Climate,
    /// `None` without tracers.
    evaporation: Option<Table>,
}

impl ColumnKernel for Relaxation {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let air = self.physics.at(k);
            let (pressure, temperature) = (air.pressure(), air.temperature());
            air.accelerate(air.wind() * self.climate.drag(k));
            air.heat(self.climate.heating(k, pressure, temperature));

            if let Some(evaporation) = self.evaporation {
                // As in HOMME, these rates of the mixing ratio are applied to the mass.
                let evaporation = k.table(evaporation) * k.surface(self.climate.cos_squared);
                air.add_tracer_mass(0, evaporation + self.condensation(air, temperature, pressure));
            }
        }
    }
}

impl Relaxation {
    /// The rate that removes any supersaturation within a cycle.
    #[inline(always)]
    fn condensation<L: Level>(&self, air: ForcedAir<L>, temperature: L::R, pressure: L::R) -> L::R {
        let humidity = air.mixing_ratio(0);
        let vapour_pressure =
            exp(temperature.recip() * -6743.769 - ln(temperature) * 4.8451 + 53.67957) * 100.0;
        let saturation = vapour_pressure * (R_DRY / R_VAPOUR) / pressure;
        humidity.abs().gt(saturation).select((saturation - humidity) / self.physics.interval, 0.0)
    }
}
