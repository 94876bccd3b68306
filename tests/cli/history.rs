//! History files: their bytes on any layout, their values, and what outside readers make of them.

use approx::assert_relative_eq;
use isobar::numerics::constants::{GRAVITY, KAPPA, P0, R_DRY};

use crate::support::{Job, SMALL, Sandbox, is_installed, repository, skip_without};

const HISTORY: &str = "jw_baroclinic1.nc";
const FILL: f64 = 9.969_209_968_386_869e36;

/// At ne=2 the grid has points on element edges and poles, and the stations lie on cube corners. Those
/// and the box leave most ranks without a target.
const FIVE_STREAMS: &str = "output_frequency=2,4,2,2,2 output_grid=latlon,latlon,native,stations,box
    interp_nlon=16 interp_nlat=9 interp_gridtype=1
    output_varnames1=ps,geos,u,v,T,Th,zeta,div,geo,geo_i,dp3d,p,pnh,rho,omega,w,ke,mu_i,Q,Q2,Q3
    output_varnames2=u,T,geo output_varnames3=ps,v,zeta,area,PHIS output_varnames4=ps,u,v output_varnames5=v,p
    output_vertical=model,pressure,model,model,height output_levels2=1010,850,200 output_levels5=0,3000
    output_mean=F,T output_float32=F,T output_compression=0,1
    output_stations4=45,35.264389682754654,315,-35.264389682754654,0,90,360,0 output_box5=170,190,0,10";

fn run(sandbox: &Sandbox, out: &str) -> Job {
    sandbox.write("small.nl", SMALL);
    sandbox.isobar(["run", "small.nl", "--out", out])
}

#[test]
fn history_has_the_same_bytes_on_any_rank_count() {
    let sandbox = Sandbox::new();
    for ranks in [1, 2, 3, 7] {
        run(&sandbox, &ranks.to_string()).set(FIVE_STREAMS).ranks(ranks).succeeds();
        for name in (1..=5).map(|stream| format!("jw_baroclinic{stream}.nc")) {
            let same = sandbox.read(format!("{ranks}/{name}")) == sandbox.read(format!("1/{name}"));
            assert!(same, "{name} differs on {ranks} ranks");
        }
    }
}

#[test]
fn a_grid_larger_than_a_batch_is_gathered_whole_also_past_an_empty_rank() {
    let sandbox = Sandbox::new();
    let keys = "ne=1 nmax=2 output_frequency=2 output_varnames1=ps,T output_float32=T interp_nlon=900 interp_nlat=451";
    for ranks in [1, 7] {
        run(&sandbox, &ranks.to_string()).set(keys).ranks(ranks).succeeds();
    }
    assert!(sandbox.read(format!("1/{HISTORY}")) == sandbox.read(format!("7/{HISTORY}")));
    let temperature = sandbox.variable(format!("7/{HISTORY}"), "T");
    assert_eq!(temperature.len(), 2 * 11 * 451 * 900);
    assert!(temperature.iter().all(|kelvin| (150.0..350.0).contains(kelvin)));
}

#[test]
fn fields_remapped_together_equal_those_remapped_singly() {
    let sandbox = Sandbox::new();
    let streams = "output_frequency=2,2,2,2 output_varnames1=u,v,T,Q output_varnames2=v output_varnames3=T output_varnames4=Q";
    run(&sandbox, ".").set(streams).set("interp_nlon=20 interp_nlat=10").succeeds();
    for (stream, name) in [(2, "v"), (3, "T"), (4, "Q")] {
        assert!(
            sandbox.variable(format!("jw_baroclinic{stream}.nc"), name) == sandbox.variable(HISTORY, name)
        );
    }
}

#[test]
fn each_variable_can_be_written_alone() {
    let sandbox = Sandbox::new();
    for (name, _) in isobar::fields::Variable::NAMED {
        let job = run(&sandbox, "a").set("nmax=0 output_grid=native physics=dcmip2016");
        job.set(&format!("output_varnames1={name}")).succeeds();
        assert!(!sandbox.variable("a/jw_baroclinic1.nc", name).is_empty());
    }
}

