//! The four-point Gauss-Lobatto-Legendre rule on [−1, 1].
//!
//! Point `4 j + i` of an element sits at (ξ, ζ) = (`NODES[i]`, `NODES[j]`).

/// Points along one edge of an element.
pub const NP: usize = 4;
/// Points in an element.
pub const POINTS: usize = NP * NP;

/// 1/√5.
const INNER: f64 = 0.447_213_595_499_957_9;

pub const NODES: [f64; NP] = [-1.0, -INNER, INNER, 1.0];
pub const WEIGHTS: [f64; NP] = [1.0 / 6.0, 5.0 / 6.0, 5.0 / 6.0, 1.0 / 6.0];

pub type Matrix = [[f64; NP]; NP];

/// `DERIVATIVE[i][l]` is the slope at node i of the cubic that is 1 at node l and 0 at the others.
pub const DERIVATIVE: Matrix = {
    let legendre = [-1.0, INNER, -INNER, 1.0];
    let mut d = [[0.0; NP]; NP];
    let mut entry = 0;
    while entry < POINTS {
        let (i, l) = (entry / NP, entry % NP);
        if i != l {
            d[i][l] = legendre[i] / (legendre[l] * (NODES[i] - NODES[l]));
        }
        entry += 1;
    }
    d[0][0] = -3.0;
    d[NP - 1][NP - 1] = 3.0;
    d
};

/// The same for single precision. Rounding √5/4, and not each entry, keeps the slope of a constant at exactly 0, and
/// the integral of a slope at exactly the difference between the ends.
pub const SINGLE_DERIVATIVE: Matrix = {
    const GRID: f64 = (1 << 21) as f64;
    let s = (1.25 * INNER * GRID).round() / GRID;
    [
        [-3.0, 1.25 + 5.0 * s, 1.25 - 5.0 * s, 0.5],
        [-0.25 - s, 0.0, 2.0 * s, 0.25 - s],
        [s - 0.25, -2.0 * s, 0.0, 0.25 + s],
        [-0.5, 5.0 * s - 1.25, -1.25 - 5.0 * s, 3.0],
    ]
};

/// A derivative after integration by parts, per unit quadrature weight: −w_l d_li / w_i. It
/// differs from the derivative by the boundary terms alone.
pub const fn weak(mut d: Matrix) -> Matrix {
    let mut i = 0;
    while i < NP {
        d[i][i] = -d[i][i];
        i += 1;
    }
    d
}

/// The quadrature weight of an element's point.
pub const fn point_weight(point: usize) -> f64 {
    WEIGHTS[point % NP] * WEIGHTS[point / NP]
}

/// The weights of a line's points in the cubic through them.
pub fn lagrange_basis(x: f64) -> [f64; NP] {
    std::array::from_fn(|i| {
        (0..NP).filter(|&j| j != i).map(|j| (x - NODES[j]) / (NODES[i] - NODES[j])).product()
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn quadrature_is_exact_to_degree_five() {
        for degree in 0..=5 {
            let sum: f64 = (0..NP).map(|i| WEIGHTS[i] * NODES[i].powi(degree)).sum();
            let exact = if degree % 2 == 0 { 2.0 / f64::from(degree + 1) } else { 0.0 };
            assert_abs_diff_eq!(sum, exact, epsilon = 1e-15);
        }
    }

    #[test]
    fn the_weak_derivative_is_minus_the_adjoint_of_the_derivative() {
        for (i, l) in (0..POINTS).map(|entry| (entry / NP, entry % NP)) {
            assert_abs_diff_eq!(
                WEIGHTS[i] * weak(DERIVATIVE)[i][l],
                -WEIGHTS[l] * DERIVATIVE[l][i],
                epsilon = 1e-15
            );
        }
    }

    #[test]
    fn single_precision_keeps_constants_and_integrals_exactly() {
        let d = SINGLE_DERIVATIVE.map(|row| row.map(|entry| f64::from(entry as f32)));
        for i in 0..NP {
            assert_eq!(d[i].iter().sum::<f64>(), 0.0);
            assert_eq!(d[0][i] + 5.0 * (d[1][i] + d[2][i]) + d[3][i], [-6.0, 0.0, 0.0, 6.0][i]);
            assert_abs_diff_eq!(d[i][..], DERIVATIVE[i][..], epsilon = 2e-6);
        }
    }

    #[test]
    fn cubics_are_differentiated_exactly() {
        for (row, x) in DERIVATIVE.iter().zip(NODES) {
            let slope: f64 = (0..NP).map(|l| row[l] * (NODES[l].powi(3) - NODES[l] + 2.0)).sum();
            assert_abs_diff_eq!(slope, 3.0 * x * x - 1.0, epsilon = 1e-14);
        }
    }
}
