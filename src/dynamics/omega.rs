//! The vertical pressure velocity, ω_k = v·∇p_k − Σ_{l<k} δ_l − δ_k/2 with δ = div(dp v).
//!
//! It is only ever written out, so it is computed only in cycles that end with such output.

use super::Context;
use super::means::Share;
use super::metrics::Metrics;
use super::operators::{dot, emit, flux_divergence, gather, slopes};
use super::state::State;
use super::vertical::{Coordinate, midpoint_pressure, sum_downward};
use crate::backend::{
    Column, ColumnKernel, Element, Field, Launch, Level, Node, Point, Profile, Program, Real, Stage, plane,
};

/// Scratch that stays free during the Runge-Kutta stages.
#[derive(Clone, Copy)]
pub struct OmegaScratch {
    /// p, and then v·∇p.
    pressure: Field,
    mass_outflow: Field,
}

impl OmegaScratch {
    pub fn declare(program: &mut Program) -> Self {
        Self { pressure: program.field("pressure advection"), mass_outflow: program.field("mass outflow") }
    }

    /// The launches that add a state's ω to the mean.
    pub fn launches(
        self,
        program: &mut Program,
        context: &Context,
        state: State,
        share: Share,
    ) -> Vec<Launch> {
        let Context { coordinate, metrics, .. } = *context;
        vec![
            program.column("omega_pressure", Pressure { dp: state.dp, coordinate, scratch: self }),
            program.stage("omega_advection", PressureAdvection { state, metrics, scratch: self }),
            program.column("omega", Omega { mean: context.fields.omega, share, scratch: self }),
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

impl Stage for PressureAdvection {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let flow = self.metrics.contravariant(e, &[gather(e, self.state.u), gather(e, self.state.v)]);
        let [xi, zeta] = slopes(e, &gather(e, self.scratch.pressure));
        emit(e, 0, &plane!(e, |p| dot(flow[0][p], xi[p], flow[1][p], zeta[p])));
        emit(e, 1, &flux_divergence(e, &gather(e, self.state.dp), &flow));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.scratch.pressure, node.assembled(0));
        node.store(self.scratch.mass_outflow, node.assembled(1));
    }
}

struct Omega {
    mean: Field,
    share: Share,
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
            self.share.add(k, self.mean, k.load(self.scratch.pressure) - k.get(above) - k.get(outflow) * 0.5);
        }
    }
}
