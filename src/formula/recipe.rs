//! The steps that some results of a graph need, in order.

use std::collections::BTreeMap;

use arrayvec::ArrayVec;

use super::graph::{Graph, Id, Input, Node};
use super::operator::Operator;
use crate::backend::Lanes;
use crate::config::limits::FORMULA_TERMS;
use crate::kernel::Real;

/// The constants, and then each step's result. Making one costs nothing.
pub type Values<R> = ArrayVec<R, FORMULA_TERMS>;

/// A place among the [`Values`].
pub type Slot = usize;

#[derive(Clone)]
enum Step<Source> {
    Load(Source),
    Apply(Operator, [u16; 3]),
}

#[derive(Clone)]
pub struct Recipe<Source> {
    constants: Vec<f64>,
    steps: Vec<Step<Source>>,
    /// Where the wanted results are.
    pub results: Vec<Slot>,
}

impl<I: Input> Graph<I> {
    /// `source` says where a node's value can be loaded from. It must know every input, and may know operations.
    pub fn recipe<Source>(
        &self,
        wanted: &[Id],
        mut source: impl FnMut(Id) -> Option<Source>,
    ) -> Recipe<Source> {
        let (mut needed, mut waiting) = (BTreeMap::new(), wanted.to_vec());
        while let Some(id) = waiting.pop() {
            needed.entry(id).or_insert_with(|| {
                let known = if self.value(id).is_some() { None } else { source(id) };
                if let (None, Node::Operation(_, operands)) = (&known, self.nodes[id.0].0) {
                    waiting.extend(operands);
                }
                known
            });
        }
        let (constants, steps): (Vec<_>, Vec<_>) =
            needed.into_iter().partition(|&(id, _)| self.value(id).is_some());
        let slots = BTreeMap::from_iter(constants.iter().chain(&steps).map(|&(id, _)| id).zip(0u16..));
        let step = |(id, known): (Id, Option<Source>)| match (known, self.nodes[id.0].0) {
            (None, Node::Operation(operator, operands)) => {
                Step::Apply(operator, operands.map(|id| slots[&id]))
            }
            (known, _) => Step::Load(known.expect("every input has a source")),
        };
        Recipe {
            constants: constants.iter().filter_map(|&(id, _)| self.value(id)).collect(),
            steps: steps.into_iter().map(step).collect(),
            results: wanted.iter().map(|id| slots[id].into()).collect(),
        }
    }

    /// One that starts from the inputs themselves.
    pub fn plain_recipe(&self, wanted: &[Id]) -> Recipe<I> {
        self.recipe(wanted, |id| self.as_input(id))
    }
}

impl<Source> Recipe<Source> {
    /// One that only loads its result.
    pub fn of(source: Source) -> Self {
        Self { constants: Vec::new(), steps: vec![Step::Load(source)], results: vec![0] }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.steps.iter().filter_map(|step| if let Step::Load(source) = step { Some(source) } else { None })
    }

    /// Readies the values for any number of points.
    #[inline(always)]
    pub fn begin<R: Real>(&self, values: &mut Values<R>) {
        values.clear();
        for &constant in &self.constants {
            values.push(R::lit(constant));
        }
    }

    /// Works out one point.
    #[inline(always)]
    pub fn follow<R: Real>(&self, values: &mut Values<R>, load: impl Fn(&Source) -> R) {
        values.truncate(self.constants.len());
        for step in &self.steps {
            let value = match *step {
                Step::Load(ref source) => load(source),
                Step::Apply(operator, [a, b, c]) => {
                    operator.apply(values[usize::from(a)], values[usize::from(b)], values[usize::from(c)])
                }
            };
            values.push(value);
        }
    }

    /// The results at one point, with a kernel's bits.
    pub fn on_host(&self, load: impl Fn(&Source) -> f64) -> Vec<f64> {
        let mut values = Values::new();
        self.begin(&mut values);
        self.follow(&mut values, |source| Lanes([load(source)]));
        self.results.iter().map(|&slot| values[slot].0[0]).collect()
    }
}
