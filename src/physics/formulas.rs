//! The user's own tendencies, after those of the processes.

use super::process::Physics;
use crate::backend::{Launch, Program};
use crate::fields::formulas::{Formula, Outcome, Purpose};
use crate::fields::{Derived, Variable};

/// A GPU kernel takes only so many arrays.
const FORMULAS_PER_KERNEL: usize = 32;

/// Each with the variable that it forces.
pub fn of_forcing(derived: &Derived) -> Vec<(Variable, Formula)> {
    let forced = |formula: &Formula| match formula.purpose {
        Purpose::Forcing(variable) => Some((variable, formula.clone())),
        _ => None,
    };
    derived.sources.formulas.list.iter().filter_map(forced).collect()
}

pub fn declare(
    program: &mut Program,
    derived: &mut Derived,
    physics: &Physics,
    formulas: &[(Variable, Formula)],
) -> Vec<Launch> {
    let with_outcome = |(variable, formula): &(Variable, Formula)| {
        let (field, is_of_mass) = match *variable {
            Variable::U => (physics.tendencies.wind.u, false),
            Variable::V => (physics.tendencies.wind.v, false),
            Variable::Tracer(tracer) => (physics.tendencies.tracer_mass.tracer(tracer), true),
            _ => (physics.tendencies.temperature, false),
        };
        (formula.clone(), Outcome { field, is_of_mass, adds: physics.begun.contains(&field) })
    };
    let wanted = Vec::from_iter(formulas.iter().map(with_outcome));
    wanted
        .chunks(FORMULAS_PER_KERNEL)
        .map(|some| derived.evaluate(program, some, Some(physics.temperature)))
        .collect()
}
