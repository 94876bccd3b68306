//! Gaussian latitudes.

use std::f64::consts::PI;

/// The latitudes in degrees, south to north, whose sines are the roots of the Legendre polynomial
/// of degree `count`, and their quadrature weights, which sum to 2.
pub fn latitudes(count: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut degrees, mut weights) = (vec![0.0; count], vec![0.0; count]);
    for root in 0..count.div_ceil(2) {
        let mut sine = libm::cos(PI * (root as f64 + 0.75) / (count as f64 + 0.5));
        for _ in 0..10 {
            let (value, slope) = legendre(count, sine);
            sine -= value / slope;
            if (value / slope).abs() < 1e-14 {
                break;
            }
        }
        let (_, slope) = legendre(count, sine);
        let north = count - 1 - root;
        if north != root {
            degrees[north] = libm::asin(sine).to_degrees();
            degrees[root] = -degrees[north];
        }
        weights[root] = 2.0 / ((1.0 - sine * sine) * slope * slope);
        weights[north] = weights[root];
    }
    (degrees, weights)
}

/// Pₙ(x) and its slope, by Bonnet's recursion.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut before, mut value) = (1.0, x);
    for n in 1..degree {
        let n = n as f64;
        (before, value) = (value, ((2.0 * n + 1.0) * x * value - n * before) / (n + 1.0));
    }
    (value, degree as f64 * (before - x * value) / (1.0 - x * x))
}
