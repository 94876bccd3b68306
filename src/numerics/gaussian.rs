//! Gaussian latitudes.

use std::f64::consts::{FRAC_PI_2, PI};

/// Up to this degree, and for this many roots next to a pole, the recursion is used. Its time grows
/// with the degree, while that of the series does not.
const RECURSIVE_DEGREES: usize = 2048;
const POLAR_ROOTS: usize = 30;
/// Beyond those roots the series has reached rounding by this term.
const SERIES_TERMS: usize = 20;

/// The latitudes in degrees, south to north, whose sines are the roots of the Legendre polynomial
/// of degree `count`, and their quadrature weights, which sum to 2.
pub fn latitudes(count: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut degrees, mut weights) = (vec![0.0; count], vec![0.0; count]);
    let amplitude = (1..=count).fold(4.0 / PI, |product, j| product * j as f64 / (j as f64 + 0.5));
    for root in 0..count.div_ceil(2) {
        let legendre = |x| match count > RECURSIVE_DEGREES && root >= POLAR_ROOTS {
            true => by_series(count as f64, amplitude, x),
            false => by_recursion(count, x),
        };
        let mut sine = libm::cos(PI * (root as f64 + 0.75) / (count as f64 + 0.5));
        for _ in 0..10 {
            let (value, slope) = legendre(sine);
            sine -= value / slope;
            if (value / slope).abs() < 1e-14 {
                break;
            }
        }
        let (_, slope) = legendre(sine);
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
fn by_recursion(degree: usize, x: f64) -> (f64, f64) {
    let (mut before, mut value) = (1.0, x);
    for n in 1..degree {
        let n = n as f64;
        (before, value) = (value, ((2.0 * n + 1.0) * x * value - n * before) / (n + 1.0));
    }
    (value, degree as f64 * (before - x * value) / (1.0 - x * x))
}

/// The same by Stieltjes's series in the colatitude. `amplitude` is (4/π) ∏ j / (j + ½), for j up to n.
fn by_series(n: f64, amplitude: f64, x: f64) -> (f64, f64) {
    let (colatitude, sine) = (libm::acos(x), ((1.0 - x) * (1.0 + x)).sqrt());
    let (mut value, mut slope, mut size) = (0.0, 0.0, amplitude / (2.0 * sine).sqrt());
    for term in 0..SERIES_TERMS {
        let half = term as f64 + 0.5;
        let (sin_phase, cos_phase) = libm::sincos((n + half) * colatitude - half * FRAC_PI_2);
        value += size * cos_phase;
        slope += size * ((n + half) * sin_phase + half * cos_phase * x / sine) / sine;
        size *= half * half / ((half + 0.5) * (n + half + 1.0) * 2.0 * sine);
    }
    (value, slope)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_finds_the_roots_and_weights_of_the_recursion() {
        let count = 2 * RECURSIVE_DEGREES + 1;
        let (degrees, weights) = latitudes(count);
        for (latitude, weight) in degrees.iter().zip(&weights) {
            let x = libm::sin(latitude.to_radians());
            let (value, slope) = by_recursion(count, x);
            assert!((value / slope).abs() < 1e-15, "{latitude}");
            assert!((weight - 2.0 / ((1.0 - x * x) * slope * slope)).abs() < 1e-14, "{latitude}");
        }
        assert!((weights.iter().sum::<f64>() - 2.0).abs() < 1e-12);
    }
}
