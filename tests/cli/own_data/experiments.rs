//! `custom`, `physics`, noise, and how two runs' divergence is measured.

use super::{is_refused, start, state};
use crate::support::{SMALL, Sandbox, largest, repository};

#[test]
fn custom_with_its_physics_is_the_held_suarez_example() {
    let sandbox = &Sandbox::new();
    let keys = "ne=2 nlev=30 ndays=0 nmax=4 tstep=1200 perturbation=0";
    sandbox.isobar(["run", &repository("configs/held-suarez.nl"), "--out", "example"]).set(keys).succeeds();
    start(sandbox, "run", "custom").set(keys).set("physics=held_suarez").succeeds();
    sandbox.isobar(["compare", "example/state.h5", "custom/state.h5", "--fields", "ps,u,v,T"]).succeeds();
    start(sandbox, "run", "idle").set(keys).succeeds();
    let [forced, idle] = ["custom", "idle"].map(|out| largest(state(sandbox, out, "u")));
    assert!(forced > 1e-4 && idle < 1e-9, "{forced} and {idle} m/s");

    let plane = "topology=plane ne_x=3 ne_y=3 lx=4e6 ly=4e6";
    start(sandbox, "run", "plane").set(plane).set("nmax=4").succeeds();
    is_refused(sandbox, &format!("{plane} physics=held_suarez"), "needs a sphere");
}

#[test]
fn auto_undoes_a_namelists_step() {
    let sandbox = &Sandbox::new();
    sandbox.write("with.nl", SMALL);
    sandbox.write("without.nl", SMALL.replace("tstep = 1200,", ""));
    sandbox.isobar(["run", "with.nl", "--out", "with"]).set("nu=1e15 tstep=auto").succeeds();
    sandbox.isobar(["run", "without.nl", "--out", "without"]).set("nu=1e15").succeeds();
    assert!(sandbox.read("with/state.h5") == sandbox.read("without/state.h5"));
    sandbox.isobar(["check", "with.nl"]).set("ne=auto").exits(2);
}

#[test]
fn noise_is_uniform_within_its_amplitude_and_independent_between_seeds_and_neighbours() {
    let sandbox = &Sandbox::new();
    let [first, second] = [1, 2].map(|seed| {
        start(sandbox, "run", "out").set(&format!("perturbation=0.5 perturbation_seed={seed}")).succeeds();
        Vec::from_iter(state(sandbox, "out", "T").into_iter().map(|temperature| (temperature - 300.0) / 0.5))
    });
    assert!((0.999..1.0 + 1e-9).contains(&largest(first.iter().copied())));
    let mean_product =
        |other: &[f64]| first.iter().zip(other).map(|(a, b)| a * b).sum::<f64>() / other.len() as f64;
    let columns = state(sandbox, "out", "ps").len();
    // Of 10,000 values, each of these has a standard error below 0.006.
    for (other, expected) in [
        (&first[..], 1.0 / 3.0),
        (&vec![1.0; first.len()], 0.0),
        (&second, 0.0),
        (&first[1..], 0.0),
        (&first[columns..], 0.0),
    ] {
        assert!((mean_product(other) - expected).abs() < 0.02);
    }
}

#[test]
fn compare_weighs_each_records_difference_by_area() {
    let sandbox = &Sandbox::new();
    sandbox.write("small.nl", SMALL);
    for grid in ["output_grid=native output_varnames1=u", "interp_nlat=12 interp_nlon=24 interp_gridtype=3"] {
        let run = |out| sandbox.isobar(["run", "small.nl", "--out", out]).set("output_frequency=2").set(grid);
        run("a").succeeds();
        run("b").set("u_perturb=5").succeeds();
        let [a, b] = ["a/jw_baroclinic1.nc", "b/jw_baroclinic1.nc"];
        let report = sandbox.isobar(["compare", a, b, "--fields", "u", "--json"]).exits(1).stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let found = report["files"][0]["fields"][0]["weighted_rms"].as_array().unwrap();
        let areas: Vec<f64> = match grid.contains("native") {
            true => sandbox.variable(a, "cell_area"),
            false => {
                sandbox.variable(a, "lat").into_iter().flat_map(|lat| [lat.to_radians().cos(); 24]).collect()
            }
        };
        let squares = Vec::from_iter(
            sandbox.variable(a, "u").into_iter().zip(sandbox.variable(b, "u")).map(|(a, b)| (a - b).powi(2)),
        );
        assert_eq!(found.len(), 3);
        for (record, found) in squares.chunks(squares.len() / 3).zip(found) {
            let sum: f64 = record.iter().zip(areas.iter().cycle()).map(|(square, area)| square * area).sum();
            let expected = (sum / (11.0 * areas.iter().sum::<f64>())).sqrt();
            assert!(
                expected > 0.0 && (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-9,
                "{grid}: {found} for {expected}"
            );
        }
    }
}
