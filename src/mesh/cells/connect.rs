//! Which sides of cells meet, directly or across a periodic boundary.

use super::periods::{self, EdgeImage};
use super::raw::{NONE, RawMesh, corners_of};
use crate::mesh::vector::{add, norm, subtract};

/// The most open edges that may have the same two periodic ends; a torus needs four at most.
const MOST_IMAGES: usize = 8;

pub struct Connections {
    /// For each side of each cell, the slot of the side that it meets.
    pub across: Vec<[u32; 4]>,
    /// For each corner of each cell, the first slot of its vertex or of a periodic image.
    pub vertex_ids: Vec<[u32; 4]>,
    pub periodic_edges: usize,
}

pub fn connect(mesh: &mut RawMesh) -> Result<Connections, String> {
    let mut links = Links { mesh, across: vec![[NONE; 4]; mesh.cells.len()], images: Sets::new(mesh) };
    let open = links.join_neighbours()?;
    let periodic_edges = links.join_periodic(&open)?;
    let notice = links.seam_notice(&open);
    let Links { across, mut images, .. } = links;

    // Short loops, so that the processor overlaps their scattered reads.
    let first_images: Vec<u32> = (0..mesh.vertices.len() as u32).map(|vertex| images.find(vertex)).collect();
    let mut vertex_ids = mesh.cells.clone();
    for id in vertex_ids.as_flattened_mut().iter_mut().filter(|id| **id != NONE) {
        *id = first_images[*id as usize];
    }
    let mut first_slots = vec![NONE; mesh.vertices.len()];
    for (id, slot) in vertex_ids.as_flattened_mut().iter_mut().zip(0..).filter(|(id, _)| **id != NONE) {
        let first_slot = &mut first_slots[*id as usize];
        *first_slot = slot.min(*first_slot);
        *id = *first_slot;
    }
    mesh.notices.extend(notice);
    periods::align(&mut mesh.vertices, &periodic_edges);
    Ok(Connections { across, vertex_ids, periodic_edges: periodic_edges.len() })
}

struct Links<'a> {
    mesh: &'a RawMesh,
    across: Vec<[u32; 4]>,
    /// Vertices made one by the periodic edges joined so far.
    images: Sets,
}

