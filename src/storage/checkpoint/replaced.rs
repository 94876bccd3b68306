//! Keeps the checkpoints whose names a run takes, until it has ended well.

use std::path::{Path, PathBuf};

use super::Checkpoint;
use crate::error::Result;
use crate::storage::disk;

/// Used on the root alone.
pub struct Replaced {
    /// The file that the run started from, which is never deleted.
    source: Option<PathBuf>,
    set_aside: Vec<PathBuf>,
}

impl Replaced {
    pub fn new(restored: Option<&Checkpoint>) -> Self {
        Self { source: restored.and_then(|source| source.path().canonicalize().ok()), set_aside: Vec::new() }
    }

    /// Moves a file at `path` to the first free name of `.previous`, `.previous2`, ...
    pub fn set_aside(&mut self, path: &Path) -> Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        let is_source = self.source.is_some() && path.canonicalize().ok() == self.source;
        let aside = disk::set_aside(path, ".previous")?;
        if is_source {
            log::warn!("the checkpoint that this run started from is kept as {}", aside.display());
        } else {
            self.set_aside.push(aside);
        }
        Ok(())
    }

    /// Deletes what this run has set aside, and nothing that another has.
    pub fn discard(&self) -> Result<()> {
        self.set_aside.iter().try_for_each(|path| disk::remove_if_present(path))
    }
}
