//! Writes a checkpoint through the root.

use std::path::Path;

use super::format::{CHECKSUM, Checksum, FINGERPRINT, FetchField, State, fingerprint};
use crate::error::Result;
use crate::fields::{self, Layers, Quantity};
use crate::netcdf::{Dimension, Header, Variable, Writer};
use crate::storage::disk::{Draft, cannot_write};
use crate::storage::run::{EPOCH, horizontal_names, horizontal_variables, step_variable};
use crate::storage::{Run, columns};

/// What a checkpoint holds besides the model's state.
#[derive(Default)]
pub struct Extras<'values> {
    /// Node fields, each with its vertical axis if it has one.
    pub fields: Vec<(Quantity, Option<Dimension>, &'values [f64])>,
    pub scalars: Vec<(String, Vec<f64>)>,
}

enum Source<'values> {
    /// The model's field of this index.
    Model(usize),
    Held(&'values [f64]),
}

pub fn write(run: &Run, path: &Path, state: &State, extras: &Extras, fetch: FetchField) -> Result<()> {
    let (mesh, world) = (run.mesh, run.world);
    let geometry = [
        mesh.nodes.iter().map(|node| run.coordinates_of(node)[0]).collect(),
        mesh.nodes.iter().map(|node| run.coordinates_of(node)[1]).collect(),
        mesh.nodes.iter().map(|node| run.area_of(node)).collect(),
    ];
    let small = small_variables(run, state, extras);
    let large = node_variables(run, state, extras, &geometry);
    let mut header = Header { attributes: run.global_attributes("model state"), ..Header::default() };
    header.attributes.add(FINGERPRINT, fingerprint(mesh, world));
    small.iter().for_each(|(variable, _)| header.add(variable.clone()));
    large.iter().for_each(|(variable, _)| header.add(variable.clone()));

    let file = world.kept_on_root(|| create(path, &header, &small))?;
    let mut buffer = Vec::new();
    for (variable, source) in &large {
        let values = match *source {
            Source::Held(values) => values,
            Source::Model(index) => {
                buffer.resize(state.fields[index].layers.count(run.levels.count()) * mesh.nodes.len(), 0.0);
                world.agree(fetch(index, &mut buffer))?;
                &buffer
            }
        };
        let mut checksum = Checksum::default();
        let writer = file.as_ref().map(|(writer, _)| writer);
        columns::gather(mesh, world, variable, values, |slab, values| {
            checksum.add(values);
            writer.expect("the root has the file").write(&variable.name, &slab.start, &slab.count, values)
        })?;
        world.agree(writer.map_or(Ok(()), |writer| seal(writer, variable, &checksum)))?;
    }
    world.agree(file.map_or(Ok(()), |(writer, draft)| writer.close().and_then(|()| draft.publish())))
}

fn create(path: &Path, header: &Header, small: &[(Variable, Vec<f64>)]) -> Result<(Writer, Draft)> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(cannot_write(path))?;
    let draft = Draft::of(path)?;
    let writer = Writer::create(draft.path(), path, header)?;
    for (variable, values) in small {
        let mut checksum = Checksum::default();
        checksum.add(values);
        writer.write_all(variable, values)?;
        seal(&writer, variable, &checksum)?;
    }
    Ok((writer, draft))
}

fn seal(writer: &Writer, variable: &Variable, checksum: &Checksum) -> Result<()> {
    writer.set_attribute(&variable.name, CHECKSUM, &checksum.text().into())
}

/// The variables that every rank knows whole.
fn small_variables(run: &Run, state: &State, extras: &Extras) -> Vec<(Variable, Vec<f64>)> {
    let time = Variable::new("time", &[]).described("time", &format!("seconds since {EPOCH}"));
    let mut variables = vec![
        (step_variable(&[]), vec![state.step as f64]),
        (time, vec![state.step as f64 * run.clock.tstep]),
    ];
    variables.extend(run.level_variables(false));
    for (name, values) in state.scalars.iter().chain(&extras.scalars).filter(|(_, values)| !values.is_empty())
    {
        let axis = Dimension::fixed(&format!("{name}_index"), values.len());
        variables.push((Variable::new(name, &[&axis]), values.clone()));
    }
    variables
}

/// `geometry` is the two coordinates and the area of each node.
fn node_variables<'values>(
    run: &Run,
    state: &State,
    extras: &Extras<'values>,
    geometry: &'values [Vec<f64>; 3],
) -> Vec<(Variable, Source<'values>)> {
    let planar = run.is_planar();
    let ncol = Dimension::fixed("ncol", run.mesh.global_nodes as usize);
    let on_columns = |field: &Quantity, vertical: Option<&Dimension>| {
        let axes: Vec<&Dimension> = vertical.into_iter().chain([&ncol]).collect();
        field.along(&axes).with("coordinates", horizontal_names(planar).join(" "))
    };
    let [east, north] = horizontal_variables(planar, [&ncol, &ncol]);
    let area = on_columns(&fields::Variable::Area.quantity(planar), None);
    let mut variables: Vec<_> =
        [east, north, area].into_iter().zip(geometry.iter().map(|values| Source::Held(values))).collect();
    for (index, field) in state.fields.iter().enumerate() {
        let vertical = match field.layers {
            Layers::Surface => None,
            Layers::Midpoints => Some(run.midpoint_axis()),
            Layers::Interfaces => Some(run.interface_axis()),
        };
        variables.push((on_columns(field, vertical.as_ref()), Source::Model(index)));
    }
    for (field, vertical, values) in &extras.fields {
        variables.push((on_columns(field, vertical.as_ref()), Source::Held(values)));
    }
    variables
}
