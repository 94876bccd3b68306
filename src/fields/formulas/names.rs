//! What each name in a formula stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use super::inputs::{Input, World};
use crate::config::{Complaint, closest, excerpt};
use crate::fields::variable::Variable;
use crate::formula::Operator::{Add, Atan, Cos, Divide, Floor, Multiply, Sin, Sqrt, Subtract};
use crate::formula::{Bearing, Graph, Id, Vocabulary, function_names};
use crate::numerics::constants::{CP, DAY, GRAVITY, KAPPA, P0, R_DRY};

const CONSTANTS: [(&str, f64); 9] = [
    ("pi", PI),
    ("deg", PI / 180.0),
    ("hour", 3600.0),
    ("day", DAY),
    ("g", GRAVITY),
    ("R", R_DRY),
    ("cp", CP),
    ("kappa", KAPPA),
    ("p0", P0),
];
const OTHERS: [&str; 10] =
    ["radius", "rotation", "lon", "lat", "x", "y", "eta", "time", "surface_height", "Q"];

/// Gives a variable of the data files, by what follows `data.`.
pub type DataLookup<'a> = &'a mut dyn FnMut(&str) -> Result<Input, Complaint>;

/// The vocabulary of one formula.
pub struct Names<'a> {
    pub world: &'a mut World,
    /// Each with its number and its result.
    pub definitions: &'a BTreeMap<String, (usize, Id)>,
    pub data: DataLookup<'a>,
    /// Why the formula may not use a name that has this bearing.
    pub objection: &'a dyn Fn(&str, Bearing) -> Option<Complaint>,
    /// The definitions that it has named.
    pub used: BTreeSet<usize>,
}

fn built_in<'a>() -> impl Iterator<Item = &'a str> {
    let variables = Variable::NAMED.iter().map(|&(name, _)| name);
    CONSTANTS.into_iter().map(|(name, _)| name).chain(OTHERS).chain(variables)
}

/// Letter case counts, so that `t` is not taken for `T`.
fn variable(name: &str) -> Option<Variable> {
    Variable::from_name(name).filter(|variable| variable.to_string() == name || name == "Q1")
}

pub fn is_reserved(name: &str) -> bool {
    variable(name).is_some() || built_in().chain(function_names()).any(|known| known == name)
}

impl Vocabulary<Input> for Names<'_> {
    fn name(&mut self, graph: &mut Graph<Input>, name: &str) -> Result<Id, Complaint> {
        let id = self.look_up(graph, name)?;
        (self.objection)(name, graph.bearing(id)).map_or(Ok(id), Err)
    }

    fn distance(&mut self, graph: &mut Graph<Input>, to: [Id; 2]) -> Result<Id, Complaint> {
        match self.world.planar {
            Some(true) => Ok(self.on_plane(graph, to)),
            Some(false) if graph.value(to[1]).is_some_and(|latitude| latitude.abs() > 1.571) => {
                Err(Complaint::new("this latitude is past the pole", "angles are radians, so write 30*deg"))
            }
            _ => Ok(self.on_sphere(graph, to)),
        }
    }
}

