//! What `isobar mesh` finds out about a mesh file and its partition, from the cells alone.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use super::cells::{Cell, CellMesh, Dealer, NONE, Summary, corner_angles, corners_of};
use super::geometry::MeshSize;
use super::local::Geometry;
use super::statistics::Extent;
use super::vector::{cross, norm, spherical_area, subtract};
use super::zones::{Zones, zones};
use super::{formats, partition};
use crate::error::Result;
use crate::parallel::Communicator;

/// A whole mesh file, and a part for each of its cells.
pub struct Inspection {
    mesh: CellMesh,
    part_of: Vec<u32>,
    parts: u32,
}

/// Counts and shapes. Lengths are in the file's units on a plane, and in radii on a sphere.
pub struct MeshReport {
    pub geometry: Geometry,
    pub size: MeshSize,
    pub triangles: u64,
    pub quadrilaterals: u64,
    /// Periodic images count once.
    pub vertices: u64,
    pub edges: u64,
    pub wall_edges: u64,
    pub periodic_edges: u64,
    pub total_area: f64,
    pub cell_area: Extent,
    pub edge_length: Extent,
    /// Radians.
    pub corner_angle: Extent,
    /// The file's number for the cell with the smallest angle, and for that with the largest.
    pub sharpest_cell: u64,
    pub flattest_cell: u64,
}

/// One part's share of the work and of the exchange.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PartReport {
    pub part: u64,
    pub cells: u64,
    pub elements: u64,
    /// The parts with which it shares an edge or a vertex.
    pub neighbours: u64,
    pub cut_edges: u64,
    /// Other parts' cells that touch it.
    pub ghost_cells: u64,
    /// The nodes that it shares, counted once for each neighbour that has them.
    pub halo_nodes: u64,
}

impl Inspection {
    /// Reads a mesh, and takes its partition from a file or else makes one of `parts` parts.
    pub fn new(path: &Path, partition_file: Option<&Path>, parts: u32) -> Result<Self> {
        let mesh = formats::read(path, 1.0)?;
        let Some(file) = partition_file else {
            return Ok(Self { part_of: partition::balanced(&mesh, parts), mesh, parts });
        };
        let part_of = partition::files::read(file, mesh.len(), Some(&mesh.raw))?;
        Ok(Self { parts: partition::files::part_count(&part_of), mesh, part_of })
    }

    pub fn notices(&self) -> &[String] {
        &self.mesh.raw.notices
    }

    pub fn write_ptn(&self, out: &mut dyn Write) -> std::io::Result<()> {
        partition::files::write_ptn(out, &self.part_of)
    }

    pub fn write_vtk(&self, out: &mut dyn Write) -> std::io::Result<()> {
        formats::vtk::write(out, &self.mesh.raw, &self.part_of)
    }

    /// Each part's, with so many layers in the safe zone and in the buffer.
    pub fn zones(&self, layers: [u32; 2]) -> Vec<Zones> {
        zones(&self.mesh, &self.part_of, self.parts, layers)
    }

    pub fn describe(&self) -> MeshReport {
        let (mesh, Summary { geometry, size, .. }) = (&self.mesh, self.mesh.summary);
        let triangles = mesh.raw.cells.iter().filter(|cell| cell[3] == NONE).count() as u64;
        let (mut vertices, mut edges, mut wall_edges, mut total_area) = (0, 0, 0, 0.0);
        let (mut cell_area, mut chord) = (Extent::EMPTY, Extent::EMPTY);
        // The largest and the smallest cosine of a corner, each with its cell.
        let (mut sharpest, mut flattest) = ((-2.0, 0), (2.0, 0));
        for (cell, positions) in mesh.raw.quadrilaterals().enumerate() {
            let corners = &positions[..mesh.raw.sides(cell)];
            let [new_vertices, new_edges] = mesh.first_in(cell).map(u64::from);
            (vertices, edges) = (vertices + new_vertices, edges + new_edges);
            let triangle = |b, c| match geometry {
                Geometry::Sphere => spherical_area(corners[0], b, c),
                Geometry::Plane { .. } => 0.5 * cross(subtract(b, corners[0]), subtract(c, corners[0]))[2],
            };
            let area: f64 = corners[1..].windows(2).map(|pair| triangle(pair[0], pair[1])).sum();
            (total_area, cell_area) = (total_area + area, cell_area.including(area));
            for (side, [_, cosine]) in corner_angles(corners, geometry).enumerate() {
                sharpest = if cosine > sharpest.0 { (cosine, cell) } else { sharpest };
                flattest = if cosine < flattest.0 { (cosine, cell) } else { flattest };
                let next = (side + 1) % corners.len();
                chord = chord.including(norm(subtract(corners[next], corners[side])));
                wall_edges += u64::from(mesh.links.across[cell][side] == NONE);
            }
        }
        let length =
            |chord: f64| if geometry == Geometry::Sphere { 2.0 * libm::asin(0.5 * chord) } else { chord };
        let angle = |cosine: f64| libm::acos(cosine.clamp(-1.0, 1.0));
        MeshReport {
            geometry,
            size,
            triangles,
            quadrilaterals: mesh.len() as u64 - triangles,
            vertices,
            edges,
            wall_edges,
            periodic_edges: mesh.links.periodic_edges as u64,
            total_area,
            cell_area,
            edge_length: Extent { min: length(chord.min), max: length(chord.max) },
            corner_angle: Extent { min: angle(sharpest.0), max: angle(flattest.0) },
            sharpest_cell: mesh.raw.label(sharpest.1),
            flattest_cell: mesh.raw.label(flattest.1),
        }
    }

