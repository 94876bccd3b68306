//! Where the root puts the values that each rank sends.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::parallel::Communicator;

/// Consecutive targets of one owner: the first and their number.
type Stretch = [u32; 2];

/// For each band and each rank, the runs that the rank owns, counted from the band's start. Empty
/// but on the root.
pub struct Placement {
    runs: Vec<Vec<Vec<Stretch>>>,
    band_lengths: Vec<usize>,
}

impl Placement {
    /// Collects who owns what, and refuses a target with two owners, or with none unless
    /// `holes_allowed`. `owned` is in increasing order. Collective.
    pub fn new(
        owned: &[u32],
        bands: &[Range<usize>],
        holes_allowed: bool,
        world: &Communicator,
    ) -> Result<Self> {
        let mut placement = Self { runs: Vec::new(), band_lengths: bands.iter().map(Range::len).collect() };
        let mut outcome = Ok(());
        for band in bands {
            let runs = owned[share_of(owned, band)]
                .chunk_by(|before, after| before + 1 == *after)
                .map(|run| [run[0] - band.start as u32, run.len() as u32]);
            let ranks = world.gather(runs.collect());
            if world.is_root() {
                outcome = outcome.and_then(|()| check_cover(&ranks, band, holes_allowed));
                placement.runs.push(ranks);
            }
        }
        world.agree(outcome).map(|()| placement)
    }

    /// Takes `planes` planes of a band off the front of each rank's part, and returns them whole,
    /// with `fill` in the holes.
    pub fn assemble<'values, 'parts: 'values>(
        &self,
        band: usize,
        planes: usize,
        fill: f64,
        parts: &mut [&'parts [f64]],
        scratch: &'values mut Vec<f64>,
    ) -> &'values [f64] {
        let (length, ranks) = (self.band_lengths[band], &self.runs[band]);
        let mut take =
            |rank: usize, count: usize| parts[rank].split_off(..count).expect("a rank sends all it owns");
        if let Some(sole_owner) = ranks.iter().position(|runs| runs[..] == [[0, length as u32]]) {
            return take(sole_owner, planes * length);
        }
        scratch.clear();
        scratch.resize(planes * length, fill);
        for plane in scratch.chunks_mut(length) {
            for (rank, runs) in ranks.iter().enumerate() {
                for &[first, count] in runs {
                    plane[first as usize..][..count as usize].copy_from_slice(take(rank, count as usize));
                }
            }
        }
        scratch
    }
}

/// The indices in `owned` of the targets that lie in a band.
pub fn share_of(owned: &[u32], band: &Range<usize>) -> Range<usize> {
    let first_from = |bound: usize| owned.partition_point(|&target| (target as usize) < bound);
    first_from(band.start)..first_from(band.end)
}

fn check_cover(ranks: &[Vec<Stretch>], band: &Range<usize>, holes_allowed: bool) -> Result<()> {
    let mut runs = ranks.concat();
    runs.sort_unstable();
    let mut next = 0;
    for [first, count] in runs.into_iter().chain([[band.len() as u32, 0]]) {
        if first < next {
            return Err(Error::input(format!(
                "output point {} lies in elements that overlap",
                band.start + first as usize
            )));
        }
        if first > next && !holes_allowed {
            return Err(Error::input(format!(
                "output point {} lies in no element",
                band.start + next as usize
            )));
        }
        next = first + count;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_needs_exactly_one_owner() {
        let check =
            |ranks: &[Vec<Stretch>], holes| check_cover(ranks, &(10..15), holes).map_err(|e| e.to_string());
        assert_eq!(check(&[vec![[2, 3]], vec![], vec![[0, 2]]], false), Ok(()));
        assert_eq!(check(&[vec![[0, 4]]], true), Ok(()));
        assert_eq!(check(&[vec![[0, 4]]], false).unwrap_err(), "output point 14 lies in no element");
        assert!(
            check(&[vec![[0, 4]], vec![[3, 2]]], true)
                .unwrap_err()
                .contains("point 13 lies in elements that")
        );
    }
}
