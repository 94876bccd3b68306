//! Time means: sums, at the nodes, of the states at the ends of the cycles.

use super::recorder::StreamArrays;
use super::schema::{Schema, Stamp};
use super::settings::Stream;
use crate::backend::Device;
use crate::error::Result;
use crate::fields::{Quantity, Variable};
use crate::kernel::Field;
use crate::netcdf::Dimension;
use crate::regrid::VerticalAxis;
use crate::storage::checkpoint::{SavedField, State};
use crate::storage::{Checkpoint, Run};

pub struct Mean {
    /// The step after which the first sample was taken.
    from_step: u64,
    pub samples: u64,
}

impl Mean {
    /// An empty mean, or the one that a continued run had reached. Collective.
    pub fn new(
        run: &Run,
        device: &mut Device,
        schema: &Schema,
        arrays: &StreamArrays,
        continued: Option<&Checkpoint>,
    ) -> Result<Self> {
        let cycle = run.clock.steps_per_cycle();
        let start = arrays.schedule.start / cycle * cycle;
        let empty = Self { from_step: start.max(continued.map_or(0, Checkpoint::step)), samples: 0 };
        let Some(checkpoint) = continued else { return Ok(empty) };
        let &[from_step, samples, ref axis @ ..] = checkpoint.scalars(&progress_name(schema)) else {
            return Ok(empty);
        };
        let stored = |(&variable, sum): (&Variable, &Field)| {
            checkpoint.levels_of(&sum_name(schema, variable)) == Some(sum.levels())
        };
        // A record's bounds name every cycle between them, so a mean with a hole cannot go on.
        let is_unbroken =
            from_step >= start as f64 && from_step + samples * cycle as f64 == checkpoint.step() as f64;
        let has_other = |key: &str| {
            let [old, new] = [checkpoint.settings(), run.recorded]
                .map(|text| text.lines().filter(|line| line.contains(key)));
            old.ne(new)
        };
        let has_other_formulas = arrays.sums.keys().any(|variable| matches!(variable, Variable::Defined(_)))
            && has_other(" define = ");
        let would_mislead = has_other("split = ")
            || has_other_formulas
            || (!is_unbroken && arrays.samples(empty.from_step + cycle));
        if would_mislead || axis != axis_code(&schema.stream) || !arrays.sums.iter().all(stored) {
            if run.world.is_root() {
                log::warn!(
                    "history stream {} has changed since the checkpoint, so its mean starts afresh",
                    schema.stream.number
                );
            }
            return Ok(empty);
        }
        for (&variable, &sum) in &arrays.sums {
            let mut values = vec![0.0; sum.levels() * run.mesh.nodes.len()];
            checkpoint.read(run, &sum_name(schema, variable), &mut values)?;
            device.write_field(sum, &values);
        }
        Ok(Self { from_step: from_step as u64, samples: samples as u64 })
    }

    /// Ends the mean at this step, and begins the next.
    pub fn end(&mut self, device: &mut Device, arrays: &StreamArrays, step: u64) -> Stamp {
        let Self { from_step, samples } = std::mem::replace(self, Self { from_step: step, samples: 0 });
        device.write_surface(arrays.samples, |_| samples as f64);
        device.run_all(&arrays.end_mean);
        Stamp { step, from_step }
    }

    /// Adds its sums so far to a checkpoint.
    pub fn save(&self, schema: &Schema, arrays: &StreamArrays, state: &mut State) {
        if self.samples == 0 {
            return;
        }
        let number = schema.stream.number;
        let progress = [vec![self.from_step as f64, self.samples as f64], axis_code(&schema.stream)];
        state.scalars.push((progress_name(schema), progress.concat()));
        for (&variable, &field) in &arrays.sums {
            let Quantity { long_name, units, layers, .. } = variable.quantity(schema.planar);
            let long_name = format!("running sum of {long_name} for history stream {number}");
            let axis = schema.vertical_axis(layers).map(|axis| match schema.stream.vertical {
                VerticalAxis::Model => axis,
                _ => Dimension::fixed(&format!("mean{number}_{}", axis.name), axis.length),
            });
            let quantity = Quantity::new(&sum_name(schema, variable), &long_name, units, layers);
            state.fields.push(SavedField { quantity, axis, launches: Vec::new(), field, is_read: true });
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

/// 0 for model levels; else 1 for pressures, 2 for heights or 3 for pressures that go on below the ground, and then the levels.
fn axis_code(stream: &Stream) -> Vec<f64> {
    match &stream.vertical {
        VerticalAxis::Model => vec![0.0],
        VerticalAxis::Pressure(levels) => {
            [&[if stream.extrapolates { 3.0 } else { 1.0 }], &levels[..]].concat()
        }
        VerticalAxis::Height(levels) => [&[2.0], &levels[..]].concat(),
    }
}