/// The same number for a pair either way round.
fn unordered([a, b]: [u32; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

impl Links<'_> {
    fn ends(&self, slot: u32) -> [u32; 2] {
        let (corners, side) = (corners_of(&self.mesh.cells[slot as usize / 4]), slot as usize % 4);
        [corners[side], corners[(side + 1) % corners.len()]]
    }

    fn label(&self, slot: u32) -> u64 {
        self.mesh.label(slot as usize / 4)
    }

    fn is_open(&self, slot: u32) -> bool {
        self.across.as_flattened()[slot as usize] == NONE
    }

    fn join(&mut self, a: u32, b: u32) {
        let across = self.across.as_flattened_mut();
        (across[a as usize], across[b as usize]) = (b, a);
    }

    /// Joins sides that have the same two vertices, and returns the others.
    fn join_neighbours(&mut self) -> Result<Vec<u32>, String> {
        let mut sides = Vec::with_capacity(self.mesh.cells.iter().map(|cell| corners_of(cell).len()).sum());
        for cell in 0..self.mesh.cells.len() {
            let slots = (4 * cell as u32..).take(self.mesh.sides(cell));
            sides.extend(slots.map(|slot| (unordered(self.ends(slot)), slot)));
        }
        sides.sort_unstable();
        let mut open = Vec::new();
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            match *edge {
                [(_, a), (_, b), (_, c), ..] => {
                    let [a, b, c] = [a, b, c].map(|slot| self.label(slot));
                    return Err(format!("elements {a}, {b} and {c} share a non-manifold edge"));
                }
                [(_, a), (_, b)] if self.ends(a) == self.ends(b) => {
                    let [a, b] = [a, b].map(|slot| self.label(slot));
                    return Err(format!(
                        "elements {a} and {b} overlap: they lie on one side of their shared edge"
                    ));
                }
                [(_, a), (_, b)] => self.join(a, b),
                _ => open.push(edge[0].1),
            }
        }
        Ok(open)
    }

    /// Joins open sides whose ends are periodic images. The ends alone do not settle it when a
    /// period is one or two cells long, so the sides must also be equal and opposite vectors.
    fn join_periodic(&mut self, open: &[u32]) -> Result<Vec<EdgeImage>, String> {
        let mut joined = Vec::new();
        if self.mesh.periodic.is_empty() {
            return Ok(joined);
        }
        let mut linked = Sets::new(self.mesh);
        self.mesh.periodic.iter().for_each(|&[a, b]| linked.unite(a, b));
        let mut sides: Vec<([u32; 2], u32)> =
            open.iter().map(|&slot| (self.ends(slot).map(|vertex| linked.find(vertex)), slot)).collect();
        sides.sort_unstable_by_key(|&(ends, slot)| (unordered(ends), slot));
        for group in sides.chunk_by(|a, b| unordered(a.0) == unordered(b.0)) {
            if group.len() > MOST_IMAGES {
                let (label, images) = (self.label(group[0].1), group.len() - 1);
                return Err(format!("an edge of element {label} has {images} periodic images"));
            }
            let pairs = (0..group.len()).flat_map(|a| (0..a).map(move |b| (group[b], group[a])));
            for ((a_ends, a), (b_ends, b)) in pairs.clone() {
                if a_ends[0] == b_ends[1] && self.is_open(a) && self.is_open(b) && self.are_opposite(a, b) {
                    self.join(a, b);
                    let ([a_from, a_to], [b_from, b_to]) = (self.ends(a), self.ends(b));
                    self.images.unite(a_from, b_to);
                    self.images.unite(a_to, b_from);
                    joined.push([[a_from, a_to], [b_to, b_from]]);
                }
            }
            for ((a_ends, a), (_, b)) in pairs {
                // The walls of a channel one or two cells long have the ends of images, and are not.
                let is_short_wall =
                    a_ends[0] == a_ends[1] || self.ends(a).iter().any(|v| self.ends(b).contains(v));
                if self.is_open(a) && self.is_open(b) && !is_short_wall {
                    let [a, b] = [a, b].map(|slot| self.label(slot));
                    return Err(format!(
                        "the periodic edges of elements {a} and {b} are not translations of each other; \
                         rotations and reflections are not supported"
                    ));
                }
            }
        }
        Ok(joined)
    }

    fn are_opposite(&self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|slot| {
            let [from, to] = self.ends(slot).map(|vertex| self.mesh.vertices[vertex as usize]);
            subtract(to, from)
        });
        norm(add(a, b)) <= periods::MISMATCH * norm(a)
    }

    /// Surfaces that were meshed apart have walls back to back, which is seldom what was meant.
    fn seam_notice(&self, open: &[u32]) -> Option<String> {
        let middle = |slot: u32| {
            let [from, to] = self.ends(slot).map(|vertex| self.mesh.vertices[vertex as usize]);
            add(from, to).map(|x| (x + 0.0).to_bits() >> 16)
        };
        let mut walls: Vec<_> =
            open.iter().filter(|&&slot| self.is_open(slot)).map(|&slot| (middle(slot), slot)).collect();
        walls.sort_unstable();
        let seam = walls.windows(2).find(|pair| pair[0].0 == pair[1].0)?;
        let [a, b] = [seam[0].1, seam[1].1].map(|slot| self.label(slot));
        Some(format!(
            "elements {a} and {b} touch along an edge without sharing its nodes, so a wall parts them"
        ))
    }
}

/// Disjoint sets of vertices.
struct Sets(Vec<u32>);

impl Sets {
    fn new(mesh: &RawMesh) -> Self {
        Self((0..mesh.vertices.len() as u32).collect())
    }

    fn find(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            let grandparent = self.0[self.0[vertex as usize] as usize];
            self.0[vertex as usize] = grandparent;
            vertex = grandparent;
        }
        vertex
    }

    fn unite(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
