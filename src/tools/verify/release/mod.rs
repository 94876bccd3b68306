//! Small built-in runs whose state hashes are known, by which a build shows that it gives the release's bits.

use crate::backend::Execution;
use crate::error::Result;
use crate::mesh::Assignment;
use crate::parallel::Communicator;
use crate::simulation::{Extras, Simulation, load_text};

pub struct PinnedRun {
    pub name: &'static str,
    namelist: &'static str,
    /// A commit that changes one says why, and CHANGELOG.md declares it.
    pub hash: u64,
}

pub const PINNED_RUNS: [PinnedRun; 4] = [
    PinnedRun { name: "wave", namelist: include_str!("wave.nl"), hash: 0xabeb_e907_4ba6_4775 },
    PinnedRun { name: "climate", namelist: include_str!("climate.nl"), hash: 0xa1e3_07a7_9d00_17c1 },
    PinnedRun { name: "pulse", namelist: include_str!("pulse.nl"), hash: 0x04f1_d0a6_bea2_6e09 },
    PinnedRun { name: "transport", namelist: include_str!("transport.nl"), hash: 0xf767_4fd7_19f8_fc5e },
];

impl PinnedRun {
    /// The hash that these ranks give, on the processor that `execution` names. Collective.
    pub fn run(&self, execution: &Execution, ranks: &Communicator) -> Result<u64> {
        let mut settings = load_text(self.namelist)?.settings;
        // Team sizes are chosen for the kernels of the user's own config.
        settings.execution =
            Execution { team_size: None, team_columns: None, kernel_teams: Vec::new(), ..execution.clone() };
        let mut simulation = Simulation::new(settings, Assignment::Internal, ranks)?;
        while simulation.step < simulation.model.clock().total_steps {
            simulation.advance(Extras::default());
        }
        simulation.check_health()?;
        Ok(simulation.state_hash())
    }
}
