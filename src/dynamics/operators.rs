//! Horizontal operators on one level of one element.
//!
//! Results hold the factor J, as parts must: emitting one and assembling it gives the operator's
//! continuous value. Weak operators are per unit quadrature weight, which all parts of a node share.

use super::metrics::{Diffusion, Diffusivity, Metrics};
use crate::backend::{Element, Field, Plane, Pointwise, Real, for_points, lazy, plane};
use crate::numerics::gll::{DERIVATIVE, Matrix, WEAK_DERIVATIVE};

/// Two components at each point: east and north, or along ξ and ζ.
pub type Pair<R> = [Plane<R>; 2];

/// a·b + c·d.
#[inline(always)]
pub fn dot<R: Real>(a: R, b: R, c: R, d: R) -> R {
    a.mul_add(b, c * d)
}

#[inline(always)]
pub fn gather<E: Element>(e: E, field: Field) -> Plane<E::R> {
    plane!(e, |p| e.load(field, p))
}

#[inline(always)]
pub fn emit<E: Element>(e: E, part: usize, f: &Plane<E::R>) {
    for_points!(e, |p| {
        e.emit(part, p, f[p]);
    });
}

/// The start of a sum. Adding −0 changes no value, so it costs nothing.
#[inline(always)]
pub fn nothing<R: Real>() -> impl Pointwise<R> {
    lazy!(|_| R::lit(-0.0))
}

/// (∂f/∂ξ, ∂f/∂ζ).
#[inline(always)]
pub fn slopes<E: Element>(e: E, f: &Plane<E::R>) -> Pair<E::R> {
    [e.along_xi(&DERIVATIVE, f, nothing()), e.along_zeta(&DERIVATIVE, f, nothing())]
}

#[inline(always)]
fn weak_slopes<E: Element>(e: E, f: &Plane<E::R>) -> Pair<E::R> {
    [e.along_xi(&WEAK_DERIVATIVE, f, nothing()), e.along_zeta(&WEAK_DERIVATIVE, f, nothing())]
}

/// ∂xi/∂ξ + ∂zeta/∂ζ, by one of the two derivative matrices.
#[inline(always)]
fn sum_of_slopes<E: Element>(
    e: E,
    matrix: &'static Matrix,
    xi: impl Pointwise<E::R>,
    zeta: impl Pointwise<E::R>,
) -> Plane<E::R> {
    e.along_xi(matrix, xi, &e.along_zeta(matrix, zeta, nothing()))
}

/// J div v, from the result of [`Metrics::contravariant`].
#[inline(always)]
pub fn divergence<E: Element>(e: E, [xi, zeta]: &Pair<E::R>) -> Plane<E::R> {
    sum_of_slopes(e, &DERIVATIVE, xi, zeta)
}

/// J div(f v), from f and the result of [`Metrics::contravariant`].
#[inline(always)]
pub fn flux_divergence<E: Element>(e: E, f: &Plane<E::R>, [xi, zeta]: &Pair<E::R>) -> Plane<E::R> {
    sum_of_slopes(e, &DERIVATIVE, lazy!(|p| f[p] * xi[p]), lazy!(|p| f[p] * zeta[p]))
}

/// J div(V∇f), in weak form.
#[inline(always)]
pub fn laplacian<E: Element>(e: E, diffusivity: Diffusivity, f: &Plane<E::R>) -> Plane<E::R> {
    let [xi, zeta] = &slopes(e, f);
    let flux_xi = lazy!(|p| dot(e.metric(diffusivity, 0, p), xi[p], e.metric(diffusivity, 1, p), zeta[p]));
    let flux_zeta = lazy!(|p| dot(e.metric(diffusivity, 1, p), xi[p], e.metric(diffusivity, 2, p), zeta[p]));
    sum_of_slopes(e, &WEAK_DERIVATIVE, flux_xi, flux_zeta)
}

impl Metrics {
    #[inline(always)]
    pub fn jacobian_at<E: Element>(&self, e: E, p: usize) -> E::R {
        e.metric(self.jacobian, 0, p)
    }

    /// D/a by rows.
    #[inline(always)]
    fn frame_at<E: Element>(&self, e: E, p: usize) -> [E::R; 4] {
        let frame = self.frame;
        [e.metric(frame, 0, p), e.metric(frame, 1, p), e.metric(frame, 2, p), e.metric(frame, 3, p)]
    }

