//! The ground from a latitude-longitude file: the sea filled, averaged to the mesh's scale, and smoothed.

use std::f64::consts::{FRAC_PI_2, PI};

use super::axes::Axes;
use super::catalogue::Catalogue;
use super::grid::Grid;
use super::meaning::Role;
use super::weights::column_spacings;
use crate::cases::{GriddedGround, Topography};
use crate::error::Result;
use crate::mesh::Node;
use crate::regrid::row_areas;
use crate::storage::{Columns, Run, check_topography, read_topography};

/// The root reads about so many values at once.
const BAND_VALUES: usize = 1 << 24;
/// On a mesh whose spacings differ by less than this factor, one radius smooths everywhere. A radius that followed
/// the shape of each element would print the mesh on the ground.
const QUASI_UNIFORM: f64 = 2.5;

/// The surface geopotential at every local column, in m²/s². Collective.
pub fn read_ground(run: &Run, topography: &Topography) -> Result<Vec<f64>> {
    gridded_ground(run, topography)?.map_or_else(|| read_topography(run, &topography.path), Ok)
}

/// Refuses what [`read_ground`] would, as far as these columns can tell. Collective.
pub fn check_ground(run: &Run, topography: &Topography, columns: Columns) -> Result<()> {
    gridded_ground(run, topography)?
        .map_or_else(|| check_topography(run, &topography.path, columns), |_| Ok(()))
}

/// `None` if the file is for the reader of native columns.
fn gridded_ground(run: &Run, topography: &Topography) -> Result<Option<Vec<f64>>> {
    let (mesh, world) = (run.mesh, run.world);
    let Some(GriddedGround { variable, smoothing }) =
        topography.gridded.as_ref().filter(|_| !run.is_planar())
    else {
        return Ok(None);
    };
    let mut spacings = column_spacings(mesh);
    let [finest, coarsest] = world.extremes(&spacings);
    if coarsest < QUASI_UNIFORM * finest {
        spacings.fill((4.0 * PI / mesh.global_nodes as f64).sqrt());
    }
    let reduced = world.kept_on_root(|| {
        let catalogue = Catalogue::open(std::slice::from_ref(&topography.path), false)?;
        choose(&catalogue, variable.as_deref())?.map(|axes| reduce(&axes, finest / 2.0)).transpose()
    })?;
    let (grid, values) = reduced.flatten().unzip();
    let Some(grid) = world.share(0, world.is_root().then_some(&grid)) else { return Ok(None) };
    let values = world.broadcast(0, values.unwrap_or_default());

    let (weights, step) =
        (grid.weights(&mesh.nodes, &spacings), grid.steps().into_iter().fold(0.0, f64::max));
    let smoother = Smoother::new(&grid, &values);
    let ground = |((node, spacing), averaged): ((&Node, &f64), f64)| {
        let radius = (smoothing * spacing).min(FRAC_PI_2);
        // Data whose points lie a radius apart are smooth enough, and a disc would hold too few of them.
        let share = (radius / step - 1.0).clamp(0.0, 1.0);
        if share > 0.0 { averaged + share * (smoother.mean_round(node, radius) - averaged) } else { averaged }
    };
    Ok(Some(
        mesh.nodes.iter().zip(&spacings).zip(weights.sums(|_, point| values[point])).map(ground).collect(),
    ))
}

/// The ground by its name, or else the only map in the file. `None` if the file has no map.
fn choose<'a>(catalogue: &'a Catalogue, named: Option<&str>) -> Result<Option<Axes<'a>>> {
    const HOW: &str = "topography_variable = 'NAME'";
    let mut maps = Vec::from_iter(catalogue.fields(false).filter(Axes::is_grid));
    if maps.is_empty() {
        let has_levels = catalogue.fields(true).any(|axes| axes.is_grid());
        return if has_levels { Err(catalogue.lacks(Role::Ground, "ground", HOW)) } else { Ok(None) };
    }
    let found = catalogue.find(Role::Ground, named, HOW)?;
    let only = || maps.pop().filter(|only| maps.is_empty() && only.variable.units().is_some());
    let axes = found.or_else(only).ok_or_else(|| catalogue.lacks(Role::Ground, "ground", HOW))?;
    if axes.is_aloft() {
        return Err(axes
            .file
            .error(format!("`{}` is on a pressure level, and so is no ground", axes.variable.name)));
    }
    Ok(Some(axes).filter(Axes::is_grid))
}

