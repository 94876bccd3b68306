//! The sizes of a rank's arrays.
//!
//! An array with levels is stored as `[chunk][row][lane]`, where level = chunk · lanes + lane. The lanes past
//! the last level repeat it, so that they compute ordinary numbers; they never reach a message, a hash or a file.

use crate::error::{Error, Result};
use crate::halo::{PatchRules, Plan, Rings, Seeker, Tier};
use crate::kernel::{Precision, Space};
use crate::numerics::gll::POINTS;

const MOST_TIERS: usize = 40;

/// The sizes that fix a rank's memory.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// That of kernels and arrays, unless they are declared in double.
    pub precision: Precision,
    pub levels: usize,
    pub tracers: usize,
    /// Adjacent levels stored together: the SIMD width, or 8 on a GPU.
    pub lanes: usize,
    pub nodes: usize,
    pub elements: usize,
    /// Own and ghost elements.
    pub cells: usize,
    /// Places for the parts of rim nodes.
    pub slots: usize,
    /// The nodes that only the rings have.
    pub ring_nodes: usize,
    /// The elements that can be gathered from.
    pub reach: usize,
    /// The members of all patches of each [`Seeker`].
    pub patch_members: [usize; Seeker::COUNT],
    /// The rows of each tier of the tree, from the root; so many are in use.
    pub tiers: ([u32; MOST_TIERS], usize),
}

impl Shape {
    pub fn new(plan: &Plan, levels: usize, tracers: usize, lanes: usize) -> Self {
        let (nodes, elements) = (plan.tiling.nodes.len(), plan.tiling.elements.len());
        Self {
            precision: Precision::Double,
            levels,
            tracers,
            lanes,
            nodes,
            elements,
            cells: plan.neighbours.cells,
            slots: plan.tiling.slots(),
            ring_nodes: plan.rings.nodes,
            reach: plan.rings.element_ids.len(),
            patch_members: plan.patches.each_ref().map(|patches| patches.elements.len()),
            tiers: (
                std::array::from_fn(|depth| plan.tree.get(depth).map_or(0, |tier| tier.parents.len() as u32)),
                plan.tree.len(),
            ),
        }
    }

    /// The shape of a compact patch of so many elements, for estimates made without a mesh.
    pub fn estimate(elements: usize, tile_size: usize, levels: usize, tracers: usize, lanes: usize) -> Self {
        // A square of s by s elements has (3s + 1)² nodes, and under 16s parts on its border.
        let side = elements.isqrt() + 1;
        let rim_parts_per_tile = 14 * (tile_size.isqrt() + 1);
        Self {
            precision: Precision::Double,
            levels,
            tracers,
            lanes,
            nodes: 9 * elements + 6 * side,
            elements,
            cells: elements + 4 * side,
            slots: (elements.div_ceil(tile_size) * rim_parts_per_tile).min(POINTS * elements) + 16 * side,
            ring_nodes: 0,
            reach: elements,
            patch_members: [elements; Seeker::COUNT],
            tiers: (
                std::array::from_fn(|depth| (1 << depth).min(elements) as u32),
                Tier::count(elements as u64),
            ),
        }
    }

    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Kernels keep some rows as reals, and a single counts no further than 2²⁴.
    pub fn check_size(&self) -> Result<()> {
        if self.precision == Precision::Single && self.elements.max(self.reach) > 1 << 21 {
            return Err(Error::input(
                "in single precision one rank takes at most 2,097,152 elements; use more ranks",
            ));
        }
        Ok(())
    }

    /// An estimate with such patches and their rings, of a mesh that has `others` elements on other ranks.
    pub fn with_patches(mut self, rules: PatchRules, others: usize) -> Self {
        let around = |rings: usize| (4 * rings * (self.elements.isqrt() + 1 + rings)).min(others);
        let (centres, reach) = (self.elements + around(rules.centres), self.elements + around(rules.rings()));
        self.patch_members[rules.seeker as usize] =
            centres * (2 * rules.depth + 1).pow(2).min(self.elements + others);
        let reach = reach.max(self.reach);
        Self { ring_nodes: 9 * (reach - self.elements), reach, ..self }
    }

    /// A row for each point of each element, 16 to an element's row: for values that differ between a node's elements.
    pub fn points(&self) -> Space {
        Space::List(POINTS * self.elements)
    }

    /// The rows of each tier of the tree, from the root.
    pub fn tiers(&self) -> Vec<Space> {
        self.tiers.0[..self.tiers.1].iter().map(|&rows| Space::List(rows as usize)).collect()
    }

    pub fn chunks(&self) -> usize {
        self.levels.div_ceil(self.lanes)
    }

    /// The rows of an array, padded to an odd multiple of 8 or 16, so that a whole team of SIMD columns
    /// fits and chunks do not fall on the same cache sets.
    pub(super) fn rows(&self, space: Space) -> usize {
        let used = match space {
            Space::Nodes => Rings::first_row(self.nodes) + self.ring_nodes,
            Space::Cells => self.cells,
            Space::Slots => self.slots,
            Space::List(count) => count,
            Space::Roster(count) => count.div_ceil(self.lanes),
            Space::Uniform => return 1,
            Space::Points { terms } => return self.elements * terms * POINTS,
        };
        let team = self.lanes.max(8);
        (used.div_ceil(team) | 1) * team
    }

    /// The rows that kernels run over, and that the host reads and writes.
    pub(super) fn own_rows(&self, space: Space) -> usize {
        match space {
            Space::Nodes => self.nodes,
            Space::Cells => self.elements,
            Space::Slots => self.slots,
            Space::List(count) => count,
            Space::Roster(count) => count.div_ceil(self.lanes),
            Space::Uniform | Space::Points { .. } => self.rows(space),
        }
    }

    /// The values in one member of an array with the model's levels.
    pub(super) fn length(&self, space: Space) -> usize {
        self.rows(space) * self.chunks() * self.lanes
    }
}
