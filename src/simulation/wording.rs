//! Phrases that messages share.

use crate::mesh::{Geometry, LocalMesh, Node};

/// `radius` is in metres.
pub(super) fn place_of(node: &Node, mesh: &LocalMesh, radius: f64) -> String {
    let place = match mesh.geometry {
        Geometry::Sphere => {
            format!("latitude {:.2}°, longitude {:.2}°", node.lat.to_degrees(), node.lon.to_degrees())
        }
        Geometry::Plane { .. } => {
            let [x, y, _] = node.position.map(|length| length * radius);
            format!("x = {x:.6e} m, y = {y:.6e} m")
        }
    };
    format!("{place} (column {})", node.column())
}
