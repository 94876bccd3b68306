//! The key that chooses a run's precision.

use crate::config::Reader;
use crate::config::key::{Key, keys};
use crate::kernel::Precision;

keys! {
    Isobar, Result;

    /// `double`, or `single` to keep the state and compute in 32 bits.
    precision: Word, "double", "";
}

pub fn read_precision(reader: &mut Reader) -> Precision {
    reader.choice(Key::precision, &[("double", Precision::Double), ("single", Precision::Single)])
}
