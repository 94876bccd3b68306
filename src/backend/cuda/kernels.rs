//! A program's kernels, compiled and loaded, with their teams.

use std::ops::Range;

use super::driver::{Function, Grid, Memory, Module, Outcome, Stream, failure};
use super::resident::Resident;
use super::source::{self, ColumnCut, Source};
use super::tile_lists::TileExtent;
use super::{Gpu, LANES, compiler};
use crate::backend::layout::Layout;
use crate::backend::settings::Execution;
use crate::backend::transfer::Transfer;
use crate::backend::{Field, Kernel, Launch, Program, Team};
use crate::error::Result;
use crate::parallel::Communicator;

/// No CUDA device takes a larger team.
const MOST_THREADS: usize = 1024;
/// The most chunks of levels that one team of a stage walks.
const LONGEST_SPAN: usize = 3;
/// A team walks several only if that leaves each multiprocessor this many teams.
const FEWEST_LONG_TEAMS: usize = 4;
/// A column kernel's default team has at most this many threads, and fits this many times in shared memory.
const COLUMN_TEAM_THREADS: usize = 192;
const RESIDENT_COLUMN_TEAMS: usize = 6;

/// The distinct sources of a program, the service kernels first, and each kernel's among them.
fn sources(program: &Program, tile: TileExtent) -> (Vec<Source>, Vec<usize>) {
    let mut sources = vec![source::service()];
    let mut index_of = |source: Source| {
        sources.iter().position(|known| *known == source).unwrap_or_else(|| {
            sources.push(source);
            sources.len() - 1
        })
    };
    let indices =
        program.kernels.iter().map(|kernel| index_of(source::of(kernel, &program.arrays, tile))).collect();
    (sources, indices)
}

/// Compiles a program's kernels for a compute capability, which needs NVRTC but no GPU, and
/// counts the distinct ones.
pub fn compile_only(program: &Program, capability: u32, cache: Option<&std::path::Path>) -> Result<usize> {
    Ok(compiler::compile_all(&sources(program, TileExtent::TYPICAL).0, capability, cache)?.len())
}

/// Collective. The root compiles for all ranks whose GPUs are of its kind.
pub fn compile(
    program: &Program,
    tile: TileExtent,
    gpu: &Gpu,
    execution: &Execution,
    ranks: &Communicator,
) -> Result<Compiled> {
    let (sources, indices) = sources(program, tile);
    let cache = compiler::cache_folder(execution.kernel_cache.as_deref());
    let compile = || compiler::compile_all(&sources, gpu.capability, cache.as_deref());
    let (capability, binaries) = ranks.on_root(|| Ok((gpu.capability, compile()?)))?;
    Ok(Compiled { binaries: if capability == gpu.capability { binaries } else { compile()? }, indices, tile })
}

pub struct Compiled {
    binaries: Vec<Vec<u8>>,
    indices: Vec<usize>,
    tile: TileExtent,
}

struct Loaded {
    /// `tiles` or `columns`.
    main: Function,
    rim: Option<Function>,
    arguments: Vec<u64>,
    team: usize,
}

pub struct Kernels {
    pub teams: Vec<Team>,
    tile: TileExtent,
    multiprocessors: usize,
    loaded: Vec<Loaded>,
    transfer: Function,
    hash: Function,
    stamp: Function,
    _modules: Vec<Module>,
}

impl Kernels {
    pub fn load(compiled: &Compiled, layout: &Layout, resident: &Resident, gpu: &Gpu) -> Result<Self> {
        let modules: Vec<_> = compiled
            .binaries
            .iter()
            .map(|cubin| Module::load(cubin))
            .collect::<Outcome<_>>()
            .map_err(failure)?;
        let function =
            |module: usize, name| modules[module].function(name, gpu.shared_bytes_per_team).map_err(failure);
        let (mut teams, mut loaded) = (Vec::<Team>::new(), Vec::new());
        for (kernel, &module) in layout.program.kernels.iter().zip(&compiled.indices) {
            let recording = &kernel.recording;
            let main = function(module, if kernel.is_stage() { "tiles" } else { "columns" })?;
            let own = team_for(kernel, main, compiled.tile, gpu)?;
            let team = teams.iter().position(|team| team.kernel == kernel.name).unwrap_or_else(|| {
                teams.push(own.clone());
                teams.len() - 1
            });
            if own.limit < teams[team].limit {
                teams[team] = own;
            }
            let arrays = recording
                .arrays
                .iter()
                .map(|&array| resident.arena.at(layout.program.arrays[array].offset, 0));
            let arguments = arrays.chain(recording.givens.iter().map(|value| value.to_bits())).collect();
            let rim = (recording.parts > 0).then(|| function(module, "rim")).transpose()?;
            loaded.push(Loaded { main, rim, arguments, team });
        }
        let (transfer, hash, stamp) = (function(0, "transfer")?, function(0, "hash")?, function(0, "stamp")?);
        Ok(Self {
            teams,
            tile: compiled.tile,
            multiprocessors: gpu.multiprocessors,
            loaded,
            transfer,
            hash,
            stamp,
            _modules: modules,
        })
    }
}

