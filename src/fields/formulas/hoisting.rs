//! Where a kernel finds a formula's inputs. What depends on the place alone, or on the level alone, is worked out once.

use std::collections::BTreeMap;

use super::book::{Formula, Formulas};
use super::evaluation::{Evaluation, Source};
use super::inputs::{Input, LEVEL, PLACE};
use crate::backend::Program;
use crate::fields::air::Atmosphere;
use crate::fields::data::DataArrays;
use crate::fields::variable::Variable;
use crate::formula::Id;
use crate::kernel::Field;

/// A GPU kernel takes only so many arrays. Past these, it works such parts out itself.
const MOST_HOISTED: usize = 64;

pub struct Sources {
    pub formulas: Formulas,
    pub data: DataArrays,
    atmosphere: Atmosphere,
    /// η at each level.
    eta: Vec<f64>,
    hoisted: BTreeMap<Id, Source>,
}

impl Sources {
    pub fn new(formulas: Formulas, data: DataArrays, atmosphere: Atmosphere, eta: Vec<f64>) -> Self {
        Self { formulas, data, atmosphere, eta, hoisted: BTreeMap::new() }
    }

    /// Of these formulas, with alarms from `first_code` on. `state` says where a variable is found.
    pub(in crate::fields) fn evaluation(
        &mut self,
        program: &mut Program,
        wanted: &[Formula],
        first_code: u16,
        state: impl Fn(Variable) -> Source,
    ) -> Evaluation {
        let Formulas { graph, list, .. } = &self.formulas;
        let mut parts = Vec::from_iter(wanted.iter().flat_map(|formula| &formula.parts).copied());
        parts.sort_unstable();
        parts.dedup();
        parts.retain(|&part| graph.value(list[part].result).is_none());
        let results =
            wanted.iter().chain(parts.iter().map(|&part| &list[part])).map(|formula| formula.result);

        let mut room = MOST_HOISTED;
        let recipe =
            graph.recipe(&Vec::from_iter(results), |id| match (graph.as_input(id), graph.bearing(id)) {
                (Some(Input::Time), _) => Some(Source::Table(self.atmosphere.time)),
                (Some(Input::State(variable)), _) => Some(state(variable)),
                (Some(Input::Data { number, has_levels }), _) => {
                    let value: Field = self.data.variables[number].value;
                    Some(if has_levels { Source::Field(value) } else { Source::Sheet(value) })
                }
                (input, bearing @ (PLACE | LEVEL)) if input.is_some() || room > 0 => {
                    room = room.saturating_sub(1);
                    Some(*self.hoisted.entry(id).or_insert_with(|| {
                        let part = graph.plain_recipe(&[id]);
                        match bearing {
                            PLACE => {
                                Source::Surface(program.fixed_surface("part of a formula", move |node| {
                                    part.on_host(|input| {
                                        input.at(node).expect("it depends on the place alone")
                                    })[0]
                                }))
                            }
                            _ => Source::Table(
                                program.table("part of a formula", |k| part.on_host(|_| self.eta[k])[0]),
                            ),
                        }
                    }))
                }
                _ => None,
            });
        Evaluation::new(recipe, parts.into_iter().map(|part| first_code + part as u16).collect())
    }
}
