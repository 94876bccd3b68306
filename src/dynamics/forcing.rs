//! Applies a test case's tendencies of wind, temperature and tracer mass.

use super::settings::ForcingInterval;
use super::state::Fields;
use super::thermodynamics::{exner, virtual_factor};
use super::vertical::{Coordinate, midpoint_pressure, sum_downward};
use super::{Context, Derived, Driver};
use crate::backend::{Column, ColumnKernel, Device, Field, Launch, Level, Point, Profile, Program, Real};

/// What a test case's physics reads and writes, once a cycle.
#[derive(Clone, Copy)]
pub struct Physics {
    pub fields: Fields,
    pub coordinate: Coordinate,
    /// Of the state at the start of the cycle, K.
    pub temperature: Field,
    /// The length of a cycle, s.
    pub interval: f64,
    pub tracers: usize,
    /// m/s².
    pub u_tendency: Field,
    pub v_tendency: Field,
    /// K/s.
    pub temperature_tendency: Field,
    /// For each tracer, Pa/s.
    pub mass_tendency: Field,
}

pub struct Forcing {
    pub physics: Physics,
    prepare: Vec<Launch>,
    share: Launch,
}

impl Forcing {
    /// Zero tendencies change dry air only by rounding, so an unforced dry run skips all this.
    pub fn declare(
        program: &mut Program,
        context: &Context,
        driver: &dyn Driver,
        derived: &Derived,
    ) -> Option<Self> {
        let Context { fields, coordinate, parameters, .. } = *context;
        let (clock, tracers) = (parameters.clock, parameters.tracers);
        let step = match parameters.dynamics.forcing {
            ForcingInterval::Off => return None,
            _ if !driver.has_physics() && !tracers.moist => return None,
            ForcingInterval::EachCycle => clock.cycle_length(),
            ForcingInterval::EachStep => clock.tstep,
        };
        let physics = Physics {
            fields,
            coordinate,
            temperature: derived.result(),
            interval: clock.cycle_length(),
            tracers: tracers.count,
            u_tendency: program.field("u tendency"),
            v_tendency: program.field("v tendency"),
            temperature_tendency: program.field("T tendency"),
            mass_tendency: program.tracer_field("tracer mass tendency"),
        };
        let heating = program.field("theta_dp tendency");
        let mut prepare = derived.temperature_launches().to_vec();
        prepare.extend(driver.declare_physics(program, &physics));
        let kernel = MassAndHeating { physics, heating, moist: tracers.moist, floats: clock.rsplit > 0 };
        prepare.push(program.column("forcing", kernel));
        Some(Self {
            physics,
            prepare,
            share: program.column("forcing_share", Increment { physics, heating, step }),
        })
    }

    /// Computes the tendencies, and applies those of the tracers and the first share of the others.
    pub fn begin_cycle(&self, device: &mut Device) {
        device.run_all(&self.prepare);
        self.apply_share(device);
    }

    pub fn apply_share(&self, device: &mut Device) {
        device.run(self.share);
    }
}

/// Adds a cycle's tracer mass, and finds the tendency of Θ that gives the wanted temperature after that.
struct MassAndHeating {
    physics: Physics,
    heating: Field,
    moist: bool,
    floats: bool,
}

impl ColumnKernel for MassAndHeating {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Physics { fields, interval, .. } = self.physics;
        if self.moist {
            self.add_vapour_to_air(column);
        }
        if self.physics.tracers > 0 {
            for column in column.tracers() {
                for k in column.layers() {
                    let added = self.added_mass(k, fields.tracer_mass, self.physics.mass_tendency);
                    k.store(fields.tracer_mass, k.load(fields.tracer_mass) + added);
                }
            }
        }
        for k in column.layers() {
            let (interval, dp) = (C::R::given(interval), k.load(fields.state.dp));
            let mut temperature =
                k.load(self.physics.temperature) + interval * k.load(self.physics.temperature_tendency);
            if self.moist {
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
        (k.load(tendency) * L::R::given(self.physics.interval)).max(-k.load(mass).max(L::R::zero()))
    }

    /// Added vapour adds weight, which changes the thickness and Π.
    #[inline(always)]
    fn add_vapour_to_air<C: Column>(&self, column: C) {
        let Physics { fields, coordinate, mass_tendency, .. } = self.physics;
        let [dp, above, added, added_above] = Profile::list();
        for k in column.layers() {
            k.set(dp, k.load(fields.state.dp));
            k.set(added, self.added_mass(k, fields.tracer_mass.tracer(0), mass_tendency.tracer(0)));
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
    physics: Physics,
    heating: Field,
    step: f64,
}

impl ColumnKernel for Increment {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Physics { fields: Fields { state, walls, .. }, u_tendency, v_tendency, .. } = self.physics;
        for k in column.layers() {
            let step = C::R::given(self.step);
            k.store(state.theta_dp, k.load(state.theta_dp) + step * k.load(self.heating));
            walls.store_wind(
                k,
                &state,
                k.load(state.u) + step * k.load(u_tendency),
                k.load(state.v) + step * k.load(v_tendency),
            );
        }
    }
}
