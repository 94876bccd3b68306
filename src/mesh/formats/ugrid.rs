//! The UGRID conventions for netCDF.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::tables::{drop_repeats, numbered_cell, read_vertices};
use crate::error::Result;
use crate::mesh::cells::{RawMesh, check_cell_count, corners_of};
use crate::netcdf::{Decoding, Direction, File, Unit, Variable};

/// Larger angles are fill values or mistakes. A pole may be a little past 90° in single precision.
const LARGEST_LONGITUDE: f64 = 2.0 * TAU;
const LARGEST_LATITUDE: f64 = FRAC_PI_2 + 1e-4;

/// The variable that describes the file's first surface mesh or, failing that, another of its meshes.
pub fn topology(file: &File) -> Option<&Variable> {
    let is_mesh = |variable: &&Variable| variable.attributes.text("cf_role") == Some("mesh_topology");
    let lacks = |mesh: &Variable, table: &str| mesh.attributes.get(table).is_none();
    let meshes = file.variables.iter().filter(is_mesh);
    meshes
        .min_by_key(|mesh| (lacks(mesh, "face_node_connectivity"), !lacks(mesh, "volume_node_connectivity")))
}

pub fn read(file: &File, topology: &Variable) -> Result<RawMesh> {
    let attribute = |name: &str| {
        let missing = || file.error(format!("the mesh `{}` has no `{name}`", topology.name));
        topology.attributes.text(name).map(str::trim).ok_or_else(missing)
    };
    if attribute("volume_node_connectivity").is_ok() {
        let cause = format!("`{}` is a volume mesh; only surface meshes are supported", topology.name);
        return Err(file.error(cause));
    }
    let table = file.require(attribute("face_node_connectivity")?)?;
    let mut mesh = vertices(file, attribute("node_coordinates")?)?;

    let [rows, columns] = &table.dimensions[..] else {
        return Err(file.error(format!("`{}` is not a table of faces and their nodes", table.name)));
    };
    let (faces, width, [face_stride, corner_stride]) = if attribute("face_dimension") == Ok(&columns.name) {
        (columns.length, rows.length, [1, columns.length])
    } else {
        (rows.length, columns.length, [columns.length, 1])
    };
    check_cell_count(faces).map_err(|cause| file.error(cause))?;
    let numbers = file.read_all(table)?;
    let first = table.attributes.number("start_index").unwrap_or(0.0);
    let decoding = Decoding::of(table);
    let mut corners = Vec::new();
    for (face, label) in (0..faces).zip(1..) {
        let listed = (0..width).map(|corner| numbers[face * face_stride + corner * corner_stride]);
        corners.clear();
        corners.extend(listed.filter_map(|stored| decoding.value(stored)).filter(|&number| number >= 0.0));
        if corners.len() > 4 {
            drop_repeats(&mut corners);
        }
        if !(3..=4).contains(&corners.len()) {
            let count = corners.len();
            let cause = format!(
                "element {label} has {count} corners; only triangles and quadrilaterals are supported"
            );
            return Err(file.error(cause));
        }
        let cell = numbered_cell(file, &mesh, &corners, first, label)?;
        if mesh.is_spherical && corners_of(&cell).iter().any(|&node| mesh.vertices[node as usize][0].is_nan())
        {
            let cause = "has a node whose longitude or latitude is missing or out of range";
            return Err(file.error(format!("element {label} {cause}")));
        }
        mesh.cells.push(cell);
    }
    Ok(mesh)
}

/// A mesh of vertices alone: on the sphere if a longitude and a latitude are among the coordinates.
fn vertices(file: &File, coordinates: &str) -> Result<RawMesh> {
    let names: Vec<&str> = coordinates.split_whitespace().collect();
    let variables = names.iter().map(|name| file.require(name)).collect::<Result<Vec<_>>>()?;
    let radians = |variable: &Variable| variable.size_in(Unit::RADIAN);
    let towards = |direction| variables.iter().find(|variable| variable.direction() == Some(direction));
    let (Some(lon), Some(lat)) = (towards(Direction::East), towards(Direction::North)) else {
        if let Some(angle) = variables.iter().find(|variable| radians(variable).is_some()) {
            let (name, units) = (&angle.name, angle.units().unwrap_or_default());
            let cause = "but no pair of coordinates is marked longitude and latitude";
            return Err(file.error(format!("`{name}` is in {units}, {cause}")));
        }
        return Ok(RawMesh { vertices: read_vertices(file, &names)?, ..RawMesh::default() });
    };
    let [lon_unit, lat_unit] = [lon, lat].map(|angle| radians(angle).unwrap_or(1f64.to_radians()));
    let mut vertices = read_vertices(file, &[&lon.name, &lat.name])?;
    for vertex in &mut vertices {
        *vertex = on_sphere(vertex[0] * lon_unit, vertex[1] * lat_unit);
    }
    Ok(RawMesh { vertices, is_spherical: true, ..RawMesh::default() })
}

/// NaN where the angles are out of range, which matters only if a face uses the node.
fn on_sphere(lon: f64, lat: f64) -> [f64; 3] {
    if lon.abs() > LARGEST_LONGITUDE || lat.abs() > LARGEST_LATITUDE {
        return [f64::NAN; 3];
    }
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (libm::sincos(lon), libm::sincos(lat));
    [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat]
}
