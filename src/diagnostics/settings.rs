//! When diagnostics are printed.

use serde::{Deserialize, Serialize};

use crate::config::Reader;
use crate::config::key::{Key, keys};

keys! {
    Control, Files;

    /// The interval between printed diagnostics.
    statefreq: Integer(1, HUGE), "1", "steps";
    /// Prints diagnostics of the initial state only.
    disable_diagnostics: Logical, ".false.", "";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiagnosticsSettings {
    /// If false, only the initial state is described.
    pub enabled: bool,
    /// Dynamics steps between reports; at least 1.
    pub every: u64,
}

pub fn read_diagnostics(reader: &mut Reader) -> DiagnosticsSettings {
    DiagnosticsSettings {
        enabled: !reader.get::<bool>(Key::disable_diagnostics),
        every: reader.get(Key::statefreq),
    }
}
