//! Moves node fields between the ranks and a file on the root, one bounded slab at a time.

use std::ops::Range;

use super::run::{Run, horizontal_names};
use crate::error::Result;
use crate::mesh::{Geometry, LocalMesh};
use crate::netcdf::{Dimension, File, Variable};
use crate::parallel::Communicator;

/// The most values that the root holds at once.
pub const SLAB_VALUES: usize = 1 << 20;

/// A block of a variable on `(ncol)` or `(level, ncol)`.
pub struct Slab {
    pub start: Vec<usize>,
    pub count: Vec<usize>,
}

impl Slab {
    fn all(variable: &Variable) -> impl Iterator<Item = Self> {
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

/// Hands `write`, on the root, each slab of a field in storage order, every value from its owner.
pub fn gather(
    mesh: &LocalMesh,
    world: &Communicator,
    variable: &Variable,
    values: &[f64],
    mut write: impl FnMut(&Slab, &[f64]) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    let mut whole = Vec::new();
    for slab in Slab::all(variable) {
        let owned: Vec<usize> = slab.nodes(mesh).filter(|&node| mesh.owns(node)).collect();
        let mut part = Vec::with_capacity(slab.levels().len() * owned.len());
        for level in slab.levels() {
            part.extend(owned.iter().map(|&node| values[level * mesh.nodes.len() + node]));
        }
        let (places, parts) = (world.gather(slab.places(mesh, &owned)), world.gather(part));
        if !world.is_root() || outcome.is_err() {
            continue;
        }
        let width = slab.columns().len();
        assert_eq!(places.iter().map(Vec::len).sum::<usize>(), width, "every column has one owner");
        whole.resize(slab.levels().len() * width, 0.0);
        for (places, part) in places.iter().zip(&parts).filter(|(places, _)| !places.is_empty()) {
            for (row, part) in whole.chunks_mut(width).zip(part.chunks(places.len())) {
                places.iter().zip(part).for_each(|(&place, &value)| row[place as usize] = value);
            }
        }
        outcome = write(&slab, &whole);
    }
    world.agree(outcome)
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

/// The first of a file's columns that does not lie where the mesh's node does, to within `tolerance`
/// of the size of the globe or plane.
pub fn misplaced_column(run: &Run, file: Option<&File>, tolerance: f64) -> Result<Option<u64>> {
    let (mesh, world) = (run.mesh, run.world);
    let mut stored = [vec![0.0; mesh.nodes.len()], vec![0.0; mesh.nodes.len()]];
    for (name, values) in horizontal_names(run.is_planar()).into_iter().zip(&mut stored) {
        scatter(mesh, world, file, name, 1, values)?;
    }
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
