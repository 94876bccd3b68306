//! What a run writes while it goes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkpoint::{Checkpoint, Checkpoints, FINAL_NAME, Publication, State, newest_own, numbered_name};
use super::disk::{self, Draft};
use super::history::{History, Recorder, StreamsDue};
use super::keeping::{ASIDE, Folder, Keeper};
use super::run::Run;
use super::series::{SERIES_NAME, Series};
use super::transit::Writers;
use crate::backend::{Account, Device};
use crate::diagnostics::Figure;
use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::regrid::Remapper;

/// What an [`Output`] takes its values from.
pub struct Origins<'a> {
    pub recorder: &'a Recorder,
    pub remappers: &'a [Arc<Remapper>],
    /// At each local node, for a ground that moves: the one of step 0, which is what a history holds.
    pub first_ground: Option<Vec<f64>>,
    /// The diagnostics of the first state, unless they are switched off.
    pub figures: Option<&'a [Figure]>,
    /// The model's fields in a checkpoint, if there is memory for a snapshot of them.
    pub snapshot_fields: Option<usize>,
}

/// A state is taken first, and reaches a file only once its step is [trusted](Self::trust). The methods that take a
/// device are collective.
pub struct Output {
    // Fields are dropped in order, so all threads end before the folder is released.
    history: History,
    /// The root's.
    series: Option<Series>,
    /// The checkpoint that waits for the diagnostics of its own step.
    awaiting_series: Option<Publication>,
    checkpoints: Checkpoints,
    keeper: Arc<Keeper>,
    /// How many ranks write.
    pub writers: usize,
    sound: u64,
    world: Communicator,
    _folder: Folder,
}

/// Those that the config chooses, if they all reach the run's folders. Collective.
fn writers_of(run: &Run, keeper: &Keeper) -> Writers {
    let (mut writers, restart_dir) = (Writers::choose(run.writers, run.world), &run.restart.dir);
    writers.require_shared(run.output_dir, || Draft::of(&run.output_dir.join(FINAL_NAME)));
    if *restart_dir != run.output_dir.join("restart") {
        writers
            .require_shared(restart_dir, || keeper.draft_of_checkpoint(&restart_dir.join(numbered_name(0))));
    }
    writers
}

/// A new run without diagnostics leaves none of an earlier one beside its results.
fn clear_series(run: &Run) -> Result<()> {
    let path = run.output_dir.join(SERIES_NAME);
    if path.exists() { disk::set_aside(&path, ASIDE).map(drop) } else { Ok(()) }
}

impl Output {
    /// Claims the output folder and opens its files. This is the first call that changes anything on disk, so
    /// every check of the input comes before it. `restored` is the checkpoint that the run starts from.
    pub fn start(
        run: &Run,
        device: &mut Device,
        sources: &Origins,
        restored: Option<&Checkpoint>,
    ) -> Result<Self> {
        let continued = restored.filter(|_| run.continues());
        let streams = History::prepare(
            run,
            device,
            sources.recorder,
            sources.remappers,
            sources.first_ground.as_deref(),
            continued,
        )?;
        let folder = Folder::claim(run)?;
        let keeper = Arc::new(Keeper::new(
            run,
            continued.map(|checkpoint| (checkpoint.settings(), numbered_name(checkpoint.step()))),
        ));
        let writers = writers_of(run, &keeper);
        let sums = || sources.recorder.streams.iter().flat_map(|arrays| arrays.sums.values());
        let levels = sums().map(|sum| sum.levels()).fold(run.levels.count(), usize::max);
        let snapshot = sources.snapshot_fields.map(|fields| fields + sums().count());
        let history =
            History::open(run, device, (sources.recorder, streams), (&writers, &keeper), continued)?;
        let initial = run
            .initial_files
            .iter()
            .filter(|_| restored.is_none())
            .chain(run.data_files)
            .map(|path| path.as_path());
        let mut inputs = restored.map(Checkpoint::path).into_iter().chain(run.topography).chain(initial);
        run.world.on_root(|| {
            if continued.is_none() {
                keeper.begin(newest_own(run.output_dir, &run.restart.dir))?;
            }
            inputs.try_for_each(|source| keeper.protect(source))
        })?;
        let series = run.world.kept_on_root(|| match (sources.figures, continued) {
            (Some(figures), _) => Series::open(run, figures, continued, &keeper).map(Some),
            (None, None) => clear_series(run).map(|()| None),
            (None, Some(_)) => Ok(None),
        })?;
        let mut output = Self {
            history,
            series: series.flatten(),
            awaiting_series: None,
            checkpoints: Checkpoints::new(run, device, (&writers, &keeper), snapshot, levels)?,
            keeper,
            writers: writers.ranks.len(),
            sound: 0,
            world: run.world.clone(),
            _folder: folder,
        };
        let step = continued.map_or(0, Checkpoint::step);
        output.trust(device, step)?;
        // The records of the step that a run continues from are written already, unless parcels set out there.
        let due = match continued.map(Checkpoint::parcels) {
            None => StreamsDue::at(0, sources.recorder),
            Some(None) => StreamsDue::of_parcels(sources.recorder),
            Some(Some(_)) => StreamsDue::default(),
        };
        output.take_history(device, step, due)?;
        if let (Some(figures), None) = (sources.figures, continued) {
            output.add_figures(0, figures);
        }
        output.trust(device, step).map(|()| output)
    }

