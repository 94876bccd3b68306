//! What launchers tell a process, and the signals that they send.

use super::{run_after, with_stand_in};
use crate::support::{SMALL, Sandbox, binary};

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

#[test]
fn a_command_typed_in_a_slurm_shell_is_no_task() {
    let sandbox = Sandbox::new();
    let in_shell = |task| {
        let job = run_after(&sandbox, 1, &format!("export SLURM_TASK_PID={task}"));
        job.env("SLURM_STEP_NUM_TASKS", "4").env("SLURM_PTY_PORT", "40000")
    };
    in_shell("$PPID").env("PMIX_RANK", "0").succeeds().prints("1 rank;");
    in_shell("$PPID").ranks(2).succeeds().prints("2 ranks;");
    in_shell("$$").exits(2).complains_once("Slurm started 4 tasks");
}

/// Copies that took themselves for whole jobs would race for the folder.
#[test]
fn hydras_port_is_known_for_a_launcher() {
    let sandbox = Sandbox::new();
    let job = run_after(&sandbox, 1, "true")
        .env("PMI_ID", "1")
        .env("MPI_LOCALNRANKS", "2")
        .env("MPI_LOCALRANKID", "1");
    job.exits(2).complains_once("the launcher started 2 processes");
}

#[test]
fn a_warning_during_start_up_stops_the_run_at_a_checkpoint() {
    let sandbox = Sandbox::new();
    let job = run_after(&sandbox, 2, &with_stand_in(&sandbox)).env("SIGNAL_IN_INIT", "1");
    let outcome = job.set("nmax=1000000").succeeds();
    assert_eq!(outcome.stderr.matches("MPI's handler ran").count(), 2, "{outcome}");
    assert_eq!(sandbox.json("out/report.json")["finished"], false);
}

#[test]
fn a_border_to_itself_is_that_of_a_square_share() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let launcher = std::env::var("MPIRUN").unwrap_or("mpirun".into());
    let job = sandbox
        .program(&launcher, ["-n", "1", &binary(), "bench", "a.nl", "--border", "--json", "--cycles", "1"]);
    let report: serde_json::Value =
        serde_json::from_str(&job.set("ne=10 tstep=200 nu=1e15 tile_size=16").succeeds().stdout).unwrap();
    let tendency =
        report["kernels"].as_array().unwrap().iter().find(|kernel| kernel["name"] == "tendency").unwrap();
    // Five stages send four fields of 11 levels, at four points of each of the 4 √600 edges.
    let edges = tendency["bytes_sent"].as_f64().unwrap() / f64::from(5 * 4 * 11 * 4 * 8);
    approx::assert_relative_eq!(edges, 4.0 * 600_f64.sqrt(), max_relative = 0.1);
    sandbox.isobar(["bench", "a.nl", "--border"]).exits(2).complains_once("mpirun -n 1");
}

#[test]
fn check_tells_the_room_that_the_run_will_take() {
    for keys in [
        "nmax=40 restartfreq=8 output_frequency=4",
        "nmax=600 interp_nlon=16 interp_nlat=8 output_frequency=2 lean_checkpoints=T restartfreq=20",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.nl", SMALL);
        let job = |command| sandbox.isobar([command, "a.nl", "--out", "out"]).set(keys).succeeds().stdout;
        let plan = job("check");
        let megabytes = plan.split_once("Disk         about ").unwrap().1.split_once(" MB in all").unwrap().0;
        job("run");
        let files =
            ["out", "out/restart"].into_iter().flat_map(|folder| sandbox.path(folder).read_dir().unwrap());
        let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
        approx::assert_relative_eq!(
            megabytes.parse::<f64>().unwrap(),
            bytes as f64 / 1e6,
            max_relative = 0.1
        );
    }
}

#[test]
fn with_no_nthreads_a_rank_takes_the_cores_that_are_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let threads = |ranks: usize, allowance: &str| {
        let job = sandbox
            .program("env", ["-u", "ISOBAR_NTHREADS", allowance, &binary(), "run", "a.nl", "--out", "out"]);
        job.set("nmax=0").ranks(ranks).succeeds();
        let hardware = sandbox.json("out/report.json")["hardware"].as_str().unwrap().to_owned();
        hardware.rsplit(' ').nth(1).unwrap().parse::<usize>().unwrap()
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(threads(1, "SLURM_CPUS_ON_NODE="), cores);
    assert_eq!(threads(1, "SLURM_CPUS_ON_NODE=1"), 1);
    assert!(threads(2, "SLURM_CPUS_ON_NODE=") <= cores.div_ceil(2));
}
