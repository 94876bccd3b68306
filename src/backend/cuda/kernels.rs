//! A program's kernels, compiled and loaded, with their teams.

use super::compiler::Target;
use super::driver::{Function, Module, Outcome, Stream, failure};
use super::layout::LANES;
use super::library::starts_kernels_early;
use super::printer::{Argument, Printed, index_in, print};
use super::resident::Resident;
use super::sort::Sorter;
use super::source::{self, ColumnCut, Source, StageCut};
use super::tile_tables::TileExtent;
use super::walk::{Region, Tour};
use super::{Gpu, compiler};
use crate::backend::Program;
use crate::backend::program::Task;
use crate::backend::settings::Execution;
use crate::backend::teams::Team;
use crate::backend::workload::Workload;
use crate::error::Result;
use crate::kernel::{Body, Precision, Space};
use crate::parallel::Communicator;

/// No CUDA device takes a larger team.
const MOST_THREADS: usize = 1024;
/// A column kernel's default team has at most this many threads, or twice as many if it mostly sweeps, and fits this many times in shared memory.
const COLUMN_TEAM_THREADS: usize = 192;
const RESIDENT_COLUMN_TEAMS: usize = 6;
const POINT_TEAM_ROWS: usize = 16;
const ROSTER_TEAM_ROWS: usize = 8;
/// Of a multiprocessor, on every GPU that CUDA 12 serves.
const REGISTERS: usize = 1 << 16;
/// A team's shared memory on an H100.
const TYPICAL_ROOM: usize = 227 << 10;

/// The distinct sources of a program, the service kernels first; and for each kernel, what was printed
/// and which of the sources it is in.
fn sources(program: &Program, tile: TileExtent, room: usize) -> (Vec<Source>, Vec<Option<(Printed, usize)>>) {
    let mut sources = vec![source::service()];
    let mut add = |task: &Task| {
        let code = task.code()?;
        let printed = print(code, &task.usage, &program.arrays);
        let source = source::of(task, &printed, tile, code.precision, room);
        Some((printed, index_in(&mut sources, source)))
    };
    let kernels = program.tasks.iter().map(&mut add).collect();
    (sources, kernels)
}

/// Compiles a program's kernels for a compute capability, which needs NVRTC but no GPU, and
/// counts the distinct ones.
pub fn compile_only(program: &Program, capability: u32, cache: Option<&std::path::Path>) -> Result<usize> {
    Ok(compiler::compile_all(
        &sources(program, TileExtent::TYPICAL, TYPICAL_ROOM).0,
        Target::Machine(capability),
        cache,
    )?
    .len())
}

/// Collective. The root compiles for all ranks whose GPUs are of its kind.
pub fn compile(
    program: &Program,
    tile: TileExtent,
    gpu: &Gpu,
    execution: &Execution,
    ranks: &Communicator,
) -> Result<Compiled> {
    let room = gpu.common_room(ranks);
    let (sources, kernels) = sources(program, tile, room);
    let cache = compiler::cache_folder(execution.kernel_cache.as_deref());
    let compile = || compiler::compile_all(&sources, gpu.target, cache.as_deref());
    let (target, binaries) = ranks.on_root(|| Ok((gpu.target, compile()?)))?;
    Ok(Compiled { binaries: if target == gpu.target { binaries } else { compile()? }, kernels, tile, room })
}

pub struct Compiled {
    binaries: Vec<Vec<u8>>,
    kernels: Vec<Option<(Printed, usize)>>,
    tile: TileExtent,
    /// The shared memory that the stages were made for.
    room: usize,
}

pub struct Loaded {
    /// `tiles`, `columns` or `points`.
    pub main: Function,
    pub rim: Option<Function>,
    pub arguments: Vec<u64>,
    pub team: usize,
    pub frame: Frame,
}

#[derive(Clone, Copy)]
pub enum Frame {
    Stage { shared_bytes: usize, tour: usize },
    Column { cut: ColumnCut, over: Space },
    Point { over: Space },
}

pub struct Kernels {
    pub teams: Vec<Team>,
    pub tile: TileExtent,
    pub tours: Vec<Tour>,
    /// For each launch that is a kernel.
    pub loaded: Vec<Option<Loaded>>,
    pub transfer: Function,
    pub reduce: Function,
    pub sums: Function,
    pub sorter: Sorter,
    pub stamp: Function,
    pub charge: Function,
    _modules: Vec<Module>,
}

