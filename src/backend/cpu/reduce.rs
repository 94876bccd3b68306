//! Carries out a reduction on a CPU. Threads take pieces of its terms, and merge what they find.

use std::ops::Range;
use std::sync::Mutex;

use super::number::Number;
use super::pool::Pool;
use crate::backend::ids::FOREIGN;
use crate::backend::memory::Memory;
use crate::kernel::{
    Extreme, Field, GroupSums, NO_CANDIDATE, Place, Precision, Reduction, Term, Totals, candidate, hash_term,
};
use crate::numerics::{ExactSum, WindowSum};

/// The rows of one piece.
const PIECE: usize = 4096;

pub struct Reducer<'a> {
    pub arena: &'a [u8],
    pub node_ids: &'a [u64],
    pub memory: &'a Memory,
}

impl Reducer<'_> {
    pub fn run(&self, reduction: &Reduction, pool: &mut Pool, totals: &mut Totals) {
        let Reduction { terms, start, end } = reduction;
        totals.words[start.words..end.words].fill(0);
        totals.candidates[start.candidates..end.candidates].fill(NO_CANDIDATE);
        let (totals, nodes) = (Mutex::new(totals), self.node_ids.len());
        pool.share_out(0..terms.len() * nodes.div_ceil(PIECE), |_, items| {
            for item in items {
                let first = item / terms.len() * PIECE;
                self.add(terms[item % terms.len()], first..nodes.min(first + PIECE), &totals);
            }
        });
    }

    /// Threads share out the sums.
    pub fn group_sums(&self, sums: &GroupSums, pool: &mut Pool, results: &mut [WindowSum]) {
        /// Rows that go down the levels together, so that their additions need not wait for each other.
        const BLOCK: usize = 64;
        let (Field(place), lanes, results) = (sums.field, self.memory.shape.lanes, Mutex::new(results));
        pool.share_out(0..sums.count(), |_, items| {
            for (tracer, group) in items.map(|item| (item / sums.groups(), item % sums.groups())) {
                let mut sum = WindowSum::default();
                for first in (0..sums.rows).step_by(BLOCK) {
                    let of_rows = &mut [0.0; BLOCK][..BLOCK.min(sums.rows - first)];
                    for level in (group * sums.levels..place.levels as usize).take(sums.levels) {
                        let start =
                            place.of_tracer(tracer) + (level / lanes * place.rows as usize + first) * lanes;
                        match place.precision {
                            Precision::Single => self.add_level::<f32>(start + level % lanes, of_rows),
                            Precision::Double => self.add_level::<f64>(start + level % lanes, of_rows),
                        }
                    }
                    sum = of_rows.iter().fold(sum, |sum, &of_row| sum.merged(WindowSum::of(of_row)));
                }
                results.lock().expect("a panic ends the process")[sums.index(tracer, group)] = sum;
            }
        });
    }

    /// Adds one level of adjacent rows to their sums.
    fn add_level<T: Number>(&self, first: usize, sums: &mut [f64]) {
        let values =
            bytemuck::cast_slice::<_, T>(self.arena)[first..].iter().step_by(self.memory.shape.lanes);
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value.into());
    }

    #[inline(always)]
    fn value(&self, place: Place, index: usize) -> f64 {
        match place.precision {
            Precision::Single => bytemuck::cast_slice::<_, f32>(self.arena)[place.offset + index].into(),
            Precision::Double => bytemuck::cast_slice(self.arena)[place.offset + index],
        }
    }

    fn add(&self, term: Term, rows: Range<usize>, totals: &Mutex<&mut Totals>) {
        let totals = || totals.lock().expect("a panic ends the process");
        let add_words = |first: usize, words: &[u64]| {
            totals().words[first..]
                .iter_mut()
                .zip(words)
                .for_each(|(total, word)| *total = total.wrapping_add(*word));
        };
        match term {
            Term::Sum { total, values, weights } => {
                let mut sum = ExactSum::default();
                self.each(values.0, rows, |row, _, _, value| sum.add(self.value(weights.0, row) * value));
                add_words(total.0, sum.words_mut());
            }
            Term::Hash { total, field, salt } => {
                let mut hash = 0u64;
                self.each(field.0, rows, |_, id, level, value| {
                    hash = hash.wrapping_add(hash_term(salt, id, level, value))
                });
                add_words(total.0, &[hash]);
            }
            Term::Extremum { total, end, values, levels } => {
                let mut best = NO_CANDIDATE;
                self.each(values, rows, |row, id, level, value| {
                    let level = levels.map_or(level, |levels| self.value(levels.0, row) as usize);
                    best = best.min(candidate(end, value, id, level));
                });
                let known = &mut totals().candidates[total.0 + usize::from(end == Extreme::Greatest)];
                *known = best.min(*known);
            }
        }
    }

    /// Calls `visit(row, node id, level, value)` for each value at the rows that this rank speaks for.
    #[inline(always)]
    fn each(&self, place: Place, rows: Range<usize>, mut visit: impl FnMut(usize, u64, usize, f64)) {
        let lanes = self.memory.array(place).levels.map_or(1, |_| self.memory.shape.lanes);
        for top in (0..place.levels as usize).step_by(lanes) {
            let count = lanes.min(place.levels as usize - top);
            for (row, &id) in
                rows.clone().zip(&self.node_ids[rows.clone()]).filter(|&(_, id)| id & FOREIGN == 0)
            {
                for lane in 0..count {
                    visit(
                        row,
                        id,
                        top + lane,
                        self.value(place, top * place.rows as usize + row * lanes + lane),
                    );
                }
            }
        }
    }
}
