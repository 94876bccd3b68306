//! The run that a file belongs to, and what every file says of it.

use std::path::{Path, PathBuf};

use super::checkpoint::{Restart, RestartFile, Start};
use super::history::HistorySettings;
use super::transit::{Input, WriterChoice, Writers};
use crate::dynamics::{Clock, Hybrid};
use crate::error::Result;
use crate::fields::formulas::FormulaSettings;
use crate::kernel::Precision;
use crate::mesh::{Geometry, LocalMesh, MeshSource, Node};
use crate::netcdf::{Attributes, Dimension, File, Kind, Variable};
use crate::numerics::constants::P0;
use crate::parallel::Communicator;
use crate::regrid::Domain;

const VERSION_ATTRIBUTE: &str = "isobar_format_version";
pub const SETTINGS_ATTRIBUTE: &str = "settings";
/// The date that stands for step 0.
pub const EPOCH: &str = "2000-01-01 00:00:00";

#[derive(Clone, Copy)]
pub struct Run<'run> {
    /// The name of the test case.
    pub case: &'run str,
    /// The settings that determine the result, as a namelist.
    pub recorded: &'run str,
    pub precision: Precision,
    pub mesh_source: &'run MeshSource,
    /// The planet's, in metres.
    pub radius: f64,
    pub tracers: usize,
    pub output_dir: &'run Path,
    pub history: &'run HistorySettings,
    pub restart: &'run Restart,
    pub writers: WriterChoice,
    /// The file that gives the ground.
    pub topography: Option<&'run Path>,
    /// Those that give the air of a new run.
    pub initial_files: &'run [PathBuf],
    pub data_files: &'run [PathBuf],
    pub formulas: &'run FormulaSettings,
    pub clock: Clock,
    /// The levels in use, also where the test case makes them.
    pub levels: &'run Hybrid,
    pub mesh: &'run LocalMesh,
    pub world: &'run Communicator,
}

/// The columns that an input file is held against.
#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    /// Those of the run's mesh, each in its place.
    OfMesh,
    /// So many, of a finer mesh that is not built. The run's mesh only stands in for it.
    Unbuilt(u64),
}

impl Columns {
    pub(super) fn count(self, run: &Run) -> usize {
        match self {
            Self::OfMesh => run.mesh.global_nodes as usize,
            Self::Unbuilt(count) => count as usize,
        }
    }
}

impl Run<'_> {
    pub fn is_planar(&self) -> bool {
        self.mesh.geometry != Geometry::Sphere
    }

    /// Shares the root's file, which is on these columns, among the writers. Collective.
    pub(super) fn input(&self, file: Option<File>, columns: Columns) -> Input {
        let nodes = if columns == Columns::OfMesh { &self.mesh.nodes[..] } else { &[] };
        Input::share(file, columns.count(self), nodes, Writers::choose(self.writers, self.world), self.world)
    }

    /// Whether it goes on exactly from a checkpoint, which a branch does not.
    pub fn continues(&self) -> bool {
        matches!(self.restart.start, Start::Continue(_))
    }

    /// Whether it goes on from its latest checkpoint.
    pub(super) fn resumes_latest(&self) -> bool {
        self.restart.start == Start::Continue(RestartFile::Latest)
    }

    pub fn domain(&self) -> Domain {
        let mesh = self.mesh;
        Domain {
            geometry: mesh.geometry,
            elements: mesh.global_elements,
            nodes: mesh.global_nodes,
            radius: self.radius,
        }
    }

    pub(super) fn global_attributes(&self, title: &str) -> Attributes {
        let mut attributes = Attributes::default();
        attributes.add("Conventions", "CF-1.8");
        attributes.add("title", format!("{}: {title}", self.case));
        attributes.add("source", format!("Isobar {}", env!("CARGO_PKG_VERSION")));
        attributes.add(VERSION_ATTRIBUTE, FORMAT_VERSION);
        attributes.add("np", 4);
        if let MeshSource::CubedSphere { ne, .. } = *self.mesh_source {
            attributes.add("ne", ne as i32);
        }
        attributes.add("nlev", self.levels.count() as i32);
        attributes.add("qsize", self.tracers as i32);
        attributes.add("tstep", self.clock.tstep);
        attributes.add(SETTINGS_ATTRIBUTE, self.recorded);
        attributes
    }

    fn midpoint_axis(&self) -> Dimension {
        Dimension::fixed("lev", self.levels.count())
    }

    fn interface_axis(&self) -> Dimension {
        Dimension::fixed("ilev", self.levels.count() + 1)
    }

    /// The hybrid coordinate's variables and values. `with_formula` adds CF's account of how they and
    /// `ps` give the pressure.
    pub(super) fn level_variables(&self, with_formula: bool) -> Vec<(Variable, Vec<f64>)> {
        let table = self.levels;
        let sum = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a + b).collect::<Vec<_>>();
        let formula = |variable: Variable, [a, b]: [&str; 2]| {
            variable
                .with("standard_name", "atmosphere_hybrid_sigma_pressure_coordinate")
                .with("formula_terms", format!("a: {a} b: {b} p0: P0 ps: ps"))
        };
        let mut variables = Vec::new();
        for (axis, place, names, a, b) in [
            (self.midpoint_axis(), "midpoints", ["hyam", "hybm"], &table.a_mid, &table.b_mid),
            (self.interface_axis(), "interfaces", ["hyai", "hybi"], &table.a_interface, &table.b_interface),
        ] {
            let along = |name: &str, what: &str| {
                Variable::new(name, &[&axis]).described(&format!("{what} at layer {place}"), "1")
            };
            let eta = along(&axis.name, "hybrid level (A+B)").with("positive", "down").with("axis", "Z");
            variables.push((if with_formula { formula(eta, names) } else { eta }, sum(a, b)));
            variables.push((along(names[0], "hybrid A coefficient"), a.clone()));
            variables.push((along(names[1], "hybrid B coefficient"), b.clone()));
        }
        variables.push((Variable::new("P0", &[]).described("reference pressure", "Pa"), vec![P0]));
        if with_formula {
            let bounds =
                |name: &str| Variable::new(name, &[&self.midpoint_axis(), &Dimension::fixed("nbnd", 2)]);
            let pairs = |interfaces: &[f64]| interfaces.windows(2).flatten().copied().collect::<Vec<_>>();
            let (a, b) = (pairs(&table.a_interface), pairs(&table.b_interface));
            variables[0].0.attributes.add("bounds", "lev_bnds");
            variables.push((formula(bounds("lev_bnds"), ["hyam_bnds", "hybm_bnds"]), sum(&a, &b)));
            variables.extend([(bounds("hyam_bnds"), a), (bounds("hybm_bnds"), b)]);
        }
        variables
    }

    /// Longitude and latitude in degrees, or x and y in metres.
    pub(super) fn coordinates_of(&self, node: &Node) -> [f64; 2] {
        if self.is_planar() {
            [0, 1].map(|axis| node.position[axis] * self.radius)
        } else {
            [node.lon.to_degrees(), node.lat.to_degrees()]
        }
    }

    /// A column's area: in steradians, or in m² on a plane.
    pub(super) fn area_of(&self, node: &Node) -> f64 {
        let radius = if self.is_planar() { self.radius } else { 1.0 };
        node.area * radius * radius
    }
}

