//! What the streams will be, worked out without the mesh being built or a file touched.

use super::contents::{BATCH_VALUES, Content, constants, level_count, recorded, sampled};
use super::settings::{HistorySettings, StepSchedule, Stream};
use crate::config::counted;
use crate::dynamics::Clock;
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::mesh::Geometry;
use crate::regrid::{Domain, Grid, Targets, VerticalAxis};
use crate::storage::record_file::LARGE;
use crate::storage::transit::Capacity;
use crate::transport::parcels::parcels_held;

/// What a target takes on the device, and on the host until it has been uploaded.
const TARGET_BYTES: u64 = 28;
const CLAIM_BYTES: u64 = 40;
/// The tables by which kernels find an element's nodes, and the directions at those.
const GATHER_BYTES_PER_ELEMENT: u64 = 600;
/// What a commit takes, in all and for each variable; and a chunk's entry in its index.
const COMMIT_BYTES: [u64; 2] = [22_000, 7_000];
const INDEX_BYTES: u64 = 57;
/// The area, bounds and corners of a native column with four neighbours.
const CELL_BYTES: u64 = 104;
/// A processor stores at most this many levels together.
const LANES: usize = 16;

/// Small batches get more buffers, so that a writer that is held up for a while does not hold up the model.
pub const FEWEST_BUFFERS: usize = 4;
const MOST_BUFFERS: usize = 64;

/// For batches of at most so many values: for each writer, and on this rank.
pub fn capacity(longest: usize, own: usize) -> Capacity {
    let buffers = (BATCH_VALUES / 2 / longest.max(1)).clamp(FEWEST_BUFFERS, MOST_BUFFERS);
    Capacity { buffers, values_per_buffer: own, routed: buffers / 2 }
}

pub fn active_streams<'settings>(
    settings: &'settings HistorySettings,
    clock: &Clock,
    domain: Domain,
) -> Result<Vec<(&'settings Stream, StepSchedule, Targets)>> {
    let mut active = Vec::new();
    for stream in &settings.streams {
        if let Some(schedule) = stream.schedule.in_steps(clock) {
            active.push((stream, schedule, Targets::new(&stream.grid, domain).map_err(of_stream(stream))?));
        }
    }
    Ok(active)
}

pub fn of_stream(stream: &Stream) -> impl Fn(Error) -> Error {
    move |cause| Error::input(format!("{}: {cause}", stream.name()))
}

fn planes(stream: &Stream, nlev: usize) -> u64 {
    let levels = |content| match content {
        Content::Variable(variable) if !stream.is_of_parcels() => level_count(stream, variable, nlev) as u64,
        _ => 1,
    };
    recorded(stream).map(levels).sum()
}

/// Checks the streams, and describes each in a line.
pub fn describe_history(
    settings: &HistorySettings,
    nlev: usize,
    clock: &Clock,
    domain: Domain,
) -> Result<Vec<String>> {
    let describe = |(stream, schedule, targets): (&Stream, StepSchedule, Targets)| {
        let places = stream.is_of_parcels().then(|| "places".to_owned());
        let names =
            Vec::from_iter(places.into_iter().chain(stream.variables.iter().map(Variable::to_string)));
        let place = match &targets {
            Targets::Grid { east, north, .. } if stream.is_zonal => {
                format!("{} rows, each the mean of {} points", north.len(), east.len())
            }
            Targets::Grid { east, north, .. } => {
                let axes = if domain.geometry == Geometry::Sphere { "lon-lat" } else { "x-y" };
                format!("{} × {} {axes} points", east.len(), north.len())
            }
            Targets::Stations(stations) => counted(stations.len(), "station"),
            Targets::Native(columns) => format!("{columns} native columns"),
            Targets::Parcels(count) => counted(*count, "parcel"),
        };
        let levels = match &stream.vertical {
            VerticalAxis::Model => String::new(),
            VerticalAxis::Pressure(levels) => format!(" and {} pressure levels", levels.len()),
            VerticalAxis::Height(levels) => format!(" and {} heights", levels.len()),
        };
        let bytes = planes(stream, nlev)
            * (targets.count() / stream.points_per_value(&targets)) as u64
            * if stream.float32 { 4 } else { 8 };
        format!(
            "{}: {} on {place}{levels}, {} {} steps, {} a record{}",
            stream.file_name,
            names.join(", "),
            if stream.time_mean { "means of" } else { "every" },
            clock.spacing(schedule.every),
            indicatif::DecimalBytes(bytes),
            if stream.compression > 0 { " before compression" } else { "" },
        )
    };
    Ok(active_streams(settings, clock, domain)?.into_iter().map(describe).collect())
}

