//! Sets a printed kernel into its frame of CUDA C.

use super::layout::{LANES, SCAN_GROUP};
use super::printer::{Printed, real_type};
use super::profiles::Profiles;
use super::tile_tables::TileExtent;
use crate::backend::program::{Task, Work};
use crate::kernel::line::{Derivative, PARTNERS};
use crate::kernel::{Code, Precision, Profile, Space, Type, Usage, Value};
use crate::numerics::ExactSum;
use crate::numerics::gll::{NP, POINTS};

/// A stage has a warp for each element of a tile.
pub const LARGEST_TILE: usize = 16;
/// Registers for a thread. A stage's fill a multiprocessor with the largest tile; column kernels do
/// best with many threads, unless their profiles crowd those out anyway.
const STAGE_REGISTERS: usize = 128;
/// Two teams share a multiprocessor in a stage of one field, which waits on memory, and in single precision with a few more.
const LIGHT_STAGE_REGISTERS: usize = 64;
const MOST_SLIM_FIELDS: usize = 4;
/// A point kernel takes these beyond what it holds for all tracers, so that all of one tracer's loads are under way together.
const POINT_REGISTERS: usize = 48;
/// For a small column kernel and for a large one.
const COLUMN_REGISTERS: [usize; 2] = [48, 64];
const SINGLE_COLUMN_REGISTERS: [usize; 2] = [32, 40];
/// A column kernel whose sweeps carry this many values spends its time on them.
const MANY_TOTALS: usize = 6;
/// The teams that share each term of a reduction.
pub const TEAMS_PER_TERM: usize = 64;

const STAGE_FRAME: &str = concat!(
    include_str!("tile.cu"),
    include_str!("element.cu"),
    include_str!("node.cu"),
    include_str!("stage.cu")
);

/// A translation unit, and the registers that a thread of it may use.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub text: String,
    pub registers: usize,
}

/// The teams of so many bytes that a multiprocessor holds, if one alone may have `room`.
pub fn teams_in_shared_memory(bytes: usize, room: usize) -> usize {
    /// What CUDA keeps for each team.
    const RESERVED: usize = 1 << 10;
    (room + RESERVED) / (bytes + RESERVED)
}

/// What a stage's team takes.
pub struct StageCut {
    /// The tracers whose fields are in shared memory at once.
    ring: usize,
    /// The size of `Scratch` in tile.cu.
    pub bytes: usize,
}

impl StageCut {
    /// It has a ring of three if that leaves room for as many teams as the registers do.
    pub fn new(
        printed: &Printed,
        usage: &Usage,
        tile: TileExtent,
        precision: Precision,
        room: usize,
    ) -> Self {
        let (inputs, sets) = (&printed.inputs, usage.members.clamp(1, 2));
        let common = inputs.common.len() * tile.nodes + 1;
        let parts = sets * usage.parts * (POINTS * tile.elements + 1 + tile.arrivals()) + 1;
        let metric = (sets * inputs.metric_terms(inputs.metrics.len()) * tile.elements + 1) * POINTS;
        let with_ring = |ring: usize| {
            let tracers = ring * (inputs.of_tracer.len() * tile.nodes + inputs.cells.len() * tile.cells) + 1;
            let reals = (common + tracers + parts) * LANES + metric;
            Self { ring, bytes: reals * precision.bytes() + 3 * tile.table_bytes(precision) }
        };
        let longest = with_ring(usage.members.clamp(1, 3));
        if teams_in_shared_memory(longest.bytes, room) >= LARGEST_TILE / tile.elements {
            longest
        } else {
            with_ring(sets)
        }
    }
}

/// The 32-bit words that a kernel works out before its loop over tracers, and uses inside.
fn held_words(code: &Code) -> usize {
    let (inside, before): (Vec<_>, Vec<_>) = code.sites().into_iter().partition(|site| site.is_per_tracer());
    let is_used = |value: &Value| inside.iter().any(|site| site.instruction.operands.contains(value));
    let held = before.iter().filter_map(|site| site.instruction.result).filter(is_used);
    held.map(|value| if code.types[value.0] == Type::Real { code.precision.bytes() / 4 } else { 1 }).sum()
}

