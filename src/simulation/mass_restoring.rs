//! Gives back the mass that single precision's rounding takes or adds.
//!
//! Rounded weights change it by about 1e-8 at each DSS of a mass, always the same way. So now and then the air, and each tracer that
//! nothing forces, is scaled to the mass that it began with. Θ goes with the air, so that θ stays as it is.

use std::cell::Cell;

use crate::backend::{Device, Launch, Program};
use crate::diagnostics::{Baseline, Budget};
use crate::dynamics::{Dycore, Fields, Parameters};
use crate::kernel::{Column, ColumnKernel, Given, Level, Point, Precision, Real, Table};
use crate::physics::Forcing;

/// The steps between restorings, rounded up to whole cycles.
const STEPS: u64 = 64;

/// The shares of their mass that have been added to the air and to each tracer since this job began.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Restored {
    pub air: f64,
    pub tracers: Vec<f64>,
}

pub struct MassRestoring {
    launch: Launch,
    gains: Gains,
    /// In steps.
    pub period: u64,
    /// Whether the equations keep the mass of the dry air, and of each tracer.
    keeps_air: bool,
    keeps_tracers: Vec<bool>,
    moist: bool,
    /// The share by which rounding can change a mass between restorings.
    most: f64,
    has_met_more: bool,
    pub restored: Restored,
}

impl MassRestoring {
    /// `None` in double precision.
    pub fn declare(program: &mut Program, core: &Dycore, forcing: Option<&Forcing>) -> Option<Self> {
        if program.shape().precision == Precision::Double {
            return None;
        }
        let (parameters, levels) = (&core.parameters, program.shape().levels);
        let is_kept = |tracer| !forcing.is_some_and(|forcing| forcing.forces(program, tracer));
        let keeps_tracers = Vec::from_iter((0..parameters.tracers.count).map(is_kept));
        let gains = Gains {
            fields: core.fields,
            top_pressure: Given(core.coordinate.top_pressure),
            air: program.table("gain of air", |_| 0.0),
            tracers: (!keeps_tracers.is_empty()).then(|| program.tracer_table("gain of a tracer", levels)),
        };
        let Parameters { clock, dynamics, dissipation, .. } = *parameters;
        let period = STEPS.next_multiple_of(clock.steps_per_cycle());
        let passes = period as usize * dissipation.tracer_subcycles.max(1);
        Some(Self {
            most: passes as f64 * Precision::Single.epsilon(),
            has_met_more: false,
            launch: program.column("mass_restoring", gains),
            gains,
            period,
            // A prescribed wind sets Eulerian layers anew at each step.
            keeps_air: !dynamics.prescribed_wind || dynamics.prescribed_continuity || clock.rsplit > 0,
            moist: parameters.tracers.moist,
            restored: Restored { air: 0.0, tracers: vec![0.0; keeps_tracers.len()] },
            keeps_tracers,
        })
    }

    /// `now` is the budget of the present state. The first change that is too large to be rounding's gives a notice.
    pub fn restore(
        &mut self,
        device: &mut Device,
        now: &Budget,
        baseline: &Baseline,
    ) -> Option<&'static str> {
        let meets_more = Cell::new(false);
        let gain = |is_kept: bool, wanted: f64, present: f64| {
            let gain = if is_kept { wanted / present - 1.0 } else { 0.0 };
            meets_more.update(|met| met || gain.abs() > self.most);
            // A smaller one would change no single.
            if (Precision::Single.epsilon() / 4.0..=self.most).contains(&gain.abs()) { gain } else { 0.0 }
        };
        let of_tracer =
            |q: usize| gain(self.keeps_tracers[q], baseline.first_cycle[1 + q], now.tracers[q][0]);
        let vapour = if self.moist { now.tracers[0][0] * (1.0 + of_tracer(0)) } else { 0.0 };
        let of_air = gain(self.keeps_air, baseline.mass + vapour, now.mass);

        device.write_table(self.gains.air, |_| of_air);
        self.gains.tracers.iter().for_each(|&table| device.write_tracer_table(table, |q, _| of_tracer(q)));
        device.run(self.launch);
        self.restored.air += of_air;
        self.restored.tracers.iter_mut().enumerate().for_each(|(q, total)| *total += of_tracer(q));
        (meets_more.get() && !std::mem::replace(&mut self.has_met_more, true)).then_some(
            "the mass of the air or of a tracer has changed by more than rounding explains, so that one is no longer restored",
        )
    }
}

impl std::fmt::Display for Restored {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Mass restored against rounding: {:.1e} of the air", self.air)?;
        let most = self.tracers.iter().map(|share| share.abs()).reduce(f64::max);
        most.map_or(Ok(()), |most| write!(out, ", and at most {most:.1e} of a tracer"))
    }
}

/// Each mass grows by a share of itself.
#[derive(Clone, Copy)]
struct Gains {
    fields: Fields,
    top_pressure: Given,
    air: Table,
    tracers: Option<Table>,
}

impl ColumnKernel for Gains {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Fields { state, surface_pressure, tracer_mass, .. } = self.fields;
        for k in column.once() {
            let pressure = k.surface(surface_pressure);
            k.store_surface(
                surface_pressure,
                pressure + (pressure - self.top_pressure).times(k.table(self.air)),
            );
        }
        for k in column.layers() {
            for field in [state.dp, state.theta_dp] {
                k.store(field, k.load(field) + k.load(field).times(k.table(self.air)));
            }
        }
        let Some(gain) = self.tracers else { return };
        for column in column.tracers() {
            for k in column.layers() {
                k.store(tracer_mass, k.load(tracer_mass) + k.load(tracer_mass).times(k.table(gain)));
            }
        }
    }
}
