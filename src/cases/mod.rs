//! The test cases, a file each: initial state, forcing, exact solution.

mod dcmip2012;
mod dcmip2012_mountain;
mod dcmip2012_transport;
mod dcmip2016_baroclinic;
mod held_suarez;
mod initial_state;
mod jw_baroclinic;
mod pressure_pulse;
mod separable_flow;
mod taylor_green;

pub use initial_state::initialise;

use crate::config::{self, Levels, Settings};
use crate::dynamics::{Driver, Hybrid};
use crate::mesh::{Geometry, LocalMesh, Node};
use crate::numerics::constants::{KAPPA, P0};
use crate::parallel::Communicator;

/// One layer of one column at the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Air {
    pub u: f64,
    pub v: f64,
    pub dp: f64,
    /// The virtual temperature, and the pressure at which it holds.
    pub temperature: f64,
    pub pressure: f64,
}

impl Air {
    /// Θ = T dp (p/p₀)^−κ.
    pub fn theta_dp(&self) -> f64 {
        self.temperature * self.dp * libm::pow(self.pressure / P0, -KAPPA)
    }
}

/// What the tracers of a column may start from.
pub struct Start<'a> {
    pub node: &'a Node,
    pub air: &'a [Air],
    /// The model's own vorticity at a level.
    pub vorticity: &'a dyn Fn(usize) -> f64,
}

pub trait Case: Driver {
    fn levels(&self) -> &Hybrid;

    /// Adapts the case to the mesh, before it is asked for any value. Collective.
    fn place_on(&mut self, _mesh: &LocalMesh, _world: &Communicator) {}

    /// m²/s².
    fn surface_geopotential(&self, _node: &Node) -> f64 {
        0.0
    }

    /// Pa.
    fn surface_pressure(&self, _node: &Node, _surface_geopotential: f64) -> f64 {
        P0
    }

    /// The column from the top down.
    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<Air>;

    /// Sets a tracer's mixing ratio at each level. Tracers count from 0.
    fn tracer(&self, _tracer: usize, _start: &Start, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(1.0);
    }

    /// Whether the initial state is an exact solution for all time.
    fn is_steady(&self) -> bool {
        false
    }
}

/// The configured case, on a mesh of this shape.
pub fn select(settings: &Settings, geometry: Geometry) -> Box<dyn Case> {
    let (count, planet, tracers) = (settings.levels.count(), settings.planet, settings.tracers);
    let levels = || match &settings.levels {
        Levels::Table(table) => Hybrid(table.clone()),
        Levels::FromCase { .. } => unreachable!("only the cases that make their levels are configured so"),
    };
    match settings.case {
        config::Case::JwBaroclinic { u_perturb } => {
            Box::new(jw_baroclinic::Wave::new(levels(), u_perturb, planet, tracers))
        }
        config::Case::HeldSuarez { .. } => Box::new(held_suarez::Climate(levels())),
        config::Case::Dcmip2012Deformation => Box::new(dcmip2012_transport::Deformation::new(count)),
        config::Case::Dcmip2012Hadley => Box::new(dcmip2012_transport::Hadley::new(count)),
        config::Case::Dcmip2012Mountain { height, radius, half_width } => {
            Box::new(dcmip2012_mountain::Mountain::new(count, height, radius, half_width))
        }
        config::Case::Dcmip2016Baroclinic => {
            Box::new(dcmip2016_baroclinic::Wave { levels: levels(), moist: tracers.moist })
        }
        config::Case::TaylorGreen { speed } => {
            Box::new(taylor_green::Vortices::new(levels(), speed, planet, geometry))
        }
        config::Case::PressurePulse { amplitude, width } => {
            Box::new(pressure_pulse::Pulse::new(levels(), amplitude, width, geometry))
        }
    }
}

/// The angle between a node and a point on the sphere.
fn distance(node: &Node, lon: f64, lat: f64) -> f64 {
    libm::acos(cos_distance(node, lon, lat).clamp(-1.0, 1.0))
}

fn cos_distance(node: &Node, lon: f64, lat: f64) -> f64 {
    libm::sin(lat) * libm::sin(node.lat) + libm::cos(lat) * libm::cos(node.lat) * libm::cos(node.lon - lon)
}

/// Air of one temperature and one wind, on the coordinate's surfaces.
fn isothermal(levels: &Hybrid, surface_pressure: f64, temperature: f64, [u, v]: [f64; 2]) -> Vec<Air> {
    levels.layers(surface_pressure).map(|(dp, pressure)| Air { u, v, dp, temperature, pressure }).collect()
}

/// xⁿ by multiplication, since `powi` may round differently from one build to the next.
fn power(x: f64, n: u32) -> f64 {
    (0..n).fold(1.0, |product, _| product * x)
}
