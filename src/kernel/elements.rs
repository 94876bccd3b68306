//! Reading an element that is chosen at run time, from the rank's own and those of its rings.

use super::arrays::Integers;
use super::gather::Gather;
use super::real::Int;
use crate::numerics::gll::POINTS;

/// The table that leads from an element's number to its nodes. The numbers depend on the layout; what is read through them
/// does not. A ring's values are those of the field's last exchange.
#[derive(Clone, Copy)]
pub struct Elements {
    /// The row of each point's node.
    pub nodes: Integers,
}

impl Elements {
    /// The row to gather from for point `p` of an element.
    #[inline(always)]
    pub fn node<L: Gather>(&self, k: L, element: Int<L::R>, p: impl Into<Int<L::R>>) -> Int<L::R> {
        k.gather_integer(self.nodes, element * POINTS as i32 + p)
    }
}
