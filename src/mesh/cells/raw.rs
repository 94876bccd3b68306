//! A mesh of cells as a file or a generator gives it.

use crate::mesh::vector::Vector;

/// The fourth vertex of a triangle, and the slot across a wall.
pub const NONE: u32 = u32::MAX;

/// The most cells in a mesh.
pub const MOST_CELLS: usize = 50_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawMesh {
    pub vertices: Vec<Vector>,
    /// Indices into `vertices`, in either sense.
    pub cells: Vec<[u32; 4]>,
    /// The file's own number for each cell, or nothing if it counts them from 1.
    pub labels: Vec<u64>,
    /// Each cell's gmsh elementary tag or Exodus block, or nothing if the format has neither.
    pub classes: Vec<i32>,
    /// Pairs of vertices that are periodic images of each other.
    pub periodic: Vec<[u32; 2]>,
    /// Whether the vertices are known to be on a sphere, whatever else they fit.
    pub is_spherical: bool,
    /// What the user should be told of how the file was understood.
    pub notices: Vec<String>,
}

/// A cell's three or four entries.
pub fn corners_of(cell: &[u32; 4]) -> &[u32] {
    &cell[..if cell[3] == NONE { 3 } else { 4 }]
}

impl RawMesh {
    /// The number by which messages name a cell.
    pub fn label(&self, cell: usize) -> u64 {
        self.labels.get(cell).copied().unwrap_or(cell as u64 + 1)
    }

    /// A cell's corners; a triangle's fourth is zero.
    #[inline]
    pub fn positions(&self, cell: usize) -> [Vector; 4] {
        let position =
            |corner: usize| *self.vertices.get(self.cells[cell][corner] as usize).unwrap_or(&[0.0; 3]);
        [position(0), position(1), position(2), position(3)]
    }

    /// Every cell's corners. They are fetched in batches, since in a large file most are cache misses.
    pub fn quadrilaterals(&self) -> impl Iterator<Item = [Vector; 4]> {
        let cells = self.cells.len();
        let batch = move |first: usize| {
            (first..cells.min(first + 256)).map(|cell| self.positions(cell)).collect::<Vec<_>>()
        };
        (0..cells).step_by(256).flat_map(batch)
    }

    pub fn sides(&self, cell: usize) -> usize {
        corners_of(&self.cells[cell]).len()
    }
}

pub fn check_cell_count(cells: usize) -> Result<(), String> {
    if cells > MOST_CELLS {
        return Err(format!("it has {cells} triangles and quadrilaterals; the limit is {MOST_CELLS}"));
    }
    Ok(())
}
