//! A Hilbert curve through a square of any side, generalised as Červený proposed: a block is cut
//! into two or three, with even sides where it can be, so that every step is to a neighbour.
//!
//! The curve starts at (0, 0) and ends at (side − 1, 0).

use super::cube::{self, Lattice};
use super::local::Geometry;
use super::vector::Vector;

type Cell = [i64; 2];

/// A rectangle that the curve enters at `origin` and leaves `length` − 1 cells further `along`.
#[derive(Clone, Copy)]
struct Block {
    origin: Cell,
    along: Cell,
    across: Cell,
    length: i64,
    width: i64,
}

impl Block {
    fn square(side: i64) -> Self {
        Self { origin: [0, 0], along: [1, 0], across: [0, 1], length: side, width: side }
    }

    fn cell(&self, forward: i64, sideways: i64) -> Cell {
        [0, 1].map(|axis| self.origin[axis] + forward * self.along[axis] + sideways * self.across[axis])
    }

    /// The inverse of [`cell`](Self::cell).
    fn offset(&self, cell: Cell) -> [i64; 2] {
        let [x, y] = [cell[0] - self.origin[0], cell[1] - self.origin[1]];
        [x * self.along[0] + y * self.along[1], x * self.across[0] + y * self.across[1]]
    }

    fn contains(&self, cell: Cell) -> bool {
        let [forward, sideways] = self.offset(cell);
        (0..self.length).contains(&forward) && (0..self.width).contains(&sideways)
    }

    /// The blocks that the curve passes through in turn. The third may be empty.
    fn split(&self) -> [Self; 3] {
        let Self { origin, along, across, length, width } = *self;
        let even_half = |side: i64| side / 2 + i64::from(side > 2) * (side / 2 % 2);
        if 2 * length > 3 * width {
            let first = even_half(length);
            return [
                Self { length: first, ..*self },
                Self { origin: self.cell(first, 0), length: length - first, ..*self },
                Self { length: 0, ..*self },
            ];
        }
        let (rise, half) = (even_half(width), length / 2);
        [
            Self { origin, along: across, across: along, length: rise, width: half },
            Self { origin: self.cell(0, rise), width: width - rise, ..*self },
            Self {
                origin: self.cell(length - 1, rise - 1),
                along: across.map(|step| -step),
                across: along.map(|step| -step),
                length: rise,
                width: length - half,
            },
        ]
    }

    /// Descends to the straight run of cells that `is_wanted` picks, given each block and the number
    /// of cells before it. Returns the run and the number of cells before it.
    fn descend(mut self, is_wanted: impl Fn(&Self, i64) -> bool) -> (Self, i64) {
        let mut before = 0;
        while self.length > 1 && self.width > 1 {
            for block in self.split() {
                self = block;
                if is_wanted(&block, before) {
                    break;
                }
                before += block.length * block.width;
            }
        }
        (self, before)
    }
}

/// The cell that the curve reaches after `index` steps.
pub fn cell_at(side: i64, index: i64) -> Cell {
    let (run, before) =
        Block::square(side).descend(|block, before| index < before + block.length * block.width);
    if run.width == 1 { run.cell(index - before, 0) } else { run.cell(0, index - before) }
}

/// The inverse of [`cell_at`].
pub fn index_of(side: i64, cell: Cell) -> i64 {
    let (run, before) = Block::square(side).descend(|block, _| block.contains(cell));
    let [forward, sideways] = run.offset(cell);
    before + forward + sideways
}

/// One closed curve over a cube's six faces. Each leg crosses one face from the cube's corner
/// listed with it to the next leg's corner.
const TOUR: [(usize, Lattice); 6] =
    [(0, [1, -1, -1]), (4, [1, 1, -1]), (1, [-1, 1, -1]), (2, [-1, 1, 1]), (5, [-1, -1, 1]), (3, [1, -1, 1])];

/// The turn or reflection that takes a leg's own square to its face's (α, β).
fn leg_frame(side: i64, leg: usize) -> Block {
    let (face, entry) = TOUR[leg];
    let [from, to] = [entry, TOUR[(leg + 1) % 6].1].map(|corner| cube::face_coordinates(face, corner));
    let along = [0, 1].map(|axis| (to[axis] - from[axis]) / 2);
    let across = [0, 1].map(|axis| -(to[axis] + from[axis]) / 2);
    let origin = from.map(|sign| if sign < 0 { 0 } else { side - 1 });
    Block { origin, along, across, length: side, width: side }
}

/// The face and cell that the curve over a cube reaches after `index` steps.
pub fn cube_cell_at(side: i64, index: i64) -> (usize, Cell) {
    let leg = (index / (side * side)) as usize;
    let [forward, sideways] = cell_at(side, index % (side * side));
    (TOUR[leg].0, leg_frame(side, leg).cell(forward, sideways))
}

/// The inverse of [`cube_cell_at`].
pub fn cube_index_of(side: i64, face: usize, cell: Cell) -> i64 {
    let leg = TOUR.iter().position(|leg| leg.0 == face).expect("the tour visits every face");
    leg as i64 * side * side + index_of(side, leg_frame(side, leg).offset(cell))
}

/// A point's place along a very fine curve over a surface. Sorting by it keeps neighbours together.
pub fn index_near(geometry: Geometry, point: Vector) -> i64 {
    const SIDE: i64 = 1 << 24;
    let cell = |fractions: [f64; 2]| fractions.map(|x| ((x * SIDE as f64) as i64).clamp(0, SIDE - 1));
    match geometry {
        Geometry::Plane { lower, upper } => {
            let width = (upper[0] - lower[0]).max(upper[1] - lower[1]);
            index_of(SIDE, cell([0, 1].map(|axis| (point[axis] - lower[axis]) / width)))
        }
        Geometry::Sphere => {
            let faces = (0..6).map(|face| (face, cube::in_face_frame(face, point)));
            let (face, (height, at)) =
                faces.max_by(|a, b| a.1.0.total_cmp(&b.1.0)).expect("a cube has faces");
            cube_index_of(SIDE, face, cell(at.map(|x| 0.5 + 0.5 * x / height)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_visits_every_cell_of_a_cube_once_by_steps_to_neighbours() {
        for side in 1..=45 {
            let cells = 6 * side * side;
            let centre = |index: i64| {
                let (face, cell) = cube_cell_at(side, index);
                assert!(cell.iter().all(|coordinate| (0..side).contains(coordinate)));
                assert_eq!(cube_index_of(side, face, cell), index);
                cube::direction(face, side, cell.map(|coordinate| 2 * coordinate + 1 - side))
            };
            for index in 0..cells {
                let (here, next) = (centre(index), centre((index + 1) % cells));
                let distance: i64 = (0..3).map(|axis| (here[axis] - next[axis]).abs()).sum();
                assert_eq!(distance, 2, "side {side}, step {index}");
            }
        }
    }
}
