//! What a core does at each element of a tile, worked out once for all stages and levels.
//!
//! Offsets count reals, from the start of one chunk of an array or of one array of parts.

use std::ops::Range;

use super::chunk::{BLOCKS, MISSING};
use super::lookahead::{Needs, Recency};
use crate::halo::{NO_PART, Plan, Tile, TileRules};
use crate::kernel::Precision;
use crate::mesh::LocalMesh;
use crate::numerics::gll::POINTS;

/// In elements. Larger tiles would save little more, and leave fewer to run behind the messages.
pub const LARGEST_TILE: usize = 512;

/// Tiles of at most this size, and small enough that their parts fit in the scratch.
pub fn plan(mesh: &LocalMesh, tile_size: usize, peels_border: bool) -> Plan {
    let mut size = tile_size.min(LARGEST_TILE);
    loop {
        let plan = Plan::with_rules(mesh, TileRules { peels_border, ..TileRules::of_size(size) });
        if plan.tiling.tiles.iter().flat_map(|tile| blocks_of_parts(&plan, tile)).all(|block| block < BLOCKS)
        {
            return plan;
        }
        size /= 2;
    }
}

pub struct Visit {
    /// The offset of the node at each point.
    pub nodes: [u32; POINTS],
    /// The offset of the element's 16 parts.
    pub parts: u32,
    /// The rows of the inner nodes whose last part this element gives.
    pub finished: Range<u32>,
    /// The parts that it gives to rim nodes, each as its offset and that of its slot.
    pub departures: Box<[[u32; 2]]>,
    pub needs: Needs,
}

pub struct Schedule {
    /// One for each element row.
    pub visits: Vec<Visit>,
    /// For each inner node's row, the offsets of its parts in summation order.
    pub inner_parts: Vec<[u32; 4]>,
}

impl Schedule {
    pub fn new(plan: &Plan, lanes: usize, precision: Precision) -> Self {
        let mut schedule = Self { visits: Vec::new(), inner_parts: vec![[0; 4]; plan.tiling.nodes.len()] };
        plan.tiling.tiles.iter().for_each(|tile| schedule.add_tile(plan, tile, lanes, precision));
        schedule
    }

    fn add_tile(&mut self, plan: &Plan, tile: &Tile, lanes: usize, precision: Precision) {
        let (tiling, blocks) = (&plan.tiling, blocks_of_parts(plan, tile));
        assert!(blocks.iter().all(|&block| block < BLOCKS), "the tiles were cut for other hardware");
        let offset = |row: usize| (row * lanes) as u32;
        let place = |part: usize| offset(blocks[part / POINTS] * POINTS + part % POINTS);

        let mut departures = vec![Vec::new(); blocks.len()];
        for &[part, slot] in tiling.rim_parts_of(tile) {
            departures[part as usize / POINTS].push([place(part as usize), offset(slot as usize)]);
        }
        let (mut recency, mut unfinished) = (Recency::new(lanes, precision), tile.first_node);
        for (index, departures) in departures.into_iter().enumerate() {
            let row = tile.first_element as usize + index;
            let finished = unfinished..tiling.inner_ends[row];
            unfinished = finished.end;
            for node in finished.clone().map(|node| node as usize) {
                self.inner_parts[node] = tiling.inner_parts[node]
                    .map(|part| if part == NO_PART { offset(MISSING) } else { place(part.into()) });
            }
            let nodes = tiling.element_nodes[row].map(|node| offset(node as usize));
            let needs = recency.visit(
                nodes,
                finished.clone().map(|node| offset(node as usize)),
                [row as u32].iter().chain(plan.neighbours.of(row)).map(|&cell| offset(cell as usize)),
                departures.iter().map(|&[_, slot]| slot),
            );
            let (parts, departures) = (place(index * POINTS), departures.into());
            self.visits.push(Visit { nodes, parts, finished, departures, needs });
        }
    }
}

/// The block of 16 places that each of a tile's elements emits to. A block is used again as soon as
/// its nodes are finished, while it is still in the nearest cache.
fn blocks_of_parts(plan: &Plan, tile: &Tile) -> Vec<usize> {
    let count = tile.elements as usize;
    let mut last_needed: Vec<usize> = (0..count).collect();
    for parts in &plan.tiling.inner_parts[tile.first_node as usize..][..tile.inner_nodes as usize] {
        let givers = parts.iter().filter(|&&part| part != NO_PART).map(|&part| usize::from(part) / POINTS);
        let last = givers.clone().max().unwrap_or(0);
        givers.for_each(|element| last_needed[element] = last_needed[element].max(last));
    }
    let (mut blocks, mut free): (Vec<usize>, Vec<usize>) = (Vec::new(), (0..count).rev().collect());
    let mut freed_after = vec![Vec::new(); count];
    for (element, last) in last_needed.into_iter().enumerate() {
        blocks.extend(free.pop());
        freed_after[last].push(blocks[element]);
        free.append(&mut freed_after[element]);
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Assignment, GlobalMesh};
    use crate::parallel::Communicator;
    use crate::simulation::load_text;

    #[test]
    fn only_scattered_tiles_are_made_smaller() {
        let settings = load_text("&ctl_nl test_case='pressure_pulse' ne=20 /").unwrap().settings;
        let ranks = &Communicator::solo();
        let mut mesh =
            GlobalMesh::load(&settings.mesh, 1.0, ranks).unwrap().build(Assignment::Internal, ranks).unwrap();
        assert_eq!(plan(&mesh, usize::MAX, false).tiling.tile_size, LARGEST_TILE);

        mesh.elements[..LARGEST_TILE].sort_by_key(|element| element.id % 3);
        let scattered = plan(&mesh, usize::MAX, false);
        assert!(scattered.tiling.tile_size < LARGEST_TILE);
        assert_eq!(Schedule::new(&scattered, 4, Precision::Double).visits.len(), mesh.elements.len());
    }
}
