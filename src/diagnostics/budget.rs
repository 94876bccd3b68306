//! Global means of mass and energy, and how a cycle changes them.

use super::energy::{AirSums, TracerSums};
use super::water::{WaterBudget, WaterSums};
use crate::backend::{Device, Launch, Program};
use crate::dynamics::{Dycore, ForcingInterval, Moment};
use crate::kernel::{Space, Sum, Surface, Totals};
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
    /// What only rounding changes.
    pub fn dry_mass(&self, moist: bool) -> f64 {
        if moist { self.mass - self.tracers[0][0] } else { self.mass }
    }

    pub fn total_energy(&self) -> f64 {
        self.energy.iter().sum()
    }
}

/// What drifts are measured from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    /// That of the dry air at step 0.
    pub mass: f64,
    /// As HOMME takes them: the energy after the first cycle, then the tracers' mass after its
    /// forcing. Empty until then.
    pub first_cycle: Vec<f64>,
}

/// The budget at each [`Moment`] of a cycle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CycleBudget {
    moments: [Budget; 6],
    intervals: Intervals,
    moist: bool,
    pub(super) water: Option<WaterBudget>,
}

/// The seconds that each measured change is divided by. As in HOMME, a split cycle's first share of the forcing is divided
/// by the whole cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Intervals {
    forcing: f64,
    dissipation: f64,
    cycle: f64,
}

/// The parts of the energy, and then their total.
pub(super) const ENERGIES: [&str; 4] = ["kinetic", "internal", "potential", "total"];

impl CycleBudget {
    /// One of the [`ENERGIES`] at the end, and its rates of change by dynamics, forcing, dissipation and remap.
    pub(super) fn energy(&self, part: usize) -> (f64, [f64; 4]) {
        use Moment::*;
        let Intervals { forcing, dissipation, cycle } = self.intervals;
        let energy = |moment| {
            self.at(moment).energy.get(part).copied().unwrap_or_else(|| self.at(moment).total_energy())
        };
        let changes = [
            (Forced, End, cycle),
            (Start, Forced, forcing),
            (BeforeDissipation, AfterDissipation, dissipation),
            (BeforeRemap, End, cycle),
        ];
        (energy(End), changes.map(|(from, to, interval)| (energy(to) - energy(from)) / interval))
    }

    /// A tracer's mass at the end; its rates of change by dynamics and by forcing, and that of its ∫q² dm by dynamics.
    pub(super) fn tracer(&self, tracer: usize) -> (f64, [f64; 3]) {
        let [start, forced, end] =
            [Moment::Start, Moment::Forced, Moment::End].map(|moment| self.at(moment).tracers[tracer]);
        (
            end[0],
            [end[0] - forced[0], forced[0] - start[0], end[1] - forced[1]]
                .map(|change| change / self.intervals.cycle),
        )
    }

    /// `None` until the baseline has been taken.
    pub(super) fn energy_drift(&self, baseline: &Baseline) -> Option<f64> {
        baseline.first_cycle.first().map(|start| (self.at(Moment::End).total_energy() - start) / start)
    }

    /// `None` also for a tracer that had no mass then.
    pub(super) fn tracer_drift(&self, tracer: usize, baseline: &Baseline) -> Option<f64> {
        let first = baseline.first_cycle.get(1 + tracer).filter(|&&first| first > 0.0)?;
        Some((self.tracer(tracer).0 - first) / first)
    }

    /// `None` unless the air is moist.
    pub(super) fn dry_air_mass(&self) -> Option<f64> {
        self.moist.then(|| self.at(Moment::End).dry_mass(true))
    }

    pub fn at(&self, moment: Moment) -> &Budget {
        &self.moments[moment as usize]
    }

    /// [`Baseline::first_cycle`], if this is that cycle.
    pub fn baseline(&self) -> Vec<f64> {
        let tracers = self.at(Moment::Forced).tracers.iter().map(|&[mass, _]| mass);
        std::iter::once(self.at(Moment::End).total_energy()).chain(tracers).collect()
    }
}

/// The reduction that takes the budget at one moment, and its results.
struct Measurement {
    sums: Launch,
    air: [Sum; 4],
    tracers: Vec<[Sum; 2]>,
}

pub struct Budgets {
    diagnose: Launch,
    /// The kernels that sum the air and the tracers down each column.
    kernels: [Option<Launch>; 2],
    /// Others that leave the same sums.
    equivalents: [Option<Launch>; 2],
    /// For each [`Moment`].
    measurements: Vec<Measurement>,
    intervals: Intervals,
    moist: bool,
    water: Option<WaterSums>,
}

