//! Turns a kernel's alarm or a device's failure into one message for all ranks.

use super::Simulation;
use super::wording::place_of;
use crate::backend::Alarm;
use crate::dynamics::BlowUp;
use crate::error::{Error, Result};

/// What went wrong on one rank. The earliest is reported, so that the message does not depend on
/// the layout.
pub struct Trouble {
    step: u64,
    alarm: Option<Alarm>,
    error: Error,
}

impl Trouble {
    pub fn new(step: u64, error: Error) -> Self {
        Self { step, alarm: None, error }
    }
}

impl Simulation {
    /// Waits for this rank's device, and tells what has gone wrong since the last call. Not collective.
    pub fn trouble(&mut self) -> Option<Trouble> {
        let outcome = self.device.check();
        self.trouble_by(self.step, outcome)
    }

    /// What a device's outcome at the end of a step means.
    pub fn trouble_by(&self, step: u64, outcome: Result<Option<Alarm>>) -> Option<Trouble> {
        match self.lost_data.clone().map_or(outcome, Err) {
            Ok(alarm) => {
                alarm.map(|alarm| Trouble { step, alarm: Some(alarm), error: self.describe(step, alarm) })
            }
            Err(error) => Some(Trouble::new(step, error)),
        }
    }

    /// Gives every rank the earliest trouble of any rank.
    pub fn agree_on(&self, trouble: Option<Trouble>) -> Result<()> {
        self.ranks.agree_on_first(trouble.map(|Trouble { step, alarm, error }| match alarm {
            Some(Alarm { code, node_id, level }) => ([step, code.into(), node_id, level as u64], error),
            None => ([step, 0, 0, 0], error),
        }))
    }

    /// Waits for every rank's device, and fails if anything has gone wrong since the last check.
    pub fn check_health(&mut self) -> Result<()> {
        let trouble = self.trouble();
        self.agree_on(trouble)
    }

    fn describe(&self, step: u64, Alarm { code, node_id, level }: Alarm) -> Error {
        if code == BlowUp::PARCEL {
            return Error::run(format!(
                "the run stopped by step {step} ({}): parcel {node_id} crossed more rings of elements in one step than \
                 parcel_halo allows; raise that, or shorten tstep if the wind is blowing up",
                self.time_at(step)
            ));
        }
        let mesh = &self.mesh;
        let node = &mesh.nodes[mesh.nodes.partition_point(|node| node.id < node_id)];
        let place = format!("level {}, {}", level + 1, place_of(node, mesh, self.settings.planet.radius));
        if let Some(formula) = BlowUp::formula(code) {
            let cause = format!(
                "{} is not finite at {place}",
                self.model.derived.sources.formulas.list[formula].quoted()
            );
            return match step {
                0 => Error::input(cause),
                _ => Error::run(format!("the run stopped by step {step} ({}): {cause}", self.time_at(step))),
            };
        }
        let (event, remedy) = match code {
            BlowUp::BEYOND_HALO => (
                "stopped",
                "raise semi_lagrange_halo, or semi_lagrange_nearest_point_lev to move such points to the rim",
            ),
            BlowUp::TRACER.. => (
                "blew up",
                "try a shorter tstep, a lower nu_q or more hypervis_subcycle_q, which `isobar check` sets against their limits",
            ),
            _ => (
                "blew up",
                "try a shorter tstep or more hypervis_subcycle, which `isobar check` sets against their limits",
            ),
        };
        let clock = self.model.clock();
        let forcing = match self.settings.formulas.force() && code != BlowUp::BEYOND_HALO {
            true => format!(
                "; or a forcing formula may be too strong: it is per second, and is held for a cycle of {} s",
                clock.tstep * clock.steps_per_cycle() as f64
            ),
            false => String::new(),
        };
        Error::run(format!(
            "the run {event} by step {step} ({}): {} at {place}; {remedy}{forcing}",
            self.time_at(step),
            BlowUp::describe(code)
        ))
    }
}
