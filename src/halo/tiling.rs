//! Tiles, and the order of elements and nodes in memory.

use std::collections::HashMap;

use crate::mesh::{LocalMesh, Sharer};
use crate::numerics::gll::POINTS;

/// Marks the unused entries of [`Tiling::inner_parts`].
pub const NO_PART: u16 = u16::MAX;
/// A node with more parts than this goes to the rim, wherever it lies.
const MOST_INNER_PARTS: usize = 4;
const UNPLACED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub first_element: u32,
    pub elements: u32,
    /// The tile's inner nodes start here, followed by the rim nodes that no earlier tile touches.
    pub first_node: u32,
    pub inner_nodes: u32,
    /// Inner and newly touched rim nodes together.
    pub new_nodes: u32,
    /// The tile's range of [`Tiling::rim_parts`].
    pub first_rim_part: u32,
    pub rim_parts: u32,
}

impl Tile {
    pub fn element_rows(&self) -> std::ops::Range<usize> {
        self.first_element as usize..(self.first_element + self.elements) as usize
    }
}

#[derive(Default)]
pub struct Tiling {
    /// The most elements in a tile.
    pub tile_size: usize,
    /// Tiles that touch another rank come first, so that their messages leave early.
    pub tiles: Vec<Tile>,
    pub border_tiles: usize,
    /// The rim nodes that they touch, which come first too.
    pub border_rim_nodes: usize,
    /// The mesh's element at each element row.
    pub elements: Vec<u32>,
    /// The mesh's node at each node row, and the row of each of the mesh's nodes.
    pub nodes: Vec<u32>,
    pub node_rows: Vec<u32>,
    /// For each element row, the node row of each point.
    pub element_nodes: Vec<[u32; POINTS]>,
    /// For each element row, the end of the inner nodes whose parts are complete once it has run.
    pub inner_ends: Vec<u32>,
    /// For each inner node's row, its parts in summation order, as 16 · element in tile + point.
    pub inner_parts: Vec<[u16; MOST_INNER_PARTS]>,
    /// Each part that leaves its tile: its place in the tile, as above, and its slot.
    pub rim_parts: Vec<[u32; 2]>,
    /// Each rim node: its row, and its first slot. Its parts fill the slots up to the next node's
    /// first, in summation order. A closing entry holds the number of slots.
    pub rim: Vec<[u32; 2]>,
}

/// How a backend wants its tiles.
#[derive(Clone, Copy)]
pub struct TileRules {
    /// The most elements in a tile.
    pub size: usize,
    /// Whether the elements on a border get tiles of their own, so that large tiles can run behind the messages.
    pub peels_border: bool,
}

impl TileRules {
    pub fn of_size(size: usize) -> Self {
        Self { size, peels_border: false }
    }
}

impl Tiling {
    /// `is_on_border` tells the nodes whose parts travel.
    pub fn new(mesh: &LocalMesh, rules: TileRules, is_on_border: impl Fn(usize) -> bool) -> Self {
        let touches =
            |&e: &u32| mesh.elements[e as usize].nodes.iter().any(|&node| is_on_border(node as usize));
        let (peel, rest): (Vec<u32>, Vec<u32>) =
            (0..mesh.elements.len() as u32).partition(|e| rules.peels_border && touches(e));
        let tiles = peel.chunks(rules.size).chain(rest.chunks(rules.size));
        let (border, interior): (Vec<&[u32]>, Vec<&[u32]>) = tiles.partition(|tile| tile.iter().any(touches));

        let mut tiling = Self {
            tile_size: rules.size,
            border_tiles: border.len(),
            node_rows: vec![UNPLACED; mesh.nodes.len()],
            ..Self::default()
        };
        let mut first_slots = vec![UNPLACED; mesh.nodes.len()];
        let mut slots = 0;
        border.iter().for_each(|elements| tiling.add_tile(mesh, elements, &mut first_slots, &mut slots));
        tiling.border_rim_nodes = tiling.rim.len();
        interior.iter().for_each(|elements| tiling.add_tile(mesh, elements, &mut first_slots, &mut slots));
        tiling.rim.push([0, slots]);
        tiling
    }

    pub fn slots(&self) -> usize {
        self.rim.last().map_or(0, |&[_, slots]| slots as usize)
    }

    pub fn rim_parts_of(&self, tile: &Tile) -> &[[u32; 2]] {
        &self.rim_parts[tile.first_rim_part as usize..][..tile.rim_parts as usize]
    }

    pub fn rim_nodes(&self) -> usize {
        self.rim.len() - 1
    }

    fn add_tile(&mut self, mesh: &LocalMesh, elements: &[u32], first_slots: &mut [u32], slots: &mut u32) {
        let members = || elements.iter().map(|&e| &mesh.elements[e as usize]);
        let places: HashMap<u64, usize> = members().enumerate().map(|(i, element)| (element.id, i)).collect();
        let place = |s: &Sharer| places.get(&s.element).map(|i| (POINTS * i + s.point as usize) as u16);
        let nodes = || members().flat_map(|element| element.nodes).map(|node| node as usize);
        let (first_node, first_rim_part) = (self.nodes.len(), self.rim_parts.len());

        for (part, node) in nodes().enumerate() {
            let sharers = mesh.sharers(node);
            let is_last_part =
                sharers.iter().all(|sharer| place(sharer).is_some_and(|place| usize::from(place) <= part));
            if is_last_part && sharers.len() <= MOST_INNER_PARTS {
                self.add_node(
                    node,
                    std::array::from_fn(|i| sharers.get(i).and_then(place).unwrap_or(NO_PART)),
                );
            }
            if part % POINTS == POINTS - 1 {
                self.inner_ends.push(self.nodes.len() as u32);
            }
        }
        let inner_nodes = self.nodes.len() - first_node;

        for node in nodes() {
            if self.node_rows[node] == UNPLACED {
                self.rim.push([self.nodes.len() as u32, *slots]);
                self.add_node(node, [NO_PART; MOST_INNER_PARTS]);
                first_slots[node] = *slots;
                *slots += mesh.sharers(node).len() as u32;
            }
        }
        for (part, node) in nodes().enumerate().filter(|&(_, node)| first_slots[node] != UNPLACED) {
            let position = mesh.sharers(node).iter().position(|sharer| place(sharer) == Some(part as u16));
            let position = position.expect("a node's sharers include every point at it");
            self.rim_parts.push([part as u32, first_slots[node] + position as u32]);
        }
        self.rim_parts[first_rim_part..].sort_unstable_by_key(|&[_, slot]| slot);

        self.tiles.push(Tile {
            first_element: self.elements.len() as u32,
            elements: elements.len() as u32,
            first_node: first_node as u32,
            inner_nodes: inner_nodes as u32,
            new_nodes: (self.nodes.len() - first_node) as u32,
            first_rim_part: first_rim_part as u32,
            rim_parts: (self.rim_parts.len() - first_rim_part) as u32,
        });
        self.elements.extend(elements);
        self.element_nodes.extend(members().map(|element| element.nodes.map(|n| self.node_rows[n as usize])));
    }

    fn add_node(&mut self, node: usize, parts: [u16; MOST_INNER_PARTS]) {
        self.node_rows[node] = self.nodes.len() as u32;
        self.nodes.push(node as u32);
        self.inner_parts.push(parts);
    }
}
