//! The hydrostatic model: its state, its operators and its time step.

mod blow_up;
mod continuity;
mod derived;
mod forcing;
mod hybrid;
mod hydrostatics;
mod hyperviscosity;
mod means;
mod metrics;
mod model;
mod omega;
mod operators;
mod prescribed;
mod reference;
mod remap;
mod runge_kutta;
pub mod settings;
mod sponge;
pub mod stability;
mod state;
mod tendency;
#[cfg(test)]
mod tests;
pub mod thermodynamics;
mod tracers;
mod vertical;
mod vertical_advection;
mod walls;

use crate::backend::{Launch, Program};
use crate::mesh::Planet;
pub use blow_up::BlowUp;
pub use derived::Derived;
pub use forcing::{Forcing, Physics};
pub use hybrid::Hybrid;
use means::Means;
use metrics::Metrics;
pub use model::{Model, Moment};
pub use prescribed::{Flow, FlowTarget};
pub use settings::{
    Clock, Dissipation, DissipationRequest, Duration, Dynamics, FORCINGS, ForcingInterval, LIMITERS, Levels,
    Limiter, MeshFit, REFERENCE_PROFILES, REMAP_METHODS, ReferenceProfile, Remap, RemapMethod, Subcycles,
    THETA_FORMS, TIME_SCHEMES, ThetaForm, Time, TimeScheme, Tracers, read_dissipation, read_dynamics,
    read_levels, read_remap, read_time, read_tracers,
};
pub use sponge::strength as sponge_strength;
pub use state::{Fields, State};
pub use vertical::Coordinate;

/// All the numbers and options that the model runs with.
#[derive(Clone, Debug)]
pub struct Parameters {
    pub levels: Hybrid,
    pub planet: Planet,
    pub clock: Clock,
    pub dynamics: Dynamics,
    pub dissipation: Dissipation,
    pub tracers: Tracers,
    pub remap: Remap,
    pub planar: bool,
    pub has_walls: bool,
}

/// How a test case drives the model. By default it does not.
pub trait Driver {
    /// Whether [`declare_physics`](Self::declare_physics) gives any kernel.
    fn has_physics(&self) -> bool {
        false
    }

    /// Kernels that write the tendencies of `physics`. Those never written stay zero.
    fn declare_physics(&self, _program: &mut Program, _physics: &Physics) -> Vec<Launch> {
        Vec::new()
    }

    /// The flow of a run with prescribed wind. Without one, the initial state is kept.
    fn declare_flow(&self, _program: &mut Program, _target: FlowTarget) -> Option<Box<dyn Flow>> {
        None
    }
}

/// What each process of the model is declared from.
#[derive(Clone, Copy)]
struct Context<'a> {
    parameters: &'a Parameters,
    fields: Fields,
    coordinate: Coordinate,
    metrics: Metrics,
    /// `None` without tracers.
    means: Option<Means>,
    /// Diagnoses Π and Φ of the state.
    diagnose: Launch,
}
