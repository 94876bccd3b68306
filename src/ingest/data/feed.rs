//! Keeps the two records round the model's time on the device, while a thread reads the next.
//!
//! Which records those are, where they lie and what they weigh follows from the time alone, so a restart is exact.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::records::{Record, RecordReader, Setting};
use super::settings::{DataSettings, Source};
use crate::backend::Device;
use crate::config::Key;
use crate::error::{Error, Result};
use crate::fields::DataArrays;
use crate::numerics::constants::DAY;
use crate::storage::Run;

/// The model times of a source's records. With a period, their numbers go on past the last and before the first.
struct Timeline {
    times: Vec<f64>,
    period: Option<f64>,
}

impl Timeline {
    fn new(times: &[f64], period: Option<f64>) -> Self {
        // A last record that is the first one's repeat is left out.
        let is_in_period = |&time: &f64| period.is_none_or(|period| time - times[0] < period);
        Self { times: times.iter().copied().filter(is_in_period).collect(), period }
    }

    fn record(&self, number: i64) -> usize {
        number.rem_euclid(self.times.len().max(1) as i64) as usize
    }

    fn time(&self, number: i64) -> f64 {
        self.times[self.record(number)]
            + number.div_euclid(self.times.len() as i64) as f64 * self.period.unwrap_or(0.0)
    }

    fn has(&self, number: i64) -> bool {
        number == 0 || self.times.len() > 1 && (self.period.is_some() || number < self.times.len() as i64)
    }

    /// The number of the record before a time, and the weight of the next. Past the ends, the nearest holds.
    fn bracket(&self, seconds: f64) -> (i64, f64) {
        let &[first, _, ..] = &self.times[..] else { return (0, 0.0) };
        let (count, period) = (self.times.len() as i64, self.period.unwrap_or(0.0));
        let turns = if period > 0.0 { ((seconds - first) / period).floor() } else { 0.0 };
        let begun = self.times.partition_point(|&time| time + turns * period <= seconds) as i64;
        let before =
            turns as i64 * count + (begun - 1).clamp(0, if period > 0.0 { count - 1 } else { count - 2 });
        let [from, to] = [before, before + 1].map(|number| self.time(number));
        (before, ((seconds - from) / (to - from)).clamp(0.0, 1.0))
    }
}

#[derive(Default)]
struct Slot {
    number: Option<i64>,
    /// Until it has gone to the device.
    record: Record,
    weight: f64,
}

type Reading = JoinHandle<(RecordReader, Result<Record>)>;

struct Channel {
    source: Source,
    timeline: Timeline,
    /// For the even and for the odd records.
    slots: [Slot; 2],
    /// The reader is here, or else with the thread that reads this record.
    idle: Option<RecordReader>,
    reading: Option<(i64, Reading)>,
}

impl Channel {
    fn begin(&mut self, number: i64) {
        if self.reading.as_ref().is_none_or(|&(begun, _)| begun != number) {
            self.finish();
            let (mut reader, record) = (self.idle.take().expect("it is back"), self.timeline.record(number));
            let read = move || {
                let outcome = reader.read(record);
                (reader, outcome)
            };
            self.reading = Some((number, thread::spawn(read)));
        }
    }

    fn finish(&mut self) -> Option<Result<Record>> {
        let (reader, record) =
            self.reading.take()?.1.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.idle = Some(reader);
        Some(record)
    }

