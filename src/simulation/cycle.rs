//! The model's processes, in the order in which a cycle runs them.

use crate::backend::{Device, Launch, Program};
use crate::cases::InitialState;
use crate::dynamics::Action::{Observe, Run, RunForOmega, SetTime};
use crate::dynamics::settings::{Clock, ForcingInterval};
use crate::dynamics::{Action, Dycore, DynamicsSteps, Flow, Moment, Parameters, TimedTable, remap};
use crate::fields::Derived;
use crate::physics::{Forcing, PhysicsSettings};
use crate::transport::eulerian;

/// From one vertical remap to the next.
pub struct Cycle {
    clock: Clock,
    pub forcing: Option<Forcing>,
    is_forced_each_step: bool,
    pub steps: DynamicsSteps,
    transport: Vec<Launch>,
    pub remap: Launch,
    timed_tables: Vec<TimedTable>,
}

impl Cycle {
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        case: &dyn InitialState,
        physics: &PhysicsSettings,
        derived: &mut Derived,
    ) -> Self {
        let Parameters { clock, dynamics, .. } = core.parameters;
        let mut timed_tables = Vec::new();
        let flow = dynamics.prescribed_wind.then(|| {
            let vertical_outflow = program.field("prescribed vertical outflow");
            let (impose, tables) =
                case.flow().map(|flow| flow.declare(program, core.fields.state, vertical_outflow)).unzip();
            timed_tables.extend(tables.into_iter().flatten());
            Flow { impose, vertical_outflow }
        });
        let steps = DynamicsSteps::declare(program, core, flow);
        let transport = core.means.map_or(Vec::new(), |means| eulerian::declare(program, core, means));
        let remap = remap::declare(program, core);
        let mut forcing = Forcing::declare(program, core, physics, derived);
        timed_tables.extend(forcing.as_mut().and_then(|forcing| forcing.time.take()));
        let is_forced_each_step = dynamics.forcing == ForcingInterval::EachStep;
        let cycle = Self { clock, forcing, is_forced_each_step, steps, transport, remap, timed_tables };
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
        visit(0, Observe(Moment::Start));
        if let Some(forcing) = &self.forcing {
            forcing.begin_cycle.iter().for_each(|&action| visit(0, action));
            visit(0, Run(forcing.apply));
        }
        visit(0, Observe(Moment::Forced));
        let last = intervals * substeps - 1;
        for step in 0..=last {
            if let Some(forcing) = self.forcing.as_ref().filter(|_| self.is_forced_each_step && step > 0) {
                visit(step, Run(forcing.apply));
            }
            for &action in self.steps.actions(step % substeps) {
                match action {
                    Observe(_) if step > 0 => {}
                    RunForOmega(_) if !(with_omega && step + substeps > last) => {}
                    _ => visit(step, action),
                }
            }
            if (step + 1).is_multiple_of(substeps) {
                self.transport.iter().for_each(|&launch| visit(step, Run(launch)));
            }
        }
        [Observe(Moment::BeforeRemap), Run(self.remap), Observe(Moment::End)]
            .into_iter()
            .for_each(|action| visit(last, action));
    }

    /// Longer cycles only repeat what two intervals of two steps do. An observer may use the scratch, so each
    /// stretch between two moments must stand alone.
    fn check_order(&self, program: &mut Program) {
        for with_omega in [false, true] {
            let mut stretch = Vec::new();
            self.each_action(2, self.clock.qsplit.min(2), with_omega, &mut |_, action| match action {
                Run(launch) | RunForOmega(launch) => stretch.push(launch),
                Observe(_) => program.check_order(stretch.drain(..)),
                SetTime { .. } => {}
            });
        }
    }

    /// Advances from `first_step`. ω̄ is updated only `with_omega`. Collective.
    pub fn advance(
        &self,
        device: &mut Device,
        first_step: u64,
        with_omega: bool,
        observe: &mut dyn FnMut(Moment, &mut Device),
    ) {
        let mut begun = None;
        self.each_action(self.clock.rsplit.max(1), self.clock.qsplit, with_omega, &mut |step, action| {
            let step = first_step + step as u64;
            if begun.replace(step) != Some(step) {
                device.begin_step(step);
            }
            match action {
                Run(launch) | RunForOmega(launch) => device.run(launch),
                SetTime { steps_left } => {
                    let time = (step + 1) as f64 * self.clock.tstep - steps_left * self.clock.tstep;
                    self.timed_tables.iter().for_each(|table| table.set(device, time));
                }
                Observe(moment) => device.aside(|device| observe(moment, device)),
            }
        });
        device.end_steps();
    }
}
