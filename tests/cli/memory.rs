//! The estimate of memory, by which a run is refused, against what a run takes.

use crate::support::{SMALL, Sandbox};

fn estimate_over_peak(keys: &str) -> f64 {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let outcome = sandbox.isobar(["run", "a.nl", "--out", "."]).set("tstep=60 nu=1e15").set(keys).succeeds();
    let line = outcome.stdout.lines().find(|line| line.starts_with("Memory")).unwrap();
    let estimate: f64 = line.split_whitespace().find_map(|word| word.parse().ok()).unwrap();
    estimate * 1048576.0 / sandbox.json("report.json")["peak_host_bytes"].as_f64().unwrap()
}

#[test]
fn the_estimate_is_near_the_measured_peak() {
    for keys in [
        "ne=12 nlev=48 qsize=8 output_frequency=0",
        "ne=1 nlev=2 qsize=600 output_frequency=0",
        "ne=1 nlev=2 qsize=300 transport_alg=12 semi_lagrange_hv_q=300 output_frequency=0",
        // One level, since how many batches of a large record are under way at once depends on timing.
        "ne=4 nlev=16 output_frequency=2 output_varnames1=ps interp_nlon=1024 interp_nlat=512",
    ] {
        let ratio = estimate_over_peak(keys);
        assert!((0.9..2.0).contains(&ratio), "{keys}: the estimate is {ratio:.2} of the peak");
    }
}

/// A thread's scratch is all resident only where it gets huge pages, so this bound is one-sided.
#[test]
fn the_estimate_covers_the_scratch_of_every_thread() {
    let ratio = estimate_over_peak("ne=2 nlev=2 qsize=10 simd=8 nthreads=32 output_frequency=0");
    assert!(ratio > 0.9, "the estimate is {ratio:.2} of the peak");
}

#[test]
fn a_small_team_for_one_stage_shrinks_the_tiles_of_the_estimate() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let estimate = |keys| {
        let job = sandbox.isobar(["check", "a.nl"]).set("device=gpu ne=16 nlev=72 qsize=8 tstep=60 nu=1e15");
        let stdout = job.set(keys).succeeds().stdout;
        stdout.lines().find(|line| line.starts_with("Memory")).unwrap().to_owned()
    };
    let of_single_elements = estimate("tile_size=1");
    assert_eq!(estimate("kernel_teams='tendency=32'"), of_single_elements);
    assert_ne!(estimate(""), of_single_elements);
}