    /// Whether the model must stand until these have left the device, so that their step must be trusted first.
    pub fn waits_for(&self, history: StreamsDue, checkpoint: bool) -> bool {
        self.history.waits_for(history) || checkpoint && !self.checkpoints.has_snapshot
    }

    /// Call after every cycle, with all earlier steps trusted.
    pub fn take_history(&mut self, device: &mut Device, step: u64, due: StreamsDue) -> Result<()> {
        if due.samples == 0 && self.history.is_idle() {
            return Ok(());
        }
        device.charged_to(Account::History, |device| self.history.take(device, step, due))
    }

    /// Takes a numbered checkpoint, for `restartdir`.
    pub fn take_checkpoint(&mut self, run: &Run, device: &mut Device, state: State) -> Result<()> {
        device.charged_to(Account::Checkpoints, |device| self.take_state(run, device, state, true))
    }

    fn take_state(
        &mut self,
        run: &Run,
        device: &mut Device,
        mut state: State,
        is_numbered: bool,
    ) -> Result<()> {
        let publication = Publication::awaiting(1 + usize::from(self.series.is_some()));
        self.history.save_means(&mut state);
        self.history.secure(state.step, publication.clone());
        self.history.take(device, state.step, StreamsDue::default())?;
        self.awaiting_series = Some(publication.clone());
        self.checkpoints.take(run, device, state, is_numbered, publication)
    }

    /// Adds a record to `diagnostics.nc`, before its step is trusted.
    pub fn add_figures(&mut self, step: u64, figures: &[Figure]) {
        if let Some(series) = &mut self.series {
            series.add(step, figures);
        }
    }

    /// Lets all that was taken up to this step reach its file, and moves on what needs no waiting.
    pub fn trust(&mut self, device: &mut Device, step: u64) -> Result<()> {
        self.sound = step;
        match (&mut self.series, self.awaiting_series.take()) {
            (Some(series), Some(checkpoint)) => series.secure(checkpoint),
            (Some(series), None) => series.advance(),
            (None, _) => {}
        }
        self.history.advance(device, step)?;
        self.checkpoints.advance(device, step)
    }

    /// Why writing has failed in the background, known on the root alone.
    pub fn failure(&self) -> Option<Error> {
        self.history
            .failure()
            .or_else(|| self.series.as_ref()?.failure())
            .or_else(|| self.checkpoints.failure())
    }

    /// On the root, the next numbered checkpoint that has reached the disk.
    pub fn newly_saved(&self) -> Option<PathBuf> {
        self.checkpoints.newly_saved()
    }

    /// Waits until all that is trusted is in its file.
    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        let history = device.charged_to(Account::History, |device| self.history.flush(device, self.sound));
        let series = self.world.agree(self.series.as_mut().map_or(Ok(()), |series| series.flush(device)));
        let checkpoints = device.charged_to(Account::Checkpoints, |device| self.checkpoints.flush(device));
        history.and(series).and(checkpoints)
    }

    /// Those of the history and, on the root, the diagnostics.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.history.paths().chain(self.series.iter().map(|series| series.path.as_path()))
    }

    /// Ends a job that has not failed: writes `state.h5`, closes the other files, and returns its path.
    pub fn finish(&mut self, run: &Run, device: &mut Device, state: State) -> Result<PathBuf> {
        let step = state.step;
        self.take_state(run, device, state, false)?;
        self.trust(device, step).and_then(|()| self.flush(device))?;
        self.history.close(step);
        self.series.iter_mut().for_each(Series::close);
        self.flush(device).map(|()| run.output_dir.join(FINAL_NAME))
    }

    /// One more file in the output folder, on the root.
    pub fn write(&self, name: &str, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.keeper.write(name, contents)
    }

    /// The run has reached its end, so what it has replaced is deleted. Collective.
    pub fn conclude(&self) -> Result<()> {
        self.world.on_root(|| self.keeper.conclude())
    }
}
