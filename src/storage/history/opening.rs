//! How a stream's file begins a run: created, or cut back to the checkpoint.

use std::os::unix::fs::MetadataExt;

use super::existing::{self, Found, Kept, settings_after};
use super::matching::with_notes_of;
use super::schema::Schema;
use super::{pieces, replay};
use crate::error::{Error, Result};
use crate::netcdf::{Layout, Writer};
use crate::storage::keeping::Keeper;
use crate::storage::record_file::{RecordFile, has_large_records, mend};
use crate::storage::run::SETTINGS_ATTRIBUTE;
use crate::storage::{Checkpoint, Run, disk};

/// Each stream, with the layout of its empty file, gets a file on the root that lacks only its constants. With it comes
/// whether it has all that the one under its name has, and so may replace that outright. Collective.
pub fn open_all<'a>(
    run: &Run,
    streams: impl Iterator<Item = (&'a Schema, &'a Layout)> + Clone,
    continued: Option<&Checkpoint>,
    keeper: &Keeper,
    threads: usize,
) -> Result<Option<Vec<(RecordFile, bool)>>> {
    // A refusal of any file comes before a change to the first.
    let find = |(schema, _): (&Schema, _)| {
        let Some(checkpoint) = continued else { return Ok(Found::Nothing) };
        run.world.on_root(|| mend(&schema.path))?;
        Ok(existing::find(run, schema, checkpoint)?.unwrap_or(Found::Nothing))
    };
    let found: Vec<Found> = streams.clone().map(find).collect::<Result<_>>()?;
    let open = |((schema, layout), found): ((&Schema, &Layout), Found)| {
        let is_large = has_large_records(layout);
        let in_the_way = match found {
            Found::Nothing => None,
            Found::Damaged(cause) => Some((cause, ".damaged")),
            Found::OtherParcels => Some((format!("{} has other parcels", schema.path.display()), ".other")),
            Found::Continued(kept) => {
                let step = continued.map_or(0, Checkpoint::step);
                match cut_back(schema, &kept, is_large, threads)
                    .and_then(|file| go_on(run, schema, &kept, step, keeper, file))
                {
                    Err(Error::Input(cause)) => {
                        Some((cause, ".damaged")).filter(|_| kept.file.path() == schema.path)
                    }
                    outcome => return outcome,
                }
            }
        };
        let file = create(schema, layout.clone(), is_large)?;
        if let Some((cause, suffix)) = in_the_way {
            let aside = disk::set_aside(&schema.path, suffix)?;
            log::warn!("{cause}; it is kept as {}, and a new file begins", aside.display());
        }
        Ok((file, false))
    };
    run.world.kept_on_root(|| streams.zip(found).map(open).collect())
}

fn create(schema: &Schema, layout: Layout, is_large: bool) -> Result<RecordFile> {
    let mut file = RecordFile::create(&schema.path, layout, is_large)?;
    schema.axes.iter().try_for_each(|(variable, values)| file.write_whole(variable, values))?;
    Ok(file)
}

/// A file with the records up to the checkpoint: the old one itself, if nothing of it is lost by that.
fn cut_back(schema: &Schema, kept: &Kept, is_large: bool, threads: usize) -> Result<RecordFile> {
    let (path, found) = (&schema.path, kept.file.path());
    let empty = pieces::layout(schema, with_notes_of(&kept.file, schema));
    let old = std::fs::File::open(found).map_err(|why| kept.file.error(why))?;
    let retraced = is_large.then(|| replay::retrace(kept, empty.clone())).flatten();
    let Some((bytes, layout)) =
        retraced.and_then(|layout| Some((Writer::finds_commit(&old, &layout)?, layout)))
    else {
        let mut file = create(schema, empty, is_large)?;
        return replay::copy(kept, &mut file, threads).map(|()| file);
    };
    let has_one_name = found == path && old.metadata().is_ok_and(|facts| facts.nlink() == 1);
    if has_one_name && !kept.has_more {
        RecordFile::resume(path, layout)
    } else {
        RecordFile::resume_copy(path, &old, bytes, layout)
    }
}

/// Records the run's settings from this step on, if they are new.
fn go_on(
    run: &Run,
    schema: &Schema,
    kept: &Kept,
    step: u64,
    keeper: &Keeper,
    mut file: RecordFile,
) -> Result<(RecordFile, bool)> {
    if let Some(missed) = kept.gap {
        log::warn!("{} has no records from step {missed} to the checkpoint", schema.path.display());
    }
    let first = kept.file.attributes.text(SETTINGS_ATTRIBUTE);
    if kept.changes.last().map(|(_, last)| last.as_str()).or(first) != Some(run.recorded) {
        file.add_attribute(&settings_after(step), run.recorded.into())?;
    }
    let is_aside = kept.file.path() != schema.path;
    if is_aside {
        keeper.adopt(kept.file.path())?;
    }
    Ok((file, !is_aside && !kept.has_more))
}
