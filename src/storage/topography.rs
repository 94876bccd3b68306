//! Surface geopotential from a file on the native grid.

use std::path::Path;

use super::run::{check_version, horizontal_names};
use super::{Columns, Run, columns};
use crate::error::{Error, Result};
use crate::netcdf::File;

/// Files that keep their coordinates in single precision pass; those of the other cube map do not.
const POSITION_TOLERANCE: f64 = 1e-6;
/// Geopotentials past this, 100 km on Earth, are fill values.
const LARGEST_GEOPOTENTIAL: f64 = 1e6;

/// `PHIS` or `geos` at every local node, in m²/s².
pub fn read_topography(run: &Run, path: &Path) -> Result<Vec<f64>> {
    let (mesh, world) = (run.mesh, run.world);
    let file = world.kept_on_root(|| File::open(path))?;
    let (name, has_positions) =
        world.on_root(|| inspect(run, file.as_ref().expect("the root has it"), Columns::OfMesh))?;
    let refuse = |cause: String| Error::in_file(path, cause);
    if has_positions && let Some(column) = columns::misplaced_column(run, file.as_ref(), POSITION_TOLERANCE)?
    {
        return Err(refuse(format!("it is on another mesh: column {column} lies elsewhere")));
    }
    let mut values = vec![0.0; mesh.nodes.len()];
    columns::scatter(mesh, world, file.as_ref(), &name, 1, &mut values)?;
    let bad = values
        .iter()
        .zip(&mesh.nodes)
        .find(|(value, _)| value.is_nan() || value.abs() > LARGEST_GEOPOTENTIAL);
    world.agree(bad.map_or(Ok(()), |(value, node)| {
        Err(refuse(format!("`{name}` is {value:e} in column {}, which is no surface geopotential", node.id)))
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

/// The variable's name, and whether the file says where its columns lie.
fn inspect(run: &Run, file: &File, columns: Columns) -> Result<(String, bool)> {
    check_version(file)?;
    let ncol = columns.count(run);
    // E3SM's files for a separate physics grid keep the dynamics grid's field as PHIS_d.
    let candidates: Vec<_> =
        ["PHIS", "geos", "PHIS_d"].iter().filter_map(|name| file.variable(name)).collect();
    let Some(first) = candidates.first() else {
        return Err(file.error("it has neither `PHIS` nor `geos`"));
    };
    let fits = |shape: Vec<usize>| matches!(shape[..], [columns] | [(1..), columns] if columns == ncol);
    let Some(variable) = candidates.iter().find(|variable| fits(variable.shape())) else {
        let (name, shape) = (&first.name, first.shape());
        return Err(
            file.error(format!("`{name}` has the shape {shape:?}, but this mesh has {ncol} native columns"))
        );
    };
    let on_columns = |name| file.variable(name).is_some_and(|coordinate| coordinate.shape() == [ncol]);
    Ok((variable.name.clone(), horizontal_names(run.is_planar()).into_iter().all(on_columns)))
}
