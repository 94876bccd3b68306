//! The model's processes, and the order in which a cycle runs them.

use super::forcing::Forcing;
use super::hydrostatics::Hydrostatics;
use super::means::Means;
use super::metrics::Metrics;
use super::prescribed::PrescribedStep;
use super::reference::Reference;
use super::runge_kutta::{RungeKutta, StageScratch};
use super::settings::ForcingInterval;
use super::state::Fields;
use super::vertical::Coordinate;
use super::{Context, Derived, Driver, Parameters, Physics, hyperviscosity, remap, sponge, tracers};
use crate::backend::{Device, Launch, Program};
use crate::fields::Variable;
use crate::mesh::LocalMesh;

/// The points of a cycle at which an observer may look at the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// After the forcing, or after its first share.
    Forced,
    /// Around the dissipation of the cycle's first dynamics step.
    BeforeDissipation,
    AfterDissipation,
    BeforeRemap,
    End,
}

/// It may diagnose Π and Φ and use the work fields, none of which are live at these moments.
pub type Observer<'a> = &'a mut dyn FnMut(Moment, &mut Device);

enum DynamicsStep {
    Computed { runge_kutta: RungeKutta, hyperviscosity: Vec<Launch>, sponge: Vec<Launch> },
    Prescribed(PrescribedStep),
}

pub struct Model {
    pub parameters: Parameters,
    pub fields: Fields,
    pub coordinate: Coordinate,
    pub derived: Derived,
    metrics: Metrics,
    reference: Option<Reference>,
    forcing: Option<Forcing>,
    /// The step that opens a tracer interval, and the others if there are any.
    steps: Vec<DynamicsStep>,
    transport: Vec<Launch>,
    remap: Launch,
}

impl Model {
    /// `outputs` are the variables that [`Derived`] must offer.
    pub fn declare(
        program: &mut Program,
        parameters: Parameters,
        driver: &dyn Driver,
        outputs: &[Variable],
    ) -> Self {
        let fields = Fields::declare(program, parameters.has_walls);
        let coordinate = Coordinate::declare(program, &parameters.levels);
        let diagnose = Hydrostatics { state: fields.state, fields, coordinate, floors: None, diagnose: true };
        let context = &Context {
            parameters: &parameters,
            fields,
            coordinate,
            metrics: Metrics::declare(program, &parameters),
            means: Means::declare(program, &parameters),
            diagnose: program.column("hydrostatics", diagnose),
        };
        let reference = Reference::declare(program, context);
        let opens_interval = [true, false].into_iter().take(parameters.clock.qsplit);
        let steps = if parameters.dynamics.prescribed_wind {
            PrescribedStep::declare(program, context, driver, opens_interval)
                .map(DynamicsStep::Prescribed)
                .collect()
        } else {
            let scratch = StageScratch::declare(program, parameters.clock.rsplit == 0);
            let step = |first| DynamicsStep::Computed {
                runge_kutta: RungeKutta::declare(program, context, scratch, first),
                hyperviscosity: hyperviscosity::declare(program, context, reference, first),
                sponge: sponge::declare(program, context),
            };
            opens_interval.map(step).collect()
        };
        let transport = context.means.map_or(Vec::new(), |means| tracers::declare(program, context, means));
        let remap = remap::declare(program, context);
        let derived = Derived::declare(program, context, outputs);
        let forcing = Forcing::declare(program, context, driver, &derived);
        let metrics = context.metrics;
        Self { parameters, fields, coordinate, derived, metrics, reference, forcing, steps, transport, remap }
    }

    /// Uploads what never changes. Collective.
    pub fn settle(&self, device: &mut Device, mesh: &LocalMesh, surface_geopotential: &[f64]) {
        self.metrics.upload(device, mesh, &self.parameters);
        device.write_surface(self.fields.surface_geopotential, |node| surface_geopotential[node]);
        if let Some(reference) = &self.reference {
            reference.upload(device, &self.parameters.levels, surface_geopotential);
        }
    }

    /// The tendencies of the last cycle's forcing, if the run is forced.
    pub fn physics(&self) -> Option<&Physics> {
        self.forcing.as_ref().map(|forcing| &forcing.physics)
    }

    /// Advances from `step` to the next vertical remap. ω̄ is updated only `with_omega`. Collective.
    pub fn advance_cycle(&self, device: &mut Device, step: u64, with_omega: bool, observe: Observer) {
        let clock = &self.parameters.clock;
        let intervals = clock.rsplit.max(1);
        let forced_each_step = self.parameters.dynamics.forcing == ForcingInterval::EachStep;

        let observe: Observer = &mut |moment, device| device.aside(|device| observe(moment, device));

        device.begin_step(step);
        observe(Moment::Start, device);
        if let Some(forcing) = &self.forcing {
            forcing.begin_cycle(device);
        }
        observe(Moment::Forced, device);
        for interval in 0..intervals {
            for substep in 0..clock.qsplit {
                let index = interval * clock.qsplit + substep;
                if index > 0 {
                    device.begin_step(step + index as u64);
                    if let Some(forcing) = self.forcing.as_ref().filter(|_| forced_each_step) {
                        forcing.apply_share(device);
                    }
                }
                let end_time = (step + index as u64 + 1) as f64 * clock.tstep;
                let observe: Observer = if index == 0 { observe } else { &mut |_, _| () };
                self.steps[substep.min(1)].advance(
                    device,
                    end_time,
                    with_omega && interval + 1 == intervals,
                    observe,
                );
            }
            device.run_all(&self.transport);
        }
        observe(Moment::BeforeRemap, device);
        device.run(self.remap);
        observe(Moment::End, device);
        device.end_steps();
    }
}

impl DynamicsStep {
    fn advance(&self, device: &mut Device, end_time: f64, with_omega: bool, observe: Observer) {
        match self {
            Self::Prescribed(step) => step.advance(device, end_time),
            Self::Computed { runge_kutta, hyperviscosity, sponge } => {
                runge_kutta.advance(device, with_omega);
                observe(Moment::BeforeDissipation, device);
                device.run_all(hyperviscosity);
                device.run_all(sponge);
                observe(Moment::AfterDissipation, device);
            }
        }
    }
}
