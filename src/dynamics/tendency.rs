//! One Runge-Kutta stage of the horizontal dynamics:
//!
//! ```text
//! ∂v/∂t  = (f + curl v)(v, −u) − ∇(K + Φ) − cp θ ∇Π
//! ∂dp/∂t = −div(dp v)
//! ∂Θ/∂t  = −div(Θ v)
//! ```

use super::means::{Means, Share};
use super::metrics::Metrics;
use super::operators::{Pair, dot, emit, flux_divergence, gather, slopes};
use super::settings::ThetaForm;
use super::state::{Fields, State};
use super::thermodynamics::T0;
use crate::backend::{Element, Field, Node, Plane, Pointwise, Real, Stage, for_points, lazy, maths, plane};
use crate::numerics::constants::CP;

const U_TENDENCY: usize = 0;
const V_TENDENCY: usize = 1;
const MASS_OUTFLOW: usize = 2;
const HEAT_OUTFLOW: usize = 3;

/// What a stage's increment is added to.
#[derive(Clone, Copy)]
pub enum Base {
    Plain(State),
    /// (5y₁ − y₀)/4.
    Extrapolated {
        start: State,
        first_stage: State,
    },
}

/// The mass fluxes of a whole dynamics step, which its last stage adds to the tracers' means.
#[derive(Clone, Copy)]
pub struct StepFluxes {
    pub means: Means,
    pub share: Share,
    /// The state at the start of the step and its weight; the last stage's input has the rest.
    pub start: State,
    pub start_weight: f64,
}

/// `output = base + step · F(input)`. Π and Φ must be those of `input`.
pub struct Tendency {
    pub input: State,
    pub base: Base,
    pub output: State,
    pub step: f64,
    pub fields: Fields,
    pub metrics: Metrics,
    pub theta_form: ThetaForm,
    pub pgrad_correction: bool,
    /// Where Eulerian levels want div(dp v).
    pub mass_outflow: Option<Field>,
    pub fluxes: Option<StepFluxes>,
}

impl Stage for Tendency {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let wind = [gather(e, self.input.u), gather(e, self.input.v)];
        let (dp, theta_dp) = (gather(e, self.input.dp), gather(e, self.input.theta_dp));
        let theta = plane!(e, |p| theta_dp[p] * dp[p].recip());

        let flow = self.metrics.contravariant(e, &wind);
        let mass_outflow = flux_divergence(e, &dp, &flow);
        emit(e, MASS_OUTFLOW, &mass_outflow);

        if self.theta_form == ThetaForm::Flux {
            emit(e, HEAT_OUTFLOW, &flux_divergence(e, &theta_dp, &flow));
        } else {
            // θ div(dp v) + dp v·∇θ
            let [xi, zeta] = slopes(e, &theta);
            let advective = plane!(e, |p| dot(
                theta[p],
                mass_outflow[p],
                dp[p],
                dot(flow[0][p], xi[p], flow[1][p], zeta[p])
            ));
            if self.theta_form == ThetaForm::Split {
                let flux_form = flux_divergence(e, &theta_dp, &flow);
                emit(e, HEAT_OUTFLOW, &plane!(e, |p| (advective[p] + flux_form[p]) * 0.5));
            } else {
                emit(e, HEAT_OUTFLOW, &advective);
            }
        }

        let vorticity = self.metrics.curl(e, &wind);
        let [xi, zeta] = self.force_slopes(e, &wind, &theta);
        for_points!(e, |p| {
            let absolute_vorticity = vorticity[p] + e.metric(self.metrics.coriolis, 0, p);
            let [east, north] = self.metrics.gradient_at(e, p, xi[p], zeta[p]);
            e.emit(U_TENDENCY, p, absolute_vorticity.mul_add(wind[1][p], -east));
            e.emit(V_TENDENCY, p, (-absolute_vorticity).mul_add(wind[0][p], -north));
        });
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let [u, v, dp, theta_dp] = self.base.load(node);
        if let Some(fluxes) = &self.fluxes {
            fluxes.add(node, &self.input);
        }
        let (step, mass_outflow) = (N::R::given(self.step), node.assembled(MASS_OUTFLOW));
        let u = step.mul_add(node.assembled(U_TENDENCY), u);
        let v = step.mul_add(node.assembled(V_TENDENCY), v);
        self.fields.walls.store_wind(node, &self.output, u, v);
        node.store(self.output.dp, (-step).mul_add(mass_outflow, dp));
        node.store(self.output.theta_dp, (-step).mul_add(node.assembled(HEAT_OUTFLOW), theta_dp));
        if let Some(field) = self.mass_outflow {
            node.store(field, mass_outflow);
        }
    }
}

