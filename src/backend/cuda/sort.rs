//! Launches the kernels that sort the roster.

use bytemuck::{Pod, Zeroable};

use super::driver::{Buffer, Function, Grid, Outcome, Stream};
use super::layout::{LANES, SCAN_GROUP};
use crate::backend::sorting::Sorting;

/// The twin of `Sorting` in sort.cu.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuSorting {
    arrays: [u64; 3],
    sizes: [u64; 3],
}

pub struct Sorter {
    pub count: Function,
    pub scan: Function,
    pub fill: Function,
}

impl Sorter {
    /// Of the first `count` entries.
    pub fn sort(&self, sorting: Sorting, count: usize, arena: &Buffer, stream: &Stream) -> Outcome {
        let Sorting { keys, bins, starts, order } = sorting;
        let (padded, words) = (count.next_multiple_of(LANES), bins.div_ceil(2));
        let first_word = starts.0.offset / 2;
        let arguments = GpuSorting {
            arrays: [
                arena.at(keys.0.offset, count),
                arena.at(order.0.offset, padded),
                arena.at(first_word, words),
            ],
            sizes: [count, padded, bins].map(|size| size as u64),
        };
        let launch = |function, threads, more: &[u64]| {
            // SAFETY: the arrays were just checked against the arena, keys are held within the bins, and the bins' counts add up to the entries'.
            unsafe { stream.launch(function, Grid::covering(threads), &arguments, &[more]) }
        };
        let tiers = (0..bins.max(1).ilog(SCAN_GROUP) + 1).map(|tier| SCAN_GROUP.pow(tier));
        let up_and_down =
            tiers.clone().map(|stride| (stride, 0)).chain(tiers.rev().skip(1).map(|stride| (stride, 1)));

        stream.clear(arena, first_word..first_word + words)?;
        launch(self.count, count, &[])?;
        for (stride, is_down) in up_and_down {
            launch(self.scan, bins.div_ceil(SCAN_GROUP * stride), &[stride as u64, is_down])?;
        }
        launch(self.fill, padded, &[])
    }
}
