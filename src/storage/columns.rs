//! Moves node fields between the ranks and a file on the root, one bounded slab at a time.

use std::ops::Range;

use super::run::Run;
use crate::error::Result;
use crate::mesh::{Geometry, LocalMesh};
use crate::netcdf::{Decoding, Dimension, File, Variable};
use crate::parallel::Communicator;

/// The most values that the root holds at once.
pub const SLAB_VALUES: usize = 1 << 20;

/// A block of a variable on `(ncol)` or `(level, ncol)`.
#[derive(Clone)]
pub struct Slab {
    pub start: Vec<usize>,
    pub count: Vec<usize>,
}

impl Slab {
    pub fn all(variable: &Variable) -> impl Iterator<Item = Self> {
        variable.blocks(SLAB_VALUES).map(|(start, count)| Self { start, count })
    }

    fn along(&self, axis: usize) -> Range<usize> {
        self.start[axis]..self.start[axis] + self.count[axis]
    }

    fn levels(&self) -> Range<usize> {
        if self.start.len() == 1 { 0..1 } else { self.along(0) }
    }

    fn columns(&self) -> Range<usize> {
        self.along(self.start.len() - 1)
    }

    /// Its stretch of a whole field with so many columns.
    pub fn within<'a>(&self, field: &'a [f64], columns: usize) -> &'a [f64] {
        &field[self.levels().start * columns + self.columns().start..][..self.count.iter().product()]
    }

    /// Puts it together from what each rank has [picked](OwnedNodes::pick).
    pub fn assemble<'a>(&self, parts: &[&[f64]], whole: &'a mut Vec<f64>) -> &'a [f64] {
        let (width, levels) = (self.columns().len(), self.levels().len());
        assert_eq!(
            parts.iter().map(|part| part.len()).sum::<usize>(),
            width * (levels + 1),
            "every column has one owner"
        );
        whole.resize(levels * width, 0.0);
        for part in parts.iter().filter(|part| !part.is_empty()) {
            let (places, values) = part.split_at(part.len() / (levels + 1));
            for (row, values) in whole.chunks_mut(width).zip(values.chunks(places.len())) {
                places.iter().zip(values).for_each(|(&place, &value)| row[place as usize] = value);
            }
        }
        whole
    }

    /// The local nodes that lie in it.
    fn nodes(&self, mesh: &LocalMesh) -> Range<usize> {
        let first_from = |column: usize| mesh.nodes.partition_point(|node| node.id < column as u64);
        first_from(self.columns().start)..first_from(self.columns().end)
    }

    /// Where nodes lie in each of its rows.
    fn places(&self, mesh: &LocalMesh, nodes: &[usize]) -> Vec<u32> {
        nodes.iter().map(|&node| (mesh.nodes[node].id as usize - self.columns().start) as u32).collect()
    }
}

/// The nodes that a rank speaks for.
pub struct OwnedNodes {
    /// The column of each, and its index among the rank's nodes.
    places: Vec<(usize, usize)>,
    nodes: usize,
}

impl OwnedNodes {
    pub fn of(mesh: &LocalMesh) -> Self {
        let owned = (0..mesh.nodes.len()).filter(|&node| mesh.owns(node));
        Self {
            places: owned.map(|node| (mesh.nodes[node].id as usize, node)).collect(),
            nodes: mesh.nodes.len(),
        }
    }

    /// Where those in a slab lie in each of its rows, and then their values of a field, level by level.
    pub fn pick(&self, slab: &Slab, field: &[f64]) -> Vec<f64> {
        let first_from = |bound: usize| self.places.partition_point(|&(column, _)| column < bound);
        let places = &self.places[first_from(slab.columns().start)..first_from(slab.columns().end)];
        let mut part = Vec::with_capacity(places.len() * (slab.levels().len() + 1));
        part.extend(places.iter().map(|&(column, _)| (column - slab.columns().start) as f64));
        for level in slab.levels() {
            part.extend(places.iter().map(|&(_, node)| field[level * self.nodes + node]));
        }
        part
    }
}