/// A compiled kernel's limit and its default team.
fn team_for(kernel: &Kernel, function: Function, tile: TileExtent, gpu: &Gpu) -> Result<Team> {
    let (registers, shared) = (function.registers, gpu.shared_bytes_per_team);
    let by_threads = match function.most_threads {
        MOST_THREADS => format!("CUDA's {MOST_THREADS} threads a team"),
        _ => format!("its {registers} registers a thread"),
    };
    let (size, least, limit, cause) = if kernel.is_stage() {
        let warp_each = Team::WARP * tile.elements;
        (warp_each, warp_each, function.most_threads, by_threads)
    } else {
        let cut = ColumnCut::new(&kernel.recording);
        let (threads_allow, memory_allows) = (function.most_threads / cut.threads(), shared / cut.bytes());
        let size = (COLUMN_TEAM_THREADS / cut.threads())
            .min(shared / RESIDENT_COLUMN_TEAMS / cut.bytes())
            .min(threads_allow)
            .max(1);
        let by_memory = format!("shared memory ({} bytes a column, of {shared} for a team)", cut.bytes());
        match threads_allow <= memory_allows {
            true => (size, 1, threads_allow, by_threads),
            false => (size, 1, memory_allows, by_memory),
        }
    };
    let team = Team { kernel: kernel.name, is_stage: kernel.is_stage(), size, least, limit, cause };
    team.check(size).map(|()| team)
}

/// Launches kernels on one stream.
///
/// The launches are sound because recording checked each kernel's handles, its arguments were
/// listed with its parameters, and the plan's rows are those that the arena was sized for.
#[derive(Clone, Copy)]
pub struct Launcher<'a> {
    pub kernels: &'a Kernels,
    pub layout: &'a Layout,
    pub resident: &'a Resident,
    pub stream: &'a Stream,
}

impl Launcher<'_> {
    /// A kernel that needs nothing from other ranks.
    pub fn whole(self, launch: Launch) -> Outcome {
        if self.layout.program.kernels[launch.0].is_stage() {
            self.tiles(launch, 0..self.layout.plan.tiling.tiles.len())?;
            return self.rim(launch);
        }
        let (loaded, cut) = (
            &self.kernels.loaded[launch.0],
            ColumnCut::new(&self.layout.program.kernels[launch.0].recording),
        );
        let columns = self.kernels.teams[loaded.team].size;
        let teams = self.layout.program.shape.nodes.div_ceil(columns);
        self.start(
            loaded.main,
            Grid { teams, threads: [LANES, columns, cut.depth], shared_bytes: columns * cut.bytes() },
            [0; 2],
            loaded,
        )
    }

    pub fn tiles(self, launch: Launch, tiles: Range<usize>) -> Outcome {
        let (loaded, recording) =
            (&self.kernels.loaded[launch.0], &self.layout.program.kernels[launch.0].recording);
        // A team that walks several chunks hides the loads of all but the first, but teams must stay many.
        let chunks = recording.levels.div_ceil(LANES);
        let span = (tiles.len() * chunks / (FEWEST_LONG_TEAMS * self.kernels.multiprocessors))
            .clamp(1, LONGEST_SPAN);
        let grid = Grid {
            teams: tiles.len() * chunks.div_ceil(span),
            threads: [Team::WARP * self.kernels.tile.elements, 1, 1],
            shared_bytes: source::stage_bytes(recording, self.kernels.tile),
        };
        self.start(loaded.main, grid, [tiles.start, span], loaded)
    }

    pub fn rim(self, launch: Launch) -> Outcome {
        let (loaded, recording) =
            (&self.kernels.loaded[launch.0], &self.layout.program.kernels[launch.0].recording);
        let Some(rim) = loaded.rim else { return Ok(()) };
        let nodes = Grid::covering(self.layout.plan.tiling.rim_nodes() * LANES);
        let teams = nodes.teams * recording.levels.div_ceil(LANES) * recording.members;
        self.start(rim, Grid { teams, ..nodes }, [0; 2], loaded)
    }

    fn start(
        self,
        function: Function,
        grid: Grid,
        first_tile_and_span: [usize; 2],
        loaded: &Loaded,
    ) -> Outcome {
        let pair = bytemuck::cast(first_tile_and_span.map(|number| number as u32));
        // SAFETY: see the type's comment. The tiles were sized to fit in shared memory.
        unsafe { self.stream.launch(function, grid, &self.resident.plan, &[&[pair], &loaded.arguments]) }
    }

    pub fn transfer(self, transfer: &Transfer, buffer: &Memory, into_arena: bool) -> Outcome {
        let (arguments, threads) = self.resident.transfer(self.layout, transfer, buffer, into_arena);
        // SAFETY: `Resident::transfer` checked the extents of the arena and the buffer.
        unsafe { self.stream.launch(self.kernels.transfer, Grid::covering(threads), &arguments, &[]) }
    }

    /// Adds a field's hash to the first word of `total`.
    pub fn hash(self, field: Field, salt: u64, total: &Memory) -> Outcome {
        let shape = &self.layout.program.shape;
        let arguments =
            [self.resident.arena.at(field.0.offset, 0), shape.levels as u64, salt, total.at(0, 1)];
        // SAFETY: the device checked the field.
        unsafe {
            self.stream.launch(
                self.kernels.hash,
                Grid::covering(shape.nodes * LANES),
                &self.resident.plan,
                &[&arguments],
            )
        }
    }

    pub fn stamp(self, stamps: &Memory, index: usize) -> Outcome {
        let grid = Grid { teams: 1, threads: [1; 3], shared_bytes: 0 };
        // SAFETY: the kernel writes the one word that `at` checked.
        unsafe { self.stream.launch(self.kernels.stamp, grid, &stamps.at(index, 1), &[]) }
    }
}
