//! The terms of a program's reductions on the GPU, and their results.

use bytemuck::{Pod, Zeroable};

use super::driver::{Buffer, Outcome, Stream};
use super::reals::Reals;
use super::source::TEAMS_PER_TERM;
use crate::backend::program::{Program, Work};
use crate::kernel::{Extreme, NO_CANDIDATE, Place, Term, Totals, TotalsSize};

/// The twin of `Term` in reduce.cu.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuTerm {
    values: Reals,
    other: Reals,
    results: u64,
    kind: u32,
    salt: u32,
    levels: u32,
    lanes: u32,
}

/// The words that the teams' candidates for one extremum take.
const CANDIDATE_WORDS: usize = 2 * TEAMS_PER_TERM;

pub struct Reductions {
    /// Each launch's; `None` if it is no reduction.
    pub terms: Vec<Option<Buffer>>,
    /// The words that add up, and then the candidates.
    pub results: Buffer,
    size: TotalsSize,
}

impl Reductions {
    pub fn new(program: &Program, arena: &Buffer, stream: &Stream) -> Outcome<Self> {
        let size = program.totals;
        let results = Buffer::on_device(8 * (size.words + CANDIDATE_WORDS * size.candidates))?;
        stream.fill(&results, 0)?;
        let address = |place: Place| {
            arena.reals(place.precision, place.offset, program.member_length(program.array(place)))
        };
        let describe = |term: &Term| {
            let (kind, salt, first_result) = match *term {
                Term::Sum { total, .. } => (0, 0, total.0),
                Term::Hash { total, salt, .. } => (1, salt as u32, total.0),
                Term::Extremum { total, end, .. } => {
                    let end = usize::from(end == Extreme::Greatest);
                    (2 + end as u32, 0, size.words + CANDIDATE_WORDS * (total.0 + end))
                }
            };
            let mut inputs = term.inputs();
            let (values, other) = (inputs.next().expect("a term has values"), inputs.next());
            GpuTerm {
                values: address(values),
                other: other.map(address).unwrap_or_default(),
                results: results.at(first_result, 1),
                kind,
                salt,
                levels: values.levels,
                lanes: program.array(values).levels.map_or(1, |_| program.shape.lanes as u32),
            }
        };
        let terms = program.tasks.iter().map(|task| match &task.work {
            Work::Reduction(reduction) => {
                stream.uploaded(&Vec::from_iter(reduction.terms.iter().map(describe))).map(Some)
            }
            _ => Ok(None),
        });
        Ok(Self { terms: terms.collect::<Outcome<_>>()?, results, size })
    }

    /// From a copy of the results.
    pub fn totals(&self, results: &[u64]) -> Totals {
        let (words, candidates) = results.split_at(self.size.words);
        let best = |of_teams: &[u64]| of_teams.as_chunks().0.iter().copied().fold(NO_CANDIDATE, Ord::min);
        Totals { words: words.to_vec(), candidates: candidates.chunks(CANDIDATE_WORDS).map(best).collect() }
    }

    pub fn words(&self) -> usize {
        self.results.bytes / 8
    }
}