    fn fetch(&mut self, seconds: f64) -> Result<()> {
        let (before, weight) = self.timeline.bracket(seconds);
        for (number, weight) in [(before, 1.0 - weight), (before + 1, weight)] {
            let slot = number.rem_euclid(2) as usize;
            self.slots[slot].weight = weight;
            if self.timeline.has(number) && self.slots[slot].number != Some(number) {
                self.begin(number);
                self.slots[slot] =
                    Slot { number: Some(number), record: self.finish().expect("it has begun")?, weight };
            }
        }
        Ok(())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Its methods are not collective, and its errors are this rank's alone.
pub struct Feed {
    channels: Vec<Channel>,
    /// Two for each variable of the formulas.
    weights: Vec<f64>,
    /// The run's last second, past which nothing is read ahead.
    end: f64,
}

impl Feed {
    /// For a run that goes on from this step. Nothing is read yet.
    pub fn new(settings: &DataSettings, run: &Run, first_step: u64) -> Result<Self> {
        let [start, end, cycle] = [first_step, run.clock.total_steps, run.clock.steps_per_cycle()]
            .map(|steps| steps as f64 * run.clock.tstep);
        let (mut setting, mut channels) = (None, Vec::new());
        for source in &settings.sources {
            let series = &source.components[0].0;
            if let (&[first, .., last], None) = (&source.times[..], settings.period)
                && (first > start + cycle || last < end - cycle)
            {
                let [first, last, start, end] =
                    [first, last, start, end].map(|seconds| (seconds / DAY) as f32);
                let (name, keys) = (&series.name, [Key::data_start.name, Key::data_period.name].join(" or "));
                return Err(Error::in_file(
                    &settings.paths[series.records[0].0],
                    format!(
                        "`{name}` has records from the run's day {first} to {last}, and the run goes from day {start} to {end}; add files, shorten the run, or set {keys}"
                    ),
                ));
            }
            let setting = setting.get_or_insert_with(|| Arc::new(Setting::new(run, &settings.paths)));
            let components = source.components.iter().map(|(series, _)| series.clone()).collect();
            channels.push(Channel {
                source: source.clone(),
                timeline: Timeline::new(&source.times, settings.period),
                slots: Default::default(),
                idle: Some(RecordReader::new(setting.clone(), components)),
                reading: None,
            });
        }
        let used =
            settings.sources.iter().flat_map(|source| &source.components).filter(|(_, used)| used.is_some());
        Ok(Self { channels, weights: vec![0.0; 2 * used.count()], end })
    }

    /// Waits until the records round this time are on the host or on the device.
    pub fn fetch(&mut self, seconds: f64) -> Result<()> {
        self.channels.iter_mut().try_for_each(|channel| channel.fetch(seconds))
    }

    /// A variable without levels, at the time that was fetched. Nothing may have been uploaded.
    pub fn surface(&self, variable: usize, column: usize) -> f64 {
        let of_channel = |channel: &Channel| {
            let component = channel.source.components.iter().position(|&(_, used)| used == Some(variable))?;
            let terms = channel
                .slots
                .iter()
                .filter_map(|slot| Some(slot.record.get(component)?[column] * slot.weight));
            Some(terms.sum())
        };
        self.channels.iter().find_map(of_channel).expect("each variable has a channel")
    }

    /// Brings the device to this time, and starts on the records that come next.
    pub fn upload(&mut self, device: &mut Device, arrays: &DataArrays, seconds: f64) -> Result<()> {
        self.fetch(seconds)?;
        let mut has_changed = false;
        for channel in &mut self.channels {
            for (index, Slot { record, weight, .. }) in channel.slots.iter_mut().enumerate() {
                let mut values = std::mem::take(record).into_iter();
                for &(_, used) in &channel.source.components {
                    let (values, Some(variable)) = (values.next(), used) else { continue };
                    values.inspect(|values| {
                        device.write_field(arrays.variables[variable].records[index], values)
                    });
                    has_changed |=
                        std::mem::replace(&mut self.weights[2 * variable + index], *weight) != *weight;
                }
            }
            let next = channel.timeline.bracket(seconds).0 + 2;
            if channel.timeline.has(next) && channel.timeline.time(next - 1) <= self.end {
                channel.begin(next);
            }
        }
        if has_changed {
            device.write_surface(arrays.weights, |index| self.weights[index]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_lies_between_its_records_with_or_without_a_period() {
        let [once, again] = [None, Some(10.0)].map(|period| Timeline::new(&[1.0, 3.0, 7.0, 11.0], period));
        assert_eq!(
            [0.0, 1.0, 4.0, 11.0, 12.0].map(|time| once.bracket(time)),
            [(0, 0.0), (0, 0.0), (1, 0.25), (2, 1.0), (2, 1.0)]
        );
        assert_eq!(
            [0.0, 9.0, 11.0, 24.0].map(|time| again.bracket(time)),
            [(-1, 0.75), (2, 0.5), (3, 0.0), (7, 0.25)]
        );
        assert_eq!([-1, 3, 7].map(|number| again.record(number)), [2, 0, 1]);
    }
}
