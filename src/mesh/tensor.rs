//! The tensor that fits viscosity to the size and shape of each element.

use std::collections::HashMap;

use super::local::{Element, LocalMesh};
use super::map::{CORNER_POINTS, Quadrilateral, blend, corner_weights, point_coordinates};
use super::metric::{PointMetric, Symmetric};
use crate::numerics::gll::POINTS;

impl PointMetric {
    /// D Dᵀ.
    fn gram(&self) -> Symmetric {
        let [[a, b], [c, d]] = self.d;
        [a * a + b * b, a * c + b * d, c * c + d * d]
    }

    /// The larger and the smaller singular value of D. The 2-norm of D⁻¹ is one over the smaller.
    pub fn singular_values(&self) -> [f64; 2] {
        let [ee, en, nn] = self.gram();
        let larger = (0.5 * (ee + nn) + libm::hypot(0.5 * (ee - nn), en)).sqrt();
        [larger, self.jacobian / larger]
    }

    /// (D Dᵀ)^(scaling/2): the mean of its eigenvalues, plus D Dᵀ's traceless part rescaled.
    fn gram_power(&self, scaling: f64) -> Symmetric {
        let [ee, en, nn] = self.gram();
        let [larger, smaller] = self.singular_values().map(|value| libm::pow(value, scaling));
        let (mean, difference) = (0.5 * (larger + smaller), 0.5 * (ee - nn));
        let spread = libm::hypot(difference, en);
        let rescale = if spread > 0.0 { 0.5 * (larger - smaller) / spread } else { 0.0 };
        [mean + rescale * difference, rescale * en, mean - rescale * difference]
    }
}

impl LocalMesh {
    /// For each element, (D Dᵀ)^(scaling/2) of D before the area correction: averaged by mass over
    /// the sharers of each corner, component by component, and bilinear between the corners.
    pub fn viscosity_tensor(&self, scaling: f64) -> Vec<[Symmetric; POINTS]> {
        let quadrilaterals =
            self.elements.iter().map(Element::quadrilateral).chain(self.ghosts.iter().copied());
        let quadrilaterals: HashMap<u64, Quadrilateral> =
            quadrilaterals.map(|quadrilateral| (quadrilateral.id, quadrilateral)).collect();
        let assemble = |node: usize| {
            let (mut sum, mut mass) = ([0.0; 3], 0.0);
            for sharer in self.sharers(node) {
                let at = point_coordinates(sharer.point.into());
                let metric = self.map.metric(&quadrilaterals[&sharer.element], at, &self.nodes[node].basis);
                let power = metric.gram_power(scaling);
                sum = [0, 1, 2].map(|k| sum[k] + metric.jacobian * power[k]);
                mass += metric.jacobian;
            }
            sum.map(|component| component / mass)
        };
        let mut assembled: HashMap<u32, Symmetric> = HashMap::new();
        let interpolate = |element: &Element| {
            let corners = CORNER_POINTS.map(|point| element.nodes[point]);
            let corners =
                corners.map(|node| *assembled.entry(node).or_insert_with(|| assemble(node as usize)));
            std::array::from_fn(|point| blend(corner_weights(point_coordinates(point)), &corners))
        };
        self.elements.iter().map(interpolate).collect()
    }
}
