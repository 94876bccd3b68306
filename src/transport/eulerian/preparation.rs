//! The pass before a tracer stage, for what that needs from neighbouring elements.

use crate::dynamics::Diffusivity;
use crate::kernel::{Cells, Element, Field, Node, Stage, Table, uniform};

/// The least and the greatest mixing ratio of each element.
pub type ElementRange = [Cells; 2];

/// The first Laplacian of μq, the quantity that hyperviscosity damps.
#[derive(Clone, Copy)]
pub struct DampedMass {
    pub laplacian: Field,
    pub diffusivity: Diffusivity,
    /// μ is d̄ if the thickness is damped too, and the standard thickness otherwise.
    pub mean_thickness: Option<Field>,
    pub standard_thickness: Table,
}

pub struct Preparation {
    pub mass: Field,
    pub thickness: Field,
    pub extrema: Option<ElementRange>,
    pub damped: Option<DampedMass>,
}

impl Stage for Preparation {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let per_thickness = e.hold(e.field(self.thickness).recip());
        let weight = match &self.damped {
            Some(DampedMass { mean_thickness: Some(mean), .. }) => e.load(*mean),
            Some(damped) => e.hold(uniform(e.table(damped.standard_thickness))),
            None => e.blank(),
        };
        for e in e.tracers() {
            let mixing_ratio = e.hold(e.field(self.mass) * per_thickness);
            if let Some([least, greatest]) = self.extrema {
                e.publish(least, e.least(&mixing_ratio));
                e.publish(greatest, e.greatest(&mixing_ratio));
            }
            if let Some(damped) = &self.damped {
                e.emit(0, damped.diffusivity.laplacian(e, weight * mixing_ratio));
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
