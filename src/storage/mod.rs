//! The files of a run: history, diagnostics, checkpoints and input. Calls that take a [`Run`] are collective, and their
//! errors reach every rank.

mod checkpoint;
mod columns;
mod conveyor;
mod disk;
mod folder;
mod history;
mod output;
mod run;
mod series;
#[cfg(test)]
mod tests;
mod topography;

pub use checkpoint::{
    Checkpoint, GATHERED_SLABS, Restart, RestartFile, SavedField, Start, State, numbered_name, read_restart,
};
pub use columns::SLAB_VALUES;
pub use disk::{write_json, write_whole};
pub use history::{
    Grids, HistorySettings, Recorder, Recording, Schedule, StepSchedule, Stream, StreamsDue, active_streams,
    describe_history, history_bytes, read_history,
};
pub use output::{Origins, Output};
pub use run::{Columns, Run, SETTINGS_ATTRIBUTE, check_version, horizontal_names};
pub use series::SERIES_NAME;
pub use topography::{check_topography, read_topography};
