//! Global means of mass and energy, and how a cycle changes them.

use super::energy::{AirSums, TracerSums};
use crate::backend::{Device, Launch, Program};
use crate::dynamics::{Dycore, ForcingInterval, Moment};
use crate::kernel::{Sum, Surface, Totals};
use crate::numerics::constants::GRAVITY;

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
    pub fn at(&self, moment: Moment) -> &Budget {
        &self.moments[moment as usize]
    }

    /// [`Baseline::first_cycle`], if this is that cycle.
    pub fn baseline(&self) -> Vec<f64> {
        let tracers = self.at(Moment::Forced).tracers.iter().map(|&[mass, _]| mass);
        std::iter::once(self.at(Moment::End).total_energy()).chain(tracers).collect()
    }
}

/// The launches that measure the budget at one moment, and their results.
struct Measurement {
    launches: Vec<Launch>,
    air: [Sum; 4],
    tracers: Vec<[Sum; 2]>,
}

pub struct Budgets {
    /// For each [`Moment`].
    measurements: Vec<Measurement>,
    intervals: Intervals,
    moist: bool,
}

impl Budgets {
    /// `area` is that of each column.
    pub(super) fn declare(program: &mut Program, core: &Dycore, area: Surface) -> Self {
        let Dycore { fields, coordinate, ref parameters, .. } = *core;
        let (clock, tracers) = (parameters.clock, parameters.tracers.count);
        let air_sums = ["column mass", "kinetic energy", "internal energy", "potential energy"]
            .map(|name| program.surface(name));
        let tracer_sums =
            ["column tracer mass", "column tracer variance"].map(|name| program.tracer_surface(name));
        let of_air = program
            .column("energy", AirSums { fields, top_pressure: coordinate.top_pressure, sums: air_sums });
        let kernel = TracerSums { mass: fields.tracer_mass, dp: fields.state.dp, sums: tracer_sums };
        let of_tracers = (tracers > 0).then(|| program.column("tracer_budget", kernel));

        let measurement = |moment| {
            // Only these are printed for the tracers.
            let of_tracers =
                of_tracers.filter(|_| matches!(moment, Moment::Start | Moment::Forced | Moment::End));
            let (sums, (air, tracers)) = program.reduction("budget_sums", |all| {
                let air = air_sums.map(|sums| all.sum(sums, area));
                let tracers = (0..of_tracers.map_or(0, |_| tracers))
                    .map(|tracer| tracer_sums.map(|sums| all.sum(sums.tracer(tracer), area)));
                (air, tracers.collect())
            });
            Measurement {
                launches: [core.diagnose, of_air].into_iter().chain(of_tracers).chain([sums]).collect(),
                air,
                tracers,
            }
        };
        let is_each_step = parameters.dynamics.forcing == ForcingInterval::EachStep;
        let forcing = if is_each_step { clock.tstep } else { clock.cycle_length() };
        Self {
            measurements: Moment::ALL.map(measurement).into(),
            intervals: Intervals { forcing, dissipation: clock.tstep, cycle: clock.cycle_length() },
            moist: parameters.tracers.moist,
        }
    }

    /// Launches what takes the budget of the present state, as that of this moment.
    pub fn measure(&self, device: &mut Device, moment: Moment) {
        device.run_all(&self.measurements[moment as usize].launches);
    }

    /// As last measured at each moment, on a mesh of this area.
    pub(super) fn read(&self, totals: &Totals, area: f64) -> CycleBudget {
        let per_square_metre = |sum: Sum| totals.sum(sum) / area / GRAVITY;
        let budget = |moment: Moment| {
            let Measurement { air, tracers, .. } = &self.measurements[moment as usize];
            let [mass, energy @ ..] = air.map(per_square_metre);
            Budget { mass, energy, tracers: tracers.iter().map(|sums| sums.map(per_square_metre)).collect() }
        };
        CycleBudget { moments: Moment::ALL.map(budget), intervals: self.intervals, moist: self.moist }
    }
}
