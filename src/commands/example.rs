//! `isobar example`: the configs of `configs/`, built into the binary.

use clap::builder::PossibleValuesParser;

use crate::error::Result;
use crate::parallel::Communicator;
use crate::simulation::Console;

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../configs/", $name, ".nl")))),*]
    };
}

/// Names and texts. Each text opens with a comment that describes it, and names any file that it needs.
const EXAMPLES: &[(&str, &str)] = &examples![
    "demo",
    "jw-baroclinic",
    "jw-baroclinic-ne30",
    "e3sm",
    "e3sm-ne30",
    "held-suarez",
    "held-suarez-ne30",
    "held-suarez-formulas",
    "heat-source",
    "mountain",
    "ensemble",
    "parcels",
    "forecast",
    "nudged",
    "dcmip2012-1-1",
    "dcmip2012-1-1-ne30",
    "dcmip2012-1-2",
    "dcmip2012-1-2-ne30",
    "dcmip2012-2-0",
    "dcmip2012-2-0-ne30",
    "dcmip2016-1",
    "dcmip2016-1-ne30",
    "moist-wave",
    "moist-wave-ne30",
    "cyclone",
    "cyclone-ne30",
    "moist-held-suarez",
    "moist-held-suarez-ne30",
    "rotated-wave",
    "rossby-wave",
    "mountain-waves",
    "gravity-wave",
    "gravity-wave-slice",
    "terrain-transport",
    "pressure-pulse",
    "pressure-pulse-ne30",
    "taylor-green",
    "taylor-green-ne30",
];

/// Print an example config, or list them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar example
  isobar example jw-baroclinic > wave.nl
  isobar example taylor-green | isobar run - --out vortices")]
pub struct Args {
    /// The config to print [default: list them]
    #[arg(value_parser = names(), ignore_case = true, hide_possible_values = true)]
    name: Option<String>,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(EXAMPLES.iter().map(|&(name, _)| name))
}

/// The text of the example of this name, in any letter case.
pub fn find(name: &str) -> Option<&'static str> {
    EXAMPLES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|&(_, text)| text)
}

pub fn run(args: &Args, world: &Communicator) -> Result<()> {
    let mut console = Console::standard_output(world.is_root());
    match args.name.as_deref().and_then(find) {
        Some(text) => console.say(text.trim_end()),
        None => console.say(list()),
    }
    console.confirm(world)
}

fn list() -> String {
    let width = EXAMPLES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = EXAMPLES.iter().map(|(name, text)| {
        let description = match name.strip_suffix("-ne30") {
            Some(coarser) => &format!("{coarser} on a finer mesh, for a GPU or many cores."),
            None => text.lines().next().unwrap_or_default().trim_start_matches(['!', ' ']),
        };
        format!("{name:width$}  {description}")
    });
    lines.collect::<Vec<_>>().join("\n")
}
