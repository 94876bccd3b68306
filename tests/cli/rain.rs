//! Moist physics: its budgets, its variables, and where it can be put.

use std::iter::zip;

use crate::support::{Job, Sandbox, largest, repository};

const GRAVITY: f64 = isobar::numerics::constants::GRAVITY;
/// Of every config here, s.
const CYCLE: f64 = 2400.0;

fn run(sandbox: &Sandbox, config: &str, out: &str) -> Job {
    sandbox.isobar(["run", &repository(&format!("validate/machine/same-bits/{config}.nl")), "--out", out])
}

/// The mean over the sphere of each record of a native stream's variable.
fn means(sandbox: &Sandbox, file: &str, name: &str) -> Vec<f64> {
    let area = sandbox.variable(file, "cell_area");
    let mean =
        |record: &[f64]| zip(record, &area).map(|(x, a)| x * a).sum::<f64>() / area.iter().sum::<f64>();
    sandbox.variable(file, name).chunks(area.len()).map(mean).collect()
}

#[test]
fn dry_mass_stays_and_the_water_changes_by_evaporation_less_rain() {
    for (config, keys) in [
        ("rain", ""),
        ("rain", "dcmip16_prec_type=1 dcmip16_pbl_type=0"),
        ("rain", "dcmip16_pbl_type=-1 se_ftype=4"),
        ("rain", "transport_alg=12"),
        ("moist", "rsplit=0 qsplit=2"),
        ("moist", "test_case=jw_baroclinic physics=moist_held_suarez initial_tracer=0.02*eta^3"),
        ("rain", "test_case=custom physics=dcmip2016 topology=icosahedral ne=1 tstep=1200"),
    ] {
        let sandbox = Sandbox::new();
        run(&sandbox, config, ".").set("nmax=8 statefreq=2").set(keys).succeeds().prints("mm a day");
        let series = |name| sandbox.variable("diagnostics.nc", name);
        let dry = series("dry_air_mass");
        assert!(largest(dry.iter().map(|mass| mass / dry[0] - 1.0)) < 1e-14, "{keys}: {dry:?}");
        assert!(sandbox.json("report.json")["mass_drift"].as_f64().unwrap().abs() < 1e-14, "{keys}");

        let tracers = ["Q_mass", "Q2_mass", "Q3_mass"].into_iter().take(if config == "rain" { 3 } else { 1 });
        let masses = Vec::from_iter(tracers.map(series));
        let water = |record: usize| masses.iter().map(|mass| mass[record]).sum::<f64>();
        let [evaporation, rain, imbalance] = ["evaporation", "rain", "water_imbalance"].map(series);
        assert!(rain[1] * CYCLE > 1e-3, "{keys}: {rain:?}");
        for record in 1..5 {
            let gap = water(record) - water(record - 1) - (evaporation[record] - rain[record]) * CYCLE;
            assert!(gap.abs() < 1e-11 && imbalance[record].abs() < 1e-14, "{keys}: {gap}, {imbalance:?}");
        }
    }
}

#[test]
fn the_history_holds_the_rain_and_vapour_of_the_diagnostics() {
    let sandbox = Sandbox::new();
    run(&sandbox, "rain", ".")
        .set("output_grid=native,native output_varnames1=precl,QFLX,TMQ,Q,dp3d")
        .succeeds();
    let (instants, mean) = ("dcmip2016_test21.nc", "dcmip2016_test22.nc");
    for (variable, scale, name) in
        [("precl", 1e3, "precl_mean"), ("QFLX", 1.0, "evaporation"), ("TMQ", 1.0, "Q_mass")]
    {
        let pairs =
            zip(means(&sandbox, instants, variable), sandbox.variable("diagnostics.nc", name)).skip(1);
        assert!(largest(pairs.map(|(ours, printed)| ours * scale / printed - 1.0)) < 1e-12, "{variable}");
    }
    let [precl, vapour, humidity, dp] =
        ["precl", "TMQ", "Q", "dp3d"].map(|name| sandbox.variable(instants, name));
    let columns = precl.len() / 4;
    assert!(precl[..columns].iter().all(|&rate| rate == 0.0) && largest(precl.iter().copied()) > 1e-7);
    for (column, averaged) in sandbox.variable(mean, "precl").into_iter().enumerate() {
        let of_records = (1..4).map(|record| precl[record * columns + column]).sum::<f64>() / 3.0;
        let weight: f64 = (0..11).map(|k| k * columns + column).map(|i| humidity[i] * dp[i]).sum();
        assert!((averaged - of_records).abs() < 1e-20 && (vapour[column] - weight / GRAVITY).abs() < 1e-12);
    }
}

