//! Elementary functions for kernels, from [`Real`]'s exact operations alone. A
//! platform's own versions differ in the last bit.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_E, PI, SQRT_2};

use super::{Precision, Real};

/// log₂ e − `LOG2_E`.
const LOG2_E_REMAINDER: f64 = 2.035_527_374_093_103_3e-17;

/// Taylor coefficients of 2ʳ after the leading 1: (ln 2)ⁿ/n!, from n = 1.
const EXP2_SERIES: [f64; 13] = {
    let mut series = [LN_2; 13];
    let mut n = 1;
    while n < series.len() {
        series[n] = series[n - 1] * LN_2 / (n + 1) as f64;
        n += 1;
    }
    series
};

/// Coefficients in s² of log₂((1 + s)/(1 − s))/s: 2 log₂ e/(2n + 1).
const LOG2_SERIES: [f64; 10] = {
    let mut series = [0.0; 10];
    let mut n = 0;
    while n < series.len() {
        series[n] = 2.0 * LOG2_E / (2 * n + 1) as f64;
        n += 1;
    }
    series
};

/// π − `PI`.
const PI_REMAINDER: f64 = 1.224_646_799_147_353_2e-16;

/// Coefficients in r² of (sin r − r)/r³: (−1)ⁿ⁺¹/(2n + 3)!.
const SINE_SERIES: [f64; 10] = {
    let mut series = [-1.0 / 6.0; 10];
    let mut n = 1;
    while n < series.len() {
        series[n] = -series[n - 1] / ((2 * n + 2) * (2 * n + 3)) as f64;
        n += 1;
    }
    series
};

/// Coefficients in t² of atan(t)/t: (−1)ⁿ/(2n + 1).
const ARCTANGENT_SERIES: [f64; 12] = {
    let mut series = [1.0; 12];
    let mut n = 1;
    while n < series.len() {
        series[n] = if n % 2 == 0 { 1.0 } else { -1.0 } / (2 * n + 1) as f64;
        n += 1;
    }
    series
};

/// The nearest whole number.
#[inline(always)]
fn rounded<R: Real>(x: R) -> R {
    let rounder = 1.5 * R::precision().first_without_fraction();
    (x + rounder) - rounder
}

/// Σ cₙ xⁿ, by Horner's rule in x² over pairs of terms, which halves the chain of dependent steps. Single precision
/// takes only so many terms.
#[inline(always)]
fn polynomial<R: Real>(c: &[f64], in_single: usize, x: R) -> R {
    let (square, n) = (x * x, if R::precision() == Precision::Single { in_single } else { c.len() });
    let mut sum = if n % 2 == 1 { R::lit(c[n - 1]) } else { x.mul_add(R::lit(c[n - 1]), R::lit(c[n - 2])) };
    for pair in (0..(n - 1) / 2).rev() {
        sum = sum.mul_add(square, x.mul_add(R::lit(c[2 * pair + 1]), R::lit(c[2 * pair])));
    }
    sum
}

#[inline(always)]
fn whole_log2<R: Real>(x: R) -> R {
    (x * SQRT_2).exponent()
}

/// log₂ x as a whole number and a rest of at most ½. The rest is NaN unless x is positive and of a size
/// that [`Precision::least_size`] allows.
#[inline(always)]
fn log2_split<R: Real>(x: R) -> (R, R) {
    let whole = whole_log2(x);
    let mantissa = x * (-whole).exp2_whole();
    let s = (mantissa - 1.0) * (mantissa + 1.0).recip();
    let in_range = x.gt(R::precision().least_size()) & x.lt(R::precision().greatest_size());
    (whole, in_range.select(s * polynomial(&LOG2_SERIES, 5, s * s), f64::NAN))
}

/// 2^(high + low), for a sum that is the exponent of a normal number.
#[inline(always)]
fn exp2_split<R: Real>(high: R, low: R) -> R {
    let whole = rounded(high + low);
    let rest = (high - whole) + low;
    polynomial(&EXP2_SERIES, 7, rest).mul_add(rest, R::lit(1.0)) * whole.exp2_whole()
}

/// The natural logarithm; NaN unless x is a positive number of an allowed size.
#[inline(always)]
pub fn ln<R: Real>(x: R) -> R {
    let (whole, rest) = log2_split(x);
    (whole + rest) * LN_2
}

