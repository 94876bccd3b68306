//! What a run writes while it goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use super::checkpoint::{self, Checkpoint, Checkpoints, Earlier, Replaced, Start, State};
use super::disk;
use super::folder::Folder;
use super::history::{History, Recorder, StreamsDue};
use super::run::Run;
use super::series::{SERIES_NAME, Series};
use crate::backend::{Account, Device};
use crate::diagnostics::Figure;
use crate::error::{Error, Result};
use crate::regrid::Remapper;

/// What an [`Output`] takes its values from.
pub struct Origins<'a> {
    pub recorder: &'a Recorder,
    pub remappers: &'a [Arc<Remapper>],
    /// The diagnostics of the first state, unless they are switched off.
    pub figures: Option<&'a [Figure]>,
    /// The model's fields in a checkpoint, if there is memory for a snapshot of them.
    pub snapshot_fields: Option<usize>,
}

/// A state is taken first, and reaches a file only once its step is [trusted](Self::trust). The methods that take a
/// device are collective.
pub struct Output {
    // Fields are dropped in order. A checkpoint may wait for the others, and all threads end before the folder is released.
    history: History,
    series: Option<Series>,
    /// The checkpoint that waits for the diagnostics of its own step.
    awaiting_series: Option<Sender<()>>,
    checkpoints: Checkpoints,
    sound: u64,
    _folder: Folder,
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
        let continued = restored.filter(|_| matches!(run.restart.start, Start::Continue(_)));
        let streams = History::prepare(run, device, sources.recorder, sources.remappers, continued)?;
        let folder = Folder::claim(run)?;
        let sums = || sources.recorder.streams.iter().flat_map(|arrays| arrays.sums.values());
        let levels = sums().map(|sum| sum.levels()).fold(run.levels.count(), usize::max);
        let snapshot = sources.snapshot_fields.map(|fields| fields + sums().count());
        let mut output = Self {
            history: History::open(run, device, sources.recorder, streams, continued)?,
            series: sources.figures.map(|figures| Series::open(run, figures, continued)).transpose()?,
            awaiting_series: None,
            checkpoints: Checkpoints::new(run, device, Replaced::new(restored), snapshot, levels),
            sound: 0,
            _folder: folder,
        };
        if output.series.is_none() && continued.is_none() {
            run.world.on_root(|| disk::keep_as_previous(&run.output_dir.join(SERIES_NAME)))?;
        }
        let step = continued.map_or(0, Checkpoint::step);
        output.trust(device, step)?;
        // The records of the step that a run continues from are written already.
        let due =
            if continued.is_some() { StreamsDue::default() } else { StreamsDue::at(0, sources.recorder) };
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
        let path = run.restart.dir.join(checkpoint::numbered_name(state.step));
        device.charged_to(Account::Checkpoints, |device| self.take_state(run, device, state, (&path, true)))
    }

    fn take_state(
        &mut self,
        run: &Run,
        device: &mut Device,
        mut state: State,
        destination: (&Path, bool),
    ) -> Result<()> {
        // The checkpoint before may be waiting for records that are still on the device.
        self.history.pay_reports(device)?;
        // It fails if those records have, and then their error is the one to tell.
        self.checkpoints
            .flush(device)
            .or_else(|error| run.world.agree(Err(self.failure().unwrap_or(error))))?;
        self.history.save_means(&mut state);
        let mut reports = vec![self.history.report(state.step)];
        self.history.take(device, state.step, StreamsDue::default())?;
        if self.series.is_some() {
            let (sender, receiver) = channel();
            self.awaiting_series = Some(sender);
            reports.push(receiver);
        }
        let earlier = Earlier { paths: self.paths().map(Path::to_owned).collect(), reports };
        self.checkpoints.take(run, device, &state, destination, earlier)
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
        if let Some(series) = &mut self.series {
            match self.awaiting_series.take() {
                Some(checkpoint) => series.report(checkpoint),
                None => series.advance(),
            }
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
        let series = self.series.as_mut().map_or(Ok(()), |series| series.flush(device));
        if history.is_err() {
            self.history.abandon();
        }
        history
            .and(series)
            .and(device.charged_to(Account::Checkpoints, |device| self.checkpoints.flush(device)))
    }

    /// Those of the history and the diagnostics.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.history.paths().chain(self.series.iter().map(|series| series.path.as_path()))
    }

    /// Ends a run that has not failed: writes `state.h5` and returns its path. Only now are the files that it
    /// replaced deleted.
    pub fn finish(&mut self, run: &Run, device: &mut Device, state: State) -> Result<PathBuf> {
        let (path, step) = (run.output_dir.join(checkpoint::FINAL_NAME), state.step);
        self.take_state(run, device, state, (&path, false))?;
        self.checkpoints.discard_replaced(step);
        self.trust(device, step).and_then(|()| self.flush(device))?;
        let series = run.output_dir.join(SERIES_NAME);
        run.world.on_root(|| {
            self.history
                .paths()
                .chain([&*series])
                .try_for_each(|path| disk::remove_if_present(&disk::previous(path)))
        })?;
        Ok(path)
    }
}
