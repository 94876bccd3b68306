//! What a continued run finds of a stream's file. Nothing here changes the disk.

use std::path::{Path, PathBuf};

use super::matching::first_difference;
use super::plan::active_streams;
use super::schema::{PARCELS_ATTRIBUTE, Schema};
use crate::error::{Error, Result};
use crate::netcdf::{File, Variable, is_unclosed};
use crate::numerics::constants::DAY;
use crate::regrid::Grid;
use crate::storage::columns::{SINGLE_PRECISION, Surface, misplaced_column};
use crate::storage::disk::with_suffix;
use crate::storage::keeping::with_asides;
use crate::storage::run::{SETTINGS_ATTRIBUTE, check_version, horizontal_names, records_up_to};
use crate::storage::{Checkpoint, Columns, Run};

const CHANGE_PREFIX: &str = "settings_after_step_";

/// The attribute for settings that changed at a step.
pub fn settings_after(step: u64) -> String {
    format!("{CHANGE_PREFIX}{step:09}")
}

/// The first releases kept an empty file of this name while they had a history open.
pub fn writing_mark(path: &Path) -> PathBuf {
    with_suffix(path, ".writing")
}

pub enum Found {
    Nothing,
    /// The file cannot be read, for this reason.
    Damaged(String),
    /// The run releases parcels, and the file has the paths of earlier ones.
    OtherParcels,
    Continued(Box<Kept>),
}

/// The part of a file that lies before the checkpoint.
pub struct Kept {
    pub file: File,
    /// Those of its records.
    pub steps: Vec<u64>,
    /// The first step after those that should have a record.
    pub gap: Option<u64>,
    /// The settings that followed the first, each with the step after which it held.
    pub changes: Vec<(u64, String)>,
    /// Whether those that held at the checkpoint's step are the checkpoint's.
    is_in_line: bool,
    /// Whether the file has more, which is a result of its own.
    pub has_more: bool,
}

/// Refuses what a run that continues this checkpoint would. Collective.
pub fn check_history(run: &Run, checkpoint: &Checkpoint) -> Result<()> {
    active_streams(run.history, &run.clock, run.domain())?.into_iter().try_for_each(
        |(stream, schedule, targets)| {
            find(run, &Schema::new(run, stream, schedule, &targets, Some(checkpoint)), checkpoint).map(drop)
        },
    )
}

/// What the root finds. Collective.
pub fn find(run: &Run, schema: &Schema, checkpoint: &Checkpoint) -> Result<Option<Found>> {
    if schema.stream.is_of_parcels() && checkpoint.parcels().is_none() {
        return run.world.kept_on_root(|| Ok(before_release(schema)));
    }
    let found = run.world.kept_on_root(|| best_file(run, schema, checkpoint))?;
    let kept = if let Some(Found::Continued(kept)) = &found { Some(&kept.file) } else { None };
    if schema.stream.grid != Grid::Native || !run.world.share(0, Some(&kept.is_some())) {
        return Ok(found);
    }
    // Only the ranks know where native columns lie.
    let file = run.world.agree(kept.map(|file| File::open(file.path())).transpose())?;
    let (file, names) = (run.input(file, Columns::OfMesh), horizontal_names(run.is_planar()));
    let [east, north] = names.map(|name| Surface::new(&Variable::new(name, &[]), 1.0).read(run, &file));
    let column = misplaced_column(run, &[east?, north?], SINGLE_PRECISION);
    let refusal =
        kept.zip(column).map(|(file, column)| refusal(file, &format!("its column {column} lies elsewhere")));
    run.world.agree(refusal.map_or(Ok(found), Err))
}

fn before_release(schema: &Schema) -> Found {
    let own = schema.header.attributes.text(PARCELS_ATTRIBUTE);
    match File::open(&schema.path) {
        Ok(file) if file.attributes.text(PARCELS_ATTRIBUTE) != own => Found::OtherParcels,
        _ => Found::Nothing,
    }
}

fn refusal(file: &File, cause: &str) -> Error {
    file.error(format!(
        "a continued run appends to this file, but {cause}; move the file away, or set another output_prefix"
    ))
}