/// Of 32 bits, which classic netCDF can hold, unless it must count further than those.
pub fn step_variable(axes: &[&Dimension], last: u64) -> Variable {
    let kind = Kind::Integer(if i32::try_from(last).is_ok() { 4 } else { 8 });
    Variable { kind, ..Variable::new("step", axes) }.described("dynamics steps since the start", "1")
}

/// The two horizontal coordinates, each along its own axis.
pub fn horizontal_variables(planar: bool, [east, north]: [&Dimension; 2]) -> [Variable; 2] {
    let [first, second] = horizontal_names(planar);
    let [first, second] = [Variable::new(first, &[east]), Variable::new(second, &[north])];
    if planar {
        [
            first.described("x", "m").with("standard_name", "projection_x_coordinate"),
            second.described("y", "m").with("standard_name", "projection_y_coordinate"),
        ]
    } else {
        [
            first.described("longitude", "degrees_east").with("standard_name", "longitude"),
            second.described("latitude", "degrees_north").with("standard_name", "latitude"),
        ]
    }
}

pub fn horizontal_names(planar: bool) -> [&'static str; 2] {
    if planar { ["x", "y"] } else { ["lon", "lat"] }
}

pub fn is_isobars(file: &File) -> bool {
    file.attributes.get(VERSION_ATTRIBUTE).is_some()
}

/// Refuses a file that a later release wrote in a format unknown to this one.
pub fn check_version(file: &File) -> Result<()> {
    match file.attributes.number(VERSION_ATTRIBUTE) {
        Some(version) if version > FORMAT_VERSION.into() => Err(file.error(format!(
            "it has the newer format version {version}, and this Isobar reads up to {FORMAT_VERSION}"
        ))),
        _ => Ok(()),
    }
}

/// The format version that every file carries. A reader refuses a higher one.
const FORMAT_VERSION: i32 = 1;

/// How many of the records with these `steps` are no later than `step`. `None` unless the steps rise.
pub fn records_up_to(step: u64, steps: &[f64]) -> Option<usize> {
    steps.is_sorted_by(|a, b| a < b).then(|| steps.partition_point(|&recorded| recorded <= step as f64))
}

/// The coordinate of a file's records, which grows in chunks of so many.
pub fn time_variable(axis: &Dimension, chunk: usize) -> Variable {
    Variable { chunk: Some(vec![chunk]), ..Variable::new("time", &[axis]) }
        .described("time", &format!("days since {EPOCH}"))
        .with("standard_name", "time")
        .with("calendar", "proleptic_gregorian")
        .with("axis", "T")
}

/// cdo would take the variable for a field on a grid of its own, and then refuse to remap the file.
pub fn hidden_from_cdo(variable: Variable) -> Variable {
    variable.with("cdi", "ignore")
}
