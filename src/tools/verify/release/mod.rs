//! Small built-in runs whose state hashes are known, by which a build shows that it gives the release's bits.

use crate::backend::Execution;
use crate::error::Result;
use crate::kernel::Precision;
use crate::mesh::Assignment;
use crate::parallel::Communicator;
use crate::simulation::{Extras, Simulation, load_text};

pub struct PinnedRun {
    pub name: &'static str,
    namelist: &'static str,
    /// Its state hash in each precision. A commit that changes one says why, and CHANGELOG.md declares it.
    double: u64,
    single: u64,
}

pub const PINNED_RUNS: [PinnedRun; 4] = [
    PinnedRun {
        name: "wave",
        namelist: include_str!("wave.nl"),
        double: 0xabeb_e907_4ba6_4775,
        single: 0xff70_941f_aa94_a68e,
    },
    PinnedRun {
        name: "climate",
        namelist: include_str!("climate.nl"),
        double: 0xa1e3_07a7_9d00_17c1,
        single: 0x805a_d766_b263_4a50,
    },
    PinnedRun {
        name: "pulse",
        namelist: include_str!("pulse.nl"),
        double: 0x04f1_d0a6_bea2_6e09,
        single: 0xd5fd_a27b_8eee_98c6,
    },
    PinnedRun {
        name: "transport",
        namelist: include_str!("transport.nl"),
        double: 0xf767_4fd7_19f8_fc5e,
        single: 0xd8d4_98cb_10fa_0323,
    },
];

impl PinnedRun {
    pub fn hash(&self, precision: Precision) -> u64 {
        if precision == Precision::Single { self.single } else { self.double }
    }

    /// The hash that these ranks give, on the processor that `execution` names. Collective.
    pub fn run(&self, execution: &Execution, precision: Precision, ranks: &Communicator) -> Result<u64> {
        let mut settings = load_text(self.namelist)?.settings;
        settings.precision = precision;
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
