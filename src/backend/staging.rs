//! Room on the host for the values of one array, in that array's precision.

use crate::kernel::Precision;

pub struct Staging {
    singles: Vec<f32>,
    doubles: Vec<f64>,
}

impl Staging {
    pub fn with_capacity(values: usize) -> Self {
        Self { singles: Vec::with_capacity(values), doubles: Vec::with_capacity(values) }
    }

    /// The bytes of these values, rounded to a precision.
    pub fn filled(&mut self, precision: Precision, values: impl Iterator<Item = f64>) -> &mut [u8] {
        self.singles.clear();
        self.doubles.clear();
        if precision == Precision::Single {
            self.singles.extend(values.map(|value| value as f32));
            return bytemuck::cast_slice_mut(&mut self.singles);
        }
        self.doubles.extend(values);
        bytemuck::cast_slice_mut(&mut self.doubles)
    }

    /// Those that the bytes now stand for.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.singles.iter().map(|&value| value.into()).chain(self.doubles.iter().copied())
    }
}
