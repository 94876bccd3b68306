//! How a stream's file begins a run: created, or cut back to the checkpoint.

use super::batch::BATCH_VALUES;
use super::existing::{Action, Kept, settings_after};
use super::file::open_mark;
use super::schema::Schema;
use crate::error::{Error, Result};
use crate::netcdf::{Header, Variable, Writer};
use crate::storage::disk::{self, Draft, cannot_write};
use crate::storage::run::SETTINGS_ATTRIBUTE;

/// Makes the file ready for its next record, and returns how many it has.
pub fn open(schema: &Schema, action: Action) -> Result<usize> {
    let records = match action {
        Action::Create => replace_earlier_run(schema).map(|()| 0),
        Action::SetAside(cause) => replace_damaged(schema, &cause).map(|()| 0),
        Action::Continue(kept) => match cut_back(schema, *kept) {
            Err(Error::Input(cause)) => replace_damaged(schema, &cause).map(|()| 0),
            outcome => outcome,
        },
    }?;
    disk::remove_if_present(&open_mark(&schema.path))?;
    Ok(records)
}

fn replace_earlier_run(schema: &Schema) -> Result<()> {
    let draft = empty_file(schema)?;
    disk::keep_as_previous(&schema.path).and_then(|()| draft.publish())
}

fn replace_damaged(schema: &Schema, cause: &str) -> Result<()> {
    let draft = empty_file(schema)?;
    let aside = disk::set_aside(&schema.path, ".damaged")?;
    log::warn!("{cause}; it is kept as {}, and a new file begins", aside.display());
    draft.publish()
}

/// Drops the records after a checkpoint, and returns how many are left.
fn cut_back(schema: &Schema, kept: Kept) -> Result<usize> {
    let path = &schema.path;
    if let Some(missed) = kept.gap {
        log::warn!("{} has no records from step {missed} to the checkpoint", path.display());
    }
    // A file that a killed job left open cannot be trusted in its account of its own free space.
    // One that another tool has laid out, as classic netCDF for one, may not take more records.
    let is_rearranged =
        |ours: &Variable| kept.file.variable(&ours.name).is_some_and(|own| own.chunk != ours.chunk);
    let is_foreign = schema.header.variables.iter().any(is_rearranged);
    if open_mark(path).exists() || is_foreign || kept.file.path() != path || kept.has_later_settings {
        copy_of(schema, &kept)?.publish()?;
    }
    let Kept { file, records, step, settings, .. } = kept;
    drop(file);
    std::fs::File::create(open_mark(path)).map_err(cannot_write(path))?;
    let writer = Writer::reopen(path, path)?;
    writer.set_records(records)?;
    let newest = settings.iter().max_by_key(|(name, _)| name).map(|(_, settings)| settings);
    if let Some(own) = schema.header.attributes.get(SETTINGS_ATTRIBUTE).filter(|&own| Some(own) != newest) {
        writer.set_attribute("/", &settings_after(step), own)?;
    }
    writer.close().map(|()| records)
}

fn empty_file(schema: &Schema) -> Result<Draft> {
    let draft = Draft::of(&schema.path)?;
    write_axes(schema, &schema.header, &draft)?.close()?;
    Ok(draft)
}

/// A new file with what is kept of an old one. Its constants come with the first record.
fn copy_of(schema: &Schema, kept: &Kept) -> Result<Draft> {
    let mut header = schema.header.clone();
    header.attributes.0.retain(|(name, _)| name != SETTINGS_ATTRIBUTE);
    header.attributes.0.extend_from_slice(&kept.settings);
    let draft = Draft::of(&schema.path)?;
    let writer = write_axes(schema, &header, &draft)?;
    writer.set_records(kept.records)?;
    for variable in kept.file.variables.iter().filter(|variable| variable.has_records()) {
        let mut part = variable.clone();
        part.dimensions[0].length = kept.records;
        for (start, count) in part.blocks(BATCH_VALUES) {
            writer.write(&variable.name, &start, &count, &kept.file.read(variable, &start, &count)?)?;
        }
    }
    writer.close().map(|()| draft)
}

fn write_axes(schema: &Schema, header: &Header, draft: &Draft) -> Result<Writer> {
    let writer = Writer::create(draft.path(), &schema.path, header)?;
    schema.axes.iter().try_for_each(|(variable, values)| writer.write_all(variable, values))?;
    Ok(writer)
}
