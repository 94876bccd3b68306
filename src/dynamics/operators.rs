//! The horizontal operators of the spectral-element method, on one level of one element (Taylor and Fournier, 2010).
//!
//! Results hold the factor J, as parts must: emitting one and assembling it gives the operator's
//! continuous value. Weak operators are per unit quadrature weight, which all parts of a node share.

use std::ops::Deref;

use super::metrics::{CartesianBasis, Diffusion, Diffusivity, Frame, Metrics};
use super::vectors::{Contravariant, Covariant, EastNorth, Held, Vector, VectorField, VectorPart};
use crate::kernel::line::Derivative;
use crate::kernel::{
    Element, Formula, MetricTerm, Plane, Precision, Primitives, Real, Scalar, Uniform, uniform,
};

/// The start of a sum. Adding −0 changes no value, so it costs nothing.
#[inline(always)]
fn nothing<R: Real>() -> Scalar<Uniform<R>> {
    uniform(R::lit(-0.0))
}

#[inline(always)]
fn slopes<E: Element>(
    e: E,
    derivative: Derivative,
    f: Scalar<impl Formula<R = E::R>>,
) -> Held<Covariant, E::R> {
    let f = e.hold(f);
    Vector::new(e.along_xi(derivative, f, nothing()), e.along_zeta(derivative, f, nothing()))
}

/// ∇f, as slopes.
#[inline(always)]
pub fn grad<E: Element>(e: E, f: Scalar<impl Formula<R = E::R>>) -> Held<Covariant, E::R> {
    slopes(e, Derivative::Strong, f)
}

/// J div v, in strong or weak form.
#[inline(always)]
pub fn divergence<E: Element>(
    e: E,
    form: Derivative,
    flow: Vector<Contravariant, impl Formula<R = E::R>, impl Formula<R = E::R>>,
) -> Plane<E::R> {
    e.along_xi(form, flow.0, e.along_zeta(form, flow.1, nothing()))
}

impl Diffusivity {
    /// J V∇f.
    #[inline(always)]
    fn flux<E: Element>(
        self,
        e: E,
        f: Scalar<impl Formula<R = E::R>>,
    ) -> Vector<Contravariant, impl Formula<R = E::R>, impl Formula<R = E::R>> {
        let (xi_xi, xi_zeta, zeta_zeta) = (e.metric(self.0, 0), e.metric(self.0, 1), e.metric(self.0, 2));
        let slopes = grad(e, f);
        Vector::new(xi_xi * slopes.0 + xi_zeta * slopes.1, xi_zeta * slopes.0 + zeta_zeta * slopes.1)
    }

    /// J div(V∇f), in weak form.
    #[inline(always)]
    pub fn laplacian<E: Element>(self, e: E, f: Scalar<impl Formula<R = E::R>>) -> Plane<E::R> {
        divergence(e, Derivative::Weak, self.flux(e, f))
    }
}

impl Frame {
    #[inline(always)]
    fn entries<E: Element>(self, e: E) -> [Scalar<MetricTerm<E, 4>>; 4] {
        [e.metric(self.0, 0), e.metric(self.0, 1), e.metric(self.0, 2), e.metric(self.0, 3)]
    }

    /// J D⁻¹v/a.
    #[inline(always)]
    pub fn flow<E: Element>(
        self,
        e: E,
        wind: Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>>,
    ) -> Held<Contravariant, E::R> {
        let ([a, b, c, d], u, v) = (self.entries(e), wind.0, wind.1);
        Vector::new(d * u - b * v, a * v - c * u).held(e)
    }

    /// J D⁻ᵀ/a times some slopes.
    #[inline(always)]
    pub fn east_north<E: Element>(
        self,
        e: E,
        slopes: Held<Covariant, E::R>,
    ) -> Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>> {
        let ([a, b, c, d], xi, zeta) = (self.entries(e), slopes.0, slopes.1);
        Vector::new(d * xi - c * zeta, a * zeta - b * xi)
    }

