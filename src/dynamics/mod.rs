//! The hydrostatic model: its state, its operators and its time step.

mod action;
mod blow_up;
mod continuity;
mod dycore;
mod gradient;
mod hybrid;
mod hydrostatics;
mod hyperviscosity;
mod laplacian;
mod means;
mod metrics;
mod omega;
mod operators;
mod parameters;
mod prescribed;
mod reference;
pub mod remap;
mod runge_kutta;
mod schemes;
pub mod settings;
mod spectrum;
mod sponge;
pub mod stability;
mod state;
mod step;
mod tendency;
#[cfg(test)]
mod tests;
pub mod thermodynamics;
mod vectors;
mod vertical;
mod vertical_advection;
mod walls;
mod wind;

pub use action::{Action, Moment, TimedTable};
pub use blow_up::BlowUp;
pub use dycore::Dycore;
pub use gradient::Gradient;
pub use hybrid::Hybrid;
pub use means::{Means, Weight};
pub use metrics::{CartesianBasis, Diffusion, Diffusivity, Metrics, Scalings, coriolis_parameter};
pub use operators::{Operators, divergence};
pub use parameters::Parameters;
pub use prescribed::{Flow, Imposition};
pub use settings::{
    Clock, Dissipation, DissipationRequest, Duration, Dynamics, FORCINGS, ForcingInterval, LIMITERS, Levels,
    Limiter, MeshFit, REFERENCE_PROFILES, REMAP_METHODS, Remap, RemapMethod, Subcycles, THETA_FORMS,
    TIME_SCHEMES, TRANSPORTS, Time, Tracers, read_dissipation, read_dynamics, read_levels, read_remap,
    read_tracers,
};
pub use spectrum::Spectrum;
pub use sponge::strength as sponge_strength;
pub use state::{Fields, State};
pub use step::DynamicsSteps;
pub use vectors::{VectorField, VectorPart};
pub use vertical::{Coordinate, column_total, last_above, midpoint_pressure, sum_downward, vertical_fluxes};
pub use walls::Walls;
pub use wind::Wind;