    /// Deals out the parts of the root's inspection as a run would, and has each work out its halo.
    /// Returns every part's report on the root. Collective.
    pub fn distribute(inspection: Option<Self>, world: &Communicator) -> Vec<PartReport> {
        let known = inspection.as_ref().map(|inspection| (inspection.mesh.summary, inspection.parts));
        let (summary, parts) = world.share(0, known.as_ref());
        let hands = Dealer::deal(
            inspection.map(|inspection| Dealer::new(inspection.mesh, inspection.part_of)),
            parts,
            world,
        );
        let own = hands.into_iter().map(|(part, hand)| report(&summary, part, &hand)).collect();
        let mut reports = world.gather(own).concat();
        reports.sort_unstable_by_key(|report| report.part);
        reports
    }
}

/// The ids of the vertices and edges that a part shares with one neighbour, in an order that both know.
#[derive(Default)]
struct Border {
    vertices: Vec<u32>,
    edges: Vec<u32>,
}

/// A part's border with each neighbour, from its own cells and ghosts in order of id.
fn halo_plan(part: u32, hand: &[Cell]) -> BTreeMap<u32, Border> {
    let is_own = |slot: u32| {
        hand.binary_search_by_key(&(slot / 4), |cell| cell.id).is_ok_and(|at| hand[at].part == part)
    };
    let mut own_vertices: Vec<u32> = hand
        .iter()
        .filter(|cell| cell.part == part)
        .flat_map(|cell| corners_of(&cell.vertices))
        .copied()
        .collect();
    own_vertices.sort_unstable();
    let mut plan: BTreeMap<u32, Border> = BTreeMap::new();
    for ghost in hand.iter().filter(|cell| cell.part != part) {
        let border = plan.entry(ghost.part).or_default();
        border
            .vertices
            .extend(corners_of(&ghost.vertices).iter().filter(|id| own_vertices.binary_search(id).is_ok()));
        border.edges.extend(
            (0..ghost.sides()).filter(|&side| is_own(ghost.across[side])).map(|side| ghost.edge(side)),
        );
    }
    for border in plan.values_mut() {
        border.vertices.sort_unstable();
        border.vertices.dedup();
        border.edges.sort_unstable();
    }
    plan
}

fn report(summary: &Summary, part: u32, hand: &[Cell]) -> PartReport {
    let plan = halo_plan(part, hand);
    let own = || hand.iter().filter(|cell| cell.part == part);
    let cells = own().count() as u64;
    let cut_edges: u64 = plan.values().map(|border| border.edges.len() as u64).sum();
    let vertices: u64 = plan.values().map(|border| border.vertices.len() as u64).sum();
    PartReport {
        part: part.into(),
        cells,
        elements: if summary.is_cut { own().map(|cell| cell.sides() as u64).sum() } else { cells },
        neighbours: plan.len() as u64,
        cut_edges,
        ghost_cells: hand.len() as u64 - cells,
        halo_nodes: vertices + cut_edges * u64::from(summary.nodes_inside_edge()),
    }
}
