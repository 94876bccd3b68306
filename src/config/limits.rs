//! The largest inputs that a config may ask for, all well above real use.

/// Bytes in a level table or a namelist, also with its repeat counts written out.
pub const FILE_BYTES: usize = 1 << 20;
pub const LEVELS: usize = 1024;
pub const TRACERS: usize = 1000;
/// Elements along a cube edge.
pub const CUBE_NE: usize = 4096;
/// Divisions of an icosahedron's edge.
pub const ICOSAHEDRON_NE: usize = 1024;
/// Elements along a side of the plane.
pub const PLANE_NE: usize = 10_000;
pub const THREADS: usize = 1024;
/// Steps in a longer step, or substeps in a step.
pub const SUBSTEPS: usize = 10_000;
/// Points along an axis of an output grid.
pub const GRID_POINTS: usize = 32_768;
pub const STATIONS: usize = 10_000;
/// Variables in a history stream.
pub const VARIABLES: usize = TRACERS + 50;
/// History streams, as in HOMME.
pub const STREAMS: usize = 5;
/// Rings of elements round each element.
pub const HALO: usize = 16;
pub const TRAJECTORY_SUBSTEPS: usize = 100;
/// Characters in a formula, and parentheses within one another.
pub const FORMULA_LENGTH: usize = 2000;
pub const FORMULA_NESTING: usize = 50;
/// The different numbers, names and operations of all formulas together.
pub const FORMULA_TERMS: usize = 4096;
pub const DEFINITIONS: usize = 500;
/// Characters in the name of one.
pub const DEFINED_NAME: usize = 32;
pub const DATA_FILES: usize = 1000;
pub const PARCELS: usize = 100_000_000;
pub const PARCEL_FILE_BYTES: u64 = 4 << 30;
