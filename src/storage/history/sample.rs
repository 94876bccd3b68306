//! From the model's variables to a stream's, still on the mesh's nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::schema::{Content, Entry, Schema, is_constant};
use crate::fields::{Layers, Variable};
use crate::mesh::Node;
use crate::regrid::{Brackets, Ends, Targets, VerticalAxis, interface_pressures};
use crate::storage::Run;

/// A field laid out `[level][node]`, shared with the thread that remaps it.
pub type Values = Arc<Vec<f64>>;
pub type Fields = BTreeMap<Variable, Values>;

/// The model's variable that gives a stream's, if one is needed.
fn origin(variable: Variable) -> Option<Variable> {
    match variable {
        Variable::Phis => Some(Variable::Geos),
        Variable::Pnh => Some(Variable::P),
        Variable::MuI | Variable::Area => None,
        other => Some(other),
    }
}

/// The node fields that a stream's records are remapped from: its variables that change in time,
/// with both components of the wind if it needs either.
pub fn sampled(schema: &Schema) -> Vec<Variable> {
    let mut variables: Vec<Variable> =
        schema.stream.variables.iter().copied().filter(|&v| !is_constant(v)).collect();
    let turns_wind = !schema.planar && !matches!(schema.remapper.targets, Targets::Native(_));
    if turns_wind && variables.iter().any(|variable| matches!(variable, Variable::U | Variable::V)) {
        variables.extend([Variable::U, Variable::V]);
    }
    variables.sort();
    variables.dedup();
    variables
}

/// What the model must supply for a stream's [`constants`].
pub fn constant_inputs(schema: &Schema) -> impl Iterator<Item = Variable> {
    schema.stream.variables.iter().copied().filter(|&variable| is_constant(variable)).filter_map(origin)
}

/// What it must supply for one of the stream's samples.
pub fn inputs(schema: &Schema) -> Vec<Variable> {
    let sampled = sampled(schema);
    let coordinate = match schema.stream.vertical {
        _ if sampled.iter().all(|&variable| variable.layers() == Layers::Surface) => None,
        VerticalAxis::Model => None,
        VerticalAxis::Pressure(_) => Some(Variable::Dp3d),
        VerticalAxis::Height(_) => Some(Variable::GeoI),
    };
    sampled.into_iter().filter_map(origin).chain(coordinate).collect()
}

/// The values of a stream's entries that have no time axis, in the schema's order.
pub fn constants(run: &Run, schema: &Schema, fetched: &Fields) -> Vec<Values> {
    let at_nodes = |value: &dyn Fn(&Node) -> f64| Arc::new(run.mesh.nodes.iter().map(value).collect());
    let values = |entry: &Entry| match entry.content {
        Content::Coordinate(axis) => at_nodes(&|node| run.coordinates_of(node)[axis]),
        Content::Variable(Variable::Area) => at_nodes(&|node| run.area_of(node)),
        Content::Variable(_) => fetched[&Variable::Geos].clone(),
    };
    schema.constants.iter().map(values).collect()
}

/// The [`sampled`] fields on the stream's levels, from its [`inputs`].
pub fn on_output_levels(schema: &Schema, fetched: &Fields) -> Fields {
    let (axis, nodes) = (&schema.stream.vertical, schema.nodes);
    let bracket = |layers: Layers| match axis {
        VerticalAxis::Pressure(_) => Brackets::new(
            axis,
            &interface_pressures(schema.top_pressure, &fetched[&Variable::Dp3d], nodes),
            layers,
            nodes,
        ),
        _ => Brackets::new(axis, &fetched[&Variable::GeoI], layers, nodes),
    };
    let (mut midpoints, mut interfaces) = (None, None);
    let mut fields = Fields::new();
    for variable in sampled(schema) {
        let layers = variable.layers();
        let model = match origin(variable) {
            Some(origin) => fetched[&origin].clone(),
            None => Arc::new(vec![1.0; layers.count(schema.nlev) * nodes]),
        };
        if *axis == VerticalAxis::Model || layers == Layers::Surface {
            fields.insert(variable, model);
            continue;
        }
        let brackets = if layers == Layers::Midpoints { &mut midpoints } else { &mut interfaces };
        let is_pressure = matches!(variable, Variable::P | Variable::Pnh);
        let ends = if is_pressure || variable == Variable::Geo { Ends::Extended } else { Ends::Held };
        let mut values = brackets.get_or_insert_with(|| bracket(layers)).apply(&model, ends);
        if let (true, VerticalAxis::Pressure(levels)) = (is_pressure, axis) {
            for (plane, &level) in values.chunks_mut(nodes.max(1)).zip(levels) {
                plane.iter_mut().filter(|value| !value.is_nan()).for_each(|value| *value = level);
            }
        }
        fields.insert(variable, Arc::new(values));
    }
    fields
}
