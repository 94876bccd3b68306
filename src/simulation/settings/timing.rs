//! Notices about what will not happen when the config asks, which only the time step can tell.

use super::Settings;
use crate::dynamics::{Clock, Duration};
use crate::storage::{StepSchedule, Stream};

/// An interval is whole if it is within this share of a step of being so, as with `tstep = 33.333333`.
const WHOLE_WITHIN: f64 = 1e-3;

impl Settings {
    pub fn timing_notices(&self, clock: &Clock) -> Vec<String> {
        let (cycle, total) = (clock.steps_per_cycle(), clock.total_steps);
        let mut notices = Vec::new();
        let asked = clock.steps_in(self.time.length);
        if asked != total {
            notices.push(format!("the run takes {total} steps, not {asked}, to finish its cycle of {cycle}"));
        }
        if self.diagnostics.enabled && self.diagnostics.every > 1 {
            notices.extend(interval_notice("statefreq", Duration::Steps(self.diagnostics.every), clock));
        }
        notices.extend(self.restart.every.and_then(|every| interval_notice("restartfreq", every, clock)));
        notices.extend(self.history.streams.iter().filter_map(|stream| stream_notice(stream, clock)));
        notices
    }
}

/// Says how often something will really recur, if that is not as `key` asks.
fn interval_notice(key: &str, asked: Duration, clock: &Clock) -> Option<String> {
    let (every, cycle, tstep) = (clock.steps_in(asked).max(1), clock.steps_per_cycle(), clock.tstep);
    let spacing = clock.spacing(every);
    match asked {
        _ if every > clock.total_steps => None,
        Duration::Seconds(seconds) if (seconds as f64 / tstep - every as f64).abs() > WHOLE_WITHIN => {
            Some(format!(
                "{key} is {seconds} s, which is not a whole number of steps of {tstep} s, and becomes {} s; \
             set a tstep whose cycle divides it",
                (spacing as f64 * tstep) as f32
            ))
        }
        _ => (spacing != every).then(|| {
            format!(
                "{key} is {every} steps, but a cycle is {cycle}, so it becomes {spacing}: \
             as in HOMME, a step inside a cycle is skipped"
            )
        }),
    }
}

fn stream_notice(stream: &Stream, clock: &Clock) -> Option<String> {
    let name = stream.name();
    let StepSchedule { every, start, end } = stream.schedule.rounded(clock);
    let ending = match end < clock.total_steps || (start > end && stream.schedule.end.is_some()) {
        true => format!("its output_end_time at step {end}"),
        false => format!("the run's end at step {}", clock.total_steps),
    };
    if every == 0 {
        let tstep = clock.tstep;
        return Some(format!("{name} is off: its interval is under one step of {tstep} s"));
    } else if start > end {
        return Some(format!("{name} is off: it starts at step {start}, after {ending}"));
    }
    // A mean has no record at its start.
    let (earliest, spacing) = (start.saturating_add(stream.time_mean.into()), clock.spacing(every));
    let first = earliest.div_ceil(spacing).saturating_mul(spacing);
    if first > end.min(clock.total_steps) {
        let record = if stream.time_mean { "mean" } else { "record" };
        return Some(format!(
            "{name} gets no record: its first {record} is due at step {first}, after {ending}"
        ));
    }
    if stream.is_of_parcels() && (1..spacing).contains(&clock.total_steps) && stream.schedule.every.is_some()
    {
        return Some(format!(
            "the parcels get only their first record: the next is due at step {spacing}, after {ending}"
        ));
    }
    interval_notice(&stream.frequency_key(), stream.schedule.every?, clock)
}