/// The stream's file, or a better one that another run has set aside.
fn best_file(run: &Run, schema: &Schema, checkpoint: &Checkpoint) -> Result<Found> {
    const PERFECT: (bool, bool, bool) = (true, true, true);
    let merit = |found: &Result<Found>| match found {
        Ok(Found::Continued(kept)) => (true, kept.gap.is_none(), kept.is_in_line),
        _ => (false, false, false),
    };
    let mut best = inspect(run, schema, &schema.path, checkpoint);
    for aside in &with_asides(&schema.path)[1..] {
        if merit(&best) == PERFECT {
            break;
        }
        let other = inspect(run, schema, aside, checkpoint);
        if merit(&other) > merit(&best) {
            best = other;
        }
    }
    best
}

/// Refuses a file that this stream cannot append to, or that is another run's than the checkpoint's.
fn inspect(run: &Run, schema: &Schema, path: &Path, checkpoint: &Checkpoint) -> Result<Found> {
    if !path.exists() {
        return Ok(Found::Nothing);
    }
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => return Ok(Found::Damaged(error.to_string())),
    };
    check_version(&file)?;
    let refuse = |cause: String| Err(refusal(&file, &cause));
    if let Some(name) = first_difference(schema, &file) {
        return refuse(format!("{} no longer matches it in `{name}`", schema.stream.name()));
    }
    let (steps, times) = match (file.read_all(file.require("step")?), file.read_all(file.require("time")?)) {
        (Ok(steps), Ok(times)) => (steps, times),
        (Err(error), _) | (_, Err(error)) => return Ok(Found::Damaged(error.to_string())),
    };

    let (step, settings) = (checkpoint.step(), checkpoint.settings());
    let first = file.attributes.text(SETTINGS_ATTRIBUTE).unwrap_or_default();
    let (mut changes, later): (Vec<_>, Vec<_>) =
        changes_in(&file).into_iter().partition(|&(after, _)| after < step);
    let is_in_line = changes.last().map_or(first, |(_, last)| last) == settings;
    if first != settings && changes.iter().all(|(_, changed)| changed != settings) {
        if later.iter().all(|(_, changed)| changed != settings) {
            return refuse(format!(
                "it is the history of a run with other settings than {}",
                checkpoint.path().display()
            ));
        }
        // A file that the first release cut back may have them only under a later step. They held for
        // the checkpoint's last step at least, and must stay so that it can be continued again.
        changes.retain(|&(after, _)| after + 1 != step);
        changes.extend(step.checked_sub(1).map(|before| (before, settings.to_owned())));
    }

    // The step of a record that the first releases were killed in may be anything.
    let is_torn = writing_mark(path).exists()
        && steps.last_chunk().is_some_and(|[before, last]| last <= before || last.is_nan());
    let whole = &steps[..steps.len() - usize::from(is_torn)];
    let Some(records) = records_up_to(step, whole) else {
        return refuse("its records are not in the order of their steps".into());
    };
    let (steps, dropped) = steps.split_at(records);
    let is_shifted = |(time, step): (&f64, &f64)| (time * DAY / run.clock.tstep - step).abs() > 1e-3;
    if times.iter().zip(steps).any(is_shifted) {
        return refuse("its `time` is no longer that of its `step`".into());
    }
    let has_record = |step: u64| schema.stream.has_record(schema.schedule, step);
    let cycle = run.clock.steps_per_cycle();
    let gap = (steps.last().map_or(0, |&last| last as u64 + cycle)..=step)
        .step_by(cycle as usize)
        .find(|&step| has_record(step));
    // What a killed job wrote after its last checkpoint comes again, bit for bit.
    let last = later.last().or(changes.last()).map_or(first, |(_, last)| last);
    let comes_again = run.resumes_latest()
        && is_unclosed(path)
        && last == run.recorded
        && later.iter().all(|&(after, _)| after == step)
        && dropped.iter().all(|&step| has_record(step as u64));
    let has_more = !dropped.is_empty() && !comes_again;
    let steps = steps.iter().map(|&step| step as u64).collect();
    Ok(Found::Continued(Box::new(Kept { file, steps, gap, changes, is_in_line, has_more })))
}

fn changes_in(file: &File) -> Vec<(u64, String)> {
    let change = |(name, _): &(String, _)| {
        Some((name.strip_prefix(CHANGE_PREFIX)?.parse().ok()?, file.attributes.text(name)?.into()))
    };
    let mut changes = Vec::from_iter(file.attributes.0.iter().filter_map(change));
    changes.sort();
    changes
}
