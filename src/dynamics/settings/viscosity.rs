//! The viscosities and their substeps in plain numbers, once the mesh is known.

use serde::{Deserialize, Serialize};

use super::dissipation::{DissipationRequest, ReferenceProfile, SpongeSettings, Subcycles};
use super::time::Clock;
use crate::config::limits::SUBSTEPS;

/// What a mesh says about hyperviscosity of the form that [`DissipationRequest::scaling`] selects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshFit {
    /// A viscosity that suits the mesh.
    pub nu: f64,
    /// The largest product of viscosity and substep that is safely stable.
    pub stable_nu_dt: f64,
}

/// Viscosities are in m⁴/s, or in 1/s if `scaling` is positive. None is negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dissipation {
    /// Whether hyperviscosity acts on wind, thickness and temperature. The tracers read `nu_p` and
    /// `nu_q` either way.
    pub damps_dynamics: bool,
    pub scaling: f64,
    pub nu: f64,
    pub nu_div: f64,
    pub nu_p: f64,
    /// 0 wherever the tracers are not damped.
    pub nu_q: f64,
    pub subcycles: usize,
    pub tracer_subcycles: usize,
    pub reference: ReferenceProfile,
    /// `hv_theta_thresh`, if `hv_theta_correction` is on.
    pub theta_correction: Option<f64>,
    /// `None` unless the sponge really runs.
    pub sponge: Option<SpongeSettings>,
}

impl DissipationRequest {
    /// Whether [`resolve`](Self::resolve) reads its [`MeshFit`].
    pub fn needs_fit(&self) -> bool {
        self.nu.is_none() || [Some(self.subcycles), self.tracer_subcycles].contains(&Some(Subcycles::Fitted))
    }

    /// The exponent of the sponge's tensor; 0 if there is none.
    pub fn sponge_scaling(&self) -> f64 {
        self.sponge.map_or(0.0, |sponge| sponge.scaling)
    }

    pub fn resolve(&self, clock: &Clock, fit: MeshFit) -> Dissipation {
        let nu = self.nu.unwrap_or(fit.nu);
        // Tracers that cannot subcycle take what one step bears. The thickness takes the same, or a
        // constant tracer would not stay constant.
        let nu_mass = match self.tracer_subcycles {
            None => nu.min(fit.stable_nu_dt / clock.tracer_step()),
            Some(_) => nu,
        };
        let nu_div = self.nu_div.unwrap_or(nu);
        let nu_p = self.nu_p.unwrap_or(nu_mass);
        let nu_q = self.nu_q.unwrap_or(nu_mass);
        let count = |subcycles, fitted_nu_dt: f64| {
            let needed = match subcycles {
                Subcycles::Count(count) => return count,
                Subcycles::ByResolution { ne } => clock.tstep * nu * (ne as u64).pow(4) as f64 / 1.25e23,
                Subcycles::Fitted => fitted_nu_dt / fit.stable_nu_dt,
            };
            (needed.ceil() as usize).clamp(1, SUBSTEPS)
        };
        Dissipation {
            damps_dynamics: self.damps_dynamics,
            scaling: self.scaling,
            nu,
            nu_div,
            nu_p,
            nu_q,
            subcycles: count(self.subcycles, nu.max(nu_div).max(nu_p) * clock.tstep),
            tracer_subcycles: self.tracer_subcycles.map_or(1, |rule| count(rule, nu_q * clock.tracer_step())),
            reference: self.reference,
            theta_correction: self.theta_correction,
            sponge: self.sponge,
        }
    }
}
