//! One rank's part of a mesh: np=4 quadrilaterals, their nodes and their metric.
//!
//! Lengths are in units of `rearth`, on a plane too. Every number here depends on the mesh alone,
//! bit for bit, never on the partition.

use super::map::{CORNER_POINTS, ElementMap, Quadrilateral};
use super::metric::PointMetric;
use super::vector::{cross, dot, scale, subtract};
use crate::numerics::ExactSum;
use crate::numerics::gll::{POINTS, point_weight};
use crate::parallel::Communicator;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Geometry {
    Sphere,
    /// The corners of the bounding box, as (x, y).
    Plane {
        lower: [f64; 2],
        upper: [f64; 2],
    },
}

#[derive(Clone, Debug)]
pub struct Element {
    /// Global number, from 0; HOMME's less one on the cubed sphere.
    pub id: u64,
    /// Each point's index in [`LocalMesh::nodes`].
    pub nodes: [u32; POINTS],
    /// At (ξ, ζ) = (−1, −1), (1, −1), (1, 1), (−1, 1): unit vectors, or (x, y, 0) on a plane.
    pub corners: [[f64; 3]; 4],
    pub metric: [PointMetric; POINTS],
}

impl Element {
    /// M at a point: J times the quadrature weight.
    pub fn mass(&self, point: usize) -> f64 {
        point_weight(point) * self.metric[point].jacobian
    }

    pub fn area(&self) -> f64 {
        (0..POINTS).map(|point| self.mass(point)).sum()
    }
}

/// One point of one element, on any rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sharer {
    /// The element's global number.
    pub element: u64,
    pub point: u8,
    pub rank: u32,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The native column, from 0: nodes are numbered where they first occur, going through the
    /// elements by global number and through their points in order.
    pub id: u64,
    /// A unit vector, or (x, y, 0) on a plane, as the first sharer places it.
    pub position: [f64; 3],
    /// Radians in [0, 2π), and 0 at a pole and on a plane.
    pub lon: f64,
    /// Radians; 0 on a plane.
    pub lat: f64,
    /// ΣJ over the sharers, in their order. All sharers of a node have one quadrature weight.
    pub jacobian_sum: f64,
    /// The assembled mass: the sharers' quadrature weight times `jacobian_sum`.
    pub area: f64,
    /// The assembled outward unit normal in the (east, north) basis on a wall, else zero.
    pub wall_normal: [f64; 2],
    /// East and north.
    pub(super) basis: [[f64; 3]; 2],
}

fn cos_arc([from_lon, from_lat]: [f64; 2], [lon, lat]: [f64; 2]) -> f64 {
    libm::sin(lat) * libm::sin(from_lat) + libm::cos(lat) * libm::cos(from_lat) * libm::cos(from_lon - lon)
}

/// The angle between two points, each a longitude and a latitude.
pub fn arc(from: [f64; 2], to: [f64; 2]) -> f64 {
    libm::acos(cos_arc(from, to).clamp(-1.0, 1.0))
}

impl Node {
    /// Its native column as messages count them, from 1.
    pub fn column(&self) -> u64 {
        self.id + 1
    }

    /// The Cartesian unit vector along which u points: x on a plane.
    pub fn east(&self) -> [f64; 3] {
        self.basis[0]
    }

    /// The Cartesian unit vector along which v points: y on a plane.
    pub fn north(&self) -> [f64; 3] {
        self.basis[1]
    }

    /// The angle between the node and a point on the sphere.
    pub fn distance(&self, lon: f64, lat: f64) -> f64 {
        arc([self.lon, self.lat], [lon, lat])
    }

    pub fn cos_distance(&self, lon: f64, lat: f64) -> f64 {
        cos_arc([self.lon, self.lat], [lon, lat])
    }

    /// A wind less its component through the wall, if the node is on one.
    pub fn along_wall(&self, [u, v]: [f64; 2]) -> [f64; 2] {
        let [east, north] = self.wall_normal;
        let outflow = u * east + v * north;
        [u - outflow * east, v - outflow * north]
    }
}

#[derive(Clone, Debug)]
pub struct LocalMesh {
    pub geometry: Geometry,
    pub global_elements: u64,
    pub global_nodes: u64,
    /// Whether the mesh has a wall on any rank.
    pub has_walls: bool,
    /// The rank that holds this part.
    pub rank: u32,
    /// This rank's elements, possibly none, ordered so that any run of them is a compact patch.
    pub elements: Vec<Element>,
    /// Every node of those elements, by increasing id.
    pub nodes: Vec<Node>,
    /// Node n's sharers are `sharers[sharer_starts[n]..sharer_starts[n + 1]]`.
    pub(super) sharer_starts: Vec<u32>,
    pub(super) sharers: Vec<Sharer>,
    pub(super) map: ElementMap,
    /// Other ranks' elements, among them all that share a node with this rank's.
    pub(super) ghosts: Vec<Quadrilateral>,
}

impl LocalMesh {
    /// Every element point at a node, on any rank, by global element and then by point.
    pub fn sharers(&self, node: usize) -> &[Sharer] {
        &self.sharers[self.sharer_starts[node] as usize..self.sharer_starts[node + 1] as usize]
    }

    /// The sharers of an element's corners: itself, and every element that touches it, some more than once.
    pub fn around(&self, element: &Element) -> impl Iterator<Item = &Sharer> + use<'_> {
        let corners = CORNER_POINTS.map(|point| element.nodes[point] as usize);
        corners.into_iter().flat_map(|node| self.sharers(node))
    }

    /// Σ area · value(node) over the whole mesh, exactly. Collective.
    pub fn integral(&self, ranks: &Communicator, value: impl Fn(usize) -> f64) -> f64 {
        let owned = (0..self.nodes.len()).filter(|&node| self.owns(node));
        let mut sum: ExactSum = owned.map(|node| self.nodes[node].area * value(node)).collect();
        ranks.sum(sum.words_mut());
        sum.value()
    }

    /// Whether this rank speaks for a node in sums and output: it holds the node's first sharer.
    pub fn owns(&self, node: usize) -> bool {
        self.sharers(node)[0].rank == self.rank
    }
}

impl LocalMesh {
    /// The (ξ, ζ) that an element's map takes to `point`: a unit vector, or (x, y, 0) on a plane. It
    /// lies in [−1, 1]², to rounding, if and only if the element holds the point. A point far outside
    /// may give `None`.
    pub fn coordinates_in(&self, element: &Element, point: [f64; 3]) -> Option<[f64; 2]> {
        self.map.invert(&element.quadrilateral(), point)
    }
}

impl Element {
    /// A quick test of points, which passes all that the element holds and few others.
    pub fn sieve(&self, geometry: Geometry) -> impl Fn([f64; 3]) -> bool + use<> {
        let corners = self.corners;
        let sides = [0, 1, 2, 3].map(|side| {
            let (from, to) = (corners[side], corners[(side + 1) % 4]);
            let up = if geometry == Geometry::Sphere { from } else { [0.0, 0.0, 1.0] };
            let inward = cross(up, subtract(to, from));
            let depth =
                [2, 3].map(|far| dot(inward, subtract(corners[(side + far) % 4], from))).iter().sum::<f64>();
            (from, scale(inward, 1.0 / depth))
        });
        move |point| sides.iter().all(|&(from, inward)| dot(inward, subtract(point, from)) > -1e-3)
    }

    pub(super) fn quadrilateral(&self) -> Quadrilateral {
        Quadrilateral { id: self.id, corners: self.corners }
    }
}
