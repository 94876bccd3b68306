//! `initial_file`. The data are of one analytic atmosphere, so every layout of them has the same right answer.

use super::files::{Axis, Dataset, can_write, evenly};
use super::{is_refused, places, start, state};
use crate::support::{SMALL, Sandbox, largest};

const G: f64 = 9.80616;
const R: f64 = 287.04;
/// The share by which the air warms in an e-folding of pressure, which is 6.5 K/km at the ground.
const WARMING: f64 = 0.19;
const TROPOPAUSE: f64 = 1e4;
const HECTOPASCALS: [f64; 12] =
    [1.0, 10.0, 50.0, 100.0, 200.0, 300.0, 400.0, 500.0, 700.0, 850.0, 925.0, 1000.0];

type Place = [f64; 2];

fn temperature([lon, lat]: Place, p: f64) -> f64 {
    (270.0 + 20.0 * lat.cos() * lon.sin() + 10.0 * lat.sin())
        * (1.0 + WARMING * (p.max(TROPOPAUSE) / 1e5).ln())
}

/// In hydrostatic balance with that temperature.
fn geopotential(place @ [lon, lat]: Place, p: f64) -> f64 {
    let [troposphere, above] = [p.max(TROPOPAUSE) / 1e5, p.min(TROPOPAUSE) / TROPOPAUSE].map(f64::ln);
    let mean = (temperature(place, 1e5) + temperature(place, p)) / 2.0;
    G * 100.0 * lat.cos() * lon.cos() - R * (troposphere * mean + above * temperature(place, p))
}

fn pressure_at(place: Place, ground: f64) -> f64 {
    (0..20).fold(1e5, |p, _| p * ((geopotential(place, p) - ground) / (R * temperature(place, p))).exp())
}

/// A rotation that blows straight across the poles.
fn wind([lon, lat]: Place) -> [f64; 2] {
    [20.0 * lat.sin() * lon.cos(), -20.0 * lon.sin()]
}

/// The ground of the model that the hybrid data came from.
fn hills([lon, lat]: Place) -> f64 {
    G * 600.0 * (1.0 + lat.cos() * (lon - 1.0).cos())
}

/// T, u, v and the geopotential under these names, along axes in any order. `at` gives a point's longitude,
/// latitude and level, and `pressure` its pressure from that level.
fn atmosphere(
    names: [&str; 4],
    axes: &[&Axis],
    at: [usize; 3],
    pressure: impl Fn(Place, f64) -> f64,
) -> Dataset {
    let point = |point: &[f64]| {
        let place = [point[at[0]].to_radians(), point[at[1]].to_radians()];
        (place, pressure(place, point[at[2]]))
    };
    Dataset::default()
        .field(names[0], "K", axes, |at| temperature(point(at).0, point(at).1))
        .field(names[1], "m s**-1", axes, |at| wind(point(at).0)[0])
        .field(names[2], "m/s", axes, |at| wind(point(at).0)[1])
        .field(names[3], "m**2 s**-2", axes, |at| geopotential(point(at).0, point(at).1))
}

fn era5_axes() -> [Axis; 4] {
    [
        ("valid_time", "seconds since 1970-01-01", vec![0.0]),
        ("pressure_level", "hPa", HECTOPASCALS.into_iter().rev().collect()),
        ("latitude", "degrees_north", evenly(90.0, -7.5, 25)),
        ("longitude", "degrees_east", evenly(0.0, 7.5, 48)),
    ]
}

fn era5_on(axes: &[Axis; 4]) -> Dataset {
    atmosphere(["t", "u", "v", "z"], &axes.each_ref(), [3, 2, 1], |_, level| 100.0 * level)
}

fn era5() -> Dataset {
    era5_on(&era5_axes())
}

fn cam() -> Dataset {
    let level = ("lev", "level", vec![2.0, 20.0, 100.0, 250.0, 400.0, 600.0, 800.0, 900.0, 995.0]);
    let (lat, lon) =
        (("lat", "degrees_north", evenly(-90.0, 7.5, 25)), ("lon", "degrees_east", evenly(0.0, 7.5, 48)));
    let b = |level: f64| ((level - 100.0) / 900.0).max(0.0);
    let a = |level: f64| level / 1000.0 - b(level);
    let surface = |at: &[f64]| [at[1].to_radians(), at[0].to_radians()];
    let pressure = |place, level| a(level) * 1e5 + b(level) * pressure_at(place, hills(place));
    atmosphere(["T", "U", "V", "Z3"], &[&level, &lat, &lon], [2, 1, 0], pressure)
        .field("PS", "Pa", &[&lat, &lon], |at| pressure_at(surface(at), hills(surface(at))))
        .field("PHIS", "m2/s2", &[&lat, &lon], |at| hills(surface(at)))
        .field("hyam", "1", &[&level], |at| a(at[0]))
        .field("hybm", "1", &[&level], |at| b(at[0]))
}

