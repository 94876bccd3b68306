//! Mesh files. The format is told from the content, never from the name.

mod exodus;
mod gmsh;
mod mpas;
mod scanner;
mod tables;
#[cfg(test)]
mod tests;
mod ugrid;
pub mod vtk;

use std::io::Read;
use std::path::Path;

pub use scanner::Scanner;

use super::cells::{CellMesh, NONE, RawMesh, corners_of};
use crate::error::{Error, Result};
use crate::netcdf;

/// The largest gmsh or partition file: 8 GiB.
const MOST_BYTES: u64 = 8 << 30;

/// Reads and checks a mesh. A plane's coordinates are multiplied by `plane_scale`.
pub fn read(path: &Path, plane_scale: f64) -> Result<CellMesh> {
    let start = read_bytes(path, 256)?;
    let mut raw = if netcdf::File::recognises(path) {
        read_netcdf(&netcdf::File::open(path)?)?
    } else if start.trim_ascii_start().starts_with(b"$") {
        gmsh::read(&read_bytes(path, u64::MAX)?).map_err(|cause| Error::in_file(path, cause))?
    } else if start.is_empty() {
        return Err(Error::in_file(path, "the file is empty"));
    } else {
        return Err(Error::in_file(path, "not a gmsh, Exodus, UGRID or MPAS mesh"));
    };
    raw.cells.iter_mut().for_each(collapse_to_triangle);
    let mut mesh = CellMesh::new(raw, plane_scale).map_err(|cause| Error::in_file(path, cause))?;
    mesh.raw.notices.iter_mut().for_each(|notice| *notice = format!("{}: {notice}", path.display()));
    Ok(mesh)
}

/// A quadrilateral that names a node twice running is a triangle.
fn collapse_to_triangle(cell: &mut [u32; 4]) {
    if (0..4).any(|corner| cell[corner] == cell[(corner + 1) % 4]) {
        let mut corners = corners_of(cell).to_vec();
        tables::drop_repeats(&mut corners);
        corners.resize(4, NONE);
        cell.copy_from_slice(&corners);
    }
}

fn read_netcdf(file: &netcdf::File) -> Result<RawMesh> {
    if file.dimension("num_nodes").is_some() && file.dimension("num_el_blk").is_some() {
        exodus::read(file)
    } else if let Some(topology) = ugrid::topology(file) {
        ugrid::read(file, topology)
    } else if file.variable("cellsOnVertex").is_some() {
        mpas::read(file)
    } else {
        Err(file.error("it is netCDF, but not an Exodus, UGRID or MPAS mesh"))
    }
}

/// Up to `most` bytes from the start of a file. After a byte-order mark they are text, which comes
/// back as UTF-8 without the mark. Lines that end in a carriage return alone get a line feed for it.
pub fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let refuse = |error: std::io::Error| Error::in_file(path, error);
    let metadata = std::fs::metadata(path).map_err(refuse)?;
    if !metadata.is_file() {
        return Err(Error::in_file(path, "not a regular file"));
    }
    let length = metadata.len().min(most);
    if length > MOST_BYTES {
        return Err(Error::in_file(path, format!("it has {length} bytes; the limit is {MOST_BYTES}")));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(|error| Error::in_file(path, error))?;
    std::fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).map_err(refuse)?;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    // Binary gmsh files have line feeds in their headers, so this changes text alone.
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(bytes)
}
