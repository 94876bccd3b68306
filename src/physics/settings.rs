//! The processes of a run.

use serde::{Deserialize, Serialize};

use super::process::Process;
use super::{dcmip2016, held_suarez, moist_held_suarez};
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader, Values};
use crate::dynamics::Tracers;

keys! {
    Isobar, Result;

    /// `none`, `held_suarez`, `moist_held_suarez` or `dcmip2016`: [physics](physics.md) in place of the test case's own.
    physics: Word, "", "";
}

const PACKAGES: [(&str, &[&Process]); 4] = [
    ("none", &[]),
    ("held_suarez", &[&held_suarez::PROCESS]),
    ("moist_held_suarez", &[&moist_held_suarez::PROCESS]),
    ("dcmip2016", &[&dcmip2016::UNDER_JETS]),
];

fn is_dcmip2016(process: &str) -> bool {
    [dcmip2016::UNDER_JETS.name, dcmip2016::WARM_SEA.name].contains(&process)
}

/// How many of the first tracers a process takes for water. It rains if there are any.
fn water_tracers(process: &str) -> usize {
    if is_dcmip2016(process) { 3 } else { usize::from(process == moist_held_suarez::PROCESS.name) }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhysicsSettings {
    /// In the order in which they run.
    names: Vec<String>,
    pub values: Values,
}

impl PhysicsSettings {
    /// Why these processes cannot run on a plane, if this is one.
    pub fn objection_to_geometry(&self, planar: bool) -> Option<String> {
        let name = self
            .names
            .iter()
            .find(|&name| planar && (name == held_suarez::PROCESS.name || water_tracers(name) > 0))?;
        Some(format!("physics = '{name}' depends on latitude, and needs a sphere"))
    }

    /// How many of the first tracers are water that rains.
    pub fn water_tracers(&self) -> usize {
        self.names.iter().map(|name| water_tracers(name)).max().unwrap_or(0)
    }

    pub fn processes(&self) -> impl Iterator<Item = &'static Process> {
        let all = Process::all();
        let named = move |name: &String| {
            *all.iter().find(|process| process.name == name).expect("a process is submitted")
        };
        self.names.iter().map(named)
    }
}

/// Gives the keys of the tracers the defaults that `physics` needs.
pub fn assume_water(reader: &mut Reader) {
    let count = reader.text(Key::physics).map_or(0, |name| water_tracers(&name));
    if count > 0 {
        reader.assume(Key::qsize, &count.to_string());
        reader.assume(Key::moisture, "moist");
        reader.assume(Key::limiter_option, "9");
    }
}

/// Whether a process has its rain, and all that it needs for that.
fn is_kept(reader: &mut Reader, process: &Process, tracers: Tracers) -> bool {
    let name = process.name;
    if is_dcmip2016(name) {
        if reader.get::<i64>(Key::dcmip16_prec_type) < 0 {
            return false;
        }
        for &key in process.keys {
            if reader.get::<i64>(key) > 1 {
                reader.refuse(
                    key,
                    Complaint::new(format!("{} must be 1 or less", key.name), key.description()),
                );
            }
        }
    }
    let needed = water_tracers(name);
    if reader.is_faulty(Key::qsize) {
        return false;
    } else if tracers.count < needed {
        let message =
            format!("this moist physics needs at least {needed} tracer{}", if needed > 1 { "s" } else { "" });
        reader.refuse(Key::qsize, Complaint::new(message, format!("set qsize = {needed}")));
    } else if name == moist_held_suarez::PROCESS.name && !tracers.moist {
        reader.refuse(
            Key::moisture,
            Complaint::new(format!("{name} needs moist air"), "set moisture = 'moist'"),
        );
    } else if needed > 0 && !tracers.moist {
        reader.notice("it rains although moisture = 'dry', as in HOMME: the water then has no weight");
    }
    true
}

/// Those that `physics` or else the test case names, and then those that a key switches on.
pub fn read_physics(reader: &mut Reader, of_case: &[&'static Process], tracers: Tracers) -> PhysicsSettings {
    let rains_its_way = |processes: &[&Process]| processes.iter().any(|process| is_dcmip2016(process.name));
    let chosen = reader.text(Key::physics).map(|_| reader.choice(Key::physics, &PACKAGES));
    let mut of_case = chosen
        .filter(|&chosen| !(rains_its_way(chosen) && rains_its_way(of_case)))
        .unwrap_or(of_case)
        .to_vec();
    of_case.retain(|process| is_kept(reader, process, tracers));
    let mut switched = Process::all();
    switched.retain(|process| {
        process.switch.is_some_and(|key| reader.values(&[key]).is_on(key))
            && !of_case.iter().any(|named| named.name == process.name)
    });
    let processes = [of_case, switched].concat();
    let keys = Vec::from_iter(processes.iter().flat_map(|process| process.keys).copied());
    PhysicsSettings {
        names: processes.iter().map(|process| process.name.into()).collect(),
        values: reader.values(&keys),
    }
}
