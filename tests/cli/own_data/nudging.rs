//! `data_files`.

use super::files::{Axis, Dataset, can_write, evenly};
use super::{assert_near, places, state, with};
use crate::support::{Job, Sandbox, largest, repository};

/// Hours, hPa, and degrees north and east.
fn axes(epoch: &'static str, hours: &[f64]) -> [Axis; 4] {
    [
        ("valid_time", epoch, hours.to_vec()),
        ("pressure_level", "hPa", vec![1000.0, 700.0, 300.0, 100.0, 1.0]),
        ("latitude", "degrees_north", evenly(90.0, -10.0, 19)),
        ("longitude", "degrees_east", evenly(-180.0, 10.0, 36)),
    ]
}

const NEW_YEAR: &str = "hours since 2020-01-01";

/// `t` is linear in ln p, and a parabola in the hours since `NEW_YEAR`. The wind blows over the poles.
fn weather(epoch: &'static str, hours: &[f64], shift: f64) -> Dataset {
    let [time, level, lat, lon] = &axes(epoch, hours);
    let all = [time, level, lat, lon];
    Dataset::default()
        .field("t", "K", &all, |at| 280.0 + 10.0 * (at[1] / 1000.0).ln() + (at[0] + shift).powi(2) / 100.0)
        .field("u", "m s**-1", &all, |at| 10.0 * at[2].to_radians().sin() * at[3].to_radians().cos())
        .field("v", "m s**-1", &all, |at| -10.0 * at[3].to_radians().sin())
        .field("z", "m**2 s**-2", &all, |at| -287.04 * 270.0 * (at[1] / 1000.0).ln())
        .field("flux", "K/day", &[time, lat, lon], |at| at[0] + shift)
        .field("mask", "1", &[lat, lon], |at| at[0] / 90.0)
}

/// Records the definitions `a` and `b` at every hour.
fn watch(sandbox: &Sandbox, command: &str, files: &str, [a, b]: [&str; 2]) -> Job {
    with(sandbox, command, "out", &format!("data_files = {files}, define = 'a = {a}', 'b = {b}'"))
        .set("tstep=1800 output_frequency=2 output_grid=native output_varnames1=a,b,p")
}

fn recorded(sandbox: &Sandbox, name: &str) -> Vec<f64> {
    sandbox.variable("out/custom1.nc", name)
}

#[test]
fn data_are_linear_in_time_and_ln_p_across_files_that_count_from_other_dates() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    weather(NEW_YEAR, &[0.0, 2.0], 0.0).write(sandbox, "first.nc", "nc4");
    weather("hours since 2019-12-31", &[28.0, 32.0], -24.0).write(sandbox, "second.nc", "nc3");
    let run = watch(sandbox, "run", "'second.nc', 'first.nc'", ["data.T", "data.flux"]);
    run.clone().set("nmax=12").succeeds().complains_once("data.flux is in K/day, and is used as it is");
    let (p, warming) = (recorded(sandbox, "p"), [0.0, 0.02, 0.04, 0.10, 0.16, 0.28, 0.40]);
    let expected = p
        .chunks(p.len() / 7)
        .zip(warming)
        .flat_map(|(p, warming)| p.iter().map(move |p| 280.0 + 10.0 * (p / 1e5).ln() + warming));
    assert_near(&recorded(sandbox, "a"), expected, 1e-9);

    let hours = |keys| {
        run.clone().set(keys).succeeds();
        Vec::from_iter(recorded(sandbox, "b").into_iter().step_by(866))
    };
    assert_near(&hours("nmax=4 data_start=0.25"), [6.0, 7.0, 8.0], 1e-9);
    assert_near(&hours("nmax=4 initial_file=second.nc"), [4.0, 5.0, 6.0], 1e-9);
    assert_near(
        &hours("nmax=12 data_start=0.3333333333333333 data_period=0.5"),
        [8.0, 6.0, 4.0, 2.0, 0.0, 1.0, 2.0],
        1e-9,
    );
}

