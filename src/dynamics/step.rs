//! One dynamics step: inviscid flow and then its dissipation, or a wind that comes from formulas.

use super::action::Action::{Observe, Run};
use super::action::{Action, Moment};
use super::dycore::Dycore;
use super::hybrid::Hybrid;
use super::prescribed::{self, Flow};
use super::reference::Reference;
use super::{hyperviscosity, runge_kutta, sponge};
use crate::backend::{Device, Program};

pub struct DynamicsSteps {
    /// The step that opens a tracer interval, and the others if there are any.
    steps: Vec<Vec<Action>>,
    reference: Option<Reference>,
}

impl DynamicsSteps {
    /// `flow` is that of a run with prescribed wind.
    pub fn declare(program: &mut Program, core: &Dycore, flow: Option<Flow>) -> Self {
        let opens_interval = [true, false].into_iter().take(core.parameters.clock.qsplit);
        if let Some(flow) = flow {
            let steps =
                opens_interval.map(|first| prescribed::declare(program, core, &flow, first)).collect();
            return Self { steps, reference: None };
        }
        let reference = Reference::declare(program, core);
        let step = |first| {
            let mut actions = runge_kutta::declare(program, core, first);
            actions.push(Observe(Moment::BeforeDissipation));
            actions.extend(hyperviscosity::declare(program, core, reference, first).into_iter().map(Run));
            actions.extend(sponge::declare(program, core).into_iter().map(Run));
            actions.push(Observe(Moment::AfterDissipation));
            actions
        };
        Self { steps: opens_interval.map(step).collect(), reference }
    }

    /// The actions of this step of a tracer interval, counted from 0.
    pub fn actions(&self, substep: usize) -> &[Action] {
        &self.steps[substep.min(1)]
    }

    /// Uploads what follows from the ground. Collective.
    pub fn settle(&self, device: &mut Device, levels: &Hybrid, surface_geopotential: &[f64]) {
        if let Some(reference) = &self.reference {
            reference.upload(device, levels, surface_geopotential);
        }
    }
}
