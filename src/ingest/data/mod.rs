//! The variables of `data_files`: where their records are, and their way to the device as the run needs them.

mod feed;
mod records;
mod series;
mod settings;

pub use feed::Feed;
pub use settings::{DataFiles, DataSettings};
