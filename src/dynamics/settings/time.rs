//! The time step and the length of the run.

use serde::{Deserialize, Serialize};

use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader};
use crate::numerics::constants::SECONDS_IN_DAY;

keys! {
    Control, Result;

    /// The dynamics step. Unset, or `auto`, takes a stable one from the mesh.
    tstep: Positive, "", "s";
    /// Dynamics steps in a tracer step.
    qsplit: Integer(-1, SUBSTEPS), "1", "";
    /// Tracer steps between vertical remaps. 0 selects Eulerian levels.
    rsplit: Integer(-1, SUBSTEPS), "0", "";
    /// The tracer step. With `dt_remap_factor` it replaces `qsplit` and `rsplit`.
    dt_tracer_factor: Integer(-1, SUBSTEPS), "-1", "steps";
    /// The interval between remaps, a multiple of `dt_tracer_factor`; with semi-Lagrangian transport it may be a
    /// divisor too. 0 selects Eulerian levels.
    dt_remap_factor: Integer(-1, SUBSTEPS), "-1", "steps";
}

keys! {
    Control, Files;

    /// The length of the run, rounded up to whole cycles.
    nmax: Integer(-1, HUGE), "12", "steps";
    /// If above 0, the length of the run in place of `nmax`.
    ndays: Integer(-1, HUGE), "0", "days";
}

/// From this many seconds on, a chosen cycle need divide only six hours.
const LONG_CYCLE: f64 = 1350.0;

/// A stretch of model time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Duration {
    /// Dynamics steps.
    Steps(u64),
    Seconds(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Time {
    /// The dynamics step in seconds, or `None` to take a stable one from the mesh.
    pub tstep: Option<f64>,
    /// That of the run which this one continues, if that is known. It holds where the mesh allows as long a one.
    pub earlier_step: Option<f64>,
    /// From the very start, also in a continued run.
    pub length: Duration,
    /// Dynamics steps in a tracer step.
    pub qsplit: usize,
    /// Tracer steps between vertical remaps; 0 means Eulerian levels.
    pub rsplit: usize,
    /// In the *split cycle* of semi-Lagrangian transport, which is one tracer step long, the steps between remaps of the dynamics.
    pub split: Option<usize>,
}

impl Time {
    pub fn steps_per_cycle(&self) -> u64 {
        (self.qsplit * self.rsplit.max(1)) as u64
    }

    /// The longest step whose cycle, once rounded, is sure to divide an hour, if this one's is.
    pub fn longest_as_round_as(&self, step: f64) -> f64 {
        let cycle = self.steps_per_cycle() as f64;
        if step * cycle < LONG_CYCLE { (LONG_CYCLE - 1.0) / cycle } else { f64::INFINITY }
    }

    /// Settles the time step. If the config has none, it is at most `stable_step` seconds, rounded
    /// down so that cycles end on round times.
    pub fn clock(&self, stable_step: f64) -> Clock {
        let cycle = self.steps_per_cycle();
        let tstep = self.tstep.unwrap_or_else(|| {
            round_step(stable_step, cycle).min(self.earlier_step.unwrap_or(f64::INFINITY))
        });
        let clock =
            Clock { tstep, qsplit: self.qsplit, rsplit: self.rsplit, split: self.split, total_steps: 0 };
        Clock { total_steps: clock.steps_in(self.length).div_ceil(cycle).saturating_mul(cycle), ..clock }
    }
}

/// A step of at most `stable_step` seconds, with which cycles of so many steps end on round times.
pub fn round_step(stable_step: f64, cycle: u64) -> f64 {
    round_interval(stable_step * cycle as f64) / cycle as f64
}

/// The longest interval within `limit` seconds that divides an hour, or six hours where the
/// divisors of an hour lie too far apart.
fn round_interval(limit: f64) -> f64 {
    if limit < 1.0 {
        return 1.0 / (1.0 / limit).ceil();
    }
    let period: u32 = if limit < LONG_CYCLE { 3600 } else { 6 * 3600 };
    (1..=period.min(limit as u32)).rfind(|&seconds| period.is_multiple_of(seconds)).map_or(1.0, f64::from)
}

/// [`Time`] in plain numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// The dynamics step, s.
    pub tstep: f64,
    pub qsplit: usize,
    pub rsplit: usize,
    pub split: Option<usize>,
    /// The step at which the run ends: a whole number of cycles.
    pub total_steps: u64,
}

