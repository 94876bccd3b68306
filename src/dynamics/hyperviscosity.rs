//! Hyperviscosity (Dennis et al., 2012), as two assembled Laplacians:
//!
//! ```text
//! (v, dp, θ) −= h ν ∇⁴(v, dp − dp_ref, θ − θ_ref)
//! ```

use super::dycore::Dycore;
use super::means::{ThicknessDamping, Weight};
use super::metrics::Metrics;
use super::reference::Reference;
use super::state::{Prognostics, State};
use super::vectors::{VectorField, VectorPart};
use super::walls::Walls;
use crate::backend::{Launch, Program, Scratch};
use crate::kernel::{Element, Field, Given, Node, Primitives, Stage};

const WIND: VectorPart = VectorPart(0, 1);
const THETA: usize = 2;
/// Last, since it is left out when `nu_p` is 0.
const THICKNESS: usize = 3;

/// The launches of one dynamics step. `first` tells whether that opens a tracer interval.
pub fn declare(
    program: &mut Program,
    core: &Dycore,
    reference: Option<Reference>,
    first: bool,
) -> Vec<Launch> {
    let Dycore { fields, metrics, ref parameters, .. } = *core;
    let (dissipation, clock) = (parameters.dissipation, parameters.clock);
    if !dissipation.damps_dynamics {
        return Vec::new();
    }
    let substep = clock.tstep / dissipation.subcycles as f64;
    let scratch = &mut Scratch::default();
    let [u, v, dp, theta] = ["Laplacian of u", "Laplacian of v", "Laplacian of dp3d", "Laplacian of theta"]
        .map(|name| scratch.field(program, name));
    let laplacians =
        Laplacians { wind: VectorField { u, v }, theta, dp: (dissipation.nu_p > 0.0).then_some(dp) };
    let (state, walls) = (fields.state, fields.walls);

    let first_pass = |program: &mut Program, first| {
        let weight = Weight { value: 1.0 / (dissipation.subcycles * clock.qsplit) as f64, first };
        let means = core.means.and_then(|means| means.damping).map(|damping| (damping, weight));
        let divergence_ratio = dissipation.nu_div / dissipation.nu;
        program.stage(
            "first_laplacian",
            FirstPass { state, laplacians, metrics, walls, reference, divergence_ratio, means },
        )
    };
    let opening = first_pass(program, first);
    let later = if first && dissipation.subcycles > 1 { first_pass(program, false) } else { opening };
    let correction = reference
        .and_then(|reference| reference.theta_correction(state, theta, dissipation.theta_correction))
        .map(|kernel| program.column("theta_correction", kernel));
    let [damping, thickness_damping] = [dissipation.nu, dissipation.nu_p].map(|nu| Given(substep * nu));
    let second_pass = program.stage(
        "second_laplacian",
        SecondPass { state, laplacians, metrics, walls, damping, thickness_damping },
    );

    let subcycle = |index| [Some(if index == 0 { opening } else { later }), correction, Some(second_pass)];
    (0..dissipation.subcycles).flat_map(subcycle).flatten().collect()
}

/// The results of the first pass.
#[derive(Clone, Copy)]
struct Laplacians {
    wind: VectorField,
    theta: Field,
    /// `None` unless the thickness is damped.
    dp: Option<Field>,
}

struct FirstPass {
    state: State,
    laplacians: Laplacians,
    metrics: Metrics,
    walls: Walls,
    reference: Option<Reference>,
    /// `nu_div / nu`.
    divergence_ratio: f64,
    means: Option<(ThicknessDamping, Weight)>,
}

impl Stage for FirstPass {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (e, plain) = (self.metrics.on(e), self.metrics.plain);
        e.emit_vector(WIND, e.vector_laplacian(e.vector(self.state.wind), self.divergence_ratio));

        let mut dp = e.load(self.state.dp);
        let mut theta = e.hold(e.field(self.state.theta_dp) * dp.recip());
        if let Some(reference) = &self.reference {
            theta = e.hold(theta - e.field(reference.theta));
            dp = e.hold(dp - e.field(reference.dp));
        }
        e.emit(THETA, e.laplacian(plain, theta));
        if self.laplacians.dp.is_some() {
            e.emit(THICKNESS, e.laplacian(plain, dp));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        self.walls.store(node, self.laplacians.wind, WIND.assembled(node));
        node.store(self.laplacians.theta, node.assembled(THETA));
        if let Some(field) = self.laplacians.dp {
            let laplacian = node.assembled(THICKNESS);
            node.store(field, laplacian);
            if let Some((mean, weight)) = self.means {
                weight.add(node, mean.thickness, node.load(self.state.dp));
                weight.add(node, mean.laplacian, laplacian);
            }
        }
    }
}

struct SecondPass {
    state: State,
    laplacians: Laplacians,
    metrics: Metrics,
    walls: Walls,
    /// The substep times `nu`, and times `nu_p`.
    damping: Given,
    thickness_damping: Given,
}

impl Stage for SecondPass {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (e, diffusion) = (self.metrics.on(e), self.metrics.hyperviscosity);
        e.emit_vector(WIND, e.diffuse_wind(diffusion, e.vector(self.laplacians.wind)));
        e.emit(THETA, e.laplacian(diffusion, e.field(self.laplacians.theta)));
        if let Some(dp) = self.laplacians.dp {
            e.emit(THICKNESS, e.laplacian(diffusion, e.field(dp)));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let Prognostics { wind, mut dp, theta_dp } = self.state.load(node);
        let theta = theta_dp * dp.recip() - node.assembled(THETA) * self.damping;
        if self.laplacians.dp.is_some() {
            dp = dp - node.assembled(THICKNESS) * self.thickness_damping;
            node.store(self.state.dp, dp);
        }
        node.store(self.state.theta_dp, theta * dp);
        self.walls.store(node, self.state.wind, wind - WIND.assembled(node) * self.damping);
    }
}
