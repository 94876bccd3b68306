//! Runs that stop, or are stopped, and go on.

use crate::support::{Job, SMALL, Sandbox, binary, is_installed, signal, skip};

/// Instants every cycle, and means of four cycles on pressure levels.
const STREAMS: &str = "output_frequency=2,8 output_varnames1=ps,u,omega,Q2 output_varnames2=ps,v,T,w
    output_mean=F,T output_vertical=model,pressure output_levels2=1000,500 interp_nlon=24 interp_nlat=12";
const LATEST: &str = "runtype=1 restartfile=latest";

fn run(sandbox: &Sandbox, out: &str) -> Job {
    sandbox.write("small.nl", SMALL);
    sandbox.isobar(["run", "small.nl", "--out", out]).set(STREAMS)
}

#[track_caller]
fn assert_same_result(sandbox: &Sandbox, a: &str, b: &str) {
    sandbox.isobar(["compare", a, b]).succeeds().prints("identical");
    assert!(sandbox.read(format!("{a}/state.h5")) == sandbox.read(format!("{b}/state.h5")));
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn last_checkpoint(sandbox: &Sandbox) -> Option<u64> {
    let step = |name: &String| name.strip_prefix('R')?.strip_suffix(".h5")?.parse().ok();
    names(sandbox, "stopped/restart").iter().filter_map(step).max()
}

/// Continues the run in `stopped` a little way, and holds it against one that never stopped.
fn assert_resumes(sandbox: &Sandbox, from_step: u64, ranks: usize) {
    let length = format!("nmax={}", from_step + 10);
    run(sandbox, "stopped").set(&length).set(LATEST).ranks(ranks).succeeds();
    run(sandbox, "straight").set(&length).succeeds();
    assert_same_result(sandbox, "straight", "stopped");
}

#[test]
fn straight_checkpointed_and_resumed_runs_end_alike() {
    let sandbox = Sandbox::new();
    // Steps 6 and 12 lie inside a mean, and so does the end.
    run(&sandbox, "straight").set("nmax=20").succeeds();
    run(&sandbox, "checkpointed").set("nmax=20 restartfreq=6").ranks(2).succeeds();
    assert_same_result(&sandbox, "straight", "checkpointed");

    let rewind = "nmax=20 runtype=1 restartfile=checkpointed/restart/R000000012";
    run(&sandbox, "checkpointed").set(rewind).ranks(3).succeeds();
    assert_same_result(&sandbox, "straight", "checkpointed");

    run(&sandbox, "legs").set("nmax=6").ranks(3).succeeds();
    assert!(sandbox.read("legs/state.h5") == sandbox.read("checkpointed/restart/R000000006.h5"));
    run(&sandbox, "legs").set("nmax=20 runtype=1 restartfile=legs/state.h5").succeeds();
    assert_same_result(&sandbox, "straight", "legs");
}

#[test]
fn a_checkpoint_of_more_than_one_slab_resumes() {
    let sandbox = Sandbox::new();
    let run = |out| {
        run(&sandbox, out).set(
            "ne=9 nlev=256 tstep=100 nu=1e16 rsplit=1 qsize=2 output_frequency=0,0 disable_diagnostics=T",
        )
    };
    run("straight").set("nmax=2").succeeds();
    run("legs").set("nmax=1").ranks(3).succeeds();
    assert!(sandbox.variable("legs/state.h5", "u").len() > isobar::storage::SLAB_VALUES);
    run("legs").set("nmax=2 runtype=1 restartfile=legs/state.h5").ranks(2).succeeds();
    assert_same_result(&sandbox, "straight", "legs");
}

#[test]
fn a_notice_tells_of_a_restart_that_is_not_the_one_meant() {
    let sandbox = Sandbox::new();
    run(&sandbox, "out")
        .set("restartfile=latest restartfreq=4 nmax=6")
        .succeeds()
        .complains_once("`isobar run` starts a NEW run");
    let outcome = run(&sandbox, "out").set(LATEST).set("nmax=6").succeeds();
    assert!(!outcome.stderr.contains("NEW") && !outcome.stderr.contains("modified last"), "{outcome}");

    let state = sandbox.path("out/state.h5");
    sandbox.program("touch", ["-t", "200001010000"]).args([state]).succeeds();
    let outcome = run(&sandbox, "out").set(LATEST).set("nmax=8").ranks(2).succeeds();
    outcome.complains_once("R000000004.h5, at step 4").complains_once("out/state.h5 is at step 6");
}

#[test]
fn check_opens_the_files_that_the_run_would_start_from() {
    let sandbox = Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let check = |keys: &str| sandbox.isobar(["check", "small.nl", "--out", "out"]).set(STREAMS).set(keys);
    let refusal = "the run would be refused";
    check(LATEST).succeeds().complains_once(refusal).complains_once("no whole checkpoint");

    run(&sandbox, "out").succeeds();
    let mountains = "test_case=held_suarez0 infilenames=out/state.h5";
    let outcome = check(LATEST).set(mountains).ranks(2).succeeds();
    outcome.prints("continues out/state.h5, which is at step 4");
    assert!(!outcome.stderr.contains(refusal), "{outcome}");
    check(LATEST).set("runtype=2 tstep=600").succeeds().prints("branches from out/state.h5");
    check(LATEST).set("tstep=600").ranks(2).exits(2).complains_once("written with tstep = 1200");
    check(mountains).set("ne=3").exits(2).complains_once("488 native columns");

    check(LATEST).set("interp_nlon=6").exits(2).complains_once("no longer matches it in `lon`");

    // A mesh so fine is not built.
    check(LATEST).set("ne=300").exits(2).complains_once("this run has 4860002");
    check(mountains).set("ne=300").exits(2).complains_once("4860002 native columns");
}

#[test]
fn a_branch_counts_from_zero_and_reaches_the_same_state() {
    let sandbox = Sandbox::new();
    run(&sandbox, "trunk").set("nmax=8 restartfreq=4").succeeds();
    run(&sandbox, "branch").set("nmax=4 runtype=2 restartfile=trunk/restart/R000000004.h5").succeeds();
    assert_eq!(sandbox.variable("branch/jw_baroclinic1.nc", "step"), [0.0, 2.0, 4.0]);
    sandbox.isobar(["compare", "trunk/state.h5", "branch/state.h5", "--fields", "ps,u,v,T,Q,Q2"]).succeeds();
}

#[test]
fn a_warning_signal_leaves_a_checkpoint_that_resumes() {
    for name in ["TERM", "USR1"] {
        let sandbox = Sandbox::new();
        let mut job = run(&sandbox, "stopped").set("nmax=1000000 restartfreq=10").spawn();
        job.wait_for("R000000010");
        signal(job.id(), name);
        job.finish().exited(0);
        assert_eq!(sandbox.json("stopped/report.json")["finished"], false);
        assert_resumes(&sandbox, last_checkpoint(&sandbox).unwrap(), 1);
    }
}

#[test]
fn only_a_terminal_is_told_how_to_stop_at_a_checkpoint() {
    let sandbox = Sandbox::new();
    let outcome = run(&sandbox, "out").succeeds();
    assert!(!outcome.stdout.contains("Ctrl-C"), "{outcome}");
    let on_terminal =
        |command| sandbox.program("script", ["-qec", command, "/dev/null"]).env("BINARY", binary());
    if !is_installed("script") || on_terminal("true").finish().status != Some(0) {
        return skip("`script` cannot make a terminal here");
    }
    on_terminal(r#""$BINARY" run small.nl"#).succeeds().prints("Ctrl-C ends the run with no checkpoint");
}

#[test]
fn a_refused_or_failed_run_destroys_nothing() {
    let sandbox = Sandbox::new();
    run(&sandbox, "out").succeeds();
    let [state, history] = ["out/state.h5", "out/jw_baroclinic1.nc"].map(|name| sandbox.read(name));
    let mut flipped = state.clone();
    flipped[state.len() / 2] ^= 1;
    sandbox.write("flipped.h5", flipped);
    sandbox.write("short.h5", &state[..state.len() - 1]);
    for (keys, reason) in [
        ("restartfile=flipped.h5", "corrupt"),
        ("restartfile=short.h5", "truncated"),
        ("restartfile=out/state.h5 ne=3", "another mesh"),
    ] {
        run(&sandbox, "out").set("runtype=1 nmax=8").set(keys).ranks(2).exits(2).complains_once(reason);
        assert!(sandbox.read("out/state.h5") == state && sandbox.read("out/jw_baroclinic1.nc") == history);
    }
    run(&sandbox, "out").set("tstep=1e5 nmax=100").exits(3);
    assert!(
        sandbox.read("out/state.h5") == state && sandbox.read("out/jw_baroclinic1.nc.previous") == history
    );
}

#[test]
fn a_continuation_appends_only_to_the_history_of_its_checkpoint() {
    let sandbox = Sandbox::new();
    let (history, previous) = ("out/jw_baroclinic1.nc", "out/jw_baroclinic1.nc.previous");
    let go_on = |out| run(&sandbox, out).set("nmax=6 nu=3e18").set(LATEST);
    for out in ["out", "undisturbed"] {
        run(&sandbox, out).succeeds();
    }
    run(&sandbox, "out").set("tstep=1e5 nmax=100").exits(3);

    let failed = sandbox.read(history);
    std::fs::rename(sandbox.path(previous), sandbox.path("away")).unwrap();
    go_on("out").ranks(2).exits(2).complains_once("the history of a run with other settings");
    assert!(sandbox.read(history) == failed);

    std::fs::rename(sandbox.path("away"), sandbox.path(previous)).unwrap();
    for out in ["out", "undisturbed"] {
        go_on(out).succeeds();
    }
    assert_same_result(&sandbox, "undisturbed", "out");
    // The file now records two sets of settings, and the checkpoint has the second.
    go_on("out").set("nmax=8").succeeds();
    assert_eq!(sandbox.variable(history, "step"), [0.0, 2.0, 4.0, 6.0, 8.0]);
}

#[test]
fn a_checkpoint_is_lost_neither_to_a_failed_run_nor_to_its_own_branch() {
    let sandbox = Sandbox::new();
    let job = || run(&sandbox, "out").set("restartfreq=2");
    let (second, fourth) = ("out/restart/R000000002.h5", "out/restart/R000000004.h5");
    for _ in 0..2 {
        job().succeeds();
    }
    assert_eq!(names(&sandbox, "out/restart").len(), 2);
    let [early, source] = [second, fourth].map(|name| sandbox.read(name));

    job().set(&format!("runtype=2 restartfile=./{fourth}")).ranks(2).succeeds();
    assert!(sandbox.read(format!("{fourth}.previous")) == source);
    assert_eq!(names(&sandbox, "out/restart").len(), 3);

    sandbox.write(second, &early);
    for _ in 0..2 {
        job().set("tstep=3000 nmax=400").exits(3).prints("R000000002.h5");
        assert!(sandbox.read(format!("{second}.previous")) == early);
        assert!(sandbox.read(format!("{fourth}.previous")) == source);
    }
}
