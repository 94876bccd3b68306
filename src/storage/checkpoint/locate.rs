//! Finds the checkpoint that a config names, and proves that it is whole.

use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use super::format::{CHECKSUM, Checksum, FINAL_NAME, FINGERPRINT};
use super::settings::RestartFile;
use crate::error::{Error, Result};
use crate::netcdf::File;
use crate::storage::columns::SLAB_VALUES;
use crate::storage::disk::with_suffix;
use crate::storage::run::{Run, check_version};

pub fn find(run: &Run, which: &RestartFile) -> Result<File> {
    let RestartFile::Named(path) = which else { return latest(run) };
    let suffixed = with_suffix(path, ".h5");
    let file = File::open(if !path.exists() && suffixed.exists() { &suffixed } else { path })?;
    check_version(&file)?;
    verify(file)
}

/// The checkpoint written last, passing over damaged ones. Time counts before the step, since a
/// folder may still hold later steps of a run that has since been replaced.
fn latest(run: &Run) -> Result<File> {
    let (folder, restart_dir) = (&run.output_dir, &run.restart.dir);
    let numbered = numbered_in(restart_dir).map_err(|error| {
        Error::input(format!("restartfile = 'latest', but {} cannot be read: {error}", restart_dir.display()))
    })?;
    let mut candidates: Vec<(_, PathBuf)> = numbered
        .into_iter()
        .chain([folder.join(FINAL_NAME)])
        .filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)))
        .collect();
    candidates.sort();
    let mut faults = Vec::new();
    while let Some((_, path)) = candidates.pop() {
        let opened = File::open(&path);
        opened.as_ref().map_or(Ok(()), check_version)?;
        match opened.and_then(verify) {
            Ok(file) => {
                faults.iter().for_each(|fault| log::warn!("passing over {fault}"));
                warn_of_later_step(&file, candidates.iter().map(|(_, older)| older.as_path()));
                return Ok(file);
            }
            Err(fault) => faults.push(fault),
        }
    }
    let reasons: String = faults.iter().map(|fault| format!("\n  {fault}")).collect();
    Err(Error::input(format!(
        "restartfile = 'latest', but there is no whole checkpoint in {} or {}{reasons}",
        folder.display(),
        restart_dir.display()
    )))
}

/// A copy of a folder may have lost the order in which its files were written.
fn warn_of_later_step<'paths>(chosen: &File, older: impl Iterator<Item = &'paths Path>) {
    let step_at = |path| step_in_name(path).or_else(|| step_of(&File::open(path).ok()?).ok());
    if let Ok(step) = step_of(chosen)
        && let Some((later, path)) = older.filter_map(|path| Some((step_at(path)?, path))).max()
        && later > step
    {
        log::warn!(
            "restartfile = 'latest' takes {}, at step {step}, since it was modified last; {} is at step \
             {later}, so name that one if it is of the same run",
            chosen.path().display(),
            path.display()
        );
    }
}

pub fn step_of(file: &File) -> Result<u64> {
    Ok(file.read_all(file.require("step")?)?.first().map_or(0, |&step| step as u64))
}

/// A folder that cannot be listed is not taken for an empty one: the run would go back to an older
/// checkpoint, and cut its history back with it.
fn numbered_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(Vec::new()),
        entries => entries?.collect::<io::Result<Vec<_>>>()?,
    };
    Ok(entries.iter().map(|entry| entry.path()).filter(|path| step_in_name(path).is_some()).collect())
}

fn step_in_name(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.strip_prefix('R')?.strip_suffix(".h5")?.parse().ok()
}

/// Reads every value once, and compares each variable with its checksum.
fn verify(file: File) -> Result<File> {
    if file.attributes.text(FINGERPRINT).is_none() {
        return Err(file.error("it is not an Isobar checkpoint"));
    }
    for variable in &file.variables {
        let corrupt = |why: &str| file.error(format!("the checkpoint is corrupt: `{}` {why}", variable.name));
        if variable.size() > file.plausible_values() {
            return Err(corrupt("is larger than the file"));
        }
        let mut checksum = Checksum::default();
        for (start, count) in variable.blocks(SLAB_VALUES) {
            checksum.add(&file.read(variable, &start, &count)?);
        }
        if variable.attributes.text(CHECKSUM) != Some(&checksum.text()) {
            return Err(corrupt("does not match its checksum"));
        }
    }
    Ok(file)
}