#[test]
fn derived_variables_obey_their_definitions() {
    let sandbox = Sandbox::new();
    let names = "output_varnames1=ps,geos,u,v,T,Th,geo,geo_i,dp3d,p,rho,omega,w,ke";
    run(&sandbox, ".").set("output_frequency=4 output_start_time=4 output_grid=native").set(names).succeeds();
    let [ps, geos, u, v, t, theta, geo, geo_i, dp, p, rho, omega, w, ke] =
        ["ps", "geos", "u", "v", "T", "Th", "geo", "geo_i", "dp3d", "p", "rho", "omega", "w", "ke"]
            .map(|name| sandbox.variable(HISTORY, name));
    assert_eq!((&t, &ps), (&sandbox.variable("state.h5", "T"), &sandbox.variable("state.h5", "ps")));
    assert_eq!(geo_i[t.len()..], geos);
    assert!(omega.iter().any(|&omega| omega != 0.0));
    for at in 0..t.len() {
        let below = at + ps.len();
        let pressure_below = p.get(below).map_or(ps[at % ps.len()], |p| p - dp[below] / 2.0);
        for (value, expected) in [
            (p[at] + dp[at] / 2.0, pressure_below),
            (t[at], theta[at] * (p[at] / P0).powf(KAPPA)),
            (rho[at], p[at] / (R_DRY * t[at])),
            (geo_i[at] - geo_i[below], dp[at] / rho[at]),
            (geo[at], (geo_i[at] + geo_i[below]) / 2.0),
            (w[at], -omega[at] / (GRAVITY * rho[at])),
            (ke[at], (u[at] * u[at] + v[at] * v[at]) / 2.0),
        ] {
            assert_relative_eq!(value, expected, max_relative = 1e-11);
        }
    }
}

#[test]
fn a_time_mean_is_the_mean_of_the_cycles_and_pressure_levels_end_at_the_ground() {
    let sandbox = Sandbox::new();
    let streams = "output_frequency=2,4 output_mean=F,T output_varnames1=T output_varnames2=T output_grid=native,native";
    let levels: Vec<String> = (1..=21).map(|level| (50 * level).to_string()).collect();
    let levels =
        format!("output_vertical=pressure,pressure output_levels1={0} output_levels2={0}", levels.join(","));
    run(&sandbox, ".").set(streams).set(&levels).succeeds();
    let (instants, mean) = (sandbox.variable(HISTORY, "T"), sandbox.variable("jw_baroclinic2.nc", "T"));
    let columns = mean.len() / 21;
    for at in 0..19 * columns {
        assert_eq!(mean[at], (instants[mean.len() + at] + instants[2 * mean.len() + at]) / 2.0);
        assert!((150.0..350.0).contains(&mean[at]));
    }
    assert!(mean[20 * columns..].iter().all(|&at_1050_hpa| at_1050_hpa == FILL));
}

#[test]
fn a_plane_has_the_fill_value_in_its_holes_on_any_rank_count() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pulse.nl",
        "&ctl_nl test_case = 'pressure_pulse', nmax = 2 / &isobar_nl nlev = 2, mesh_scale = 1e5 /",
    );
    for ranks in [1, 3] {
        let mesh = format!("mesh_file={}", repository("data/meshes/cylinder.msh"));
        sandbox
            .isobar(["run", "pulse.nl", "--out", &ranks.to_string(), "--set", &mesh])
            .ranks(ranks)
            .succeeds();
    }
    assert!(sandbox.read("1/pressure_pulse1.nc") == sandbox.read("3/pressure_pulse1.nc"));
    let [ps, x, y] = ["ps", "x", "y"].map(|name| sandbox.variable("1/pressure_pulse1.nc", name));
    assert!(ps.iter().all(|&ps| ps == FILL || (9e4..1.1e5).contains(&ps)));
    let holes = ps[..x.len() * y.len()].iter().filter(|&&ps| ps == FILL).count();
    let covered = (x.len() * y.len() - holes) as f64 * (x[1] - x[0]) * (y[1] - y[0]);
    assert!(holes > 0);
    assert_relative_eq!(covered, sandbox.variable("1/state.h5", "area").iter().sum(), max_relative = 5e-3);
}

