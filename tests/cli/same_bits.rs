//! The files and the printed diagnostics do not depend on how the work is laid out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use isobar::backend::{DeviceChoice, Execution, Hardware, SimdChoice};
use isobar::kernel::Precision;
use isobar::parallel::Communicator;

use crate::simulated_gpu::can_simulate_a_gpu;
use crate::support::{Sandbox, files_in, repository, skip};

/// Configs that between them use every kernel and every option.
pub fn variants() -> Vec<PathBuf> {
    files_in("validate/machine/same-bits", "nl")
}

pub fn variant(name: &str) -> PathBuf {
    repository(&format!("validate/machine/same-bits/{name}.nl")).into()
}

/// The diagnostics, and the hash of each file but the report.
#[derive(Debug, PartialEq)]
struct Results {
    diagnostics: Vec<String>,
    files: BTreeMap<String, blake3::Hash>,
}

/// A config's results on one rank and one thread, for other layouts to be held to.
struct Baseline {
    config: PathBuf,
    assignments: String,
    results: Results,
}

impl Baseline {
    fn new(config: PathBuf, assignments: &str) -> Self {
        let (results, _) = run(&config, assignments, 1);
        assert!(results.diagnostics.len() > 30 && results.files.len() >= 3, "{results:?}");
        Self { config, assignments: assignments.into(), results }
    }

    /// One baseline with floating levels and one with Eulerian levels.
    fn both(assignments: &str) -> [Self; 2] {
        ["floating", "eulerian"].map(|name| Self::new(variant(name), assignments))
    }

    /// Returns the hardware that the run reports.
    #[track_caller]
    fn hold(&self, ranks: usize, layout: &str) -> String {
        let (results, hardware) = run(&self.config, &format!("{} {layout}", self.assignments), ranks);
        let name = format!("{} {}, {ranks} ranks, {layout}", self.config.display(), self.assignments);
        for (line, expected) in results.diagnostics.iter().zip(&self.results.diagnostics) {
            assert_eq!(line, expected, "{name}");
        }
        assert_eq!(results, self.results, "{name}");
        hardware
    }
}

fn run(config: &Path, assignments: &str, ranks: usize) -> (Results, String) {
    let sandbox = Sandbox::new();
    let job = sandbox.isobar(["run", "--out", "out"]).args([config]).set(assignments).ranks(ranks);
    let job = if assignments.contains("device=gpu") { job.with_simulated_gpu() } else { job };
    let printed = job.succeeds().stdout;
    let report = sandbox.json("out/report.json");
    assert_eq!(report["ranks"], ranks);

    let lines = printed.lines().skip_while(|line| !line.starts_with("Step 0"));
    let timeless =
        lines.filter(|line| !["Progress", "Time loop", "Wrote"].iter().any(|word| line.starts_with(word)));
    let names = ["out", "out/restart"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(sandbox.path(folder)))
        .flatten();
    let files = names
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "h5" || ending == "nc"))
        .map(|path| (path.file_name().unwrap().to_str().unwrap().into(), blake3::hash(&sandbox.read(&path))));
    let results = Results { diagnostics: timeless.map(String::from).collect(), files: files.collect() };
    (results, report["hardware"].as_str().unwrap().into())
}

#[test]
fn on_2_3_5_and_7_ranks() {
    for baseline in Baseline::both("") {
        for ranks in [2, 3, 5, 7] {
            baseline.hold(ranks, "");
        }
    }
}

#[test]
fn on_more_ranks_than_elements() {
    for baseline in Baseline::both("ne=1") {
        baseline.hold(8, "");
    }
}

#[test]
fn on_any_threads_and_tiles() {
    for baseline in Baseline::both("ne=3 tstep=600 nlev=13") {
        assert!(baseline.hold(1, "nthreads=2").contains("2 threads"));
        for layout in ["tile_size=1", "tile_size=5", "tile_size=1000", "tile_size=3 nthreads=2"] {
            baseline.hold(1, layout);
        }
        baseline.hold(2, "tile_size=4 nthreads=2");
    }
}

/// A CPU takes 23 tracers in uneven batches, and cuts 600 elements into its largest tile and a rest.
#[test]
fn with_many_tracers_and_the_largest_tile() {
    let tracers = Baseline::new(variant("floating"), "qsize=23 nlev=5 nmax=2");
    tracers.hold(1, "tile_size=5 nthreads=2 simd=8");
    tracers.hold(3, "");
    Baseline::new(variant("floating"), "ne=10 tstep=200 nlev=3 nmax=2").hold(1, "tile_size=7 nthreads=2");
}

#[test]
fn of_every_kernel_at_every_simd_width_and_on_3_ranks() {
    for config in variants() {
        let baseline = Baseline::new(config, "nmax=2");
        let widths = ["simd=1", "simd=2", "simd=4", "simd=8"];
        let mut hardware = widths.map(|width| baseline.hold(1, width)).to_vec();
        hardware.dedup();
        assert_eq!(hardware.len(), widths.len(), "{hardware:?}");
        assert!(baseline.hold(1, "simd=portable").contains("portable"));
        baseline.hold(3, "tile_size=3 nthreads=2");
    }
}

#[test]
fn of_every_kernel_on_a_simulated_gpu() {
    for config in variants().into_iter().filter(|_| can_simulate_a_gpu()) {
        assert_eq!(Baseline::new(config, "nmax=2").hold(1, "device=gpu"), "simulated GPU");
    }
}

