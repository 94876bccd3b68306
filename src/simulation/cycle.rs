//! The model's processes, in the order in which a cycle runs them.

use crate::backend::{Device, Launch, Program};
use crate::cases::InitialState;
use crate::dynamics::Action::{Balance, HandOver, Observe, Run, RunAtRelease, RunForOmega, SetTime};
use crate::dynamics::settings::{Clock, ForcingInterval};
use crate::dynamics::{Action, Dycore, DynamicsSteps, Flow, Moment, Parameters, TimedTable, remap};
use crate::fields::Derived;
use crate::physics::{Forcing, PhysicsSettings};
use crate::transport::eulerian;
use crate::transport::parcels::{ParcelSettings, Parcels};
use crate::transport::semi_lagrangian::TracerStep;

/// From one vertical remap of the tracers to the next.
pub struct Cycle {
    clock: Clock,
    pub forcing: Option<Forcing>,
    is_forced_each_step: bool,
    always_needs_omega: bool,
    pub steps: DynamicsSteps,
    transport: Vec<Action>,
    pub semi_lagrangian: Option<TracerStep>,
    pub parcels: Option<Parcels>,
    pub remap: Launch,
    timed_tables: Vec<TimedTable>,
}

impl Cycle {
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        case: &dyn InitialState,
        physics: &PhysicsSettings,
        parcels: Option<&ParcelSettings>,
        derived: &mut Derived,
    ) -> Self {
        let Parameters { clock, dynamics, tracers, .. } = core.parameters;
        let mut timed_tables = Vec::new();
        let flow = dynamics.prescribed_wind.then(|| {
            let vertical_outflow = program.field("prescribed vertical outflow");
            let (imposition, tables) =
                case.flow().map(|flow| flow.declare(program, core, vertical_outflow)).unzip();
            timed_tables.extend(tables.into_iter().flatten());
            Flow { imposition, vertical_outflow }
        });
        let steps = DynamicsSteps::declare(program, core, flow.clone());
        let parcels = parcels.map(|settings| Parcels::declare(program, core, flow.as_ref(), settings));
        let semi_lagrangian = tracers
            .semi_lagrangian
            .filter(|_| tracers.count > 0)
            .map(|settings| TracerStep::declare(program, core, settings));
        let eulerian =
            core.means.into_iter().flat_map(|means| eulerian::declare(program, core, means)).map(Run);
        let transport = eulerian
            .chain(semi_lagrangian.iter().flat_map(|transport| transport.actions.iter().copied()))
            .collect();
        let remap = remap::declare(program, core);
        let forcing = Forcing::declare(program, core, physics, derived);
        let mut physics = forcing.iter().flat_map(|forcing| &forcing.begin_cycle);
        let always_needs_omega = physics.any(|&launch| program.reads(launch, core.fields.omega));
        let is_forced_each_step = dynamics.forcing == ForcingInterval::EachStep;
        let cycle = Self {
            clock,
            forcing,
            is_forced_each_step,
            always_needs_omega,
            steps,
            transport,
            semi_lagrangian,
            parcels,
            remap,
            timed_tables,
        };
        cycle.check_order(program);
        cycle
    }

    /// Calls `visit` with each action and the step of the cycle that it belongs to.
    fn each_action(
        &self,
        intervals: usize,
        substeps: usize,
        with_omega: bool,
        visit: &mut dyn FnMut(usize, Action),
    ) {
        let (split, steps) = (self.clock.split, intervals * substeps);
        let between_remaps = split.unwrap_or(steps);
        let between_shares = if self.is_forced_each_step { 1 } else { between_remaps };
        visit(0, Observe(Moment::Start));
        self.forcing
            .iter()
            .flat_map(|forcing| &forcing.begin_cycle)
            .for_each(|&launch| visit(0, Run(launch)));
        for step in 0..steps {
            let mut visit = |action| visit(step, action);
            let (substep, taken) = (step % substeps, step + 1);
            let share = self
                .forcing
                .as_ref()
                .filter(|_| step.is_multiple_of(between_shares))
                .map(|forcing| forcing.apply);
            let begin =
                self.semi_lagrangian.as_ref().filter(|_| substep == 0).map(|transport| transport.begin);
            // A trajectory starts after the forcing of a whole cycle, but before a share of it.
            let opening =
                if split.is_some() || self.is_forced_each_step { [begin, share] } else { [share, begin] };
            opening.into_iter().flatten().map(Run).for_each(&mut visit);
            if step == 0 {
                visit(Observe(Moment::Forced));
            }
            for &action in self.steps.actions(substep) {
                match action {
                    Observe(_) if step > 0 => {}
                    RunForOmega(_) if !(with_omega && step + substeps >= steps) => {}
                    _ => visit(action),
                }
            }
            if let Some(parcels) = &self.parcels {
                parcels.actions(taken, steps, taken.is_multiple_of(between_remaps)).for_each(&mut visit);
            }
            let transport = self.transport.iter().copied().filter(|_| taken.is_multiple_of(substeps));
            if split.is_none() {
                transport.clone().for_each(&mut visit);
            }
            if taken == steps {
                visit(Observe(Moment::BeforeRemap));
            }
            if taken.is_multiple_of(between_remaps) {
                visit(Run(self.remap));
                let stores = self.semi_lagrangian.iter().flat_map(|transport| &transport.stores);
                stores
                    .filter(|(remaps, _)| remaps * between_remaps == taken)
                    .for_each(|&(_, store)| visit(Run(store)));
            }
            if split.is_some() {
                transport.for_each(&mut visit);
            }
        }
        visit(steps - 1, Observe(Moment::End));
    }

    /// Unless they are split, longer cycles only repeat what two intervals of two steps do. An observer may use the scratch, so each
    /// stretch between two moments must stand alone.
    fn check_order(&self, program: &mut Program) {
        let (intervals, substeps) =
            if self.clock.split.is_some() { (1, self.clock.qsplit) } else { (2, self.clock.qsplit.min(2)) };
        for with_omega in [false, true] {
            let mut stretch = Vec::new();
            self.each_action(intervals, substeps, with_omega, &mut |_, action| match action {
                Run(launch) | RunForOmega(launch) | RunAtRelease(launch) => stretch.push(launch),
                Observe(_) => program.check_order(stretch.drain(..)),
                SetTime { .. } | Balance | HandOver => {}
            });
        }
    }

    /// Advances from `first_step`. ω̄ is updated only `with_omega`, or if the forcing reads it. Collective.
    pub fn advance(
        &self,
        device: &mut Device,
        first_step: u64,
        with_omega: bool,
        observe: &mut dyn FnMut(Moment, &mut Device),
    ) {
        let (mut begun, with_omega) = (None, with_omega || self.always_needs_omega);
        self.each_action(self.clock.rsplit.max(1), self.clock.qsplit, with_omega, &mut |step, action| {
            let step = first_step + step as u64;
            if begun.replace(step) != Some(step) {
                device.begin_step(step);
            }
            match action {
                Run(launch) | RunForOmega(launch) => device.run(launch),
                RunAtRelease(launch) => self
                    .parcels
                    .iter()
                    .filter(|parcels| parcels.release_step == step)
                    .for_each(|_| device.run(launch)),
                HandOver => self.parcels.iter().for_each(|parcels| parcels.lodging.hand_over(device)),
                SetTime { steps_left } => {
                    let time = (step + 1) as f64 * self.clock.tstep - steps_left * self.clock.tstep;
                    self.timed_tables.iter().for_each(|table| table.set(device, time));
                }
                Balance => self.semi_lagrangian.iter().for_each(|transport| transport.fixer.balance(device)),
                Observe(moment) => device.aside(|device| observe(moment, device)),
            }
        });
        device.end_steps();
    }
}
