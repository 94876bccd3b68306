//! From quadrilaterals with numbered nodes to a [`LocalMesh`]: positions, the metric, the area
//! correction and the assembled quantities.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::local::{Element, Geometry, LocalMesh, Node, Sharer};
use super::map::{ElementMap, Quadrilateral, point_coordinates};
use super::metric::PointMetric;
use super::vector::{Vector, spherical_area};
use crate::numerics::gll::{NP, POINTS, WEIGHTS, point_weight};

const INTERIOR_POINTS: [usize; 4] = [5, 6, 9, 10];

/// The points along each side, anticlockwise. Side k runs from corner k to the next.
pub const SIDE_POINTS: [[usize; NP]; 4] = [[0, 1, 2, 3], [3, 7, 11, 15], [15, 14, 13, 12], [12, 8, 4, 0]];

/// The numbers of elements and nodes in a whole mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct MeshSize {
    pub elements: u64,
    pub nodes: u64,
}

pub struct Quad {
    pub quadrilateral: Quadrilateral,
    pub rank: u32,
    /// Global node ids. A ghost's need only be right where it touches the rank's own elements.
    pub nodes: [u64; POINTS],
    /// Which sides are walls.
    pub walls: [bool; 4],
}

/// A rank's elements in their final order, then the ghosts: all others that share a node with them.
/// With the ghosts, a rank assembles at its nodes without a message.
pub struct Patch {
    pub geometry: Geometry,
    pub map: ElementMap,
    pub size: MeshSize,
    pub has_walls: bool,
    /// The factor on J at every point. [`ElementMap::Projected`] corrects each element besides.
    pub area_factor: f64,
    pub rank: u32,
    pub quads: Vec<Quad>,
}

impl Patch {
    pub fn into_mesh(self) -> LocalMesh {
        let (own, ghosts) = self.quads.split_at(self.quads.partition_point(|quad| quad.rank == self.rank));
        let blank = |quad: &Quad| Element {
            id: quad.quadrilateral.id,
            nodes: [0; POINTS],
            corners: quad.quadrilateral.corners,
            metric: Default::default(),
        };
        let mut mesh = LocalMesh {
            geometry: self.geometry,
            global_elements: self.size.elements,
            global_nodes: self.size.nodes,
            has_walls: self.has_walls,
            rank: self.rank,
            elements: own.iter().map(blank).collect(),
            nodes: Vec::new(),
            sharer_starts: vec![0],
            sharers: Vec::with_capacity(POINTS * own.len()),
            map: self.map,
            ghosts: ghosts.iter().map(|quad| quad.quadrilateral).collect(),
        };

        let mut points: Vec<(u64, u64, u8, u32)> = Vec::with_capacity(POINTS * self.quads.len());
        for (quad, index) in self.quads.iter().zip(0..) {
            points.extend(
                (0..).zip(quad.nodes).map(|(point, node)| (node, quad.quadrilateral.id, point, index)),
            );
        }
        points.sort_unstable();
        for group in points.chunk_by(|a, b| a.0 == b.0) {
            let sharers = group.iter().map(|&(_, _, point, index)| (index as usize, usize::from(point)));
            if sharers.clone().any(|(index, _)| index < own.len()) {
                self.add_node(&mut mesh, group[0].0, sharers);
            }
        }
        if self.map == ElementMap::Projected {
            mesh.elements.iter_mut().for_each(|element| correct_area(element, &mut mesh.nodes));
        }
        mesh
    }

