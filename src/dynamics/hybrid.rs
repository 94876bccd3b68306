//! The hybrid vertical coordinate, p = A p₀ + B pₛ, with level 0 at the top.

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use crate::numerics::constants::P0;

/// The coefficients of p = A p₀ + B pₛ, top first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hybrid {
    pub a_interface: Vec<f64>,
    pub b_interface: Vec<f64>,
    pub a_mid: Vec<f64>,
    pub b_mid: Vec<f64>,
}

impl Hybrid {
    /// A table whose midpoints are the means of these interfaces.
    pub fn from_interfaces(a_interface: Vec<f64>, b_interface: Vec<f64>) -> Self {
        let means = |values: &[f64]| values.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
        Self { a_mid: means(&a_interface), b_mid: means(&b_interface), a_interface, b_interface }
    }

    /// The built-in hybrid levels: a top at 2 hPa, and pure pressure above 100 hPa.
    pub fn built_in(count: usize) -> Self {
        let interface = |k: usize| {
            let s = k as f64 / count as f64;
            let sine = libm::sin(FRAC_PI_2 * s);
            let eta = 0.002 + 0.998 * (0.1 * s + 0.9 * (sine * sine) * (0.6 + 0.4 * s));
            let b = libm::pow(((eta - 0.1) / 0.9).max(0.0), 1.3);
            (eta - b, b)
        };
        let (a, b) = (0..count).map(interface).chain([(0.0, 1.0)]).unzip();
        Self::from_interfaces(a, b)
    }

    pub fn count(&self) -> usize {
        self.a_mid.len()
    }

    pub fn top_pressure(&self) -> f64 {
        self.a_interface[0] * P0
    }

    /// η = A + B at a layer's midpoint.
    pub fn eta(&self, k: usize) -> f64 {
        self.a_mid[k] + self.b_mid[k]
    }

    /// η at the interface above layer k.
    pub fn interface_eta(&self, k: usize) -> f64 {
        self.a_interface[k] + self.b_interface[k]
    }

    pub fn delta_a(&self, k: usize) -> f64 {
        self.a_interface[k + 1] - self.a_interface[k]
    }

    pub fn delta_b(&self, k: usize) -> f64 {
        self.b_interface[k + 1] - self.b_interface[k]
    }

    /// The thickness of a layer that lies on the coordinate's surfaces.
    pub fn thickness(&self, k: usize, surface_pressure: f64) -> f64 {
        self.delta_a(k) * P0 + self.delta_b(k) * surface_pressure
    }

    /// The tables' own midpoint pressure.
    pub fn pressure(&self, k: usize, surface_pressure: f64) -> f64 {
        self.a_mid[k] * P0 + self.b_mid[k] * surface_pressure
    }

    /// Each layer's thickness, and the pressure halfway between its interfaces.
    pub fn layers(&self, surface_pressure: f64) -> impl Iterator<Item = (f64, f64)> {
        (0..self.count()).scan(self.top_pressure(), move |above, k| {
            let thickness = self.thickness(k, surface_pressure);
            let pressure = *above + thickness / 2.0;
            *above += thickness;
            Some((thickness, pressure))
        })
    }
}
