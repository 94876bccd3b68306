//! Zonal means, `PSL`, `PV`, extrapolation, and the cells of native files.

use std::f64::consts::PI;

use super::{assert_near, places, with};
use crate::support::{SMALL, Sandbox, is_installed, largest, skip_without};

const GRAVITY: f64 = 9.80616;
const R: f64 = 287.04;
const RADIUS: f64 = 6.376e6;
const FILL: f64 = 9.969209968386869e36;

#[test]
fn a_zonal_mean_is_that_of_the_grids_rows_without_what_is_missing() {
    let sandbox = &Sandbox::new();
    let formulas = "surface_height = '3000*exp(-(distance(1, 0.5)/2500e3)^2)', initial_v = 'sin(lon)*cos(lat)', define = 'VT = v*T'";
    let streams = "nmax=4 output_frequency=2,2 output_grid=latlon,zonal output_mean=T,T output_vertical=pressure,pressure
        output_levels1=1100,900,500 output_levels2=1100,900,500 output_varnames1=VT,ps,geos output_varnames2=VT,ps,geos";
    // The second grid has two bands of rows.
    for (nlon, keys) in
        [(24, "interp_nlat=9"), (1024, "interp_nlat=131"), (1024, "interp_nlat=131 output_compression=0,2")]
    {
        let run = |out| {
            with(sandbox, "run", out, formulas).set(streams).set(keys).set(&format!("interp_nlon={nlon}"))
        };
        run("one").succeeds();
        run("three").ranks(3).set("num_io_procs=2").succeeds();
        assert!(sandbox.read("one/custom2.nc") == sandbox.read("three/custom2.nc"));
        for name in ["VT", "ps", "geos"] {
            let mean = |row: &[f64]| {
                let present = Vec::from_iter(row.iter().filter(|&&value| value != FILL));
                if present.is_empty() {
                    FILL
                } else {
                    present.iter().copied().sum::<f64>() / present.len() as f64
                }
            };
            assert_near(
                &sandbox.variable("one/custom2.nc", name),
                sandbox.variable("one/custom1.nc", name).chunks(nlon).map(mean),
                1e-9,
            );
        }
    }
    let [of_rows, of_grid] = [&["one/custom2.nc"][..], &["one/custom1.nc", "--section"]].map(|file| {
        sandbox.isobar(["plot"]).args(file).args(["VT"]).succeeds().stdout.split_once("min").unwrap().1[..20]
            .to_owned()
    });
    assert_eq!(of_rows, of_grid);
    sandbox.isobar(["plot", "one/custom2.nc", "ps", "--series"]).succeeds();
}

#[test]
fn a_standard_atmosphere_goes_on_below_a_mountain() {
    let sandbox = &Sandbox::new();
    let formulas = "define = 'alpha = 0.0065*R/g', surface_height = '1900*exp(-(distance(1, 0.5)/2500e3)^2)'
        initial_ps = 'p0*(1 - 0.0065*surface_height/288)^(1/alpha)', initial_T = '288*(p/p0)^alpha', initial_u = '10*eta'";
    let streams = "nlev=40 output_grid=native output_vertical=pressure output_levels1=1030,900 output_varnames1=PSL,T,geo,u,Th";
    let of = |name| sandbox.variable("out/custom1.nc", name);
    with(sandbox, "run", "out", formulas).set(streams).succeeds();
    assert_near(&of("PSL"), [1e5; 866], 1.0);
    assert!(of("T")[..866] == [FILL; 866] && of("T")[866..].contains(&FILL));

    with(sandbox, "run", "out", formulas).set(streams).set("output_extrapolate=T").succeeds();
    let on_levels = |value: &dyn Fn(f64) -> f64| [1.03, 0.9].map(|ratio| [value(ratio); 866]).concat();
    let temperature = |ratio: f64| 288.0 * ratio.powf(0.0065 * R / GRAVITY);
    assert_near(&of("T"), on_levels(&temperature), 0.01);
    assert_near(&of("Th"), on_levels(&|ratio| temperature(ratio) / ratio.powf(R / 1005.0)), 0.01);
    assert_near(&of("geo"), on_levels(&|ratio| GRAVITY * (288.0 - temperature(ratio)) / 0.0065), GRAVITY);
    let lowest = 10.0 * sandbox.variable("out/state.h5", "lev")[39];
    assert_near(&of("u")[..866], [lowest; 866], 1e-12);
}

/// With the branches of Trenberth et al. (1993), worked out by hand for isothermal air.
#[test]
fn sea_level_pressure_is_moderated_under_hot_and_cold_ground() {
    let sandbox = &Sandbox::new();
    let (alpha, ground) = (0.0065 * R / GRAVITY, 1000.0 * GRAVITY);
    for air in [300.0, 287.0, 240.0] {
        let formulas = format!("surface_height = '1000', initial_ps = '9e4', initial_T = '{air}'");
        with(sandbox, "run", "out", &formulas).set("output_grid=native output_varnames1=PSL,p").succeeds();
        let surface = air * (1.0 + alpha * (9e4 / largest(sandbox.variable("out/custom1.nc", "p")) - 1.0));
        let (temperature, alpha) = match air {
            300.0 => ((surface + 290.5) / 2.0, 0.0),
            287.0 => (surface, R * (290.5 - surface) / ground),
            _ => ((surface + 255.0) / 2.0, alpha),
        };
        let depth = ground / (R * temperature);
        let expected = 9e4 * (depth * (1.0 - alpha * depth / 2.0 + (alpha * depth).powi(2) / 3.0)).exp();
        assert_near(&sandbox.variable("out/custom1.nc", "PSL"), [expected; 866], 1e-6);
    }
}

