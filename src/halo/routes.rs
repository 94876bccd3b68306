//! Which rows go to which rank. Both ends of a message order its rows by global number, so they
//! agree without talking.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::Tiling;
use crate::mesh::LocalMesh;

/// One other rank, and its ranges of a route's row lists.
#[derive(Clone, Debug)]
pub struct Peer {
    pub rank: usize,
    pub send: Range<usize>,
    pub receive: Range<usize>,
}

#[derive(Default)]
pub struct Route {
    pub peers: Vec<Peer>,
    pub send_rows: Vec<u32>,
    pub receive_rows: Vec<u32>,
}

impl Route {
    pub(super) fn add(
        &mut self,
        rank: u32,
        send: impl IntoIterator<Item = u32>,
        receive: impl IntoIterator<Item = u32>,
    ) {
        let (sent, received) = (self.send_rows.len(), self.receive_rows.len());
        self.send_rows.extend(send);
        self.receive_rows.extend(receive);
        self.peers.push(Peer {
            rank: rank as usize,
            send: sent..self.send_rows.len(),
            receive: received..self.receive_rows.len(),
        });
    }
}

/// For each element row, the rows of the elements that share a node with it. Those of other ranks
/// have ghost rows, after this rank's own.
pub struct Neighbours {
    /// Row e's neighbours are `rows[starts[e]..starts[e + 1]]`.
    pub starts: Vec<u32>,
    pub rows: Vec<u32>,
    /// Own and ghost rows together.
    pub cells: usize,
}

impl Neighbours {
    /// An element with fewer neighbours than this lists itself to make up the number.
    pub const FEWEST: usize = 8;

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[u32] {
        &self.rows[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

pub(super) fn part_route(mesh: &LocalMesh, tiling: &Tiling) -> Route {
    let mut rim: Vec<(u32, u32)> = tiling.rim[..tiling.rim_nodes()]
        .iter()
        .map(|&[row, slot]| (tiling.nodes[row as usize], slot))
        .collect();
    rim.sort_unstable();

    let mut lists: BTreeMap<u32, (Vec<u32>, Vec<u32>)> = BTreeMap::new();
    for (node, first_slot) in rim {
        let sharers = mesh.sharers(node as usize);
        let slots_of = |rank| {
            sharers.iter().zip(first_slot..).filter(move |(s, _)| s.rank == rank).map(|(_, slot)| slot)
        };
        let peers: BTreeSet<u32> = sharers.iter().map(|s| s.rank).filter(|&rank| rank != mesh.rank).collect();
        for peer in peers {
            let (send, receive) = lists.entry(peer).or_default();
            send.extend(slots_of(mesh.rank));
            receive.extend(slots_of(peer));
        }
    }
    let mut route = Route::default();
    for (rank, (send, receive)) in lists {
        route.add(rank, send, receive);
    }
    route
}

pub(super) fn cell_route(mesh: &LocalMesh, tiling: &Tiling) -> (Neighbours, Route) {
    let elements = || tiling.elements.iter().map(|&e| &mesh.elements[e as usize]);

    let mut lists: BTreeMap<u32, (BTreeSet<u64>, BTreeSet<u64>)> = BTreeMap::new();
    for element in elements() {
        for sharer in mesh.around(element).filter(|sharer| sharer.rank != mesh.rank) {
            let (own, ghosts) = lists.entry(sharer.rank).or_default();
            own.insert(element.id);
            ghosts.insert(sharer.element);
        }
    }
    let ghosts = lists.values().flat_map(|(_, ghosts)| ghosts.iter().copied());
    let row_of: HashMap<u64, u32> = elements().map(|element| element.id).chain(ghosts).zip(0..).collect();

    let mut route = Route::default();
    for (&rank, (own, ghosts)) in &lists {
        route.add(rank, own.iter().map(|id| row_of[id]), ghosts.iter().map(|id| row_of[id]));
    }
    let mut neighbours = Neighbours { starts: vec![0], rows: Vec::new(), cells: row_of.len() };
    for (element, row) in elements().zip(0..) {
        let mut rows: Vec<u32> =
            mesh.around(element).map(|s| row_of[&s.element]).filter(|&r| r != row).collect();
        rows.sort_unstable();
        rows.dedup();
        rows.resize(rows.len().max(Neighbours::FEWEST), row);
        neighbours.rows.extend(rows);
        neighbours.starts.push(neighbours.rows.len() as u32);
    }
    (neighbours, route)
}
