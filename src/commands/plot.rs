//! `isobar plot`: a map, section or animation of one field, or a time series.

use std::io::Write;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::tools::plot::{Level, Request, Time, View, plot};

/// Draw a map, section, time series or animation of a field from a history file or checkpoint
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  isobar plot movies/jw_baroclinic1.nc ps -o wave.png
  isobar plot movies/jw_baroclinic1.nc T --day 9 --pressure 850
  isobar plot new/state.h5 u --minus old/state.h5 --level 20
  isobar plot movies/jw_baroclinic1.nc u --section
  isobar plot movies/jw_baroclinic1.nc ps --animate
  isobar plot movies/jw_baroclinic1.nc ps --tracks movies/parcels.nc
  isobar plot movies/diagnostics.nc total_energy"
)]
pub struct Args {
    /// A netCDF or HDF5 file
    file: PathBuf,
    /// The field's name, as ps or T
    #[arg(value_name = "VAR")]
    variable: String,
    /// The picture to write [default: VAR.png]
    #[arg(short, long, value_name = "F.png")]
    output: Option<PathBuf>,
    /// The record, from 0; -1 is the last [default: -1]
    #[arg(long, value_name = "N", visible_alias = "record")]
    time: Option<i64>,
    /// The record nearest this many days
    #[arg(long, value_name = "D", conflicts_with = "time", value_parser = finite)]
    day: Option<f64>,
    /// The level, from 1 at the model's top [default: the lowest]
    #[arg(long, value_name = "K", group = "vertical")]
    level: Option<usize>,
    /// The level nearest this pressure
    #[arg(long, value_name = "HPA", group = "vertical", value_parser = finite)]
    pressure: Option<f64>,
    /// The level nearest this height, in a file of heights
    #[arg(long, value_name = "METRES", group = "vertical", value_parser = finite)]
    height: Option<f64>,
    /// Draw zonal means against latitude and level
    #[arg(long, conflicts_with_all = ["vertical", "series"])]
    section: bool,
    /// Draw the area-weighted mean against time
    #[arg(long, conflicts_with_all = ["time", "day", "animate"])]
    series: bool,
    /// Make every record a frame of an animated PNG
    #[arg(long, conflicts_with_all = ["time", "day"])]
    animate: bool,
    /// Subtract the same field of another file
    #[arg(long, value_name = "FILE", visible_alias = "diff")]
    minus: Option<PathBuf>,
    /// Draw the tracks of a run's parcels over the map, up to its time
    #[arg(long, value_name = "parcels.nc", conflicts_with_all = ["section", "series"])]
    tracks: Option<PathBuf>,
    /// Draw at most so many, the first in the file
    #[arg(long, value_name = "N", default_value_t = 300, requires = "tracks", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    most_tracks: u32,
    /// The ends of the colour bar, or of a time series' axis [default: from the data]
    #[arg(long, num_args = 2, value_names = ["LOW", "HIGH"], value_parser = finite, allow_hyphen_values = true, action = clap::ArgAction::Set)]
    range: Vec<f64>,
    /// A title in place of the field's name, time and level
    #[arg(long)]
    title: Option<String>,
    /// The picture's width
    #[arg(long, value_name = "PIXELS", default_value_t = 1200, value_parser = clap::value_parser!(u16).range(400..=8000))]
    width: u16,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.abs() < 1e290).ok_or("expected a finite number")
}

pub fn run(args: &Args, world: &Communicator) -> Result<()> {
    let picture =
        (args.output.clone()).unwrap_or_else(|| format!("{}.png", args.variable.replace('/', "-")).into());
    // This also keeps a slip of the hand from overwriting a data file.
    if !picture.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
        return Err(Error::in_file(&picture, "the picture's name must end in .png"));
    }
    let range = match args.range[..] {
        [low, high] if high - low > (1e-12 * high.abs()).max(1e-290) => Some([low, high]),
        [] => None,
        _ => return Err(Error::input("--range needs LOW below HIGH")),
    };
    let level = args.level.map(Level::Number).or(args.pressure.map(Level::Pressure));
    let request = Request {
        file: args.file.clone(),
        variable: args.variable.clone(),
        view: match (args.section, args.series) {
            (true, _) => View::Section,
            (_, true) => View::Series,
            _ => View::Map,
        },
        animates: args.animate,
        minus: args.minus.clone(),
        tracks: args.tracks.clone().map(|path| (path, args.most_tracks as usize)),
        time: args.time.map(Time::Record).or(args.day.map(Time::Day)),
        level: level.or(args.height.map(Level::Height)),
        range,
        title: args.title.clone(),
        width: args.width.into(),
    };
    world.on_root(|| {
        let shown = plot(&request, &picture)?;
        // With standard output closed, the picture is still there.
        let _ = writeln!(std::io::stdout(), "{}: {shown}", picture.display());
        Ok(())
    })
}
