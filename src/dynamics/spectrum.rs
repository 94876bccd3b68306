//! The largest eigenvalues of the horizontal operators on a mesh, which set its stable steps.
//!
//! No formula in an element's size gives them on every mesh: the gradient's depends on how the
//! neighbours are sheared, and the tensor's on how fast their sizes change. So they are found by
//! power iteration on one level. That takes only the model's own operators and maxima, so the
//! result has the same bits on any layout.

use super::laplacian::ScalarLaplacian;
use super::metrics::{Diffusivity, Frame, Scalings};
use super::operators::{divergence, grad};
use super::vectors::{VectorField, VectorPart};
use super::walls::Walls;
use crate::backend::{Device, DeviceChoice, Execution, Hardware, Launch, Program, Shape};
use crate::error::Result;
use crate::kernel::line::Derivative;
use crate::kernel::{Element, Field, Node, Precision, Stage};
use crate::mesh::{CubeMap, LocalMesh};
use crate::parallel::Communicator;

/// Enough to come within about 5% of an eigenvalue, from below.
const ITERATIONS: usize = 32;
/// The growth is averaged over so many of the last iterations.
const AVERAGED: usize = 8;

/// Lengths are in units of `rearth`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spectrum {
    /// The largest wavenumber that the gradient and the divergence carry.
    pub wavenumber: f64,
    /// Of the two Laplacians of hyperviscosity, the second with its tensor.
    pub hyperviscosity: f64,
    /// Of the sponge's Laplacian, with its tensor.
    pub sponge: f64,
}

impl Spectrum {
    /// Whether [`of_cubed_sphere`](Self::of_cubed_sphere) is good to 5%.
    pub fn has_fit(ne: usize, map: CubeMap) -> bool {
        ne >= if map == CubeMap::Equiangular { 16 } else { 2 }
    }

    /// A fit to [`of`](Self::of) that needs no iteration, from g, the largest 2-norm of D⁻¹.
    ///
    /// All three modes sit at the cube's corners, where D's singular values are 1/g and √3/g. The
    /// wavenumber nears that of a lattice of such elements as more of them fit into a corner.
    pub fn of_cubed_sphere(ne: usize, g: f64, scalings: Scalings) -> Self {
        let laplacian = (27.0 - 2.0 / ne as f64) * g * g;
        let tensor = |scaling: f64| (1.0 + libm::pow(3.0, scaling / 2.0)) / (2.0 * libm::pow(g, scaling));
        Self {
            wavenumber: (3.87 - 1.55 / (1.0 + ne as f64 / 12.0)) * g,
            hyperviscosity: laplacian * laplacian * tensor(scalings.hyperviscosity),
            sponge: laplacian * tensor(scalings.sponge),
        }
    }

    /// Found on the CPU. Collective.
    pub fn of(mesh: &LocalMesh, scalings: Scalings, ranks: &Communicator) -> Result<Self> {
        let execution = Execution { device: DeviceChoice::Cpu, ..Execution::default() };
        let hardware = Hardware::select(&execution, Precision::Double, ranks)?;
        let no_kernels = Program::new(Shape::estimate(1, 1, 1, 0, 1));
        let plan = hardware.plan(mesh, &no_kernels, &execution, ranks);
        let mut program = Program::new(Shape::new(&plan, 1, 0, hardware.lanes()));

        let [field, u, v] =
            ["mode", "eastward gradient", "northward gradient"].map(|name| program.field(name));
        let (frame, walls) = (Frame::declare(&mut program), Walls::declare(&mut program, mesh.has_walls));
        let wave = Wave { frame, walls, field, gradient: VectorField { u, v } };
        let wave = [program.stage("gradient", Gradient(wave)), program.stage("divergence", Divergence(wave))];
        let mut laplacian = |exponent| {
            let diffusivity = Diffusivity::declare(&mut program);
            (diffusivity, exponent, program.stage("laplacian", ScalarLaplacian { field, diffusivity }))
        };
        let plain = laplacian(0.0);
        let [hyperviscous, sponge] = [scalings.hyperviscosity, scalings.sponge]
            .map(|exponent| (exponent > 0.0).then(|| laplacian(exponent)));

        let device = &mut Device::new(hardware, program, plan, mesh, &execution, ranks)?;
        frame.upload(device, mesh, 1.0);
        for (diffusivity, exponent, _) in [Some(plain), hyperviscous, sponge].into_iter().flatten() {
            diffusivity.upload(device, mesh, 1.0, exponent, 1.0);
        }
        let mut eigenvalue = |operator: &[Launch]| largest_eigenvalue(device, operator, field, mesh, ranks);
        let of_plain = eigenvalue(&[plain.2]);
        Ok(Self {
            wavenumber: eigenvalue(&wave).sqrt(),
            hyperviscosity: hyperviscous
                .map_or(of_plain * of_plain, |tensor| eigenvalue(&[plain.2, tensor.2])),
            sponge: sponge.map_or(of_plain, |tensor| eigenvalue(&[tensor.2])),
        })
    }
}

/// In magnitude, of launches that replace `field` by their result. Collective.
fn largest_eigenvalue(
    device: &mut Device,
    operator: &[Launch],
    field: Field,
    mesh: &LocalMesh,
    ranks: &Communicator,
) -> f64 {
    let mut mode: Vec<f64> = mesh.nodes.iter().map(|node| noise(node.id)).collect();
    let largest = |values: &[f64]| values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let log_growth: [f64; ITERATIONS] = std::array::from_fn(|_| {
        device.write_field(field, &mode);
        device.run_all(operator);
        device.read_field(field, &mut mode);
        let growth = largest(&ranks.all_gather(&[largest(&mode)]));
        mode.iter_mut().for_each(|value| *value /= growth);
        libm::log(growth)
    });
    libm::exp(log_growth[ITERATIONS - AVERAGED..].iter().sum::<f64>() / AVERAGED as f64)
}

/// A start that holds every mode, within ±½.
fn noise(node: u64) -> f64 {
    let scramble = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    scramble(scramble(scramble(node + 1))) as f64 / u64::MAX as f64 - 0.5
}

/// div ∇f as a gravity wave has it: the gradient is assembled, and does not cross walls.
#[derive(Clone, Copy)]
struct Wave {
    frame: Frame,
    walls: Walls,
    field: Field,
    gradient: VectorField,
}

struct Gradient(Wave);
struct Divergence(Wave);

const GRADIENT: VectorPart = VectorPart(0, 1);

impl Stage for Gradient {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        self.0.frame.east_north(e, grad(e, e.field(self.0.field))).emit(e, GRADIENT);
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        self.0.walls.store(node, self.0.gradient, GRADIENT.assembled(node));
    }
}

impl Stage for Divergence {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        e.emit(0, divergence(e, Derivative::Weak, self.0.frame.flow(e, self.0.gradient.on(e))));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.0.field, node.assembled(0));
    }
}
