//! `isobar completions`.

use crate::error::Result;
use crate::parallel::Communicator;
use crate::simulation::Console;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar completions bash > ~/.local/share/bash-completion/completions/isobar
  isobar completions zsh > ~/.zfunc/_isobar
  isobar completions fish > ~/.config/fish/completions/isobar.fish")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut command: clap::Command, world: &Communicator) -> Result<()> {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "isobar", &mut script);
    let mut console = Console::standard_output(world.is_root());
    console.say(String::from_utf8_lossy(&script).trim_end());
    console.confirm(world)
}
