//! Where the points of a file lie, and what each gives to a column.

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::scattered::scattered_weights;
use super::weights::Weights;
use crate::mesh::Node;
use crate::mesh::vector::Vector;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Places {
    Grid(Grid),
    /// Longitudes and latitudes in radians, or x and y in radii.
    Columns([Vec<f64>; 2]),
}

impl Places {
    /// A vector for each point, from its two coordinates.
    fn map(&self, vector: impl Fn(f64, f64) -> Vector) -> Vec<Vector> {
        match self {
            Self::Grid(Grid { longitudes, latitudes }) => latitudes
                .iter()
                .flat_map(|&north| longitudes.iter().map(move |&east| (east, north)))
                .map(|(east, north)| vector(east, north))
                .collect(),
            Self::Columns([east, north]) => {
                east.iter().zip(north).map(|(&east, &north)| vector(east, north)).collect()
            }
        }
    }

    /// Or else why a variable on these points cannot be used.
    pub fn weights(&self, nodes: &[Node], spacings: &[f64], planar: bool) -> Result<Weights, String> {
        if let Self::Grid(grid) = self {
            return Ok(grid.weights(nodes, spacings));
        }
        let positions = self.map(|east, north| match planar {
            false => {
                [libm::cos(north) * libm::cos(east), libm::cos(north) * libm::sin(east), libm::sin(north)]
            }
            true => [east, north, 0.0],
        });
        scattered_weights(&positions, nodes).map_err(|node| {
            format!("does not cover the mesh: it has nothing near column {}", nodes[node].column())
        })
    }

    /// East or north at each point. They turn from place to place, and fastest at the poles.
    pub fn directions(&self, is_eastward: bool, planar: bool) -> Vec<Vector> {
        self.map(|east, north| match (planar, is_eastward) {
            (false, true) => [-libm::sin(east), libm::cos(east), 0.0],
            (false, false) => {
                [-libm::sin(north) * libm::cos(east), -libm::sin(north) * libm::sin(east), libm::cos(north)]
            }
            (true, true) => [1.0, 0.0, 0.0],
            (true, false) => [0.0, 1.0, 0.0],
        })
    }
}
