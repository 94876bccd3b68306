//! The namelists in configs/.

use crate::support::{SMALL, Sandbox, files_in, needs_data, repository};

#[test]
fn every_config_passes_check_within_its_stability_limits() {
    let sandbox = Sandbox::new();
    for config in [files_in("configs", "nl"), files_in("configs/bench", "nl")].concat() {
        if needs_data(&config) {
            continue;
        }
        let outcome = sandbox.isobar(["check"]).args([&config]).succeeds();
        // Semi-Lagrangian transport in a prescribed wind has only its halo to keep to.
        outcome.prints(if config.ends_with("terrain-transport.nl") { "allows winds" } else { "Stable step" });
        // The benchmarks set one key for HOMME's sake.
        let mut notices = outcome.stderr.lines().filter(|line| !line.ends_with("this run: partmethod"));
        assert!(notices.next().is_none(), "{outcome}");
    }
}

#[test]
fn check_warns_of_a_step_that_is_too_long() {
    let config = &files_in("configs", "nl")[0];
    let outcome = Sandbox::new().isobar(["check"]).args([config]).set("tstep=21600").succeeds();
    assert!(outcome.stderr.contains("past the stability limit"), "{outcome}");
}

#[test]
fn a_warning_tells_substeps_from_steps_and_suggests_only_subcycles_that_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let check = sandbox.isobar(["check", "a.nl"]).set("limiter_option=4 qsplit=2 nu_q=1e20");
    let outcome = check.clone().set("hypervis_subcycle_q=3").succeeds();
    outcome.prints("(3 substeps to a tracer step of 2400 s)");
    outcome.complains_once("a substep of 800 s (3 to a tracer step of 2400 s) is past");
    let advice =
        outcome.stderr.split_once("try hypervis_subcycle_q = ").unwrap().1.split_once(',').unwrap().0;
    let outcome = check.clone().set(&format!("hypervis_subcycle_q={advice}")).succeeds();
    assert!(!outcome.stderr.contains("stability limit"), "{outcome}");

    let outcome = check.set("nu_q=1e30").succeeds();
    outcome.complains_once("lower nu_q, since hypervis_subcycle_q would have to pass its limit of 10000");
}

#[test]
fn a_warning_names_a_step_that_is_stable_and_the_units_of_a_tensor_viscosity() {
    let sandbox = Sandbox::new();
    let check =
        |keys: &str| sandbox.isobar(["check", &repository("configs/jw-baroclinic.nl")]).set(keys).succeeds();
    check("ne=12").complains_once("for gravity waves; try tstep = 900\n");
    let outcome = check("ne=12 tstep=900");
    assert!(outcome.stderr.is_empty(), "{outcome}");
    check("nu=1e16").complains_once("nu is in 1/s, and about 3.4e-8 is usual");
}

#[test]
fn check_warns_of_a_sponge_that_reaches_no_level() {
    let sandbox = Sandbox::new();
    let check =
        |keys| sandbox.isobar(["check", &repository("configs/jw-baroclinic.nl")]).set(keys).succeeds();
    check("ne=2 nlev=5").complains_once("no level is high enough");
    let outcome = check("ne=2 nlev=5 tom_sponge_start=300");
    assert!(!outcome.stderr.contains("no level is high enough"), "{outcome}");
}

#[test]
fn the_plan_gives_the_true_spacing_of_records_and_remaps() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let check = |keys| sandbox.isobar(["check", "a.nl"]).set(keys).succeeds();
    check("nmax=12 output_frequency=3").prints("points, every 6 steps").prints("remapping every 2 steps");
    let eulerian = check("rsplit=0 qsplit=2");
    assert!(!eulerian.prints("in cycles of 2 steps").stdout.contains("remapping"), "{eulerian}");
}

#[test]
fn a_newcomer_is_led_from_an_example_to_its_history() {
    let sandbox = Sandbox::new();
    sandbox.isobar(["run", "demo"]).exits(2).complains_once("`isobar example demo > demo.nl`");
    sandbox.write("demo.nl", sandbox.isobar(["example", "demo"]).succeeds().stdout);
    let run = sandbox.isobar(["run", "demo.nl", "--out", "out"]).set("ne=2 ndays=0 nmax=0");
    run.succeeds()
        .prints("Wrote out/jw_baroclinic1.nc\nWrote out/diagnostics.nc\nWrote out/state.h5 and report.json");
}
