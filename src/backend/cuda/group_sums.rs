//! A program's group sums on the GPU. Several teams share each, and the host merges what they find.

use super::driver::{Buffer, Outcome, Stream};
use crate::backend::program::{Launch, Program, Work};
use crate::kernel::GroupSums;
use crate::numerics::WindowSum;

/// A launch has about so many teams, if it has fewer sums.
const TEAMS: usize = 512;
const MOST_TEAMS_PER_SUM: usize = 32;
const WORDS: usize = size_of::<WindowSum>() / 8;

pub struct TeamSums {
    /// For each launch, its first team's result; and then the end.
    starts: Vec<usize>,
    results: Buffer,
}

fn teams_per_sum(sums: &GroupSums) -> usize {
    (TEAMS / sums.count().max(1)).clamp(1, MOST_TEAMS_PER_SUM)
}

impl TeamSums {
    pub fn new(program: &Program, stream: &Stream) -> Outcome<Self> {
        let mut starts = vec![0];
        for task in &program.tasks {
            let teams =
                if let Work::Sums(sums) = &task.work { sums.count() * teams_per_sum(sums) } else { 0 };
            starts.push(starts[starts.len() - 1] + teams);
        }
        let results = Buffer::on_device(starts[starts.len() - 1] * size_of::<WindowSum>())?;
        stream.fill(&results, 0).map(|()| Self { starts, results })
    }

    /// The words of `Sums` in reduce.cu, and the number of teams.
    pub fn launch(
        &self,
        launch: Launch,
        sums: &GroupSums,
        program: &Program,
        arena: &Buffer,
    ) -> ([u64; 10], usize) {
        let (place, first) = (sums.field.0, self.starts[launch.0]);
        let (length, teams) =
            (program.member_length(program.array(place)), self.starts[launch.0 + 1] - first);
        let (values, results) = (
            arena.reals(place.precision, place.offset, sums.members * length),
            self.results.at(first * WORDS, teams * WORDS),
        );
        let [length, rows, levels, groups, shares] =
            [length, sums.rows, sums.levels, sums.groups(), teams_per_sum(sums)].map(|size| size as u64);
        (
            [
                values.start,
                values.are_single,
                results,
                length,
                place.rows.into(),
                rows,
                place.levels.into(),
                levels,
                groups,
                shares,
            ],
            teams,
        )
    }

    /// Waits for the stream. `of_teams` is room.
    pub fn collect(
        &self,
        program: &Program,
        stream: &Stream,
        of_teams: &mut Vec<WindowSum>,
        all: &mut [WindowSum],
    ) -> Outcome {
        of_teams.resize(self.starts[self.starts.len() - 1], WindowSum::default());
        stream.download(&self.results, 0, of_teams)?;
        for (task, &start) in program.tasks.iter().zip(&self.starts) {
            let Work::Sums(sums) = &task.work else { continue };
            for (sum, shares) in all[sums.first..][..sums.count()]
                .iter_mut()
                .zip(of_teams[start..].chunks(teams_per_sum(sums)))
            {
                *sum = shares.iter().copied().fold(WindowSum::default(), WindowSum::merged);
            }
        }
        Ok(())
    }
}
