//! The history streams: when they are written, and which variables they hold.

use serde::{Deserialize, Serialize};

use super::names::{is_coordinate, is_foreign, is_taken};
use crate::config::key::{Key, keys};
use crate::config::limits::STREAMS;
use crate::config::{Complaint, Reader, closest, excerpt};
use crate::dynamics::{Clock, Duration};
use crate::fields::Variable;
use crate::fields::formulas::FormulaSettings;
use crate::mesh::MeshSource;
use crate::numerics::constants::SECONDS_IN_DAY;
use crate::regrid::{
    Grid, Interpolation, LatLonKeys, Targets, VerticalAxis, read_grid, read_interpolation, read_vertical,
};
use crate::storage::parcel_places::PARCEL_AXIS;
use crate::transport::parcels::Batch;

keys! {
    Analysis, Files;

    /// The folder of all output, created if missing.
    output_dir: Text, "./movies/", "";
    /// The start of the name of each history file, and of `parcels.nc`.
    output_prefix: Text, "", "";
    /// The unit of the next three keys. 0: steps. 1: days. 2: hours. 3: seconds.
    output_timeunits [PerStream]: ANY_INTEGER, "5*0", "";
    /// The interval between records; 0 or less switches the stream off. Unset, stream 1 holds the
    /// start and the end of the run, and the others are off.
    output_frequency [PerStream]: ANY_INTEGER, "", "output_timeunits";
    /// No record is written before this time. Records still fall on multiples of the frequency.
    output_start_time [PerStream]: Integer(0, HUGE), "5*0", "output_timeunits";
    /// No record is written after this time; 0 or less is the end of the run.
    output_end_time [PerStream]: ANY_INTEGER, "5*0", "output_timeunits";
    /// The variables of stream 1, from `ps`, `geos`, `PHIS`, `u`, `v`, `w`, `omega`, `T`, `Th`, `zeta`,
    /// `div`, `geo`, `geo_i`, `dp3d`, `p`, `pnh`, `rho`, `ke`, `PSL`, `PV`, `precl`, `QFLX`, `TMQ`, `mu_i`, `area` (native grid only),
    /// the tracers `Q`, `Q2`, `Q3`, ..., and the names of `define`.
    output_varnames1 [List(VARIABLES)]: Text, "ps,u,v,T,zeta", "";
    /// The same for stream 2.
    output_varnames2 [List(VARIABLES)]: Text, "", "";
    /// The same for stream 3.
    output_varnames3 [List(VARIABLES)]: Text, "", "";
    /// The same for stream 4.
    output_varnames4 [List(VARIABLES)]: Text, "", "";
    /// The same for stream 5.
    output_varnames5 [List(VARIABLES)]: Text, "", "";
}

