//! The longest stable steps, from the largest eigenvalues of the mesh's operators.

use super::metrics::Scalings;
use super::parameters::Parameters;
use super::schemes::Scheme;
use super::settings::{DissipationRequest, Dynamics, MeshFit, Subcycles, Time, Tracers, round_step};
use super::spectrum::Spectrum;
use super::sponge;
use crate::config::limits::SUBSTEPS;
use crate::error::Result;
use crate::mesh::{Geometry, LocalMesh, MeshSource, Planet};
use crate::parallel::Communicator;

/// The speed of the external gravity wave in an atmosphere like the Earth's, m/s.
const GRAVITY_WAVE: f64 = 320.0;
/// A fast jet, m/s.
const JET: f64 = 120.0;
/// A step that Isobar chooses is at most this share of a limit that rests on a guess, such as the wind's.
const MARGIN: f64 = 0.8;
/// The same for the limit of the waves, to 0.93 of which every test case holds.
pub const CLOSE_MARGIN: f64 = 0.9;
/// E3SM's viscosity for a tensor of exponent 3, 3.4e-8 /s, times the Earth's radius, in m/s. An
/// element of half-width h then has a hyperviscosity of this times h³, whatever the domain's size.
const DAMPING_SPEED: f64 = 3.4e-8 * 6.376e6;
/// A tensor viscosity this many times the fitted one was meant for the constant form.
const MISTAKEN_UNITS: f64 = 1e6;
/// The largest wavenumber on square elements of half-width 1.
const SQUARE_WAVENUMBER: f64 = 3.87;

#[derive(Clone, Copy, Debug)]
pub struct Stability {
    /// With lengths in units of `radius`.
    spectrum: Spectrum,
    radius: f64,
    /// The largest Coriolis parameter, 1/s.
    coriolis: f64,
    /// The least width of any element, m.
    width: f64,
}

/// What the choice of a step depends on, besides the mesh.
#[derive(Clone, Copy)]
pub struct StepRequest<'a> {
    pub dynamics: &'a Dynamics,
    pub time: &'a Time,
    pub tracers: &'a Tracers,
    pub dissipation: &'a DissipationRequest,
    /// Whether data or formulas shape the air, whose waves may then be faster than in any test case.
    pub has_own_air: bool,
}

/// A process, and how long its steps may be.
#[derive(Clone, Debug)]
pub struct Limit {
    pub process: &'static str,
    /// The step that the process has to cover, and what a user calls it.
    pub step: f64,
    pub step_name: &'static str,
    /// The substeps into which it cuts that.
    pub substeps: usize,
    /// The longest stable substep.
    pub longest: f64,
    pub remedy: String,
}

impl Limit {
    fn new(
        process: &'static str,
        (step_name, step): (&'static str, f64),
        longest: f64,
        remedy: &str,
    ) -> Self {
        Self { process, step, step_name, substeps: 1, longest, remedy: remedy.into() }
    }

    /// For a process whose substeps `key` counts. More of them are the first remedy, if the key takes enough.
    fn subcycled(self, key: &str, substeps: usize) -> Self {
        let needed = (self.step / (MARGIN * self.longest)).ceil();
        let remedy = match needed <= SUBSTEPS as f64 {
            true => format!("try {key} = {needed}, or {}", self.remedy),
            false => format!("{}, since {key} would have to pass its limit of {SUBSTEPS}", self.remedy),
        };
        Self { substeps, remedy, ..self }
    }

    pub fn substep(&self) -> f64 {
        self.step / self.substeps as f64
    }
}

impl Stability {
    /// `inverse_metric_norm` is the largest 2-norm of D⁻¹. It is all that a fine cubed sphere is judged
    /// by, so a coarser `mesh` may stand in for one. Collective.
    pub fn new(
        source: &MeshSource,
        planet: Planet,
        dissipation: &DissipationRequest,
        mesh: &LocalMesh,
        inverse_metric_norm: f64,
        world: &Communicator,
    ) -> Result<Self> {
        let scalings = Scalings { hyperviscosity: dissipation.scaling, sponge: dissipation.sponge_scaling() };
        let spectrum = match *source {
            MeshSource::CubedSphere { ne, map } if Spectrum::has_fit(ne, map) => {
                Spectrum::of_cubed_sphere(ne, inverse_metric_norm, scalings)
            }
            _ => Spectrum::of(mesh, scalings, world)?,
        };
        let coriolis =
            if mesh.geometry == Geometry::Sphere { 2.0 * planet.omega } else { planet.plane_coriolis };
        Ok(Self {
            spectrum,
            radius: planet.radius,
            coriolis,
            width: 2.0 * planet.radius / inverse_metric_norm,
        })
    }

