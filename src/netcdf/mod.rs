//! netCDF files: a writer of HDF5 that opens as netCDF-4, and one reader for every netCDF format.

mod calendar;
mod cf;
mod chunks;
mod classic;
mod epoch;
mod guard;
mod hdf;
mod header;
mod raw;
mod reader;
mod units;
mod writing;

pub use calendar::Moment;
pub use cf::{DEFAULT_FILL, Decoding};
pub use header::{Attribute, Attributes, Dimension, Header, Kind, Variable};
pub use reader::File;
pub use units::{Direction, Unit};
pub use writing::{ChunkId, Layout, Writer, deflated, encoded, fall_back_to_spare, is_unclosed};

#[cfg(test)]
pub mod tests;
