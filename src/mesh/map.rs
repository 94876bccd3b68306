//! The map from an element's square, (ξ, ζ) in [−1, 1]², to the surface, and its inverse.

use std::f64::consts::FRAC_PI_4;

use super::cube;
use super::metric::PointMetric;
use super::vector::{Vector, cross, dot, norm, scale, subtract, unit};
use crate::numerics::gll::{NODES, NP};

/// The element points at the corners, in the order of [`Element::corners`](super::Element::corners).
pub const CORNER_POINTS: [usize; 4] = [0, 3, 15, 12];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ElementMap {
    /// Bilinear between the corners.
    Plane,
    /// Bilinear between the corners, then projected on the sphere: `cubed_sphere_map=2`.
    Projected,
    /// Linear in a cube face's angles: `cubed_sphere_map=0`.
    Equiangular { ne: i64 },
}

/// What a map needs to know of an element.
#[derive(Clone, Copy, Debug)]
pub struct Quadrilateral {
    pub id: u64,
    pub corners: [Vector; 4],
}

/// The (ξ, ζ) of an element's point.
pub fn point_coordinates(point: usize) -> [f64; 2] {
    [NODES[point % NP], NODES[point / NP]]
}

/// The weights of the four corners in a bilinear interpolation.
pub fn corner_weights([xi, zeta]: [f64; 2]) -> [f64; 4] {
    let (left, right, low, high) = (1.0 - xi, 1.0 + xi, 1.0 - zeta, 1.0 + zeta);
    [left * low, right * low, right * high, left * high].map(|weight| 0.25 * weight)
}

/// A weighted sum of corner values.
pub fn blend(weights: [f64; 4], [a, b, c, d]: &[[f64; 3]; 4]) -> [f64; 3] {
    [0, 1, 2].map(|k| weights[0] * a[k] + weights[1] * b[k] + weights[2] * c[k] + weights[3] * d[k])
}

/// The bilinear interpolant r, then ∂r/∂ξ and ∂r/∂ζ. The slopes are formed from the sides, so
/// that they lose no digits to the element's distance from the origin.
fn bilinear(corners: &[Vector; 4], [xi, zeta]: [f64; 2]) -> [Vector; 3] {
    let side = |from: usize, to: usize| subtract(corners[to], corners[from]);
    let between = |near: Vector, far: Vector, t: f64| {
        [0, 1, 2].map(|k| 0.25 * ((1.0 - t) * near[k] + (1.0 + t) * far[k]))
    };
    [
        blend(corner_weights([xi, zeta]), corners),
        between(side(0, 1), side(3, 2), zeta),
        between(side(0, 3), side(1, 2), xi),
    ]
}

/// Newton's method for the (ξ, ζ) at which the bilinear interpolant's x and y both vanish.
fn bilinear_root(corners: &[Vector; 4]) -> Option<[f64; 2]> {
    let mut at = [0.0; 2];
    for _ in 0..50 {
        let [r, along_xi, along_zeta] = bilinear(corners, at);
        let determinant = cross(along_xi, along_zeta)[2];
        let step = [cross(r, along_zeta)[2] / determinant, cross(along_xi, r)[2] / determinant];
        at = [at[0] - step[0], at[1] - step[1]];
        // Convergence is quadratic, so the error left after such a step is rounding.
        if step[0].abs() + step[1].abs() < 1e-10 {
            return Some(at);
        }
    }
    None
}

impl ElementMap {
    /// r, ∂r/∂ξ and ∂r/∂ζ. On the sphere r is a direction, of any length.
    fn evaluate(self, element: &Quadrilateral, at: [f64; 2]) -> [Vector; 3] {
        let Self::Equiangular { ne } = self else { return bilinear(&element.corners, at) };
        let (face, place) = cube::element_place(ne, element.id);
        let [x, y] = [0, 1].map(|k| cube::gnomonic(((2 * place[k] + 1 - ne) as f64 + at[k]) / ne as f64));
        let slope = |tangent: f64| (1.0 + tangent * tangent) * FRAC_PI_4 / ne as f64;
        [
            cube::direction(face, 1.0, [x, y]),
            cube::direction(face, 0.0, [slope(x), 0.0]),
            cube::direction(face, 0.0, [0.0, slope(y)]),
        ]
    }

    pub fn position(self, element: &Quadrilateral, at: [f64; 2]) -> Vector {
        let [r, ..] = self.evaluate(element, at);
        // Adding zero turns −0 into 0, which has the longitude and latitude that one expects.
        if self == Self::Plane { r } else { unit(r) }.map(|component| component + 0.0)
    }

    /// D in the basis (east, north), and J, before any area correction.
    pub fn metric(self, element: &Quadrilateral, at: [f64; 2], basis: &[Vector; 2]) -> PointMetric {
        let [r, along_xi, along_zeta] = self.evaluate(element, at);
        let length = if self == Self::Plane { 1.0 } else { norm(r) };
        PointMetric::new(basis.map(|axis| [dot(axis, along_xi) / length, dot(axis, along_zeta) / length]))
    }

    /// J on the sphere before any area correction, where there is no basis at hand.
    pub fn spherical_jacobian(self, element: &Quadrilateral, at: [f64; 2]) -> f64 {
        let [r, along_xi, along_zeta] = self.evaluate(element, at);
        dot(r, cross(along_xi, along_zeta)) / (dot(r, r) * norm(r))
    }

    pub fn invert(self, element: &Quadrilateral, point: Vector) -> Option<[f64; 2]> {
        match self {
            Self::Plane => bilinear_root(&element.corners.map(|corner| subtract(corner, point))),
            Self::Projected => {
                // r is parallel to the point where its parts along two tangents there both vanish.
                let point = unit(point);
                let side = subtract(element.corners[1], element.corners[0]);
                let first = subtract(side, scale(point, dot(side, point)));
                let second = cross(point, first);
                let offsets = element.corners.map(|corner| subtract(corner, point));
                bilinear_root(&offsets.map(|offset| [dot(offset, first), dot(offset, second), 0.0]))
                    .filter(|&at| dot(self.evaluate(element, at)[0], point) > 0.0)
            }
            Self::Equiangular { ne } => {
                let (face, place) = cube::element_place(ne, element.id);
                let (height, on_face) = cube::in_face_frame(face, point);
                let fraction = on_face.map(|x| libm::atan2(x, height) / FRAC_PI_4);
                (height > 0.0)
                    .then(|| [0, 1].map(|k| fraction[k] * ne as f64 - (2 * place[k] + 1 - ne) as f64))
            }
        }
    }
}
