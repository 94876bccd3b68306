//! `isobar verify`.

use serde_json::Value;

use crate::support::{Job, SMALL, Sandbox};

fn verify(sandbox: &Sandbox) -> Job {
    sandbox.write("a.nl", SMALL);
    sandbox.isobar(["verify", "a.nl", "--out", "out"]).set("nlev=5 qsize=1")
}

fn of_topic<'a>(report: &'a Value, topic: &str) -> Vec<&'a Value> {
    report["checks"].as_array().unwrap().iter().filter(|check| check["topic"] == topic).collect()
}

#[test]
fn it_starts_its_own_ranks_and_every_check_on_the_cpu_passes() {
    let sandbox = Sandbox::new();
    verify(&sandbox).succeeds().prints("6 steps on 3 ranks").prints(" 0 failed");
    let report = sandbox.json("out/verify.json");
    for topic in
        "mass release repeat ranks partition threads simd tiles disorder poison restart profile diagnostics"
            .split(' ')
    {
        let checks = of_topic(&report, topic);
        assert!(
            !checks.is_empty() && checks.iter().all(|check| check["status"] == "PASS"),
            "{topic}: {checks:?}"
        );
    }
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 1, "the trials' files are gone");
}

#[test]
fn an_injected_fault_is_traced_to_its_step_stage_and_value() {
    let sandbox = Sandbox::new();
    let outcome = verify(&sandbox).args(["--inject-fault", "--only", "repeat", "--json"]).ranks(2).exits(1);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);
    let check = of_topic(&report, "fault")[0];
    let (fault, first) = (&check["fault"], &check["first_difference"]);
    assert_eq!((&fault["step"], &fault["stage"]), (&3.into(), &"tendency".into()));
    assert_eq!(
        [&first["step"], &first["stage"], &first["launch"]],
        [&fault["step"], &fault["stage"], &1.into()]
    );
    assert!(
        first["column"].is_u64() && first["level"].is_u64() && first["baseline"] != first["trial"],
        "{first}"
    );
    assert!(check["detail"].as_str().unwrap().contains("the state, the diagnostics"));
}

#[test]
fn what_cannot_run_is_skipped_with_its_reason() {
    let sandbox = Sandbox::new();
    let alone = verify(&sandbox).env("MPIRUN", "./absent");
    alone
        .clone()
        .args(["--only", "ranks,disorder,restart"])
        .succeeds()
        .prints("1 passed, 0 failed, 2 skipped")
        .prints("mpirun cannot be run");
    alone.clone().args(["--only", "simd", "--patience", "0"]).succeeds().prints("raise --patience");
    alone.args(["--inject-fault"]).exits(2).complains_once("needs a message to damage");
}
