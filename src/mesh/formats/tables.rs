//! What the netCDF formats share: variables of coordinates, and tables of node numbers.

use crate::error::Result;
use crate::mesh::cells::{NONE, RawMesh};
use crate::netcdf::File;

/// Vertices from one variable for each of their first coordinates.
pub fn read_vertices(file: &File, names: &[&str]) -> Result<Vec<[f64; 3]>> {
    let mut vertices = Vec::new();
    for (axis, name) in names.iter().take(3).enumerate() {
        let values = file.all_values(file.require(name)?)?;
        if axis > 0 && values.len() != vertices.len() {
            let counts =
                format!("`{name}` has {} values and `{}` has {}", values.len(), names[0], vertices.len());
            return Err(file.error(counts));
        }
        vertices.resize(values.len(), [0.0; 3]);
        vertices.iter_mut().zip(values).for_each(|(vertex, value)| vertex[axis] = value);
    }
    Ok(vertices)
}

/// A cell from the numbers of its three or four corners, which count vertices from `first`.
pub fn numbered_cell(
    file: &File,
    mesh: &RawMesh,
    corners: &[f64],
    first: f64,
    label: u64,
) -> Result<[u32; 4]> {
    let mut cell = [NONE; 4];
    let end = first + mesh.vertices.len() as f64;
    for (vertex, number) in cell.iter_mut().zip(corners) {
        let index = number - first;
        if !(0.0..mesh.vertices.len() as f64).contains(&index) || index.fract() != 0.0 {
            let nodes = format!("the nodes are numbered {first} to {}", end - 1.0);
            return Err(file.error(format!("element {label} refers to node {number}, but {nodes}")));
        }
        *vertex = index as u32;
    }
    Ok(cell)
}

/// Drops each corner that repeats the one before it round the cell, as padding and poles do, unless
/// fewer than three would be left.
pub fn drop_repeats<T: Copy + PartialEq>(corners: &mut Vec<T>) {
    let mut distinct = corners.clone();
    distinct.dedup();
    if distinct.first() == distinct.last() {
        distinct.pop();
    }
    if distinct.len() >= 3 {
        *corners = distinct;
    }
}

pub fn higher_order_notice(count: usize) -> Option<String> {
    (count > 0).then(|| format!("{count} elements are of higher order; only their corners are used"))
}
