//! Interpolation within columns, to pressures or heights. Fields are laid out `[level][node]`.

use super::settings::VerticalAxis;
use crate::fields::Layers;
use crate::numerics::constants::GRAVITY;

/// What a field does between its outermost levels and the ground or the model's top.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    /// It keeps the value of the nearest level.
    Held,
    /// It goes on as between the nearest two, as geopotential and pressure must.
    Extended,
}

/// For each wanted level and node, the model level above it and how far it lies towards the next.
pub struct Brackets {
    nodes: usize,
    /// The fraction is NaN below the ground and above the model's top.
    entries: Vec<(u32, f64)>,
}

/// The pressure at the interfaces of layers of this thickness.
pub fn interface_pressures(top: f64, thickness: &[f64], nodes: usize) -> Vec<f64> {
    let mut pressure = vec![top; nodes];
    pressure.reserve(thickness.len());
    for (index, dp) in thickness.iter().enumerate() {
        pressure.push(pressure[index] + dp);
    }
    pressure
}

impl Brackets {
    /// For a field on `layers`. `interfaces` is the pressure there for pressure levels, between which
    /// fields are linear in its logarithm, or the geopotential for heights.
    pub fn new(axis: &VerticalAxis, interfaces: &[f64], layers: Layers, nodes: usize) -> Self {
        // Negated, geopotential grows downwards as pressure does.
        let (wanted, sign): (Vec<f64>, f64) = match axis {
            VerticalAxis::Model => (Vec::new(), 1.0),
            VerticalAxis::Pressure(pressures) => (pressures.clone(), 1.0),
            VerticalAxis::Height(heights) => (heights.iter().map(|z| -GRAVITY * z).collect(), -1.0),
        };
        let mut entries = vec![(0, f64::NAN); wanted.len() * nodes];
        let (mut edges, mut column) = (Vec::new(), Vec::new());
        for node in 0..nodes {
            edges.clear();
            edges.extend(interfaces[node..].iter().step_by(nodes).map(|value| sign * value));
            column.clear();
            match layers {
                Layers::Interfaces => column.extend(&edges),
                _ => column.extend(edges.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0)),
            }
            // The thicknesses of a column at 1000 hPa may add up to a rounding error less.
            let (top, ground) = (edges[0], edges[edges.len() - 1]);
            let air = top..=ground + 1e-13 * ground.abs();
            for (level, &at) in wanted.iter().enumerate().filter(|(_, at)| air.contains(at)) {
                entries[level * nodes + node] = bracket(&column, at, sign > 0.0);
            }
        }
        Self { nodes, entries }
    }

    /// The field on the wanted levels, with NaN where they lie outside the air.
    pub fn apply(&self, field: &[f64], ends: Ends) -> Vec<f64> {
        let value = |(&(level, fraction), node): (&(u32, f64), usize)| {
            let index = level as usize * self.nodes + node;
            let (above, below) = (field[index], *field.get(index + self.nodes).unwrap_or(&field[index]));
            match ends {
                _ if fraction.is_nan() => f64::NAN,
                Ends::Held if fraction <= 0.0 => above,
                Ends::Held if fraction >= 1.0 => below,
                _ => above + fraction * (below - above),
            }
        };
        self.entries.iter().zip((0..self.nodes).cycle()).map(value).collect()
    }
}

fn bracket(column: &[f64], at: f64, logarithmic: bool) -> (u32, f64) {
    if column.len() == 1 {
        return (0, 0.0);
    }
    let level = column.partition_point(|&level| level <= at).clamp(1, column.len() - 1) - 1;
    let (above, below) = (column[level], column[level + 1]);
    let fraction = match logarithmic && above > 0.0 {
        true => libm::log(at / above) / libm::log(below / above),
        false => (at - above) / (below - above),
    };
    (level as u32, fraction)
}
