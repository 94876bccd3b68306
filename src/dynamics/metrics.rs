//! The metric terms that the horizontal operators read, with lengths in metres.

use crate::backend::{Device, Program};
use crate::kernel::{Metric, Precision};
use crate::mesh::{Geometry, LocalMesh, Node, Planet, Symmetric};

/// D/a by rows, where D = ∂(east, north)/∂(ξ, ζ).
#[derive(Clone, Copy)]
pub struct Frame(pub(super) Metric<4>);

/// The coefficients of a Laplacian, J D⁻¹ V D⁻ᵀ/a², for a viscosity tensor V: its ξξ, ξζ and ζζ terms.
#[derive(Clone, Copy)]
pub struct Diffusivity(pub(super) Metric<3>);

/// The Cartesian components of east (x, y) and north (x, y, z).
#[derive(Clone, Copy)]
pub struct CartesianBasis(pub(super) Metric<5>);

/// How a diffusion acts.
#[derive(Clone, Copy)]
pub struct Diffusion {
    pub diffusivity: Diffusivity,
    /// With a tensor, it acts on the wind's Cartesian components.
    pub cartesian_basis: Option<CartesianBasis>,
}

/// The exponents of the viscosity tensors; 0 is no tensor.
#[derive(Clone, Copy, Debug)]
pub struct Scalings {
    pub hyperviscosity: f64,
    pub sponge: f64,
}

#[derive(Clone, Copy)]
pub struct Metrics {
    pub frame: Frame,
    /// J and 1/J.
    pub(super) jacobian: Metric<2>,
    /// In single precision, what J lacks for the DSS of J times a value to give back that value on average.
    pub(super) jacobian_remainder: Option<Metric<1>>,
    /// J times the Coriolis parameter.
    pub(super) coriolis: Metric<1>,
    /// 2/a² on the sphere, which keeps rigid rotation undamped; 0 on a plane.
    pub(super) curvature: f64,
    pub plain: Diffusion,
    /// The second pass of hyperviscosity, and the sponge. Each is `plain` unless it has a tensor.
    pub hyperviscosity: Diffusion,
    pub sponge: Diffusion,
    planet: Planet,
    scalings: Scalings,
}

fn frame_at(mesh: &LocalMesh, radius: f64, element: usize, p: usize) -> [f64; 4] {
    let [[a, b], [c, d]] = mesh.elements[element].metric[p].d;
    [a, b, c, d].map(|entry| entry / radius)
}

impl Frame {
    pub fn declare(program: &mut Program) -> Self {
        Self(program.metric("frame"))
    }

    pub fn upload(self, device: &mut Device, mesh: &LocalMesh, radius: f64) {
        device.write_metric(self.0, |e, p| frame_at(mesh, radius, e, p));
    }
}

impl Diffusivity {
    pub fn declare(program: &mut Program) -> Self {
        Self(program.metric("diffusivity"))
    }

    /// V is `scale` times the mesh's tensor of this exponent, or the identity if the exponent is 0.
    pub fn upload(self, device: &mut Device, mesh: &LocalMesh, radius: f64, exponent: f64, scale: f64) {
        let tensor = (exponent > 0.0).then(|| mesh.viscosity_tensor(exponent));
        device.write_metric(self.0, |e, p| {
            let viscosity =
                tensor.as_ref().map_or([1.0, 0.0, 1.0], |tensor| tensor[e][p].map(|entry| scale * entry));
            diffusivity(frame_at(mesh, radius, e, p), mesh.elements[e].metric[p].jacobian, viscosity)
        });
    }
}

impl CartesianBasis {
    pub fn declare(program: &mut Program) -> Self {
        Self(program.metric("Cartesian basis"))
    }

    pub fn upload(self, device: &mut Device, mesh: &LocalMesh) {
        device.write_metric(self.0, |e, p| {
            let node = &mesh.nodes[mesh.elements[e].nodes[p] as usize];
            let (east, north) = (node.east(), node.north());
            [east[0], east[1], north[0], north[1], north[2]]
        });
    }
}

