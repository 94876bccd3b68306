//! How a stage's teams share the tiles.
//!
//! A team *walks* several adjacent tiles in turn, and so can finish the rim nodes that lie between them. Their parts pass
//! through a few slots that are used again and again, and stay in the cache. Only the rim of the whole walk goes through memory.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::driver::{Buffer, Outcome, Stream};
use super::layout::LANES;
use super::tile_tables::{Dealings, Tables, TileExtent};
use crate::backend::workload::Workload;
use crate::halo::{NO_PART, Tiling};
use crate::kernel::Usage;

/// Longer walks gain nothing, and their teams, which share a metric, drift apart.
const LONGEST: usize = 32;
/// Teams must end often enough to let the kernels in that pack a message.
const LONGEST_BESIDE_MESSAGES: usize = 4;
/// In the time of a tile: a team's start, and the rim of a tile that is walked alone.
const START_COST: f64 = 0.7;
const RIM_COST: f64 = 0.25;

/// The tiles that touch another rank with their rim nodes, and the others.
#[derive(Clone, Copy)]
pub enum Region {
    Border,
    Interior,
}

impl Region {
    pub const BOTH: [Self; 2] = [Self::Border, Self::Interior];

    pub fn tiles(self, tiling: &Tiling) -> Range<usize> {
        [0..tiling.border_tiles, tiling.border_tiles..tiling.tiles.len()][self as usize].clone()
    }

    fn rim_nodes(self, tiling: &Tiling) -> Range<usize> {
        [0..tiling.border_rim_nodes, tiling.border_rim_nodes..tiling.rim_nodes()][self as usize].clone()
    }

    /// The tiles of a stage's walk: as `requested`, or what ends it soonest if the GPU holds `resident` teams at once.
    pub fn walk_length(
        self,
        workload: &Workload,
        usage: &Usage,
        requested: Option<usize>,
        resident: usize,
    ) -> usize {
        let (tiling, chunks) = (&workload.plan.tiling, usage.levels.div_ceil(LANES));
        if let Some(length) = requested {
            // A stage on the top levels alone gets as many teams as the others.
            return (length * chunks)
                .div_ceil(workload.program.shape.chunks())
                .min(tiling.tiles.len())
                .max(1);
        }
        // Tiles that run side by side find each other's nodes in the cache, and here a walk has no rim to save.
        if usage.parts == 0 && usage.members > 1 {
            return 1;
        }
        let tiles = self.tiles(tiling).len();
        let walk_time = |length: usize| length as f64 + RIM_COST * (length as f64).sqrt() + START_COST;
        let time = |&length: &usize| {
            // The last walk is shorter, and may fit in the places that the others leave.
            let (teams, rest) = (tiles / length * chunks, tiles % length);
            let (waves, spare) = (teams.div_ceil(resident), teams.next_multiple_of(resident) - teams);
            let fits = spare > 0 && chunks.div_ceil(spare) as f64 * walk_time(rest) <= walk_time(length);
            waves as f64 * walk_time(length) + if rest == 0 || fits { 0.0 } else { walk_time(rest) }
        };
        let longest = if tiling.border_tiles > 0 { LONGEST_BESIDE_MESSAGES } else { LONGEST };
        (1..=longest).min_by(|a, b| time(a).total_cmp(&time(b))).unwrap_or(1)
    }
}

/// The walks of one length through a region, on the device.
pub struct Walks {
    pub length: usize,
    pub tiles: usize,
    pub tables: Buffer,
    /// The nodes that no team finishes, each as `rim` in node.cu takes it.
    pub rim_nodes: usize,
    pub rim: Buffer,
}

/// The walks through both regions.
pub struct Tour {
    pub regions: [Walks; 2],
    /// The slots of all nodes that no team finishes.
    pub rim_slots: usize,
}

