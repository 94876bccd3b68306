//! The vertical pressure velocity (Simmons and Burridge, 1981), ω_k = v·∇p_k − Σ_{l<k} δ_l − δ_k/2 with δ = div(dp v).
//!
//! It is only ever written out, so it is computed only in cycles that end with such output.

use super::dycore::Dycore;
use super::means::Weight;
use super::metrics::Metrics;
use super::state::State;
use super::vertical::{Coordinate, midpoint_pressure, sum_downward};
use crate::backend::{Launch, Program, Scratch};
use crate::kernel::{Column, ColumnKernel, Element, Field, Level, Node, Point, Profile, Real, Stage};

#[derive(Clone, Copy)]
pub struct OmegaScratch {
    /// p, and then v·∇p.
    pressure: Field,
    mass_outflow: Field,
}

impl OmegaScratch {
    pub fn declare(program: &mut Program, scratch: &mut Scratch) -> Self {
        let [pressure, mass_outflow] =
            ["pressure advection", "mass outflow"].map(|name| scratch.field(program, name));
        Self { pressure, mass_outflow }
    }

    /// The launches that add a state's ω to the mean.
    pub fn launches(self, program: &mut Program, core: &Dycore, state: State, weight: Weight) -> Vec<Launch> {
        let Dycore { coordinate, metrics, .. } = *core;
        vec![
            program.column("omega_pressure", Pressure { dp: state.dp, coordinate, scratch: self }),
            program.stage("omega_advection", PressureAdvection { state, metrics, scratch: self }),
            program.column("omega", Omega { mean: core.fields.omega, weight, scratch: self }),
        ]
    }
}

struct Pressure {
    dp: Field,
    coordinate: Coordinate,
    scratch: OmegaScratch,
}

impl ColumnKernel for Pressure {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [dp, above] = Profile::list();
        for k in column.layers() {
            k.set(dp, k.load(self.dp));
        }
        self.coordinate.sum_pressure(column, dp, above);
        for k in column.layers() {
            k.store(self.scratch.pressure, midpoint_pressure(k, dp, above));
        }
    }
}

struct PressureAdvection {
    state: State,
    metrics: Metrics,
    scratch: OmegaScratch,
}

const ADVECTION: usize = 0;
const MASS_OUTFLOW: usize = 1;

impl Stage for PressureAdvection {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        let flow = e.flow(e.vector(self.state.wind));
        e.emit(ADVECTION, flow.dot(e.grad(e.field(self.scratch.pressure))));
        e.emit(MASS_OUTFLOW, e.div(e.load(self.state.dp) * flow));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.scratch.pressure, node.assembled(ADVECTION));
        node.store(self.scratch.mass_outflow, node.assembled(MASS_OUTFLOW));
    }
}

struct Omega {
    mean: Field,
    weight: Weight,
    scratch: OmegaScratch,
}

impl ColumnKernel for Omega {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [outflow, above] = Profile::list();
        for k in column.layers() {
            k.set(outflow, k.load(self.scratch.mass_outflow));
        }
        sum_downward(column, C::R::zero(), outflow, above);
        for k in column.layers() {
            let advection = k.load(self.scratch.pressure);
            self.weight.add(k, self.mean, advection - k.get(above) - k.get(outflow) * 0.5);
        }
    }
}