    /// For a mesh that is not built yet, where the steps do not matter.
    pub fn stand_in(radius: f64) -> Self {
        let spectrum = Spectrum { wavenumber: 1.0, hyperviscosity: 1.0, sponge: 1.0 };
        Self { spectrum, radius, coriolis: 0.0, width: radius }
    }

    /// That of the shortest wave, when it moves at this speed.
    fn frequency(&self, speed: f64) -> f64 {
        speed * self.spectrum.wavenumber / self.radius
    }

    fn longest_dynamics_step(&self, dynamics: &Dynamics) -> f64 {
        Scheme::of(dynamics).reach / libm::hypot(self.frequency(GRAVITY_WAVE), self.coriolis)
    }

    /// The distance that a halo reaches from any point, m.
    pub fn reach(&self, halo: usize) -> f64 {
        halo as f64 * self.width
    }

    /// The three stages of Eulerian transport each take half of its step.
    fn longest_tracer_step(&self, tracers: &Tracers) -> f64 {
        tracers
            .semi_lagrangian
            .map_or(2.0 / self.frequency(JET), |transport| self.reach(transport.halo) / JET)
    }

    /// A dynamics step that is safe for the tracers too. It is shortened for the dissipation, or to keep cycles on the hour,
    /// only as far as [`MARGIN`] of the limit of `tstep_type`.
    pub fn safe_step(
        &self,
        StepRequest { dynamics, time, tracers, dissipation, has_own_air }: StepRequest,
    ) -> f64 {
        let tracer_steps = (tracers.count > 0).then_some(time.qsplit);
        let of_tracers =
            tracer_steps.map_or(f64::INFINITY, |steps| self.longest_tracer_step(tracers) / steps as f64);
        let of_waves = self.longest_dynamics_step(dynamics) * if has_own_air { MARGIN } else { CLOSE_MARGIN };
        let shortest =
            MARGIN * self.longest_dynamics_step(&Dynamics { leapfrog_substeps: None, ..*dynamics });
        let mut wanted = CLOSE_MARGIN * self.longest_damped_step(dissipation, tracer_steps);
        if dynamics.leapfrog_substeps.is_none() {
            wanted = wanted.min(time.longest_as_round_as(shortest));
        }
        of_waves.min(wanted.max(shortest)).min(MARGIN * of_tracers)
    }

    /// The longest dynamics step of the dissipation whose strength and substeps the config fixes. If there are
    /// tracers, their step is of `tracer_steps`.
    fn longest_damped_step(&self, request: &DissipationRequest, tracer_steps: Option<usize>) -> f64 {
        let nu_dt = self.largest_diffusion(self.spectrum.hyperviscosity, 2.0, request.scaling);
        let viscous = |nu: Option<f64>, subcycles| match subcycles {
            Subcycles::Count(count) => count.max(1) as f64 * nu_dt / nu.unwrap_or(0.0),
            _ => f64::INFINITY,
        };
        let of_air = [request.nu, request.nu_div, request.nu_p].map(|nu| viscous(nu, request.subcycles));
        let subcycles = request.tracer_subcycles.unwrap_or(Subcycles::Count(1));
        let of_tracers =
            tracer_steps.map_or(f64::INFINITY, |steps| viscous(request.nu_q, subcycles) / steps as f64);
        let of_sponge = request.sponge.map(|sponge| {
            sponge.subcycles as f64 * self.largest_diffusion(self.spectrum.sponge, 1.0, sponge.scaling)
                / (sponge.nu_top * sponge::STRONGEST)
        });
        of_air.into_iter().filter(|_| request.damps_dynamics).chain(of_sponge).fold(of_tracers, f64::min)
    }

