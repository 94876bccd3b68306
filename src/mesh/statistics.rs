//! The sizes of a whole mesh's elements.

use std::f64::consts::PI;

use super::local::{Element, Geometry, LocalMesh};
use crate::numerics::gll::NP;
use crate::parallel::Communicator;

/// The smallest and largest value of something over the elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: f64,
    pub max: f64,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, Self::including)
    }

    pub(super) fn including(self, value: f64) -> Self {
        Self { min: self.min.min(value), max: self.max.max(value) }
    }
}

/// The same on every rank, for any partition. Lengths are in units of `rearth`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshStatistics {
    /// Each element's largest 2-norm of D⁻¹. The largest of all sets a cubed sphere's spectrum.
    pub inverse_metric_norm: Extent,
    /// The mean distance between nodes, in radians on a sphere: 2π/(12 ne) on a cubed one.
    /// A plane is taken to fill its bounding box.
    pub node_spacing: f64,
}

impl LocalMesh {
    /// Collective.
    pub fn statistics(&self, world: &Communicator) -> MeshStatistics {
        let largest_norm =
            |element: &Element| Extent::of(element.metric.map(|point| 1.0 / point.singular_values()[1])).max;
        let own = Extent::of(self.elements.iter().map(largest_norm));
        let all = world.all_gather(&[[own.min, own.max]]);
        // A rank with no elements has an empty extent.
        let inverse_metric_norm = Extent::of(all.into_iter().filter(|[min, max]| min <= max).flatten());
        let elements = self.global_elements as f64;
        let element_side = match self.geometry {
            Geometry::Sphere => 0.5 * PI / (elements / 6.0).sqrt(),
            Geometry::Plane { lower, upper } => {
                ((upper[0] - lower[0]) * (upper[1] - lower[1]) / elements).sqrt()
            }
        };
        MeshStatistics { inverse_metric_norm, node_spacing: element_side / (NP - 1) as f64 }
    }
}