/// The limits are the errors of bilinear interpolation from 7.5° and of averaging over 7.5°.
#[track_caller]
fn is_the_atmosphere(sandbox: &Sandbox, out: &str) {
    let [ps, ground, a, b, t, u, v] =
        ["ps", "geos", "hyam", "hybm", "T", "u", "v"].map(|name| state(sandbox, out, name));
    let places = places(sandbox, out);
    for (column, &place) in places.iter().enumerate() {
        let expected = pressure_at(place, ground[column]);
        assert!(
            (ps[column] - expected).abs() < 40.0,
            "{out}: ps is {} for {expected} at {place:?}",
            ps[column]
        );
        for k in 0..a.len() {
            let (at, p) = (k * places.len() + column, a[k] * 1e5 + b[k] * ps[column]);
            let errors = [t[at] - temperature(place, p), u[at] - wind(place)[0], v[at] - wind(place)[1]];
            assert!(largest(errors) < 0.6, "{out}: T, u and v are off by {errors:?} at {place:?}, level {k}");
        }
    }
}

#[test]
fn every_layout_of_the_data_gives_their_atmosphere() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    era5().write(sandbox, "era5.nc", "nc4");

    // No units on the axes, which come in another order; Pa; no poles; a meridian twice; packed values.
    let axes = [
        ("longitude", "", evenly(-180.0, 7.5, 49)),
        ("level", "", HECTOPASCALS.map(|level| 100.0 * level).into()),
        ("latitude", "", evenly(-86.25, 7.5, 24)),
    ];
    let long = ["temperature", "u_component_of_wind", "v_component_of_wind", "geopotential"];
    atmosphere(long, &axes.each_ref(), [0, 2, 1], |_, level| level)
        .packed("temperature", 0.01, 250.0)
        .write(sandbox, "odd.nc", "nc3");

    // A file for each variable, Celsius, and the sea-level pressure in place of heights.
    let [time, level, lat, lon] = &era5_axes();
    let place = |at: &[f64]| [at[at.len() - 1].to_radians(), at[at.len() - 2].to_radians()];
    let celsius = |at: &[f64]| temperature(place(at), 100.0 * at[1]) - 273.15;
    Dataset::default()
        .field("air", "degC", &[time, level, lat, lon], celsius)
        .write(sandbox, "air.nc", "nc3");
    era5()
        .without("t")
        .without("z")
        .renamed("u", "uwnd")
        .renamed("v", "vwnd")
        .write(sandbox, "wind.nc", "nc3");
    Dataset::default()
        .field("slp", "millibars", &[time, lat, lon], |at| pressure_at(place(at), 0.0) / 100.0)
        .write(sandbox, "slp.nc", "nc3");

    cam().write(sandbox, "cam.nc", "nc3");
    for files in ["era5.nc", "odd.nc", "air.nc,wind.nc,slp.nc", "cam.nc"] {
        for ground in ["", "topography_file=cam.nc"] {
            let outcome =
                start(sandbox, "run", "out").set(&format!("initial_file={files} {ground}")).succeeds();
            outcome.complains_once("for the eastward wind");
            is_the_atmosphere(sandbox, "out");
            assert_eq!(largest(state(sandbox, "out", "geos")) > 1e4, !ground.is_empty());
        }
    }
}