impl Kernels {
    pub fn load(
        compiled: &Compiled,
        workload: &Workload,
        resident: &Resident,
        gpu: &Gpu,
        execution: &Execution,
        stream: &Stream,
    ) -> Result<Self> {
        let modules: Vec<_> = compiled
            .binaries
            .iter()
            .map(|cubin| Module::load(cubin))
            .collect::<Outcome<_>>()
            .map_err(failure)?;
        // The first module has the service kernels.
        let function = |module: usize, name| {
            let starts_early = module > 0 && starts_kernels_early(gpu.target);
            modules[module].function(name, gpu.shared_bytes_per_team, starts_early).map_err(failure)
        };
        let (mut teams, mut loaded, mut lengths) = (Vec::<Team>::new(), Vec::new(), Vec::new());
        let program = &workload.program;
        for (task, kernel) in program.tasks.iter().zip(&compiled.kernels) {
            let (Some((printed, module)), Some(code)) = (kernel, task.code()) else {
                loaded.push(None);
                continue;
            };
            let precision = code.precision;
            let (main, frame) = match code.body {
                Body::Stage { .. } => {
                    let main = function(*module, "tiles")?;
                    let shared_bytes =
                        StageCut::new(printed, &task.usage, compiled.tile, precision, compiled.room).bytes;
                    let resident =
                        resident_teams(main, Team::WARP * compiled.tile.elements, shared_bytes, gpu);
                    let length = |region: Region| {
                        region.walk_length(workload, &task.usage, execution.team_tiles, resident)
                    };
                    (
                        main,
                        Frame::Stage { shared_bytes, tour: index_in(&mut lengths, Region::BOTH.map(length)) },
                    )
                }
                Body::Column { over, .. } => (
                    function(*module, "columns")?,
                    Frame::Column { cut: ColumnCut::new(printed, &task.usage, precision), over },
                ),
                Body::Point { over, .. } => (function(*module, "points")?, Frame::Point { over }),
            };
            let own = team_for(task.name, frame, main, compiled.tile, gpu)?;
            let team = teams.iter().position(|team| team.kernel == task.name).unwrap_or_else(|| {
                teams.push(own.clone());
                teams.len() - 1
            });
            if own.limit < teams[team].limit {
                teams[team] = own;
            }
            // A narrower parameter takes the low bytes of its word.
            let word = |argument: &Argument| match *argument {
                Argument::Array(offset) => resident.arena.at(offset, 0),
                Argument::Setting(value) if precision == Precision::Single => (value as f32).to_bits().into(),
                Argument::Setting(value) => value.to_bits(),
                Argument::Count(count) => count as u64,
            };
            let rim = (task.usage.parts > 0).then(|| function(*module, "rim")).transpose()?;
            loaded.push(Some(Loaded {
                main,
                rim,
                arguments: printed.arguments.iter().map(word).collect(),
                team,
                frame,
            }));
        }
        let tours = lengths.into_iter().map(|lengths| Tour::new(workload, lengths, compiled.tile, stream));
        let tours = tours.collect::<Outcome<_>>().map_err(failure)?;
        let (transfer, reduce, stamp) =
            (function(0, "transfer")?, function(0, "reduce")?, function(0, "stamp")?);
        Ok(Self {
            teams,
            tile: compiled.tile,
            tours,
            loaded,
            transfer,
            reduce,
            stamp,
            sums: function(0, "sums")?,
            sorter: Sorter {
                count: function(0, "count_keys")?,
                scan: function(0, "scan_bins")?,
                fill: function(0, "fill_bins")?,
            },
            charge: function(0, "charge")?,
            _modules: modules,
        })
    }
}

/// The teams of a kernel that the GPU holds at once.
fn resident_teams(function: Function, threads: usize, shared_bytes: usize, gpu: &Gpu) -> usize {
    let by_registers = REGISTERS / (threads * function.registers.max(1).next_multiple_of(8));
    let by_memory = source::teams_in_shared_memory(shared_bytes, gpu.shared_bytes_per_team);
    gpu.multiprocessors * by_registers.min(by_memory).max(1)
}

/// A compiled kernel's limit and its default team.
fn team_for(
    kernel: &'static str,
    frame: Frame,
    function: Function,
    tile: TileExtent,
    gpu: &Gpu,
) -> Result<Team> {
    let (registers, shared) = (function.registers, gpu.shared_bytes_per_team);
    let by_threads = match function.most_threads {
        MOST_THREADS => format!("CUDA's {MOST_THREADS} threads a team"),
        _ => format!("its {registers} registers a thread"),
    };
    let (size, least, limit, cause) = match frame {
        Frame::Stage { .. } => {
            let warp_each = Team::WARP * tile.elements;
            (warp_each, warp_each, function.most_threads, by_threads)
        }
        Frame::Point { over } => {
            let limit = function.most_threads / LANES;
            let rows = if matches!(over, Space::Roster(_)) { ROSTER_TEAM_ROWS } else { POINT_TEAM_ROWS };
            (rows.min(limit), 1, limit, by_threads)
        }
        Frame::Column { cut, .. } => {
            let (threads_allow, memory_allows) = (function.most_threads / cut.threads(), shared / cut.bytes);
            let size = (if cut.mostly_sweeps { 2 } else { 1 } * COLUMN_TEAM_THREADS / cut.threads())
                .min(shared / RESIDENT_COLUMN_TEAMS / cut.bytes)
                .min(threads_allow)
                .max(1);
            let by_memory = format!("shared memory ({} bytes a column, of {shared} for a team)", cut.bytes);
            match threads_allow <= memory_allows {
                true => (size, 1, threads_allow, by_threads),
                false => (size, 1, memory_allows, by_memory),
            }
        }
    };
    let team = Team { kernel, is_stage: matches!(frame, Frame::Stage { .. }), size, least, limit, cause };
    team.check(size).map(|()| team)
}
