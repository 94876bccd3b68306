//! Arrays of either precision, as the backend's own kernels take them.

use bytemuck::{Pod, Zeroable};

use super::driver::Buffer;
use crate::kernel::Precision;

/// The twin of `Reals` in service.cu.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Reals {
    pub start: u64,
    pub are_single: u64,
}

impl Buffer {
    /// So many from an offset, after checking that they fit. Both count reals, and the first starts a word.
    pub fn reals(&self, precision: Precision, offset: usize, count: usize) -> Reals {
        let start = self.at(precision.words(offset), precision.words(count));
        Reals { start, are_single: (precision == Precision::Single).into() }
    }
}
