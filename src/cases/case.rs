//! What a test case says of itself. A case is a file that submits one [`Case`], and its `mod` line.

use super::initial_state::InitialState;
use crate::config::key::Key;
use crate::config::{Complaint, Reader, Values};
use crate::dynamics::{Hybrid, Levels, Tracers};
use crate::mesh::{Geometry, Planet};
use crate::physics::Process;

pub struct Case {
    /// The value of `test_case`.
    pub name: &'static str,
    pub initial_state: fn(&Conditions) -> Box<dyn InitialState>,
    /// Its parameters, which output files record.
    pub keys: &'static [&'static Key],
    /// The processes that force it.
    pub physics: &'static [&'static Process],
    pub runs_on: RunsOn,
    /// Whether it does so in this config. Level tables then give only their number.
    pub makes_its_levels: fn(&mut Reader) -> bool,
    /// The planet that it runs on, from the config's.
    pub planet: fn(&mut Reader, Planet) -> Planet,
    /// The side of its plane, m, unless the config gives one.
    pub side_of_plane: Option<f64>,
    pub wind: Wind,
    /// Whether `infilenames` may give it its ground.
    pub takes_topography: bool,
    /// Refuses, or gives notice of, the settings that do not suit it.
    pub check: fn(&mut Reader),
}

inventory::collect!(Case);

#[derive(Clone, Copy, PartialEq)]
pub enum RunsOn {
    Sphere,
    Plane,
    Both,
}

/// All but the first go with `prescribed_wind`.
#[derive(Clone, Copy, PartialEq)]
pub enum Wind {
    Free,
    /// From formulas that keep the mass of each column, so that `prescribed_continuity` can follow them.
    OverFlatGround,
    Prescribed,
}

/// What a case's formulas may depend on.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// Those of its [`Case::keys`].
    pub values: &'a Values,
    pub levels: &'a Levels,
    pub planet: Planet,
    pub geometry: Geometry,
    pub tracers: Tracers,
}

impl Conditions<'_> {
    /// The configured levels, for a case that does not make its own.
    pub fn hybrid(&self) -> Hybrid {
        match self.levels {
            Levels::Table(table) => table.clone(),
            Levels::FromCase { .. } => unreachable!("this case makes its own levels"),
        }
    }
}

impl Case {
    /// A case on the sphere that has nothing but an initial state.
    pub const fn new(name: &'static str, initial_state: fn(&Conditions) -> Box<dyn InitialState>) -> Self {
        Self {
            name,
            initial_state,
            keys: &[],
            physics: &[],
            runs_on: RunsOn::Sphere,
            makes_its_levels: |_| false,
            planet: |_, given| given,
            side_of_plane: None,
            wind: Wind::Free,
            takes_topography: false,
            check: |_| (),
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>().find(|case| case.name == name)
    }

    /// The names of the cases that pass a test, in alphabetical order.
    pub fn names(test: impl Fn(&Self) -> bool) -> Vec<&'static str> {
        let mut names: Vec<_> =
            inventory::iter::<Self>().filter(|case| test(case)).map(|case| case.name).collect();
        names.sort_unstable();
        names
    }

    /// Why the case cannot run on a plane or on a sphere, if so. A mesh file's shape is known only
    /// once it is read, so its reader's caller asks again.
    pub fn objection_to_geometry(&self, planar: bool) -> Option<String> {
        let name = self.name;
        match (self.runs_on, planar) {
            (RunsOn::Plane, false) => {
                Some(format!("{name} needs a plane; try topology = 'plane' or a planar mesh_file"))
            }
            (RunsOn::Sphere, true) => {
                let planar = Self::names(|case| case.runs_on != RunsOn::Sphere).join(" or ");
                Some(format!("{name} needs a sphere; on a plane, try {planar}"))
            }
            _ => None,
        }
    }
}

/// Refuses fewer tracers.
pub fn require_tracers(reader: &mut Reader, case: &str, count: usize) {
    if reader.get::<usize>(Key::qsize) < count {
        reader.refuse(
            Key::qsize,
            Complaint::new(format!("{case} needs at least {count} tracers"), format!("set qsize = {count}")),
        );
    }
}

/// For a case that is defined without rotation.
pub fn notice_rotation(reader: &mut Reader) {
    if reader.get::<f64>(Key::omega) != 0.0 {
        let case = reader.text(Key::test_case).unwrap_or_default();
        reader.notice(format!("{case} is defined without rotation, but omega is not 0"));
    }
}

/// For a case that has no form which is the same at every y.
pub fn refuse_slice(reader: &mut Reader) {
    if reader.get(Key::planar_slice) {
        let complaint = Complaint::new(
            "this case varies along y, and cannot be a slice",
            "remove planar_slice to run the whole plane",
        );
        reader.refuse(Key::planar_slice, complaint);
    }
}