/// An odd number of levels pads the rows of messages, and the second cycle restores the mass.
#[test]
fn of_every_kernel_in_single_precision() {
    for config in variants() {
        let is_sampled =
            ["floating", "streams", "trajectories"].iter().any(|name| config.ends_with(format!("{name}.nl")));
        let baseline = Baseline::new(config, "nmax=4 precision=single");
        baseline.hold(1, "simd=4");
        baseline.hold(3, "simd=portable tile_size=3 nthreads=2");
        if is_sampled && can_simulate_a_gpu() {
            baseline.hold(2, "device=gpu");
        }
    }
}

/// On as many ranks as tracers, a team walks all tiles or several.
fn hold_a_walk(tracers: usize) {
    let baseline = Baseline::new(variant("floating"), &format!("ne=3 nlev=3 nmax=2 qsize={tracers}"));
    baseline.hold(tracers, &format!("device=gpu tile_size=3 team_tiles={}", 20 / tracers));
}

/// The third cycle replays a graph.
#[test]
fn on_other_teams_and_ranks_of_a_simulated_gpu() {
    if can_simulate_a_gpu() {
        let floating = Baseline::new(variant("floating"), "ne=1 nlev=27 nmax=6");
        floating.hold(3, "device=gpu tile_size=1 team_columns=3");
        hold_a_walk(3);
    }
}

#[test]
#[ignore = "takes tens of seconds: make test-long"]
fn on_further_teams_of_a_simulated_gpu() {
    if can_simulate_a_gpu() {
        let eulerian = Baseline::new(variant("eulerian"), "ne=1 nlev=27 nmax=6");
        eulerian.hold(1, "device=gpu tile_size=2 team_tiles=1 team_columns=1");
        hold_a_walk(1);
        hold_a_walk(2);
    }
}

/// At ne = 6, a halo of one ring leaves most elements out of each rank's reach.
#[test]
fn of_semi_lagrangian_transport_on_scattered_and_empty_ranks() {
    let sandbox = Sandbox::new();
    sandbox
        .write("scattered.ptn", String::from_iter((0..216).map(|cell| format!("{}\n", cell * cell / 7 % 5))));
    for (name, keys) in [("trajectories", "tstep=400 nmax=4"), ("tree", "tstep=7200 nmax=4")] {
        let baseline = Baseline::new(variant(name), &format!("ne=6 nlev=9 semi_lagrange_halo=1 {keys}"));
        baseline.hold(7, "");
        baseline.hold(6, &format!("partition_file={}", sandbox.path("scattered.ptn").display()));
        Baseline::new(variant(name), "ne=1 nlev=1 nmax=4").hold(7, "");
    }
    if can_simulate_a_gpu() {
        Baseline::new(variant("tree"), "nmax=4").hold(3, "device=gpu team_columns=3");
    }
}

#[test]
fn with_and_without_snapshots() {
    let baseline = Baseline::new(variant("streams"), "nmax=12 restartfreq=4");
    baseline.hold(1, "wait_for_output=T");
    baseline.hold(3, "wait_for_output=T");
    baseline.hold(2, "");
    if can_simulate_a_gpu() {
        baseline.hold(2, "device=gpu");
    }
}

/// Five streams' constants are more than there are buffers, so some are still waiting at the first record.
#[test]
fn without_snapshots_on_a_large_grid() {
    let keys = "nmax=2 interp_nlon=512 interp_nlat=256 output_mean=F,T,T,T,T output_varnames1=ps,T,geos \
        output_varnames3=ps output_frequency=2,6,4,4,4";
    Baseline::new(variant("streams"), keys).hold(1, "wait_for_output=T");
}

#[test]
fn with_avx_512() {
    let execution = Execution { device: DeviceChoice::Cpu, simd: SimdChoice::Avx512, ..Execution::default() };
    if Hardware::select(&execution, Precision::Double, &Communicator::solo()).is_err() {
        return skip("this CPU has no AVX-512");
    }
    for config in variants() {
        assert!(Baseline::new(config, "simd=avx512").hold(1, "simd=avx2").contains("AVX2"));
    }
}

#[test]
fn with_1_and_256_levels() {
    for baseline in ["nlev=1", "nlev=256 ne=1 nmax=2"].into_iter().flat_map(Baseline::both) {
        baseline.hold(3, "nthreads=2");
        baseline.hold(1, "simd=1");
        baseline.hold(1, "simd=8");
    }
}

#[test]
fn a_change_of_rounding_shows_in_the_hash_and_the_files() {
    let ([plain, _], [nudged, _]) = (Baseline::both(""), Baseline::both("u_perturb=1.00000000000001"));
    assert_ne!(plain.results.diagnostics[0], nudged.results.diagnostics[0]);
    assert!(plain.results.files.iter().all(|(name, hash)| nudged.results.files[name] != *hash));
}

#[test]
fn a_blow_up_is_found_at_the_same_place_and_step() {
    let config = repository("validate/machine/same-bits/floating.nl");
    for rsplit in ["rsplit=0", "rsplit=2"] {
        let [alone, others @ ..] =
            [(1, ""), (3, ""), (1, "simd=8 nthreads=2 tile_size=3")].map(|(ranks, layout)| {
                let sandbox = Sandbox::new();
                let job = sandbox.isobar(["run", &config, "--out", "."]).set(rsplit).set(layout).ranks(ranks);
                let outcome = job.set("tstep=12000 nmax=1000 disable_diagnostics=.true.").exits(3);
                outcome.complains_once("blew up by step");
                assert!(!sandbox.path("state.h5").exists());
                outcome.stderr.lines().find(|line| line.contains("blew up")).unwrap().to_owned()
            });
        for phrase in ["dp3d", "at level", "latitude", "longitude"] {
            assert!(alone.contains(phrase), "{alone}");
        }
        assert!(others.iter().all(|other| *other == alone), "{alone}\n{others:#?}");
    }
}
