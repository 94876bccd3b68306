//! What a GPU team must know of a tile, laid out as it lies in shared memory.

use std::collections::{HashMap, HashSet};

use bytemuck::{Pod, Zeroable};

use super::layout::{LANES, PIECE_BYTES};
use crate::backend::workload::Workload;
use crate::halo::{NO_PART, Neighbours, Plan, Tile};
use crate::kernel::Precision;
use crate::numerics::gll::{NP, POINTS};
use crate::parallel::Communicator;

const HEAD_WORDS: usize = 8;

/// The most that any tile holds, which kernels are compiled for.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TileExtent {
    pub elements: usize,
    pub nodes: usize,
    pub cells: usize,
    /// Parts that leave the tile.
    pub departures: usize,
    /// Of one element.
    pub neighbours: usize,
}

impl TileExtent {
    /// That of a large cubed sphere.
    pub const TYPICAL: Self = Self { elements: 16, nodes: 192, cells: 48, departures: 96, neighbours: 8 };

    /// What covers every rank's tiles. Collective.
    pub fn of(plan: &Plan, ranks: &Communicator) -> Self {
        let of_tile = |tile: &Tile| {
            let nodes = tile.element_rows().flat_map(|element| plan.tiling.element_nodes[element]);
            let neighbours = || tile.element_rows().map(|element| plan.neighbours.of(element));
            let cells = neighbours().flatten().map(|&row| row as usize).chain(tile.element_rows());
            Self {
                elements: plan.tiling.tile_size,
                nodes: nodes.collect::<HashSet<_>>().len(),
                cells: cells.collect::<HashSet<_>>().len(),
                departures: tile.rim_parts as usize,
                neighbours: neighbours().map(<[u32]>::len).fold(Neighbours::FEWEST, usize::max),
            }
        };
        let own = plan.tiling.tiles.iter().map(of_tile).fold(Self::default(), Self::with);
        ranks.all_gather(&[own]).into_iter().fold(own, Self::with)
    }

    /// What covers both, rounded up so that similar meshes share their compiled kernels.
    fn with(self, other: Self) -> Self {
        let most = |a: usize, b: usize, multiple| a.max(b).max(1).next_multiple_of(multiple);
        Self {
            elements: most(self.elements, other.elements, 1),
            nodes: most(self.nodes, other.nodes, 8),
            cells: most(self.cells, other.cells, 8),
            departures: most(self.departures, other.departures, 16),
            neighbours: most(self.neighbours, other.neighbours, 4),
        }
    }

    /// The parts that a tile can take over from the tiles before it: those of a whole side for each element.
    pub fn arrivals(&self) -> usize {
        NP * self.elements
    }

    /// The size of `Tile` in tile.cu.
    pub fn table_bytes(&self, precision: Precision) -> usize {
        let words = HEAD_WORDS + self.nodes + self.cells + 2 * self.departures + self.arrivals();
        let places = self.elements * (POINTS + self.neighbours) + 4 * self.nodes;
        (4 * words + 2 * places + precision.bytes() * self.nodes).next_multiple_of(PIECE_BYTES)
    }
}

/// A tile's dealings with the others. A part's place is 16 · element in tile + point, or an arrival's number past those.
#[derive(Default)]
pub struct Dealings {
    /// The rim nodes that it finishes: the row of each, and the places of its parts in summation order.
    pub completed: Vec<(u32, [u16; 4])>,
    /// The slot of each arrival.
    pub arriving: Vec<u32>,
    /// The place and the slot of each part that leaves.
    pub departing: Vec<[u32; 2]>,
}

impl Dealings {
    /// Adds an arrival, and gives its place. The place between the points and the arrivals stands for a missing part.
    pub fn arrival(&mut self, slot: u32, extent: TileExtent) -> u16 {
        self.arriving.push(slot);
        (POINTS * extent.elements + self.arriving.len()) as u16
    }
}

