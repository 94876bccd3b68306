//! The few operations that a backend gives its numbers. Kernels use them through `Real`.

use super::precision::Precision;

/// A value that a `Var` can hold. Only the recorder needs more than a copy.
pub trait Carried: Copy {
    #[inline(always)]
    fn declare(initial: Self) -> Self {
        initial
    }

    #[inline(always)]
    fn read(variable: Self) -> Self {
        variable
    }

    #[inline(always)]
    fn assign(variable: &mut Self, value: Self) {
        *variable = value;
    }
}

/// Every operation is correctly rounded or exact, so all backends give the same bits, NaN payloads aside.
pub trait Primitives: Carried {
    type RawMask: Copy;
    /// 32 bits, with a sign. Its arithmetic wraps.
    type RawInt: Carried;

    fn precision() -> Precision;

    /// A constant of the equations.
    fn lit(value: f64) -> Self;

    /// A setting, such as a time step. Compiled kernels take it as an argument, so that changing
    /// it compiles nothing.
    #[inline(always)]
    fn given(value: f64) -> Self {
        Self::lit(value)
    }

    fn sum(a: Self, b: Self) -> Self;
    fn difference(a: Self, b: Self) -> Self;
    fn product(a: Self, b: Self) -> Self;
    fn quotient(a: Self, b: Self) -> Self;
    fn negative(a: Self) -> Self;

    /// `self · factor + term`, rounded once.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;

    /// 1/self, correctly rounded within the sizes of [`Precision::least_size`]. Beyond them, zero
    /// included, backends may differ; in return a GPU needs no branch for it, as it does for a division.
    #[inline(always)]
    fn recip(self) -> Self {
        Self::quotient(Self::lit(1.0), self)
    }

    /// The sign and exponent bits as a whole number, less their bias: ⌊log₂ self⌋ if positive and normal.
    fn exponent(self) -> Self;
    /// 2^self, for a whole number that is the exponent of a normal number.
    fn exp2_whole(self) -> Self;

    /// False if either is NaN.
    fn less(a: Self, b: Self) -> Self::RawMask;
    fn less_or_equal(a: Self, b: Self) -> Self::RawMask;
    fn select(condition: Self::RawMask, then: Self, otherwise: Self) -> Self;

    /// `a` unless `b` is less.
    #[inline(always)]
    fn lesser(a: Self, b: Self) -> Self {
        Self::select(Self::less(b, a), b, a)
    }

    /// `a` unless `b` is greater.
    #[inline(always)]
    fn greater(a: Self, b: Self) -> Self {
        Self::select(Self::less(a, b), b, a)
    }

    fn both(a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn either(a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn opposite(a: Self::RawMask) -> Self::RawMask;

    fn int(value: i32) -> Self::RawInt;
    fn int_sum(a: Self::RawInt, b: Self::RawInt) -> Self::RawInt;
    fn int_difference(a: Self::RawInt, b: Self::RawInt) -> Self::RawInt;
    fn int_product(a: Self::RawInt, b: Self::RawInt) -> Self::RawInt;
    fn int_lesser(a: Self::RawInt, b: Self::RawInt) -> Self::RawInt;
    fn int_greater(a: Self::RawInt, b: Self::RawInt) -> Self::RawInt;
    fn int_less(a: Self::RawInt, b: Self::RawInt) -> Self::RawMask;
    fn int_select(condition: Self::RawMask, then: Self::RawInt, otherwise: Self::RawInt) -> Self::RawInt;
    fn to_int(a: Self) -> Self::RawInt;
    fn from_int(a: Self::RawInt) -> Self;

    /// A loop of at most so many turns, which is recorded as a loop and not unrolled. Values pass
    /// between its turns only in `Var`s.
    #[inline(always)]
    fn repeat(most: usize) -> impl Iterator<Item = ()> {
        (0..most).map(drop)
    }

    /// See `Mask::is_nowhere`.
    fn is_nowhere(active: Self::RawMask) -> bool;
}
