//! The sponge at the model top: (v, dp, Θ) += h ν σ ∇²(v, dp, Θ).

use super::dycore::Dycore;
use super::hybrid::Hybrid;
use super::metrics::Metrics;
use super::settings::SpongeSettings;
use super::state::{Prognostics, State};
use super::vectors::VectorPart;
use super::walls::Walls;
use super::wind::Wind;
use crate::backend::{Launch, Program};
use crate::kernel::{Element, Node, Real, Stage, Table};

/// σ is cut to 0 below the first, and held at the second.
const WEAKEST: f64 = 0.15;
pub(super) const STRONGEST: f64 = 8.0;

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
pub fn declare(program: &mut Program, core: &Dycore) -> Vec<Launch> {
    let Dycore { fields, metrics, ref parameters, .. } = *core;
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

const WIND: VectorPart = VectorPart(0, 1);
const THICKNESS: usize = 2;
const HEAT: usize = 3;

impl Stage for Sponge {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (e, sponge) = (self.metrics.on(e), self.metrics.sponge);
        e.emit_vector(WIND, e.diffuse_wind(sponge, e.vector(self.state.wind)));
        e.emit(THICKNESS, e.laplacian(sponge, e.field(self.state.dp)));
        e.emit(HEAT, e.laplacian(sponge, e.field(self.state.theta_dp)));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (state, diffusion) = (self.state, node.table(self.diffusion));
        let old = state.load(node);
        let laplacian = Prognostics {
            wind: WIND.assembled(node),
            dp: node.assembled(THICKNESS),
            theta_dp: node.assembled(HEAT),
        };
        let new = old.advanced(diffusion, laplacian);
        let wind = self.walls.along(node, new.wind);

        // How many levels below the sponge this runs on depends on the backend. They keep their bits.
        let acts = diffusion.gt(0.0);
        state
            .wind
            .store(node, Wind { u: acts.select(wind.u, old.wind.u), v: acts.select(wind.v, old.wind.v) });
        node.store(state.dp, acts.select(new.dp, old.dp));
        node.store(state.theta_dp, acts.select(new.theta_dp, old.theta_dp));
    }

    fn top_levels(&self) -> Option<usize> {
        Some(self.levels)
    }
}
