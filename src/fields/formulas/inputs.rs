//! What formulas start from, and the constants that they know.

use serde::{Deserialize, Serialize};

use crate::fields::quantity::Layers;
use crate::fields::variable::Variable;
use crate::formula::{self, Bearing};
use crate::mesh::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Longitude,
    Latitude,
    /// Along a Cartesian axis, in radii.
    Position(usize),
    Eta,
    Time,
    State(Variable),
    Data {
        number: usize,
        has_levels: bool,
    },
}

/// A value depends on the column's place; on the level; on more than those two; on pₛ; on the air; on its vertical motion.
pub const PLACE: Bearing = 1;
pub const LEVEL: Bearing = 2;
const MORE: Bearing = 4;
pub const SURFACE_PRESSURE: Bearing = 8;
pub const AIR: Bearing = 16;
pub const ASCENT: Bearing = 32;

impl formula::Input for Input {
    fn bearing(self) -> Bearing {
        match self {
            Self::Longitude | Self::Latitude | Self::Position(_) => PLACE,
            Self::Eta => LEVEL,
            Self::Time | Self::State(Variable::Geos | Variable::Phis) => MORE,
            Self::Data { has_levels, .. } => MORE | if has_levels { LEVEL } else { 0 },
            Self::State(Variable::Ps) => MORE | SURFACE_PRESSURE,
            Self::State(Variable::Omega | Variable::W) => MORE | LEVEL | AIR | ASCENT,
            Self::State(variable) => {
                MORE | AIR | if variable.layers() == Layers::Surface { 0 } else { LEVEL }
            }
        }
    }
}

impl Input {
    /// The value of one that depends on the place alone.
    pub fn at(self, node: &Node) -> Option<f64> {
        match self {
            Self::Longitude => Some(node.lon),
            Self::Latitude => Some(node.lat),
            Self::Position(axis) => Some(node.position[axis]),
            _ => None,
        }
    }
}

/// What formulas know of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub radius: f64,
    pub rotation: f64,
    pub tracers: usize,
    /// `None` while the mesh is a file that has not been read.
    pub planar: Option<bool>,
    /// Those of the built-in plane, in m.
    pub periods: Option<[f64; 2]>,
}
