//! The assembled gradient of a field.

use super::metrics::Metrics;
use super::vectors::{VectorField, VectorPart};
use crate::kernel::{Element, Node, Stage};

/// Replaces a vector by the assembled gradient of its first component.
pub struct Gradient {
    pub metrics: Metrics,
    pub field: VectorField,
}

impl Stage for Gradient {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        e.emit_vector(GRADIENT, e.east_north(e.grad(e.field(self.field.u))));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        self.field.store(node, GRADIENT.assembled(node));
    }
}

const GRADIENT: VectorPart = VectorPart(0, 1);
