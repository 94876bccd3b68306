//! The idealised climate of Held and Suarez (1994), with HOMME's tracer that evaporates and rains.

use super::case::Case;
use super::formulas::power;
use super::initial_state::{InitialAir, InitialColumn, InitialState, isothermal};
use crate::backend::maths::{exp, ln};
use crate::backend::{Column, ColumnKernel, Launch, Level, Point, Program, Real, Surface, Table};
use crate::dynamics::thermodynamics::exner;
use crate::dynamics::{Driver, Hybrid, Physics};
use crate::mesh::Node;
use crate::numerics::constants::{DAY, GRAVITY, P0, R_DRY, R_VAPOUR};

inventory::submit!(Case {
    takes_topography: true,
    ..Case::new("held_suarez0", |given| Box::new(Climate(given.hybrid())))
});

const INITIAL_TEMPERATURE: f64 = 300.0;
/// The evaporation at the equator, kg/(m² s). HOMME holds it in single precision.
const EVAPORATION: f64 = 2.3e-5_f32 as f64;

struct Climate(Hybrid);

impl InitialState for Climate {
    fn levels(&self) -> &Hybrid {
        &self.0
    }

    fn surface_pressure(&self, _node: &Node, surface_geopotential: f64) -> f64 {
        P0 * libm::exp(-surface_geopotential / (INITIAL_TEMPERATURE * R_DRY))
    }

    fn air(&self, _node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        isothermal(&self.0, surface_pressure, INITIAL_TEMPERATURE, [0.0; 2])
    }

    fn tracer(&self, tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(if tracer == 0 { 0.0 } else { 0.75 });
    }
}

impl Driver for Climate {
    fn has_physics(&self) -> bool {
        true
    }

    fn declare_physics(&self, program: &mut Program, physics: &Physics) -> Vec<Launch> {
        let (levels, lowest) = (&self.0, self.0.count() - 1);
        // As in HOMME, ΔA lacks its factor p₀ here.
        let evaporation = EVAPORATION * GRAVITY / (levels.delta_a(lowest) + 1e5 * levels.delta_b(lowest));
        let kernel = Relaxation {
            physics: *physics,
            cos_squared: program.fixed_surface("cos² latitude", |node| power(libm::cos(node.lat), 2)),
            boundary_layer: program.table("boundary layer", |k| ((levels.eta(k) - 0.7) / 0.3).max(0.0)),
            evaporation: program.table("evaporation", |k| if k == lowest { evaporation } else { 0.0 }),
        };
        vec![program.column("held_suarez", kernel)]
    }
}

struct Relaxation {
    physics: Physics,
    cos_squared: Surface,
    /// 1 at the ground, falling to 0 at η = 0.7.
    boundary_layer: Table,
    evaporation: Table,
}

impl ColumnKernel for Relaxation {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (physics, state) = (&self.physics, &self.physics.fields.state);
        for k in column.layers() {
            let (cos_squared, boundary_layer) = (k.surface(self.cos_squared), k.table(self.boundary_layer));
            let pressure = physics.coordinate.pressure(k, k.surface(physics.fields.surface_pressure));
            let temperature = k.load(physics.temperature);

            let drag = boundary_layer * (-1.0 / DAY);
            k.store(physics.u_tendency, drag * k.load(state.u));
            k.store(physics.v_tendency, drag * k.load(state.v));

            let theta = (cos_squared - 1.0) * 60.0 - cos_squared * ln(pressure * (1.0 / P0)) * 10.0 + 315.0;
            let equilibrium = (theta * exner(pressure)).max(C::R::lit(200.0));
            let rate = (boundary_layer * cos_squared * cos_squared * (1.0 / 4.0 - 1.0 / 40.0) + 1.0 / 40.0)
                * (1.0 / DAY);
            k.store(physics.temperature_tendency, rate * (equilibrium - temperature));

            if physics.tracers > 0 {
                // As in HOMME, these rates of the mixing ratio are applied to the mass.
                let source = k.table(self.evaporation) * cos_squared;
                k.store(
                    physics.mass_tendency.tracer(0),
                    source + self.condensation(k, temperature, pressure),
                );
            }
        }
    }
}

impl Relaxation {
    /// The rate that removes any supersaturation within a cycle.
    #[inline(always)]
    fn condensation<L: Level>(&self, k: L, temperature: L::R, pressure: L::R) -> L::R {
        let fields = &self.physics.fields;
        let humidity = k.load(fields.tracer_mass.tracer(0)) / k.load(fields.state.dp);
        let vapour_pressure =
            exp(temperature.recip() * -6743.769 - ln(temperature) * 4.8451 + 53.67957) * 100.0;
        let saturation = vapour_pressure * (R_DRY / R_VAPOUR) / pressure;
        let rate = (saturation - humidity) / L::R::given(self.physics.interval);
        L::R::select(humidity.abs().gt(saturation), rate, L::R::zero())
    }
}
