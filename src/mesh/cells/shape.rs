//! Which surface a mesh lies on, and whether each cell is a proper piece of it.

use super::raw::{RawMesh, corners_of};
use crate::mesh::local::Geometry;
use crate::mesh::statistics::Extent;
use crate::mesh::vector::{Vector, cross, dot, norm, scale, subtract, unit};

/// How far from flat a plane may be, as a share of its width.
const FLATNESS: f64 = 1e-7;
/// How much a sphere's radius may vary: enough for coordinates written with five digits.
const ROUNDNESS: f64 = 2e-4;
/// The sine of the sharpest or flattest corner that a cell may have.
const LEAST_SINE: f64 = 1e-9;

/// Tells a plane from a sphere by the vertices in use, and puts them exactly on it.
pub fn fit_surface(mesh: &mut RawMesh, plane_scale: f64) -> Result<Geometry, String> {
    let mut is_used = vec![false; mesh.vertices.len()];
    mesh.cells.iter().flat_map(corners_of).for_each(|&vertex| is_used[vertex as usize] = true);
    let used = || mesh.vertices.iter().zip(&is_used).filter(|(_, used)| **used).map(|(vertex, _)| *vertex);
    let element_with = |is_wanted: &dyn Fn(Vector) -> bool| {
        let has = |cell: &[u32; 4]| corners_of(cell).iter().any(|&v| is_wanted(mesh.vertices[v as usize]));
        mesh.label(mesh.cells.iter().position(has).expect("a vertex in use has a cell"))
    };
    let is_wild = |vertex: Vector| !norm(vertex).is_finite();
    if used().any(is_wild) {
        return Err(format!(
            "element {} has a node whose coordinates are not finite",
            element_with(&is_wild)
        ));
    }

    let bounds = [0, 1, 2].map(|axis| Extent::of(used().map(|vertex| vertex[axis])));
    let widths = bounds.map(|bound| bound.max - bound.min);
    let flat_axis = (0..3).rev().find(|&axis| widths[axis] <= FLATNESS * Extent::of(widths).max);
    if let (Some(normal), false) = (flat_axis, mesh.is_spherical) {
        let axes = [[1, 2], [0, 2], [0, 1]][normal];
        if normal != 2 {
            let [x, y] = axes.map(|axis| ["x", "y", "z"][axis]);
            mesh.notices.push(format!("it lies in the {x}-{y} plane, which is taken as x-y"));
        }
        for vertex in &mut mesh.vertices {
            *vertex = [vertex[axes[0]] * plane_scale, vertex[axes[1]] * plane_scale, 0.0];
        }
        let lower = axes.map(|axis| bounds[axis].min * plane_scale);
        return Ok(Geometry::Plane { lower, upper: axes.map(|axis| bounds[axis].max * plane_scale) });
    }

    let radius = Extent::of(used().map(norm));
    if radius.max - radius.min >= ROUNDNESS * radius.max {
        let [near, far] =
            [radius.min, radius.max].map(|radius| element_with(&|vertex| norm(vertex) == radius));
        return Err(format!(
            "it lies neither in a coordinate plane nor on a sphere about the origin: z runs from {:.6e} to \
             {:.6e}, and the radius from {:.6e} in element {near} to {:.6e} in element {far}",
            bounds[2].min, bounds[2].max, radius.min, radius.max
        ));
    }
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = unit(*vertex));
    Ok(Geometry::Sphere)
}

/// The sine and cosine of the angle at each corner. The sines are negative in a clockwise cell.
pub fn corner_angles(corners: &[Vector], geometry: Geometry) -> impl Iterator<Item = [f64; 2]> + Clone {
    (0..corners.len()).map(move |k| {
        let up = if geometry == Geometry::Sphere { corners[k] } else { [0.0, 0.0, 1.0] };
        let towards = |other: usize| {
            let chord = subtract(corners[other % corners.len()], corners[k]);
            subtract(chord, scale(up, dot(chord, up)))
        };
        let (ahead, behind) = (towards(k + 1), towards(k + corners.len() - 1));
        let lengths = norm(ahead) * norm(behind);
        [dot(up, cross(ahead, behind)) / lengths, dot(ahead, behind) / lengths]
    })
}

/// Turns every cell anticlockwise about its first corner, refusing those that are neither way round.
/// Returns the label of the first one turned.
pub fn orient(mesh: &mut RawMesh, geometry: Geometry) -> Result<Option<u64>, String> {
    let mut clockwise = Vec::new();
    for (cell, corners) in mesh.quadrilaterals().enumerate() {
        let sines = corner_angles(&corners[..mesh.sides(cell)], geometry).map(|[sine, _]| sine);
        if sines.clone().all(|sine| sine > LEAST_SINE) {
            continue;
        }
        if sines.clone().all(|sine| sine < -LEAST_SINE) {
            clockwise.push(cell);
            continue;
        }
        let fault = if sines.clone().any(f64::is_nan) {
            "two corners coincide"
        } else if sines.clone().any(|sine| sine.abs() <= LEAST_SINE) {
            "three corners lie in a line"
        } else {
            "it is not convex"
        };
        return Err(format!("element {} is degenerate: {fault}", mesh.label(cell)));
    }
    for &cell in &clockwise {
        let sides = mesh.sides(cell);
        mesh.cells[cell][1..sides].reverse();
    }
    Ok(clockwise.first().map(|&cell| mesh.label(cell)))
}
