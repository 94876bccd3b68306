//! `isobar tune`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::config_args::ConfigArgs;
use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::simulation::Console;
use crate::storage::{folder_of, refuse_to_replace_data, write_whole};
use crate::tools::tune;

/// Find the fastest team sizes, tile size and threads
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar tune wave.nl -o tuning.nl
  isobar run wave.nl --tuning tuning.nl")]
pub struct Args {
    #[command(flatten)]
    pub config: ConfigArgs,
    /// The namelist to write, for `--tuning` [default: tuning.nl in the output folder]
    #[arg(short = 'o', long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Try no more layouts than fit in this time
    #[arg(long, value_name = "N", default_value_t = 45)]
    seconds: u32,
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
}

/// Returns whether every layout gave the same bits.
pub fn run(args: &Args, world: &Communicator, started: Instant) -> Result<bool> {
    let settings = args.config.load(world)?;
    let path = args.write.clone().unwrap_or(settings.output_dir.join("tuning.nl"));
    world.on_root(|| prepare_to_write(&path, &args.config.config))?;

    let mut console = Console::standard_output(world.is_root());
    let tuning = match tune::tune(settings, world, started + Duration::from_secs(args.seconds.into()))? {
        Ok(tuning) => tuning,
        Err(changed) => {
            if world.is_root() {
                log::error!("{changed}");
            }
            return Ok(false);
        }
    };
    world.on_root(|| write_whole(&path, |file| file.write_all(tuning.namelist().as_bytes())))?;
    if args.json {
        console.say_json(&tuning);
    } else {
        let name = path.to_string_lossy();
        let word = shlex::try_quote(&name).expect("a path that was written has no zero byte");
        console.say(format_args!("{tuning}\nWrote {name}; use it with --tuning {word}"));
    }
    console.confirm(world).map(|()| true)
}

/// Finds out before the search whether the tuning can be written, and would replace only what it may.
fn prepare_to_write(path: &Path, config: &Path) -> Result<()> {
    let refusal =
        |what| Error::input(format!("{} is {what}; name another file for the tuning", path.display()));
    if path.canonicalize().is_ok_and(|path| config.canonicalize().is_ok_and(|config| config == path)) {
        return Err(refusal("the config"));
    } else if path.is_dir() {
        return Err(refusal("a folder"));
    } else if path.exists() && !path.is_file() {
        return Err(refusal("a device or a pipe"));
    }
    refuse_to_replace_data(path)?;
    let cannot_write = |why| format!("cannot write {}: {why}", path.display());
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).map_err(cannot_write).map_err(Error::Input)?;
    tempfile::tempfile_in(folder).map(drop).map_err(cannot_write).map_err(Error::Run)
}
