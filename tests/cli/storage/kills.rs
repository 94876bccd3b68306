//! Runs that are killed at each of their writes, and files that are read meanwhile.

use super::{HISTORY, contents, read, run};
use crate::support::{Job, Sandbox, signal};

/// The first history has 77 chunks, more than one node of its index holds. The first checkpoint is inside a mean.
const LENGTH: &str = "nmax=12 restartfreq=6 qsize=0";
const RECORD_FILES: [(&str, &str); 3] =
    [(HISTORY, "T"), ("out/jw_baroclinic2.nc", "u"), ("out/diagnostics.nc", "mass")];

fn resume(sandbox: &Sandbox) -> Job {
    run(sandbox, "out").set(LENGTH).args(["--resume"])
}

/// Kills a job at its first change to a file, the next `stride` changes later, and so on until one ends. Each starts from
/// what `prepare` has left, and is followed by one that ends. Returns the number of the last write that was fatal.
fn kill_at_writes(stride: usize, prepare: impl Fn(&Sandbox)) -> usize {
    let sandbox = Sandbox::new();
    sandbox.library("storage/killer.c");
    resume(&sandbox).succeeds();
    let (unbroken, values) =
        (contents(&sandbox, "out"), RECORD_FILES.map(|(file, name)| read(&sandbox, file, name)));
    prepare(&sandbox);
    std::fs::rename(sandbox.path("out"), sandbox.path("start")).unwrap();
    let kill = |&write: &usize| {
        sandbox.program("sh", ["-c", "rm -rf out && cp -a start out"]).succeeds();
        let job = resume(&sandbox)
            .env("LD_PRELOAD", sandbox.path("preloaded.so"))
            .env("KILL_AT", write.to_string());
        let outcome = job.finish();
        assert!(matches!(outcome.status, None | Some(0)), "{outcome}");
        for (&(file, name), all) in
            RECORD_FILES.iter().zip(&values).filter(|((file, _), _)| sandbox.path(file).exists())
        {
            assert!(all.starts_with(&sandbox.variable(file, name)), "{file} after a kill at write {write}");
        }
        resume(&sandbox).succeeds();
        assert_eq!(contents(&sandbox, "out"), unbroken, "after a kill at write {write}");
        outcome.status.is_none()
    };
    (1..).step_by(stride).take_while(kill).last().unwrap()
}

fn kill_a_new_run(stride: usize) {
    let writes =
        kill_at_writes(stride, |sandbox| _ = sandbox.program("sh", ["-c", "rm -r out/*"]).succeeds());
    assert!(writes > 150, "only {writes} writes were seen");
}

/// It finds records after its checkpoint, and so cuts its files back.
fn kill_a_run_that_follows_a_killed_one(stride: usize) {
    let writes = kill_at_writes(stride, |sandbox| {
        let is_past_its_checkpoint = |write: usize| {
            sandbox.program("rm", ["-r", "out"]).succeeds();
            resume(sandbox)
                .env("LD_PRELOAD", sandbox.path("preloaded.so"))
                .env("KILL_AT", write.to_string())
                .set("wait_for_output=T")
                .finish();
            let has = |step: usize| sandbox.path(format!("out/restart/R{step:09}.h5")).exists();
            has(6) && !has(12) && sandbox.variable(HISTORY, "step").len() > 5
        };
        assert!((60..400).step_by(stride).cycle().take(2000).any(is_past_its_checkpoint));
    });
    assert!(writes > 100, "only {writes} writes were seen");
}

#[test]
fn a_run_may_be_killed_at_every_seventh_write() {
    kill_a_new_run(7);
    kill_a_run_that_follows_a_killed_one(7);
}

#[test]
#[ignore = "takes two minutes: make test-long"]
fn a_run_may_be_killed_at_any_write() {
    kill_a_new_run(1);
    kill_a_run_that_follows_a_killed_one(1);
}

#[test]
fn a_reader_sees_whole_records_while_the_run_goes_on() {
    let sandbox = Sandbox::new();
    let mut job =
        run(&sandbox, "out").set("nmax=1000000 output_frequency=20,2 num_io_procs=2").ranks(2).spawn();
    job.wait_for("Step 40,");
    while RECORD_FILES.iter().any(|(file, _)| !sandbox.path(file).exists()) {
        std::thread::yield_now();
    }
    let last_record = |(file, name): (&str, &str), record: Option<usize>| {
        let file = hdf5::File::open(sandbox.path(file)).unwrap();
        let (records, field) = (file.dataset("step").unwrap().size(), file.dataset(name).unwrap());
        assert_eq!(field.shape()[0], records);
        let values: Vec<f64> = field.read_raw().unwrap();
        let record = record.unwrap_or(records.saturating_sub(1));
        (record, values.chunks((values.len() / records.max(1)).max(1)).nth(record).map(<[f64]>::to_vec))
    };
    let mut seen = Vec::new();
    while seen.len() < 60 || seen[seen.len() - 3] == seen[0] {
        seen.extend(RECORD_FILES.map(|which| (which, last_record(which, None))));
    }
    signal(job.id(), "USR1");
    job.finish().exited(0);
    seen.dedup();
    for (which, (record, values)) in seen.into_iter().filter(|(_, (_, values))| values.is_some()) {
        assert!(last_record(which, Some(record)).1 == values, "record {record} of {}", which.0);
    }
}
