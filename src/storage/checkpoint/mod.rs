//! Checkpoints, `state.h5` among them: the state on native columns, whatever the layout.

mod file;
mod format;
mod locate;
mod read;
mod replaced;
mod settings;
mod write;

pub use format::{FINAL_NAME, SavedField, State, numbered_name};
pub use read::Checkpoint;
pub use replaced::Replaced;
pub use settings::{Restart, RestartFile, Start, read_restart};
pub use write::{Checkpoints, Earlier, GATHERED_SLABS};