    /// Adds a node, given the index in `quads` and the point of each of its sharers in order.
    fn add_node(&self, mesh: &mut LocalMesh, id: u64, sharers: impl Iterator<Item = (usize, usize)> + Clone) {
        let (first, first_point) = sharers.clone().next().expect("a node has a sharer");
        let position = self.map.position(&self.quads[first].quadrilateral, point_coordinates(first_point));
        let mut node = place_node(id, position, self.geometry);
        let mut wall = WallNormal::default();
        for (index, point) in sharers {
            let quad = &self.quads[index];
            let metric = self.map.metric(&quad.quadrilateral, point_coordinates(point), &node.basis);
            let metric = stretched(metric, self.area_factor);
            node.jacobian_sum += metric.jacobian;
            wall.add(quad, point, &metric);
            mesh.sharers.push(Sharer { element: quad.quadrilateral.id, point: point as u8, rank: quad.rank });
            if let Some(element) = mesh.elements.get_mut(index) {
                element.nodes[point] = mesh.nodes.len() as u32;
                element.metric[point] = metric;
            }
        }
        node.area = point_weight(first_point) * node.jacobian_sum;
        node.wall_normal = wall.unit();
        mesh.nodes.push(node);
        mesh.sharer_starts.push(mesh.sharers.len() as u32);
    }
}

/// A node with its coordinates and basis, and nothing assembled yet.
fn place_node(id: u64, position: Vector, geometry: Geometry) -> Node {
    let (mut lon, mut lat, mut basis) = (0.0, 0.0, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    if geometry == Geometry::Sphere {
        let [x, y, z] = position;
        let cos_lat = (x * x + y * y).sqrt();
        lat = libm::atan2(z, cos_lat);
        let at_pole = FRAC_PI_2 - lat.abs() < 1e-9;
        let (cos_lon, sin_lon) = if at_pole { (1.0, 0.0) } else { (x / cos_lat, y / cos_lat) };
        if !at_pole {
            // The remainder takes to 0 a longitude so little below it that adding 2π gives 2π.
            lon = libm::atan2(y, x).rem_euclid(TAU) % TAU;
        }
        basis = [[-sin_lon, cos_lon, 0.0], [-z * cos_lon, -z * sin_lon, cos_lat]];
    }
    Node { id, position, lon, lat, jacobian_sum: 0.0, area: 0.0, wall_normal: [0.0; 2], basis }
}

/// The metric with J multiplied by `area_factor`.
fn stretched(metric: PointMetric, area_factor: f64) -> PointMetric {
    PointMetric::new(metric.d.map(|row| row.map(|entry| entry * area_factor.sqrt())))
}

/// Stretches the interior points, which no other element shares, until the element's mass is the
/// area of its spherical quadrilateral.
fn correct_area(element: &mut Element, nodes: &mut [Node]) {
    let [a, b, c, d] = element.corners;
    let exact = spherical_area(a, b, c) + spherical_area(a, c, d);
    let interior: f64 = INTERIOR_POINTS.iter().map(|&point| element.mass(point)).sum();
    let area_factor = 1.0 + (exact - element.area()) / interior;
    for point in INTERIOR_POINTS {
        element.metric[point] = stretched(element.metric[point], area_factor);
        let node = &mut nodes[element.nodes[point] as usize];
        node.jacobian_sum = element.metric[point].jacobian;
        node.area = element.mass(point);
    }
}

/// The quadrature-weighted sum of the outward normals of the wall sides at a node. A wind at right
/// angles to it carries nothing through the wall in the discrete divergence.
#[derive(Default)]
struct WallNormal {
    sum: [f64; 2],
    length: f64,
}

impl WallNormal {
    fn add(&mut self, quad: &Quad, point: usize, metric: &PointMetric) {
        for side in (0..4).filter(|&side| quad.walls[side]) {
            let Some(step) = SIDE_POINTS[side].iter().position(|&on_side| on_side == point) else { continue };
            let weight = if side < 2 { WEIGHTS[step] } else { -WEIGHTS[step] };
            let [east, north] = metric.d.map(|row| weight * row[side % 2]);
            self.sum = [self.sum[0] + north, self.sum[1] - east];
            self.length += libm::hypot(east, north);
        }
    }

    /// Zero off the wall, and where normals cancel, as at the tip of a slit: no wind crosses there.
    fn unit(&self) -> [f64; 2] {
        let size = libm::hypot(self.sum[0], self.sum[1]);
        if size > 1e-14 * self.length { self.sum.map(|component| component / size) } else { [0.0; 2] }
    }
}
