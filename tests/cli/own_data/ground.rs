//! `topography_file`.

use super::files::{Axis, Dataset, can_write, evenly};
use super::{is_refused, places, start, state};
use crate::support::{Sandbox, largest};

const G: f64 = 9.80616;

fn degree_grid() -> [Axis; 2] {
    [("lat", "degrees_north", evenly(89.5, -1.0, 180)), ("lon", "degrees_east", evenly(-179.5, 1.0, 360))]
}

fn map(name: &str, units: &str, height: impl Fn(f64, f64) -> f64) -> Dataset {
    Dataset::default().field(name, units, &degree_grid().each_ref(), |at| height(at[1], at[0]))
}

fn heights(sandbox: &Sandbox, keys: &str) -> Vec<f64> {
    start(sandbox, "run", "out").set("topography_file=ground.nc").set(keys).succeeds();
    state(sandbox, "out", "geos").into_iter().map(|ground| ground / G).collect()
}

#[test]
fn heights_and_geopotentials_in_any_layout_give_one_ground() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let dome = |lon: f64, lat: f64| 1000.0 + 600.0 * lat.cos() * lon.sin() + 300.0 * lat.sin();
    let in_degrees = |lon: f64, lat: f64| dome(lon.to_radians(), lat.to_radians());
    let [lat, lon] = &degree_grid();
    for data in [
        map("topo", "m", in_degrees),
        map("Band1", "km", |lon, lat| in_degrees(lon, lat) / 1000.0),
        Dataset::default().field("z", "m**2 s**-2", &[lon, lat], |at| G * in_degrees(at[0], at[1])),
    ] {
        data.write(sandbox, "ground.nc", "nc3");
        let found = heights(sandbox, "topography_smoothing=0");
        let errors =
            places(sandbox, "out").into_iter().zip(found).map(|([lon, lat], found)| found - dome(lon, lat));
        assert!(largest(errors) < 10.0);
    }
    let smoothed = heights(sandbox, "");
    start(sandbox, "run", "three").set("topography_file=ground.nc").ranks(3).succeeds();
    assert!(sandbox.read("out/state.h5") == sandbox.read("three/state.h5"));
    std::fs::rename(sandbox.path("three/state.h5"), sandbox.path("ground.nc")).unwrap();
    assert_eq!(heights(sandbox, ""), smoothed, "native ground is taken as it is");
}

#[test]
fn the_sea_is_filled_before_fine_data_are_averaged() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let chessboard = |lon: f64, lat: f64| if (lon + lat).rem_euclid(2.0) == 0.0 { 2000.0 } else { -5000.0 };
    map("elevation", "m", chessboard).write(sandbox, "ground.nc", "nc3");
    for keys in ["ne=2", "ne=2 topography_smoothing=0"] {
        assert!(largest(heights(sandbox, keys).into_iter().map(|height| height - 1000.0)) < 30.0, "{keys}");
    }
}

#[test]
fn smoothing_lowers_a_ridge_and_keeps_its_volume() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    map("orog", "m", |_, lat| if (lat - 30.0).abs() < 4.0 { 4000.0 } else { 0.0 }).write(
        sandbox,
        "ground.nc",
        "nc3",
    );
    let volume = 4000.0 * std::f64::consts::TAU * (34f64.to_radians().sin() - 26f64.to_radians().sin());
    let peaks = ["topography_smoothing=0", "", "topography_smoothing=8"].map(|keys| {
        let heights = heights(sandbox, &format!("ne=8 {keys}"));
        let found: f64 =
            heights.iter().zip(state(sandbox, "out", "area")).map(|(height, area)| height * area).sum();
        // Unsmoothed, the ridge is too narrow for the mesh's quadrature.
        assert!(keys.ends_with("=0") || (found / volume - 1.0).abs() < 0.02, "{keys}: {found} for {volume}");
        largest(heights)
    });
    assert!(peaks[0] > 3900.0 && peaks[1] < 0.6 * peaks[0] && peaks[2] < 0.6 * peaks[1], "{peaks:?}");
}

#[test]
fn ground_that_is_incomplete_or_ambiguous_is_refused() {
    if !can_write() {
        return;
    }
    let sandbox = &Sandbox::new();
    let [lat, lon] = &degree_grid();
    let alps = ("lon", "degrees_east", evenly(5.0, 1.0, 12));
    let aloft = |levels: &[f64]| {
        Dataset::default().field("z", "m", &[&("level", "hPa", levels.into()), lat, lon], |_| 5e3)
    };
    for (data, cause) in [
        (aloft(&[500.0]), "`z` is on a pressure level"),
        (aloft(&[500.0, 850.0]), "found no ground"),
        (map("topo", "m", |lon, _| if lon == 0.5 { f64::NAN } else { 1.0 }), "`topo` has missing values"),
        (map("z", "", |_, _| 1.0), "it may be a height or a geopotential"),
        (map("sst", "K", |_, _| 290.0), "`sst` is in `K`"),
        (Dataset::default().field("topo", "m", &[lat, &alps], |_| 1.0), "does not cover the globe"),
        (
            map("topo", "m", |_, _| 1.0).field("orog", "m", &[lat, lon], |_| 2.0),
            "topography_variable = 'NAME'",
        ),
    ] {
        data.write(sandbox, "ground.nc", "nc3");
        is_refused(sandbox, "topography_file=ground.nc", cause);
    }
    assert!(
        largest(heights(sandbox, "topography_variable=orog").into_iter().map(|height| height - 2.0)) < 1e-9
    );
}
