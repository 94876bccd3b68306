//! The variables of `data_files` on the device: two records of each, and their value at the model's time and levels.

use serde::{Deserialize, Serialize};

use crate::backend::{Launch, Program};
use crate::dynamics::{Coordinate, last_above};
use crate::kernel::maths::ln;
use crate::kernel::{Column, ColumnKernel, Field, Level, Point, Profile, Real, Space, Surface, Table};

/// A GPU kernel takes only so many arrays.
const VARIABLES_PER_KERNEL: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataShape {
    /// What follows `data.` in a formula.
    pub name: String,
    /// The a and b of p = a + b pₛ, from the top down. None at the surface, and else two or more.
    pub levels: Vec<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub struct DataVariable {
    /// On the data's levels.
    pub records: [Field; 2],
    /// On the model's levels, or on one.
    pub value: Field,
    /// The place of the first record's weight, which the second's follows.
    weight: i32,
}

pub struct DataArrays {
    pub variables: Vec<DataVariable>,
    /// Two for each variable.
    pub weights: Surface,
    /// What works their values out.
    pub(super) launches: Vec<Launch>,
}

impl DataArrays {
    pub fn declare(
        program: &mut Program,
        shapes: &[DataShape],
        coordinate: Coordinate,
        surface_pressure: Surface,
    ) -> Self {
        let (nlev, weights) =
            (program.shape().levels, program.surface_of("weights of records", Space::List(2 * shapes.len())));
        let declare = |(shape, weight): (&DataShape, i32)| DataVariable {
            records: [(); 2]
                .map(|()| program.field_of("record of data", Space::Nodes, shape.levels.len().max(1))),
            value: program.field_of("data", Space::Nodes, if shape.levels.is_empty() { 1 } else { nlev }),
            weight,
        };
        let variables = Vec::from_iter(shapes.iter().zip((0..).step_by(2)).map(declare));
        let mut launches = Vec::new();
        for (index, DataShape { levels, .. }) in shapes.iter().enumerate() {
            if shapes[..index].iter().any(|earlier| earlier.levels == *levels) {
                continue;
            }
            let alike = shapes.iter().zip(&variables).filter(|(shape, _)| shape.levels == *levels);
            let terms = (!levels.is_empty()).then(|| {
                [0, 1].map(|term| {
                    program.table_of("levels of data", levels.iter().map(|level| level[term]).collect())
                })
            });
            for variables in Vec::from_iter(alike.map(|(_, &variable)| variable)).chunks(VARIABLES_PER_KERNEL)
            {
                let kernel = Interpolate {
                    variables: variables.to_vec(),
                    weights,
                    terms,
                    coordinate,
                    surface_pressure,
                };
                let launch = program.column_over("data", Space::Nodes, variables[0].value.levels(), kernel);
                launches.push(program.skipped_if_current(launch));
            }
        }
        Self { variables, weights, launches }
    }
}

/// Linear in time and in ln p, and constant past the data's top and bottom. Hybrid levels follow the model's own pₛ.
struct Interpolate {
    /// All on the same levels.
    variables: Vec<DataVariable>,
    weights: Surface,
    /// The a and b of those, if there are any.
    terms: Option<[Table; 2]>,
    coordinate: Coordinate,
    surface_pressure: Surface,
}

impl ColumnKernel for Interpolate {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let Some([a, b]) = self.terms else {
            for k in column.once() {
                for &variable in &self.variables {
                    k.store(variable.value, self.at_present(k, variable));
                }
            }
            return;
        };
        let ([stored, level, fraction], count) = (Profile::list(), self.profile_levels() as isize);
        for k in column.levels(0..count) {
            k.set(stored, ln(k.table(a) + k.table(b) * k.surface(self.surface_pressure)));
        }
        for k in column.layers() {
            let wanted = ln(self.coordinate.pressure(k, k.surface(self.surface_pressure)));
            let found = last_above(k, stored, wanted, count as i32 - 2);
            let (above, below) = (k.at(stored, found), k.at(stored, found + 1));
            k.set(level, found.to_real());
            k.set(fraction, ((wanted - above) / (below - above)).max(0.0).min(1.0));
        }
        for &variable in &self.variables {
            for k in column.levels(0..count) {
                k.set(stored, self.at_present(k, variable));
            }
            for k in column.layers() {
                let found = k.get(level).truncated();
                let (above, below) = (k.at(stored, found), k.at(stored, found + 1));
                k.store(variable.value, above + k.get(fraction) * (below - above));
            }
        }
    }

    fn profile_levels(&self) -> usize {
        self.variables[0].records[0].levels()
    }
}

impl Interpolate {
    #[inline(always)]
    fn at_present<L: Level>(&self, k: L, DataVariable { records, weight, .. }: DataVariable) -> L::R {
        k.load(records[0]) * k.gather_surface(self.weights, weight.into())
            + k.load(records[1]) * k.gather_surface(self.weights, (weight + 1).into())
    }
}
