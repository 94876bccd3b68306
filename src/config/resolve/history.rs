//! The history streams: when they are written, and which variables they hold.

use super::targets;
use super::time::SECONDS_IN_DAY;
use crate::config::keys::{self as k, Key};
use crate::config::limits::STREAMS;
use crate::config::reader::Reader;
use crate::config::report::{Complaint, closest, excerpt};
use crate::config::{Case, Duration, Grid, History, Interpolation, MeshSource, Schedule, Stream, Variable};

const NAMES: [&Key; STREAMS] =
    [k::output_varnames1, k::output_varnames2, k::output_varnames3, k::output_varnames4, k::output_varnames5];

/// Seconds in each of `output_timeunits`, of which the first is steps.
const UNITS: &[(i64, Option<u64>)] = &[(0, None), (1, Some(SECONDS_IN_DAY)), (2, Some(3600)), (3, Some(1))];

const INTERPOLATIONS: &[(i64, Interpolation)] = &[(0, Interpolation::Spectral), (1, Interpolation::Bilinear)];

/// Written whether or not they are asked for.
const COORDINATES: &str = "time lat lon lev ilev hyam hybm hyai hybi gw";

/// HOMME's variables that belong to its other models, physics or tools.
const FOREIGN: &str =
    "w_i precl FU FV hypervis max_dx min_dx cv_lat cv_lon corners faceno phys_lat phys_lon geop";

pub fn history(reader: &mut Reader, case: &Case, mesh: &MeshSource, tracers: usize) -> History {
    let prefix = reader.text(k::output_prefix).unwrap_or_default();
    if prefix.contains('/') {
        let complaint =
            Complaint::new("output_prefix must not name a folder", "put the folder in output_dir");
        reader.refuse(k::output_prefix, complaint);
    }
    let interpolation = reader.choice(k::interp_type, INTERPOLATIONS);
    let globe = targets::LatLonKeys::read(reader);
    let mut streams = Vec::new();
    let mut left_out = Vec::new();
    for number in 1..=STREAMS {
        let grid = targets::grid(reader, number, &globe, mesh);
        let vertical = targets::vertical(reader, number);
        let (variables, absent) = variables(reader, NAMES[number - 1], tracers, &grid);
        let Some(schedule) = schedule(reader, number) else { continue };
        left_out.extend(absent);
        if variables.is_empty() {
            reader.notice(format!(
                "history stream {number} is off: output_varnames{number} leaves it no variable"
            ));
            continue;
        }
        streams.push(Stream {
            number,
            file_name: format!("{prefix}{}{number}.nc", case.name()),
            schedule,
            variables,
            grid,
            interpolation,
            vertical,
            time_mean: reader.get(k::output_mean.of(number)),
            float32: reader.get(k::output_float32.of(number)),
            compression: reader.get(k::output_compression.of(number)),
        });
    }
    left_out.sort();
    left_out.dedup();
    if !left_out.is_empty() {
        reader.notice(format!(
            "left out of the history, since this run or grid has none: {}",
            left_out.join(", ")
        ));
    }
    History { streams }
}

/// `None` if the stream is off.
fn schedule(reader: &mut Reader, stream: usize) -> Option<Schedule> {
    let unit = reader.choice(k::output_timeunits.of(stream), UNITS);
    let duration = |count: i64| {
        unit.map_or(Duration::Steps(count as u64), |unit| Duration::Seconds(count as u64 * unit))
    };
    let start = duration(reader.get(k::output_start_time.of(stream)));
    let end = Some(reader.get(k::output_end_time.of(stream))).filter(|&end| end > 0).map(duration);
    let every = match reader.optional(k::output_frequency.of(stream)) {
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
    tracers: usize,
    grid: &Grid,
) -> (Vec<Variable>, Vec<String>) {
    let (mut variables, mut absent) = (Vec::new(), Vec::new());
    for name in reader.texts(key) {
        let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(&name));
        match Variable::from_name(&name) {
            Some(Variable::Tracer(index)) if index >= tracers => absent.push(name),
            Some(Variable::Area) if *grid != Grid::Native => absent.push(name),
            Some(variable) if variables.contains(&variable) => {}
            Some(variable) => variables.push(variable),
            None if is_among(COORDINATES) => {}
            None if is_among(FOREIGN) => absent.push(name),
            None => {
                let names = Variable::NAMED.map(|(name, _)| name);
                let help = match closest(&name, names) {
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
