//! A prescribed flow that is a sum of terms, each a map times a vertical profile times a function
//! of time. The host evaluates the factors, so the kernel needs no trigonometry.

use super::initial_air::InitialAir;
use super::initial_state::PrescribedFlow;
use crate::backend::Program;
use crate::dynamics::{Dycore, Hybrid, Imposition, State, TimedTable};
use crate::kernel::{Column, ColumnKernel, Field, Point, Real, Surface, Table};
use crate::mesh::Node;
use crate::numerics::constants::P0;

#[derive(Clone, Copy)]
pub struct FlowTerm {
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
    pub u: Vec<FlowTerm>,
    pub v: Vec<FlowTerm>,
    /// W, the downward mass flux, Pa/s.
    pub downward: Vec<FlowTerm>,
}

impl SeparableFlow {
    fn still_air(&self, k: usize) -> InitialAir {
        let (dp, pressure) = (self.levels.thickness(k, P0), self.levels.eta(k) * P0);
        InitialAir { u: 0.0, v: 0.0, dp, temperature: self.temperature, pressure }
    }

    pub fn initial_air(&self, node: &Node) -> Vec<InitialAir> {
        let mut column: Vec<InitialAir> = (0..self.levels.count()).map(|k| self.still_air(k)).collect();
        let mut add = |term: &FlowTerm, component: fn(&mut InitialAir) -> &mut f64| {
            let factor = (term.map)(node) * (term.time)(0.0);
            column.iter_mut().for_each(|air| *component(air) += factor * (term.profile)(air.pressure));
        };
        self.u.iter().for_each(|term| add(term, |air| &mut air.u));
        self.v.iter().for_each(|term| add(term, |air| &mut air.v));
        column
    }
}

impl PrescribedFlow for SeparableFlow {
    fn declare(
        &self,
        program: &mut Program,
        core: &Dycore,
        vertical_outflow: Field,
    ) -> (Imposition, Vec<TimedTable>) {
        let at_midpoint = |term: &FlowTerm, k| (term.profile)(self.levels.eta(k) * P0);
        let across_layer = |term: &FlowTerm, k: usize| {
            (term.profile)(self.levels.interface_eta(k + 1) * P0)
                - (term.profile)(self.levels.interface_eta(k) * P0)
        };
        let mut schedule = Vec::new();
        let mut factors =
            |terms: &[FlowTerm], profile: &dyn Fn(&FlowTerm, usize) -> f64| -> Vec<(Surface, Table)> {
                let factor = |term: &FlowTerm| {
                    let table = program.table("prescribed profile", |_| 0.0);
                    let profile = (0..self.levels.count()).map(|k| profile(term, k)).collect();
                    schedule.push(TimedTable { table, profile, of_time: term.time });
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
        let launch = program.column(
            "prescribed_flow",
            SumOfTerms { state: core.fields.state, vertical_outflow, sums, theta_dp },
        );
        let surface_pressure = program.fixed_surface("prescribed surface pressure", |_| P0);
        (Imposition { at_start: Vec::new(), at_end: vec![launch], surface_pressure }, schedule)
    }
}

struct SumOfTerms {
    state: State,
    vertical_outflow: Field,
    /// For u, v and ΔW.
    sums: [Vec<(Surface, Table)>; 3],
    theta_dp: Table,
}

impl ColumnKernel for SumOfTerms {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Self { state, vertical_outflow, .. } = *self;
        for k in column.layers() {
            for (field, terms) in [state.wind.u, state.wind.v, vertical_outflow].into_iter().zip(&self.sums) {
                let mut sum = C::R::zero();
                for &(map, profile) in terms {
                    sum = sum + k.surface(map).times(k.table(profile));
                }
                k.store(field, sum);
            }
            k.store(state.theta_dp, k.table(self.theta_dp));
        }
    }
}
