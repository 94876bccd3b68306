//! Brings records of the data files to a rank's columns. Each rank reads the rows that it needs, and tells no other.

use std::path::PathBuf;
use std::sync::Arc;

use super::series::{Series, field};
use crate::error::Result;
use crate::ingest::opened::Opened;
use crate::ingest::places::Places;
use crate::ingest::weights::{Weights, column_spacings};
use crate::mesh::Node;
use crate::mesh::vector::dot;
use crate::netcdf::File;
use crate::storage::Run;

/// Each component of a source, as `[level][column]` from the top down.
pub type Record = Vec<Vec<f64>>;

/// What all sources share.
pub struct Setting {
    paths: Vec<PathBuf>,
    nodes: Vec<Node>,
    spacings: Vec<f64>,
    /// The mesh's unit of length, if it is a plane.
    plane: Option<f64>,
}

impl Setting {
    pub fn new(run: &Run, paths: &[PathBuf]) -> Self {
        let (nodes, spacings) = (run.mesh.nodes.clone(), column_spacings(run.mesh));
        Self { paths: paths.to_vec(), nodes, spacings, plane: run.is_planar().then_some(run.radius) }
    }
}

pub struct RecordReader {
    setting: Arc<Setting>,
    components: Vec<Series>,
    /// Those of the last file, which the next is likely to share.
    weights: Option<(Places, Weights)>,
}

impl RecordReader {
    pub fn new(setting: Arc<Setting>, components: Vec<Series>) -> Self {
        Self { setting, components, weights: None }
    }

    pub fn read(&mut self, record: usize) -> Result<Record> {
        let Self { setting, components, weights } = self;
        let Setting { paths, nodes, spacings, plane } = &**setting;
        let mut sums = vec![vec![0.0; components[0].levels.len().max(1) * nodes.len()]; components.len()];
        for (component, Series { name, role, levels, records }) in components.iter().enumerate() {
            let (file, index) = (File::open(&paths[records[record].0])?, records[record].1);
            let refuse = |cause: &str| file.error(format!("`{name}` {cause}"));
            let axes = field(&file, name, Some(plane.is_some()))
                .ok_or_else(|| refuse("is no field of this mesh's shape"))?;
            let opened = Opened::new(axes, *plane)?;
            let (stored, places) = (&opened.outline.levels, &opened.outline.places);
            if weights.as_ref().is_none_or(|(known, _)| known != places) {
                let made =
                    places.weights(nodes, spacings, plane.is_some()).map_err(|cause| refuse(&cause))?;
                *weights = Some((places.clone(), made));
            }
            let (_, weights) = weights.as_ref().expect("they have been made");
            let along = (components.len() > 1).then(|| places.directions(component == 0, plane.is_some()));
            let to_si = role.map(|role| role.conversion(&opened.axes)).transpose()?;
            let convert = |value: f64| match &to_si {
                _ if !value.is_finite() => Err(refuse(&format!("has missing values in record {index}"))),
                Some(to_si) => to_si(value),
                None => Ok(value),
            };
            let changed = || refuse("has changed since the run began");
            if stored.len() != levels.len().max(1) {
                return Err(changed());
            }
            for first in (0..stored.len()).step_by(opened.outline.batch) {
                let batch = first..stored.len().min(first + opened.outline.batch);
                let (first_point, slabs) = opened.read((index, batch.clone(), weights.reach()), convert)?;
                for (level, slab) in stored[batch].iter().zip(slabs) {
                    let k = if levels.is_empty() {
                        0
                    } else {
                        levels.iter().position(|own| own == level).ok_or_else(changed)?
                    };
                    let value = |point: usize| slab[point - first_point];
                    for (axis, sums) in sums.iter_mut().enumerate() {
                        let sums = sums[k * nodes.len()..].iter_mut();
                        let Some(along) = &along else {
                            sums.zip(weights.bounded_sums(value)).for_each(|(sum, value)| *sum = value);
                            continue;
                        };
                        let basis = |node: &Node| if axis == 0 { node.east() } else { node.north() };
                        let parts = weights
                            .sums(|column, point| value(point) * dot(along[point], basis(&nodes[column])));
                        sums.zip(parts).for_each(|(sum, part)| *sum += part);
                    }
                }
            }
        }
        Ok(sums)
    }
}
