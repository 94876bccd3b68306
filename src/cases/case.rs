//! What a test case says of itself. A case is a file that submits one [`Case`], and its `mod` line.

use super::initial_state::InitialState;
use crate::config::key::Key;
use crate::config::{Reader, Values};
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
    /// If so, level tables give only their number.
    pub makes_its_levels: bool,
    /// Whether it has a wind from formulas, for `prescribed_wind`.
    pub has_flow: bool,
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
            makes_its_levels: false,
            has_flow: false,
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
