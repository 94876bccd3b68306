//! Tracer hyperviscosity after the transport step, for the limiters that keep no bounds.

use super::limiters;
use crate::dynamics::Metrics;
use crate::dynamics::settings::Limiter;
use crate::kernel::{Element, Field, Node, Stage};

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
        for e in e.tracers() {
            let e = self.metrics.on(e);
            let biharmonic = e.laplacian(self.metrics.hyperviscosity, e.field(self.laplacian));
            let mass = e.hold(e.jacobian() * e.field(self.mass));
            let damping = e.hold(e.given(self.damping) * biharmonic);
            e.emit(0, limiters::without_bounds(*e, self.limiter, e.hold(mass - damping)));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        for node in node.tracers() {
            node.store(self.mass, node.assembled(0));
        }
    }
}
