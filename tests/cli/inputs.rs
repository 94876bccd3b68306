//! What a run starts from: it is read rightly, or refused by `check` and `run` alike.

use crate::support::{Job, SMALL, Sandbox, is_installed, largest, repository, skip_without};

const LATEST: &str = "runtype=1 restartfile=latest";
const HISTORY: &str = "out/jw_baroclinic1.nc";
const TABLES: &str = "nlev=2 vfile_int=int.ascii vfile_mid=mid.ascii";

fn job(sandbox: &Sandbox, command: &str, out: &str) -> Job {
    sandbox.write("small.nl", SMALL);
    sandbox.isobar([command, "small.nl", "--out", out])
}

fn write_levels(sandbox: &Sandbox, a: [f64; 3], b: [f64; 3]) {
    let means = |x: [f64; 3]| format!("2\n{} {}\n", (x[0] + x[1]) / 2.0, (x[1] + x[2]) / 2.0);
    sandbox.write(
        "int.ascii",
        [a, b].map(|[top, middle, surface]| format!("3\n{top} {middle} {surface}\n")).concat(),
    );
    sandbox.write("mid.ascii", [a, b].map(means).concat());
}

#[test]
fn the_ground_comes_from_the_checkpoint() {
    let sandbox = &Sandbox::new();
    job(sandbox, "run", "hills").succeeds();
    job(sandbox, "run", "flat").set("test_case=held_suarez0").succeeds();
    let [hills, flat] = ["hills", "flat"].map(|out| sandbox.variable(format!("{out}/state.h5"), "geos"));
    assert_ne!(hills, flat);
    let restart = |command| {
        job(sandbox, command, "out").set("test_case=held_suarez0 restartfile=hills/state.h5 nmax=8")
    };

    for command in ["check", "run"] {
        let outcome = restart(command).set("runtype=1 infilenames=flat/state.h5").ranks(2).exits(2);
        outcome.complains_once("its ground differs from that of flat/state.h5");
    }
    for runtype in ["runtype=1", "runtype=2"] {
        restart("run").set(runtype).succeeds();
        assert_eq!(sandbox.variable("out/state.h5", "geos"), hills);
    }
    restart("run")
        .set("runtype=2 infilenames=flat/state.h5")
        .succeeds()
        .complains_once("takes that of flat/state.h5");
    assert_eq!(sandbox.variable("out/state.h5", "geos"), flat);
}

#[test]
fn a_mean_with_a_hole_starts_afresh_and_its_bounds_say_so() {
    let sandbox = &Sandbox::new();
    let streams = "output_frequency=2,8 output_mean=F,T output_varnames1=ps output_varnames2=ps";
    job(sandbox, "run", "out").set(streams).set("nmax=12 output_end_time(2)=10").succeeds();
    job(sandbox, "run", "out")
        .set(streams)
        .set("nmax=16")
        .set(LATEST)
        .succeeds()
        .complains_once("starts afresh");
    let [bounds, mean] = ["time_bnds", "ps"].map(|name| sandbox.variable("out/jw_baroclinic2.nc", name));
    let [times, instants] = ["time", "ps"].map(|name| sandbox.variable(HISTORY, name));
    assert_eq!(bounds[bounds.len() - 2..], [times[6], times[8]]);
    let points = instants.len() / times.len();
    let error = |point: usize| {
        let expected = (instants[7 * points + point] + instants[8 * points + point]) / 2.0;
        (mean[mean.len() - points + point] - expected).abs()
    };
    assert!(largest((0..points).map(error)) < 1e-8);

    // Two samples, a hole and cycles twice as long would add up to the same steps.
    job(sandbox, "run", "out").set(streams).set("rsplit=1 nmax=12 output_end_time(2)=10").succeeds();
    job(sandbox, "run", "out")
        .set(streams)
        .set("nmax=16")
        .set(LATEST)
        .succeeds()
        .complains_once("starts afresh");
}

#[test]
fn a_history_that_another_tool_saved_is_continued_or_refused() {
    if !is_installed("ncks") {
        return skip_without("NCO");
    }
    let sandbox = &Sandbox::new();
    let run = |out| job(sandbox, "run", out).set("output_frequency=2");
    run("straight").set("nmax=8").succeeds();
    for format in ["-5", "-4"] {
        run("out").succeeds();
        sandbox.program("ncks", ["-O", format, HISTORY, HISTORY]).succeeds();
        run("out").set("nmax=8").set(LATEST).succeeds();
        sandbox.isobar(["compare", "straight", "out"]).succeeds();
    }
    for (tool, edit, cause) in [
        ("ncatted", ["-a", "units,time,o,c,hours since 2000-01-01"], "no longer matches it in `time`"),
        ("ncatted", ["-a", "add_offset,T,o,d,10"], "no longer matches it in `T`"),
        ("ncap2", ["-s", "time=time+1"], "its `time` is no longer"),
        ("ncpdq", ["-a", "-time"], "not in the order of their steps"),
    ] {
        run("out").succeeds();
        sandbox.program(tool, ["-O"]).args(edit).args([HISTORY, HISTORY]).succeeds();
        let before = sandbox.read(HISTORY);
        run("out").set("nmax=8").set(LATEST).exits(2).complains_once(cause);
        assert!(sandbox.read(HISTORY) == before);
    }
    let native = || run("out").set("output_grid=native").ranks(2);
    native().succeeds();
    sandbox.program("ncpdq", ["-O", "-a", "-ncol", HISTORY, HISTORY]).succeeds();
    native().set("nmax=8").set(LATEST).exits(2).complains_once("its column 1 lies elsewhere");
}

