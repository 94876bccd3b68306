//! The files of a run, and the tools that read them: remapping, history, checkpoints, comparisons and maps.
//!
//! The model reaches this folder through host slices laid out `[level][node]`, in the order of
//! [`LocalMesh::nodes`](crate::mesh::LocalMesh::nodes). Calls that take a [`Run`] are
//! collective, and their errors reach every rank.

mod checkpoint;
mod columns;
mod disk;
mod folder;
mod history;
mod run;
#[cfg(test)]
mod tests;
mod topography;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::fields::Variable;
use checkpoint::Replaced;
pub use checkpoint::{Checkpoint, FetchField, Restart, RestartFile, Start, State, read_restart};
pub use columns::{SLAB_VALUES, gather};
pub use disk::{write_json, write_whole};
use folder::Folder;
use history::History;
pub use history::{
    Fetch, HistorySettings, Schedule, StepSchedule, Stream, describe_history, history_bytes, read_history,
};
pub use run::{Columns, Run, SETTINGS_ATTRIBUTE, check_version, horizontal_names};
pub use topography::{check_topography, read_topography};

/// What a run writes while it goes.
pub struct Output {
    // Declared first, so that its threads end before the folder is released.
    history: History,
    replaced: Replaced,
    _folder: Folder,
}

impl Output {
    /// Claims the output folder and opens the history files. This is the first call that changes
    /// anything on disk, so every check of the input comes before it. `restored` is the checkpoint
    /// that the run starts from.
    pub fn start(run: &Run, restored: Option<&Checkpoint>) -> Result<Self> {
        let continued = restored.filter(|_| matches!(run.restart.start, Start::Continue(_)));
        let streams = History::prepare(run, continued)?;
        let folder = Folder::claim(run)?;
        Ok(Self {
            history: History::open(run, streams, continued)?,
            replaced: Replaced::new(restored),
            _folder: folder,
        })
    }

    /// The variables that [`record`](Self::record) will fetch at this step, in that order.
    pub fn wanted(&self, step: u64) -> Vec<Variable> {
        self.history.wanted(step)
    }

    /// Call at the run's first step, continued or not, and after every cycle. It returns once the
    /// fields are fetched; they are remapped and written while the model goes on.
    pub fn record(&mut self, run: &Run, step: u64, fetch: Fetch) -> Result<()> {
        self.history.record(run, step, fetch)
    }

    /// Why writing has failed in the background, known on the root alone. Not collective.
    pub fn failure(&self) -> Option<Error> {
        self.history.failure()
    }

    /// Waits until every record so far is in its file.
    pub fn flush(&mut self, run: &Run) -> Result<()> {
        self.history.flush(run)
    }

    pub fn history_paths(&self) -> impl Iterator<Item = &Path> {
        self.history.paths()
    }

    /// Writes a numbered checkpoint in `restartdir`, and returns its path.
    pub fn checkpoint(&mut self, run: &Run, state: &State, fetch: FetchField) -> Result<PathBuf> {
        self.history.make_durable(run)?;
        let path = run.restart.dir.join(checkpoint::numbered_name(state.step));
        run.world.on_root(|| self.replaced.set_aside(&path))?;
        checkpoint::write(run, &path, state, &self.history.unfinished_means(), fetch)?;
        Ok(path)
    }

    /// Ends a run that has not failed: completes the history, writes `state.h5` and returns its
    /// path. Only now are the history files and checkpoints that it replaced deleted.
    pub fn finish(&mut self, run: &Run, state: &State, fetch: FetchField) -> Result<PathBuf> {
        self.history.make_durable(run)?;
        let path = run.output_dir.join(checkpoint::FINAL_NAME);
        checkpoint::write(run, &path, state, &self.history.unfinished_means(), fetch)?;
        run.world.on_root(|| self.history.discard_previous().and_then(|()| self.replaced.discard()))?;
        Ok(path)
    }
}