keys! {
    Isobar, Files;

    /// Whether each record is the mean since the one before.
    output_mean [PerStream]: Logical, "5*.false.", "";
    /// Whether pressure levels below the ground are [filled](output.md#levels).
    output_extrapolate [PerStream]: Logical, "5*.false.", "";
    /// Whether values are stored in single precision.
    output_float32 [PerStream]: Logical, "5*.false.", "";
    /// The deflate level; 0 is no compression.
    output_compression [PerStream]: Integer(0, 9), "5*0", "";
    /// The interval between the records of `parcels.nc`. Unset, it holds the start and the end of the run.
    parcel_frequency: Integer(1, HUGE), "", "steps";
    /// What is sampled along the parcels' paths, of the names that `output_varnames1` takes.
    parcel_varnames [List(VARIABLES)]: Text, "", "";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistorySettings {
    /// The streams that are switched on, by number.
    pub streams: Vec<Stream>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    /// 1 to 5, and 6 for the parcels'.
    pub number: usize,
    /// Within the output folder, as `jw_baroclinic1.nc`.
    pub file_name: String,
    pub schedule: Schedule,
    /// At least one but for parcels, each once, in the config's order.
    pub variables: Vec<Variable>,
    pub grid: Grid,
    /// Each row of the grid is stored as its mean.
    pub is_zonal: bool,
    pub interpolation: Interpolation,
    pub vertical: VerticalAxis,
    /// Pressure levels have values below the ground.
    pub extrapolates: bool,
    /// Each record is the mean since the one before.
    pub time_mean: bool,
    pub float32: bool,
    /// The deflate level, 1 to 9; 0 for none.
    pub compression: u8,
}

impl Stream {
    pub fn is_of_parcels(&self) -> bool {
        matches!(self.grid, Grid::Parcels(_))
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        if self.is_of_parcels() {
            "the parcels' stream".into()
        } else {
            format!("history stream {}", self.number)
        }
    }

    pub fn frequency_key(&self) -> String {
        if self.is_of_parcels() {
            Key::parcel_frequency.name.into()
        } else {
            format!("output_frequency({})", self.number)
        }
    }

    /// So many targets give one stored value.
    pub fn points_per_value(&self, targets: &Targets) -> usize {
        if self.is_zonal { targets.row_length() } else { 1 }
    }

    /// Whether the state at this step goes into a record, alone or as part of a mean.
    pub fn samples(&self, schedule: StepSchedule, step: u64) -> bool {
        match self.time_mean {
            // A mean goes on after the run's last record, in case the run is continued.
            true => step > schedule.start && (step <= schedule.end || self.schedule.end.is_none()),
            false => schedule.is_due(step),
        }
    }

    pub fn has_record(&self, schedule: StepSchedule, step: u64) -> bool {
        self.samples(schedule, step) && schedule.is_due(step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// `None` is the length of the run.
    pub every: Option<Duration>,
    pub start: Duration,
    /// `None` is the end of the run.
    pub end: Option<Duration>,
}

impl Schedule {
    /// The schedule in dynamics steps, or `None` if that leaves the stream off, with no file.
    pub fn in_steps(&self, clock: &Clock) -> Option<StepSchedule> {
        Some(self.rounded(clock)).filter(|steps| steps.every > 0 && steps.start <= steps.end)
    }

    /// Each time cut down to whole steps.
    pub fn rounded(&self, clock: &Clock) -> StepSchedule {
        StepSchedule {
            every: self.every.map_or(clock.total_steps.max(1), |every| clock.steps_in(every)),
            start: clock.steps_in(self.start),
            end: self.end.map_or(clock.total_steps, |end| clock.steps_in(end)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepSchedule {
    pub every: u64,
    pub start: u64,
    pub end: u64,
}

impl StepSchedule {
    /// Whether a record is written at this step, if it is step 0 or ends a cycle.
    pub fn is_due(&self, step: u64) -> bool {
        step.is_multiple_of(self.every) && (self.start..=self.end).contains(&step)
    }
}

const NAMES: [&Key; STREAMS] = [
    Key::output_varnames1,
    Key::output_varnames2,
    Key::output_varnames3,
    Key::output_varnames4,
    Key::output_varnames5,
];

/// Seconds in each of `output_timeunits`, of which the first is steps.
const UNITS: &[(i64, Option<u64>)] = &[(0, None), (1, Some(SECONDS_IN_DAY)), (2, Some(3600)), (3, Some(1))];

/// What decides the variables that a run has.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub tracers: usize,
    pub rains: bool,
    pub formulas: &'a FormulaSettings,
}

/// The files are named after the test `case`.
pub fn read_history(
    reader: &mut Reader,
    case: &str,
    mesh: &MeshSource,
    offer: Offer,
    parcels: Option<Batch>,
) -> HistorySettings {
    let prefix = reader.text(Key::output_prefix).unwrap_or_default();
    if prefix.contains('/') {
        let complaint =
            Complaint::new("output_prefix must not name a folder", "put the folder in output_dir");
        reader.refuse(Key::output_prefix, complaint);
    }
    let interpolation = read_interpolation(reader);
    let latlon_keys = LatLonKeys::read(reader);
    let mut streams = Vec::new();
    let mut left_out = Vec::new();
    for number in 1..=STREAMS {
        let (grid, is_zonal) = read_grid(reader, number, &latlon_keys, mesh);
        let vertical = read_vertical(reader, number);
        let (variables, absent) = variables(reader, NAMES[number - 1], offer, &grid);
        let Some(schedule) = schedule(reader, number) else { continue };
        left_out.extend(absent);
        if variables.is_empty() {
            reader.notice(format!(
                "history stream {number} is off: output_varnames{number} leaves it no variable"
            ));
            continue;
        }
        let extrapolates = reader.get(Key::output_extrapolate.of(number));
        if extrapolates && matches!(vertical, VerticalAxis::Height(_)) {
            reader.refuse(
                Key::output_extrapolate.of(number),
                format!("output_extrapolate fills pressure levels, and stream {number} has heights"),
            );
        }
        streams.push(Stream {
            is_zonal,
            extrapolates: extrapolates && vertical != VerticalAxis::Model,
            number,
            file_name: format!("{prefix}{case}{number}.nc"),
            schedule,
            variables,
            grid,
            interpolation,
            vertical,
            time_mean: reader.get(Key::output_mean.of(number)),
            float32: reader.get(Key::output_float32.of(number)),
            compression: reader.get(Key::output_compression.of(number)),
        });
    }
    streams.extend(parcels.map(|batch| parcel_stream(reader, &prefix, batch, offer)));
    left_out.sort();
    left_out.dedup();
    if !left_out.is_empty() {
        reader.notice(format!(
            "left out of the history, since this run or grid has none: {}",
            left_out.join(", ")
        ));
    }
    HistorySettings { streams }
}

fn parcel_stream(reader: &mut Reader, prefix: &str, batch: Batch, offer: Offer) -> Stream {
    let grid = Grid::Parcels(batch);
    let (mut variables, absent) = variables(reader, Key::parcel_varnames, offer, &grid);
    if !absent.is_empty() {
        reader.notice(format!("not sampled by the parcels, since this run has none: {}", absent.join(", ")));
    }
    // It is one of their coordinates.
    variables.retain(|&variable| variable != Variable::P);
    let every = reader.optional(Key::parcel_frequency).map(Duration::Steps);
    if every.is_none() {
        reader
            .notice("parcel_frequency is not set, so parcels.nc holds only the start and the end of the run");
    }
    Stream {
        number: STREAMS + 1,
        file_name: format!("{prefix}parcels.nc"),
        schedule: Schedule { every, start: Duration::Steps(0), end: None },
        variables,
        grid,
        is_zonal: false,
        interpolation: Interpolation::Spectral,
        vertical: VerticalAxis::Model,
        extrapolates: false,
        time_mean: false,
        float32: false,
        compression: 0,
    }
}

/// `None` if the stream is off.
fn schedule(reader: &mut Reader, stream: usize) -> Option<Schedule> {
    let unit = reader.choice(Key::output_timeunits.of(stream), UNITS);
    let duration = |count: i64| {
        unit.map_or(Duration::Steps(count as u64), |unit| Duration::Seconds(count as u64 * unit))
    };
    let start = duration(reader.get(Key::output_start_time.of(stream)));
    let end = Some(reader.get(Key::output_end_time.of(stream))).filter(|&end| end > 0).map(duration);
    let every = match reader.optional(Key::output_frequency.of(stream)) {
        Some(every @ 1..) => Some(duration(every)),
        Some(_) => return None,
        None if stream == 1 => None,
        None => {
            if reader.is_given(NAMES[stream - 1]) {
                reader
                    .notice(format!("history stream {stream} is off: output_frequency({stream}) is not set"));
            }
            return None;
        }
    };
    Some(Schedule { every, start, end })
}

/// The variables that a stream can hold, and the names of those that it cannot.
fn variables(
    reader: &mut Reader,
    key: &'static Key,
    offer: Offer,
    grid: &Grid,
) -> (Vec<Variable>, Vec<String>) {
    let (mut variables, mut absent) = (Vec::new(), Vec::new());
    for name in reader.texts(key) {
        match offer
            .formulas
            .definitions()
            .find(|defined| defined.to_string() == name)
            .or(Variable::from_name(&name))
        {
            Some(Variable::Defined(_))
                if is_taken(&name) || (name == PARCEL_AXIS && matches!(grid, Grid::Parcels(_))) =>
            {
                let complaint = Complaint::new(
                    format!("history files have a `{name}` of their own"),
                    "give the formula another name",
                );
                reader.refuse_item(key, &name, complaint);
            }
            Some(variable) if variable.tracers_needed() > offer.tracers => absent.push(name),
            Some(Variable::Precl | Variable::Qflx) if !offer.rains => absent.push(name),
            Some(Variable::Area) if *grid != Grid::Native => absent.push(name),
            Some(variable) if variables.contains(&variable) => {}
            Some(variable) => variables.push(variable),
            None if is_coordinate(&name) => {}
            None if is_foreign(&name) => absent.push(name),
            None => {
                let known =
                    offer.formulas.definitions().chain(Variable::NAMED.iter().map(|&(_, variable)| variable));
                let names = Vec::from_iter(known.map(|variable| variable.to_string()));
                let help = match closest(&name, names.iter().map(String::as_str)) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("the variables are {}, Q, Q2, ...", names.join(", ")),
                };
                reader.refuse_item(
                    key,
                    &name,
                    Complaint::new(format!("unknown variable `{}`", excerpt(&name)), help),
                );
            }
        }
    }
    (variables, absent)
}
