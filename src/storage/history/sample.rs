//! The kernels that take a stream's variables from the state to its levels, still at the nodes.

use crate::fields::formulas::Evaluation;
use crate::fields::{Atmosphere, Layers, Variable};
use crate::formula::Values;
use crate::kernel::{Column, ColumnKernel, Field, Gather, Level, Point, Profile, Real, Surface};
use crate::regrid::OutputLevels;

/// One pass for streams that are due together, on the same levels.
pub struct Sample {
    pub atmosphere: Atmosphere,
    pub levels: Option<OutputLevels>,
    /// Each variable, with its field in each stream that has it.
    pub outputs: Vec<(Variable, Evaluation, Vec<Field>)>,
    /// Whether the fields are running sums.
    pub adds: bool,
}

impl ColumnKernel for Sample {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [thickness, above, values, level, fraction] = Profile::list();
        let (air, ground) = self.atmosphere.column(column, [thickness, above]);
        let mut terms = Values::new();
        for layers in [Layers::Surface, Layers::Midpoints, Layers::Interfaces] {
            let mut outputs =
                self.outputs.iter().filter(|(variable, ..)| variable.layers() == layers).peekable();
            let levels = self.levels.filter(|_| layers != Layers::Surface && outputs.peek().is_some());
            let mut brackets = None;
            if let Some(levels) = levels {
                brackets = Some((
                    levels.locate(column, (air, ground), layers, [values, level, fraction]),
                    levels.count,
                ));
            }
            let depth = if layers == Layers::Surface { 1 } else { column.depth() };
            for (variable, evaluation, fields) in outputs {
                evaluation.begin(&mut terms);
                for k in column.levels(0..depth) {
                    evaluation.follow(air.at(k), &mut terms);
                    let value = evaluation.result(&terms, 0);
                    if brackets.is_some() { k.set(values, value) } else { self.deposit(k, fields, value) }
                }
                if layers == Layers::Interfaces {
                    for k in column.levels(depth..depth + 1) {
                        let value = variable.at_ground(air.at(k));
                        if brackets.is_some() { k.set(values, value) } else { self.deposit(k, fields, value) }
                    }
                }
                let Some((brackets, count)) = brackets else { continue };
                for k in column.levels(0..count as isize) {
                    self.deposit(k, fields, brackets.value(air.at(k), *variable, values));
                }
            }
        }
    }

    fn profile_levels(&self) -> usize {
        self.levels.map_or(0, |levels| levels.count)
    }
}

impl Sample {
    /// A value that is missing in any sample stays missing, as a NaN that has the same bits everywhere.
    #[inline(always)]
    fn deposit<L: Level>(&self, k: L, fields: &[Field], value: L::R) {
        for &field in fields {
            let total = if self.adds { k.load(field) + value } else { value };
            k.store(
                field,
                if self.adds && self.levels.is_some() {
                    total.is_finite().select(total, f64::NAN)
                } else {
                    total
                },
            );
        }
    }
}

/// Turns a sum into its mean, and begins the next.
pub struct EndMean {
    pub sum: Field,
    /// One number.
    pub samples: Surface,
    pub mean: Field,
}

impl ColumnKernel for EndMean {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            k.store(self.mean, k.load(self.sum) / k.gather_surface(self.samples, 0.into()));
            k.store(self.sum, C::R::zero());
        }
    }
}
