//! Jobs whose processes MPI fails to join. validate/machine/slurm.sh does the same under a real Slurm.

use crate::support::{SMALL, Sandbox};

#[test]
fn tasks_that_mpi_does_not_join_are_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let run = sandbox.isobar(["run", "a.nl", "--out", "out"]).set("nmax=2");
    run.clone()
        .env("SLURM_STEP_NUM_TASKS", "4")
        .exits(2)
        .complains_once("Slurm started 4 tasks")
        .complains_once("--mpi=pmix");
    assert!(!sandbox.path("out").exists());
    run.clone().env("SLURM_STEP_NUM_TASKS", "1").succeeds();
    // As when mpirun has started its daemons on three nodes with srun.
    run.env("SLURM_STEP_NUM_TASKS", "3").ranks(2).succeeds();
}
