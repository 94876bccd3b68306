//! `diagnostics.nc`, and what a run and `bench` say of their time.

use crate::support::{Job, SMALL, Sandbox};

const FILL_VALUE: f64 = 9.969_209_968_386_869e36;

fn run(sandbox: &Sandbox, out: &str) -> Job {
    sandbox.write("small.nl", SMALL);
    sandbox.isobar(["run", "small.nl", "--out", out])
}

#[test]
fn it_holds_the_printed_numbers_of_statefreq_alone() {
    let sandbox = Sandbox::new();
    let printed =
        run(&sandbox, "out").set("test_case=held_suarez0 moisture=wet nmax=14 statefreq=6").succeeds().stdout;
    let series = |name| sandbox.variable("out/diagnostics.nc", name);
    assert_eq!(series("step"), [0.0, 6.0, 12.0]);
    assert_eq!(series("time")[1], 6.0 * 1200.0 / 86400.0);
    let table = printed.split("Step 12,").nth(1).unwrap();
    for (row, column, name) in [
        ("T (K)", 0, "T_min"),
        ("T (K)", 3, "T_max_level"),
        ("ps (Pa)", 2, "ps_sum"),
        ("u forcing (m/s²)", 2, "u_forcing_max"),
        ("mass (kg/m²)", 0, "mass"),
        ("kinetic", 0, "kinetic_energy"),
        ("internal", 2, "internal_energy_forcing"),
        ("total", 4, "total_energy_remap"),
        ("energy drift", 0, "energy_drift"),
        ("Q mass", 2, "Q_mass_forcing"),
        ("Q2 mass", 3, "Q2_variance_dynamics"),
        ("dry air mass", 0, "dry_air_mass"),
    ] {
        let line = table.lines().find_map(|line| line.trim().strip_prefix(row)).unwrap();
        let shown: f64 = line.split_whitespace().nth(column).unwrap().parse().unwrap();
        assert!(
            (series(name)[2] - shown).abs() <= 1e-7 * shown.abs(),
            "{name} is {}, not {shown}",
            series(name)[2]
        );
    }
    assert!(series("total_energy_remap")[0] == FILL_VALUE && series("total_energy")[0] < 1e10);
}

/// The records cross a chunk, and reach the file in other batches each time.
#[test]
fn a_restart_leaves_no_mark_in_it() {
    let sandbox = Sandbox::new();
    let run = |out| run(&sandbox, out).set("ne=1 nlev=3 qsize=1 statefreq=2 output_frequency=0");
    run("straight").set("nmax=300").succeeds();
    run("legs").set("nmax=270 restartfreq=100").ranks(2).succeeds();
    run("legs").set("nmax=258 runtype=1 restartfile=legs/restart/R000000100.h5").succeeds();
    run("legs").set("nmax=300 runtype=1 restartfile=legs/state.h5").succeeds();
    assert_eq!(sandbox.variable("legs/diagnostics.nc", "step").len(), 151);
    assert!(sandbox.read("legs/diagnostics.nc") == sandbox.read("straight/diagnostics.nc"));

    sandbox.write("legs/diagnostics.nc", "remains");
    run("legs")
        .set("nmax=302 runtype=1 restartfile=latest")
        .succeeds()
        .complains_once("diagnostics.nc.damaged");
    assert_eq!(sandbox.variable("legs/diagnostics.nc", "step"), [302.0]);
}

#[test]
fn it_never_takes_in_another_runs_records() {
    let sandbox = Sandbox::new();
    let run = |out| run(&sandbox, out).set("output_frequency=0");
    run("out").succeeds();
    run("other").set("tstep=600").succeeds();
    run("out")
        .set("tstep=600 nmax=6 runtype=1 restartfile=other/state.h5")
        .succeeds()
        .complains_once("diagnostics.nc.other");
    assert_eq!(sandbox.variable("out/diagnostics.nc", "step"), [6.0]);
    assert_eq!(sandbox.variable("out/diagnostics.nc.other", "step"), [0.0, 2.0, 4.0]);

    // Its own records stay, also when it goes back to before a change of settings.
    run("own").set("restartfreq=2").succeeds();
    run("own").set("nmax=6 nu=3e18 runtype=1 restartfile=own/state.h5").succeeds();
    run("own").set("runtype=1 restartfile=own/restart/R000000002.h5").succeeds();
    assert_eq!(sandbox.variable("own/diagnostics.nc", "step"), [0.0, 2.0, 4.0]);
    run("own").set("disable_diagnostics=T").succeeds();
    assert!(
        !sandbox.path("own/diagnostics.nc").exists() && sandbox.path("own/diagnostics.nc.previous").exists()
    );
}

