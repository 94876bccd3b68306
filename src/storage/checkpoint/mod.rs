//! Checkpoints, `state.h5` among them: the state on native columns, whatever the layout.

mod file;
mod fit;
mod format;
mod locate;
mod publication;
mod read;
mod settings;
mod write;

pub use format::{FINAL_NAME, PARCEL_RELEASE, SavedField, SavedParcels, State, numbered_name};
pub use locate::{Search, earlier_step, has_own_checkpoint, newest_own};
pub use publication::Publication;
pub use read::Checkpoint;
pub use settings::{Restart, RestartFile, Start, read_restart};
pub use write::{Checkpoints, ROUTED_SLABS};