#[test]
fn a_start_from_data_has_the_same_bytes_on_every_layout_and_across_a_restart() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let axes = era5_axes();
    era5().field("q", "g/kg", &axes.each_ref(), |at| at[1] / 100.0).write(sandbox, "era5.nc", "nc4");
    cam().write(sandbox, "cam.nc", "nc3");
    let keys = "initial_file=era5.nc topography_file=cam.nc perturbation=0.1 qsize=2 moisture=moist physics=held_suarez";
    let job = |command, out| start(sandbox, command, out).set(keys);
    job("run", "start").set("perturbation=0").succeeds().complains_once("`q` for the humidity");
    is_the_atmosphere(sandbox, "start");
    assert!((0.009..=0.01).contains(&largest(state(sandbox, "start", "Q"))));

    job("run", "one").set("nmax=8").succeeds();
    job("run", "three").set("nmax=4").ranks(3).succeeds();
    job("run", "three").set("nmax=8").args(["--resume"]).ranks(2).succeeds();
    assert!(sandbox.read("one/state.h5") == sandbox.read("three/state.h5"));
    job("verify", "verified")
        .args(["--only=ranks,partition,threads,restart"])
        .set("nmax=4")
        .ranks(2)
        .succeeds();
}

#[test]
fn a_record_counts_from_either_end() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let mut axes = era5_axes();
    axes[0].2 = vec![0.0, 3600.0, 7200.0];
    era5_on(&axes)
        .field("t", "K", &axes.each_ref(), |at| 250.0 + at[0] / 3600.0)
        .write(sandbox, "era5.nc", "nc3");
    for (record, expected) in [(0, 250.0), (1, 251.0), (-1, 252.0), (-3, 250.0)] {
        start(sandbox, "run", "out").set(&format!("initial_file=era5.nc initial_record={record}")).succeeds();
        assert!((state(sandbox, "out", "T")[0] - expected).abs() < 1e-9);
    }
    is_refused(sandbox, "initial_file=era5.nc initial_record=3", "`t` has no record 3: it has 3");
}

#[test]
fn data_that_cannot_start_a_run_are_refused_with_the_cause() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let axes = era5_axes();
    let with_temperature =
        |name, units, value: fn(&[f64]) -> f64| era5().field(name, units, &axes.each_ref(), value);
    let with_axis = |index: usize, axis: Axis| {
        let mut axes = era5_axes();
        axes[index] = axis;
        era5_on(&axes)
    };
    let deep_low = |at: &[f64]| if at[0] == 30.0 { 5e4 } else { 1e5 };
    for (data, cause) in [
        (
            with_temperature("t", "K", |at| if at[2] == 90.0 { f64::NAN } else { 250.0 }),
            "`t` has missing values",
        ),
        (with_temperature("t", "K", |_| -20.0), "`t` reaches -20 K, which no temperature does"),
        (with_temperature("t", "m", |_| 250.0), "`t` is in `m`"),
        (with_temperature("ta", "K", |_| 250.0), "name one, as initial_variables = 'T=NAME'"),
        (era5().without("v"), "found no northward wind: on levels there are t, u, z"),
        (era5().without("z"), "no geopotential, sea-level pressure or surface pressure"),
        (
            era5().without("z").field("sp", "Pa", &[&axes[2], &axes[3]], deep_low),
            "over mountains that neither it nor the run has",
        ),
        (cam().without("PS"), "found no surface pressure"),
        (
            with_axis(3, ("lon", "degrees_east", evenly(-30.0, 7.5, 12))),
            "it has no longitudes between 52.5° and 330.0°",
        ),
        (
            with_axis(2, ("lat", "degrees_north", evenly(0.0, 7.5, 13))),
            "it has no latitudes between -90.0° and 0.0°",
        ),
        (with_axis(1, ("level", "", evenly(1.0, 34.0, 5))), "ends at 137 hPa"),
        (
            with_axis(1, ("level", "hPa", HECTOPASCALS.map(|level| 100.0 * level).into())),
            "reaches 100000 hPa",
        ),
        (with_axis(1, ("level", "hPa", vec![500.0])), "a start needs the whole atmosphere"),
        (
            atmosphere(["t", "u", "v", "z"], &axes.each_ref(), [3, 2, 1], |_, level| 1e5 / level),
            "may be upside down",
        ),
        (with_axis(0, ("expver", "", vec![1.0, 5.0])), "2 entries along `expver`"),
    ] {
        data.write(sandbox, "bad.nc", "nc3");
        is_refused(sandbox, "initial_file=bad.nc", cause);
    }
    with_temperature("ta", "K", |_| 250.0).write(sandbox, "two.nc", "nc3");
    start(sandbox, "run", "named").set("initial_file=two.nc initial_variables=T=t").succeeds();
    is_the_atmosphere(sandbox, "named");
    is_refused(
        sandbox,
        "initial_file=two.nc initial_variables=T=heat",
        "found no `heat` for the temperature",
    );

    with_temperature("q", "", |_| 15.0).write(sandbox, "grams.nc", "nc3");
    is_refused(sandbox, "initial_file=grams.nc qsize=1 moisture=moist", "its humidity reaches 15.0 kg/kg");
    let dry_start = "initial_file=two.nc initial_variables=T=t physics=moist_held_suarez";
    is_refused(sandbox, dry_start, "found no humidity");
    is_refused(sandbox, &format!("{dry_start} se_ftype=-1"), "switches off the forcing that `physics` gives");
    start(sandbox, "run", "moistened").set(dry_start).set("initial_tracer(1)=0.01").succeeds();
    let [moist, dry] = ["moistened", "named"].map(|out| state(sandbox, out, "T"));
    assert!(largest(moist.iter().zip(dry).map(|(moist, dry)| moist - dry)) < 1e-9);

    era5().without("z").write(sandbox, "now.nc", "nc3");
    let later = with_axis(0, ("valid_time", "seconds since 1970-01-01", vec![43200.0]));
    later.without("t").without("u").without("v").write(sandbox, "later.nc", "nc3");
    is_refused(sandbox, "initial_file=now.nc,later.nc", "`z` is 0.5 days apart from `t`");
}

