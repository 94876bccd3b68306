//! How the work is laid out on the hardware. Nothing here changes a bit of the result.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::key::{Key, keys};
use crate::config::namelist::literal;
use crate::config::{Complaint, Reader, excerpt};

keys! {
    Control, Execution;

    /// CPU threads of each rank. -1 takes all that the rank may use.
    nthreads: Integer(-1, THREADS), "-1", "";
}

keys! {
    Isobar, Execution;

    /// `cpu`, `gpu`, or `auto` for a GPU if there is one.
    device: Word, "auto", "";
    /// The CPU's vectors: `auto`; a width of 1, 2, 4 or 8; or `avx2`, `avx512`, `neon` or `portable`.
    simd: Word, "auto", "";
    /// Threads of an element-kernel team. 0 is the backend's choice.
    team_size: Integer(0, 1 << 20), "0", "";
    /// Tiles that an element-kernel team walks in turn. 0 is the backend's choice.
    team_tiles: Integer(0, 1 << 20), "0", "";
    /// Columns of a column-kernel team, and rows of a point kernel's. 0 is the backend's choice.
    team_columns: Integer(0, 1 << 20), "0", "";
    /// Elements in a tile, on CPU and GPU. 0 is the backend's choice.
    tile_size: Integer(0, 1 << 20), "0", "";
    /// Team sizes of single kernels, each as `'name=size'`.
    kernel_teams [List(256)]: Text, "", "";
    /// Whether MPI is handed GPU buffers: `true`, `false`, or `auto` to ask the library.
    gpu_aware_mpi: Word, "auto", "";
    /// Profiles computation, communication and waiting along the critical path.
    profile: Logical, ".false.", "";
    /// Makes the model wait for each record and checkpoint, which saves the memory of their snapshots.
    wait_for_output: Logical, ".false.", "";
    /// After so long without an answer from a rank, the job names it and ends. 0 is never.
    stall_seconds: Integer(0, 1 << 30), "600", "s";
    /// The folder of compiled GPU kernels. Unset is the user's cache folder.
    kernel_cache: Text, "", "";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub device: DeviceChoice,
    pub threads: Threads,
    pub simd: SimdChoice,
    /// Threads of an element-kernel team. `None`, here and below, is the backend's choice.
    pub team_size: Option<usize>,
    /// Tiles that it walks in turn.
    pub team_tiles: Option<usize>,
    /// Columns of a column or point kernel's team.
    pub team_columns: Option<usize>,
    /// Elements in a tile.
    pub tile_size: Option<usize>,
    /// Team sizes of single kernels, each name once. The backend checks the names.
    pub kernel_teams: Vec<(String, usize)>,
    pub gpu_aware_mpi: GpuAwareMpi,
    pub profile: bool,
    pub wait_for_output: bool,
    /// How long a rank may be silent.
    pub stall: Option<Duration>,
    /// Whether a lone rank sends itself the messages of a border, to time them.
    pub has_border_to_itself: bool,
    /// The folder of compiled kernels.
    pub kernel_cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceChoice {
    #[default]
    Auto,
    Cpu,
    Gpu,
}

/// CPU threads of one rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Threads {
    /// At least 1.
    Count(usize),
    /// All that the rank may use.
    All,
}

impl Default for Threads {
    fn default() -> Self {
        Self::Count(1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SimdChoice {
    #[default]
    Auto,
    /// 1, 2, 4 or 8 lanes: the CPU's own if it has them, portable ones otherwise.
    Width(usize),
    Avx2,
    Avx512,
    Neon,
    Portable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GpuAwareMpi {
    #[default]
    Auto,
    On,
    Off,
}

const DEVICES: &[(&str, DeviceChoice)] =
    &[("auto", DeviceChoice::Auto), ("cpu", DeviceChoice::Cpu), ("gpu", DeviceChoice::Gpu)];

const VECTORS: &[(&str, SimdChoice)] = &[
    ("auto", SimdChoice::Auto),
    ("1", SimdChoice::Width(1)),
    ("2", SimdChoice::Width(2)),
    ("4", SimdChoice::Width(4)),
    ("8", SimdChoice::Width(8)),
    ("avx2", SimdChoice::Avx2),
    ("avx512", SimdChoice::Avx512),
    ("neon", SimdChoice::Neon),
    ("portable", SimdChoice::Portable),
];

const AWARENESS: &[(&str, GpuAwareMpi)] =
    &[("auto", GpuAwareMpi::Auto), ("true", GpuAwareMpi::On), ("false", GpuAwareMpi::Off)];

pub fn read_execution(reader: &mut Reader) -> Execution {
    let [team_size, team_tiles, team_columns, tile_size] =
        [Key::team_size, Key::team_tiles, Key::team_columns, Key::tile_size]
            .map(|key| Some(reader.get(key)).filter(|&size| size > 0));
    let gpu_aware_mpi = match literal::logical(&reader.get::<String>(Key::gpu_aware_mpi)) {
        Some(true) => GpuAwareMpi::On,
        Some(false) => GpuAwareMpi::Off,
        None => reader.choice(Key::gpu_aware_mpi, AWARENESS),
    };
    let threads: i64 = reader.get(Key::nthreads);
    if threads == 0 {
        reader.refuse(Key::nthreads, "nthreads must be 1 or more, or -1 for all");
    }
    Execution {
        device: reader.choice(Key::device, DEVICES),
        threads: usize::try_from(threads).map_or(Threads::All, Threads::Count),
        simd: reader.choice(Key::simd, VECTORS),
        team_size,
        team_tiles,
        team_columns,
        tile_size,
        kernel_teams: kernel_teams(reader),
        gpu_aware_mpi,
        profile: reader.get(Key::profile),
        wait_for_output: reader.get(Key::wait_for_output),
        stall: Some(Duration::from_secs(reader.get(Key::stall_seconds))).filter(|limit| !limit.is_zero()),
        has_border_to_itself: false,
        kernel_cache: reader.text(Key::kernel_cache).map(PathBuf::from),
    }
}

/// The last size given for a kernel counts.
fn kernel_teams(reader: &mut Reader) -> Vec<(String, usize)> {
    let mut teams = BTreeMap::new();
    for item in reader.texts(Key::kernel_teams) {
        let team = item
            .split_once('=')
            .and_then(|(name, size)| Some((name.trim(), size.trim().parse::<u32>().ok()?)));
        match team.filter(|&(name, size)| !name.is_empty() && size > 0) {
            Some((name, size)) => _ = teams.insert(name.to_owned(), size as usize),
            None => {
                let message =
                    format!("`{}` in kernel_teams is not a kernel and its team size", excerpt(&item));
                reader.refuse_item(
                    Key::kernel_teams,
                    &item,
                    Complaint::new(message, "write 'name=size', with a size above 0"),
                );
            }
        }
    }
    teams.into_iter().collect()
}