    /// The largest ν·h of a forward step with so many Laplacians. Without a tensor, ν holds metres.
    fn largest_diffusion(&self, eigenvalue: f64, laplacians: f64, scaling: f64) -> f64 {
        2.0 * self.viscosity_unit(laplacians, scaling) / eigenvalue
    }

    fn viscosity_unit(&self, laplacians: f64, scaling: f64) -> f64 {
        if scaling > 0.0 { 1.0 } else { libm::pow(self.radius, 2.0 * laplacians) }
    }

    /// E3SM's hyperviscosity: in every element if the exponent is 3, and otherwise in the finest.
    pub fn fit(&self, scaling: f64) -> MeshFit {
        let half_width = SQUARE_WAVENUMBER / self.spectrum.wavenumber;
        let rate = DAMPING_SPEED / self.radius * libm::pow(half_width, 3.0 - scaling);
        MeshFit {
            nu: rate * self.viscosity_unit(2.0, scaling),
            stable_nu_dt: MARGIN * self.largest_diffusion(self.spectrum.hyperviscosity, 2.0, scaling),
        }
    }

    /// The limits of the processes that this run has.
    pub fn limits(&self, parameters: &Parameters, request: StepRequest) -> Vec<Limit> {
        let Parameters { clock, dynamics, dissipation, levels, tracers, .. } = parameters;
        let nu_dt = self.largest_diffusion(self.spectrum.hyperviscosity, 2.0, dissipation.scaling);
        let (step, tracer_step) = (("step", clock.tstep), ("tracer step", clock.tracer_step()));
        let safe_step = self.safe_step(request);
        let shorter = format!("try tstep = {}", round_step(safe_step, clock.steps_per_cycle()));
        let mut limits = Vec::new();
        if !dynamics.prescribed_wind {
            let longest = self.longest_dynamics_step(dynamics);
            limits.push(Limit::new("gravity waves", step, longest, &shorter));
        }
        if dissipation.damps_dynamics {
            let nu = dissipation.nu.max(dissipation.nu_div).max(dissipation.nu_p);
            let mut limit = Limit::new("hyperviscosity", step, nu_dt / nu, "lower the viscosity")
                .subcycled("hypervis_subcycle", dissipation.subcycles);
            let usual = self.fit(dissipation.scaling).nu;
            if dissipation.scaling > 0.0 && nu > MISTAKEN_UNITS * usual {
                limit.remedy +=
                    &format!("; with hypervis_scaling, nu is in 1/s, and about {usual:.1e} is usual");
            }
            limits.push(limit);
        }
        if let Some(sponge) = &dissipation.sponge {
            let nu = sponge.nu_top * sponge::strength(sponge, levels, 0);
            if nu > 0.0 {
                let longest = self.largest_diffusion(self.spectrum.sponge, 1.0, sponge.scaling) / nu;
                let limit = Limit::new("the sponge", step, longest, "lower nu_top");
                limits.push(limit.subcycled("hypervis_subcycle_tom", sponge.subcycles));
            }
        }
        if tracers.count > 0 && tracers.semi_lagrangian.is_none() {
            let remedy = if clock.qsplit > 1 { format!("{shorter}, or lower qsplit") } else { shorter };
            limits.push(Limit::new(
                "tracer advection at 120 m/s",
                tracer_step,
                self.longest_tracer_step(tracers),
                &remedy,
            ));
        }
        let damped = tracers.semi_lagrangian.map_or(tracers.count, |transport| transport.damped_tracers);
        if damped > 0 && dissipation.nu_q > 0.0 && dissipation.tracer_subcycles > 0 {
            let longest = nu_dt / dissipation.nu_q;
            let limit = |remedy| Limit::new("tracer hyperviscosity", tracer_step, longest, remedy);
            limits.push(match tracers.are_damped_in_stage() {
                true => limit("lower nu_q or shorten tstep"),
                false => limit("lower nu_q").subcycled("hypervis_subcycle_q", dissipation.tracer_subcycles),
            });
        }
        limits
    }
}
