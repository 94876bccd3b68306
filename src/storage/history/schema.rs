//! What a stream's file holds, and in what shape. It follows from the settings and the grid alone.

use std::ops::Range;
use std::path::PathBuf;

use super::cells::Cells;
use super::contents::{Content, is_constant, most_levels};
use super::settings::{StepSchedule, Stream};
use crate::fields::formulas::Purpose;
use crate::fields::{self, Layers};
use crate::netcdf::{Attribute, Dimension, Header, Kind, Variable};
use crate::numerics::constants::DAY;
use crate::regrid::{FILL_VALUE, Grid, Interpolation, Station, Targets, VerticalAxis};
use crate::storage::parcel_places::PARCEL_AXIS;
use crate::storage::run::{
    hidden_from_cdo, horizontal_names, horizontal_variables, step_variable, time_variable,
};
use crate::storage::{Checkpoint, Run};

/// Those of a file that say how its values were made, and that of a variable which the user has defined.
pub const METHOD_ATTRIBUTES: [&str; 3] = ["interpolation", "extrapolation", PARCELS_ATTRIBUTE];
pub const PARCELS_ATTRIBUTE: &str = "parcels";
pub const FORMULA_ATTRIBUTE: &str = "formula";
/// Records in a chunk of the time axis.
const TIME_CHUNK: usize = 256;
/// Up to this many points, all levels go in one chunk.
const FEW_POINTS: usize = 1024;

/// The steps that a record stands for; the same two unless it is a mean.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub step: u64,
    pub from_step: u64,
}

/// A variable of the file whose values come from the ranks.
pub struct Entry {
    pub content: Content,
    pub variable: Variable,
    /// `None` if it has no vertical axis.
    pub levels: Option<usize>,
}

impl Entry {
    /// The levels in one of its chunks.
    pub fn chunk_levels(&self) -> usize {
        self.levels.and(self.variable.record_chunk()).map_or(1, |chunk| chunk[1])
    }
}

pub struct Schema {
    pub stream: Stream,
    pub path: PathBuf,
    pub schedule: StepSchedule,
    pub targets: Targets,
    pub bands: Vec<Range<usize>>,
    pub header: Header,
    /// The variables that the root knows whole, with their values.
    pub axes: Vec<(Variable, Vec<f64>)>,
    /// Those of native columns.
    pub cells: Option<Cells>,
    pub constants: Vec<Entry>,
    pub recorded: Vec<Entry>,
    pub planar: bool,
    pub nlev: usize,
    pub tstep: f64,
}

impl Schema {
    /// Collective.
    pub fn new(
        run: &Run,
        stream: &Stream,
        schedule: StepSchedule,
        targets: &Targets,
        continued: Option<&Checkpoint>,
    ) -> Self {
        let title = if stream.is_of_parcels() { "parcels".into() } else { stream.name() };
        let mut schema = Self {
            stream: stream.clone(),
            path: run.output_dir.join(&stream.file_name),
            schedule,
            targets: targets.clone(),
            bands: targets.bands(),
            header: Header { attributes: run.global_attributes(&title), ..Header::default() },
            axes: Vec::new(),
            cells: (stream.grid == Grid::Native).then(|| Cells::of(run)),
            constants: Vec::new(),
            recorded: Vec::new(),
            planar: run.is_planar(),
            nlev: run.levels.count(),
            tstep: run.clock.tstep,
        };
        schema.define_time(run.clock.total_steps);
        let horizontal = schema.define_axes(run);
        let has_holes = targets.may_have_holes(run.mesh);
        if stream.extrapolates {
            schema.header.attributes.add(METHOD_ATTRIBUTES[1], "below the ground, as by ECMWF");
        }
        if let Grid::Parcels(batch) = stream.grid {
            let step = continued.map_or(0, Checkpoint::release_step);
            schema.header.attributes.add(PARCELS_ATTRIBUTE, format!("{batch}, released at step {step}"));
        }
        let formulas = run.formulas.compile(schema.planar).expect("the mesh suits the formulas");
        for &variable in &stream.variables {
            let mut entry = schema.entry(variable, &horizontal, has_holes);
            if let fields::Variable::Defined(defined) = variable {
                let formula = formulas.find(Purpose::Definition(defined)).expect("it is the config's");
                entry.variable.attributes.add(FORMULA_ATTRIBUTE, formulas.spelled_out(formula));
            }
            schema.header.add(entry.variable.clone());
            if is_constant(stream, variable) { &mut schema.constants } else { &mut schema.recorded }
                .push(entry);
        }
        schema
    }

