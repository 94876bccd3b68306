//! What a sort of the roster works on.

use crate::kernel::{Field, Integers};

/// A counting sort of the entries.
#[derive(Clone, Copy)]
pub struct Sorting {
    /// Whole numbers, which are held from 0 up to but without `bins`.
    pub(super) keys: Field,
    pub(super) bins: usize,
    /// For each bin, the entries in those before it.
    pub(super) starts: Integers,
    pub(super) order: Field,
}
