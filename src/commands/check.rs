//! `isobar check`.

use super::config_args::ConfigArgs;
use crate::error::Result;
use crate::parallel::Communicator;
use crate::simulation::{Console, preview};

/// Validate a config and print its plan: mesh, stable steps, memory for each rank
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar check wave.nl
  isobar check wave.nl --set ne=120 --set tstep=75 --ranks 16 --device gpu")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Estimate the memory for this many ranks [default: those of this job]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    ranks: Option<u32>,
}

pub fn run(args: &Args, world: &Communicator) -> Result<()> {
    let settings = args.config.load(world)?;
    let description = preview(&settings, args.ranks.map(|ranks| ranks as usize), world)?;
    let mut console = Console::standard_output(world.is_root());
    description.log_notices(world);
    console.say(description);
    console.confirm(world)
}