#[test]
fn a_state_starts_a_run_on_its_own_mesh_unchanged_and_on_any_other_closely() {
    let sandbox = &Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let wave = |out| sandbox.isobar(["run", "small.nl", "--out", out]).set("tstep=600 nu=1e15");
    let largest_difference = |[a, b]: [&str; 2], name| {
        largest(state(sandbox, a, name).into_iter().zip(state(sandbox, b, name)).map(|(a, b)| a - b))
    };
    wave("spun").succeeds();
    wave("same").set("nmax=0 initial_file=spun/state.h5").succeeds();
    for name in ["ps", "T", "u", "v", "Q", "Q3"] {
        assert!(largest_difference(["spun", "same"], name) < 1e-9, "{name}");
    }

    let source = sandbox.read("spun/state.h5");
    wave("spun").set("initial_file=spun/state.h5 perturbation=1").succeeds();
    let mut files = std::fs::read_dir(sandbox.path("spun")).unwrap().map(|entry| entry.unwrap().path());
    assert!(
        files.any(|file| std::fs::read(file).is_ok_and(|bytes| bytes == source)),
        "a run keeps its source"
    );

    wave("coarse").set("nmax=0 ne=8 nlev=40").succeeds();
    let other = "nmax=0 topology=icosahedral ne=5 nlev=17";
    wave("exact").set(other).succeeds();
    wave("one").set(other).set("initial_file=coarse/state.h5").succeeds();
    wave("three").set(other).set("initial_file=coarse/state.h5").ranks(3).succeeds();
    assert!(sandbox.read("one/state.h5") == sandbox.read("three/state.h5"));
    // Against ranges of 100 K, 35 m/s, and the 40 hPa that the ground stands for.
    for (name, limit) in [("T", 1.0), ("u", 0.3), ("v", 0.3), ("ps", 10.0)] {
        let difference = largest_difference(["exact", "one"], name);
        assert!(difference > 0.0 && difference < limit, "{name} is off by {difference}");
    }
}

#[test]
fn a_plane_starts_from_a_plane_that_covers_it() {
    let sandbox = &Sandbox::new();
    let plane = |cells| {
        format!(
            "topology=plane ne_x={cells} ne_y={cells} lx=4e6 ly=4e6 test_case=taylor_green theta_hydrostatic_mode=T"
        )
    };
    start(sandbox, "run", "coarse").set(&plane(7)).succeeds();
    start(sandbox, "run", "exact").set(&plane(9)).succeeds();
    start(sandbox, "run", "fine").set(&plane(9)).set("initial_file=coarse/state.h5").succeeds();
    let error = largest(
        state(sandbox, "exact", "u").into_iter().zip(state(sandbox, "fine", "u")).map(|(a, b)| a - b),
    );
    assert!(error > 0.0 && error < 0.2, "u is off by {error} of 10 m/s");
    is_refused(
        sandbox,
        &format!("{} lx=8e6 initial_file=coarse/state.h5", plane(9)),
        "does not cover the mesh",
    );
    is_refused(sandbox, "initial_file=coarse/state.h5", "no variable on levels has longitudes and latitudes");
}