/// What one column takes of a team.
#[derive(Clone, Copy)]
pub struct ColumnCut {
    /// Chunks of levels that have threads of their own.
    pub depth: usize,
    /// Reals of shared memory, and their bytes.
    length: usize,
    pub bytes: usize,
    /// Whether its time goes on sweeps, in which only one thread of each column works.
    pub mostly_sweeps: bool,
}

impl ColumnCut {
    pub fn new(printed: &Printed, usage: &Usage, precision: Precision) -> Self {
        let Profiles { ref shared, depth, is_large, .. } = printed.profiles;
        let used = shared.len() * Profile::length(usage.profile_levels) + printed.totals;
        // An odd multiple of 8, with room for the skew of `COLUMN_SCRATCH` in column.cu.
        let length = ((used + 7).div_ceil(8) | 1) * 8;
        Self {
            depth,
            length,
            bytes: length * precision.bytes(),
            mostly_sweeps: !is_large && printed.totals >= MANY_TOTALS,
        }
    }

    pub fn threads(&self) -> usize {
        LANES * self.depth
    }
}

/// Macros and their values.
type Definitions = Vec<(&'static str, String)>;

/// A frame after the prelude, and after the definitions that fill it in.
fn unit(name: &str, precision: Precision, definitions: Definitions, frame: &str) -> String {
    let real = real_type(precision);
    let definitions: String =
        definitions.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let (prelude, ptx) = (include_str!("prelude.cu"), include_str!("ptx.cu"));
    format!("// {name}\ntypedef {real} real;\n{definitions}{prelude}{ptx}{frame}")
}

pub fn service() -> Source {
    let definitions = vec![
        ("SUM_DIGITS", (ExactSum::WORDS - 1).to_string()),
        ("TEAMS_PER_TERM", TEAMS_PER_TERM.to_string()),
        ("SCAN_GROUP", SCAN_GROUP.to_string()),
    ];
    let frame = concat!(include_str!("service.cu"), include_str!("reduce.cu"), include_str!("sort.cu"));
    Source { text: unit("service", Precision::Double, definitions, frame), registers: 64 }
}

/// The text depends on the mesh only through the extent of its tiles, and not on the rank.
pub fn of(task: &Task, printed: &Printed, tile: TileExtent, precision: Precision, room: usize) -> Source {
    let usage = &task.usage;
    let (mut definitions, frame, registers) = match task.work {
        Work::Stage(..) => {
            let is_light = printed.prelude.is_none() && printed.inputs.common.len() <= 1;
            let fields = printed.inputs.common.len() + printed.inputs.of_tracer.len();
            let is_slim = precision == Precision::Single && fields <= MOST_SLIM_FIELDS;
            let registers = if is_light || is_slim { LIGHT_STAGE_REGISTERS } else { STAGE_REGISTERS };
            (stage_definitions(printed, usage, tile, precision, room), STAGE_FRAME, registers)
        }
        Work::Point(ref code, _) => {
            let registers = match code.space() {
                // It holds the nodes and the weights of a whole element, and has many gathers under way.
                Space::Roster(_) => STAGE_REGISTERS,
                _ => (POINT_REGISTERS + held_words(code)).next_multiple_of(8).min(STAGE_REGISTERS),
            };
            let definitions =
                vec![("LEVELS", usage.levels.to_string()), ("POINT_BODY", statements(&printed.body))];
            (definitions, include_str!("point.cu"), registers)
        }
        _ => {
            let registers =
                if precision == Precision::Single { SINGLE_COLUMN_REGISTERS } else { COLUMN_REGISTERS };
            let registers = registers[usize::from(printed.profiles.is_large)];
            (column_definitions(printed, usage, precision), include_str!("column.cu"), registers)
        }
    };
    // The shortest decimal that Rust prints parses back to the same double.
    let literals = printed.literals.iter().map(|&bits| format!("{:e}, ", f64::from_bits(bits)));
    definitions.extend([
        ("LITERALS", literals.collect()),
        ("PARAMETERS", printed.parameters.iter().map(|parameter| format!(", {parameter}")).collect()),
        ("MEMBERS", format!("{}u", usage.members)),
        ("COMMON_INPUTS(X)", applied(&printed.inputs.common)),
        ("TRACER_INPUTS(X)", applied(&printed.inputs.of_tracer)),
    ]);
    Source { text: unit(task.name, precision, definitions, frame), registers }
}

fn stage_definitions(
    printed: &Printed,
    usage: &Usage,
    tile: TileExtent,
    precision: Precision,
    room: usize,
) -> Definitions {
    let (inputs, cut) = (&printed.inputs, StageCut::new(printed, usage, tile, precision, room));
    let row = |i: usize| {
        PARTNERS
            .map(|partner| format!("{:e}", Derivative::Strong.matrix(precision)[i][i ^ partner]))
            .join(", ")
    };
    let rows: String = (0..NP).map(|i| format!("{{{}}}, ", row(i))).collect();
    let metric = |(index, (address, terms)): (usize, &(String, usize))| {
        format!("X({}, {terms}, {address}) ", inputs.metric_terms(index))
    };
    vec![
        ("CHUNKS", usage.levels.div_ceil(LANES).to_string()),
        ("PARTS", usage.parts.to_string()),
        ("RING", cut.ring.to_string()),
        ("DERIVATIVE_ROW_VALUES", format!("{{{rows}}}")),
        ("COMMON_FIELDS", inputs.common.len().to_string()),
        ("TRACER_FIELDS", inputs.of_tracer.len().to_string()),
        ("CELL_FIELDS", inputs.cells.len().to_string()),
        ("NODE_FIELDS", inputs.of_node.len().to_string()),
        ("CELL_INPUTS(X)", applied(&inputs.cells)),
        ("NODE_INPUTS(X)", applied(&inputs.of_node)),
        ("RESULT_FIELDS", printed.node_results.len().to_string()),
        ("NODE_RESULTS(X)", applied(&printed.node_results)),
        ("METRIC_TERMS", inputs.metric_terms(inputs.metrics.len()).to_string()),
        ("METRICS(X)", inputs.metrics.iter().enumerate().map(metric).collect()),
        ("TILE", tile.elements.to_string()),
        ("NODES", tile.nodes.to_string()),
        ("CELLS", tile.cells.to_string()),
        ("DEPARTURES", tile.departures.to_string()),
        ("ARRIVALS", tile.arrivals().to_string()),
        ("NEIGHBOURS", tile.neighbours.to_string()),
        ("SCRATCH_BYTES", cut.bytes.to_string()),
        ("ELEMENT_PRELUDE", statements(printed.prelude.as_deref().unwrap_or_default())),
        ("ELEMENT_BODY", statements(&printed.body)),
        ("NODE_BODY", statements(&printed.node_body)),
    ]
}

fn column_definitions(printed: &Printed, usage: &Usage, precision: Precision) -> Definitions {
    let (cut, profiles) = (ColumnCut::new(printed, usage, precision), &printed.profiles);
    vec![
        ("LEVELS", usage.levels.to_string()),
        ("IS_LARGE", profiles.is_large.to_string()),
        ("HELD_PROFILES", profiles.held.len().to_string()),
        ("ROUNDS", profiles.rounds.to_string()),
        ("GHOSTS", profiles.ghosts.to_string()),
        ("DEPTH", cut.depth.to_string()),
        ("MARGIN", Profile::MARGIN.to_string()),
        ("PROFILES", profiles.shared.len().to_string()),
        ("PROFILE_LENGTH", Profile::length(usage.profile_levels).to_string()),
        ("COLUMN_LENGTH", cut.length.to_string()),
        ("COLUMN_BODY", statements(&printed.body)),
    ]
}

/// A macro's value, a statement to a line.
fn statements(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\\\n  {line}")).collect()
}

/// A macro `X` applied to each number and address.
fn applied(addresses: &[String]) -> String {
    addresses.iter().enumerate().map(|(number, address)| format!("X({number}, {address}) ")).collect()
}
