//! Meshes, their partitions and their geometry.

mod assembly;
mod cells;
mod cube;
mod cubed_sphere;
mod curve;
mod formats;
mod generated;
mod geometry;
mod global;
mod inspection;
mod local;
mod map;
mod metric;
mod partition;
mod settings;
mod spectrum;
mod statistics;
mod tensor;
#[cfg(test)]
mod tests;
mod vector;

pub use geometry::MeshSize;
pub use global::{Assignment, GlobalMesh};
pub use inspection::{Inspection, MeshReport, PartReport};
pub use local::{Element, Geometry, LocalMesh, Node, Sharer};
pub use metric::{PointMetric, Symmetric};
pub use partition::files::MOST_PARTS;
pub use settings::{CUBE_MAPS, CubeMap, MeshSettings, MeshSource, Planet, read_mesh, read_planet};
pub use spectrum::{Scalings, Spectrum};
pub use statistics::Extent;

#[cfg(test)]
pub use global::build;
