//! What a lane holds: a single or a double.

use crate::kernel::Precision;

/// 2⁵² + 1023 and 2²³ + 127: adding one leaves a small whole number's biased exponent in the low bits.
pub const DOUBLE_SHIFT: f64 = 4_503_599_627_371_519.0;
pub const SINGLE_SHIFT: f64 = 8_388_735.0;

pub trait Number: num_traits::Float + bytemuck::Pod + Into<f64> {
    const PRECISION: Precision;

    fn nearest(value: f64) -> Self;
    /// Those of [`Primitives`](crate::kernel::Primitives).
    fn exponent(self) -> Self;
    fn exp2_whole(self) -> Self;
}

macro_rules! number {
    ($type:ty, $precision:ident, $shift:ident) => {
        impl Number for $type {
            const PRECISION: Precision = Precision::$precision;

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn exponent(self) -> Self {
                (self.to_bits() >> (Self::MANTISSA_DIGITS - 1)) as Self - (Self::MAX_EXP - 1) as Self
            }

            #[inline(always)]
            fn exp2_whole(self) -> Self {
                Self::from_bits((self + $shift as Self).to_bits() << (Self::MANTISSA_DIGITS - 1))
            }
        }
    };
}
number!(f32, Single, SINGLE_SHIFT);
number!(f64, Double, DOUBLE_SHIFT);
