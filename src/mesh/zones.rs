//! The core, the safe zone and the buffer of each part (Diamond et al., 2021), in layers of cells through vertices.

use super::cells::{CellMesh, corners_of};

/// Counts of cells. The safe zone takes in the core, and the buffer both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Zones {
    pub core: u64,
    pub safe_zone: u64,
    pub buffer: u64,
    /// The other parts that have cells in the buffer.
    pub buffered_parts: u64,
}

/// Lists of cells, filed under a number.
struct Lists {
    starts: Vec<u32>,
    cells: Vec<u32>,
}

impl Lists {
    fn new(count: usize, entries: impl Iterator<Item = (u32, usize)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        entries.clone().for_each(|(list, _)| starts[list as usize] += 1);
        (1..=count).for_each(|list| starts[list] += starts[list - 1]);
        let mut cells = vec![0; starts[count] as usize];
        for (list, cell) in entries {
            starts[list as usize] -= 1;
            cells[starts[list as usize] as usize] = cell as u32;
        }
        Self { starts, cells }
    }

    fn of(&self, list: u32) -> &[u32] {
        &self.cells[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

/// With `safe` layers round each core in its safe zone, and `buffer` layers in its buffer. It takes time in proportion
/// to the buffers' sizes.
pub fn zones(mesh: &CellMesh, part_of: &[u32], parts: u32, [safe, buffer]: [u32; 2]) -> Vec<Zones> {
    let vertices_of = |cell: usize| corners_of(&mesh.links.vertex_ids[cell]).iter().copied();
    let corners = (0..mesh.len()).flat_map(|cell| vertices_of(cell).map(move |vertex| (vertex, cell)));
    let at_vertices = Lists::new(4 * mesh.len(), corners);
    let cores = Lists::new(parts as usize, part_of.iter().copied().zip(0..));
    // The last part whose buffer has reached each cell, and each other part.
    let (mut reached, mut buffered) = (part_of.to_vec(), Vec::from_iter(0..parts));

    let of_part = |part: u32| {
        let mut outermost = cores.of(part).to_vec();
        let core = outermost.len() as u64;
        let mut zones = Zones { core, safe_zone: core, buffer: core, buffered_parts: 0 };
        for layer in 1..=buffer {
            let touched = outermost.iter().flat_map(|&cell| vertices_of(cell as usize));
            let is_new = |&cell: &u32| {
                part_of[cell as usize] != part && std::mem::replace(&mut reached[cell as usize], part) != part
            };
            outermost = touched.flat_map(|vertex| at_vertices.of(vertex)).copied().filter(is_new).collect();
            if outermost.is_empty() {
                break;
            }
            let owners = outermost.iter().map(|&cell| part_of[cell as usize] as usize);
            zones.buffered_parts +=
                owners.filter(|&owner| std::mem::replace(&mut buffered[owner], part) != part).count() as u64;
            zones.buffer += outermost.len() as u64;
            zones.safe_zone += if layer <= safe { outermost.len() as u64 } else { 0 };
        }
        zones
    };
    (0..parts).map(of_part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::generated::PeriodicPlane;

    /// Of a torus of 12 by 12 squares.
    fn of_torus(part: impl Fn(usize, usize) -> u32, parts: u32, layers: [u32; 2]) -> Vec<[u64; 4]> {
        let plane = PeriodicPlane { counts: [12, 12], origin: [0.0; 2], lengths: [12.0; 2], scale: 1.0 };
        let mesh = CellMesh::new(plane.whole(), 1.0).unwrap();
        let part_of = Vec::from_iter(mesh.raw.quadrilaterals().map(|corners| {
            let [x, y] = [0, 1].map(|axis| (corners[0][axis] + corners[2][axis]) / 2.0);
            part(x as usize, y as usize)
        }));
        let counts = |zones: Zones| [zones.core, zones.safe_zone, zones.buffer, zones.buffered_parts];
        zones(&mesh, &part_of, parts, layers).into_iter().map(counts).collect()
    }

    #[test]
    fn layers_grow_through_vertices_and_across_periodic_edges() {
        let blocks = of_torus(|x, y| (x / 3 + 4 * (y / 3)) as u32, 16, [1, 4]);
        assert_eq!(blocks, [[9, 25, 121, 15]; 16]);
        assert_eq!(of_torus(|x, _| (x / 3) as u32, 4, [0, 3]), [[36, 36, 108, 2]; 4]);
    }

    #[test]
    fn parts_may_be_empty_or_in_pieces_and_buffers_may_cover_all() {
        let islands = |x, y| if [(0, 0), (6, 6)].contains(&(x, y)) { 2 } else { 0 };
        assert_eq!(of_torus(islands, 4, [1, 2]), [[142, 144, 144, 1], [0; 4], [2, 18, 50, 1], [0; 4]]);
        assert_eq!(of_torus(islands, 3, [2, u32::MAX])[2], [2, 50, 144, 1]);
    }
}
