//! A config's formulas, compiled into one graph.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::inputs::{AIR, ASCENT, Input, LEVEL, SURFACE_PRESSURE, World};
use super::names::{DataLookup, Names};
use crate::config::{Complaint, excerpt};
use crate::fields::variable::{Defined, Variable};
use crate::formula::{Bearing, Graph, Id, Mistake, Recipe};

/// `Display` gives its key, or the name of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Definition(Defined),
    SurfaceHeight,
    /// Of `ps`, `u`, `v`, `T` or a tracer.
    Initial(Variable),
    Forcing(Variable),
}

impl fmt::Display for Purpose {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (stem, variable) = match *self {
            Self::Definition(defined) => return out.write_str(&defined.name),
            Self::SurfaceHeight => return out.write_str("surface_height"),
            Self::Initial(variable) => ("initial", variable),
            Self::Forcing(variable) => ("forcing", variable),
        };
        match variable {
            Variable::Tracer(tracer) => write!(out, "{stem}_tracer({})", tracer + 1),
            _ => write!(out, "{stem}_{variable}"),
        }
    }
}

impl Purpose {
    fn objection(self, name: &str, bearing: Bearing) -> Option<Complaint> {
        let (unknown, help) = match self {
            Self::SurfaceHeight => {
                (LEVEL | AIR | SURFACE_PRESSURE, "the ground comes before the air, and has no levels")
            }
            Self::Initial(Variable::Ps) => {
                (LEVEL | AIR, "the surface pressure comes before the air, and has no levels")
            }
            Self::Initial(_) => (ASCENT, ""),
            Self::Definition(_) | Self::Forcing(_) => return None,
        };
        let help = match bearing & ASCENT {
            0 => help,
            _ => {
                "`omega` is the vertical velocity, which is not known at the start; the planet's rate is `rotation`"
            }
        };
        (bearing & unknown != 0).then(|| Complaint::new(format!("{self} cannot use `{name}`"), help))
    }
}

#[derive(Clone)]
pub struct Formula {
    pub purpose: Purpose,
    pub text: String,
    pub(super) result: Id,
    /// The numbers of the definitions that it rests on, and its own.
    pub(super) parts: BTreeSet<usize>,
}

impl Formula {
    /// For messages.
    pub fn quoted(&self) -> String {
        format!("the formula {} = '{}'", self.purpose, excerpt(&self.text))
    }
}

#[derive(Clone)]
pub struct Formulas {
    pub(super) graph: Graph<Input>,
    pub(super) world: World,
    /// The definitions, and then the others in the order in which a run uses them.
    pub list: Vec<Formula>,
    definitions: BTreeMap<String, (usize, Id)>,
}

impl Formulas {
    pub(super) fn new(world: World) -> Self {
        Self { graph: Graph::default(), world, list: Vec::new(), definitions: BTreeMap::new() }
    }

    /// A definition learns here whether it has levels. A faulty one still gets its name, so that it is blamed once.
    pub(super) fn add(&mut self, mut purpose: Purpose, text: &str, data: DataLookup) -> Result<(), Mistake> {
        let mut names = Names {
            world: &mut self.world,
            definitions: &self.definitions,
            data: &mut |name| data(name),
            objection: &move |name, bearing| purpose.objection(name, bearing),
            used: BTreeSet::new(),
        };
        let (outcome, number) = (self.graph.formula(text, &mut names), self.list.len());
        let parts =
            names.used.iter().flat_map(|&used| &self.list[used].parts).copied().chain([number]).collect();
        let result = outcome.as_ref().copied().unwrap_or_else(|_| self.graph.input(Input::Time));
        if let Purpose::Definition(defined) = &mut purpose {
            defined.has_levels = self.graph.bearing(result) & LEVEL != 0;
            self.definitions.insert(defined.name.to_string(), (number, result));
        }
        self.list.push(Formula { purpose, text: text.into(), result, parts });
        outcome.map(drop)
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn find(&self, purpose: Purpose) -> Option<&Formula> {
        self.list.iter().find(|formula| formula.purpose == purpose)
    }

    /// Its text, with those of the definitions that it rests on.
    pub fn spelled_out(&self, formula: &Formula) -> String {
        let parts = formula
            .parts
            .iter()
            .map(|&part| format!("{} = {}", self.list[part].purpose, self.list[part].text));
        Vec::from_iter(parts).join("; ")
    }

    /// For the host. Its results are those of the definitions that the formula rests on, and last its own; each comes
    /// with its formula.
    pub fn plain_recipe(&self, formula: &Formula) -> (Recipe<Input>, Vec<&Formula>) {
        let parts = Vec::from_iter(formula.parts.iter().map(|&part| &self.list[part]));
        (self.graph.plain_recipe(&Vec::from_iter(parts.iter().map(|part| part.result))), parts)
    }
}
