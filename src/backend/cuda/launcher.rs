//! Launches kernels on one stream.

use super::driver::{Buffer, Function, Grid, Outcome, Stream};
use super::kernels::{Frame, Kernels, Loaded};
use super::layout::{LANES, PIECE_BYTES};
use super::reductions::Reductions;
use super::resident::{LEDGER_HEAD, Resident};
use super::source::TEAMS_PER_TERM;
use super::walk::{Region, Walks};
use crate::backend::program::{Launch, Work};
use crate::backend::teams::Team;
use crate::backend::transfer::Transfer;
use crate::backend::workload::Workload;
use crate::kernel::{Candidate, GroupSums, Reduction};
use crate::numerics::{ExactSum, WindowSum};

/// The launches are sound because the checker has passed each kernel, its arguments were listed with its
/// parameters, and the plan's rows are those that the arena was sized for.
#[derive(Clone, Copy)]
pub struct Launcher<'a> {
    pub kernels: &'a Kernels,
    pub workload: &'a Workload,
    pub resident: &'a Resident,
    pub stream: &'a Stream,
}

impl Launcher<'_> {
    /// A launch that needs nothing from other ranks.
    pub fn whole(self, launch: Launch) -> Outcome {
        match &self.workload.program.tasks[launch.0].work {
            Work::Stage(..) => {
                Region::BOTH.into_iter().try_for_each(|region| self.tiles(launch, region))?;
                Region::BOTH.into_iter().try_for_each(|region| self.rim(launch, region))
            }
            Work::Column(..) | Work::Point(..) => self.rows(launch),
            Work::Sums(sums) => self.sums(launch, sums),
            Work::Reduction(reduction) => self.reduce(launch, reduction),
            &Work::Sorting(sorting) => self.kernels.sorter.sort(
                sorting,
                self.workload.enrolled.get(),
                &self.resident.arena,
                self.stream,
            ),
            Work::Exchange(_) => Ok(()),
        }
    }

    fn rows(self, launch: Launch) -> Outcome {
        let Some(loaded) = &self.kernels.loaded[launch.0] else { return Ok(()) };
        let (program, rows) = (&self.workload.program, self.kernels.teams[loaded.team].size);
        let (over, teams_per_row, depth, bytes) = match loaded.frame {
            Frame::Column { cut, over } => (over, 1, cut.depth, cut.bytes),
            Frame::Point { over } => (over, program.tasks[launch.0].usage.levels.div_ceil(LANES), 1, 0),
            Frame::Stage { .. } => unreachable!("a stage runs over tiles"),
        };
        let teams = self.workload.rows_in_use(over).div_ceil(rows) * teams_per_row;
        let grid = Grid { teams, threads: [LANES, rows, depth], shared_bytes: rows * bytes };
        self.start(
            loaded.main,
            grid,
            &[pair([program.shape.rows(over), self.workload.rows_in_use(over)])],
            loaded,
        )
    }

    fn sums(self, launch: Launch, sums: &GroupSums) -> Outcome {
        let (arguments, teams) =
            self.resident.group_sums.launch(launch, sums, &self.workload.program, &self.resident.arena);
        let team = Grid::covering(1);
        let grid = Grid { teams, shared_bytes: team.threads[0] * size_of::<WindowSum>(), ..team };
        // SAFETY: the addresses were checked against the arena and the results.
        unsafe { self.stream.launch(self.kernels.sums, grid, &arguments, &[]) }
    }

    /// A stage, its shared memory and its walks through a region.
    fn stage(&self, launch: Launch, region: Region) -> Option<(&Loaded, usize, &Walks)> {
        let loaded = self.kernels.loaded[launch.0].as_ref()?;
        let Frame::Stage { shared_bytes, tour } = loaded.frame else { return None };
        Some((loaded, shared_bytes, &self.kernels.tours[tour].regions[region as usize]))
    }

    /// Nothing, unless the launch is a stage.
    pub fn tiles(self, launch: Launch, region: Region) -> Outcome {
        let Some((loaded, shared_bytes, walks)) = self.stage(launch, region) else { return Ok(()) };
        let chunks = self.workload.program.tasks[launch.0].usage.levels.div_ceil(LANES);
        let threads = [Team::WARP * self.kernels.tile.elements, 1, 1];
        let grid = Grid { teams: walks.tiles.div_ceil(walks.length) * chunks, threads, shared_bytes };
        self.start(loaded.main, grid, &[walks.tables.address, pair([walks.tiles, walks.length])], loaded)
    }

    pub fn rim(self, launch: Launch, region: Region) -> Outcome {
        let Some((loaded @ &Loaded { rim: Some(rim), .. }, _, walks)) = self.stage(launch, region) else {
            return Ok(());
        };
        let program = &self.workload.program;
        let usage = &program.tasks[launch.0].usage;
        let level = Grid::covering(walks.rim_nodes * LANES * program.shape.precision.bytes() / PIECE_BYTES);
        let teams = level.teams * usage.levels.div_ceil(LANES) * usage.members;
        self.start(rim, Grid { teams, ..level }, &[walks.rim.address, walks.rim_nodes as u64], loaded)
    }

    /// `own` are the frame's parameters.
    fn start(self, function: Function, grid: Grid, own: &[u64], loaded: &Loaded) -> Outcome {
        // SAFETY: see the type's comment. The tiles were sized to fit in shared memory.
        unsafe { self.stream.launch(function, grid, &self.resident.plan, &[own, &loaded.arguments]) }
    }

    fn reduce(self, launch: Launch, reduction: &Reduction) -> Outcome {
        let Reductions { terms, results, .. } = &self.resident.reductions;
        let terms = terms[launch.0].as_ref().expect("a reduction has terms").address;
        self.stream.clear(results, reduction.start.words..reduction.end.words)?;
        let team = Grid::covering(1);
        let shared_bytes = (team.threads[0] / Team::WARP * size_of::<Candidate>()).max(8 * ExactSum::WORDS);
        let grid = Grid { teams: reduction.terms.len() * TEAMS_PER_TERM, shared_bytes, ..team };
        // SAFETY: the terms' addresses were checked against the arena and the results.
        unsafe { self.stream.launch(self.kernels.reduce, grid, &self.resident.plan, &[&[terms]]) }
    }

    pub fn transfer(self, transfer: &Transfer, buffer: &Buffer, into_arena: bool) -> Outcome {
        let (arguments, threads) = self.resident.transfer(transfer, buffer, into_arena);
        // SAFETY: `Resident::transfer` checked the extents of the arena and the buffer.
        unsafe { self.stream.launch(self.kernels.transfer, Grid::covering(threads), &arguments, &[]) }
    }

    pub fn charge(self, account: usize) -> Outcome {
        let (grid, ledger) = (Grid { teams: 1, threads: [1; 3], shared_bytes: 0 }, &self.resident.ledger);
        // SAFETY: the ledger has a word for each account.
        unsafe {
            self.stream.launch(
                self.kernels.charge,
                grid,
                &ledger.at(0, LEDGER_HEAD + account + 1),
                &[&[account as u64]],
            )
        }
    }

    pub fn stamp(self, stamps: &Buffer, index: usize) -> Outcome {
        let grid = Grid { teams: 1, threads: [1; 3], shared_bytes: 0 };
        // SAFETY: the kernel writes the one word that `at` checked.
        unsafe { self.stream.launch(self.kernels.stamp, grid, &stamps.at(index, 1), &[]) }
    }
}

/// A `uint2`.
fn pair(numbers: [usize; 2]) -> u64 {
    bytemuck::cast(numbers.map(|number| number as u32))
}
