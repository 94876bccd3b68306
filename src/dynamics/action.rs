//! The model's work as lists, which the checker can follow and a backend can replay.

use crate::backend::{Device, Launch};
use crate::kernel::Table;

/// The points of a cycle at which the state may be looked at. No scratch is in use then.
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

impl Moment {
    pub const ALL: [Self; 6] = [
        Self::Start,
        Self::Forced,
        Self::BeforeDissipation,
        Self::AfterDissipation,
        Self::BeforeRemap,
        Self::End,
    ];
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Run(Launch),
    /// A launch that only ω̄ needs.
    RunForOmega(Launch),
    /// One that runs only in the parcels' first step.
    RunAtRelease(Launch),
    /// Sets every [`TimedTable`] to the time that lies so many steps before the end of this one.
    SetTime {
        steps_left: f64,
    },
    /// The ranks agree on the global sums of the tracers' mass fixer.
    Balance,
    /// Parcels that have left a rank's safe zone go to other ranks.
    HandOver,
    Observe(Moment),
}

/// A table that holds a profile times a function of the seconds since the very start.
pub struct TimedTable {
    pub table: Table,
    pub profile: Vec<f64>,
    pub of_time: fn(f64) -> f64,
}

impl TimedTable {
    pub fn set(&self, device: &mut Device, time: f64) {
        let factor = (self.of_time)(time);
        device.write_table(self.table, |k| self.profile[k] * factor);
    }
}
