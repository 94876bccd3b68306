//! Air that follows a prescribed wind: ∂dp/∂t = −div(dp v).
//!
//! A test's own vertical flux balances its wind only as the mesh and the step go to zero, and what
//! is left compresses the tracers. Here the layers take the very flux that the tracers are given.

use super::dycore::Dycore;
use super::means::{Means, Weight};
use super::metrics::Metrics;
use super::state::State;
use crate::backend::{Launch, Program, Scratch};
use crate::kernel::{Element, Field, Given, Node, Real, Stage};

/// The launches of one step: three stages, of ⅓, ½ and 1. Fewer would amplify short waves.
pub fn declare(program: &mut Program, core: &Dycore, weight: Weight) -> Vec<Launch> {
    let Dycore { fields, metrics, ref parameters, .. } = *core;
    let (state, tstep) = (fields.state, parameters.clock.tstep);
    let stage = |carried, output, step| Continuity { state, metrics, carried, output, step, means: None };
    let scratch = &mut Scratch::default();
    let [first, second] = ["dp3d (stage 1)", "dp3d (stage 2)"].map(|name| scratch.field(program, name));
    let stages = [
        stage(state.dp, first, tstep / 3.0),
        stage(first, second, tstep / 2.0),
        Continuity { means: core.means.map(|means| (means, weight)), ..stage(second, state.dp, tstep) },
    ];
    stages.map(|stage| program.stage("prescribed_continuity", stage)).to_vec()
}

/// `output = dp − step · div(carried · v)`.
struct Continuity {
    state: State,
    metrics: Metrics,
    carried: Field,
    output: Field,
    step: f64,
    /// Where the last stage hands its flux to the tracers.
    means: Option<(Means, Weight)>,
}

impl Stage for Continuity {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        e.emit(0, e.div(e.load(self.carried) * e.flow(e.vector(self.state.wind))));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (dp, mass_outflow) = (node.load(self.state.dp), node.assembled(0));
        if let Some((means, weight)) = self.means {
            means.add_flux(node, weight, self.state.wind.load(node) * node.load(self.carried), dp);
        }
        node.store(self.output, dp - mass_outflow.times(Given(self.step)));
    }
}
