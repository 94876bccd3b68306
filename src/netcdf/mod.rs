//! netCDF files: a writer of HDF5 that opens as netCDF-4, and one reader for every netCDF format.

mod cf;
mod chunks;
mod classic;
mod guard;
mod hdf;
mod header;
mod raw;
mod reader;
mod units;
mod writer;

pub use cf::{DEFAULT_FILL, Decoding};
pub use header::{Attribute, Attributes, Dimension, Header, Kind, Variable};
pub use reader::File;
pub use units::{Direction, Unit};
pub use writer::Writer;

#[cfg(test)]
mod tests;
