//! The width of a real, and the constants that follow from it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    #[inline(always)]
    const fn choose(self, single: f64, double: f64) -> f64 {
        match self {
            Self::Single => single,
            Self::Double => double,
        }
    }

    pub const fn bytes(self) -> usize {
        self.choose(4.0, 8.0) as usize
    }

    /// The nearest number of this width.
    #[inline(always)]
    pub const fn round(self, value: f64) -> f64 {
        self.choose(value as f32 as f64, value)
    }

    /// The least number from which on all numbers are whole.
    #[inline(always)]
    pub const fn first_without_fraction(self) -> f64 {
        self.choose(1.0 / f32::EPSILON as f64, 1.0 / f64::EPSILON)
    }

    /// Between this and its reciprocal lie the sizes that `recip`, `ln` and `pow` take.
    #[inline(always)]
    pub const fn least_size(self) -> f64 {
        self.choose(1e-36, 1e-300)
    }

    #[inline(always)]
    pub const fn greatest_size(self) -> f64 {
        self.choose(1e36, 1e300)
    }

    /// Less than this counts as nothing, and yet may be divided by.
    #[inline(always)]
    pub const fn negligible(self) -> f64 {
        self.choose(1e-32, 1e-290)
    }

    /// A bound that no quantity reaches, and that a mass may multiply without overflow.
    #[inline(always)]
    pub const fn unbounded(self) -> f64 {
        self.choose(1e18, 1e100)
    }

    /// eˣ is a normal number if x is within this of 0.
    #[inline(always)]
    pub const fn greatest_logarithm(self) -> f64 {
        self.choose(87.0, 708.0)
    }
}
