//! Surface geopotential from a file on the native grid.

use std::path::Path;

use super::columns::Surface;
use super::run::{check_version, horizontal_names};
use super::{Columns, Run, columns};
use crate::error::{Error, Result};
use crate::netcdf::{Direction, File, Unit, Variable};
use crate::numerics::constants::GRAVITY;

/// Geopotentials past this, 100 km on Earth, are fill values.
const LARGEST_GEOPOTENTIAL: f64 = 1e6;
/// Files for a separate physics grid keep the dynamics grid's ground as `PHIS_d` (E3SM) or `PHIS_gll` (CAM).
const NAMES: [&str; 4] = ["PHIS", "geos", "PHIS_d", "PHIS_gll"];
const STANDARD_NAMES: [&str; 2] = ["surface_geopotential", "surface_altitude"];

/// The surface geopotential at every local node, in m²/s².
pub fn read_topography(run: &Run, path: &Path) -> Result<Vec<f64>> {
    let (mesh, world) = (run.mesh, run.world);
    let file = world.kept_on_root(|| File::open(path))?;
    let (ground, positions) =
        world.on_root(|| inspect(run, file.as_ref().expect("the root has it"), Columns::OfMesh))?;
    let refuse = |cause: String| Error::in_file(path, cause);
    let file = run.input(file, Columns::OfMesh);
    if let Some([east, north]) = positions
        && let Some(column) = columns::misplaced_column(
            run,
            &[east.read(run, &file)?, north.read(run, &file)?],
            columns::SINGLE_PRECISION,
        )
    {
        return Err(refuse(format!("it is on another mesh: column {column} lies elsewhere")));
    }
    let values = ground.read(run, &file)?;
    let bad = values
        .iter()
        .zip(&mesh.nodes)
        .filter(|(value, _)| value.is_nan() || value.abs() > LARGEST_GEOPOTENTIAL);
    let mut bad = world.gather(bad.map(|(_, node)| node.column()).collect()).concat();
    bad.sort_unstable();
    bad.dedup();
    world.agree(bad.first().map_or(Ok(()), |first| {
        let (name, count, all) = (&ground.name, bad.len(), mesh.global_nodes);
        Err(refuse(format!(
            "`{name}` is missing, or is no surface geopotential, in {count} of {all} columns; the first is column {first}"
        )))
    }))?;
    Ok(values)
}

/// Refuses what [`read_topography`] would, as far as these columns can tell.
pub fn check_topography(run: &Run, path: &Path, columns: Columns) -> Result<()> {
    match columns {
        Columns::OfMesh => read_topography(run, path).map(drop),
        Columns::Unbuilt(_) => run.world.on_root(|| inspect(run, &File::open(path)?, columns)).map(drop),
    }
}

/// The ground, and where its columns lie if the file says so.
fn inspect(run: &Run, file: &File, columns: Columns) -> Result<(Surface, Option<[Surface; 2]>)> {
    check_version(file)?;
    let ncol = columns.count(run);
    let is_marked = |variable: &&Variable| {
        variable.attributes.text("standard_name").is_some_and(|name| STANDARD_NAMES.contains(&name.trim()))
    };
    let named = NAMES.iter().filter_map(|name| file.variable(name));
    let candidates: Vec<_> = named.chain(file.variables.iter().filter(is_marked)).collect();
    let Some(first) = candidates.first() else {
        return Err(file.error("it has neither `PHIS` nor `geos`"));
    };
    let Some(ground) = candidates.iter().find(|variable| fits(variable, ncol)) else {
        let (name, shape) = (&first.name, first.shape());
        return Err(
            file.error(format!("`{name}` has the shape {shape:?}, but this mesh has {ncol} native columns"))
        );
    };
    Ok((Surface::new(ground, geopotential_of_one(file, ground)?), positions(run, file, ground, ncol)))
}

/// Whether it has one value for each column, or records of those, of which the first counts.
fn fits(variable: &Variable, ncol: usize) -> bool {
    matches!(variable.shape()[..], [columns] | [(1..), columns] if columns == ncol)
}

/// The geopotential that one of the ground's units stands for.
fn geopotential_of_one(file: &File, ground: &Variable) -> Result<f64> {
    let is_height = ground.attributes.text("standard_name") == Some("surface_altitude");
    let Some(units) = ground.units() else {
        return Ok(if is_height { GRAVITY } else { 1.0 });
    };
    let factor =
        ground.size_in(Unit::GEOPOTENTIAL).or(ground.size_in(Unit::METRE).map(|metres| metres * GRAVITY));
    factor.ok_or_else(|| {
        let name = &ground.name;
        file.error(format!(
            "`{name}` is in `{units}`, which is neither a geopotential (m2 s-2) nor a height (m)"
        ))
    })
}

fn positions(run: &Run, file: &File, ground: &Variable, ncol: usize) -> Option<[Surface; 2]> {
    // `lon` and `lat` count even on an axis of another name.
    let usual = horizontal_names(run.is_planar()).map(|name| file.variable(name));
    let mut coordinates = file.coordinates_of(ground);
    coordinates.extend(usual.into_iter().flatten());
    coordinates.retain(|coordinate| fits(coordinate, ncol));
    let find = |direction: Direction, usual: Option<&Variable>| {
        let is_it = |coordinate: &&&Variable| match run.is_planar() {
            true => usual.is_some_and(|usual| usual.name == coordinate.name),
            false => coordinate.direction() == Some(direction),
        };
        let found = coordinates.iter().find(is_it).copied().or(usual.filter(|usual| fits(usual, ncol)))?;
        let wanted = if run.is_planar() { Unit::METRE } else { Unit::DEGREE };
        Some(Surface::new(found, found.size_in(wanted).unwrap_or(1.0)))
    };
    Some([find(Direction::East, usual[0])?, find(Direction::North, usual[1])?])
}
