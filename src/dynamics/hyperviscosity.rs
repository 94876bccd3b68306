//! Hyperviscosity: (v, dp, θ) −= h ν ∇⁴(v, dp − dp_ref, θ − θ_ref), as two assembled Laplacians.

use super::Context;
use super::means::{Share, ThicknessDamping};
use super::metrics::Metrics;
use super::operators::{emit, gather, laplacian};
use super::reference::Reference;
use super::state::State;
use super::walls::Walls;
use crate::backend::{Element, Launch, Node, Program, Real, Stage, plane};

const U: usize = 0;
const V: usize = 1;
const THETA: usize = 2;
/// Last, since it is left out when `nu_p` is 0.
const THICKNESS: usize = 3;

/// The launches of one dynamics step. `first` tells whether that opens a tracer interval.
pub fn declare(
    program: &mut Program,
    context: &Context,
    reference: Option<Reference>,
    first: bool,
) -> Vec<Launch> {
    let Context { fields, metrics, parameters, .. } = *context;
    let (dissipation, clock) = (parameters.dissipation, parameters.clock);
    if !dissipation.damps_dynamics {
        return Vec::new();
    }
    let substep = clock.tstep / dissipation.subcycles as f64;
    let shared = Shared {
        state: fields.state,
        laplacians: fields.work[0],
        metrics,
        walls: fields.walls,
        damps_thickness: dissipation.nu_p > 0.0,
    };
    let first_pass = |program: &mut Program, first| {
        let share = Share { weight: 1.0 / (dissipation.subcycles * clock.qsplit) as f64, first };
        let means = context.means.and_then(|means| means.damping).map(|damping| (damping, share));
        program.stage(
            "first_laplacian",
            FirstPass { shared, reference, divergence_ratio: dissipation.nu_div / dissipation.nu, means },
        )
    };
    let opening = first_pass(program, first);
    let later = if first && dissipation.subcycles > 1 { first_pass(program, false) } else { opening };
    let correction = reference
        .and_then(|reference| {
            reference.theta_correction(fields.state, shared.laplacians.theta_dp, dissipation.theta_correction)
        })
        .map(|kernel| program.column("theta_correction", kernel));
    let second_pass = SecondPass {
        shared,
        damping: substep * dissipation.nu,
        thickness_damping: substep * dissipation.nu_p,
    };
    let second_pass = program.stage("second_laplacian", second_pass);

    let subcycle = |index| [Some(if index == 0 { opening } else { later }), correction, Some(second_pass)];
    (0..dissipation.subcycles).flat_map(subcycle).flatten().collect()
}

#[derive(Clone, Copy)]
struct Shared {
    state: State,
    /// The first Laplacians; that of θ is where Θ would be.
    laplacians: State,
    metrics: Metrics,
    walls: Walls,
    damps_thickness: bool,
}

struct FirstPass {
    shared: Shared,
    reference: Option<Reference>,
    /// `nu_div / nu`.
    divergence_ratio: f64,
    means: Option<(ThicknessDamping, Share)>,
}

impl Stage for FirstPass {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let Shared { state, metrics, damps_thickness, .. } = &self.shared;
        let [u, v] =
            metrics.vector_laplacian(e, &[gather(e, state.u), gather(e, state.v)], self.divergence_ratio);
        emit(e, U, &u);
        emit(e, V, &v);

        let mut dp = gather(e, state.dp);
        let mut theta = plane!(e, |p| e.load(state.theta_dp, p) * dp[p].recip());
        if let Some(reference) = &self.reference {
            theta = plane!(e, |p| theta[p] - e.load(reference.theta, p));
            dp = plane!(e, |p| dp[p] - e.load(reference.dp, p));
        }
        emit(e, THETA, &laplacian(e, metrics.plain.diffusivity, &theta));
        if *damps_thickness {
            emit(e, THICKNESS, &laplacian(e, metrics.plain.diffusivity, &dp));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let Shared { state, laplacians, walls, damps_thickness, .. } = &self.shared;
        walls.store_wind(node, laplacians, node.assembled(U), node.assembled(V));
        node.store(laplacians.theta_dp, node.assembled(THETA));
        if *damps_thickness {
            let laplacian = node.assembled(THICKNESS);
            node.store(laplacians.dp, laplacian);
            if let Some((mean, share)) = self.means {
                share.add(node, mean.thickness, node.load(state.dp));
                share.add(node, mean.laplacian, laplacian);
            }
        }
    }
}

struct SecondPass {
    shared: Shared,
    /// The substep times `nu`, and times `nu_p`.
    damping: f64,
    thickness_damping: f64,
}

impl Stage for SecondPass {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let Shared { laplacians, metrics, damps_thickness, .. } = &self.shared;
        let diffusion = metrics.hyperviscosity;
        let [u, v] = metrics.diffuse_wind(e, diffusion, &[gather(e, laplacians.u), gather(e, laplacians.v)]);
        emit(e, U, &u);
        emit(e, V, &v);
        emit(e, THETA, &laplacian(e, diffusion.diffusivity, &gather(e, laplacians.theta_dp)));
        if *damps_thickness {
            emit(e, THICKNESS, &laplacian(e, diffusion.diffusivity, &gather(e, laplacians.dp)));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let Shared { state, walls, damps_thickness, .. } = &self.shared;
        let ([u, v, mut dp, theta_dp], damping) = (state.load(node), N::R::given(self.damping));
        let theta = theta_dp * dp.recip() - damping * node.assembled(THETA);
        if *damps_thickness {
            dp = dp - N::R::given(self.thickness_damping) * node.assembled(THICKNESS);
            node.store(state.dp, dp);
        }
        node.store(state.theta_dp, theta * dp);
        walls.store_wind(node, state, u - damping * node.assembled(U), v - damping * node.assembled(V));
    }
}
