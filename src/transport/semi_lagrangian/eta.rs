//! The reference coordinate η = A + B, as substepped trajectories need it.

use crate::backend::{Device, Program};
use crate::dynamics::Hybrid;
use crate::kernel::Table;
use crate::transport::search::Knots;

/// A derivative is the first table times the rise from the level above, plus the second times that to the level below.
pub type Slope = [Table; 2];

#[derive(Clone, Copy)]
pub struct Eta {
    pub layers: Knots,
    /// From the top: η and B.
    pub interfaces: Knots,
    pub b: Knots,
    pub in_layers: Slope,
    /// These are for the interface below each layer, and 0 at the surface: its slopes, ∂B/∂η, and how far it lies to the next layer.
    pub on_interfaces: Slope,
    pub b_slope: Table,
    pub onward: Table,
}

/// The weights of the parabola through three values, or of the line through two at an end.
fn slope_weights(knots: &[f64], k: usize) -> [f64; 2] {
    match (
        k.checked_sub(1).map(|above| knots[k] - knots[above]),
        knots.get(k + 1).map(|next| next - knots[k]),
    ) {
        (Some(above), Some(below)) => [below / above, above / below].map(|weight| weight / (above + below)),
        (above, below) => [above, below].map(|step| step.map_or(0.0, f64::recip)),
    }
}

fn knots(levels: &Hybrid) -> [Vec<f64>; 3] {
    let count = levels.count();
    [
        (0..count).map(|k| levels.eta(k)).collect(),
        (0..=count).map(|k| levels.interface_eta(k)).collect(),
        levels.b_interface.clone(),
    ]
}

impl Eta {
    pub fn declare(program: &mut Program, levels: &Hybrid) -> Self {
        let (all, count) = (knots(levels), levels.count());
        let [layers, interfaces, b] = &all;
        let below = |k: usize| if k + 1 < count { slope_weights(interfaces, k + 1) } else { [0.0; 2] };
        let [of_layers, of_interfaces, of_b] =
            all.each_ref().map(|values| Knots::declare(program, values.len()));
        Self {
            layers: of_layers,
            interfaces: of_interfaces,
            b: of_b,
            in_layers: [0, 1]
                .map(|side| program.table("slope in a layer", |k| slope_weights(layers, k)[side])),
            on_interfaces: [0, 1].map(|side| program.table("slope on an interface", |k| below(k)[side])),
            b_slope: program.table("∂B/∂η", |k| {
                b.get(k + 2)
                    .map_or(0.0, |next| below(k)[0] * (b[k + 1] - b[k]) + below(k)[1] * (next - b[k + 1]))
            }),
            onward: program.table("way to the next layer", |k| {
                layers.get(k + 1).map_or(0.0, |next| (interfaces[k + 1] - layers[k]) / (next - layers[k]))
            }),
        }
    }

    pub fn upload(&self, device: &mut Device, levels: &Hybrid) {
        for (list, values) in [self.layers, self.interfaces, self.b].into_iter().zip(knots(levels)) {
            list.upload(device, |knot| values[knot]);
        }
    }
}
