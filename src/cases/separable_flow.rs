//! A prescribed flow that is a sum of terms, each a map times a vertical profile times a function
//! of time. The host evaluates the factors, so the kernel needs no trigonometry.

use super::initial_state::InitialAir;
use crate::backend::{Column, ColumnKernel, Device, Launch, Point, Program, Real, Surface, Table};
use crate::dynamics::{Flow, FlowTarget, Hybrid};
use crate::mesh::Node;
use crate::numerics::constants::P0;

#[derive(Clone, Copy)]
pub struct Term {
    pub map: fn(&Node) -> f64,
    /// Of the pressure.
    pub profile: fn(f64) -> f64,
    /// Of the seconds since the start.
    pub time: fn(f64) -> f64,
}

/// Isothermal air over a surface pressure of p₀.
pub struct SeparableFlow {
    pub levels: Hybrid,
    pub temperature: f64,
    pub u: Vec<Term>,
    pub v: Vec<Term>,
    /// W, the downward mass flux, Pa/s.
    pub downward: Vec<Term>,
}

impl SeparableFlow {
    fn still_air(&self, k: usize) -> InitialAir {
        let (dp, pressure) = (self.levels.thickness(k, P0), self.levels.eta(k) * P0);
        InitialAir { u: 0.0, v: 0.0, dp, temperature: self.temperature, pressure }
    }

    pub fn initial_air(&self, node: &Node) -> Vec<InitialAir> {
        let mut column: Vec<InitialAir> = (0..self.levels.count()).map(|k| self.still_air(k)).collect();
        let mut add = |term: &Term, component: fn(&mut InitialAir) -> &mut f64| {
            let factor = (term.map)(node) * (term.time)(0.0);
            column.iter_mut().for_each(|air| *component(air) += factor * (term.profile)(air.pressure));
        };
        self.u.iter().for_each(|term| add(term, |air| &mut air.u));
        self.v.iter().for_each(|term| add(term, |air| &mut air.v));
        column
    }

    pub fn declare(&self, program: &mut Program, target: FlowTarget) -> Box<dyn Flow> {
        let at_midpoint = |term: &Term, k| (term.profile)(self.levels.eta(k) * P0);
        let across_layer = |term: &Term, k: usize| {
            (term.profile)(self.levels.interface_eta(k + 1) * P0)
                - (term.profile)(self.levels.interface_eta(k) * P0)
        };
        let mut schedule = Vec::new();
        let mut factors = |terms: &[Term], profile: &dyn Fn(&Term, usize) -> f64| -> Vec<(Surface, Table)> {
            let factor = |term: &Term| {
                let table = program.table("prescribed profile", |_| 0.0);
                schedule.push((
                    table,
                    (0..self.levels.count()).map(|k| profile(term, k)).collect(),
                    term.time,
                ));
                (program.fixed_surface("prescribed map", term.map), table)
            };
            terms.iter().map(factor).collect()
        };
        let sums = [
            factors(&self.u, &at_midpoint),
            factors(&self.v, &at_midpoint),
            factors(&self.downward, &across_layer),
        ];
        let theta_dp = program.table("prescribed theta_dp", |k| self.still_air(k).theta_dp());
        Box::new(Declared {
            schedule,
            launch: program.column("prescribed_flow", SumOfTerms { target, sums, theta_dp }),
        })
    }
}

/// A term's table, which holds its profile times its function of time.
type TimedProfile = (Table, Vec<f64>, fn(f64) -> f64);

struct Declared {
    schedule: Vec<TimedProfile>,
    launch: Launch,
}

impl Flow for Declared {
    fn impose(&self, device: &mut Device, time: f64) {
        for (table, profile, of_time) in &self.schedule {
            let now = of_time(time);
            device.write_table(*table, |k| profile[k] * now);
        }
        device.run(self.launch);
    }
}

struct SumOfTerms {
    target: FlowTarget,
    /// For u, v and ΔW.
    sums: [Vec<(Surface, Table)>; 3],
    theta_dp: Table,
}

impl ColumnKernel for SumOfTerms {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let FlowTarget { state, vertical_outflow } = self.target;
        for k in column.layers() {
            for (field, terms) in [state.u, state.v, vertical_outflow].into_iter().zip(&self.sums) {
                let mut sum = C::R::zero();
                for &(map, profile) in terms {
                    sum = k.surface(map).mul_add(k.table(profile), sum);
                }
                k.store(field, sum);
            }
            k.store(state.theta_dp, k.table(self.theta_dp));
        }
    }
}
