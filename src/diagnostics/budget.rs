//! Global means of mass and energy, and how a cycle changes them.

use super::{Diagnostics, Globe};
use crate::backend::{
    Column, ColumnKernel, Device, Field, Launch, Level, Point, Profile, Program, Real, Surface, Var,
};
use crate::dynamics::{Fields, ForcingInterval, Model, Moment};
use crate::numerics::constants::{CP, GRAVITY, R_DRY};

/// Means over the mesh of sums over the column, per m².
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Budget {
    /// kg/m², without the air above the model top.
    pub mass: f64,
    /// Kinetic, internal and potential energy, J/m².
    pub energy: [f64; 3],
    /// Each tracer's ∫q dm and ∫q² dm, kg/m².
    pub tracers: Vec<[f64; 2]>,
}

impl Budget {
    pub fn total_energy(&self) -> f64 {
        self.energy.iter().sum()
    }
}

/// What drifts are measured from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    /// At step 0.
    pub mass: f64,
    /// As HOMME takes them: the energy after the first cycle, then the tracers' mass after its
    /// forcing. Empty until then.
    pub first_cycle: Vec<f64>,
}

/// The budget at each [`Moment`] of a cycle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CycleBudget {
    moments: [Budget; 6],
    pub(super) intervals: Intervals,
    pub(super) moist: bool,
}

/// The seconds that each measured change stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Intervals {
    pub forcing: f64,
    pub dissipation: f64,
    pub cycle: f64,
}

impl CycleBudget {
    pub fn new(model: &Model) -> Self {
        let (parameters, clock) = (&model.parameters, &model.parameters.clock);
        let forcing = if parameters.dynamics.forcing == ForcingInterval::EachStep {
            clock.tstep
        } else {
            clock.cycle_length()
        };
        Self {
            moments: Default::default(),
            intervals: Intervals { forcing, dissipation: clock.tstep, cycle: clock.cycle_length() },
            moist: parameters.tracers.moist,
        }
    }

    pub fn at(&self, moment: Moment) -> &Budget {
        &self.moments[moment as usize]
    }

    pub fn record(&mut self, moment: Moment, budget: Budget) {
        self.moments[moment as usize] = budget;
    }

    /// [`Baseline::first_cycle`], if this is that cycle.
    pub fn baseline(&self) -> Vec<f64> {
        let tracers = self.at(Moment::Forced).tracers.iter().map(|&[mass, _]| mass);
        std::iter::once(self.at(Moment::End).total_energy()).chain(tracers).collect()
    }
}

pub(super) struct Kernels {
    air: Launch,
    air_sums: [Surface; 4],
    /// `None` without tracers.
    tracer: Option<Launch>,
    tracer_sums: [Surface; 2],
    tracers: usize,
}

impl Kernels {
    pub fn declare(program: &mut Program, model: &Model) -> Self {
        let air_sums = ["column mass", "kinetic energy", "internal energy", "potential energy"]
            .map(|name| program.surface(name));
        let tracer_sums =
            ["column tracer mass", "column tracer variance"].map(|name| program.tracer_surface(name));
        let (fields, tracers) = (model.fields, model.parameters.tracers.count);
        let tracer = TracerSums { mass: fields.tracer_mass, dp: fields.state.dp, sums: tracer_sums };
        Self {
            air: program.column(
                "energy",
                AirSums { fields, top_pressure: model.coordinate.top_pressure, sums: air_sums },
            ),
            air_sums,
            tracer: (tracers > 0).then(|| program.column("tracer_budget", tracer)),
            tracer_sums,
            tracers,
        }
    }

    /// Each tracer's mean column sums of m and of m·q, in Pa.
    pub fn tracer_means(&self, device: &mut Device, globe: &mut Globe) -> Vec<[f64; 2]> {
        device.run_all(self.tracer.as_slice());
        (0..self.tracers)
            .map(|tracer| self.tracer_sums.map(|sums| globe.mean(device, sums.tracer(tracer))))
            .collect()
    }
}

impl Diagnostics {
    /// Collective.
    pub fn budget(&self, model: &Model, device: &mut Device, globe: &mut Globe) -> Budget {
        model.derived.diagnose(device);
        device.run(self.budgets.air);
        let [mass, energy @ ..] = self.budgets.air_sums.map(|sum| globe.mean(device, sum) / GRAVITY);
        let tracers = self.budgets.tracer_means(device, globe);
        Budget {
            mass,
            energy,
            tracers: tracers.into_iter().map(|sums| sums.map(|sum| sum / GRAVITY)).collect(),
        }
    }
}

/// Sums each profile down the column, into its surface.
#[inline(always)]
fn store_sums<C: Column, const N: usize>(column: C, profiles: [Profile; N], surfaces: [Surface; N]) {
    let zero = C::R::zero();
    let mut sums = [zero; N].map(Var::new);
    for k in column.downward(0..column.depth()) {
        for (sum, profile) in sums.iter_mut().zip(profiles) {
            sum.increase(k.get(profile));
        }
    }
    for k in column.once() {
        for (sum, surface) in sums.iter().zip(surfaces) {
            k.store_surface(surface, sum.get());
        }
    }
}

struct AirSums {
    fields: Fields,
    top_pressure: f64,
    sums: [Surface; 4],
}

impl ColumnKernel for AirSums {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let terms @ [mass, kinetic, internal, potential] = Profile::list();
        let state = &self.fields.state;
        for k in column.layers() {
            let dp = k.load(state.dp);
            k.set(mass, dp);
            k.set(kinetic, state.kinetic_energy(k) * dp);
            // cp ΘΠ + p ΔΦ, where p ΔΦ = −R ΘΠ.
            k.set(internal, k.load(state.theta_dp) * k.load(self.fields.exner) * (CP - R_DRY));
            k.set(potential, k.load(self.fields.geopotential) * dp);
        }
        for k in column.once() {
            // The work done against the pressure at the model top, p_top Φ_top.
            let top_pressure = C::R::given(self.top_pressure);
            let rise = k.get(internal) * (R_DRY / (CP - R_DRY)) / (top_pressure + k.get(mass) * 0.5);
            k.set(internal, k.get(internal) + top_pressure * (k.load(self.fields.geopotential) + rise * 0.5));
        }
        store_sums(column, terms, self.sums);
    }
}

struct TracerSums {
    mass: Field,
    dp: Field,
    sums: [Surface; 2],
}

impl ColumnKernel for TracerSums {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let terms @ [mass, variance] = Profile::list();
        for column in column.tracers() {
            for k in column.layers() {
                let tracer = k.load(self.mass);
                k.set(mass, tracer);
                k.set(variance, tracer * (tracer / k.load(self.dp)));
            }
            store_sums(column, terms, self.sums);
        }
    }
}