impl Clock {
    pub fn steps_per_cycle(&self) -> u64 {
        (self.qsplit * self.rsplit.max(1)) as u64
    }

    /// Seconds.
    pub fn tracer_step(&self) -> f64 {
        self.qsplit as f64 * self.tstep
    }

    /// Seconds.
    pub fn cycle_length(&self) -> f64 {
        self.rsplit.max(1) as f64 * self.tracer_step()
    }

    /// The steps between those multiples of `every` that end a cycle: the least common multiple.
    pub fn spacing(&self, every: u64) -> u64 {
        let (mut divisor, mut rest) = (self.steps_per_cycle(), every);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (every / divisor).saturating_mul(self.steps_per_cycle())
    }

    /// Whole steps, by truncation. A quotient that is whole but for rounding counts as whole.
    pub fn steps_in(&self, duration: Duration) -> u64 {
        match duration {
            Duration::Steps(steps) => steps,
            Duration::Seconds(seconds) => (seconds as f64 / self.tstep * (1.0 + 4.0 * f64::EPSILON)) as u64,
        }
    }
}

pub(super) fn read_time(reader: &mut Reader, may_split: bool) -> Time {
    let (qsplit, remap) = factors(reader, may_split).unwrap_or_else(|| splits(reader));
    let split = (may_split && remap < qsplit).then_some(remap.max(1));
    Time {
        tstep: reader.optional(Key::tstep),
        earlier_step: None,
        length: length(reader),
        qsplit,
        rsplit: remap.div_ceil(qsplit),
        split,
    }
}

fn length(reader: &mut Reader) -> Duration {
    let days: i64 = reader.get(Key::ndays);
    if days > 0 {
        if reader.given::<i64>(Key::nmax).is_some_and(|steps| steps > 0) {
            reader.notice(format!("nmax has no effect while ndays = {days}; set ndays = 0 to count steps"));
        }
        return Duration::Seconds(days as u64 * SECONDS_IN_DAY);
    }
    let steps: i64 = reader.get(Key::nmax);
    if steps < 0 && !reader.is_faulty(Key::ndays) {
        reader.refuse(Key::nmax, "nmax must not be negative unless ndays gives the length of the run");
    } else if days < 0 && !reader.is_given(Key::nmax) {
        reader.refuse(Key::ndays, "ndays must not be negative unless nmax gives the length of the run");
    }
    Duration::Steps(steps.max(0) as u64)
}

/// The steps in a tracer step and between remaps, from the `dt_*_factor` keys if both are set.
fn factors(reader: &mut Reader, may_split: bool) -> Option<(usize, usize)> {
    let (tracer, remap): (i64, i64) = (reader.get(Key::dt_tracer_factor), reader.get(Key::dt_remap_factor));
    if tracer < 1 || remap < 0 {
        if tracer >= 1 || remap >= 0 {
            reader.notice(
                "dt_tracer_factor and dt_remap_factor have no effect unless both are set, as in HOMME",
            );
        }
        return None;
    }
    if remap % tracer != 0 && !(may_split && tracer % remap == 0) {
        let fault = if may_split { "neither a multiple nor a divisor" } else { "not a multiple" };
        let message = format!("dt_remap_factor = {remap} is {fault} of dt_tracer_factor = {tracer}");
        let other = if !may_split && tracer % remap == 0 { ", or transport_alg = 12" } else { "" };
        reader.refuse(
            Key::dt_remap_factor,
            Complaint::new(message, format!("try dt_tracer_factor = {remap}{other}")),
        );
    }
    for key in [Key::qsplit, Key::rsplit] {
        // −1 only says that the factors hold.
        reader.excuse(key, -1);
    }
    Some((tracer as usize, remap as usize))
}

/// The same from `qsplit` and `rsplit`.
fn splits(reader: &mut Reader) -> (usize, usize) {
    let mut split = |key: &'static Key, least: i64| {
        let value: i64 = reader.get(key);
        if value < least
            && !reader.is_faulty(Key::dt_tracer_factor)
            && !reader.is_faulty(Key::dt_remap_factor)
        {
            let message = format!("{} must be {least} or more", key.name);
            reader.refuse(key, Complaint::new(message, "-1 needs both dt_tracer_factor and dt_remap_factor"));
        }
        value.max(least) as usize
    };
    let qsplit = split(Key::qsplit, 1);
    (qsplit, qsplit * split(Key::rsplit, 0))
}
