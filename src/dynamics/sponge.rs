//! The sponge at the model top: (v, dp, Θ) += h ν σ ∇²(v, dp, Θ).

use super::Context;
use super::hybrid::Hybrid;
use super::metrics::Metrics;
use super::operators::{emit, gather, laplacian};
use super::settings::SpongeSettings;
use super::state::State;
use super::walls::Walls;
use crate::backend::{Element, Launch, Node, Program, Real, Stage, Table};

/// σ is cut to 0 below the first, and held at the second.
const WEAKEST: f64 = 0.15;
const STRONGEST: f64 = 8.0;

/// σ, the sponge's strength at a level. It grows as 1/η² from the pressure at which the sponge
/// starts, or else falls off from its greatest value at the model top.
pub fn strength(sponge: &SpongeSettings, levels: &Hybrid, k: usize) -> f64 {
    let square = |x: f64| x * x;
    let strength = match sponge.start {
        Some(hectopascals) => WEAKEST * square(hectopascals / (1000.0 * levels.eta(k))),
        None => {
            let top = if levels.interface_eta(0) == 0.0 { levels.eta(0) } else { levels.interface_eta(0) };
            let ratio = square(top / levels.eta(k));
            2.0 * STRONGEST * ratio / (ratio + 1.0)
        }
    };
    if strength < WEAKEST { 0.0 } else { strength.min(STRONGEST) }
}

/// The launches of one dynamics step.
pub fn declare(program: &mut Program, context: &Context) -> Vec<Launch> {
    let Context { fields, metrics, parameters, .. } = *context;
    let Some(sponge) = parameters.dissipation.sponge else { return Vec::new() };
    let strength = |k| strength(&sponge, &parameters.levels, k);
    let Some(lowest) = (0..parameters.levels.count()).rfind(|&k| strength(k) > 0.0) else {
        return Vec::new();
    };
    let substep = parameters.clock.tstep / sponge.subcycles as f64;
    let diffusion = program.table("sponge", |k| substep * sponge.nu_top * strength(k));
    let kernel = Sponge { state: fields.state, metrics, walls: fields.walls, diffusion, levels: lowest + 1 };
    vec![program.stage("sponge", kernel); sponge.subcycles]
}

struct Sponge {
    state: State,
    metrics: Metrics,
    walls: Walls,
    /// h ν σ.
    diffusion: Table,
    levels: usize,
}

impl Stage for Sponge {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (state, sponge) = (&self.state, self.metrics.sponge);
        let [u, v] = self.metrics.diffuse_wind(e, sponge, &[gather(e, state.u), gather(e, state.v)]);
        emit(e, 0, &u);
        emit(e, 1, &v);
        emit(e, 2, &laplacian(e, sponge.diffusivity, &gather(e, state.dp)));
        emit(e, 3, &laplacian(e, sponge.diffusivity, &gather(e, state.theta_dp)));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (old, diffusion) = (self.state.load(node), node.table(self.diffusion));
        let mut new = old;
        for (part, value) in new.iter_mut().enumerate() {
            *value = diffusion.mul_add(node.assembled(part), *value);
        }
        [new[0], new[1]] = self.walls.project(node, new[0], new[1]);
        // How many levels below the sponge this runs on depends on the backend. They keep their bits.
        for (i, field) in self.state.fields().into_iter().enumerate() {
            node.store(field, N::R::select(diffusion.gt(N::R::zero()), new[i], old[i]));
        }
    }

    fn top_levels(&self) -> Option<usize> {
        Some(self.levels)
    }
}
