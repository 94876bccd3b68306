//! The formulas for the ground and the surface pressure. The host works them out, since the rest of set-up rests on them.

use super::wording::place_of;
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::fields::formulas::{Formulas, Input, Purpose};
use crate::ingest::Feed;
use crate::numerics::constants::GRAVITY;
use crate::storage::Run;

/// Its methods are collective. They take and give a value for each local node.
pub struct Surfaces<'a> {
    pub run: &'a Run<'a>,
    pub formulas: &'a Formulas,
    pub feed: &'a mut Feed,
}

impl Surfaces<'_> {
    /// The surface geopotential.
    pub fn ground(&mut self, own: Vec<f64>) -> Result<Vec<f64>> {
        let heights = self.evaluate(Purpose::SurfaceHeight, &own, &[])?;
        Ok(heights.map_or(own, |heights| heights.into_iter().map(|height| GRAVITY * height).collect()))
    }

    pub fn pressure(&mut self, ground: &[f64], own: Vec<f64>) -> Result<Vec<f64>> {
        Ok(self.evaluate(Purpose::Initial(Variable::Ps), ground, &own)?.unwrap_or(own))
    }

    /// `None` if there is no such formula.
    fn evaluate(&mut self, purpose: Purpose, ground: &[f64], pressure: &[f64]) -> Result<Option<Vec<f64>>> {
        let Some(formula) = self.formulas.find(purpose) else { return Ok(None) };
        let (run, (recipe, parts)) = (self.run, self.formulas.plain_recipe(formula));
        if recipe.sources().any(|input| matches!(input, Input::Data { .. })) {
            run.world.agree(self.feed.fetch(0.0))?;
        }
        let (mut values, mut fault) = (Vec::new(), None);
        for (column, node) in run.mesh.nodes.iter().enumerate() {
            let results = recipe.on_host(|&input| match input {
                Input::State(Variable::Ps) => pressure[column],
                Input::State(_) => ground[column],
                Input::Data { number, .. } => self.feed.surface(number, column),
                place_or_time => place_or_time.at(node).unwrap_or(0.0),
            });
            if !values.push_mut(results[results.len() - 1]).is_finite() && fault.is_none() {
                let (culprit, _) =
                    parts.iter().zip(results).find(|(_, value)| !value.is_finite()).expect("the last is one");
                let cause =
                    format!("{} is not finite at {}", culprit.quoted(), place_of(node, run.mesh, run.radius));
                fault = Some((node.id, Error::input(cause)));
            }
        }
        run.world.agree_on_first(fault).map(|()| Some(values))
    }
}