/// Rows, each once, in the order in which they were first asked for.
struct List {
    rows: Vec<u32>,
    places: HashMap<u32, u16>,
}

impl List {
    fn starting_with(rows: impl Iterator<Item = u32>) -> Self {
        let rows = Vec::from_iter(rows);
        Self { places: rows.iter().copied().zip(0..).collect(), rows }
    }

    fn place(&mut self, row: u32) -> u16 {
        *self.places.entry(row).or_insert_with(|| {
            self.rows.push(row);
            (self.rows.len() - 1) as u16
        })
    }
}

/// The twins of `Tile` in tile.cu, one after the other.
#[derive(Default)]
pub struct Tables(pub Vec<u8>);

impl Tables {
    pub fn add(&mut self, workload: &Workload, tile: &Tile, dealings: &Dealings, extent: TileExtent) {
        let (plan, precision) = (&workload.plan, workload.program.shape.precision);
        let (reals, bytes) = (|row: &u32| row * LANES as u32, (LANES * precision.bytes()) as u16);
        let inner = tile.first_node..tile.first_node + tile.inner_nodes;
        let inner = inner.map(|row| (row, plan.tiling.inner_parts[row as usize]));
        let finished = Vec::from_iter(inner.chain(dealings.completed.iter().copied()));

        let mut nodes = List::starting_with(finished.iter().map(|&(row, _)| row));
        let mut cells = List::starting_with(tile.element_rows().map(|element| element as u32));
        let (mut element_places, mut neighbour_places, mut most_neighbours) = (Vec::new(), Vec::new(), 0);
        for (index, element) in tile.element_rows().enumerate() {
            // By lines of constant ξ.
            let rows = plan.tiling.element_nodes[element];
            element_places.extend((0..POINTS).map(|i| bytes * nodes.place(rows[i % NP * NP + i / NP])));
            let neighbours = plan.neighbours.of(element);
            neighbour_places.extend(neighbours.iter().map(|&row| bytes * cells.place(row)));
            neighbour_places.resize((index + 1) * extent.neighbours, bytes * index as u16);
            most_neighbours = neighbours.len().max(most_neighbours);
        }

        let end = self.0.len() + extent.table_bytes(precision);
        let head = [
            tile.first_element as usize,
            tile.elements as usize,
            finished.len(),
            most_neighbours,
            tile.first_node as usize,
            tile.new_nodes as usize,
        ];
        self.list(head.map(|count| count as u32), HEAD_WORDS);
        self.list(nodes.rows.iter().map(reals), extent.nodes);
        self.list(cells.rows.iter().map(reals), extent.cells);
        self.list(element_places, POINTS * extent.elements);
        let of_part =
            |place| bytes * if place == NO_PART { (POINTS * extent.elements) as u16 } else { place };
        self.list(finished.iter().map(|(_, parts)| parts.map(of_part)), extent.nodes);
        let inverse_masses = finished.iter().map(|&(row, _)| workload.inverse_masses[row as usize]);
        match precision {
            Precision::Double => self.list(inverse_masses, extent.nodes),
            Precision::Single => self.list(inverse_masses.map(|value| value as f32), extent.nodes),
        }
        self.list(dealings.departing.iter().map(|[place, _]| u32::from(bytes) * place), extent.departures);
        self.list(dealings.departing.iter().map(|[_, slot]| reals(slot)), extent.departures);
        self.list(dealings.arriving.iter().map(reals), extent.arrivals());
        self.list(neighbour_places, extent.elements * extent.neighbours);
        self.0.resize(end, 0);
    }

    /// Appends an array of so many entries, whose first are these. The others have all bits set.
    fn list<T: Pod>(&mut self, entries: impl IntoIterator<Item = T>, length: usize) {
        let end = self.0.len() + length * size_of::<T>();
        entries.into_iter().for_each(|entry| self.0.extend(bytemuck::bytes_of(&entry)));
        assert!(self.0.len() <= end, "a tile is larger than the kernels were compiled for");
        self.0.resize(end, 0xff);
    }
}
