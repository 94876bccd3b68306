//! The pass before a tracer stage, for what that needs from neighbouring elements.

use super::Extrema;
use crate::backend::{Element, Field, Node, Real, Stage, Table, plane};
use crate::dynamics::metrics::Diffusivity;
use crate::dynamics::operators::{emit, laplacian};

/// The first Laplacian of μq, the quantity that hyperviscosity damps.
#[derive(Clone, Copy)]
pub struct DampedMass {
    pub laplacian: Field,
    pub diffusivity: Diffusivity,
    /// μ is d̄ if the thickness is damped too, and the standard thickness otherwise.
    pub mean_thickness: Option<Field>,
    pub standard_thickness: Table,
}

pub struct Survey {
    pub mass: Field,
    pub thickness: Field,
    pub extrema: Option<Extrema>,
    pub damped: Option<DampedMass>,
}

impl Stage for Survey {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let per_thickness = plane!(e, |p| e.load(self.thickness, p).recip());
        let weight = match &self.damped {
            Some(DampedMass { mean_thickness: Some(mean), .. }) => plane!(e, |p| e.load(*mean, p)),
            Some(damped) => plane!(e, |p| e.table(damped.standard_thickness)),
            None => e.blank(),
        };
        for e in e.tracers() {
            let mixing_ratio = plane!(e, |p| e.load(self.mass, p) * per_thickness[p]);
            if let Some([least, greatest]) = self.extrema {
                e.publish(least, e.least(&mixing_ratio));
                e.publish(greatest, e.greatest(&mixing_ratio));
            }
            if let Some(damped) = &self.damped {
                emit(e, 0, &laplacian(e, damped.diffusivity, &plane!(e, |p| weight[p] * mixing_ratio[p])));
            }
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        if let Some(damped) = &self.damped {
            for node in node.tracers() {
                node.store(damped.laplacian, node.assembled(0));
            }
        }
    }
}
