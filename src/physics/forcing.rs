//! Runs the processes once a cycle, and applies their tendencies of wind, temperature and tracer mass.

use super::formulas;
use super::process::{Physics, Tendencies};
use super::settings::PhysicsSettings;
use crate::backend::{Launch, Program};
use crate::dynamics::settings::{ForcingInterval, Tracers};
use crate::dynamics::thermodynamics::{exner, virtual_factor};
use crate::dynamics::{Dycore, Fields, VectorField, midpoint_pressure, sum_downward};
use crate::fields::{Derived, Variable};
use crate::kernel::{Column, ColumnKernel, Field, Given, Level, Point, Profile, Real};

pub struct Forcing {
    pub tendencies: Tendencies,
    /// Computes the tendencies, and applies those of the tracers.
    pub begin_cycle: Vec<Launch>,
    /// Applies those of wind and temperature, for the time between remaps or for a step.
    pub apply: Launch,
}

impl Forcing {
    /// Zero tendencies change dry air only by rounding, so an unforced dry run has no forcing.
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        settings: &PhysicsSettings,
        derived: &mut Derived,
    ) -> Option<Self> {
        let Dycore { fields, coordinate, ref parameters, .. } = *core;
        let (clock, tracers) = (parameters.clock, parameters.tracers);
        let formulas = formulas::of_forcing(derived);
        let step = match parameters.dynamics.forcing {
            ForcingInterval::Off => return None,
            _ if settings.processes().next().is_none() && formulas.is_empty() && !tracers.moist => {
                return None;
            }
            ForcingInterval::EachCycle => {
                clock.split.map_or(clock.cycle_length(), |steps| steps as f64 * clock.tstep)
            }
            ForcingInterval::EachStep => clock.tstep,
        };
        let tendencies = Tendencies {
            wind: VectorField { u: program.field("u tendency"), v: program.field("v tendency") },
            temperature: program.field("T tendency"),
            tracer_mass: program.tracer_field("tracer mass tendency"),
        };
        let atmosphere = derived.atmosphere;
        let (temperature, interval) = (derived.result, Given(clock.cycle_length()));
        let mut physics =
            Physics { fields, coordinate, atmosphere, interval, temperature, tendencies, begun: Vec::new() };

        let mut launches = derived.offer(program, Variable::T).to_vec();
        for process in settings.processes() {
            launches.push((process.declare)(program, physics.clone(), parameters, &settings.values));
            let all = [tendencies.wind.u, tendencies.wind.v, tendencies.temperature].into_iter();
            let all = all.chain((0..tracers.count).map(|tracer| tendencies.tracer_mass.tracer(tracer)));
            physics.begun =
                all.filter(|&field| launches.iter().any(|&launch| program.writes(launch, field))).collect();
        }
        launches.extend(formulas::declare(program, derived, &physics, &formulas));
        let heating = program.field("theta_dp tendency");
        let kernel = MassAndHeating { physics, heating, tracers, floats: clock.rsplit > 0 };
        launches.push(program.column("forcing", kernel));

        let increment = Increment { fields, acceleration: tendencies.wind, heating, step: Given(step) };
        Some(Self {
            tendencies,
            begin_cycle: derived.with_inputs(program, &launches),
            apply: program.column("forcing_share", increment),
        })
    }

    /// Whether a tracer has a source or a sink.
    pub fn forces(&self, program: &Program, tracer: usize) -> bool {
        self.begin_cycle
            .iter()
            .any(|&launch| program.writes(launch, self.tendencies.tracer_mass.tracer(tracer)))
    }
}

/// Adds a cycle's tracer mass, and finds the tendency of Θ that gives the wanted temperature after that.
struct MassAndHeating {
    physics: Physics,
    heating: Field,
    tracers: Tracers,
    floats: bool,
}

impl ColumnKernel for MassAndHeating {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Physics { fields, interval, tendencies, .. } = self.physics;
        if self.tracers.moist {
            self.add_vapour_to_air(column);
        }
        if self.tracers.count > 0 {
            for column in column.tracers() {
                for k in column.layers() {
                    let added = self.added_mass(k, fields.tracer_mass, tendencies.tracer_mass);
                    k.store(fields.tracer_mass, k.load(fields.tracer_mass) + added);
                }
            }
        }
        for k in column.layers() {
            let dp = k.load(fields.state.dp);
            let mut temperature =
                k.load(self.physics.temperature) + k.load(tendencies.temperature) * interval;
            if self.tracers.moist {
                temperature = temperature * virtual_factor(k.load(fields.tracer_mass.tracer(0)) / dp);
            }
            let theta_dp = temperature * dp / k.load(fields.exner);
            k.store(self.heating, (theta_dp - k.load(fields.state.theta_dp)) / interval);
        }
    }
}

impl MassAndHeating {
    /// A cycle's change of mass, but no sink takes more than there is.
    #[inline(always)]
    fn added_mass<L: Level>(&self, k: L, mass: Field, tendency: Field) -> L::R {
        (k.load(tendency) * self.physics.interval).max(-k.load(mass).max(0.0))
    }

    /// Added vapour adds weight, which changes the thickness and Π.
    #[inline(always)]
    fn add_vapour_to_air<C: Column>(&self, column: C) {
        let Physics { fields, coordinate, tendencies, .. } = self.physics;
        let [dp, above, added, added_above] = Profile::list();
        for k in column.layers() {
            k.set(dp, k.load(fields.state.dp));
            k.set(added, self.added_mass(k, fields.tracer_mass.tracer(0), tendencies.tracer_mass.tracer(0)));
        }
        coordinate.sum_pressure(column, dp, above);
        let old_surface = column.surface(fields.surface_pressure);
        let new_surface = old_surface + sum_downward(column, C::R::zero(), added, added_above);
        for k in column.layers() {
            let pressure = midpoint_pressure(k, dp, above);
            let (thickness, new_pressure) = match self.floats {
                true => (k.get(dp) + k.get(added), pressure + midpoint_pressure(k, added, added_above)),
                false => (coordinate.thickness(k, new_surface), coordinate.pressure(k, new_surface)),
            };
            k.store(fields.state.dp, thickness);
            k.store(fields.exner, exner(new_pressure + (pressure - coordinate.pressure(k, old_surface))));
        }
    }
}

/// (v, Θ) += step · their tendencies.
struct Increment {
    fields: Fields,
    acceleration: VectorField,
    heating: Field,
    step: Given,
}

impl ColumnKernel for Increment {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Fields { state, walls, .. } = self.fields;
        for k in column.layers() {
            k.store(state.theta_dp, k.load(state.theta_dp) + k.load(self.heating) * self.step);
            walls.store(k, state.wind, state.wind.load(k) + self.acceleration.load(k) * self.step);
        }
    }
}
