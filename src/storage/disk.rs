//! Writing so that a crash or a full disk leaves earlier files whole.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{Advice, FallocateFlags, fadvise, fallocate};
use rustix::io::Errno;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const DRAFT_PREFIX: &str = ".isobar-draft-";

pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::run(format!("cannot write {}: {error}", path.display()))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

/// Renames a file to the first free name of `suffix`, `suffix2`, ..., and returns that.
pub fn set_aside(path: &Path, suffix: &str) -> Result<PathBuf> {
    let (mut aside, mut number) = (with_suffix(path, suffix), 1);
    while aside.exists() {
        number += 1;
        aside = with_suffix(path, &format!("{suffix}{number}"));
    }
    std::fs::rename(path, &aside).map_err(cannot_write(&aside))?;
    Ok(aside)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file under a temporary name, which is deleted unless it is published.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    pub fn of(destination: &Path) -> Result<Self> {
        // Made by hand, it has the permissions of any other file, and a failure keeps the system's words.
        let file = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder_of(destination), |path| File::create_new(path))
            .map_err(cannot_write(destination))?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Starts what has been written on its way to the disk, so that less is left to wait for. It is only advice.
    pub fn start_writing_back(&self) {
        let _ = fadvise(self.file.as_file(), 0, None, Advice::DontNeed);
    }

    /// Gives the file its real name in one step, once its contents are on the disk.
    pub fn publish(self) -> Result<()> {
        let failed = cannot_write(&self.destination);
        self.file.as_file().sync_all().map_err(&failed)?;
        self.file.persist(&self.destination).map_err(|refusal| failed(refusal.error))?;
        // Some file systems cannot sync a folder; the file is whole under one name or the other.
        let _ = File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// An earlier file is replaced only once the new one is whole.
pub fn write_whole(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let draft = Draft::of(path)?;
    let mut out = BufWriter::new(draft.file.as_file());
    contents(&mut out).and_then(|()| out.flush()).map_err(cannot_write(path))?;
    drop(out);
    draft.publish()
}

pub fn write_json(path: &Path, data: &impl serde::Serialize) -> Result<()> {
    write_whole(path, |file| writeln!(file, "{}", serde_json::to_string_pretty(data)?))
}

/// Deletes the drafts that a killed job left in a folder.
pub fn remove_drafts(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            // One that stays costs only its space.
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    unless_absent(path, std::fs::remove_file(path))
}

pub fn sync_if_present(path: &Path) -> Result<()> {
    unless_absent(path, File::open(path).and_then(|file| file.sync_data()))
}

fn unless_absent(path: &Path, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot_write(path)(error)),
        _ => Ok(()),
    }
}

/// Takes room for `bytes` more at the end of a file, where the file system can, so that a full disk
/// shows before HDF5 has changed anything. HDF5 gives back what it has not used when it closes.
pub fn reserve(path: &Path, bytes: u64) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    let length = file.metadata()?.len();
    match fallocate(&file, FallocateFlags::empty(), length, bytes) {
        Err(full @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => file.set_len(length).and(Err(full.into())),
        _ => Ok(()),
    }
}

/// Where an earlier run's file waits until this run has ended well.
pub fn previous(path: &Path) -> PathBuf {
    with_suffix(path, ".previous")
}

/// Moves an earlier run's file out of the way. One that is there already is from the last run that ended well, and stays.
pub fn keep_as_previous(path: &Path) -> Result<()> {
    if path.exists() && !previous(path).exists() {
        std::fs::rename(path, previous(path)).map_err(cannot_write(path))?;
    }
    Ok(())
}