#[test]
fn check_reads_the_partition_file() {
    let sandbox = &Sandbox::new();
    let check = || job(sandbox, "check", "out").set("ne=1 partition_file=parts.ptn");
    sandbox.write("parts.ptn", "0\n1\n");
    check().exits(2).complains_once("it has 2 ranks, but the mesh has 6");
    sandbox.write("parts.ptn", "0\n1\n2\n0\n1\n2\n");
    check().succeeds();
    check()
        .set("restartfreq=2 restartdir=parts.ptn/restart")
        .exits(2)
        .complains_once("parts.ptn is no folder");
    check().args(["--ranks", "3"]).succeeds();
    check().args(["--ranks", "2"]).exits(2).complains_once("it has 3 parts, but the job has only 2 ranks");
}

#[test]
fn levels_that_cross_over_the_ground_are_refused() {
    let sandbox = &Sandbox::new();
    job(sandbox, "run", "hills").succeeds();
    write_levels(sandbox, [0.01, 0.99, 0.0], [0.0, 0.0, 1.0]);
    for command in ["check", "run"] {
        let over_hills =
            job(sandbox, command, "out").set("test_case=held_suarez0 infilenames=hills/state.h5");
        over_hills.set(TABLES).ranks(2).exits(2).complains_once("in layer 2, where ps is below 990 hPa");
    }
}

#[test]
fn a_table_that_nearly_reaches_the_surface_is_taken_to() {
    let sandbox = &Sandbox::new();
    write_levels(sandbox, [0.01, 0.25, 0.0], [0.0, 0.25, 1.0]);
    job(sandbox, "run", "exact").set(TABLES).succeeds();
    sandbox.write("int.ascii", "3\n0.01 0.25 0\n3\n0 0.25 0.999995\n");
    job(sandbox, "run", "out").set(TABLES).succeeds().complains_once("B = 0.999995");
    sandbox.isobar(["compare", "exact", "out"]).succeeds();
}

#[test]
fn what_was_run_with_such_a_table_taken_as_it_stood_continues() {
    let sandbox = &Sandbox::new();
    sandbox.program("cp", ["-R", &repository("tests/fixtures/version-1/near-surface"), "out"]).succeeds();
    let before = sandbox.variable(HISTORY, "T");
    sandbox.isobar(["run", "out/input.nl", "--out", "out"]).set("nmax=4").set(LATEST).succeeds();
    assert!(sandbox.variable(HISTORY, "T").starts_with(&before));
    assert_eq!(sandbox.variable(HISTORY, "step"), [0.0, 2.0, 4.0]);
    assert_eq!(sandbox.variable("out/state.h5", "hybi")[2], 1.0);
}

#[test]
fn a_file_on_which_hdf5_crashes_or_hangs_is_refused_by_name() {
    let sandbox = &Sandbox::new();
    let file = hdf5::File::create(sandbox.path("sound.h5")).unwrap();
    let title: hdf5::types::VarLenUnicode = "a title".parse().unwrap();
    file.new_attr::<hdf5::types::VarLenUnicode>().create("title").unwrap().write_scalar(&title).unwrap();
    file.close().unwrap();
    let sound = sandbox.read("sound.h5");
    // The heap of strings has no checksum. An entry has its number, and 8 bytes later its length.
    let entry = sound.windows(4).position(|bytes| bytes == b"GCOL").unwrap() + 16;
    for (name, from, damage) in
        [("endless.h5", entry, &[0; 16][..]), ("huge.h5", entry + 8, &[0, 0, 0, 0x70])]
    {
        let mut bytes = sound.clone();
        bytes[from..][..damage.len()].copy_from_slice(damage);
        sandbox.write(name, bytes);
        sandbox
            .isobar(["compare", name, name])
            .exits(2)
            .complains_once(&format!("{name}: the file is corrupt"));
        let as_ground = job(sandbox, "run", "out").set(&format!("test_case=held_suarez0 infilenames={name}"));
        as_ground.ranks(2).exits(2).complains_once(&format!("{name}: the file is corrupt"));
    }
}
