//! From a rank's cells to np=4 elements with numbered nodes.
//!
//! In a cut mesh, element k of a cell has as corners the cell's corner k, the middle of side k,
//! the centroid, and the middle of the side before.

use std::collections::HashMap;

use super::Cell;
use super::checked::Summary;
use super::raw::NONE;
use crate::mesh::curve;
use crate::mesh::geometry::{Patch, Quad, SIDE_POINTS};
use crate::mesh::local::Geometry;
use crate::mesh::map::{ElementMap, Quadrilateral};
use crate::mesh::vector::{Vector, add, scale, unit};
use crate::numerics::gll::{NP, POINTS};

/// A rank's patch, from its own cells and their ghosts in order of id.
pub fn patch(summary: &Summary, cells: Vec<Cell>, rank: u32) -> Patch {
    let mut numbering = Numbering::default();
    let mut quads: Vec<(i64, Quad)> = Vec::new();
    for cell in &cells {
        let corners = &cell.corners[..cell.sides()];
        let centroid = mean(corners, summary.geometry);
        let order = if cell.part == rank { curve::index_near(summary.geometry, centroid) } else { i64::MAX };
        let is_wall = cell.across.map(|slot| slot == NONE);
        numbering.enter(cell);
        let mut add_quad = |k: usize, corners, walls, place: &dyn Fn(usize) -> Place| {
            let quadrilateral = Quadrilateral { id: cell.first_element + k as u64, corners };
            let nodes = std::array::from_fn(|point| numbering.node(cell, place(point)));
            quads.push((order, Quad { quadrilateral, rank: cell.part, nodes, walls }));
        };
        if !summary.is_cut {
            add_quad(0, cell.corners, is_wall, &|point| place_in_whole(cell, point));
            continue;
        }
        let middle =
            |side: usize| mean(&[corners[side], corners[(side + 1) % corners.len()]], summary.geometry);
        for k in 0..corners.len() {
            let before = (k + corners.len() - 1) % corners.len();
            let walls = [is_wall[k], false, false, is_wall[before]];
            let place = |point| place_in_cut(cell, k, before, point);
            add_quad(k, [corners[k], middle(k), centroid, middle(before)], walls, &place);
        }
    }
    quads.sort_unstable_by_key(|(order, quad)| (*order, quad.quadrilateral.id));
    Patch {
        geometry: summary.geometry,
        map: if summary.geometry == Geometry::Sphere { ElementMap::Projected } else { ElementMap::Plane },
        size: summary.size,
        has_walls: summary.has_walls,
        area_factor: 1.0,
        rank,
        quads: quads.into_iter().map(|(_, quad)| quad).collect(),
    }
}

fn mean(points: &[Vector], geometry: Geometry) -> Vector {
    let sum = points.iter().copied().fold([0.0; 3], add);
    if geometry == Geometry::Sphere { unit(sum) } else { scale(sum, 1.0 / points.len() as f64) }
}

/// Where a node is, in terms on which all elements that share it agree.
enum Place {
    /// At a vertex (step 0), or so many nodes along an edge in the direction of its first side.
    Shared { id: u32, step: usize },
    /// Inside the cell: 16 times one of its elements, plus a point.
    Inside(usize),
}

/// The node `step` of `steps` along a side.
fn on_side(cell: &Cell, side: usize, step: usize, steps: usize) -> Place {
    match (step, cell.edge(side)) {
        (0, _) => Place::Shared { id: cell.vertices[side], step },
        (_, id) if id == cell.slot(side) => Place::Shared { id, step },
        (_, id) => Place::Shared { id, step: steps - step },
    }
}

fn place_in_whole(cell: &Cell, point: usize) -> Place {
    let step_on = |side: usize| SIDE_POINTS[side][..NP - 1].iter().position(|&on_side| on_side == point);
    (0..4).find_map(|side| Some(on_side(cell, side, step_on(side)?, 3))).unwrap_or(Place::Inside(point))
}

fn place_in_cut(cell: &Cell, k: usize, before: usize, point: usize) -> Place {
    match (point % NP, point / NP) {
        (i, 0) => on_side(cell, k, i, 6),
        (0, j) => on_side(cell, before, 6 - j, 6),
        (3, 3) => Place::Inside(point),
        (i, 3) => Place::Inside(POINTS * before + NP * i + 3),
        _ => Place::Inside(POINTS * k + point),
    }
}

/// Numbers nodes where they first occur, going through a rank's cells in order of id.
#[derive(Default)]
struct Numbering {
    shared: HashMap<(u32, u8), u64>,
    inside: Vec<Option<u64>>,
    next: u64,
}

impl Numbering {
    fn enter(&mut self, cell: &Cell) {
        self.inside.clear();
        self.inside.resize(4 * POINTS, None);
        self.next = cell.first_node;
    }

    fn node(&mut self, cell: &Cell, place: Place) -> u64 {
        let fresh = || {
            self.next += 1;
            self.next - 1
        };
        match place {
            Place::Inside(index) => *self.inside[index].get_or_insert_with(fresh),
            Place::Shared { id, step } if id / 4 == cell.id => {
                *self.shared.entry((id, step as u8)).or_insert_with(fresh)
            }
            // The first cell is missing only on a ghost's far side, which no own element touches.
            Place::Shared { id, step } => self.shared.get(&(id, step as u8)).copied().unwrap_or(u64::MAX),
        }
    }
}