/// About how large the streams' files will be at the run's end, without compression.
pub fn history_file_bytes(streams: &[(&Stream, StepSchedule, Targets)], nlev: usize, clock: &Clock) -> u64 {
    let of_stream = |(stream, schedule, targets): &(&Stream, StepSchedule, Targets)| {
        let (spacing, points) =
            (clock.spacing(schedule.every), (targets.count() / stream.points_per_value(targets)) as u64);
        let (first, last) =
            (schedule.start + u64::from(stream.time_mean), schedule.end.min(clock.total_steps));
        let records = (last / spacing + 1).saturating_sub(first.div_ceil(spacing));
        let values = planes(stream, nlev) * points * if stream.float32 { 4 } else { 8 };
        let commit = COMMIT_BYTES[0] + COMMIT_BYTES[1] * stream.variables.len() as u64;
        let record =
            values + INDEX_BYTES * planes(stream, nlev) + if values >= LARGE * commit { commit } else { 0 };
        let cells = match stream.grid {
            Grid::Native => CELL_BYTES,
            Grid::Parcels(_) => size_of::<i32>() as u64,
            _ => 0,
        };
        records
            .saturating_mul(record)
            .saturating_add(commit + points * (8 * constants(stream).count() as u64 + cells))
    };
    streams.iter().map(of_stream).fold(0, u64::saturating_add)
}

/// Bytes for one rank.
#[derive(Clone, Copy, Default)]
pub struct HistoryBytes {
    /// Beside the state: sums, targets and a band of the grid; and the snapshots of records.
    pub arena: u64,
    pub snapshots: u64,
    pub host: u64,
    pub more_on_writer: u64,
    /// The planes of the sums, which checkpoints hold too.
    pub planes_of_sums: u64,
}

/// An estimate of the memory that history takes on each of `ranks`.
pub fn history_bytes(
    streams: &[(&Stream, StepSchedule, Targets)],
    nlev: usize,
    domain: Domain,
    ranks: usize,
    is_on_gpu: bool,
) -> HistoryBytes {
    let (mut bytes, mut longest, ranks) = (HistoryBytes::default(), 0, ranks as u64);
    for (index, (stream, _, targets)) in streams.iter().enumerate() {
        let levels = Vec::from_iter(
            sampled(stream, true).into_iter().map(|variable| level_count(stream, variable, nlev)),
        );
        let planes: usize = levels.iter().map(|levels| levels.next_multiple_of(LANES)).sum();
        let (fields, count) = (8 * planes as u64 * domain.nodes / ranks, targets.count() as u64);
        bytes.snapshots += fields;
        if stream.time_mean {
            bytes.arena += fields;
            bytes.planes_of_sums += levels.iter().sum::<usize>() as u64;
        }
        if stream.is_of_parcels() {
            let held = parcels_held(count as usize, ranks as usize, is_on_gpu) as u64;
            bytes.arena += 8 * (1 + self::planes(stream, nlev)) * held;
            // Their numbers, for the file's axis.
            bytes.more_on_writer += 16 * count;
        } else if streams[..index].iter().all(|(other, ..)| other.grid != stream.grid) {
            bytes.arena += (TARGET_BYTES * count + GATHER_BYTES_PER_ELEMENT * domain.elements) / ranks;
            bytes.host += CLAIM_BYTES * count / ranks;
        }
        longest = longest.max((self::planes(stream, nlev) * count).min(BATCH_VALUES as u64));
    }
    let Capacity { buffers, routed, .. } = capacity(longest as usize, 0);
    bytes.arena += 8 * longest;
    // A batch is a few bands, all of which may be one rank's.
    bytes.host += 8 * longest * buffers as u64;
    // A writer has what it is packing, and what it is writing.
    bytes.more_on_writer += 8 * longest * if ranks == 1 { buffers as u64 / 2 } else { 2 * routed as u64 + 1 };
    bytes
}
