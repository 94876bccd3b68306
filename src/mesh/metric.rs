//! The metric at one point of an element.

/// A symmetric 2×2 tensor in the (east, north) basis: its ee, en and nn components.
pub type Symmetric = [f64; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PointMetric {
    /// D = ∂(east, north)/∂(ξ, ζ) as `d[row][column]`, area correction included. det D > 0.
    pub d: [[f64; 2]; 2],
    /// J = det D. The point's mass is J times its quadrature weight.
    pub jacobian: f64,
}

impl PointMetric {
    pub(super) fn new(d: [[f64; 2]; 2]) -> Self {
        Self { d, jacobian: d[0][0] * d[1][1] - d[0][1] * d[1][0] }
    }
}
