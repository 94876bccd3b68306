//! The polygon round each node of a sphere. Together they tile it, and each has about its node's area.

use std::collections::BTreeMap;

use super::local::{LocalMesh, Sharer};
use super::map::Quadrilateral;
use super::vector::{Vector, dot};
use crate::numerics::gll::NP;

/// Where along ξ or ζ the quadrature weights of the points so far add up to.
const CUTS: [f64; NP - 1] = [-5.0 / 6.0, 0.0, 5.0 / 6.0];
pub const CORNERS_PER_ELEMENT: usize = CUTS.len() * CUTS.len();

/// Corners are numbered by their element, and then within it.
#[derive(Clone, Copy)]
pub struct Corner {
    pub number: u64,
    pub position: Vector,
}

pub struct ControlVolumes<'a> {
    mesh: &'a LocalMesh,
    /// The rank's own, and those that touch them.
    elements: BTreeMap<u64, Quadrilateral>,
}

/// The corners of its element that are next to a point.
fn next_to(sharer: &Sharer) -> impl Iterator<Item = usize> + use<> {
    let [along, across] = [usize::from(sharer.point) % NP, usize::from(sharer.point) / NP]
        .map(|index| index.saturating_sub(1)..(index + 1).min(CUTS.len()));
    across.flat_map(move |j| along.clone().map(move |i| CUTS.len() * j + i))
}

impl LocalMesh {
    /// The most corners that one of this rank's nodes has.
    pub fn most_corners(&self) -> usize {
        (0..self.nodes.len())
            .map(|node| self.sharers(node).iter().flat_map(next_to).count())
            .max()
            .unwrap_or(0)
    }
}

impl<'a> ControlVolumes<'a> {
    pub fn new(mesh: &'a LocalMesh) -> Self {
        let all =
            mesh.elements.iter().map(|element| element.quadrilateral()).chain(mesh.ghosts.iter().copied());
        Self { mesh, elements: all.map(|element| (element.id, element)).collect() }
    }

    pub fn corner(&self, element: u64, index: usize) -> Corner {
        let at = [CUTS[index % CUTS.len()], CUTS[index / CUTS.len()]];
        let number = CORNERS_PER_ELEMENT as u64 * element + index as u64;
        Corner { number, position: self.mesh.map.position(&self.elements[&element], at) }
    }

    /// Anticlockwise.
    pub fn round(&self, node: usize) -> Vec<Corner> {
        let of_sharer = |sharer: &'a Sharer| next_to(sharer).map(|index| self.corner(sharer.element, index));
        let (mut corners, centre) =
            (Vec::from_iter(self.mesh.sharers(node).iter().flat_map(of_sharer)), &self.mesh.nodes[node]);
        let bearing = |corner: &Corner| {
            libm::atan2(dot(corner.position, centre.north()), dot(corner.position, centre.east()))
        };
        corners.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        corners
    }
}

impl Corner {
    /// Its longitude, from 0 to 360, and its latitude.
    pub fn degrees(self) -> [f64; 2] {
        let [x, y, z] = self.position;
        [libm::atan2(y, x).to_degrees().rem_euclid(360.0), libm::atan2(z, libm::hypot(x, y)).to_degrees()]
    }
}
