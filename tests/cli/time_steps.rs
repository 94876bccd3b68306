//! The leapfrog scheme, and the step that Isobar chooses.

use isobar::fields::Variable;

use crate::support::{SMALL, Sandbox};
use crate::trial::{Trial, distance, relative_distance};

#[test]
fn the_leapfrog_converges_to_the_usual_scheme_at_second_order() {
    for levels in ["rsplit=0", "rsplit=1"] {
        let after = |scheme: &str, steps: usize| {
            // One remap in all, so that only the scheme differs.
            let keys = format!(
                "qsize=0 hypervis_order=0 nu=0 nu_top=0 nmax={steps} qsplit={steps} tstep={}",
                4800 / steps
            );
            Trial::new(&format!("{keys} {levels} {scheme}")).run().variable(Variable::V)
        };
        let exact = after("", 64);
        let [coarse, fine] = [2, 4].map(|steps| distance(&after("leapfrog_substeps=8", steps), &exact));
        assert!((3.5..4.5).contains(&(coarse / fine)), "{levels}: {coarse:e}, {fine:e}");
    }
}

#[test]
fn the_leapfrog_gives_the_usual_omega() {
    let omega = |scheme| {
        let sandbox = Sandbox::new();
        sandbox.write("a.nl", SMALL);
        sandbox
            .isobar(["run", "a.nl", "--out", "."])
            .set("tstep=150 nmax=24 qsplit=2")
            .set(scheme)
            .succeeds();
        sandbox.variable("state.h5", "omega")
    };
    assert!(relative_distance(&omega("leapfrog_substeps=4"), &omega("")) < 0.01);
}

#[test]
fn an_odd_leapfrog_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    sandbox.isobar(["check", "a.nl"]).set("leapfrog_substeps=7").exits(2).complains_once("must be even");
}

/// The waves allow 1,600 s at ne = 8, and hyperviscosity 1,630 s for each subcycle.
#[test]
fn the_chosen_step_nears_the_waves_limit_unless_dissipation_forbids() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", "&ctl_nl test_case='custom' ne=8 hypervis_subcycle=1 /");
    for (keys, step) in [
        ("", 1350),
        // 675 s would take the cycles off the hour.
        ("ne=16", 600),
        ("initial_T=360", 1200),
        ("nu=3.9e-8", 1200),
        ("nu_top=2e7 tom_sponge_start=100", 1200),
        ("leapfrog_substeps=8", 1350),
        ("leapfrog_substeps=8 hypervis_subcycle=2", 2700),
    ] {
        sandbox
            .isobar(["check", "a.nl"])
            .set(keys)
            .succeeds()
            .prints(&format!("of {step} s (from the mesh)"));
    }
}

#[test]
fn a_leapfrog_that_gains_nothing_draws_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", "&ctl_nl test_case='custom' ne=8 / &isobar_nl leapfrog_substeps=8 /");
    let check = |keys| sandbox.isobar(["check", "a.nl"]).set(keys).succeeds();
    check("hypervis_subcycle=1").complains_once("saves time only with a step near 2980 s");
    assert_eq!(check("hypervis_subcycle=2").stderr, "");
}

/// So a run goes on after a release that chooses a longer one.
#[test]
fn a_continued_run_keeps_a_shorter_step() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let run = |out| sandbox.isobar(["run", "a.nl", "--out", out]).set("nmax=8");
    run("straight").succeeds();
    for (out, checkpoint) in [("a", "latest"), ("b", "b/state.h5")] {
        run(out).set("nmax=4").succeeds();
        let onward = format!("tstep=auto runtype=1 restartfile={checkpoint}");
        let check = sandbox.isobar(["check", "a.nl", "--out", out]).set(&onward).set("nmax=8");
        for job in [check, run(out).set(&onward).ranks(2)] {
            job.succeeds().prints("of 1200 s (from the checkpoint)");
        }
        assert_eq!(
            sandbox.variable(format!("{out}/state.h5"), "u"),
            sandbox.variable("straight/state.h5", "u")
        );
    }
}