    /// k × the same.
    #[inline(always)]
    fn crossed<E: Element>(
        self,
        e: E,
        slopes: Held<Covariant, E::R>,
    ) -> Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>> {
        let ([a, b, c, d], xi, zeta) = (self.entries(e), slopes.0, slopes.1);
        Vector::new(b * xi - a * zeta, d * xi - c * zeta)
    }
}

/// An element with its metric terms. It does all that the element does.
#[derive(Clone, Copy)]
pub struct Operators<'a, E> {
    e: E,
    metrics: &'a Metrics,
}

impl Metrics {
    #[inline(always)]
    pub fn on<E: Element>(&self, e: E) -> Operators<'_, E> {
        Operators { e, metrics: self }
    }
}

impl<E> Deref for Operators<'_, E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        &self.e
    }
}

impl<E: Element> Operators<'_, E> {
    #[inline(always)]
    pub fn jacobian(self) -> Scalar<MetricTerm<E, 2>> {
        self.e.metric(self.metrics.jacobian, 0)
    }

    #[inline(always)]
    pub fn per_jacobian(self) -> Scalar<MetricTerm<E, 2>> {
        self.e.metric(self.metrics.jacobian, 1)
    }

    /// J f.
    #[inline(always)]
    pub fn coriolis(self) -> Scalar<MetricTerm<E, 1>> {
        self.e.metric(self.metrics.coriolis, 0)
    }

    #[inline(always)]
    pub fn vector(self, field: VectorField) -> Held<EastNorth, E::R> {
        field.on(self.e)
    }

    #[inline(always)]
    pub fn emit_vector(
        self,
        part: VectorPart,
        vector: Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>>,
    ) {
        vector.emit(self.e, part);
    }

    /// A wind as [`div`](Self::div) and advection take it.
    #[inline(always)]
    pub fn flow(
        self,
        wind: Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>>,
    ) -> Held<Contravariant, E::R> {
        self.metrics.frame.flow(self.e, wind)
    }

    /// J times a gradient, or times a sum of gradients.
    #[inline(always)]
    pub fn east_north(
        self,
        slopes: Held<Covariant, E::R>,
    ) -> Vector<EastNorth, impl Formula<R = E::R>, impl Formula<R = E::R>> {
        self.metrics.frame.east_north(self.e, slopes)
    }

    #[inline(always)]
    pub fn grad(self, f: Scalar<impl Formula<R = E::R>>) -> Held<Covariant, E::R> {
        grad(self.e, f)
    }

    /// J div v.
    #[expect(clippy::should_implement_trait, reason = "it is the divergence")]
    #[inline(always)]
    pub fn div(
        self,
        flow: Vector<Contravariant, impl Formula<R = E::R>, impl Formula<R = E::R>>,
    ) -> Plane<E::R> {
        divergence(self.e, Derivative::Strong, flow)
    }

    /// J(mass + div v), plus the [`laplacian`](Self::laplacian) of what is `diffused`. The mass joins the sum late, so that
    /// few roundings are of its size.
    #[inline(always)]
    pub fn mass_plus_div(
        self,
        mass: Plane<E::R>,
        flow: Vector<Contravariant, impl Formula<R = E::R>, impl Formula<R = E::R>>,
        diffused: Option<(Diffusion, Scalar<impl Formula<R = E::R>>)>,
    ) -> Plane<E::R> {
        match (E::R::precision(), self.metrics.jacobian_remainder) {
            (Precision::Single, Some(remainder)) => {
                self.mass_plus_div_onto(mass, flow, diffused, self.e.metric(remainder, 0) * mass)
            }
            _ => self.mass_plus_div_onto(mass, flow, diffused, nothing()),
        }
    }

    #[inline(always)]
    fn mass_plus_div_onto(
        self,
        mass: Plane<E::R>,
        flow: Vector<Contravariant, impl Formula<R = E::R>, impl Formula<R = E::R>>,
        diffused: Option<(Diffusion, Scalar<impl Formula<R = E::R>>)>,
        onto: Scalar<impl Formula<R = E::R>>,
    ) -> Plane<E::R> {
        let (e, mass) = (self.e, self.jacobian() * mass);
        let Some((diffusion, f)) = diffused else {
            return e.along_xi(
                Derivative::Strong,
                flow.0,
                mass + e.along_zeta(Derivative::Strong, flow.1, onto),
            );
        };
        let flux = diffusion.diffusivity.flux(e, f);
        e.both_along_xi(flow.0, flux.0, mass + e.both_along_zeta(flow.1, flux.1, onto))
    }

    /// J (b·∇)c, where `flow` is that of b. It is taken of each Cartesian component of c.
    #[inline(always)]
    pub fn advect(
        self,
        CartesianBasis(basis): CartesianBasis,
        flow: Held<Contravariant, E::R>,
        c: Held<EastNorth, E::R>,
    ) -> Held<EastNorth, E::R> {
        let (e, north_z) = (self.e, self.e.metric(basis, 4));
        let mut sum =
            Vector::new(uniform(E::R::zero()), north_z * flow.dot(self.grad(north_z * c.1))).held(e);
        for axis in 0..2 {
            let direction = Vector::<EastNorth, _, _>::new(e.metric(basis, axis), e.metric(basis, 2 + axis));
            sum = (e.hold(flow.dot(self.grad(direction.dot(c)))) * direction + sum).held(e);
        }
        sum
    }

    /// J k · curl v.
    #[inline(always)]
    pub fn curl(self, wind: Held<EastNorth, E::R>) -> Plane<E::R> {
        let ([a, b, c, d], u, v) = (self.metrics.frame.entries(self.e), wind.0, wind.1);
        self.div(Vector::new(b * u + d * v, -(a * u + c * v)))
    }

    /// J div(V∇f), in weak form.
    #[inline(always)]
    pub fn laplacian(self, diffusion: Diffusion, f: Scalar<impl Formula<R = E::R>>) -> Plane<E::R> {
        diffusion.diffusivity.laplacian(self.e, f)
    }

    /// J(ρ ∇div v + k × ∇curl v + 2v/a²), in weak form, with ρ the `divergence_ratio`.
    #[inline(always)]
    pub fn vector_laplacian(
        self,
        wind: Held<EastNorth, E::R>,
        divergence_ratio: f64,
    ) -> Held<EastNorth, E::R> {
        let (e, frame) = (self.e, self.metrics.frame);
        let (per_jacobian, curvature) = (self.per_jacobian(), e.given(self.metrics.curvature));
        let (div, curl) = (self.div(self.flow(wind)), self.curl(wind));
        let divergent =
            frame.east_north(e, slopes(e, Derivative::Weak, div * per_jacobian * e.given(divergence_ratio)));
        let rotational = frame.crossed(e, slopes(e, Derivative::Weak, curl * per_jacobian));
        let rigid = self.jacobian() * curvature * wind;
        (rigid + (divergent + rotational)).held(e)
    }

    /// The vector Laplacian of a diffusion. With a tensor it is the scalar one of each Cartesian
    /// component, plus 2Jv/a² (Guba et al., 2014).
    #[inline(always)]
    pub fn diffuse_wind(self, diffusion: Diffusion, wind: Held<EastNorth, E::R>) -> Held<EastNorth, E::R> {
        let Some(CartesianBasis(basis)) = diffusion.cartesian_basis else {
            return self.vector_laplacian(wind, 1.0);
        };
        let e = self.e;
        let (rigid, north_z) = (self.jacobian() * e.given(self.metrics.curvature), e.metric(basis, 4));
        let along_z = self.laplacian(diffusion, north_z * wind.1);
        let mut sum = Vector::new(rigid * wind.0, rigid * wind.1 + north_z * along_z).held(e);
        for axis in 0..2 {
            let direction = Vector::<EastNorth, _, _>::new(e.metric(basis, axis), e.metric(basis, 2 + axis));
            sum = (self.laplacian(diffusion, direction.dot(wind)) * direction + sum).held(e);
        }
        sum
    }
}
