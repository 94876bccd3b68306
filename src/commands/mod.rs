//! The command line: one file for each subcommand.

mod allocator;
mod bench;
mod check;
mod compare;
mod completions;
mod config_args;
mod example;
mod mesh;
mod plot;
mod run;
mod tune;
mod verify;
mod version;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::backend::{choose_gpu_before_mpi, has_driver};
use crate::error::Error;
use crate::parallel::{Job, is_launched};
use crate::simulation::{Console, StopRequest, survive_file_size_limit};
pub use allocator::Allocator;

/// A hydrostatic dynamical core that gives the same bits on any CPU, GPU and rank count.
#[derive(Parser)]
#[command(
    name = "isobar",
    version,
    after_help = "Examples:
  isobar example demo > wave.nl
  isobar check wave.nl
  mpirun -n 4 isobar run wave.nl --out wave
  isobar plot wave/jw_baroclinic1.nc T -o wave.png

Exit status: 0 done; 1 files differ or a check failed; 2 bad input, nothing changed; 3 the run failed."
)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(run::Args),
    Check(check::Args),
    Verify(verify::Args),
    Tune(tune::Args),
    Bench(bench::Args),
    Compare(compare::Args),
    Mesh(mesh::Args),
    Plot(plot::Args),
    Example(example::Args),
    Completions(completions::Args),
}

impl Command {
    fn may_use_a_gpu(&self) -> bool {
        match self {
            Self::Run(run::Args { config, .. })
            | Self::Tune(tune::Args { config, .. })
            | Self::Bench(bench::Args { config, .. }) => has_driver() && config.may_use_a_gpu(),
            Self::Verify(_) => has_driver(),
            _ => false,
        }
    }
}

pub fn main() -> ExitCode {
    let started = Instant::now();
    start_logging();
    let command = match CommandLine::try_parse() {
        Ok(line) => line.command,
        // Asking the libraries loads CUDA, so it is not done before every command.
        Err(request) if request.kind() == ErrorKind::DisplayVersion => {
            let mut console = Console::standard_output(true);
            console.say(version::describe());
            return console.failure().map_or(ExitCode::SUCCESS, |error| fail(&error, true));
        }
        Err(other) => other.exit(),
    };
    if matches!(command, Command::Run(_)) {
        StopRequest::hold_signals();
    }
    if is_launched() && command.may_use_a_gpu() {
        choose_gpu_before_mpi();
    }
    let job = survive_file_size_limit().and_then(|()| Job::start());
    let outcome = job.as_ref().map_err(Clone::clone).and_then(|job| match &command {
        Command::Run(args) => run::run(args, job.world(), started).map(|()| true),
        Command::Check(args) => check::run(args, job.world()).map(|()| true),
        Command::Verify(args) => verify::run(args, job.world()),
        Command::Tune(args) => tune::run(args, job.world(), started),
        Command::Bench(args) => bench::run(args, job.world(), started).map(|()| true),
        Command::Compare(args) => compare::run(args, job.world()),
        Command::Mesh(args) => mesh::run(args, job.world()).map(|()| true),
        Command::Plot(args) => plot::run(args, job.world()).map(|()| true),
        Command::Example(args) => example::run(args, job.world()).map(|()| true),
        Command::Completions(args) => {
            completions::run(args, CommandLine::command(), job.world()).map(|()| true)
        }
    });
    match outcome {
        Ok(passed) => u8::from(!passed).into(),
        Err(error) => fail(&error, job.as_ref().map_or(true, |job| job.world().is_root())),
    }
}

fn fail(error: &Error, is_root: bool) -> ExitCode {
    if is_root {
        log::error!("{error}");
    }
    error.exit_status().into()
}

/// Errors and notices go to standard error; `RUST_LOG` can ask for more or fewer.
fn start_logging() {
    let label = |level| match level {
        log::Level::Error => "error",
        log::Level::Warn => "note",
        _ => "debug",
    };
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn"))
        .format(move |out, record| writeln!(out, "{}: {}", label(record.level()), record.args()))
        .init();
}
