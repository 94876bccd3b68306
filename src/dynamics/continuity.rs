//! Air that follows a prescribed wind: ∂dp/∂t = −div(dp v).
//!
//! A test's own vertical flux balances its wind only as the mesh and the step go to zero, and what
//! is left compresses the tracers. Here the layers take the very flux that the tracers are given.

use super::Context;
use super::means::{Means, Share};
use super::metrics::Metrics;
use super::operators::{emit, flux_divergence, gather};
use super::state::State;
use crate::backend::{Element, Field, Launch, Node, Program, Real, Stage};

/// The launches of one step: three stages, of ⅓, ½ and 1. Fewer would amplify short waves.
pub fn declare(program: &mut Program, context: &Context, share: Share) -> Vec<Launch> {
    let Context { fields, metrics, parameters, .. } = *context;
    let (state, tstep) = (fields.state, parameters.clock.tstep);
    let stage = |carried, output, step| Continuity { state, metrics, carried, output, step, means: None };
    let [first, second] = fields.work.map(|work| work.dp);
    let stages = [
        stage(state.dp, first, tstep / 3.0),
        stage(first, second, tstep / 2.0),
        Continuity { means: context.means.map(|means| (means, share)), ..stage(second, state.dp, tstep) },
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
    means: Option<(Means, Share)>,
}

impl Stage for Continuity {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let flow = self.metrics.contravariant(e, &[gather(e, self.state.u), gather(e, self.state.v)]);
        emit(e, 0, &flux_divergence(e, &gather(e, self.carried), &flow));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let dp = node.load(self.state.dp);
        if let Some((means, share)) = self.means {
            let carried = node.load(self.carried);
            let flux = [carried * node.load(self.state.u), carried * node.load(self.state.v)];
            means.add_flux(node, share, flux, dp);
        }
        node.store(self.output, N::R::given(-self.step).mul_add(node.assembled(0), dp));
    }
}
