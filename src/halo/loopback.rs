//! A lone rank that sends itself a border's worth of messages, to time them on one processor.
//!
//! A seam runs between two tiles of the curve. The parts along both its sides go through MPI, back to the slots that they
//! came from, so the results stay the same.

use super::routes::{Route, cell_route};
use super::{Plan, TileRules, Tiling};
use crate::mesh::LocalMesh;
use crate::numerics::gll::NP;

/// A square share has so many neighbours along its sides.
const SIDES: usize = 4;

/// `plan` with the same tiles, and a seam of as many parts as the border of a square share of its elements has.
pub fn with_border_to_itself(plan: &Plan, mesh: &LocalMesh) -> Plan {
    let (elements, size) = (mesh.elements.len(), plan.tiling.tile_size);
    // The first and the last element at each node.
    let mut spans = vec![[usize::MAX, 0]; mesh.nodes.len()];
    for (index, element) in mesh.elements.iter().enumerate() {
        element
            .nodes
            .iter()
            .for_each(|&node| spans[node as usize] = [spans[node as usize][0].min(index), index]);
    }
    let mut parts_on_seam = vec![0; elements.div_ceil(size)];
    for (node, [first, last]) in spans.iter().enumerate() {
        (first / size + 1..=last / size).for_each(|cut| parts_on_seam[cut] += mesh.sharers(node).len());
    }
    let wanted = ((SIDES * NP) as f64 * (elements as f64).sqrt()) as usize;
    let cut =
        size * (0..parts_on_seam.len()).min_by_key(|&cut| parts_on_seam[cut].abs_diff(wanted)).unwrap_or(0);
    let is_on_seam = |node: usize| (spans[node][0] + 1..=spans[node][1]).contains(&cut);

    let tiling = Tiling::new(mesh, TileRules::of_size(size), is_on_seam);
    let seam = tiling.rim.windows(2).filter(|pair| is_on_seam(tiling.nodes[pair[0][0] as usize] as usize));
    let slots = Vec::from_iter(seam.flat_map(|pair| pair[0][1]..pair[1][1]));
    let touches = |&row: &u32| {
        tiling.element_nodes[row as usize]
            .iter()
            .any(|&node| is_on_seam(tiling.nodes[node as usize] as usize))
    };
    let rows = Vec::from_iter((0..elements as u32).filter(touches));
    let to_itself = |rows: &[u32]| {
        let mut route = Route::default();
        rows.chunks(rows.len().div_ceil(SIDES).max(1))
            .for_each(|side| route.add(mesh.rank, side.to_vec(), side.to_vec()));
        route
    };
    let (neighbours, _) = cell_route(mesh, &tiling);
    Plan {
        neighbours,
        parts: to_itself(&slots),
        cells: to_itself(&rows),
        tiling,
        rings: Default::default(),
        patches: Default::default(),
        tree: Vec::new(),
    }
}