impl Tendency {
    /// ∇(K + Φ) + cp θ ∇Π, as slopes along ξ and ζ. Every variant has the form ∇B + b ∇Π + c ∇θ.
    #[inline(always)]
    fn force_slopes<E: Element>(&self, e: E, [u, v]: &Pair<E::R>, theta: &Plane<E::R>) -> Pair<E::R> {
        let (exner, half) = (gather(e, self.fields.exner), E::R::lit(0.5));
        let mut bernoulli =
            plane!(e, |p| dot(u[p], u[p], v[p], v[p]).mul_add(half, e.load(self.fields.geopotential, p)));
        let mut exner_factor = plane!(e, |p| theta[p] * CP);
        if self.theta_form == ThetaForm::Split {
            // (cp/2)(θ∇Π + ∇(θΠ) − Π∇θ); the last term follows below.
            for_points!(e, |p| {
                exner_factor[p] = exner_factor[p] * half;
                bernoulli[p] = exner_factor[p].mul_add(exner[p], bernoulli[p]);
            });
        }
        if self.pgrad_correction {
            // cp T₀ (∇ ln Π − ∇Π/Π), which is zero but for truncation error, and cancels most of it.
            for_points!(e, |p| {
                bernoulli[p] = bernoulli[p] + maths::ln(exner[p]) * (CP * T0);
                exner_factor[p] = exner_factor[p] - exner[p].recip() * (CP * T0);
            });
        }
        let (mut force, exner_slopes) = (slopes(e, &bernoulli), slopes(e, &exner));
        add_scaled(e, &mut force, &exner_factor, &exner_slopes);
        if self.theta_form == ThetaForm::Split {
            add_scaled(e, &mut force, lazy!(|p| exner[p] * (-CP / 2.0)), &slopes(e, theta));
        }
        force
    }
}

#[inline(always)]
fn add_scaled<E: Element>(e: E, sum: &mut Pair<E::R>, factor: impl Pointwise<E::R>, term: &Pair<E::R>) {
    for_points!(e, |p| {
        let factor = factor.at(p);
        sum[0][p] = factor.mul_add(term[0][p], sum[0][p]);
        sum[1][p] = factor.mul_add(term[1][p], sum[1][p]);
    });
}

impl Base {
    #[inline(always)]
    fn load<N: Node>(&self, node: N) -> [N::R; 4] {
        match self {
            Self::Plain(state) => state.load(node),
            Self::Extrapolated { start, first_stage } => {
                let (start, mut base) = (start.load(node), first_stage.load(node));
                for (y1, y0) in base.iter_mut().zip(start) {
                    *y1 = (*y1 - y0).mul_add(N::R::lit(0.25), *y1);
                }
                base
            }
        }
    }
}

impl StepFluxes {
    #[inline(always)]
    fn add<N: Node>(&self, node: N, last: &State) {
        let (start_dp, start_weight) = (node.load(self.start.dp), N::R::given(self.start_weight));
        let last_mass = node.load(last.dp) * N::R::given(1.0 - self.start_weight);
        let mut flux = [last_mass * node.load(last.u), last_mass * node.load(last.v)];
        if self.start_weight != 0.0 {
            let start_mass = start_dp * start_weight;
            flux = [
                start_mass.mul_add(node.load(self.start.u), flux[0]),
                start_mass.mul_add(node.load(self.start.v), flux[1]),
            ];
        }
        self.means.add_flux(node, self.share, flux, start_dp);
    }
}
