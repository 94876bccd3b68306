//! What 0.2.0 offered still works, and what it wrote still opens and continues. `TESTED_BINARY` runs these on 0.2.0 itself.

use serde_json::Value;

use crate::support::{Sandbox, repository};

fn copy_of(fixtures: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let sources = [format!("tests/fixtures/{fixtures}/."), "data/meshes/sphere.msh".into()];
    sandbox.program("cp", ["-R"]).args(sources.map(|source| repository(&source))).args(["."]).succeeds();
    sandbox
}

/// Each field of the old report is in the new one, with the same type.
#[track_caller]
fn assert_has_fields(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, old) in old {
                let new = new.get(name).unwrap_or_else(|| panic!("{place}/{name} is gone"));
                assert_has_fields(new, old, &format!("{place}/{name}"));
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert!(old.is_empty() || !new.is_empty(), "{place} is empty");
            new.iter().zip(old).take(1).for_each(|(new, old)| assert_has_fields(new, old, place));
        }
        (_, Value::Null) => {}
        _ => assert!(
            std::mem::discriminant(new) == std::mem::discriminant(old),
            "{place} was {old}, and is {new}"
        ),
    }
}

#[test]
fn its_commands_flags_keys_statuses_and_reports_hold() {
    let sandbox = copy_of("release-0.2.0");
    for line in sandbox.text("commands.txt").lines().filter(|line| !line.starts_with('#')) {
        let (command, report) =
            line.split_once(" > ").map_or((line, None), |(command, name)| (command, Some(name)));
        let (status, words) = command.split_once(' ').unwrap();
        let outcome =
            sandbox.isobar(words.split(' ')).stdin(sandbox.read("input.nl")).exits(status.parse().unwrap());
        if let Some(name) = report {
            assert_has_fields(&serde_json::from_str(&outcome.stdout).unwrap(), &sandbox.json(name), name);
        }
    }
    for name in ["report.json", "profile.json"] {
        assert_has_fields(&sandbox.json(format!("new/{name}")), &sandbox.json(format!("out/{name}")), name);
    }
}

/// A later release may round differently.
#[track_caller]
fn assert_close(sandbox: &Sandbox, files: [&str; 2], fields: &str) {
    sandbox.isobar(["compare"]).args(files).args(["--fields", fields, "--rtol", "1e-10"]).succeeds();
}

#[test]
fn each_kind_of_history_continues_from_either_kind_of_checkpoint_with_its_records_kept() {
    const STREAMS: [&[&str]; 5] = [
        &["ps", "u", "T", "Q2"],
        &["T", "zeta", "time_bnds"],
        &["ps", "v"],
        &["T", "omega", "time_bnds"],
        &["Th"],
    ];
    for (checkpoint, ranks) in [("out/state.h5", 1), ("out/restart/R000000004.h5", 2)] {
        let sandbox = &copy_of("release-0.2.0");
        sandbox.program("cp", ["-R", "out", "old"]).succeeds();
        let run = |folder| sandbox.isobar(["run", "input.nl", "--out", folder]).set("nmax=12");
        run("straight").succeeds();
        let outcome = run("out").set(&format!("runtype=1 restartfile={checkpoint}")).ranks(ranks).succeeds();
        assert!(outcome.stderr.lines().all(|note| note.ends_with("state.h5.previous")), "{outcome}");
        assert_close(sandbox, ["out/state.h5", "straight/state.h5"], "step,ps,u,v,T,Q,Q2");
        for (number, fields) in (1..).zip(STREAMS) {
            let [old, continued, straight] =
                ["old", "out", "straight"].map(|folder| format!("{folder}/jw_baroclinic{number}.nc"));
            assert_close(sandbox, [&continued, &straight], &format!("time,{}", fields.join(",")));
            for field in fields.iter().filter(|_| checkpoint == "out/state.h5") {
                assert!(
                    sandbox.variable(&continued, field).starts_with(&sandbox.variable(&old, field)),
                    "{field} of {old}"
                );
            }
        }
    }
}

#[test]
fn the_first_files_of_format_version_1_open_and_continue() {
    let sandbox = &copy_of("version-1");
    for file in ["state.h5", "jw_baroclinic1.nc"] {
        sandbox.isobar(["plot", file, "T"]).succeeds();
    }
    let run = |folder| sandbox.isobar(["run", "input.nl", "--out", folder]).set("nmax=8");
    run(".").set("runtype=1 restartfile=latest").succeeds();
    run("straight").succeeds();
    for (file, fields) in [("state.h5", "step,ps,u,T,Q"), ("jw_baroclinic1.nc", "time,time_bnds,ps,T")] {
        assert_close(sandbox, [file, &format!("straight/{file}")], fields);
    }
}