/// Fills `values` at every local node from a variable of `file`, which only the root has. The
/// variable holds `levels` rows of all the columns.
pub fn scatter(
    mesh: &LocalMesh,
    world: &Communicator,
    file: Option<&File>,
    name: &str,
    levels: usize,
    values: &mut [f64],
) -> Result<()> {
    let axes = [Dimension::fixed("", levels), Dimension::fixed("", mesh.global_nodes as usize)];
    for slab in Slab::all(&Variable::new(name, &[&axes[0], &axes[1]])) {
        let whole = world.agree(file.map_or(Ok(Vec::new()), |file| read(file, name, &slab)))?;
        let nodes: Vec<usize> = slab.nodes(mesh).collect();
        let pick = |places: &[u32]| -> Vec<f64> {
            let rows = whole.chunks(slab.columns().len());
            rows.flat_map(|row| places.iter().map(|&place| row[place as usize])).collect()
        };
        let wanted = world.gather(slab.places(mesh, &nodes));
        for (rank, places) in wanted.iter().enumerate().skip(1) {
            world.send(rank, &pick(places));
        }
        let part = if world.is_root() { pick(&wanted[0]) } else { world.receive(0) };
        for (level, row) in slab.levels().zip(part.chunks(nodes.len().max(1))) {
            values[level * mesh.nodes.len() + nodes[0]..][..nodes.len()].copy_from_slice(row);
        }
    }
    Ok(())
}

/// Reads a slab of a variable that may have no axis for its one level.
fn read(file: &File, name: &str, slab: &Slab) -> Result<Vec<f64>> {
    let variable = file.require(name)?;
    let skipped = usize::from(variable.dimensions.len() == 1 && slab.levels() == (0..1));
    file.read(variable, &slab.start[skipped..], &slab.count[skipped..])
}

/// A variable with one value for each column, and how to bring it into the model's units.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Surface {
    pub name: String,
    decoding: Decoding,
    factor: f64,
}

impl Surface {
    pub fn new(variable: &Variable, factor: f64) -> Self {
        Self { name: variable.name.clone(), decoding: Decoding::of(variable), factor }
    }

    /// Its value at every local node, or NaN where that is missing. Only the root has the file.
    pub fn read(&self, run: &Run, file: Option<&File>) -> Result<Vec<f64>> {
        let mut values = vec![0.0; run.mesh.nodes.len()];
        scatter(run.mesh, run.world, file, &self.name, 1, &mut values)?;
        self.decoding.apply(&mut values);
        Ok(values.into_iter().map(|value| value * self.factor).collect())
    }
}

/// The first of a file's columns that does not lie where the mesh's node does, to within `tolerance`
/// of the size of the globe or plane. `positions` give degrees, or metres on a plane.
pub fn misplaced_column(
    run: &Run,
    file: Option<&File>,
    positions: &[Surface; 2],
    tolerance: f64,
) -> Result<Option<u64>> {
    let (mesh, world) = (run.mesh, run.world);
    let stored = [positions[0].read(run, file)?, positions[1].read(run, file)?];
    let in_place = |index: usize| {
        let [east, north] = run.coordinates_of(&mesh.nodes[index]);
        let [to_east, to_north] = [stored[0][index] - east, stored[1][index] - north];
        let distance = match mesh.geometry {
            Geometry::Sphere => {
                let around = ((to_east + 180.0).rem_euclid(360.0) - 180.0) * libm::cos(north.to_radians());
                libm::hypot(around, to_north) / 360.0
            }
            Geometry::Plane { lower, upper } => {
                let diagonal = libm::hypot(upper[0] - lower[0], upper[1] - lower[1]);
                libm::hypot(to_east, to_north) / (diagonal * run.radius)
            }
        };
        distance <= tolerance
    };
    let first = (0..mesh.nodes.len()).find(|&index| !in_place(index)).map_or(u64::MAX, |n| mesh.nodes[n].id);
    Ok(world.all_gather(&[first]).into_iter().min().filter(|&column| column != u64::MAX))
}