impl Names<'_> {
    fn look_up(&mut self, graph: &mut Graph<Input>, name: &str) -> Result<Id, Complaint> {
        if let Some(&(number, result)) = self.definitions.get(name) {
            self.used.insert(number);
            return Ok(result);
        } else if let Some(&(_, value)) = CONSTANTS.iter().find(|(known, _)| *known == name) {
            return Ok(graph.constant(value));
        } else if let Some(name) = name.strip_prefix("data.") {
            return Ok(graph.input((self.data)(name)?));
        }
        if let "lon" | "lat" | "x" | "y" = name {
            let planar = name.len() == 1;
            if *self.world.planar.get_or_insert(planar) != planar {
                let [mesh, pair] =
                    if planar { ["a sphere", "`lon` and `lat`"] } else { ["a plane", "`x` and `y`"] };
                return Err(Complaint::new(
                    format!("{mesh} has no `{name}`"),
                    format!("its places are {pair}"),
                ));
            }
        }
        Ok(match (name, variable(name)) {
            ("radius", _) => graph.constant(self.world.radius),
            ("rotation", _) => graph.constant(self.world.rotation),
            ("lon", _) => graph.input(Input::Longitude),
            ("lat", _) => graph.input(Input::Latitude),
            ("x" | "y", _) => self.metres_along(graph, usize::from(name == "y")),
            ("eta", _) => graph.input(Input::Eta),
            ("time", _) => graph.input(Input::Time),
            ("surface_height", _) => {
                let operands = [graph.input(Input::State(Variable::Geos)), graph.constant(GRAVITY)];
                graph.apply(Divide, &operands)
            }
            (_, Some(variable)) if variable.tracers_needed() > self.world.tracers => {
                let help = format!("this run has qsize = {}", self.world.tracers);
                return Err(Complaint::new(format!("there is no tracer `{name}`"), help));
            }
            (_, Some(variable)) => graph.input(Input::State(variable)),
            (_, None) => return Err(self.unknown(name)),
        })
    }

    fn unknown(&self, name: &str) -> Complaint {
        let help = match closest(name, self.definitions.keys().map(String::as_str).chain(built_in())) {
            _ if name == "t" => "the time is `time`, and the temperature is `T`".into(),
            _ if name == "Omega" => "the planet's is `rotation`, and the vertical velocity is `omega`".into(),
            _ if function_names().any(|function| function == name) => {
                format!("a function is written `{name}(...)`")
            }
            Some(near) if name.len() > 1 || near.eq_ignore_ascii_case(name) => {
                format!("did you mean `{near}`?")
            }
            _ => {
                "docs/formulas.md lists the names; one of `define` must come before its use there".to_owned()
            }
        };
        Complaint::new(format!("unknown name `{}`", excerpt(name)), help)
    }

    fn metres_along(&self, graph: &mut Graph<Input>, axis: usize) -> Id {
        let operands = [graph.input(Input::Position(axis)), graph.constant(self.world.radius)];
        graph.apply(Multiply, &operands)
    }

    /// To the nearest image of a point.
    fn on_plane(&self, graph: &mut Graph<Input>, to: [Id; 2]) -> Id {
        let sides = [0, 1].map(|axis| {
            let own = self.metres_along(graph, axis);
            let side = graph.apply(Subtract, &[own, to[axis]]);
            let Some(periods) = self.world.periods else { return side };
            let [period, half] = [periods[axis], 0.5].map(|value| graph.constant(value));
            let steps = [(Divide, period), (Add, half), (Floor, half), (Multiply, period)];
            let shift =
                steps.into_iter().fold(side, |so_far, (operator, by)| graph.apply(operator, &[so_far, by]));
            graph.apply(Subtract, &[side, shift])
        });
        length(graph, &sides)
    }

    /// The arc between unit vectors a and b is 4 atan(|a − b| / (2 + |a + b|)), which is accurate at every distance.
    fn on_sphere(&self, graph: &mut Graph<Input>, [lon, lat]: [Id; 2]) -> Id {
        let [cos_lon, sin_lon, cos_lat, sin_lat] = [(Cos, lon), (Sin, lon), (Cos, lat), (Sin, lat)]
            .map(|(function, angle)| graph.apply(function, &[angle]));
        let to =
            [graph.apply(Multiply, &[cos_lat, cos_lon]), graph.apply(Multiply, &[cos_lat, sin_lon]), sin_lat];
        let own = [0, 1, 2].map(|axis| graph.input(Input::Position(axis)));
        let [chord, across] = [Subtract, Add].map(|operator| {
            let sides = [0, 1, 2].map(|axis| graph.apply(operator, &[own[axis], to[axis]]));
            length(graph, &sides)
        });
        let [two, size] = [2.0, 4.0 * self.world.radius].map(|value| graph.constant(value));
        let base = graph.apply(Add, &[two, across]);
        let tangent = graph.apply(Divide, &[chord, base]);
        let quarter = graph.apply(Atan, &[tangent]);
        graph.apply(Multiply, &[quarter, size])
    }
}

fn length(graph: &mut Graph<Input>, sides: &[Id]) -> Id {
    let squares = Vec::from_iter(sides.iter().map(|&side| graph.apply(Multiply, &[side, side])));
    let sum = squares[1..].iter().fold(squares[0], |sum, &square| graph.apply(Add, &[sum, square]));
    graph.apply(Sqrt, &[sum])
}