    /// J D⁻¹v/a: the flow across lines of constant ξ and of constant ζ.
    #[inline(always)]
    pub fn contravariant<E: Element>(&self, e: E, [u, v]: &Pair<E::R>) -> Pair<E::R> {
        let (mut xi, mut zeta) = (e.blank(), e.blank());
        for_points!(e, |p| {
            let [a, b, c, d] = self.frame_at(e, p);
            xi[p] = dot(d, u[p], -b, v[p]);
            zeta[p] = dot(a, v[p], -c, u[p]);
        });
        [xi, zeta]
    }

    /// J∇f at a point, east and north, from the slopes of f.
    #[inline(always)]
    pub fn gradient_at<E: Element>(&self, e: E, p: usize, xi: E::R, zeta: E::R) -> [E::R; 2] {
        let [a, b, c, d] = self.frame_at(e, p);
        [dot(d, xi, -c, zeta), dot(a, zeta, -b, xi)]
    }

    /// J curl v.
    #[inline(always)]
    pub fn curl<E: Element>(&self, e: E, [u, v]: &Pair<E::R>) -> Plane<E::R> {
        let frame = self.frame;
        let along_xi = lazy!(|p| dot(e.metric(frame, 0, p), u[p], e.metric(frame, 2, p), v[p]));
        let along_zeta = lazy!(|p| dot(e.metric(frame, 1, p), u[p], e.metric(frame, 3, p), v[p]));
        sum_of_slopes(e, &DERIVATIVE, along_zeta, lazy!(|p| -along_xi.at(p)))
    }

    /// J(ρ ∇div v + k × ∇curl v + 2v/a²), in weak form, with ρ the `divergence_ratio`.
    #[inline(always)]
    pub fn vector_laplacian<E: Element>(&self, e: E, wind: &Pair<E::R>, divergence_ratio: f64) -> Pair<E::R> {
        let (ratio, curvature) = (E::R::given(divergence_ratio), E::R::given(self.curvature));
        let (div, curl) = (divergence(e, &self.contravariant(e, wind)), self.curl(e, wind));
        let div = weak_slopes(e, &plane!(e, |p| div[p] * e.metric(self.jacobian, 1, p) * ratio));
        let curl = weak_slopes(e, &plane!(e, |p| curl[p] * e.metric(self.jacobian, 1, p)));
        let (mut east, mut north) = (e.blank(), e.blank());
        for_points!(e, |p| {
            let [a, b, c, d] = self.frame_at(e, p);
            let divergent = self.gradient_at(e, p, div[0][p], div[1][p]);
            let rigid = self.jacobian_at(e, p) * curvature;
            east[p] = rigid.mul_add(wind[0][p], divergent[0] + dot(b, curl[0][p], -a, curl[1][p]));
            north[p] = rigid.mul_add(wind[1][p], divergent[1] + dot(d, curl[0][p], -c, curl[1][p]));
        });
        [east, north]
    }

    /// The vector Laplacian of a diffusion. With a tensor it is the scalar one of each Cartesian
    /// component, plus 2Jv/a².
    #[inline(always)]
    pub fn diffuse_wind<E: Element>(&self, e: E, diffusion: Diffusion, wind: &Pair<E::R>) -> Pair<E::R> {
        let Some(basis) = diffusion.cartesian_basis else { return self.vector_laplacian(e, wind, 1.0) };
        let ([u, v], curvature) = (wind, E::R::given(self.curvature));
        let z = laplacian(e, diffusion.diffusivity, &plane!(e, |p| e.metric(basis, 4, p) * v[p]));
        let mut east = plane!(e, |p| self.jacobian_at(e, p) * curvature * u[p]);
        let mut north =
            plane!(e, |p| dot(self.jacobian_at(e, p) * curvature, v[p], e.metric(basis, 4, p), z[p]));
        for axis in 0..2 {
            let component =
                plane!(e, |p| dot(e.metric(basis, axis, p), u[p], e.metric(basis, 2 + axis, p), v[p]));
            let diffused = laplacian(e, diffusion.diffusivity, &component);
            for_points!(e, |p| {
                east[p] = e.metric(basis, axis, p).mul_add(diffused[p], east[p]);
                north[p] = e.metric(basis, 2 + axis, p).mul_add(diffused[p], north[p]);
            });
        }
        [east, north]
    }
}