impl Budgets {
    /// The kernels that sum each column, with their results.
    pub(super) fn column_sums(program: &mut Program, core: &Dycore) -> (AirSums, TracerSums) {
        let Dycore { fields, coordinate, .. } = *core;
        let air = ["column mass", "kinetic energy", "internal energy", "potential energy"]
            .map(|name| program.in_double(|program| program.surface(name)));
        let tracers = ["column tracer mass", "column tracer variance"]
            .map(|name| program.in_double(|program| program.tracer_surface(name)));
        (
            AirSums { fields, top_pressure: coordinate.top_pressure, sums: air },
            TracerSums { mass: fields.tracer_mass, dp: fields.state.dp, sums: tracers },
        )
    }

    /// `area` is that of each column.
    pub(super) fn declare(
        program: &mut Program,
        core: &Dycore,
        area: Surface,
        (of_air, of_tracers): (AirSums, TracerSums),
        equivalents: [Option<Launch>; 2],
        water: Option<WaterSums>,
    ) -> Self {
        let (parameters, air_sums, tracer_sums) = (&core.parameters, of_air.sums, of_tracers.sums);
        let (clock, tracers, levels) =
            (parameters.clock, parameters.tracers.count, parameters.levels.count());
        let kernels = [
            Some(program.column_in_double("energy", Space::Nodes, levels, of_air)),
            (tracers > 0)
                .then(|| program.column_in_double("tracer_budget", Space::Nodes, levels, of_tracers)),
        ];

        let measurement = |moment| {
            // Only these are printed for the tracers.
            let tracers =
                if matches!(moment, Moment::Start | Moment::Forced | Moment::End) { tracers } else { 0 };
            let (sums, (air, tracers)) = program.reduction("budget_sums", |all| {
                let air = air_sums.map(|sums| all.sum(sums, area));
                let tracers =
                    (0..tracers).map(|tracer| tracer_sums.map(|sums| all.sum(sums.tracer(tracer), area)));
                (air, tracers.collect())
            });
            Measurement { sums, air, tracers }
        };
        let is_each_step = parameters.dynamics.forcing == ForcingInterval::EachStep;
        let forcing = if is_each_step { clock.tstep } else { clock.cycle_length() };
        Self {
            diagnose: core.diagnose,
            kernels,
            equivalents,
            measurements: Moment::ALL.map(measurement).into(),
            intervals: Intervals { forcing, dissipation: clock.tstep, cycle: clock.cycle_length() },
            moist: parameters.tracers.moist,
            water,
        }
    }

    /// Launches what takes the budget of the present state, as that of this moment. Columns are not summed again
    /// if they have not changed.
    pub fn measure(&self, device: &mut Device, moment: Moment) {
        let Measurement { sums, tracers, .. } = &self.measurements[moment as usize];
        device.run(self.diagnose);
        let kernels = self.kernels.iter().zip(self.equivalents).take(if tracers.is_empty() { 1 } else { 2 });
        for (kernel, equivalent) in kernels.filter_map(|(kernel, equivalent)| kernel.zip(equivalent)) {
            if !device.is_current(kernel) && !device.is_current(equivalent) {
                device.run(kernel);
            }
        }
        device.run(*sums);
        if let (Moment::Forced, Some(water)) = (moment, &self.water) {
            device.run(water.launch);
        }
    }

    /// As last measured at each moment, on a mesh of this area.
    pub(super) fn read(&self, totals: &Totals, area: f64) -> CycleBudget {
        let per_square_metre = |sum: Sum| totals.sum(sum) / area / GRAVITY;
        let budget = |moment: Moment| {
            let Measurement { air, tracers, .. } = &self.measurements[moment as usize];
            let [mass, energy @ ..] = air.map(per_square_metre);
            Budget { mass, energy, tracers: tracers.iter().map(|sums| sums.map(per_square_metre)).collect() }
        };
        let cycle = CycleBudget {
            moments: Moment::ALL.map(budget),
            intervals: self.intervals,
            moist: self.moist,
            water: None,
        };
        let water =
            self.water.as_ref().map(|water| water.read(totals, area, |tracer| cycle.tracer(tracer).1[1]));
        CycleBudget { water, ..cycle }
    }
}
