//! What a run finds of a stream's file, and what is to be done with it. Nothing here changes the disk.

use std::path::Path;

use super::schema::{METHOD_ATTRIBUTE, Schema};
use super::stream::ActiveStream;
use crate::error::Result;
use crate::netcdf::{Attribute, File, Header, Kind, Variable};
use crate::numerics::constants::DAY;
use crate::storage::disk::previous;
use crate::storage::run::{SETTINGS_ATTRIBUTE, check_version, records_up_to};
use crate::storage::{Checkpoint, Run};

/// A file may have these from a table whose last interface only came close to the surface.
const END_AT_THE_SURFACE: [&str; 6] = ["ilev", "hyai", "hybi", "lev_bnds", "hyam_bnds", "hybm_bnds"];

/// The attribute for settings that changed at a step. These names sort by step, after that of the
/// first settings.
pub fn settings_after(step: u64) -> String {
    format!("{SETTINGS_ATTRIBUTE}_after_step_{step:09}")
}

pub enum Action {
    Create,
    /// The file cannot be read, for this reason.
    SetAside(String),
    Continue(Box<Kept>),
}

/// The part of a file that lies before the checkpoint.
pub struct Kept {
    pub file: File,
    pub records: usize,
    /// The checkpoint's.
    pub step: u64,
    /// The first step after those records that should have one.
    pub gap: Option<u64>,
    /// The attributes with the first settings, and with their changes up to the checkpoint.
    pub settings: Vec<(String, Attribute)>,
    /// Whether the file also records changes after the checkpoint.
    pub has_later_settings: bool,
}

pub fn action(run: &Run, stream: &ActiveStream, continued: Option<&Checkpoint>) -> Result<Action> {
    let Some(checkpoint) = continued else { return Ok(Action::Create) };
    let is_whole =
        |action: &Result<Action>| matches!(action, Ok(Action::Continue(kept)) if kept.gap.is_none());
    let current = inspect(run, stream, &stream.schema.path, checkpoint);
    if is_whole(&current) {
        return current;
    }
    // A new run may have set this run's file aside, and then failed.
    let earlier = inspect(run, stream, &previous(&stream.schema.path), checkpoint);
    let is_better = is_whole(&earlier) || (current.is_err() && matches!(earlier, Ok(Action::Continue(_))));
    if is_better { earlier } else { current }
}

/// Refuses a file that this stream cannot append to, or that is another run's than the checkpoint's.
fn inspect(run: &Run, stream: &ActiveStream, path: &Path, checkpoint: &Checkpoint) -> Result<Action> {
    if !path.exists() {
        return Ok(Action::Create);
    }
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => return Ok(Action::SetAside(error.to_string())),
    };
    check_version(&file)?;
    let refuse = |cause: String| {
        Err(file.error(format!(
            "a continued run appends to this file, but {cause}; move the file away, or set another output_prefix"
        )))
    };
    if let Some(name) = first_difference(&stream.schema, &file) {
        return refuse(format!("stream {} no longer matches it in `{name}`", stream.schema.stream.number));
    }
    let (steps, times) = match (file.read_all(file.require("step")?), file.read_all(file.require("time")?)) {
        (Ok(steps), Ok(times)) => (steps, times),
        (Err(error), _) | (_, Err(error)) => return Ok(Action::SetAside(error.to_string())),
    };

    let step = checkpoint.step();
    let recorded = file.attributes.0.iter().filter(|(name, _)| name.starts_with(SETTINGS_ATTRIBUTE));
    let (mut settings, later): (Vec<_>, Vec<_>) =
        recorded.cloned().partition(|(name, _)| *name <= settings_after(step));
    let is_checkpoints = |(name, _): &(String, _)| file.attributes.text(name) == Some(checkpoint.settings());
    if !settings.iter().any(is_checkpoints) {
        if !later.iter().any(is_checkpoints) {
            let checkpoint = checkpoint.path().display();
            return refuse(format!("it is the history of a run with other settings than {checkpoint}"));
        }
        // A file that the first release cut back may have them only under a later step. They held for
        // the checkpoint's last step at least, and must stay so that it can be continued again.
        let name = settings_after(step.saturating_sub(1));
        settings.retain(|(other, _)| *other != name);
        settings.push((name, checkpoint.settings().into()));
    }

    let records = records_up_to(step, &steps);
    let is_shifted = |(time, step): (&f64, &f64)| (time * DAY / run.clock.tstep - step).abs() > 1e-3;
    if times.iter().zip(&steps[..records]).any(is_shifted) {
        return refuse("its `time` is no longer that of its `step`".into());
    }
    let cycle = run.clock.steps_per_cycle();
    let next = steps[..records].last().map_or(0, |&last| last as u64 + cycle);
    let gap = (next..=step)
        .step_by(cycle as usize)
        .find(|&step| stream.arrays.schedule.is_due(step) && stream.arrays.samples(step));
    let has_later_settings = !later.is_empty();
    Ok(Action::Continue(Box::new(Kept { file, records, step, gap, settings, has_later_settings })))
}

/// The first variable or attribute in which a file is not what the schema would make.
fn first_difference(schema: &Schema, file: &File) -> Option<String> {
    fn form(variable: &Variable) -> (Kind, Vec<(&str, usize)>) {
        let axes = variable.dimensions.iter().filter(|axis| !axis.unlimited);
        (variable.kind, axes.map(|axis| (axis.name.as_str(), axis.length)).collect())
    }
    let lacks = |header: &Header, variable: &Variable| {
        let is_alike = |other: &Variable| form(other) == form(variable) && means_the_same(other, variable);
        !header.variable(&variable.name).is_some_and(is_alike)
    };
    let has_values = |variable: &Variable, values: &[f64]| {
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs().max(1.0);
        let values =
            &values[..values.len() - usize::from(END_AT_THE_SURFACE.contains(&variable.name.as_str()))];
        file.read_all(variable).is_ok_and(|stored| stored.iter().zip(values).all(close))
    };
    let (ours, theirs) = (&schema.header, &**file);
    let variable = (ours.variables.iter().find(|variable| lacks(theirs, variable)))
        .or_else(|| theirs.variables.iter().find(|variable| lacks(ours, variable)))
        .or_else(|| {
            schema
                .axes
                .iter()
                .find(|(variable, values)| !has_values(variable, values))
                .map(|(variable, _)| variable)
        });
    let other_method = ours.attributes.text(METHOD_ATTRIBUTE) != theirs.attributes.text(METHOD_ATTRIBUTE);
    variable.map(|variable| variable.name.clone()).or(other_method.then(|| METHOD_ATTRIBUTE.to_owned()))
}

/// Whether a stored number means the same in both, however another tool has spelled the attributes.
fn means_the_same(a: &Variable, b: &Variable) -> bool {
    let packing =
        |variable: &Variable| ["scale_factor", "add_offset"].map(|name| variable.attributes.number(name));
    let unit = |variable: &Variable| variable.unit().map(|unit| (unit, variable.epoch()));
    let fills = a.attributes.number("_FillValue").zip(b.attributes.number("_FillValue"));
    let calendars = a.attributes.text("calendar").zip(b.attributes.text("calendar"));
    let states_units = a.units().is_some() && b.units().is_some();
    packing(a) == packing(b)
        && (!states_units || unit(a) == unit(b))
        && fills.is_none_or(|(a, b)| a as f32 == b as f32)
        && calendars.is_none_or(|(a, b)| a == b)
}
