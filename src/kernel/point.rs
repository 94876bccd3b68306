//! What stages, column kernels and point kernels have in common.

use super::arrays::{Field, Surface, Table};
use super::real::Real;

/// One level of a node, or of a list's entry.
pub trait Point: Copy {
    type R: Real;

    fn load(self, field: Field) -> Self::R;
    fn store(self, field: Field, value: Self::R);
    fn surface(self, surface: Surface) -> Self::R;
    fn table(self, table: Table) -> Self::R;
}