#[test]
fn folders_are_compared_without_it() {
    let sandbox = Sandbox::new();
    run(&sandbox, "often").succeeds();
    run(&sandbox, "seldom").set("statefreq=4").succeeds();
    run(&sandbox, "never").set("disable_diagnostics=T").succeeds();
    assert!(!sandbox.path("never/diagnostics.nc").exists());
    sandbox.isobar(["compare", "often", "seldom"]).succeeds();
    sandbox.isobar(["compare", "often", "never"]).succeeds();
    sandbox.isobar(["compare", "often/diagnostics.nc", "seldom/diagnostics.nc"]).exits(1);
}

#[test]
fn plot_draws_it() {
    let sandbox = Sandbox::new();
    run(&sandbox, "out").set("nmax=8").succeeds();
    run(&sandbox, "seldom").set("nmax=8 statefreq=4").succeeds();
    let plot = |name| sandbox.isobar(["plot", "out/diagnostics.nc", name]);
    plot("mass").succeeds().prints("5 records");
    plot("total_energy_remap").succeeds().prints("4 records");
    plot("u_max").args(["--minus", "seldom/diagnostics.nc"]).succeeds().prints("3 records, min 0, max 0");
    assert!(
        sandbox.read("mass.png").starts_with(b"\x89PNG")
            && sandbox.read("mass.png") != sandbox.read("u_max.png")
    );
    plot("mass").args(["--day", "0"]).exits(2).complains_once("is drawn against time");
    plot("energy").exits(2).complains_once("total_energy,");
}

#[test]
fn a_run_says_where_its_time_went() {
    let sandbox = Sandbox::new();
    run(&sandbox, "out")
        .set("nmax=8 restartfreq=4")
        .succeeds()
        .prints("Time loop took")
        .prints("checkpoints");
    let report = sandbox.json("out/report.json");
    let parts = ["model", "diagnostics", "history", "checkpoints"]
        .map(|part| report["loop_seconds"][part].as_f64().unwrap());
    assert!(parts.iter().all(|&seconds| seconds > 0.0), "{report}");
}

#[test]
fn bench_weighs_each_event_by_its_frequency_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let job = sandbox.isobar(["bench", "small.nl", "--json", "--cycles", "2"]).ranks(2);
    let keys = "nmax=400 statefreq=1 restartfreq=200 output_frequency=100,20 output_mean=T,F output_varnames1=T output_varnames2=ps";
    let report: serde_json::Value = serde_json::from_str(&job.set(keys).succeeds().stdout).unwrap();
    let of = |list: &str, name: &str, field: &str| {
        report[list]
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["name"] == name)
            .unwrap_or_else(|| panic!("no {name} in {report}"))[field]
            .as_f64()
            .unwrap()
    };
    let [moved, compulsory] =
        ["bytes", "compulsory_bytes"].map(|field| move |name| of("kernels", name, field));
    assert!(compulsory("hydrostatics") == 0.0 && moved("hydrostatics") > 0.0);
    // Five stages read four fields and a base, and write four; the first's base is its input, and the last has two.
    let field = compulsory("second_laplacian") / 12.0;
    assert!(
        (60.0..70.0).contains(&(compulsory("tendency") / field))
            && compulsory("tendency") < moved("tendency")
    );
    for (name, steps) in [
        ("diagnostics", 2.0),
        ("sample of stream 1", 2.0),
        ("record of stream 1", 100.0),
        ("record of stream 2", 20.0),
        ("checkpoint", 200.0),
    ] {
        approx::assert_relative_eq!(of("events", name, "per_step"), 1.0 / steps, max_relative = 1e-9);
    }
    for (name, launches) in
        [("sample", 0.55), ("end_mean", 0.01), ("regrid", 0.06), ("extrema", 0.5), ("energy", 1.5)]
    {
        approx::assert_relative_eq!(of("kernels", name, "launches"), launches, max_relative = 1e-9);
    }
    assert!(report["run_seconds_per_step"].as_f64() > report["seconds_per_step"].as_f64());
    assert_eq!(std::fs::read_dir(sandbox.path(".")).unwrap().count(), 1);
}