    pub fn vertical_axis(&self, layers: Layers) -> Option<Dimension> {
        Some(match (layers, &self.stream.vertical) {
            (Layers::Surface, _) => return None,
            _ if self.stream.is_of_parcels() => return None,
            (Layers::Midpoints, VerticalAxis::Model) => Dimension::fixed("lev", self.nlev),
            (Layers::Interfaces, VerticalAxis::Model) => Dimension::fixed("ilev", self.nlev + 1),
            (_, VerticalAxis::Pressure(levels)) => Dimension::fixed("plev", levels.len()),
            (_, VerticalAxis::Height(levels)) => Dimension::fixed("height", levels.len()),
        })
    }

    /// What the file has of a record beside its entries, in the header's order.
    pub fn times(&self, Stamp { step, from_step }: Stamp) -> Vec<f64> {
        let [start, end] = [from_step, step].map(|step| step as f64 * self.tstep / DAY);
        if self.stream.time_mean { vec![end, start, end, step as f64] } else { vec![end, step as f64] }
    }

    fn add_axis(&mut self, variable: Variable, values: Vec<f64>) {
        self.header.add(variable.clone());
        self.axes.push((variable, values));
    }

    fn define_time(&mut self, last_step: u64) {
        let axis = Dimension::unlimited("time");
        let time = time_variable(&axis, TIME_CHUNK);
        if self.stream.time_mean {
            let bounds = Variable::new("time_bnds", &[&axis, &Dimension::fixed("nbnd", 2)]);
            self.header.add(time.with("bounds", "time_bnds"));
            self.header.add(Variable { chunk: Some(vec![TIME_CHUNK, 2]), ..bounds });
        } else {
            self.header.add(time);
        }
        self.header.add(hidden_from_cdo(Variable {
            chunk: Some(vec![TIME_CHUNK]),
            ..step_variable(&[&axis], last_step)
        }));
    }

    fn define_levels(&mut self, run: &Run) {
        let (levels, name, units, standard_name, positive) = match &self.stream.vertical {
            VerticalAxis::Pressure(levels) => (levels, "pressure", "Pa", "air_pressure", "down"),
            VerticalAxis::Height(levels) => (levels, "height above sea level", "m", "altitude", "up"),
            VerticalAxis::Model => {
                let variables = run.level_variables(self.stream.variables.contains(&fields::Variable::Ps));
                return variables.into_iter().for_each(|(variable, values)| self.add_axis(variable, values));
            }
        };
        let axis = self.vertical_axis(Layers::Midpoints).expect("midpoints have an axis");
        let variable = (Variable::new(&axis.name, &[&axis]).described(name, units))
            .with("standard_name", standard_name)
            .with("positive", positive)
            .with("axis", "Z");
        self.add_axis(variable, levels.clone());
    }

    /// Returns the horizontal dimensions, slowest first.
    fn define_axes(&mut self, run: &Run) -> Vec<Dimension> {
        if !self.stream.is_of_parcels() {
            self.define_levels(run);
        }
        let horizontal = match &self.targets.clone() {
            Targets::Parcels(count) => return vec![self.define_parcels(*count, run)],
            Targets::Native(columns) => return vec![self.define_columns(*columns)],
            Targets::Grid { east, north, weights } => self.define_grid(east, north, weights.as_deref()),
            Targets::Stations(stations) => vec![self.define_stations(stations)],
        };
        let method = match self.stream.interpolation {
            Interpolation::Spectral => "spectral",
            Interpolation::Bilinear => "bilinear",
        };
        self.header.attributes.add(METHOD_ATTRIBUTES[0], method);
        horizontal
    }

    fn define_grid(&mut self, east: &[f64], north: &[f64], weights: Option<&[f64]>) -> Vec<Dimension> {
        let [x, y] = horizontal_names(self.planar);
        let (columns, rows) = (Dimension::fixed(x, east.len()), Dimension::fixed(y, north.len()));
        let [x, y] = horizontal_variables(self.planar, [&columns, &rows]);
        self.add_axis(y.with("axis", "Y"), north.to_vec());
        if !self.stream.is_zonal {
            self.add_axis(x.with("axis", "X"), east.to_vec());
        }
        if let Some(weights) = weights {
            let variable = Variable::new("gw", &[&rows]).described("latitude weights", "1");
            self.add_axis(hidden_from_cdo(variable), weights.to_vec());
        }
        if self.stream.is_zonal { vec![rows] } else { vec![rows, columns] }
    }

