//! The streams' arrays and launches. A value goes from the state through its derived field, its levels and its
//! running sum to its grid, and only then to the host.
//!
//! All of that way is in double precision in any run: a sum of singles would lose a digit for every tenfold of samples,
//! and the files hold doubles.

use std::collections::BTreeMap;

use super::contents::{Content, constants, level_count, method, most_levels, sampled};
use super::parcels::ParcelArrays;
use super::sample::{EndMean, Sample};
use super::settings::{HistorySettings, StepSchedule, Stream};
use crate::backend::{Device, Launch, Program, Scratch};
use crate::dynamics::VectorField;
use crate::dynamics::settings::Clock;
use crate::fields::{Derived, Variable};
use crate::kernel::{Field, Space, Surface};
use crate::regrid::{Grid, OutputLevels, Source, TargetArrays, TargetCounts};
use crate::transport::parcels::Parcels;

/// A GPU kernel takes only so many arrays.
const VARIABLES_PER_KERNEL: usize = 32;

/// What a [`Recorder`] is declared for.
pub struct Recording<'a> {
    /// Those that are switched on.
    pub streams: Vec<(&'a Stream, StepSchedule, TargetCounts)>,
    pub planar: bool,
    /// Whether records have fields of their own. If not, each lies in scratch, and the model waits for it.
    pub has_snapshots: bool,
}

impl<'a> Recording<'a> {
    /// Good for the kernels' code.
    pub fn stand_in(settings: &'a HistorySettings, clock: &Clock, planar: bool) -> Self {
        let with_schedule =
            |stream: &'a Stream| Some((stream, stream.schedule.in_steps(clock)?, TargetCounts::STAND_IN));
        Self {
            streams: settings.streams.iter().filter_map(with_schedule).collect(),
            planar,
            has_snapshots: true,
        }
    }
}

#[derive(Clone)]
pub struct StreamArrays {
    pub stream: Stream,
    pub schedule: StepSchedule,
    /// A mean's running sums, the number of its samples, and the launches that end it.
    pub sums: BTreeMap<Variable, Field>,
    pub samples: Surface,
    pub end_mean: Vec<Launch>,
    /// What the host fills once.
    pub constants: Vec<(Content, Field)>,
    pub way: Way,
}

/// How a stream's values get from the nodes to its points.
#[expect(clippy::large_enum_variant, reason = "a run has six at most")]
#[derive(Clone)]
pub enum Way {
    /// For each of the file's entries, the launch that takes it to a band of the grid, and its result.
    ToGrid { targets: TargetArrays, regrids: BTreeMap<Content, (Launch, Field)> },
    /// They are taken there at once, before the parcels move on.
    ToParcels(ParcelArrays),
}

/// Streams that are sampled at the same steps and on the same levels.
#[derive(Clone)]
pub struct Group {
    pub streams: Vec<usize>,
    pub sample: Vec<Launch>,
}

#[derive(Clone)]
pub struct Recorder {
    pub streams: Vec<StreamArrays>,
    pub groups: Vec<Group>,
    pub has_snapshots: bool,
    /// The surface geopotential.
    pub ground: Surface,
}

impl Recorder {
    pub fn declare(
        program: &mut Program,
        derived: &mut Derived,
        recording: &Recording,
        parcels: Option<&Parcels>,
    ) -> Self {
        let mut recorder = Self {
            streams: Vec::new(),
            groups: Vec::new(),
            has_snapshots: recording.has_snapshots,
            ground: derived.atmosphere.fields.surface_geopotential,
        };
        let mut sampled_fields = Vec::new();
        for (index, &(stream, schedule, counts)) in recording.streams.iter().enumerate() {
            if let Some(parcels) = parcels.filter(|_| stream.is_of_parcels()) {
                let (arrays, record, sample) = ParcelArrays::declare(
                    program,
                    stream,
                    parcels.probe,
                    recording.planar,
                    derived.scratch.clone(),
                );
                sampled_fields.push(record);
                recorder.groups.push(Group { streams: vec![index], sample });
                recorder.streams.push(StreamArrays::without_means(
                    program,
                    stream,
                    schedule,
                    Way::ToParcels(arrays),
                ));
                continue;
            }
            let same_grid = recorder.streams.iter().find_map(|other| match other.way {
                Way::ToGrid { targets, .. } => Some(targets).filter(|_| other.stream.grid == stream.grid),
                Way::ToParcels(_) => None,
            });
            let turns_winds = !recording.planar && stream.grid != Grid::Native;
            let targets = same_grid.unwrap_or_else(|| {
                program.in_double(|program| TargetArrays::declare(program, counts, turns_winds))
            });
            let scratch = (!recording.has_snapshots).then(|| derived.scratch.clone());
            let (arrays, record) = program
                .in_double(|program| StreamArrays::declare(program, stream, schedule, targets, scratch));
            sampled_fields.push(if stream.time_mean { arrays.sums.clone() } else { record });

            // Records in scratch take turns, so each is sampled alone.
            let may_share = stream.time_mean || recording.has_snapshots;
            let is_alike =
                |group: &&mut Group| may_share && recorder.streams[group.streams[0]].is_sampled_with(&arrays);
            match recorder.groups.iter_mut().find(is_alike) {
                Some(group) => group.streams.push(index),
                None => recorder.groups.push(Group { streams: vec![index], sample: Vec::new() }),
            }
            recorder.streams.push(arrays);
        }
        for group in &mut recorder.groups {
            let mut outputs: BTreeMap<Variable, Vec<Field>> = BTreeMap::new();
            for (&variable, &field) in group.streams.iter().flat_map(|&index| &sampled_fields[index]) {
                outputs.entry(variable).or_default().push(field);
            }
            let first = &recorder.streams[group.streams[0]].stream;
            let (atmosphere, levels) = (
                derived.atmosphere,
                program
                    .in_double(|program| OutputLevels::declare(program, &first.vertical, first.extrapolates)),
            );
            let outputs = Vec::from_iter(
                outputs
                    .into_iter()
                    .map(|(variable, fields)| (variable, derived.evaluation(program, variable), fields)),
            );
            let kernel = |outputs: &[_]| {
                program.column_in_double(
                    "sample",
                    Space::Nodes,
                    program.shape().levels,
                    Sample { atmosphere, levels, outputs: outputs.to_vec(), adds: first.time_mean },
                )
            };
            let kernels = Vec::from_iter(
                outputs.chunks(VARIABLES_PER_KERNEL).map(kernel).chain(group.sample.drain(..)),
            );
            group.sample = derived.with_inputs(program, &kernels);
        }
        recorder
    }