impl Tour {
    pub fn new(
        workload: &Workload,
        lengths: [usize; 2],
        extent: TileExtent,
        stream: &Stream,
    ) -> Outcome<Self> {
        let tiling = &workload.plan.tiling;
        let (mut is_left, mut is_sent) = (vec![true; tiling.rim_nodes()], vec![false; tiling.rim_nodes()]);
        workload.plan.parts.send_rows.iter().for_each(|&slot| is_sent[node_of(tiling, slot)] = true);
        let tables = Region::BOTH.map(|region| {
            let (mut tables, length) = (Tables::default(), lengths[region as usize]);
            for first in region.tiles(tiling).step_by(length) {
                let tiles = first..region.tiles(tiling).end.min(first + length);
                for (tile, dealings) in tiles.clone().zip(walk(tiling, tiles, extent, &is_sent, &mut is_left))
                {
                    tables.add(workload, &tiling.tiles[tile], &dealings, extent);
                }
            }
            tables
        });
        let entry =
            |node: usize| [tiling.rim[node][0], tiling.rim[node][1], slots_of(tiling, node).len() as u32, 0];
        let [border, interior] = Region::BOTH.map(|region| {
            let rim = Vec::from_iter(region.rim_nodes(tiling).filter(|&node| is_left[node]).map(entry));
            Ok(Walks {
                length: lengths[region as usize],
                tiles: region.tiles(tiling).len(),
                tables: stream.uploaded(&tables[region as usize].0)?,
                rim_nodes: rim.len(),
                rim: stream.uploaded(&rim)?,
            })
        });
        let left = (0..tiling.rim_nodes()).filter(|&node| is_left[node]);
        Ok(Self {
            regions: [border?, interior?],
            rim_slots: left.map(|node| slots_of(tiling, node).len()).sum(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.regions.iter().map(|walks| walks.tables.bytes + walks.rim.bytes).sum()
    }
}

fn slots_of(tiling: &Tiling, rim_node: usize) -> Range<u32> {
    tiling.rim[rim_node][1]..tiling.rim[rim_node + 1][1]
}

fn node_of(tiling: &Tiling, slot: u32) -> usize {
    tiling.rim.partition_point(|&[_, first_slot]| first_slot <= slot) - 1
}

/// The dealings of one walk's tiles. The rim nodes that they finish are struck from `is_left`.
fn walk(
    tiling: &Tiling,
    tiles: Range<usize>,
    extent: TileExtent,
    is_sent: &[bool],
    is_left: &mut [bool],
) -> Vec<Dealings> {
    // For each tile, its parts of each rim node, as their places and slots.
    let parts = Vec::from_iter(tiling.tiles[tiles].iter().map(|tile| {
        let mut parts = BTreeMap::<usize, Vec<[u32; 2]>>::new();
        for &[place, slot] in tiling.rim_parts_of(tile) {
            parts.entry(node_of(tiling, slot)).or_default().push([place, slot]);
        }
        parts
    }));

    // A node is finished by the tile that has its last part, if that has room for the others and none is sent away.
    let (mut seen, mut finishers) = (HashMap::<usize, usize>::new(), HashMap::new());
    for (step, parts) in parts.iter().enumerate() {
        let mut room = extent.arrivals();
        for (&node, own) in parts {
            let (earlier, all) = (seen.entry(node).or_default(), slots_of(tiling, node));
            if *earlier + own.len() == all.len() && all.len() <= 4 && *earlier <= room && !is_sent[node] {
                room -= *earlier;
                finishers.insert(node, step);
                is_left[node] = false;
            }
            *earlier += own.len();
        }
    }

    // A waiting part takes a slot that an arrival has left, or else its own.
    let (mut free, mut waiting) = (Vec::new(), HashMap::new());
    let deal = |(step, parts): (usize, &BTreeMap<usize, Vec<[u32; 2]>>)| {
        let mut dealings = Dealings::default();
        for (&node, own) in parts.iter().filter(|(node, _)| finishers.get(node) == Some(&step)) {
            let mut places = [NO_PART; 4];
            for (place, slot) in places.iter_mut().zip(slots_of(tiling, node)) {
                *place = match waiting.remove(&slot) {
                    Some(taken) => dealings.arrival(taken, extent),
                    None => {
                        own.iter().find(|part| part[1] == slot).expect("the rest are the tile's")[0] as u16
                    }
                };
            }
            dealings.completed.push((tiling.rim[node][0], places));
        }
        free.extend(dealings.arriving.iter().rev());
        for (node, own) in parts.iter().filter(|(node, _)| finishers.get(node) != Some(&step)) {
            dealings.departing.extend(own.iter().map(|&[place, slot]| match is_left[*node] {
                true => [place, slot],
                false => [place, *waiting.entry(slot).or_insert(free.pop().unwrap_or(slot))],
            }));
        }
        dealings
    };
    parts.iter().enumerate().map(deal).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::halo::Plan;
    use crate::mesh::{Assignment, GlobalMesh};
    use crate::parallel::Communicator;
    use crate::simulation::load_text;

    #[test]
    fn a_walk_round_the_globe_finishes_most_nodes_in_few_slots_but_none_that_is_sent() {
        let settings = load_text("&ctl_nl test_case='pressure_pulse' ne=16 /").unwrap().settings;
        let ranks = &Communicator::solo();
        let mesh =
            GlobalMesh::load(&settings.mesh, 1.0, ranks).unwrap().build(Assignment::Internal, ranks).unwrap();
        let plan = Plan::new(&mesh, 16);
        let (tiling, extent) = (&plan.tiling, TileExtent::of(&plan, ranks));
        let (is_sent, mut is_left) =
            (Vec::from_iter((0..tiling.rim_nodes()).map(|node| node == 7)), vec![true; tiling.rim_nodes()]);
        let dealings = walk(tiling, 0..tiling.tiles.len(), extent, &is_sent, &mut is_left);
        // A tile that closes a hole has no room for all its arrivals.
        assert!(is_left[7] && 20 * is_left.iter().filter(|&&is_left| is_left).count() < is_left.len());
        let arrivals = Vec::from_iter(dealings.iter().flat_map(|tile| &tile.arriving));
        assert!(3 * HashSet::<_>::from_iter(&arrivals).len() < arrivals.len());
    }
}