    fn define_stations(&mut self, stations: &[Station]) -> Dimension {
        let list = Dimension::fixed("station", stations.len());
        let [x, y] = horizontal_variables(self.planar, [&list, &list]);
        let [east, north] = self.targets.axes();
        self.add_axis(y, north);
        self.add_axis(x, east);
        let width = stations.iter().map(|station| station.name.len()).fold(1, usize::max);
        let padded = stations.iter().flat_map(|at| at.name.bytes().chain(std::iter::repeat(0)).take(width));
        let names = Variable::new("station_name", &[&list, &Dimension::fixed("name_length", width)])
            .with("long_name", "station name")
            .with("_Encoding", "utf-8");
        self.add_axis(
            Variable { kind: Kind::Text, ..hidden_from_cdo(names) },
            padded.map(f64::from).collect(),
        );
        list
    }

    /// The root does not know where native columns lie, so their coordinates come from the ranks.
    fn define_columns(&mut self, columns: usize) -> Dimension {
        let list = Dimension::fixed("ncol", columns);
        let cells = self.cells.expect("native columns have cells");
        cells.define(&mut self.header, &list);
        for (axis, variable) in horizontal_variables(self.planar, [&list, &list]).into_iter().enumerate() {
            let variable = cells.with_bounds(variable);
            self.header.add(variable.clone());
            self.constants.push(Entry { content: Content::Coordinate(axis), variable, levels: None });
        }
        list
    }

    /// As CF's trajectories at common times. Only the root needs their numbers.
    fn define_parcels(&mut self, count: usize, run: &Run) -> Dimension {
        let (time, list) = (Dimension::unlimited("time"), Dimension::fixed(PARCEL_AXIS, count));
        self.header.attributes.add("featureType", "trajectory");
        let numbers = Variable { kind: Kind::Integer(4), ..Variable::new(PARCEL_AXIS, &[&list]) }
            .with("long_name", "place of the parcel in the input, from 1")
            .with("cf_role", "trajectory_id");
        self.add_axis(
            numbers,
            (1..=count).filter(|_| run.world.is_root()).map(|number| number as f64).collect(),
        );

        let pressure =
            fields::Variable::P.quantity(self.planar).along(&[]).with("positive", "down").with("axis", "Z");
        let coordinates = horizontal_variables(self.planar, [&list, &list]).into_iter().chain([pressure]);
        for (axis, variable) in coordinates.enumerate() {
            let (dimensions, chunk) = (vec![time.clone(), list.clone()], Some(vec![1, self.bands[0].len()]));
            let variable = Variable { dimensions, chunk, ..variable };
            self.header.add(variable.clone());
            self.recorded.push(Entry { content: Content::Coordinate(axis), variable, levels: None });
        }
        list
    }

    fn entry(&self, content: fields::Variable, horizontal: &[Dimension], has_holes: bool) -> Entry {
        let (stream, targets) = (&self.stream, &self.targets);
        let field = content.quantity(self.planar);
        let time = (!is_constant(stream, content)).then(|| Dimension::unlimited("time"));
        let vertical = self.vertical_axis(field.layers);
        let levels = vertical.as_ref().map(|axis| axis.length);
        let mut variable = field.along(&time.iter().chain(&vertical).chain(horizontal).collect::<Vec<_>>());

        let band = self.bands[0].len();
        let is_one_piece = |levels| stream.is_zonal && self.bands.len() == 1 && levels <= most_levels(band);
        let mut chunk: Vec<usize> = time.iter().map(|_| 1).collect();
        chunk
            .extend(levels.map(|levels| if band <= FEW_POINTS || is_one_piece(levels) { levels } else { 1 }));
        chunk.push(band / targets.row_length());
        chunk.extend(horizontal.get(1).map(|columns| columns.length));
        variable.chunk = Some(chunk);
        variable.deflate = stream.compression;
        variable.kind = if stream.float32 { Kind::Float } else { Kind::Double };

        if has_holes || vertical.is_some() && stream.vertical != VerticalAxis::Model {
            let fill =
                if stream.float32 { Attribute::Floats(vec![FILL_VALUE as f32]) } else { FILL_VALUE.into() };
            variable.attributes.add("_FillValue", fill);
        }
        if horizontal.len() == 1 && !stream.is_zonal {
            let names = horizontal_names(self.planar).join(" ");
            variable
                .attributes
                .add("coordinates", if stream.is_of_parcels() { format!("time {names} p") } else { names });
        }
        if let Some(cells) = self.cells {
            cells.describe(&mut variable);
        }
        let along_rows = if self.planar { "projection_x_coordinate: mean" } else { "longitude: mean" };
        let in_time = time.map(|_| if stream.time_mean { "time: mean" } else { "time: point" });
        let methods = Vec::from_iter(in_time.into_iter().chain(stream.is_zonal.then_some(along_rows)));
        if !methods.is_empty() {
            variable.attributes.add("cell_methods", methods.join(" "));
        }
        Entry { content: Content::Variable(content), variable, levels }
    }
}
