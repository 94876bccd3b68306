//! Pressure levels and heights, against their formulas worked out from the model's own levels.

use isobar::numerics::constants::GRAVITY;

use crate::support::{SMALL, Sandbox};

const FILL_VALUE: f64 = 9.969_209_968_386_869e36;
const NLEV: usize = 5;

/// Linear between the two nearest of a column's points, and beyond them if it `goes_on`.
fn between(coordinates: &[f64], values: &[f64], wanted: f64, goes_on: bool) -> f64 {
    let above =
        coordinates.iter().rposition(|&level| level <= wanted).unwrap_or(0).min(coordinates.len() - 2);
    let share = (wanted - coordinates[above]) / (coordinates[above + 1] - coordinates[above]);
    values[above] + if goes_on { share } else { share.clamp(0.0, 1.0) } * (values[above + 1] - values[above])
}

/// Over a mountain, with more levels than the model has.
#[test]
fn each_variable_is_linear_in_log_pressure_or_in_height_and_missing_outside_the_air() {
    let pressures = [1001.0, 990.0, 900.0, 800.0, 700.0, 600.0, 500.0, 400.0, 300.0, 210.0, 100.0];
    let heights = [-1.0, 100.0, 900.0, 3000.0, 7000.0, 11900.0, 13000.0];
    let list = |levels: &[f64]| Vec::from_iter(levels.iter().map(f64::to_string)).join(",");
    let sandbox = Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let keys = format!(
        "test_case=dcmip2012_test2_0 nlev={NLEV} nmax=0 output_frequency=1,1,1 output_grid=native,native,native \
         output_vertical=model,pressure,height output_levels2={} output_levels3={} \
         output_varnames1=T,geo,geo_i,p,dp3d output_varnames2=T,geo,geo_i,p output_varnames3=T,geo,geo_i,p",
        list(&pressures),
        list(&heights)
    );
    sandbox.isobar(["run", "small.nl", "--out", "."]).set(&keys).succeeds();
    let read = |stream: usize, name| sandbox.variable(format!("dcmip2012_test2_0{stream}.nc"), name);
    let (names, columns) = (["T", "geo", "geo_i", "p"], read(1, "lat").len());
    let [model, on_pressures, on_heights] = [1, 2, 3].map(|stream| names.map(|name| read(stream, name)));
    let (thickness, mut missing) = (read(1, "dp3d"), 0);
    for column in 0..columns {
        let of = |field: &[f64]| Vec::from_iter(field[column..].iter().step_by(columns).copied());
        let ([_, geo, geo_i, p], dp) = (model.each_ref().map(|field| of(field)), of(&thickness));
        let edges =
            Vec::from_iter((0..NLEV).map(|k| p[k] - dp[k] / 2.0).chain([p[NLEV - 1] + dp[NLEV - 1] / 2.0]));
        let logarithms = |pressures: &[f64]| Vec::from_iter(pressures.iter().map(|p| p.ln()));
        let depths = |geopotentials: &[f64]| Vec::from_iter(geopotentials.iter().map(|geo| -geo / GRAVITY));
        for (files, midpoints, interfaces, wanted) in [
            (&on_pressures, logarithms(&p), logarithms(&edges), logarithms(&pressures.map(|p| 100.0 * p))),
            (&on_heights, depths(&geo), depths(&geo_i), heights.map(|z| -z).into()),
        ] {
            for ((name, model), file) in names.into_iter().zip(&model).zip(files) {
                for (&wanted, got) in wanted.iter().zip(of(file)) {
                    let expected = match name {
                        _ if !(interfaces[0]..=interfaces[NLEV]).contains(&wanted) => FILL_VALUE,
                        "p" if std::ptr::eq(files, &on_pressures) => wanted.exp(),
                        "geo_i" => between(&interfaces, &of(model), wanted, false),
                        _ => between(&midpoints, &of(model), wanted, name != "T"),
                    };
                    missing += usize::from(expected == FILL_VALUE);
                    assert!(
                        (got - expected).abs() <= 1e-11 * expected.abs(),
                        "{name} at {wanted} is {got}, not {expected}"
                    );
                }
            }
        }
    }
    // Two levels of each kind are missing everywhere, and some more under the mountain, but not half of all.
    assert!((16 * columns + 1..36 * columns).contains(&missing), "{missing} of {columns} columns");
}