impl Metrics {
    pub fn declare(program: &mut Program, planet: Planet, planar: bool, scalings: Scalings) -> Self {
        let plain = Diffusion { diffusivity: Diffusivity::declare(program), cartesian_basis: None };
        let mut basis = None;
        let [hyperviscosity, sponge] =
            [scalings.hyperviscosity, scalings.sponge].map(|scaling| match scaling > 0.0 {
                false => plain,
                true => Diffusion {
                    diffusivity: Diffusivity::declare(program),
                    cartesian_basis: Some(*basis.get_or_insert_with(|| CartesianBasis::declare(program))),
                },
            });
        Self {
            frame: Frame::declare(program),
            jacobian: program.metric("Jacobian"),
            jacobian_remainder: (program.shape().precision == Precision::Single)
                .then(|| program.metric("rest of the Jacobian")),
            coriolis: program.metric("Coriolis"),
            curvature: if planar { 0.0 } else { 2.0 / (planet.radius * planet.radius) },
            plain,
            hyperviscosity,
            sponge,
            planet,
            scalings,
        }
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh) {
        let radius = self.planet.radius;
        let node = |e: usize, p: usize| &mesh.nodes[mesh.elements[e].nodes[p] as usize];
        let jacobian = |e: usize, p: usize| mesh.elements[e].metric[p].jacobian;
        let coriolis = coriolis_parameter(self.planet, mesh.geometry);
        self.frame.upload(device, mesh, radius);
        device.write_metric(self.jacobian, |e, p| [jacobian(e, p), jacobian(e, p).recip()]);
        if let Some(remainder) = self.jacobian_remainder {
            let rounded = |value| Precision::Single.round(value);
            let gain = |node: &Node| node.jacobian_sum * rounded(node.jacobian_sum.recip());
            device.write_metric(remainder, |e, p| {
                [jacobian(e, p) / gain(node(e, p)) - rounded(jacobian(e, p))]
            });
        }
        device.write_metric(self.coriolis, |e, p| [jacobian(e, p) * coriolis(node(e, p))]);
        self.plain.diffusivity.upload(device, mesh, radius, 0.0, 1.0);

        for (diffusion, exponent, scale) in [
            (self.hyperviscosity, self.scalings.hyperviscosity, radius * radius * (radius * radius)),
            (self.sponge, self.scalings.sponge, radius * radius),
        ] {
            let Some(basis) = diffusion.cartesian_basis else { continue };
            diffusion.diffusivity.upload(device, mesh, radius, exponent, scale);
            basis.upload(device, mesh);
        }
    }
}

/// f = 2Ω(sin φ cos γ − cos λ cos φ sin γ) on a sphere whose axis is tilted by γ.
pub fn coriolis_parameter(planet: Planet, geometry: Geometry) -> impl Fn(&Node) -> f64 {
    let (sin_tilt, cos_tilt) = libm::sincos(planet.rotate_grid.to_radians());
    move |node| match geometry {
        Geometry::Sphere => 2.0 * planet.omega * (node.position[2] * cos_tilt - node.position[0] * sin_tilt),
        Geometry::Plane { .. } => planet.plane_coriolis,
    }
}

/// A V Aᵀ/J, where A = J D⁻¹/a is the adjugate of the frame.
fn diffusivity([a, b, c, d]: [f64; 4], jacobian: f64, [ee, en, nn]: Symmetric) -> Symmetric {
    let form = |x: [f64; 2], y: [f64; 2]| {
        (x[0] * (ee * y[0] + en * y[1]) + x[1] * (en * y[0] + nn * y[1])) / jacobian
    };
    let (xi, zeta) = ([d, -b], [-c, a]);
    [form(xi, xi), form(xi, zeta), form(zeta, zeta)]
}
