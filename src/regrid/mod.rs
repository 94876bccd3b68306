//! From the mesh's nodes to the points and levels that users ask for.
//!
//! Inside this folder a missing value is a NaN, which no arithmetic can blend into a number.

mod cover;
mod horizontal;
mod keys;
mod locate;
mod rows;
mod settings;
mod stencil;
mod target_arrays;
mod targets;
#[cfg(test)]
mod tests;
mod vertical;

pub use horizontal::Remapper;
pub use keys::{LatLonKeys, read_grid, read_interpolation, read_vertical};
pub use locate::Claim;
pub use rows::{row_areas, row_means};
pub use settings::{Grid, GridSize, Interpolation, Latitudes, Station, VerticalAxis};
pub use stencil::{FILL_VALUE, Method, Source};
pub use target_arrays::{TargetArrays, TargetCounts};
pub use targets::{Domain, Targets};
pub use vertical::OutputLevels;
