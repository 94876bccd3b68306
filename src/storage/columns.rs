//! Surfaces in a file on the native columns, and whether those columns are the mesh's.

use super::run::Run;
use super::transit::Input;
use crate::error::Result;
use crate::mesh::Geometry;
use crate::netcdf::{Decoding, Variable};

/// A tolerance for positions that lets those in single precision pass, and not those of the other cube map.
pub const SINGLE_PRECISION: f64 = 1e-6;

/// A variable with one value for each column, and how to bring it into the model's units.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Surface {
    pub name: String,
    decoding: Decoding,
    factor: f64,
}

impl Surface {
    pub fn new(variable: &Variable, factor: f64) -> Self {
        Self { name: variable.name.clone(), decoding: Decoding::of(variable), factor }
    }

    /// Its value at every local node, or NaN where that is missing. Collective.
    pub fn read(&self, run: &Run, file: &Input) -> Result<Vec<f64>> {
        let mut values = vec![0.0; run.mesh.nodes.len()];
        file.read(&self.name, 1, Some(&mut values))?;
        self.decoding.apply(&mut values);
        Ok(values.into_iter().map(|value| value * self.factor).collect())
    }
}

/// The first of a file's columns, counted from 1, that does not lie where the mesh's node does, to within `tolerance`
/// of the size of the globe or plane. `stored` gives degrees, or metres on a plane, at each local node. Collective.
pub fn misplaced_column(run: &Run, stored: &[Vec<f64>; 2], tolerance: f64) -> Option<u64> {
    let (mesh, world) = (run.mesh, run.world);
    let in_place = |index: usize| {
        let [east, north] = run.coordinates_of(&mesh.nodes[index]);
        let [to_east, to_north] = [stored[0][index] - east, stored[1][index] - north];
        let distance = match mesh.geometry {
            Geometry::Sphere => {
                let around = ((to_east + 180.0).rem_euclid(360.0) - 180.0) * libm::cos(north.to_radians());
                libm::hypot(around, to_north) / 360.0
            }
            Geometry::Plane { lower, upper } => {
                let diagonal = libm::hypot(upper[0] - lower[0], upper[1] - lower[1]);
                libm::hypot(to_east, to_north) / (diagonal * run.radius)
            }
        };
        distance <= tolerance
    };
    let first =
        (0..mesh.nodes.len()).find(|&index| !in_place(index)).map_or(u64::MAX, |n| mesh.nodes[n].column());
    world.all_gather(&[first]).into_iter().min().filter(|&column| column != u64::MAX)
}
