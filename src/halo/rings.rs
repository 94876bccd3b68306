//! Rings of other ranks' elements round a rank's own, to any depth. Ring n + 1 holds the elements that share
//! a node with ring n, so each is learnt from the owners of the one before.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::routes::Route;
use super::tiling::Tiling;
use crate::mesh::{Element, LocalMesh, SIDE_POINTS};
use crate::numerics::gll::{NP, POINTS};
use crate::parallel::Communicator;

/// Elements are numbered through the rank's own, in the mesh's order, and then through the rings.
#[derive(Default)]
pub struct Rings {
    /// The elements up to each ring's end, starting with the rank's own.
    pub ends: Vec<usize>,
    /// The global number of each, and its rank.
    pub element_ids: Vec<u64>,
    pub ranks: Vec<usize>,
    pub corners: Vec<[[f64; 3]; 4]>,
    /// The global number of the element across each side, or [`WALL`](Self::WALL).
    pub across: Vec<[u64; 4]>,
    /// The node row of each point.
    pub element_nodes: Vec<[u32; POINTS]>,
    /// Element e's neighbours, by global number, are `neighbours[neighbour_starts[e]..neighbour_starts[e + 1]]`.
    pub neighbour_starts: Vec<u32>,
    pub neighbours: Vec<u32>,
    /// The nodes that only the rings have. Their rows follow one another from [`first_row`](Self::first_row).
    pub nodes: usize,
    /// The exchanges that fill those rows: of the first ring, of the first two, and so on.
    pub routes: Vec<Route>,
}

/// What its owner knows of an element.
struct Account {
    id: u64,
    rank: usize,
    node_ids: [u64; POINTS],
    corners: [[f64; 3]; 4],
    across: [u64; 4],
    /// Their global numbers and their ranks.
    neighbours: Vec<[u64; 2]>,
}

impl Account {
    fn of(element: &Element, mesh: &LocalMesh) -> Self {
        let others = mesh.around(element).filter(|sharer| sharer.element != element.id);
        let across = |[_, point, ..]: [usize; NP]| {
            let mut sharers = mesh.sharers(element.nodes[point] as usize).iter();
            let other = sharers.find(|sharer| (sharer.element, sharer.point.into()) != (element.id, point));
            other.map_or(Rings::WALL, |sharer| sharer.element)
        };
        Self {
            id: element.id,
            corners: element.corners,
            across: SIDE_POINTS.map(across),
            rank: mesh.rank as usize,
            node_ids: element.nodes.map(|node| mesh.nodes[node as usize].id),
            neighbours: BTreeSet::from_iter(others.map(|sharer| [sharer.element, sharer.rank.into()]))
                .into_iter()
                .collect(),
        }
    }

    fn words(&self) -> Vec<u64> {
        let (head, corners) = ([self.id, self.neighbours.len() as u64], bytemuck::cast_slice(&self.corners));
        [&head[..], &self.node_ids, corners, &self.across, self.neighbours.as_flattened()].concat()
    }

    /// Takes one off the front of a rank's answer.
    fn read(words: &mut &[u64], rank: usize) -> Option<Self> {
        let (&[id, count], rest) = words.split_first_chunk()?;
        let (&node_ids, rest) = rest.split_first_chunk()?;
        let (&corners, rest) = rest.split_first_chunk::<12>()?;
        let (&across, rest) = rest.split_first_chunk()?;
        let (neighbours, rest) = rest.split_at(2 * count as usize);
        *words = rest;
        Some(Self {
            id,
            rank,
            node_ids,
            corners: bytemuck::cast(corners),
            across,
            neighbours: neighbours.as_chunks().0.to_vec(),
        })
    }
}

impl Rings {
    pub const WALL: u64 = u64::MAX;

    /// The rings' rows start past all that a team of the rank's own columns may write.
    pub fn first_row(own_nodes: usize) -> usize {
        own_nodes.next_multiple_of(16)
    }

    /// Collective.
    pub fn new(mesh: &LocalMesh, tiling: &Tiling, depth: usize, ranks: &Communicator) -> Self {
        let (accounts, numbers, ends) = learn(mesh, depth, ranks);
        let mut rings = Self { neighbour_starts: vec![0], ends, ..Self::default() };
        let mut rows: HashMap<u64, u32> =
            mesh.nodes.iter().map(|node| node.id).zip(tiling.node_rows.iter().copied()).collect();
        // Each node with the first element that has it.
        let mut foreign: Vec<(usize, u64)> = Vec::new();
        for (element, account) in accounts.iter().enumerate() {
            let row = |id: u64| {
                *rows.entry(id).or_insert_with(|| {
                    foreign.push((element, id));
                    (Self::first_row(mesh.nodes.len()) + foreign.len() - 1) as u32
                })
            };
            let nodes = account.node_ids.map(row);
            rings.ranks.push(account.rank);
            rings.element_nodes.push(nodes);
            rings.element_ids.push(account.id);
            rings.corners.push(account.corners);
            rings.across.push(account.across);
            rings.neighbours.extend(account.neighbours.iter().filter_map(|[id, _]| numbers.get(id)));
            rings.neighbour_starts.push(rings.neighbours.len() as u32);
        }

        rings.nodes = foreign.len();
        for &end in &rings.ends[1..] {
            let (mut wanted, mut route) = (BTreeMap::<usize, Vec<u64>>::new(), Route::default());
            for &(element, id) in foreign.iter().take_while(|&&(element, _)| element < end) {
                wanted.entry(rings.ranks[element]).or_default().push(id);
            }
            let asked = ranks.swap_lists(&wanted);
            for peer in BTreeSet::from_iter(wanted.keys().chain(asked.keys())) {
                let [send, receive] =
                    [&asked, &wanted].map(|lists| lists.get(peer).into_iter().flatten().map(|id| rows[id]));
                route.add(*peer as u32, send, receive);
            }
            rings.routes.push(route);
        }
        rings
    }
}

/// The rank's elements and those of its rings, the number of each by its global one, and where the rings end. Collective.
fn learn(
    mesh: &LocalMesh,
    depth: usize,
    ranks: &Communicator,
) -> (Vec<Account>, HashMap<u64, u32>, Vec<usize>) {
    let mut accounts = Vec::from_iter(mesh.elements.iter().map(|element| Account::of(element, mesh)));
    let mut numbers: HashMap<u64, u32> = accounts.iter().map(|account| account.id).zip(0..).collect();
    let (mut outermost, mut ends) = (0..accounts.len(), vec![accounts.len()]);
    for _ in 0..depth {
        let around = accounts[outermost].iter().flat_map(|account| &account.neighbours);
        let mut wanted: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
        for &[id, rank] in BTreeSet::from_iter(around.filter(|[id, _]| !numbers.contains_key(id))) {
            wanted.entry(rank as usize).or_default().push(id);
        }
        let mut answers = ranks.swap_lists(&wanted);
        for ids in answers.values_mut() {
            *ids = ids.iter().flat_map(|id| accounts[numbers[id] as usize].words()).collect();
        }
        let first = accounts.len();
        for (rank, words) in ranks.swap_lists(&answers) {
            let mut words = words.as_slice();
            accounts.extend(std::iter::from_fn(|| Account::read(&mut words, rank)));
        }
        outermost = first..accounts.len();
        ends.push(accounts.len());
        numbers.extend(accounts[first..].iter().map(|account| account.id).zip(first as u32..));
    }
    (accounts, numbers, ends)
}