/// The geopotential with the sea at 0, as means over blocks of points that are at most `size` radians across.
fn reduce(axes: &Axes, size: f64) -> Result<(Grid, Vec<f64>)> {
    let (fine, picks) = Grid::read(axes)?;
    let (record, convert) = (axes.record(0)?, Role::Ground.conversion(axes)?);
    let lengths = fine.steps().map(|step| ((size / step) as usize).max(1));
    let means = |angles: &[f64], length| {
        angles.chunks(length).map(|block| block.iter().sum::<f64>() / block.len() as f64).collect()
    };
    let grid = Grid {
        longitudes: means(&fine.longitudes, lengths[0]),
        latitudes: means(&fine.latitudes, lengths[1]),
    };
    // For each index of the file along each axis: what it adds to its block's number, and its share of the block.
    let blocks = [0, 1].map(|axis| {
        let mut blocks = vec![(0, 0.0); axes.length(axes.horizontal[axis])];
        for (block, indices) in picks[axis].chunks(lengths[axis]).enumerate() {
            let offset = block * [1, grid.longitudes.len()][axis];
            indices.iter().for_each(|&index| blocks[index] = (offset, 1.0 / indices.len() as f64));
        }
        blocks
    });
    let slow = usize::from(axes.horizontal[1] < axes.horizontal[0]);
    let (lines, along) = (&blocks[slow], &blocks[1 - slow]);
    let (mut sums, band) =
        (vec![0.0; grid.longitudes.len() * grid.latitudes.len()], BAND_VALUES.div_ceil(along.len()));
    for (first, lines) in (0..).step_by(band).zip(lines.chunks(band)) {
        let read = axes.read(record, Some((axes.horizontal[slow], first..first + lines.len())))?;
        for (&(line, of_line), values) in lines.iter().zip(read.values.chunks(along.len())) {
            for (&(offset, share), &value) in along.iter().zip(values) {
                sums[line + offset] += of_line * share * convert(value)?.max(0.0);
            }
        }
    }
    Ok((grid, sums))
}

/// Means over discs, weighted by area and by (1 − d²/r²)².
struct Smoother<'a> {
    grid: &'a Grid,
    values: &'a [f64],
    /// The sine, the cosine and the width of each longitude.
    columns: Vec<[f64; 3]>,
    /// The sine, the cosine and the area of each latitude.
    rows: Vec<[f64; 3]>,
}

impl<'a> Smoother<'a> {
    fn new(grid: &'a Grid, values: &'a [f64]) -> Self {
        let north = &grid.latitudes;
        let columns = grid
            .wrapped_longitudes()
            .windows(3)
            .map(|near| [libm::sin(near[1]), libm::cos(near[1]), near[2] - near[0]])
            .collect();
        let rows = north
            .iter()
            .zip(row_areas(north))
            .map(|(&lat, area)| [libm::sin(lat), libm::cos(lat), area])
            .collect();
        Self { grid, values, columns, rows }
    }

    fn mean_round(&self, node: &Node, radius: f64) -> f64 {
        let within = |angles: &[f64], middle: f64, reach: f64| {
            angles.partition_point(|&angle| angle < middle - reach)
                ..angles.partition_point(|&angle| angle < middle + reach)
        };
        let holds_pole = node.lat.abs() + radius >= FRAC_PI_2;
        let reach = if holds_pole { PI } else { libm::asin(libm::sin(radius) / libm::cos(node.lat)) };
        let turns =
            [-2.0 * PI, 0.0, 2.0 * PI].map(|turn| within(&self.grid.longitudes, node.lon + turn, reach));
        let ([x, y, z], rim) = (node.position, 1.0 - libm::cos(radius));
        let (mut sum, mut total) = (0.0, 0.0);
        for row in within(&self.grid.latitudes, node.lat, radius) {
            let [sin_lat, cos_lat, area] = self.rows[row];
            for column in turns.iter().cloned().flatten() {
                let [sin_lon, cos_lon, width] = self.columns[column];
                let cos_distance = cos_lat * (x * cos_lon + y * sin_lon) + z * sin_lat;
                let nearness = (1.0 - (1.0 - cos_distance) / rim).max(0.0);
                let weight = nearness * nearness * area * width;
                sum += weight * self.values[row * self.columns.len() + column];
                total += weight;
            }
        }
        sum / total.max(f64::MIN_POSITIVE)
    }
}
