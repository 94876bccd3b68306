//! Times layouts, and holds each to the bits of the first.

use super::report::Layout;
use crate::backend::Execution;
use crate::error::Error;
use crate::mesh::Assignment;
use crate::parallel::Communicator;
use crate::simulation::{Settings, Simulation};

/// A gain below this share of the time is taken for noise.
pub const NOISE: f64 = 0.02;

/// A layout is timed for about this long, within these numbers of cycles.
const TARGET_SECONDS: f64 = 0.5;
const FEWEST_CYCLES: usize = 2;
const MOST_CYCLES: usize = 24;

#[derive(Debug, thiserror::Error)]
#[error(
    "the state after step {step} differs with {layout}, so no tuning was written; `isobar verify` can say where"
)]
pub struct ChangedBits {
    step: u64,
    layout: String,
}

/// Why the search cannot go on.
pub enum Halt {
    Error(Error),
    Bits(ChangedBits),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Its methods are collective.
pub struct Stopwatch<'a> {
    pub settings: Settings,
    pub ranks: &'a Communicator,
    /// The cycles for which each layout is timed, as the first decides.
    cycles: Option<usize>,
    /// The cycles for which each team size is timed.
    pub repeats: usize,
    /// The state hash at each step that the first layout reached.
    hashes: std::collections::BTreeMap<u64, u64>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(settings: Settings, ranks: &'a Communicator) -> Self {
        Self { settings, ranks, cycles: None, repeats: 1, hashes: Default::default() }
    }

    fn start(&self, execution: &Execution) -> Result<Simulation, Halt> {
        let settings = Settings { execution: execution.clone(), ..self.settings.clone() };
        Ok(Simulation::new(settings, Assignment::Configured, self.ranks)?)
    }

    /// Times a new simulation.
    pub fn time(&mut self, execution: &Execution) -> Result<(Layout, Simulation), Halt> {
        let mut simulation = self.start(execution)?;
        Ok((self.time_cycles(&mut simulation, execution.clone())?, simulation))
    }

    /// The fastest of some cycles: whatever else the machine does can only add to a time.
    fn time_cycles(&mut self, simulation: &mut Simulation, execution: Execution) -> Result<Layout, Halt> {
        let mut best = simulation.time_cycle()?;
        let cycle_seconds = best * self.settings.time.steps_per_cycle() as f64;
        let cycles = *self
            .cycles
            .get_or_insert(((TARGET_SECONDS / cycle_seconds) as usize).clamp(FEWEST_CYCLES, MOST_CYCLES));
        for _ in 1..cycles {
            best = best.min(simulation.time_cycle()?);
        }
        self.check_bits(simulation)?;
        let tile_size = self.ranks.share(0, Some(&simulation.device.tile_size()));
        Ok(Layout::timed(execution, tile_size, best))
    }

    pub fn check_bits(&mut self, simulation: &mut Simulation) -> Result<(), Halt> {
        let hash = simulation.state_hash();
        if *self.hashes.entry(simulation.step).or_insert(hash) == hash {
            return Ok(());
        }
        let (device, hardware) = (&simulation.device, &simulation.description.hardware);
        let teams: String =
            device.teams().iter().map(|team| format!(", {}={}", team.kernel, team.size)).collect();
        let layout = format!("{hardware}, tile_size={}{teams}", device.tile_size());
        Err(Halt::Bits(ChangedBits { step: simulation.step, layout }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::load_text;

    #[test]
    fn a_layout_that_changes_the_bits_halts_the_search() {
        let text = "&ctl_nl test_case='jw_baroclinic', ne=2, tstep=600 / &isobar_nl nlev=4, device='cpu' /";
        let (settings, solo) = (load_text(text).unwrap().settings, Communicator::solo());
        let execution = settings.execution.clone();
        let mut stopwatch = Stopwatch::new(settings, &solo);
        assert!(stopwatch.time(&execution).is_ok());
        assert!(stopwatch.time(&Execution { tile_size: Some(5), ..execution.clone() }).is_ok());
        stopwatch.settings.time.tstep = Some(600.001);
        assert!(matches!(stopwatch.time(&execution), Err(Halt::Bits(_))));
    }
}
