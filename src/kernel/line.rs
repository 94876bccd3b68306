//! Arithmetic along one line of an element's points, in the order that every backend keeps.

use super::{Precision, Real};
use crate::numerics::gll::{DERIVATIVE, Matrix, NP, SINGLE_DERIVATIVE, weak};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derivative {
    Strong,
    /// After integration by parts, per unit quadrature weight.
    Weak,
}

impl Derivative {
    #[inline(always)]
    pub fn matrix(self, precision: Precision) -> &'static Matrix {
        match (self, precision) {
            (Self::Strong, Precision::Double) => &DERIVATIVE,
            (Self::Weak, Precision::Double) => &const { weak(DERIVATIVE) },
            (Self::Strong, Precision::Single) => &SINGLE_DERIVATIVE,
            (Self::Weak, Precision::Single) => &const { weak(SINGLE_DERIVATIVE) },
        }
    }
}

/// The order in which row i of a matrix meets a line of points: i ^ 1, i ^ 2, i ^ 3, then i. A GPU
/// thread finds those in the threads whose numbers differ from its own by the same bits.
pub const PARTNERS: [usize; NP] = [1, 2, 3, 0];

/// The weight of a line's inner points, if that of its ends is 1.
pub const INNER_WEIGHT: f64 = 5.0;

#[inline(always)]
pub fn weighted_line<R: Real>(f: [R; NP]) -> R {
    (f[1] + f[2]).mul_add(R::lit(INNER_WEIGHT), f[0] + f[3])
}

/// `onto` plus the derivative of one line of points, in the order of [`PARTNERS`]. Terms on a zero
/// diagonal are left out if `skip_zeros`, which backends do along ζ only. The diagonal's terms are taken of `own`.
#[inline(always)]
pub fn apply_to_line<R: Real>(
    derivative: Derivative,
    [f, own]: [[R; NP]; 2],
    onto: [R; NP],
    skip_zeros: bool,
) -> [R; NP] {
    let (matrix, mut result) = (derivative.matrix(R::precision()), onto);
    for partner in PARTNERS {
        for i in 0..NP {
            if !(skip_zeros && matrix[i][i ^ partner] == 0.0) {
                let value = if partner == 0 { own[i] } else { f[i ^ partner] };
                result[i] = value.mul_add(R::lit(matrix[i][i ^ partner]), result[i]);
            }
        }
    }
    result
}

/// What [`apply_to_line`] takes for the strong derivative of one value plus the weak one of another. The two matrices
/// differ only in the sign of their diagonals.
#[inline(always)]
pub fn strong_and_weak<R: Real>(strong: R, weak: R) -> [R; 2] {
    [strong + weak, strong - weak]
}
