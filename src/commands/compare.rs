//! `isobar compare`: two output files, or two output folders.

use std::io::Write;
use std::path::PathBuf;

use crate::error::Result;
use crate::parallel::Communicator;
use crate::tools::compare::{Options, Verdict, compare};

/// Compare two output files, or the .h5 and .nc files of two folders
///
/// The exit status is 0 if they are identical (or within --rtol), and 1 if they differ.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar compare one-rank/ seven-ranks/
  isobar compare ours/jw_baroclinic1.nc homme/jw_baroclinic1.nc --fields ps,u,v,T --rtol 1e-9")]
pub struct Args {
    /// A netCDF or HDF5 file, or a folder
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Pass a field whose largest difference is at most this fraction of its largest magnitude
    #[arg(long, value_name = "X", value_parser = tolerance)]
    rtol: Option<f64>,
    /// Compare only these fields
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    fields: Vec<String>,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rtol| (0.0..f64::INFINITY).contains(rtol)).ok_or("expected a number, 0 or more")
}

/// Whether the two agree.
pub fn run(args: &Args, world: &Communicator) -> Result<bool> {
    world.on_root(|| {
        let options = Options { rtol: args.rtol, fields: args.fields.clone() };
        let comparison = compare(&args.a, &args.b, &options)?;
        let report = match args.json {
            true => serde_json::to_string_pretty(&comparison).expect("plain data serialises"),
            false => comparison.to_string(),
        };
        // With standard output closed, the exit status still gives the verdict.
        let _ = writeln!(std::io::stdout(), "{report}");
        Ok(comparison.verdict != Verdict::Different)
    })
}
