//! The files of a run: history, diagnostics, checkpoints and input. Calls that take a [`Run`] are collective, and their
//! errors reach every rank.

mod checkpoint;
mod columns;
mod disk;
mod history;
mod keeping;
mod output;
mod parcel_places;
mod record_file;
mod run;
mod series;
#[cfg(test)]
mod tests;
mod topography;
mod transit;

pub use checkpoint::{
    Checkpoint, PARCEL_RELEASE, ROUTED_SLABS, Restart, RestartFile, SavedField, SavedParcels, Search, Start,
    State, earlier_step, has_own_checkpoint, numbered_name, read_restart,
};
pub use disk::{folder_of, json, refuse_to_replace_data, write_whole};
pub use history::{
    Grids, HistorySettings, Offer, Recorder, Recording, Schedule, StepSchedule, Stream, StreamsDue,
    active_streams, check_history, describe_history, describes_cells, history_bytes, history_file_bytes,
    read_history,
};
pub use keeping::Folder;
pub use output::{Origins, Output};
pub use run::{Columns, Run, SETTINGS_ATTRIBUTE, check_version, horizontal_names, is_isobars};
pub use series::SERIES_NAME;
pub use topography::{check_topography, read_topography};
pub use transit::{SLAB_VALUES, WriterChoice, Writers, read_writers};
