//! Formulas within a column kernel.

use crate::fields::air::{Air, Atmosphere};
use crate::fields::quantity::Layers;
use crate::fields::variable::Variable;
use crate::formula::{Recipe, Values};
use crate::kernel::{Column, ColumnKernel, Field, Level, Point, Profile, Real, Surface, Table};

#[derive(Clone, Copy)]
pub enum Source {
    Field(Field),
    /// A field of one level, which holds for all.
    Sheet(Field),
    Surface(Surface),
    Table(Table),
    Variable(Variable),
    /// A p₀ + B pₛ.
    LevelPressure,
}

/// Some formulas, or a variable.
#[derive(Clone)]
pub struct Evaluation {
    /// Its results are those that are wanted, and then the suspects.
    recipe: Recipe<Source>,
    /// The alarm of each suspect: a formula that is to blame if it is not finite where a wanted one is not.
    codes: Vec<u16>,
}

impl Evaluation {
    pub(super) fn new(recipe: Recipe<Source>, codes: Vec<u16>) -> Self {
        Self { recipe, codes }
    }

    pub fn of(variable: Variable) -> Self {
        Self::new(Recipe::of(Source::Variable(variable)), Vec::new())
    }

    pub fn reads(&self, wanted: Table) -> bool {
        self.recipe.sources().any(|source| matches!(source, Source::Table(table) if *table == wanted))
    }

    /// Comes before a phase.
    #[inline(always)]
    pub fn begin<R: Real>(&self, values: &mut Values<R>) {
        self.recipe.begin(values);
    }

    /// Works out the results at one level, and raises the alarms.
    #[inline(always)]
    pub fn follow<L: Level>(&self, air: Air<L>, values: &mut Values<L::R>) {
        let k = air.k;
        self.recipe.follow(
            values,
            #[inline(always)]
            |source| match *source {
                Source::Field(field) => k.load(field),
                Source::Sheet(field) => k.load_near(field, 0),
                Source::Surface(surface) => k.surface(surface),
                Source::Table(table) => k.table(table),
                Source::Variable(variable) => variable.of(air),
                Source::LevelPressure => {
                    air.all.coordinate.pressure(k, k.surface(air.all.fields.surface_pressure))
                }
            },
        );
        if self.codes.is_empty() {
            return;
        }
        let (wanted, suspects) = self.recipe.results.split_at(self.recipe.results.len() - self.codes.len());
        let mut is_sound = values[wanted[0]].is_finite();
        for &slot in &wanted[1..] {
            is_sound = is_sound & values[slot].is_finite();
        }
        for () in (!is_sound).somewhere() {
            for (&code, &slot) in self.codes.iter().zip(suspects) {
                k.alarm(code, !is_sound & !values[slot].is_finite());
            }
        }
    }

    #[inline(always)]
    pub fn result<R: Real>(&self, values: &Values<R>, number: usize) -> R {
        values[self.recipe.results[number]]
    }
}

/// What becomes of a formula's value.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub field: Field,
    /// Whether it is multiplied by the thickness, and whether it is added to what the field holds.
    pub is_of_mass: bool,
    pub adds: bool,
}

pub struct Evaluate {
    atmosphere: Atmosphere,
    evaluation: Evaluation,
    outcomes: Vec<Outcome>,
    needs_pressures: bool,
}

impl Evaluate {
    pub fn new(atmosphere: Atmosphere, evaluation: Evaluation, outcomes: Vec<Outcome>) -> Self {
        let is_derived = |source: &Source| matches!(source, Source::Variable(variable) if variable.layers() != Layers::Surface);
        let needs_pressures = evaluation.recipe.sources().any(is_derived);
        Self { atmosphere, evaluation, outcomes, needs_pressures }
    }
}

impl ColumnKernel for Evaluate {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let air = match self.needs_pressures {
            true => self.atmosphere.column(column, Profile::list()).0,
            false => self.atmosphere.unsummed(Profile::list()),
        };
        let mut values = Values::new();
        self.evaluation.begin(&mut values);
        for k in column.layers() {
            self.evaluation.follow(air.at(k), &mut values);
            for (number, &Outcome { field, is_of_mass, adds }) in self.outcomes.iter().enumerate() {
                let mut value = self.evaluation.result(&values, number);
                if is_of_mass {
                    value = value * k.load(self.atmosphere.fields.state.dp);
                }
                k.store(field, if adds { k.load(field) + value } else { value });
            }
        }
    }
}
