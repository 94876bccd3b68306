//! The assembled Laplacian of one field.

use super::metrics::Diffusivity;
use crate::kernel::{Element, Field, Node, Stage};

/// Replaces a field by its Laplacian.
pub struct ScalarLaplacian {
    pub field: Field,
    pub diffusivity: Diffusivity,
}

impl Stage for ScalarLaplacian {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        e.emit(0, self.diffusivity.laplacian(e, e.field(self.field)));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.field, node.assembled(0));
    }
}
