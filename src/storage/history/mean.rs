//! Time means: sums, at the nodes, of the states at the ends of the cycles.

use std::sync::Arc;

use super::batch::Stamp;
use super::plan::level_count;
use super::sample::{Fields, sampled};
use super::schema::Schema;
use super::settings::StepSchedule;
use crate::error::Result;
use crate::fields::{Quantity, Variable};
use crate::netcdf::Dimension;
use crate::regrid::VerticalAxis;
use crate::storage::checkpoint::Extras;
use crate::storage::{Checkpoint, Run};

pub struct Mean {
    /// The step after which the first sample was taken.
    from_step: u64,
    samples: u64,
    sums: Fields,
}

impl Mean {
    /// An empty mean, or the one that a continued run had reached.
    pub fn new(
        run: &Run,
        schema: &Schema,
        schedule: StepSchedule,
        continued: Option<&Checkpoint>,
    ) -> Result<Self> {
        let cycle = run.clock.steps_per_cycle();
        let from_step = (schedule.start / cycle * cycle).max(continued.map_or(0, Checkpoint::step));
        let empty = Self { from_step, samples: 0, sums: Fields::new() };
        let Some(checkpoint) = continued else { return Ok(empty) };
        let &[from_step, samples, ref axis @ ..] = checkpoint.scalars(&progress_name(schema)) else {
            return Ok(empty);
        };
        let levels = |variable| level_count(&schema.stream, variable, schema.nlev);
        let stored = |&variable: &Variable| {
            checkpoint.levels_of(&sum_name(schema, variable)) == Some(levels(variable))
        };
        if axis != axis_code(&schema.stream.vertical) || !sampled(schema).iter().all(stored) {
            if run.world.is_root() {
                log::warn!(
                    "history stream {} has changed since the checkpoint, so its mean starts afresh",
                    schema.stream.number
                );
            }
            return Ok(empty);
        }
        let mut sums = Fields::new();
        for variable in sampled(schema) {
            let mut sum = vec![0.0; levels(variable) * schema.nodes];
            checkpoint.read(run, &sum_name(schema, variable), &mut sum)?;
            sums.insert(variable, Arc::new(sum));
        }
        Ok(Self { from_step: from_step as u64, samples: samples as u64, sums })
    }

    /// A value that is missing in any sample stays missing.
    pub fn add(&mut self, sample: &Fields) {
        for (&variable, values) in sample {
            let sum = self.sums.entry(variable).or_insert_with(|| Arc::new(vec![0.0; values.len()]));
            Arc::make_mut(sum).iter_mut().zip(values.iter()).for_each(|(sum, value)| *sum += value);
        }
        self.samples += 1;
    }

    /// Ends the mean at this step, and begins the next.
    pub fn take(&mut self, step: u64) -> (Stamp, Fields) {
        let Self { from_step, samples, mut sums } =
            std::mem::replace(self, Self { from_step: step, samples: 0, sums: Fields::new() });
        for sum in sums.values_mut() {
            Arc::make_mut(sum).iter_mut().for_each(|value| *value /= samples as f64);
        }
        (Stamp { step, from_step }, sums)
    }

    pub fn save<'sums>(&'sums self, schema: &Schema, extras: &mut Extras<'sums>) {
        if self.samples == 0 {
            return;
        }
        let number = schema.stream.number;
        let progress = [vec![self.from_step as f64, self.samples as f64], axis_code(&schema.stream.vertical)];
        extras.scalars.push((progress_name(schema), progress.concat()));
        for (&variable, sum) in &self.sums {
            let Quantity { long_name, units, layers, .. } = variable.quantity(schema.planar);
            let long_name = format!("running sum of {long_name} for history stream {number}");
            let axis = schema.vertical_axis(layers).map(|axis| match schema.stream.vertical {
                VerticalAxis::Model => axis,
                _ => Dimension::fixed(&format!("mean{number}_{}", axis.name), axis.length),
            });
            extras.fields.push((
                Quantity::new(&sum_name(schema, variable), &long_name, units, layers),
                axis,
                sum,
            ));
        }
    }
}

fn sum_name(schema: &Schema, variable: Variable) -> String {
    format!("mean{}_{variable}", schema.stream.number)
}

/// The list that holds a mean's first step, its number of samples and its [`axis_code`].
fn progress_name(schema: &Schema) -> String {
    format!("mean{}_progress", schema.stream.number)
}

/// 0 for model levels; else 1 for pressures or 2 for heights, and then the levels.
fn axis_code(axis: &VerticalAxis) -> Vec<f64> {
    match axis {
        VerticalAxis::Model => vec![0.0],
        VerticalAxis::Pressure(levels) => [&[1.0], &levels[..]].concat(),
        VerticalAxis::Height(levels) => [&[2.0], &levels[..]].concat(),
    }
}
