//! One Runge-Kutta stage of the horizontal dynamics. These are the equations of Taylor et al. (2020), in
//! hydrostatic form on floating levels:
//!
//! ```text
//! ∂v/∂t  = −(f + ζ) k × v − ∇(K + Φ) − cp θ ∇Π
//! ∂dp/∂t = −div(dp v)
//! ∂Θ/∂t  = −div(Θ v)
//! ```

use super::means::{Means, Weight};
use super::metrics::Metrics;
use super::operators::Operators;
use super::settings::ThetaForm;
use super::state::{Fields, Prognostics, State};
use super::thermodynamics::T0;
use super::vectors::{Covariant, EastNorth, Held, VectorPart};
use crate::kernel::{Element, Field, Given, Node, Plane, Primitives, Real, Stage};
use crate::numerics::constants::CP;

const ACCELERATION: VectorPart = VectorPart(0, 1);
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

/// The mass fluxes that a stage adds to the tracers' means.
#[derive(Clone, Copy)]
pub struct StepFluxes {
    pub means: Means,
    pub weight: Weight,
    /// The state at the start of the step and its weight; the stage's input has the rest.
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
        let e = self.metrics.on(e);
        let (wind, dp, theta_dp) =
            (e.vector(self.input.wind), e.load(self.input.dp), e.load(self.input.theta_dp));
        let theta = e.hold(theta_dp * dp.recip());
        let flow = e.flow(wind);

        let mass_outflow = e.div(dp * flow);
        e.emit(MASS_OUTFLOW, mass_outflow);

        if self.theta_form == ThetaForm::Flux {
            e.emit(HEAT_OUTFLOW, e.div(theta_dp * flow));
        } else {
            let advective_form = e.hold(theta * mass_outflow + dp * flow.dot(e.grad(theta)));
            match self.theta_form {
                ThetaForm::Split => e.emit(HEAT_OUTFLOW, 0.5 * (advective_form + e.div(theta_dp * flow))),
                _ => e.emit(HEAT_OUTFLOW, advective_form),
            }
        }

        let rotation = (e.curl(wind) + e.coriolis()) * wind.turned();
        let gradient_forces = self.gradient_forces(e, wind, theta);
        e.emit_vector(ACCELERATION, rotation - e.east_north(gradient_forces));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let base = self.base.load(node);
        if let Some(fluxes) = &self.fluxes {
            fluxes.add(node, &self.input);
        }
        let (step, mass_outflow) = (N::R::given(self.step), node.assembled(MASS_OUTFLOW));
        let advanced = Prognostics {
            wind: base.wind.advanced(step, ACCELERATION.assembled(node)),
            dp: base.dp - mass_outflow.times(step),
            theta_dp: base.theta_dp - node.assembled(HEAT_OUTFLOW).times(step),
        };
        self.output.store(node, self.fields.walls, advanced);
        if let Some(field) = self.mass_outflow {
            node.store(field, mass_outflow);
        }
    }
}

impl Tendency {
    /// The energy gradient ∇(K + Φ) plus the pressure force cp θ ∇Π. The variants move terms between the two.
    #[inline(always)]
    fn gradient_forces<E: Element>(
        &self,
        e: Operators<E>,
        wind: Held<EastNorth, E::R>,
        theta: Plane<E::R>,
    ) -> Held<Covariant, E::R> {
        let (exner, geopotential) = (e.load(self.fields.exner), e.field(self.fields.geopotential));
        let kinetic_energy = 0.5 * wind.dot(wind);
        let mut energy = e.hold(kinetic_energy + geopotential);
        let mut cp_theta = e.hold(CP * theta);
        if self.theta_form == ThetaForm::Split {
            // cp θ ∇Π = (cp/2)(θ∇Π + ∇(θΠ) − Π∇θ); the last term follows below.
            cp_theta = e.hold(0.5 * cp_theta);
            energy = e.hold(energy + cp_theta * exner);
        }
        if self.pgrad_correction {
            // cp T₀ (∇ ln Π − ∇Π/Π), which is zero but for truncation error, and cancels most of it.
            energy = e.hold(energy + e.hold(CP * T0 * exner.ln()));
            cp_theta = e.hold(cp_theta - e.hold(CP * T0 * exner.recip()));
        }
        let energy_gradient = e.grad(energy);
        let pressure_force = cp_theta * e.grad(exner);
        let forces = (energy_gradient + pressure_force).held(*e);
        match self.theta_form {
            ThetaForm::Split => (forces - 0.5 * CP * exner * e.grad(theta)).held(*e),
            _ => forces,
        }
    }
}

impl Base {
    #[inline(always)]
    fn load<N: Node>(&self, node: N) -> Prognostics<N::R> {
        match self {
            Self::Plain(state) => state.load(node),
            Self::Extrapolated { start, first_stage } => {
                let (y0, y1) = (start.load(node), first_stage.load(node));
                y1.advanced(N::R::lit(0.25), y1.less(y0))
            }
        }
    }
}

impl StepFluxes {
    #[inline(always)]
    fn add<N: Node>(&self, node: N, last: &State) {
        let start_dp = node.load(self.start.dp);
        let mut flux = last.wind.load(node) * (node.load(last.dp) * Given(1.0 - self.start_weight));
        if self.start_weight != 0.0 {
            flux = flux.advanced(start_dp * Given(self.start_weight), self.start.wind.load(node));
        }
        self.means.add_flux(node, self.weight, flux, start_dp);
    }
}
