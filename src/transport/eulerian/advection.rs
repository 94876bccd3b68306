//! One forward-Euler stage of the tracers: m ← limit(m − h div(Ū q)), with q = m/dp.

use super::limiters::{self, AirMass};
use super::preparation::ElementRange;
use crate::dynamics::settings::Limiter;
use crate::dynamics::{Diffusion, Means, Metrics, Operators};
use crate::kernel::{Element, Field, Formula, Given, Node, Real, Scalar, Stage};

/// The thickness that the mean flux leaves at the start of each stage: dpⁿ − i·h div Ū.
pub struct StageThickness {
    pub thickness: [Field; 3],
    pub step: f64,
    pub means: Means,
    pub metrics: Metrics,
}

impl Stage for StageThickness {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        e.emit(0, e.div(e.flow(e.vector(self.means.flux))));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (start, outflow) = (node.load(self.thickness[0]), node.assembled(0) * Given(self.step));
        node.store(self.thickness[1], start - outflow);
        node.store(self.thickness[2], start - outflow * 2.0);
    }
}

/// Where a stage's bounds on the mixing ratio come from.
#[derive(Clone, Copy)]
pub enum Bounds {
    /// The extrema over the element and its neighbours. `keep` saves them as the limiter relaxes them.
    Around { published: ElementRange, keep: Option<ElementRange> },
    /// Those kept by the stage before, widened by the element's own extrema.
    Widened(ElementRange),
}

/// Hyperviscosity inside the last stage, where the limiter acts on it too.
#[derive(Clone, Copy)]
pub struct InStageViscosity {
    pub laplacian: Field,
    pub thickness_laplacian: Option<Field>,
    /// 3 h ν.
    pub damping: f64,
}

pub struct Advection {
    pub input: Field,
    pub output: Field,
    /// The last stage's result is blended into its output, which holds the mass at the step's start.
    pub is_last: bool,
    pub thickness: Field,
    pub step: f64,
    pub means: Means,
    pub metrics: Metrics,
    pub limiter: Limiter,
    pub bounds: Option<Bounds>,
    pub viscosity: Option<InStageViscosity>,
}

impl Stage for Advection {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        // −h Ū, whose divergence is the air that flows in during the stage.
        let air_inflow = e.flow((e.given(-self.step) * e.vector(self.means.flux)).held(*e));
        let thickness = e.load(self.thickness);
        let per_thickness = e.hold(thickness.recip());
        let inflow_per_mass = (per_thickness * air_inflow).held(*e);

        // The limiter needs the element's own, unassembled air mass after the stage.
        let air_damping = self.damping(e, self.viscosity.and_then(|viscosity| viscosity.thickness_laplacian));
        let air = AirMass::new(*e, e.mass_plus_div(thickness, air_inflow, air_damping));

        for e in e.tracers() {
            let e = self.metrics.on(e);
            let mass = e.load(self.input);
            let damping = self.damping(e, self.viscosity.map(|viscosity| viscosity.laplacian));
            let advanced = e.mass_plus_div(mass, mass * inflow_per_mass, damping);
            let Some(bounds) = self.bounds else {
                e.emit(0, limiters::without_bounds(*e, self.limiter, advanced));
                continue;
            };
            let (least, greatest) = match bounds {
                Bounds::Around { published: [least, greatest], .. } => {
                    (e.least_around(least), e.greatest_around(greatest))
                }
                Bounds::Widened([least, greatest]) => {
                    let mixing_ratio = e.hold(mass * per_thickness);
                    (
                        e.cell(least).min(e.least(&mixing_ratio)),
                        e.cell(greatest).max(e.greatest(&mixing_ratio)),
                    )
                }
            };
            let (limited, relaxed) = air.limit(*e, self.limiter, &advanced, [least.max(0.0), greatest]);
            e.emit(0, limited);
            if let Bounds::Around { keep: Some([least, greatest]), .. } = bounds {
                e.keep(least, relaxed[0]);
                e.keep(greatest, relaxed[1]);
            }
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        for node in node.tracers() {
            let mut mass = node.assembled(0);
            if self.is_last {
                // (m⁰ + 2m³)/3, in a form whose rounded constant does not make mass drift.
                let start = node.load(self.output);
                mass = start + (mass - start).times(2.0 / 3.0);
            }
            node.store(self.output, mass);
        }
    }
}

impl Advection {
    /// −3hν times the first Laplacian of a tracer or of the air, whose own Laplacian damps it.
    #[inline(always)]
    fn damping<E: Element>(
        &self,
        e: Operators<E>,
        first_laplacian: Option<Field>,
    ) -> Option<(Diffusion, Scalar<impl Formula<R = E::R>>)> {
        let (viscosity, field) = self.viscosity.zip(first_laplacian)?;
        Some((self.metrics.hyperviscosity, e.given(-viscosity.damping) * e.field(field)))
    }
}
