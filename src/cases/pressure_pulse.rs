//! A Gaussian bump of surface pressure in air at rest, which radiates gravity waves on any mesh.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_6, TAU};

use super::case::{Case, Conditions, RunsOn, refuse_slice};
use super::initial_air::{InitialAir, isothermal};
use super::initial_state::{InitialState, power};
use crate::config::key::{Key, keys};
use crate::dynamics::Hybrid;
use crate::mesh::{Geometry, LocalMesh, Node};
use crate::numerics::constants::P0;
use crate::parallel::Communicator;

keys! {
    Isobar, Result;

    /// The bump of surface pressure in `pressure_pulse`.
    pulse_amplitude: Between(-50000.0, 100000.0), "1000", "Pa";
    /// The width of that bump, as a fraction of the mesh's.
    pulse_width: Positive, "0.1", "";
}

inventory::submit!(Case {
    keys: &[Key::pulse_amplitude, Key::pulse_width],
    runs_on: RunsOn::Both,
    check: refuse_slice,
    ..Case::new("pressure_pulse", |given| Box::new(Pulse::new(given)))
});

const TEMPERATURE: f64 = 300.0;

struct Pulse {
    levels: Hybrid,
    /// Pa.
    amplitude: f64,
    /// The diameter at which it has fallen by a factor e, as a share of the box's width or of the equator.
    width: f64,
    geometry: Geometry,
    /// Longitude and latitude, or x and y.
    centre: [f64; 2],
}

impl Pulse {
    /// The bump stands at the middle of a plane's bounding box, or at 45°E 30°N.
    fn new(given: &Conditions) -> Self {
        let (levels, geometry) = (given.hybrid(), given.geometry);
        let [amplitude, width] = [Key::pulse_amplitude, Key::pulse_width].map(|key| given.values.real(key));
        let centre = match geometry {
            Geometry::Sphere => [FRAC_PI_4, FRAC_PI_6],
            Geometry::Plane { lower, upper } => [0, 1].map(|axis| (lower[axis] + upper[axis]) / 2.0),
        };
        Self { levels, amplitude, width, geometry, centre }
    }

    fn coordinates(&self, node: &Node) -> [f64; 2] {
        match self.geometry {
            Geometry::Sphere => [node.lon, node.lat],
            Geometry::Plane { .. } => [node.position[0], node.position[1]],
        }
    }

    /// From the centre, in radii of the bump.
    fn distance(&self, node: &Node) -> f64 {
        let ([x, y], [centre_x, centre_y]) = (self.coordinates(node), self.centre);
        let share_of_width = match self.geometry {
            Geometry::Sphere => node.distance(centre_x, centre_y) / TAU,
            Geometry::Plane { lower, upper } => {
                libm::hypot(x - centre_x, y - centre_y) / (upper[0] - lower[0])
            }
        };
        2.0 * share_of_width / self.width
    }
}

impl InitialState for Pulse {
    fn levels(&self) -> &Hybrid {
        &self.levels
    }

    /// A bump that would fall in a hole, or off the mesh, moves to the nearest column.
    fn place_on(&mut self, mesh: &LocalMesh, world: &Communicator) {
        let nearer = |best: [f64; 3], other: [f64; 3]| if other < best { other } else { best };
        let candidates = mesh.nodes.iter().map(|node| {
            let [x, y] = self.coordinates(node);
            [self.distance(node), x, y]
        });
        let none = [f64::INFINITY; 3];
        let [distance, x, y] =
            world.all_gather(&[candidates.fold(none, nearer)]).into_iter().fold(none, nearer);
        if mesh.has_walls && distance > 1.0 {
            self.centre = [x, y];
        }
    }

    fn surface_pressure(&self, node: &Node, _surface_geopotential: f64) -> f64 {
        P0 + self.amplitude * libm::exp(-power(self.distance(node), 2))
    }

    fn air(&self, _node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        isothermal(&self.levels, surface_pressure, TEMPERATURE, [0.0; 2])
    }
}