#[test]
fn rain_on_a_map_is_never_negative() {
    let sandbox = Sandbox::new();
    let keys = "output_grid(1)=latlon output_varnames1=precl interp_type=0 interp_nlon=64 interp_nlat=32";
    run(&sandbox, "rain", "out").set(keys).succeeds();
    let rain = sandbox.variable("out/dcmip2016_test21.nc", "precl");
    assert!(rain.iter().all(|&rate| rate >= 0.0) && largest(rain) > 1e-8);
}

/// The restart falls inside the mean, and the last leg takes no step.
#[test]
fn rain_and_moving_ground_survive_a_restart() {
    for (config, cut, end) in [("rain", 4, 6), ("moist", 2, 4), ("pit", 1, 4), ("damping", 2, 4)] {
        let sandbox = Sandbox::new();
        run(&sandbox, config, "straight").succeeds();
        run(&sandbox, config, "legs").set(&format!("nmax={cut}")).ranks(2).succeeds();
        for _ in 0..2 {
            run(&sandbox, config, "legs").set(&format!("nmax={end}")).args(["--resume"]).succeeds();
        }
        sandbox.isobar(["compare", "straight", "legs"]).succeeds().prints("identical");
        for file in ["state.h5", "diagnostics.nc"] {
            assert!(
                sandbox.read(format!("straight/{file}")) == sandbox.read(format!("legs/{file}")),
                "{config}"
            );
        }
    }
}

/// Rain of 4 g/kg falls at about 7 m/s, so it takes many substeps, and its neighbour with none takes one.
#[test]
fn a_column_takes_its_own_substeps_whatever_its_neighbours_need() {
    let sandbox = Sandbox::new();
    for (out, rain) in [("mixed", "if(lat>0,4e-3*eta,1e-6)"), ("heavy", "4e-3*eta"), ("light", "1e-6")] {
        let keys =
            format!("nmax=2 initial_tracer(3)='{rain}' initial_tracer(1)=Q initial_tracer(2)=0 simd=8");
        run(&sandbox, "rain", out).set(&keys).succeeds();
    }
    let [mixed, heavy, light] =
        ["mixed", "heavy", "light"].map(|out| sandbox.variable(format!("{out}/state.h5"), "precl"));
    for (column, lat) in sandbox.variable("mixed/state.h5", "lat").into_iter().enumerate() {
        assert!(heavy[column] > 10.0 * light[column]);
        assert!(lat.abs() < 1e-6 || mixed[column] == if lat > 0.0 { heavy[column] } else { light[column] });
    }
}

#[test]
fn physics_that_cannot_run_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let plane = "test_case=custom topology=plane ne_x=3 ne_y=3 lx=8e6 ly=8e6 output_frequency=0,0";
    for (keys, cause) in [
        (format!("{plane} physics=dcmip2016"), "needs a sphere"),
        (format!("{plane} physics=moist_held_suarez"), "needs a sphere"),
        ("test_case=custom physics=moist_held_suarez moisture=dry".into(), "needs moist air"),
        ("qsize=2".into(), "at least 3 tracers"),
        ("dcmip16_prec_type=2".into(), "must be 1 or less"),
        ("test_case=dcmip2016_test3".into(), "a hydrostatic model cannot do"),
    ] {
        let outcome = run(&sandbox, "rain", ".").set(&keys).exits(2);
        assert!(outcome.stderr.contains(cause), "{outcome}");
    }
}

#[test]
fn verify_passes_while_it_rains() {
    for config in ["rain", "moist"] {
        let config = repository(&format!("validate/machine/same-bits/{config}.nl"));
        let job = Sandbox::new();
        job.isobar(["verify", &config, "--only", "mass,simd,poison,restart"]).succeeds().prints(" 0 failed");
    }
}