/// eˣ, with x held so that the result is a normal number.
#[inline(always)]
pub fn exp<R: Real>(x: R) -> R {
    let precision = R::precision();
    let x = x.max(-precision.greatest_logarithm()).min(precision.greatest_logarithm());
    let (high, remainder) = (x * LOG2_E, LOG2_E - precision.round(LOG2_E) + LOG2_E_REMAINDER);
    exp2_split(high, x.times(remainder) + (x.times(LOG2_E) - high))
}

/// xʸ for |y| ≤ 1; NaN unless x is a positive number of an allowed size.
#[inline(always)]
pub fn pow<R: Real>(x: R, y: f64) -> R {
    finish_pow(x, begin_pow(x), y)
}

/// The two halves of [`pow`]. In phases of their own, a processor overlaps more levels of each.
#[inline(always)]
pub fn begin_pow<R: Real>(x: R) -> R {
    log2_split(x).1
}

#[inline(always)]
pub fn finish_pow<R: Real>(x: R, begun: R, y: f64) -> R {
    let whole = whole_log2(x);
    let high = whole * y;
    exp2_split(high, begun.times(y) + (whole.times(y) - high))
}

/// xʸ for any y, with an error of about |y| roundings. What no normal number can hold is 0 or infinite. NaN if x is negative.
#[inline(always)]
pub fn power<R: Real>(x: R, y: R) -> R {
    let (whole, rest) = log2_split(x);
    let high = whole * y;
    let low = rest.times(y) + (whole.times(y) - high);
    let of_zero = y.gt(0.0).select(0.0, y.lt(0.0).select(f64::INFINITY, y + 1.0));
    let is_zero = x.ge(0.0) & x.le(R::precision().least_size());
    is_zero.select(of_zero, saturated((high + low) * LN_2, exp2_split(high, low)))
}

/// A positive value, or 0 or infinity if its logarithm is beyond what [`exp`] takes.
#[inline(always)]
pub fn saturated<R: Real>(logarithm: R, value: R) -> R {
    let greatest = R::precision().greatest_logarithm();
    logarithm.gt(greatest).select(f64::INFINITY, logarithm.lt(-greatest).select(0.0, value))
}

/// To within a few rounding errors of 1.
#[inline(always)]
pub fn tanh<R: Real>(x: R) -> R {
    let decay = exp(x.abs() * -2.0);
    let size = (-decay + 1.0) / (decay + 1.0);
    x.lt(0.0).select(-size, size)
}

/// To the 24 bits of single precision, by Veltkamp's splitting. Its range stays as it is.
#[inline(always)]
pub fn single<R: Real>(x: R) -> R {
    let scaled = x * (R::precision().first_without_fraction() * f64::from(f32::EPSILON) + 1.0);
    if R::precision() == Precision::Single { x } else { scaled - (scaled - x) }
}

/// The greatest whole number that is not above x.
#[inline(always)]
pub fn floor<R: Real>(x: R) -> R {
    let whole = R::precision().first_without_fraction();
    let size = x.abs().lt(whole).select((x.abs() + whole) - whole, x.abs());
    let nearest = x.lt(0.0).select(-size, size);
    nearest.gt(x).select(nearest - 1.0, nearest)
}

/// sin(x + shift·π).
#[inline(always)]
fn shifted_sine<R: Real>(x: R, shift: f64) -> R {
    let half_turns = rounded(x.times(FRAC_1_PI) + shift);
    let (multiple, remainder) = (half_turns - shift, PI - R::precision().round(PI) + PI_REMAINDER);
    let rest = (x - multiple.times(PI)) - multiple.times(remainder);
    let sine = rest + (rest * rest * rest).times(polynomial(&SINE_SERIES, 6, rest * rest));
    (half_turns - rounded(half_turns * 0.5) * 2.0).abs().lt(0.5).select(sine, -sine)
}

/// Of radians, to within two rounding errors of 1 while |x| is below a million.
#[inline(always)]
pub fn sin<R: Real>(x: R) -> R {
    shifted_sine(x, 0.0)
}

/// The same.
#[inline(always)]
pub fn cos<R: Real>(x: R) -> R {
    shifted_sine(x, 0.5)
}

/// To within a few rounding errors, while x² is finite. Halving the angle three times brings it within the series' reach.
#[inline(always)]
pub fn atan<R: Real>(x: R) -> R {
    let mut tangent = x;
    for _ in 0..3 {
        tangent = tangent / ((tangent.times(tangent) + 1.0).sqrt() + 1.0);
    }
    tangent * polynomial(&ARCTANGENT_SERIES, 6, tangent * tangent) * 8.0
}
