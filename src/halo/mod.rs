//! How a rank's mesh is cut into tiles, which values cross tile and rank borders, and the rings round it.
//!
//! A *tile* is a compact run of elements. An element gives each of its 16 points a *part*, and a
//! node's value is the sum of its parts in global element order. An *inner* node has all its parts
//! in one tile, which finishes it at once. The parts of every other node, a *rim* node, wait in
//! numbered *slots*, where those of other ranks arrive too, unsummed.

mod loopback;
mod patches;
mod rings;
mod routes;
mod tiling;
mod tree;

use crate::mesh::LocalMesh;
pub use loopback::with_border_to_itself;
pub use patches::{PatchRules, Patches, Seeker};
pub use rings::Rings;
pub use routes::{Neighbours, Peer, Route};
pub use tiling::{NO_PART, Tile, TileRules, Tiling};
pub use tree::{Tier, tree};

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
    /// Each is empty unless the program asks for it.
    pub patches: [Patches; Seeker::COUNT],
    pub tree: Vec<Tier>,
}

impl Plan {
    pub fn new(mesh: &LocalMesh, tile_size: usize) -> Self {
        Self::with_rules(mesh, TileRules::of_size(tile_size))
    }

    pub fn with_rules(mesh: &LocalMesh, rules: TileRules) -> Self {
        let tiling =
            Tiling::new(mesh, rules, |node| mesh.sharers(node).iter().any(|sharer| sharer.rank != mesh.rank));
        let parts = routes::part_route(mesh, &tiling);
        let (neighbours, cells) = routes::cell_route(mesh, &tiling);
        Self {
            tiling,
            neighbours,
            parts,
            cells,
            rings: Rings::default(),
            patches: Default::default(),
            tree: Vec::new(),
        }
    }

    /// Those of parts and cells, then of the tree's tiers, and then of the rings.
    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        let tiers = self.tree.iter().map(|tier| &tier.upward);
        [&self.parts, &self.cells].into_iter().chain(tiers).chain(&self.rings.routes)
    }
}
