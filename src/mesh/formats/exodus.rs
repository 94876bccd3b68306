//! Exodus II, the format of HOMME's regionally refined grids.

use super::tables::{higher_order_notice, numbered_cell, read_vertices};
use crate::error::Result;
use crate::mesh::cells::{RawMesh, check_cell_count};
use crate::netcdf::{File, Variable};

pub fn read(file: &File) -> Result<RawMesh> {
    let mut mesh = RawMesh { vertices: vertices(file)?, ..RawMesh::default() };
    let block_ids = file.variable("eb_prop1").map(|ids| file.read_all(ids)).transpose()?.unwrap_or_default();
    let block_number = |variable: &Variable| variable.name.strip_prefix("connect")?.parse::<usize>().ok();
    let mut blocks: Vec<_> =
        file.variables.iter().filter_map(|block| Some((block_number(block)?, block))).collect();
    blocks.sort_by_key(|block| block.0);

    let (mut label, mut higher_order) = (1u64, 0);
    for (number, block) in blocks {
        let [elements, nodes] = block.shape()[..] else {
            return Err(file.error(format!("`{}` is not a table of elements and their nodes", block.name)));
        };
        let kind = block.attributes.text("elem_type").unwrap_or_default().trim().to_ascii_uppercase();
        let corners =
            corner_count(&kind, nodes).map_err(|cause| file.error(format!("element {label} {cause}")))?;
        if corners > 0 {
            check_cell_count(mesh.cells.len().saturating_add(elements)).map_err(|cause| file.error(cause))?;
            let class = block_ids.get(number.wrapping_sub(1)).map_or(number as i32, |&id| id as i32);
            for (row, offset) in file.read(block, &[0, 0], &[elements, corners])?.chunks(corners).zip(0..) {
                let label = label.saturating_add(offset);
                mesh.cells.push(numbered_cell(file, &mesh, row, 1.0, label)?);
                mesh.labels.push(label);
                mesh.classes.push(class);
            }
            higher_order += if nodes > corners { elements } else { 0 };
        }
        label = label.saturating_add(elements as u64);
    }
    mesh.notices.extend(higher_order_notice(higher_order));
    Ok(mesh)
}

/// Newer files have a variable for each coordinate, older ones a row of `coord`.
fn vertices(file: &File) -> Result<Vec<[f64; 3]>> {
    let Some(table) = file.variable("coord") else {
        let axes = if file.variable("coordz").is_some() { 3 } else { 2 };
        return read_vertices(file, &["coordx", "coordy", "coordz"][..axes]);
    };
    let [2 | 3, nodes] = table.shape()[..] else {
        return Err(file.error("`coord` must have two or three rows"));
    };
    let values = file.all_values(table)?;
    let coordinate = |axis: usize, node: usize| values.get(axis * nodes + node).copied().unwrap_or(0.0);
    Ok((0..nodes).map(|node| [0, 1, 2].map(|axis| coordinate(axis, node))).collect())
}

/// The corners of an element with this type and so many nodes; none for a point or a line.
fn corner_count(kind: &str, nodes: usize) -> Result<usize, String> {
    match (kind.get(..3).unwrap_or_default(), nodes) {
        ("TRI", 3..) | ("SHE", 3 | 6) => Ok(3),
        ("QUA" | "SHE", 4..) => Ok(4),
        ("BAR" | "BEA" | "TRU" | "EDG" | "SPH" | "CIR", _) | ("SHE", 2) => Ok(0),
        ("HEX" | "TET" | "WED" | "PYR" | "NFA", _) => {
            Err(format!("is a volume ({}); only surface meshes are supported", kind.escape_debug()))
        }
        _ => Err(format!("has the unknown type `{}`, with {nodes} nodes", kind.escape_debug())),
    }
}
