//! Finds the checkpoint that a config names.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use super::format::{CHECKSUM, FINAL_NAME, FINGERPRINT};
use super::settings::{Restart, RestartFile, Start};
use crate::error::{Error, Result};
use crate::netcdf::{File, Variable};
use crate::parallel::Communicator;
use crate::storage::disk::with_suffix;
use crate::storage::keeping::{ASIDE, Identity, LOCK_NAME, Owners, last_beginning};
use crate::storage::run::{Run, check_version};
use crate::storage::transit::Checksum;

/// What has been learnt of the checkpoints. Damage to a field shows only when that is read, and reading all twice
/// would double the time of a restart. So a start from `latest` that meets some begins again, with the next.
#[derive(Clone, Default)]
pub struct Search(Rc<RefCell<Findings>>);

#[derive(Default)]
struct Findings {
    is_for_latest: bool,
    damaged: Vec<(PathBuf, Error)>,
    is_fruitless: bool,
}

impl Search {
    /// Repeats an attempt for as long as it fails on a damaged checkpoint that `latest` can pass over. Collective.
    pub fn until_whole<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            let known = self.0.borrow().damaged.len();
            match attempt() {
                Err(_) if self.0.borrow().damaged.len() > known => {}
                outcome => return outcome,
            }
        }
    }

    /// Whether `latest` has found nothing.
    pub fn is_fruitless(&self) -> bool {
        self.0.borrow().is_fruitless
    }

    pub(super) fn pass_over(&self, path: &Path, damage: &Error) {
        let findings = &mut *self.0.borrow_mut();
        findings.damaged.extend(findings.is_for_latest.then(|| (path.to_owned(), damage.clone())));
    }

    /// The root's file, whose small variables are whole. Collective.
    pub(super) fn find(&self, run: &Run, which: &RestartFile) -> Result<Option<File>> {
        let findings = &mut *self.0.borrow_mut();
        findings.is_for_latest = *which == RestartFile::Latest;
        let found = run.world.kept_on_root(|| {
            let RestartFile::Named(path) = which else { return latest(run, &findings.damaged) };
            let file = open_named(path)?;
            check_version(&file).and_then(|()| verify_small(file))
        });
        findings.is_fruitless = findings.is_for_latest && found.is_err();
        found
    }
}

fn open_named(path: &Path) -> Result<File> {
    let suffixed = with_suffix(path, ".h5");
    File::open(if !path.exists() && suffixed.exists() { &suffixed } else { path })
}

/// The time step of the run that a config continues, before there is a mesh. What is wrong with its checkpoint is
/// left for [`Search::find`] to tell. Collective.
pub fn earlier_step(restart: &Restart, folder: &Path, world: &Communicator) -> Option<f64> {
    let Start::Continue(which) = &restart.start else { return None };
    let step = |path: &Path| open_named(path).ok()?.attributes.number("tstep").filter(|&step| step > 0.0);
    let stored = world.is_root().then(|| match which {
        RestartFile::Named(path) => step(path),
        RestartFile::Latest => {
            Candidates::list(folder, &restart.dir).ok()?.by_age().iter().rev().find_map(|path| step(path))
        }
    });
    world.share(0, stored.as_ref())
}

/// The checkpoints of an output folder, by whose they are.
#[derive(Default)]
struct Candidates {
    own: Vec<PathBuf>,
    /// In a folder that may be shared, and claimed by nobody.
    unclaimed: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

impl Candidates {
    /// One that has been set aside counts if its name has gone to another run.
    fn list(folder: &Path, restart_dir: &Path) -> Result<Self> {
        let numbered = numbered_in(restart_dir).map_err(|error| {
            Error::input(format!(
                "restartfile = 'latest', but {} cannot be read: {error}",
                restart_dir.display()
            ))
        })?;
        let claims = Owners::of(restart_dir, folder).claims();
        let is_own = |path: &Path| Identity::of(path).is_some_and(|file| claims.is_own(&file));
        let state = Some(folder.join(FINAL_NAME)).filter(|state| state.exists());
        let mut candidates = Self { own: Vec::from_iter(state), ..Self::default() };
        for path in numbered {
            let is_anothers = |path: &Path| Identity::of(path).is_some_and(|file| claims.is_anothers(&file));
            let name = path.with_extension("");
            match (is_own(&path), path.extension().is_some_and(|ending| ending == "h5")) {
                (true, true) => candidates.own.push(path),
                (true, false) if is_anothers(&name) && !is_own(&name) => candidates.own.push(path),
                (false, true) if is_anothers(&path) => candidates.others.push(path),
                (false, true) => candidates.unclaimed.push(path),
                (_, false) => {}
            }
        }
        Ok(candidates)
    }

