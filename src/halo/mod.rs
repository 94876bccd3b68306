//! How a rank's mesh is cut into tiles, which values cross tile and rank borders, and the rings round it.
//!
//! A *tile* is a compact run of elements. An element gives each of its 16 points a *part*, and a
//! node's value is the sum of its parts in global element order. An *inner* node has all its parts
//! in one tile, which finishes it at once. The parts of every other node, a *rim* node, wait in
//! numbered *slots*, where those of other ranks arrive too, unsummed.

mod rings;
mod routes;
mod tiling;

use crate::mesh::LocalMesh;
pub use rings::Rings;
pub use routes::{Neighbours, Route};
pub use tiling::{NO_PART, Tile, Tiling};

/// Everything a backend needs to know of the mesh's connectivity. Backends address nodes and
/// elements by *row*, their place in the tiling's order.
pub struct Plan {
    pub tiling: Tiling,
    pub neighbours: Neighbours,
    /// The exchange of parts, between slots.
    pub parts: Route,
    /// The exchange of per-element values, from element rows to ghost rows.
    pub cells: Route,
    /// Empty unless a kernel gathers from elements.
    pub rings: Rings,
}

impl Plan {
    pub fn new(mesh: &LocalMesh, tile_size: usize) -> Self {
        Self::with_most_inner_nodes(mesh, tile_size, usize::MAX)
    }

    /// For a backend that finishes only so many nodes in a tile. The others go to the rim.
    pub fn with_most_inner_nodes(mesh: &LocalMesh, tile_size: usize, most_inner_nodes: usize) -> Self {
        let tiling = Tiling::new(mesh, tile_size, most_inner_nodes);
        let parts = routes::part_route(mesh, &tiling);
        let (neighbours, cells) = routes::cell_route(mesh, &tiling);
        Self { tiling, neighbours, parts, cells, rings: Rings::default() }
    }
}
