//! A sum of doubles with no rounding, so that its order and its grouping do not matter.

const DIGIT_BITS: usize = 32;
/// Enough for the largest double, and 2⁶⁴ of them.
const DIGITS: usize = 70;
/// A digit can take this many terms, and the digits of as many ranks, before it must carry.
const TERMS_BETWEEN_CARRIES: u32 = 1 << 30;

/// The size of a finite number, as a mantissa and the power of two that makes it units of 2⁻¹⁰⁷⁴.
pub(super) fn in_least_units(term: f64) -> (u64, usize) {
    let (exponent, fraction) = ((term.to_bits() >> 52 & 0x7ff) as usize, term.to_bits() & ((1 << 52) - 1));
    if exponent == 0 { (fraction, 0) } else { (fraction | 1 << 52, exponent - 1) }
}

/// A whole number of units of 2⁻¹⁰⁷⁴, the smallest double.
#[derive(Clone)]
pub struct ExactSum {
    /// Base 2³², least first, with carries pending. A last word counts the terms that were not finite.
    words: [i64; DIGITS + 1],
    terms: u32,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { words: [0; DIGITS + 1], terms: 0 }
    }
}

impl ExactSum {
    pub const WORDS: usize = DIGITS + 1;

    /// From the wrapping sum of some accumulators' [`words_mut`](Self::words_mut).
    pub fn from_words(words: &[u64]) -> Self {
        let mut sum = Self::default();
        sum.words.copy_from_slice(bytemuck::cast_slice(words));
        sum.carry();
        sum
    }

    pub fn add(&mut self, term: f64) {
        if !term.is_finite() {
            self.words[DIGITS] += 1;
            return;
        }
        let (mantissa, shift) = in_least_units(term);
        let (shifted, sign) = (u128::from(mantissa) << (shift % DIGIT_BITS), if term < 0.0 { -1 } else { 1 });
        for (i, word) in self.words[shift / DIGIT_BITS..][..3].iter_mut().enumerate() {
            *word += sign * i64::from((shifted >> (DIGIT_BITS * i)) as u32);
        }
        self.terms += 1;
        if self.terms == TERMS_BETWEEN_CARRIES {
            self.carry();
        }
    }

    /// Words whose wrapping sum with those of other accumulators is the accumulator of all their terms.
    pub fn words_mut(&mut self) -> &mut [u64] {
        self.carry();
        bytemuck::cast_slice_mut(&mut self.words)
    }

    /// The nearest double, or NaN if a term was not finite.
    pub fn value(mut self) -> f64 {
        if self.words[DIGITS] != 0 {
            return f64::NAN;
        }
        self.carry();
        if self.words[DIGITS - 1] < 0 {
            self.words = self.words.map(|word| -word);
            return -self.value();
        }
        // The top three digits hold more than 53 bits; a set lowest bit stands for all below them.
        let lowest = self.words.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(2);
        let top = self.words[lowest..][..3].iter().rfold(0, |top, &digit| top << DIGIT_BITS | digit as u128);
        let sticky = self.words[..lowest].iter().any(|&digit| digit != 0);
        libm::ldexp((top | u128::from(sticky)) as f64, (lowest * DIGIT_BITS) as i32 - 1074)
    }

    /// Brings every digit but the top one into [0, 2³²).
    fn carry(&mut self) {
        for i in 0..DIGITS - 1 {
            self.words[i + 1] += self.words[i] >> DIGIT_BITS;
            self.words[i] &= (1 << DIGIT_BITS) - 1;
        }
        self.terms = 0;
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sum(terms: &[f64]) -> f64 {
        terms.iter().copied().collect::<ExactSum>().value()
    }

    #[test]
    fn nothing_is_lost_to_cancellation_and_ties_go_to_even() {
        assert_eq!(sum(&[1e308, 5e-324, -1e308]), 5e-324);
        assert_eq!(sum(&[f64::MAX, f64::MAX, -f64::MAX]), f64::MAX);
        assert_eq!(sum(&[1.0, f64::EPSILON / 2.0]), 1.0);
        assert_eq!(sum(&[-1.0, -f64::EPSILON / 2.0, -1e-300]), -1.0 - f64::EPSILON);
        assert_eq!(sum(&[]), 0.0);
        assert!(sum(&[1.0, f64::INFINITY]).is_nan());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded::seeded() })]

        /// The oracle is a sum of 128-bit integers, which Rust rounds to the nearest double.
        #[test]
        fn merged_halves_equal_a_sum_of_integers(
            terms in prop::collection::vec((-(1i64 << 53)..1 << 53, 0..68), 1..60),
            scale in -1000..890,
            cut in 0usize..60,
        ) {
            let exact: i128 = terms.iter().map(|&(mantissa, shift)| i128::from(mantissa) << shift).sum();
            let terms: Vec<f64> =
                terms.iter().map(|&(mantissa, shift)| libm::ldexp(mantissa as f64, shift + scale)).collect();
            let (first, second) = terms.split_at(cut.min(terms.len()));
            let [mut first, mut second] = [first, second].map(|half| half.iter().copied().collect::<ExactSum>());
            for (word, other) in first.words_mut().iter_mut().zip(second.words_mut()) {
                *word = word.wrapping_add(*other);
            }
            prop_assert_eq!(first.value(), libm::ldexp(exact as f64, scale));
        }
    }
}
