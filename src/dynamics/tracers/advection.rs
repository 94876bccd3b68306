//! One forward-Euler stage of the tracers: m ← limit(m − h div(Ū q)), with q = m/dp.

use super::Extrema;
use super::limiters::{self, Air};
use crate::backend::{Element, Field, Node, Plane, Pointwise, Real, Stage, lazy, plane};
use crate::dynamics::means::Means;
use crate::dynamics::metrics::Metrics;
use crate::dynamics::operators::{divergence, emit, gather, laplacian, nothing};
use crate::dynamics::settings::Limiter;
use crate::numerics::gll::DERIVATIVE;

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
        let flux = [gather(e, self.means.flux_u), gather(e, self.means.flux_v)];
        emit(e, 0, &divergence(e, &self.metrics.contravariant(e, &flux)));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (start, outflow) = (node.load(self.thickness[0]), node.assembled(0) * N::R::given(self.step));
        node.store(self.thickness[1], start - outflow);
        node.store(self.thickness[2], start - outflow * 2.0);
    }
}

/// Where a stage's bounds on the mixing ratio come from.
#[derive(Clone, Copy)]
pub enum Bounds {
    /// The extrema over the element and its neighbours. `keep` saves them as the limiter relaxes them.
    Around { published: Extrema, keep: Option<Extrema> },
    /// Those kept by the stage before, widened by the element's own extrema.
    Widened(Extrema),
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
        // −h Ū, whose divergence is the air that flows in during the stage.
        let backward = E::R::given(-self.step);
        let flux = [
            plane!(e, |p| e.load(self.means.flux_u, p) * backward),
            plane!(e, |p| e.load(self.means.flux_v, p) * backward),
        ];
        let flux = self.metrics.contravariant(e, &flux);
        let thickness = gather(e, self.thickness);
        let per_thickness = plane!(e, |p| thickness[p].recip());
        // The same for each unit of mass.
        let travel =
            [plane!(e, |p| flux[0][p] * per_thickness[p]), plane!(e, |p| flux[1][p] * per_thickness[p])];

        // The limiter needs the element's own, unassembled air mass after the stage.
        let air_laplacian = self.viscosity.and_then(|viscosity| viscosity.thickness_laplacian);
        let air = Air::new(e, self.advanced(e, &thickness, (&flux[0], &flux[1]), air_laplacian));

        for e in e.tracers() {
            let mass = gather(e, self.input);
            let laplacian = self.viscosity.map(|viscosity| viscosity.laplacian);
            let flux = (lazy!(|p| mass[p] * travel[0][p]), lazy!(|p| mass[p] * travel[1][p]));
            let advanced = self.advanced(e, &mass, flux, laplacian);
            let Some(bounds) = self.bounds else {
                emit(e, 0, &limiters::without_bounds(e, self.limiter, advanced));
                continue;
            };
            let (least, greatest) = match bounds {
                Bounds::Around { published: [least, greatest], .. } => {
                    (e.least_around(least), e.greatest_around(greatest))
                }
                Bounds::Widened([least, greatest]) => {
                    let mixing_ratio = plane!(e, |p| mass[p] * per_thickness[p]);
                    (
                        e.cell(least).min(e.least(&mixing_ratio)),
                        e.cell(greatest).max(e.greatest(&mixing_ratio)),
                    )
                }
            };
            let (limited, relaxed) =
                air.limit(e, self.limiter, &advanced, [least.max(E::R::zero()), greatest]);
            emit(e, 0, &limited);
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
                mass = (mass - start).mul_add(N::R::lit(2.0 / 3.0), start);
            }
            node.store(self.output, mass);
        }
    }
}

impl Advection {
    /// J·mass + ∂xi/∂ξ + ∂zeta/∂ζ − 3hν ∇²(first Laplacian), for a tracer or for the air. The mass
    /// joins the sum late, so that few roundings are of its size.
    #[inline(always)]
    fn advanced<E: Element>(
        &self,
        e: E,
        mass: &Plane<E::R>,
        (xi, zeta): (impl Pointwise<E::R>, impl Pointwise<E::R>),
        first_laplacian: Option<Field>,
    ) -> Plane<E::R> {
        let sum = match self.viscosity.zip(first_laplacian) {
            Some((viscosity, field)) => {
                let damping = E::R::given(-viscosity.damping);
                let diffusivity = self.metrics.hyperviscosity.diffusivity;
                let viscous = laplacian(e, diffusivity, &plane!(e, |p| e.load(field, p) * damping));
                e.along_zeta(&DERIVATIVE, zeta, &viscous)
            }
            None => e.along_zeta(&DERIVATIVE, zeta, nothing()),
        };
        e.along_xi(&DERIVATIVE, xi, lazy!(|p| self.metrics.jacobian_at(e, p).mul_add(mass[p], sum[p])))
    }
}
