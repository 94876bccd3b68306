//! The width of a real, and the constants that follow from it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Precision {
    Single,
    Double,
}

impl std::fmt::Display for Precision {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(if *self == Self::Single { "single" } else { "double" })
    }
}

impl Precision {
    #[inline(always)]
    const fn choose(self, single: f64, double: f64) -> f64 {
        match self {
            Self::Single => single,
            Self::Double => double,
        }
    }

    #[inline(always)]
    pub const fn bytes(self) -> usize {
        self.choose(4.0, 8.0) as usize
    }

    /// The words of 8 bytes that so many reals take.
    pub const fn words(self, reals: usize) -> usize {
        (reals * self.bytes()).div_ceil(8)
    }

    /// The gap above 1.
    #[inline(always)]
    pub const fn epsilon(self) -> f64 {
        self.choose(f32::EPSILON as f64, f64::EPSILON)
    }

    /// A share that only rounding reaches: one for double precision, or so many gaps in single.
    #[inline(always)]
    pub const fn tolerance(self, in_double: f64, gaps: f64) -> f64 {
        self.choose(gaps * f32::EPSILON as f64, in_double)
    }

    /// The nearest number of this width.
    #[inline(always)]
    pub const fn round(self, value: f64) -> f64 {
        self.choose(value as f32 as f64, value)
    }

    /// The least number from which on all numbers are whole.
    #[inline(always)]
    pub const fn first_without_fraction(self) -> f64 {
        1.0 / self.epsilon()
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
