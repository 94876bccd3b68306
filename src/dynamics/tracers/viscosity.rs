//! Tracer hyperviscosity after the transport step, for the limiters that keep no bounds.

use super::limiters;
use crate::backend::{Element, Field, Node, Real, Stage, plane};
use crate::dynamics::metrics::Metrics;
use crate::dynamics::operators::{emit, gather, laplacian};
use crate::dynamics::settings::Limiter;

/// m ← limit(m − h ν ∇²(first Laplacian)).
pub struct TracerViscosity {
    pub mass: Field,
    pub laplacian: Field,
    /// h ν.
    pub damping: f64,
    pub metrics: Metrics,
    pub limiter: Limiter,
}

impl Stage for TracerViscosity {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (metrics, damping) = (&self.metrics, E::R::given(self.damping));
        for e in e.tracers() {
            let biharmonic = laplacian(e, metrics.hyperviscosity.diffusivity, &gather(e, self.laplacian));
            let damped =
                plane!(e, |p| metrics.jacobian_at(e, p) * e.load(self.mass, p) - damping * biharmonic[p]);
            emit(e, 0, &limiters::without_bounds(e, self.limiter, damped));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        for node in node.tracers() {
            node.store(self.mass, node.assembled(0));
        }
    }
}