    fn are_all_anothers(&self) -> bool {
        self.own.is_empty() && self.unclaimed.is_empty()
    }

    /// Those that `latest` may take, the newest last.
    fn by_age(self) -> Vec<PathBuf> {
        let paths = if self.are_all_anothers() { self.others } else { [self.own, self.unclaimed].concat() };
        let dated = paths.into_iter().filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
        BTreeSet::from_iter(dated).into_iter().map(|(_, path)| path).collect()
    }
}

fn newest(paths: &[PathBuf]) -> Option<SystemTime> {
    paths.iter().filter_map(|path| path.metadata().ok()?.modified().ok()).max()
}

/// When this output folder last wrote a checkpoint.
pub fn newest_own(folder: &Path, restart_dir: &Path) -> Option<SystemTime> {
    newest(&Candidates::list(folder, restart_dir).ok()?.own)
}

/// Whether the last run to begin in this output folder has left a checkpoint.
pub fn has_own_checkpoint(folder: &Path, restart_dir: &Path) -> Result<bool> {
    let Candidates { own, unclaimed, .. } = Candidates::list(folder, restart_dir)?;
    Ok(match last_beginning(folder) {
        Some(of_earlier_runs) => newest(&own) > of_earlier_runs,
        // The first releases claimed none.
        None => !own.is_empty() || (!unclaimed.is_empty() && folder.join(LOCK_NAME).exists()),
    })
}

/// The checkpoint written last, passing over damaged ones. Time counts before the step, since a
/// folder may still hold later steps of a run that has since been replaced.
fn latest(run: &Run, damaged: &[(PathBuf, Error)]) -> Result<File> {
    let (folder, restart_dir) = (&run.output_dir, &run.restart.dir);
    let candidates = Candidates::list(folder, restart_dir)?;
    let (takes_anothers, mut candidates) = (candidates.are_all_anothers(), candidates.by_age());
    let mut faults = Vec::new();
    while let Some(path) = candidates.pop() {
        let known = damaged.iter().find(|(known, _)| *known == path);
        let opened = known.map_or_else(|| File::open(&path), |(_, damage)| Err(damage.clone()));
        opened.as_ref().map_or(Ok(()), check_version)?;
        match opened.and_then(verify_small) {
            Ok(file) => {
                faults.iter().for_each(|fault| log::warn!("passing over {fault}"));
                warn_of_later_step(&file, candidates.iter().map(PathBuf::as_path));
                if takes_anothers {
                    log::warn!(
                        "restartfile = 'latest' takes {}, which a run in another folder wrote",
                        path.display()
                    );
                }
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

/// Also of one that has been set aside.
fn step_in_name(path: &Path) -> Option<u64> {
    let name = path.file_name()?.to_str()?;
    let name =
        name.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix(ASIDE).unwrap_or(name);
    name.strip_prefix('R')?.strip_suffix(".h5")?.parse().ok()
}

/// Whether it is a field, with or without levels.
pub fn is_on_columns(variable: &Variable) -> bool {
    matches!(&variable.dimensions[..], [columns] | [_, columns] if columns.name == "ncol")
}

pub fn mismatch(path: &Path, variable: &str) -> Error {
    Error::in_file(path, format!("the checkpoint is corrupt: `{variable}` does not match its checksum"))
}

/// Compares all but the fields with their checksums.
fn verify_small(file: File) -> Result<File> {
    if file.attributes.text(FINGERPRINT).is_none() {
        return Err(file.error("it is not an Isobar checkpoint"));
    }
    for variable in &file.variables {
        if variable.size() > file.plausible_values() {
            return Err(
                file.error(format!("the checkpoint is corrupt: `{}` is larger than the file", variable.name))
            );
        }
        if !is_on_columns(variable)
            && variable.attributes.text(CHECKSUM) != Some(&Checksum::of(&file.read_all(variable)?))
        {
            return Err(mismatch(file.path(), &variable.name));
        }
    }
    Ok(file)
}
