//! HOMME's cases that have no reference run, against their formulas.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_6, TAU};

use isobar::fields::Variable;
use isobar::mesh::Node;
use isobar::numerics::constants::{GRAVITY, P0, R_DRY};

use crate::support::{Sandbox, largest, repository};
use crate::trial::{Trial, distance, relative_distance};

fn surface_pressure(trial: &mut Trial) -> Vec<f64> {
    let (top, nodes) = (trial.model().core.parameters.levels.top_pressure(), trial.nodes().len());
    let dp = trial.variable(Variable::Dp3d);
    (0..nodes).map(|node| top + dp[node..].iter().step_by(nodes).sum::<f64>()).collect()
}

/// HOMME gives a whole element one surface pressure in these.
#[test]
fn every_node_of_the_colloquiums_waves_has_its_own_surface_pressure() {
    const RADIUS: f64 = 6_371_229.0;
    let mountain = |node: &Node| {
        let cosine = FRAC_PI_6.sin() * node.lat.sin()
            + FRAC_PI_6.cos() * node.lat.cos() * (node.lon - FRAC_PI_2).cos();
        let ground = 2000.0 * GRAVITY * (-(RADIUS * cosine.acos() / 1.5e6).powi(2)).exp();
        93_000.0
            * (((200.0 + 20.0 * RADIUS * TAU / 86_164.0) * node.lat.cos().powi(2) - ground) / (288.0 * R_DRY))
                .exp()
    };
    let in_a_wind = |node: &Node| P0 * (-(40.0 * node.lat.sin()).powi(2) / (600.0 * R_DRY)).exp();
    let cases = [
        ("test_case=asp_mountain", &mountain as &dyn Fn(&Node) -> f64),
        ("test_case=asp_gravity_wave sub_case=2 omega=0", &in_a_wind),
    ];
    for (keys, exact) in cases {
        let mut trial = Trial::new(keys);
        let expected = Vec::from_iter(trial.nodes().iter().map(exact));
        assert!(relative_distance(&surface_pressure(&mut trial), &expected) < 1e-13, "{keys}");
    }
}

/// In an hour the wave drifts by half a degree. A wrong balance would change the pressure by several hPa.
#[test]
fn the_rossby_wave_starts_in_balance() {
    let mut trial = Trial::new("test_case=asp_rossby ne=8 tstep=900 nu=1e15 qsize=0");
    let start = surface_pressure(&mut trial);
    assert!(largest(start.iter().map(|ps| ps - 95_500.0)) > 6000.0);
    assert!(distance(&surface_pressure(&mut trial.run()), &start) < 100.0);
}

#[test]
fn the_mountain_tests_hold_their_wind_away_from_the_mountain() {
    for case in ["mtest1", "mtest2", "mtest3"] {
        let keys =
            format!("test_case={case} vanalytic=1 rearth=38248 omega=0 ne=4 tstep=2 nu=0 nu_top=0 qsize=0");
        let mut trial = Trial::new(&keys);
        let start = trial.variable(Variable::U);
        let far = trial.tabulate(|_, node| f64::from((node.lon - 4.0).abs() < 0.5 && node.lat.abs() < 1.0));
        let change =
            trial.run().variable(Variable::U).into_iter().zip(&start).map(|(end, start)| end - start);
        assert!(largest(start.iter().copied()) > 19.0, "{case}");
        let (worst, speed) =
            (largest(change.zip(far).map(|(change, far)| change * far)), largest(start.iter().copied()));
        // What the curvature alone would do to it in the run's 8 s.
        assert!(worst < 0.1 * 8.0 * speed * speed / 38248.0, "{case}: {worst}");
    }
}

#[test]
fn a_solid_rotation_carries_the_colloquiums_tracer_over_the_pole() {
    let keys =
        "test_case=asp_tracer prescribed_wind=1 rotate_grid=90 ne=6 tstep=3600 nmax=72 nu=0 nu_top=0 nlev=26";
    let mut trial = Trial::new(keys).run();
    let (tracer, lat) = (trial.variable(Variable::Tracer(0)), trial.tabulate(|_, node| node.lat));
    let peak = tracer.iter().zip(lat).max_by(|a, b| a.0.total_cmp(b.0)).unwrap();
    assert!(*peak.0 > 0.4 && peak.1 > FRAC_PI_2 - 0.1, "{peak:?}");
}

#[test]
fn the_errors_of_the_convergence_flows_are_hommes() {
    for (case, l2, linf) in [
        ("n15-dcmip2012-1-3a-conv", 0.786_228_092, 0.933_713_222),
        ("n16-dcmip2012-1-3e-conv", 0.216_000_745, 0.761_333_349),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .isobar(["run", &repository(&format!("validate/reference/{case}/input.nl")), "--out", "."])
            .succeeds();
        let first = &sandbox.json("report.json")["tracer_errors"][0];
        let gaps = [first["l2"].as_f64().unwrap() - l2, first["linf"].as_f64().unwrap() - linf];
        assert!(largest(gaps) < 1e-9, "{case}: {first}");
    }
}

#[test]
#[ignore = "takes tens of seconds: make test-long"]
fn every_convergence_flow_returns_its_tracers_better_on_a_finer_mesh() {
    for flow in ['a', 'b', 'c', 'd', 'e', 'f'] {
        let [coarse, fine] = [4, 8].map(|ne| {
            let sandbox = Sandbox::new();
            let days = if flow == 'e' { 1 } else { 12 };
            let size = format!("ne={ne} nlev={} ndays={days} tstep={}", 3 * ne, 2400 * days / ne);
            let job = sandbox.isobar(["run", &repository("configs/terrain-transport.nl"), "--out", "."]);
            job.set(&format!("test_case=dcmip2012_test1_3{flow}_conv qsize=1 output_frequency=0 {size}"))
                .succeeds();
            sandbox.json("report.json")["tracer_errors"][0]["l2"].as_f64().unwrap()
        });
        assert!(fine < 0.75 * coarse, "{flow}: {coarse}, then {fine}");
    }
}
