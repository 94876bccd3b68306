//! Team sizes: what the config asks for, and what a compiled kernel allows.

use super::Program;
use super::settings::Execution;
use crate::error::{Error, Result};

/// The team of the GPU kernels of one name: threads for a stage, columns for the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub kernel: &'static str,
    pub is_stage: bool,
    pub size: usize,
    /// A stage needs a warp for each element of a tile.
    pub least: usize,
    /// The largest size that can launch, and what sets it.
    pub limit: usize,
    pub cause: String,
}

impl Team {
    pub const WARP: usize = 32;

    /// The sizes worth trying. A stage's size is set with the tiles, and is only an upper bound after that.
    pub fn sizes(&self) -> impl Iterator<Item = usize> + use<> {
        self.least..=if self.is_stage { self.least } else { self.limit }
    }

    /// Sizes are multiples of this: a warp takes an element, and a column stands alone.
    pub fn granule(&self) -> usize {
        if self.is_stage { Self::WARP } else { 1 }
    }

    pub(super) fn check(&self, size: usize) -> Result<()> {
        let Self { kernel, limit, cause, .. } = self;
        let (key, unit) = if self.is_stage { ("team_size", "threads") } else { ("team_columns", "columns") };
        if size > *limit {
            return Err(Error::input(format!(
                "kernel '{kernel}' cannot launch with a team of {size} {unit}: its limit is {limit}, set by \
                 {cause}; lower {key} or its entry in kernel_teams"
            )));
        }
        if size < self.least || !size.is_multiple_of(self.granule()) {
            return Err(Error::input(format!(
                "kernel '{kernel}' cannot launch with a team of {size} {unit}: it needs a multiple of {}, from {} up",
                self.granule(),
                self.least
            )));
        }
        Ok(())
    }

    /// The size that the config asks for, if any.
    pub(super) fn requested(kernel: &str, is_stage: bool, execution: &Execution) -> Option<usize> {
        let own = execution.kernel_teams.iter().find(|(name, _)| name == kernel).map(|&(_, size)| size);
        own.or(if is_stage { execution.team_size } else { execution.team_columns })
    }
}

impl Program {
    /// Refuses an entry of `kernel_teams` that names no kernel of this run.
    pub fn check_team_names(&self, execution: &Execution) -> Result<()> {
        let mut names = self.kernel_names();
        names.retain(|&name| self.tasks.iter().any(|task| task.name == name && task.code().is_some()));
        match execution.kernel_teams.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            None => Ok(()),
            Some((name, _)) => Err(Error::input(format!(
                "kernel_teams names '{name}', which this run does not have; its kernels are {}",
                names.join(", ")
            ))),
        }
    }
}
