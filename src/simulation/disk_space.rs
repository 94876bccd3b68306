//! The room that a run's files will take.

use indicatif::DecimalBytes;

use super::memory::checkpoint_fields;
use super::settings::Settings;
use crate::config::counted;
use crate::dynamics::Clock;
use crate::error::Result;
use crate::regrid::Domain;
use crate::storage;
use crate::transport::parcels::SAVED;

/// A file's account of itself: in all, and for each variable.
const BYTES_OF_HEADER: u64 = 16_000;
const BYTES_PER_VARIABLE: u64 = 500;
/// The figures in a record of the diagnostics: in all, and for each tracer. A chunk holds so many records.
const FIGURES: [u64; 2] = [60, 16];
const RECORDS_PER_CHUNK: u64 = 128;

/// For the whole run from step 0, in a line of the plan.
pub fn describe(settings: &Settings, clock: &Clock, domain: Domain) -> Result<String> {
    let (nlev, tracers) = (settings.levels.count(), settings.tracers.count);
    let streams = storage::active_streams(&settings.history, clock, domain)?;
    let sums = storage::history_bytes(&streams, nlev, domain, 1, false).planes_of_sums;
    let checkpoint = |is_lean: bool| {
        // Some of the fields are surfaces, and so are the coordinates and the area.
        let surfaces = 2 + settings.rain_variables().count() as u64;
        let fields = checkpoint_fields(settings, is_lean) as u64;
        8 * domain.nodes * ((fields - surfaces) * nlev as u64 + surfaces + 3 + sums)
            + 8 * (SAVED.len() * settings.parcels.as_ref().map_or(0, |parcels| parcels.batch.count)) as u64
            + BYTES_OF_HEADER
            + BYTES_PER_VARIABLE * fields
    };
    let times = |every: u64| clock.total_steps / clock.spacing(every);
    let checkpoints = settings.restart.every_steps(clock).map_or(0, times);
    let records = if settings.diagnostics.enabled { 1 + times(settings.diagnostics.every) } else { 0 };
    let of_figure =
        8 * records.next_multiple_of(RECORDS_PER_CHUNK) + 5 * BYTES_PER_VARIABLE * u64::from(records > 0);
    let parts = [
        ("history".to_owned(), storage::history_file_bytes(&streams, nlev, clock)),
        (
            counted(checkpoints, "checkpoint"),
            checkpoints.saturating_mul(checkpoint(settings.restart.is_lean)),
        ),
        ("state.h5".to_owned(), checkpoint(false)),
        ("diagnostics".to_owned(), of_figure.saturating_mul(FIGURES[0] + FIGURES[1] * tracers as u64)),
    ];
    let total = parts.iter().fold(0_u64, |total, (_, bytes)| total.saturating_add(*bytes));
    let parts = parts
        .iter()
        .filter(|(_, bytes)| *bytes > 0)
        .map(|(what, bytes)| format!("{what} {}", DecimalBytes(*bytes)));
    let is_compressed = streams.iter().any(|(stream, ..)| stream.compression > 0);
    let caveat = if is_compressed { " before compression" } else { "" };
    Ok(format!("about {} in all{caveat}: {}", DecimalBytes(total), Vec::from_iter(parts).join(", ")))
}
