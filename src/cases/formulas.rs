//! What the formulas of several cases share.

use crate::mesh::Node;

/// The angle between a node and a point on the sphere.
pub fn distance(node: &Node, lon: f64, lat: f64) -> f64 {
    libm::acos(cos_distance(node, lon, lat).clamp(-1.0, 1.0))
}

pub fn cos_distance(node: &Node, lon: f64, lat: f64) -> f64 {
    libm::sin(lat) * libm::sin(node.lat) + libm::cos(lat) * libm::cos(node.lat) * libm::cos(node.lon - lon)
}

/// xⁿ by multiplication, since `powi` may round differently from one build to the next.
pub fn power(x: f64, n: u32) -> f64 {
    (0..n).fold(1.0, |product, _| product * x)
}