/// Runs on a grid that is not square, and on one whose four axes all have four entries. Hands `check`
/// the shape of T and its values.
fn with_two_grids(check: impl Fn(&Sandbox, [usize; 4], Vec<f64>)) {
    for shape @ [records, nlev, nlat, nlon] in [[3, 11, 5, 12], [4; 4]] {
        let sandbox = Sandbox::new();
        let size = format!("nmax={} nlev={nlev} interp_nlat={nlat} interp_nlon={nlon}", 2 * (records - 1));
        run(&sandbox, ".").set(&size).set("output_frequency=2 interp_gridtype=3").succeeds();
        check(&sandbox, shape, sandbox.variable(HISTORY, "T"));
    }
}

#[test]
fn ncdump_finds_the_axes_and_values() {
    if !is_installed("ncdump") {
        return skip_without("ncdump");
    }
    with_two_grids(|sandbox, [records, nlev, nlat, nlon], temperature| {
        let dump = sandbox.program("ncdump", ["-p", "9,17", "-v", "T", HISTORY]).succeeds();
        dump.prints("double T(time, lev, lat, lon)")
            .prints(&format!("time = UNLIMITED ; // ({records} currently)"));
        dump.prints(&format!("lev = {nlev} ;"))
            .prints(&format!("lat = {nlat} ;"))
            .prints(&format!("lon = {nlon} ;"));
        let (_, values) = dump.stdout.rsplit_once(" T =").unwrap();
        let values: Vec<f64> =
            values.split([',', ';']).filter_map(|value| value.trim().parse().ok()).collect();
        assert_eq!(values, temperature);
        sandbox.program("ncdump", ["-h", "state.h5"]).succeeds().prints("double T(lev, ncol)");
    });
}

const XARRAY: &str = "
import json, sys, xarray
T = xarray.open_dataset(sys.argv[1])['T']
ground = T.isel(time=0).sel(lev=1, method='nearest')
print(json.dumps({
    'dims': T.dims,
    'shape': T.shape,
    'values': T.values.ravel().view('i8').tolist(),
    'minutes': int(T.time.dt.minute[1]),
    'along_a_parallel': float(ground.std('lon').max()),
    'equator_over_pole': float((ground.sel(lat=0, method='nearest') - ground.sel(lat=90, method='nearest')).min()),
}))";

#[test]
fn hdf5_finds_the_scales_attached() {
    let has_h5py = || Sandbox::new().program("python3", ["-c", "import h5py"]).finish().status == Some(0);
    if !is_installed("python3") || !has_h5py() {
        return skip_without("h5py");
    }
    let script = "import sys, h5py
file = h5py.File(sys.argv[1])
print([h5py.h5ds.is_attached(file['T'].id, file[name].id, 1) for name in ['lev', 'lat']])";
    let sandbox = Sandbox::new();
    run(&sandbox, ".").succeeds();
    sandbox.program("python3", ["-c", script, HISTORY]).succeeds().prints("[True, False]");
}

#[test]
fn xarray_finds_the_axes_and_values() {
    let has_xarray =
        || Sandbox::new().program("python3", ["-c", "import xarray, netCDF4"]).finish().status == Some(0);
    if !is_installed("python3") || !has_xarray() {
        return skip_without("xarray with netCDF4");
    }
    with_two_grids(|sandbox, shape, temperature| {
        let printed = sandbox.program("python3", ["-c", XARRAY, HISTORY]).succeeds().stdout;
        let seen: serde_json::Value = serde_json::from_str(&printed).unwrap();
        let bits: Vec<u64> = temperature.into_iter().map(f64::to_bits).collect();
        assert_eq!(seen["dims"], serde_json::json!(["time", "lev", "lat", "lon"]));
        assert_eq!((&seen["shape"], &seen["values"]), (&serde_json::json!(shape), &serde_json::json!(bits)));
        assert_eq!(seen["minutes"], 40);
        // The initial state is zonal and warm at the equator, which swapped axes would not be.
        let [along, across] =
            ["along_a_parallel", "equator_over_pole"].map(|name| seen[name].as_f64().unwrap());
        assert!(along < 2.0 && across > 30.0, "{along} K along a parallel, {across} K across");
    });
}
