//! Brings the variables of the initial files to the mesh's columns. The root reads a few levels at a time, and hands each to every rank.

use super::axes::Axes;
use super::catalogue::Catalogue;
use super::levels::{check_reach, usual_pressure};
use super::meaning::Role;
use super::opened::{Opened, Outline, check_same_time};
use super::places::Places;
use super::profiles::Profiles;
use super::weights::{Weights, column_spacings};
use crate::cases::InitialFiles;
use crate::error::{Error, Result};
use crate::mesh::vector::dot;
use crate::storage::Run;

/// Its methods are collective.
pub struct Sampler<'a> {
    run: &'a Run<'a>,
    request: &'a InitialFiles,
    /// The root's.
    catalogue: Option<Catalogue>,
    /// Those of the last variable, which the next is likely to share.
    weights: Option<(Places, Weights)>,
    /// Which variable was taken for what, on the root.
    taken: Vec<String>,
}

impl<'a> Sampler<'a> {
    pub fn open(run: &'a Run<'a>, request: &'a InitialFiles) -> Result<Self> {
        let catalogue = run.world.kept_on_root(|| Catalogue::open(&request.paths, run.is_planar()))?;
        Ok(Self { run, request, catalogue, weights: None, taken: Vec::new() })
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.request.paths[0], cause)
    }

    pub fn notice(&self, text: &str) {
        if self.run.world.is_root() {
            log::warn!("{}: {text}", self.request.paths[0].display());
        }
    }

    /// Says which variables were taken, and from what time.
    pub fn account(&self) {
        let time = self.catalogue.as_ref().and_then(|catalogue| {
            let axes = self.find(catalogue, Role::Temperature).ok()??;
            let (value, time) = axes.time_of(axes.record(self.request.record).ok()?)?;
            Some(format!(", at {value} {}", time.units()?))
        });
        self.notice(&format!("took {}{}", self.taken.join(", "), time.unwrap_or_default()));
    }

    pub fn surface(&mut self, role: Role) -> Result<Option<Vec<f64>>> {
        Ok(self.scalar(role)?.and_then(|mut profiles| profiles.values.pop()))
    }

    /// Within the range that the data have on each level, so that a constant stays one.
    pub fn scalar(&mut self, role: Role) -> Result<Option<Profiles>> {
        let Some(levels) = self.prepare(role)? else { return Ok(None) };
        let [profiles] = self.each_level(role, levels, |weights, values| {
            let range = [f64::INFINITY, f64::NEG_INFINITY];
            let [least, most] =
                values.iter().fold(range, |[least, most], &value| [value.min(least), value.max(most)]);
            [weights.sums(|_, point| values[point]).map(|value| value.clamp(least, most)).collect()]
        })?;
        Ok(Some(profiles))
    }

    /// What one component of the data's wind gives to u and to v.
    pub fn wind(&mut self, role: Role) -> Result<[Profiles; 2]> {
        let levels = self.prepare(role)?.ok_or_else(|| self.lacks(role))?;
        let (mesh, (places, _)) = (self.run.mesh, self.weights.as_ref().expect("it has been prepared"));
        let along = places.directions(role == Role::Eastward, self.run.is_planar());
        let bases = Vec::from_iter(mesh.nodes.iter().map(|node| [node.east(), node.north()]));
        self.each_level(role, levels, |weights, values| {
            [0, 1].map(|axis| {
                weights.sums(|column, point| values[point] * dot(along[point], bases[column][axis])).collect()
            })
        })
    }

    /// The error for a quantity that the files must have.
    pub fn lacks(&self, role: Role) -> Error {
        let error = self
            .catalogue
            .as_ref()
            .map(|catalogue| catalogue.lacks(role, role.names().1, &how_to_name(role)));
        self.run.world.share(0, error.as_ref())
    }

    fn find<'c>(&self, catalogue: &'c Catalogue, role: Role) -> Result<Option<Axes<'c>>> {
        let named = self.request.names.iter().rfind(|(ours, _)| *ours == role.names().0);
        catalogue.find(role, named.map(|(_, theirs)| theirs.as_str()), &how_to_name(role))
    }

    /// On the root, with its record.
    fn open_variable(&self, role: Role) -> Result<Option<(Opened<'_>, usize)>> {
        let catalogue = self.catalogue.as_ref().expect("the root has it");
        let Some(axes) = self.find(catalogue, role)? else { return Ok(None) };
        let record = axes.record(if role == Role::Ground { 0 } else { self.request.record })?;
        if role != Role::Ground
            && let Some(temperature) = self.find(catalogue, Role::Temperature)?
        {
            check_same_time(&temperature, &axes, self.request.record)?;
        }
        if let Some(axis) = axes.vertical {
            check_reach(&axes, axis)?;
        }
        Ok(Some((Opened::new(axes, self.run.is_planar().then_some(self.run.radius))?, record)))
    }

    /// Makes the weights of a variable, if it is there. Gives its levels, and how many are read together.
    fn prepare(&mut self, role: Role) -> Result<Option<(Vec<[f64; 2]>, usize)>> {
        let (mesh, world) = (self.run.mesh, self.run.world);
        let outline = |(opened, _): (Opened, _)| (opened.axes.variable.name.clone(), opened.outline);
        let Some((name, Outline { places, levels, batch })) =
            world.on_root(|| Ok(self.open_variable(role)?.map(outline)))?
        else {
            return Ok(None);
        };
        self.taken.push(format!("`{name}` for the {}", role.names().1));
        if self.weights.as_ref().is_none_or(|(known, _)| *known != places) {
            let weights = places.weights(&mesh.nodes, &column_spacings(mesh), self.run.is_planar());
            let outside = |cause| self.error(format!("`{name}` {cause}"));
            self.weights = Some((places, world.agree(weights.map_err(outside))?));
        }
        Ok(Some((levels, batch)))
    }

    fn each_level<const N: usize>(
        &self,
        role: Role,
        (levels, batch): (Vec<[f64; 2]>, usize),
        sample: impl Fn(&Weights, &[f64]) -> [Vec<f64>; N],
    ) -> Result<[Profiles; N]> {
        let (world, (_, weights)) = (self.run.world, self.weights.as_ref().expect("it has been prepared"));
        let opened = world.kept_on_root(|| self.open_variable(role))?.flatten();
        let mut sampled = Vec::new();
        for first in (0..levels.len()).step_by(batch) {
            let range = first..levels.len().min(first + batch);
            let read = || {
                let (opened, record) = opened.as_ref().expect("the root has it");
                opened.read((*record, range.clone(), 0..usize::MAX), role.conversion(&opened.axes)?)
            };
            let mut slabs = world.kept_on_root(read)?.unwrap_or_default().1.into_iter();
            for level in range {
                sampled.push((
                    levels[level],
                    sample(weights, &world.broadcast(0, slabs.next().unwrap_or_default())),
                ));
            }
        }
        sampled.sort_by(|one, other| usual_pressure(one.0).total_cmp(&usual_pressure(other.0)));
        Ok(std::array::from_fn(|part| {
            let (levels, values) =
                sampled.iter_mut().map(|(level, parts)| (*level, std::mem::take(&mut parts[part]))).unzip();
            Profiles { levels, values }
        }))
    }
}

fn how_to_name(role: Role) -> String {
    format!("initial_variables = '{}=NAME'", role.names().0)
}