#[test]
fn a_wind_is_a_vector_and_a_map_may_shape_the_ground() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    weather(NEW_YEAR, &[0.0], 0.0).write(sandbox, "data.nc", "nc3");
    watch(sandbox, "run", "'data.nc'", ["data.v", "data.u"])
        .set("surface_height=100*data.mask")
        .ranks(3)
        .succeeds();
    let places = places(sandbox, "out");
    assert_near(&recorded(sandbox, "a")[..866], places.iter().map(|[lon, _]| -10.0 * lon.sin()), 0.15);
    assert_near(
        &recorded(sandbox, "b")[..866],
        places.iter().map(|[lon, lat]| 10.0 * lat.sin() * lon.cos()),
        0.15,
    );
    let heights = Vec::from_iter(state(sandbox, "out", "geos").iter().map(|geos| geos / 9.80616));
    assert_near(&heights, places.iter().map(|[_, lat]| lat.to_degrees() / 0.9), 2.0);
}

#[test]
fn a_nudged_run_follows_its_data_with_the_same_bytes_on_any_layout_and_across_a_restart() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    weather(NEW_YEAR, &evenly(0.0, 1.5, 6), 0.0).write(sandbox, "era5.nc", "nc4");
    let [_, _, lat, lon] = &axes(NEW_YEAR, &[]);
    Dataset::default().field("topo", "m", &[lat, lon], |at| 5.0 * at[0]).write(sandbox, "topo.nc", "nc3");
    let run = |command: &str, example: &str, out: &str| {
        let config = repository(&format!("configs/{example}.nl"));
        sandbox
            .isobar([command, &config, "--out", out])
            .set("ne=3 nlev=10 ndays=0 nmax=12 tstep=1800 restartfreq=-2")
    };
    run("run", "nudged", "straight").succeeds();
    run("run", "nudged", "broken").set("nmax=8").ranks(3).succeeds();
    run("run", "nudged", "broken").args(["--resume"]).ranks(2).succeeds();
    for file in ["state.h5", "custom1.nc"] {
        assert!(sandbox.read(format!("straight/{file}")) == sandbox.read(format!("broken/{file}")), "{file}");
    }
    run("run", "forecast", "free").succeeds();
    let places = places(sandbox, "free");
    let [nudged, free] = ["straight", "free"].map(|out| {
        largest(
            state(sandbox, out, "v")
                .into_iter()
                .zip(places.iter().cycle())
                .map(|(v, [lon, _])| v + 10.0 * lon.sin()),
        )
    });
    assert!(nudged < 0.8 * free, "{nudged} and {free} m/s");
}

#[test]
fn bad_data_are_refused_with_their_cause() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let [time, _, lat, lon] = &axes(NEW_YEAR, &[0.0, 2.0, 4.0]);
    let hole = |hour: f64| move |at: &[f64]| if at[0] == hour && at[1] == 60.0 { f64::NAN } else { 1.0 };
    let data = weather(NEW_YEAR, &time.2, 0.0).field("early", "1", &[time, lat, lon], hole(2.0)).field(
        "late",
        "1",
        &[time, lat, lon],
        hole(4.0),
    );
    data.field("zonal", "1", &[lat], |_| 1.0).write(sandbox, "data.nc", "nc3");
    weather("hours since 2020-01-01 -6", &time.2, 0.0).write(sandbox, "zone.nc", "nc3");
    for (files, formula, keys, cause) in [
        ("'zone.nc'", "data.t", "", "`valid_time` counts `hours since 2020-01-01 -6` in the calendar"),
        ("'data.nc'", "data.flax", "", "did you mean `data.flux`?"),
        ("'data.nc'", "data.zonal", "", "lacks longitudes or latitudes"),
        ("'data.nc', 'data.nc'", "data.t", "", "has a record at 0 hours since 2020-01-01, and so has"),
        ("'own.nl'", "data.t", "", "not a netCDF or HDF5 file"),
        (
            "'data.nc'",
            "data.t",
            "nmax=48",
            "has records from the run's day 0 to 0.16666667, and the run goes from day 0 to 1",
        ),
        ("'data.nc'", "data.t", "data_period=0.1", "data_period is less than"),
        ("'data.nc'", "data.early", "", "`early` has missing values in record 1"),
    ] {
        watch(sandbox, "check", files, [formula, "1"]).set(keys).exits(2).complains_once(cause);
        watch(sandbox, "run", files, [formula, "1"]).set(keys).ranks(2).exits(2).complains_once(cause);
    }
    watch(sandbox, "run", "'data.nc'", ["data.late", "1"])
        .set("nmax=8")
        .ranks(3)
        .exits(2)
        .complains_once("missing values in record 2");
    assert_eq!(recorded(sandbox, "step"), [0.0, 2.0]);
}
