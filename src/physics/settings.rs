//! The processes of a run.

use serde::{Deserialize, Serialize};

use super::process::Process;
use crate::config::{Reader, Values};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhysicsSettings {
    /// In the order in which they run.
    names: Vec<String>,
    pub values: Values,
}

impl PhysicsSettings {
    pub fn processes(&self) -> impl Iterator<Item = &'static Process> {
        let all = Process::all();
        let named = move |name: &String| {
            *all.iter().find(|process| process.name == name).expect("a process is submitted")
        };
        self.names.iter().map(named)
    }
}

/// Those that the test case names, and then those that a key switches on.
pub fn read_physics(reader: &mut Reader, of_case: &[&'static Process]) -> PhysicsSettings {
    let mut switched = Process::all();
    switched.retain(|process| {
        process.switch.is_some_and(|key| reader.values(&[key]).is_on(key))
            && !of_case.iter().any(|named| named.name == process.name)
    });
    let processes = [of_case, &switched].concat();
    let keys = Vec::from_iter(processes.iter().flat_map(|process| process.keys).copied());
    PhysicsSettings {
        names: processes.iter().map(|process| process.name.into()).collect(),
        values: reader.values(&keys),
    }
}