#[test]
fn potential_vorticity_has_its_three_terms() {
    let sandbox = &Sandbox::new();
    // All is linear in p, so that differences in the vertical are exact.
    let formulas = "initial_u = '2e3*cos(lat)*(1 - eta)', initial_v = '2e3*cos(lat)*eta'
        initial_T = '(p/p0)^kappa*(400 - 100*eta + 30*sin(lat) + 20*cos(lat)*sin(lon))'";
    with(sandbox, "run", "out", formulas).set("ne=8 output_grid=native output_varnames1=PV").succeeds();
    let (places, levels) = (places(sandbox, "out"), sandbox.variable("out/custom1.nc", "lev"));
    let pv = |eta: f64, [lon, lat]: [f64; 2]| {
        let vorticity = 2.0 * lat.sin() * (7.292e-5 + 2e3 * (1.0 - eta) / RADIUS);
        let [east, north] =
            [20.0 * lon.cos(), 30.0 * lat.cos() - 20.0 * lat.sin() * lon.sin()].map(|slope| slope / RADIUS);
        -GRAVITY / 1e5 * (vorticity * -100.0 - 2e3 * lat.cos() * east - 2e3 * lat.cos() * north)
    };
    let expected = levels.iter().flat_map(|&eta| places.iter().map(move |&place| pv(eta, place)));
    assert_near(&sandbox.variable("out/custom1.nc", "PV"), expected, 5e-9);
}

fn unit([lon, lat]: [f64; 2]) -> [f64; 3] {
    let [lon, lat] = [lon, lat].map(f64::to_radians);
    [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
}

/// Positive if it runs anticlockwise.
fn triangle_area([a, b, c]: [[f64; 3]; 3]) -> f64 {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let normal = [0, 1, 2].map(|i| b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    2.0 * dot(a, normal).atan2(1.0 + dot(a, b) + dot(b, c) + dot(c, a))
}

#[test]
fn the_cells_of_native_columns_tile_the_sphere_with_about_their_areas() {
    let sandbox = &Sandbox::new();
    for (mesh, most) in [("ne=3", 4), ("ne=3 cubed_sphere_map=0", 4), ("topology=icosahedral ne=2", 6)] {
        let run = |out| with(sandbox, "run", out, "").set(mesh).set("output_grid=native");
        run("one").succeeds();
        run("five").ranks(5).succeeds();
        assert!(sandbox.read("one/custom1.nc") == sandbox.read("five/custom1.nc"));
        let of = |name| sandbox.variable("one/custom1.nc", name);
        let [centres, bounds, corners] =
            [["lon", "lat"], ["lon_bnds", "lat_bnds"], ["corner_lon", "corner_lat"]].map(|[lon, lat]| {
                Vec::from_iter(of(lon).into_iter().zip(of(lat)).map(|(lon, lat)| unit([lon, lat])))
            });
        assert_eq!(bounds.len(), most * centres.len());
        let mut total = 0.0;
        for ((centre, cell), area) in centres.iter().zip(bounds.chunks(most)).zip(of("cell_area")) {
            let parts = Vec::from_iter(
                (0..most).map(|side| triangle_area([*centre, cell[side], cell[(side + 1) % most]])),
            );
            // Where n elements meet, straight sides between the corners make the area 1 + cos(2π/n) times the node's.
            let own = parts.iter().sum::<f64>();
            assert!(
                parts.iter().all(|&part| part > -1e-15)
                    && (0.5..1.5).contains(&(own * RADIUS * RADIUS / area)),
                "{mesh}"
            );
            total += own;
        }
        assert!((total - 4.0 * PI).abs() < 1e-11, "{mesh}: {total}");
        for (index, corner) in of("cell_corners").into_iter().enumerate().filter(|&(_, corner)| corner >= 0.0)
        {
            assert_eq!(
                corners[corner as usize],
                bounds[index % centres.len() * most + index / centres.len()]
            );
        }
    }
}

#[test]
fn cdo_and_nco_weigh_and_remap_a_native_file_by_themselves() {
    if let Some(tool) = ["cdo", "ncremap"].into_iter().find(|tool| !is_installed(tool)) {
        return skip_without(tool);
    }
    let sandbox = &Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let keys = "ne=6 nmax=0 output_grid=native output_varnames1=wave define=wave=sin(lat)^2";
    sandbox.isobar(["run", "small.nl", "--out", "."]).set(keys).succeeds();
    let file = "jw_baroclinic1.nc";
    sandbox.program("cdo", ["fldmean", file, "mean.nc"]).succeeds();
    assert_near(&sandbox.variable("mean.nc", "wave"), [1.0 / 3.0], 1e-7);
    sandbox.program("cdo", ["remapcon,r24x12", file, "by-cdo.nc"]).succeeds();
    sandbox.program("ncremap", ["-a", "nco", "-d", "by-cdo.nc", file, "by-nco.nc"]).succeeds();
    for remapped in ["by-cdo.nc", "by-nco.nc"] {
        let expected = sandbox
            .variable(remapped, "lat")
            .into_iter()
            .flat_map(|lat| [lat.to_radians().sin().powi(2); 24]);
        assert_near(&sandbox.variable(remapped, "wave"), expected, 0.03);
    }
}
