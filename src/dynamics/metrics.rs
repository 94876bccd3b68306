//! The metric terms that the horizontal operators read.

use super::Parameters;
use crate::backend::{Device, Metric, Program};
use crate::mesh::{LocalMesh, Node, Symmetric};

/// The coefficients of a Laplacian, J D⁻¹ V D⁻ᵀ/a², for a viscosity tensor V: its ξξ, ξζ and ζζ terms.
pub type Diffusivity = Metric<3>;

/// How a diffusion acts.
#[derive(Clone, Copy)]
pub struct Diffusion {
    pub diffusivity: Diffusivity,
    /// With a tensor, the Cartesian components of east (x, y) and north (x, y, z).
    pub cartesian_basis: Option<Metric<5>>,
}

#[derive(Clone, Copy)]
pub struct Metrics {
    /// D/a, by rows.
    pub frame: Metric<4>,
    /// J and 1/J.
    pub jacobian: Metric<2>,
    /// J times the Coriolis parameter.
    pub coriolis: Metric<1>,
    /// 2/a² on the sphere, which keeps rigid rotation undamped; 0 on a plane.
    pub curvature: f64,
    pub plain: Diffusion,
    /// The second pass of hyperviscosity, and the sponge. Each is `plain` unless it has a tensor.
    pub hyperviscosity: Diffusion,
    pub sponge: Diffusion,
}

impl Metrics {
    pub fn declare(program: &mut Program, parameters: &Parameters) -> Self {
        let plain = Diffusion { diffusivity: program.metric("Laplacian"), cartesian_basis: None };
        let mut basis = None;
        let [hyperviscosity, sponge] = scalings(parameters).map(|scaling| match scaling > 0.0 {
            false => plain,
            true => Diffusion {
                diffusivity: program.metric("tensor Laplacian"),
                cartesian_basis: Some(*basis.get_or_insert_with(|| program.metric("Cartesian basis"))),
            },
        });
        let radius = parameters.planet.radius;
        Self {
            frame: program.metric("frame"),
            jacobian: program.metric("Jacobian"),
            coriolis: program.metric("Coriolis"),
            curvature: if parameters.planar { 0.0 } else { 2.0 / (radius * radius) },
            plain,
            hyperviscosity,
            sponge,
        }
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh, parameters: &Parameters) {
        let radius = parameters.planet.radius;
        let node_index = |e: usize, p: usize| mesh.elements[e].nodes[p] as usize;
        let jacobian = |e: usize, p: usize| mesh.elements[e].metric[p].jacobian;
        let frame = |e: usize, p: usize| {
            let [[a, b], [c, d]] = mesh.elements[e].metric[p].d;
            [a, b, c, d].map(|entry| entry / radius)
        };
        let coriolis: Vec<f64> = mesh.nodes.iter().map(|node| coriolis_parameter(node, parameters)).collect();
        device.write_metric(self.frame, frame);
        device.write_metric(self.jacobian, |e, p| [jacobian(e, p), jacobian(e, p).recip()]);
        device.write_metric(self.coriolis, |e, p| [jacobian(e, p) * coriolis[node_index(e, p)]]);
        device.write_metric(self.plain.diffusivity, |e, p| {
            diffusivity(frame(e, p), jacobian(e, p), [1.0, 0.0, 1.0])
        });

        let tensor_forms =
            [(self.hyperviscosity, radius * radius * (radius * radius)), (self.sponge, radius * radius)];
        for ((diffusion, scale), scaling) in tensor_forms.into_iter().zip(scalings(parameters)) {
            let Some(basis) = diffusion.cartesian_basis else { continue };
            let tensor = mesh.viscosity_tensor(scaling);
            device.write_metric(diffusion.diffusivity, |e, p| {
                diffusivity(frame(e, p), jacobian(e, p), tensor[e][p].map(|entry| scale * entry))
            });
            let bases: Vec<_> = mesh.nodes.iter().map(|node| (node.east(), node.north())).collect();
            device.write_metric(basis, |e, p| {
                let (east, north) = bases[node_index(e, p)];
                [east[0], east[1], north[0], north[1], north[2]]
            });
        }
    }
}

/// The exponents of the tensors of hyperviscosity and of the sponge; 0 where there is none.
fn scalings(parameters: &Parameters) -> [f64; 2] {
    [parameters.dissipation.scaling, parameters.dissipation.sponge.map_or(0.0, |sponge| sponge.scaling)]
}

/// f = 2Ω(sin φ cos γ − cos λ cos φ sin γ) on a sphere whose axis is tilted by γ.
fn coriolis_parameter(node: &Node, parameters: &Parameters) -> f64 {
    let planet = &parameters.planet;
    if parameters.planar {
        return planet.plane_coriolis;
    }
    let (sin_tilt, cos_tilt) = libm::sincos(planet.rotate_grid.to_radians());
    2.0 * planet.omega * (node.position[2] * cos_tilt - node.position[0] * sin_tilt)
}

/// A V Aᵀ/J, where A = J D⁻¹/a is the adjugate of the frame.
fn diffusivity([a, b, c, d]: [f64; 4], jacobian: f64, [ee, en, nn]: Symmetric) -> Symmetric {
    let form = |x: [f64; 2], y: [f64; 2]| {
        (x[0] * (ee * y[0] + en * y[1]) + x[1] * (en * y[0] + nn * y[1])) / jacobian
    };
    let (xi, zeta) = ([d, -b], [-c, a]);
    [form(xi, xi), form(xi, zeta), form(zeta, zeta)]
}