    /// Runs every launch once, for its timing. What it leaves means nothing. Collective.
    pub fn rehearse(&self, device: &mut Device) {
        for group in &self.groups {
            device.run_all(&group.sample);
            for arrays in group.streams.iter().map(|&index| &self.streams[index]) {
                device.write_surface(arrays.samples, |_| 1.0);
                device.run_all(&arrays.end_mean);
                if let Way::ToGrid { regrids, .. } = &arrays.way {
                    regrids.values().for_each(|&(launch, _)| device.run(launch));
                }
            }
        }
    }
}

impl StreamArrays {
    /// With the fields of a record, which lie in `scratch` if there is some.
    fn declare(
        program: &mut Program,
        stream: &Stream,
        schedule: StepSchedule,
        targets: TargetArrays,
        mut scratch: Option<Scratch>,
    ) -> (Self, BTreeMap<Variable, Field>) {
        let (nlev, samples) =
            (program.shape().levels, program.surface_of("samples of a mean", Space::List(1)));
        let (mut record, mut sums, mut end_mean) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for variable in sampled(stream, targets.directions.is_some()) {
            let levels = level_count(stream, variable, nlev);
            let field = match &mut scratch {
                Some(scratch) => scratch.field_of(program, "record", Space::Nodes, levels),
                None => program.field_of("record", Space::Nodes, levels),
            };
            record.insert(variable, field);
            if stream.time_mean {
                let sum = program.field_of("running sum", Space::Nodes, levels);
                sums.insert(variable, sum);
                end_mean.push(program.column_in_double(
                    "end_mean",
                    Space::Nodes,
                    levels,
                    EndMean { sum, samples, mean: field },
                ));
            }
        }
        let constants = Vec::from_iter(
            constants(stream).map(|content| (content, program.field_of("constant", Space::Nodes, 1))),
        );
        let recorded = record.iter().filter(|(variable, _)| stream.variables.contains(variable));
        let entries = recorded
            .map(|(&variable, &field)| (Content::Variable(variable), field))
            .chain(constants.iter().copied());
        let regrid = |(content, field): (Content, Field)| {
            let source = match (content, targets.directions) {
                (Content::Variable(variable @ (Variable::U | Variable::V)), Some(directions)) => {
                    let wind = VectorField { u: record[&Variable::U], v: record[&Variable::V] };
                    Source::Wind { wind, is_eastward: variable == Variable::U, directions }
                }
                _ => Source::Scalar(field),
            };
            let levels = field.levels().min(most_levels(targets.counts.band));
            (
                content,
                targets.regrid(
                    program,
                    scratch.clone().unwrap_or_default(),
                    source,
                    method(stream, content),
                    levels,
                ),
            )
        };
        let way = Way::ToGrid { targets, regrids: entries.map(regrid).collect() };
        (Self { stream: stream.clone(), schedule, sums, samples, end_mean, constants, way }, record)
    }

    fn without_means(program: &mut Program, stream: &Stream, schedule: StepSchedule, way: Way) -> Self {
        let (sums, end_mean, constants) = Default::default();
        let samples = program.surface_of("samples of a mean", Space::List(1));
        Self { stream: stream.clone(), schedule, sums, samples, end_mean, constants, way }
    }

    fn is_sampled_with(&self, other: &Self) -> bool {
        let steps = |Self { stream, schedule, .. }: &Self| {
            (
                stream.time_mean,
                (!stream.time_mean).then_some(schedule.every),
                schedule.start,
                stream.schedule.end.map(|_| schedule.end),
            )
        };
        (&self.stream.vertical, self.stream.extrapolates)
            == (&other.stream.vertical, other.stream.extrapolates)
            && steps(self) == steps(other)
            && !self.stream.is_of_parcels()
    }

    pub fn samples(&self, step: u64) -> bool {
        self.stream.samples(self.schedule, step)
    }
}
