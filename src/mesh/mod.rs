//! Meshes, their partitions and their geometry.

mod cells;
mod chart;
mod control_volumes;
mod cube;
mod cubed_sphere;
mod curve;
mod element_order;
mod finder;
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
mod statistics;
mod tensor;
#[cfg(test)]
mod tests;
pub mod vector;
mod zones;

pub use chart::Chart;
pub use control_volumes::{CORNERS_PER_ELEMENT, ControlVolumes};
pub use element_order::ElementOrder;
pub use finder::{Finder, SLACK};
pub use geometry::{MeshSize, SIDE_POINTS};
pub use global::{Assignment, GlobalMesh};
pub use inspection::{Inspection, MeshReport, PartReport};
pub use local::{Element, Geometry, LocalMesh, Node, Sharer, arc};
pub use metric::Symmetric;
pub use partition::files::MOST_PARTS;
pub use settings::{CUBE_MAPS, CubeMap, MeshSettings, MeshSource, Planet, read_mesh, read_planet};
pub use statistics::Extent;
pub use zones::Zones;

#[cfg(test)]
pub use global::build;
