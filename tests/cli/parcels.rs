//! Parcels: their paths, their files, and their way between ranks.

use std::f64::consts::TAU;

use crate::simulated_gpu::can_simulate_a_gpu;
use crate::support::{Job, SMALL, Sandbox, largest, repository};
use crate::trial::distance;

const RADIUS: f64 = 6.376e6;

/// Once round the globe in a day, straight over both poles.
const ROTATION: &str = "&ctl_nl test_case = 'custom', theta_hydrostatic_mode = .true., prescribed_wind = 1
  ne = 6, tstep = 900, ndays = 1, nu_top = 0, disable_diagnostics = .true. /
&analysis_nl output_frequency = 0 /
&isobar_nl nlev = 3, parcel_frequency = 24
  initial_u = '2*pi/day*radius*sin(lat)*cos(lon)', initial_v = '-2*pi/day*radius*sin(lon)' /";

/// A wind of (30, −20) m/s on a plane.
const BREEZE: &str = "&ctl_nl test_case = 'custom', theta_hydrostatic_mode = .true., prescribed_wind = 1
  tstep = 500, nmax = 100, nu_top = 0, disable_diagnostics = .true. /
&analysis_nl output_frequency = 0 /
&isobar_nl nlev = 2, parcel_file = 'a.csv', parcel_frequency = 50, initial_u = '30', initial_v = '-20' /";

fn sandbox_with(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", config);
    sandbox
}

fn run(sandbox: &Sandbox, folder: &str, keys: &str) -> Job {
    sandbox.isobar(["run", "a.nl", "--out", folder]).set(keys)
}

/// A variable of parcels.nc, by record.
fn records(sandbox: &Sandbox, folder: &str, name: &str) -> Vec<Vec<f64>> {
    let [values, numbers] =
        [name, "parcel"].map(|name| sandbox.variable(format!("{folder}/parcels.nc"), name));
    values.chunks(numbers.len()).map(<[f64]>::to_vec).collect()
}

/// The components of all unit vectors, by record.
fn positions(sandbox: &Sandbox, folder: &str) -> Vec<Vec<f64>> {
    let vector = |(lon, lat): (f64, f64)| {
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
            (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
        [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat]
    };
    let records = records(sandbox, folder, "lon").into_iter().zip(records(sandbox, folder, "lat"));
    records.map(|(lon, lat)| lon.into_iter().zip(lat).flat_map(vector).collect()).collect()
}

#[track_caller]
fn assert_same_files(sandbox: &Sandbox, [a, b]: [&str; 2]) {
    for name in ["parcels.nc", "state.h5"] {
        assert!(sandbox.read(format!("{a}/{name}")) == sandbox.read(format!("{b}/{name}")), "{name} of {b}");
    }
}

#[test]
fn rotation_over_the_poles_converges_at_second_order_on_each_kind_of_sphere() {
    let sandbox = &sandbox_with(ROTATION);
    sandbox.write("a.csv", "lon,lat,p\n90,0,500\n0,90,500\n270,-60,100\n45,35.26439,1000\n0,0,700\n");
    for mesh in ["", "cubed_sphere_map=0", "topology=icosahedral ne=3"] {
        let [coarse, fine] = [1, 2].map(|refinement| {
            let keys = format!(
                "parcel_file=a.csv tstep={} parcel_frequency={} {mesh}",
                900 / refinement,
                24 * refinement
            );
            run(sandbox, "a", &keys).succeeds();
            let positions = positions(sandbox, "a");
            // The first goes south, and is at the pole after a quarter of a day.
            assert!(distance(&positions[1][..3], &[0.0, 0.0, -1.0]) < 5e-3, "{mesh}");
            distance(&positions[4], &positions[0])
        });
        // The method's leading error is 5/12 (ωh)² for each radian.
        assert!((fine / (5.0 / 12.0 * (TAU / 192.0).powi(2) * TAU) - 1.0).abs() < 0.05, "{mesh}: {fine}");
        assert!(((coarse / fine).log2() - 2.0).abs() < 0.05, "{mesh}: {coarse}, {fine}");
    }
}

#[test]
fn a_flow_that_reverses_takes_them_across_levels_and_brings_them_back() {
    let sandbox = &sandbox_with(&std::fs::read_to_string(repository("configs/dcmip2012-1-2.nl")).unwrap());
    let keys = "ne=8 nlev=20 qsize=0 tstep=600 output_frequency=0 parcel_count=300 parcel_frequency=72";
    run(sandbox, "a", keys).succeeds();
    let (pressures, positions) = (records(sandbox, "a", "p"), positions(sandbox, "a"));
    assert!(distance(&pressures[1], &pressures[0]) > 3e4 && distance(&positions[1], &positions[0]) > 0.2);
    assert!(distance(&pressures[2], &pressures[0]) < 100.0);
    let [start, _, end] = &records(sandbox, "a", "lat")[..] else { panic!("there are three records") };
    assert!(distance(end, start) < 0.1);
}

/// A warm and a cold band start gravity waves, which lift and lower the air.
#[test]
fn unheated_air_keeps_its_potential_temperature_on_floating_and_on_fixed_levels() {
    let sandbox = &sandbox_with(
        "&ctl_nl test_case = 'custom', theta_hydrostatic_mode = .true., topology = 'plane'
           ne_x = 12, ne_y = 2, lx = 2.4e6, ly = 4e5, tstep = 60, nmax = 120, nu_top = 0, disable_diagnostics = .true. /
         &analysis_nl output_frequency = 0 /
         &isobar_nl parcel_count = 400, parcel_varnames = 'Th', 'carried', parcel_frequency = 120
           define = 'carried = T*(p0/p)^kappa', initial_T = '300 + 8*sin(pi*eta)*sin(2*pi*x/2.4e6)' /",
    );
    for levels in ["rsplit=3", "rsplit=0", "qsize=1 transport_alg=12 dt_tracer_factor=6 dt_remap_factor=2"] {
        let [coarse, fine] = [40, 80].map(|count| {
            run(sandbox, "a", &format!("nlev={count} {levels}")).succeeds();
            let [pressure, theta, formula] = ["p", "Th", "carried"].map(|name| records(sandbox, "a", name));
            let inner = Vec::from_iter((0..400).filter(|&parcel| (3e4..9e4).contains(&pressure[0][parcel])));
            let change = |of: &[Vec<f64>]| largest(inner.iter().map(|&parcel| of[1][parcel] - of[0][parcel]));
            assert!(change(&pressure) > 3000.0 && distance(&formula[1], &theta[1]) < 1e-6, "{levels}");
            change(&theta)
        });
        // A parcel that kept its level would see 3 K or more.
        assert!(fine < 0.05 && coarse > 3.5 * fine, "{levels}: {coarse}, {fine}");
    }
}

#[test]
fn they_cross_periodic_edges_and_slide_along_walls() {
    let sandbox = &sandbox_with(BREEZE);
    sandbox.write("a.csv", "x,y,p\n9e5,1e5,500\n0,5.5e5,500\n");
    run(sandbox, "a", "topology=plane ne_x=2 ne_y=3 lx=1e6 ly=6e5").succeeds();
    assert!(distance(&records(sandbox, "a", "x").concat(), &[9e5, 0.0, 6.5e5, 7.5e5, 4e5, 5e5]) < 1e-4);
    assert!(distance(&records(sandbox, "a", "y").concat(), &[1e5, 5.5e5, 2e5, 5e4, 3e5, 1.5e5]) < 1e-4);

    // Vortices fill the square between its walls.
    sandbox.write("a.nl", std::fs::read(repository("validate/machine/same-bits/walls.nl")).unwrap());
    sandbox.write("a.csv", "x,y,p\n1e6,0,500\n1e7,6e6,500\n0,0,500\n");
    let mesh = repository("data/meshes/square.msh");
    run(sandbox, "b", &format!("mesh_file={mesh} nmax=40 parcel_count=0 parcel_file=a.csv")).succeeds();
    let [x, y] = ["x", "y"].map(|name| records(sandbox, "b", name));
    assert!(x.iter().zip(&y).all(|(x, y)| y[0].abs() < 1e-3 && (x[1] - 1e7).abs() < 1e-3), "{x:?} {y:?}");
    assert!((x[40][0] - 1e6).abs() > 1e4 && (y[40][1] - 6e6).abs() > 1e4, "{x:?} {y:?}");
    assert!(x.concat().into_iter().chain(y.concat()).all(|place| (-1e-3..1e7 + 1e-3).contains(&place)));
}

#[test]
fn the_first_record_has_the_input_and_the_fields_there() {
    let sandbox = &sandbox_with(ROTATION);
    sandbox.write("a.csv", "\u{feff}P;LAT;Lon\r\n\r\n850,5;-20;-30\r\n1000;90;0\r\n300;0;180\r\n");
    let keys = "parcel_file=a.csv ndays=0 nmax=0 ne=12 nlev=30 qsize=1 initial_tracer(1)=eta parcel_varnames=u,v,p,Q,ps,geos";
    run(sandbox, "a", keys).succeeds();
    let speed = TAU / 86400.0 * RADIUS;
    let u = speed * (-20_f64).to_radians().sin() * 30_f64.to_radians().cos();
    for (name, expected, tolerance) in [
        ("lon", [330.0, 0.0, 180.0], 1e-12),
        ("lat", [-20.0, 90.0, 0.0], 1e-12),
        ("p", [85050.0, 1e5, 3e4], 1e-9),
        ("u", [u, speed, 0.0], 1e-3),
        ("v", [speed / 2.0, 0.0, 0.0], 1e-3),
        ("ps", [1e5; 3], 1e-9),
        ("geos", [0.0; 3], 0.0),
    ] {
        assert!(distance(&records(sandbox, "a", name)[0], &expected) <= tolerance, "{name}");
    }
    let ratio = &records(sandbox, "a", "Q")[0];
    assert!(distance(&[ratio[0], ratio[2]], &[0.8505, 0.3]) < 1e-12 && (0.98..1.0).contains(&ratio[1]));
}

#[test]
fn a_count_is_spread_evenly_by_mass() {
    let sandbox = &sandbox_with(ROTATION);
    run(sandbox, "a", "ndays=0 nmax=0 parcel_count=20000 initial_ps=8e4+2e4*sin(lat)").succeeds();
    let [lon, lat, pressure] = ["lon", "lat", "p"].map(|name| records(sandbox, "a", name).remove(0));
    let share =
        |values: &[f64], below: f64| values.iter().filter(|&&value| value < below).count() as f64 / 2e4;
    // The top is at 200 Pa, and the mean surface pressure of the south is 7e4 Pa.
    let expected = [0.25, 0.5 * 69_800.0 / 79_800.0, 49_800.0 / 79_800.0];
    assert!(distance(&[share(&lon, 90.0), share(&lat, 0.0), share(&pressure, 5e4)], &expected) < 2e-3);
}

/// They start in one element, and so on one rank, and go round the globe together.
#[test]
fn a_crowd_passes_through_the_ranks_with_the_same_bytes() {
    let sandbox = &sandbox_with(ROTATION);
    let row = |parcel: usize| {
        format!("{},{},{}\n", 92.0 + (parcel % 37) as f64 / 9.0, 1 + parcel % 7, 100 + parcel % 900)
    };
    sandbox.write("a.csv", "lon,lat,p\n".to_owned() + &String::from_iter((0..1001).map(row)));
    sandbox.write("a.ptn", String::from_iter((0..216).map(|element| ["0\n", "3\n", "1\n"][element / 5 % 3])));
    let crowd =
        |folder, keys: &str| run(sandbox, folder, &format!("parcel_file=a.csv parcel_varnames=u {keys}"));
    crowd("one", "").succeeds();
    for (ranks, keys) in [
        (5, ""),
        (3, "parcel_safe_zone=0 parcel_buffer=1 num_io_procs=3"),
        (4, "parcel_safe_zone=0 partition_file=a.ptn simd=2 nthreads=2"),
        (2, "parcel_safe_zone=2 parcel_buffer=9 wait_for_output=T"),
    ] {
        crowd("many", keys).ranks(ranks).succeeds();
        assert_same_files(sandbox, ["one", "many"]);
    }
    if can_simulate_a_gpu() {
        let quarter = "ndays=0 nmax=24 parcel_frequency=8";
        crowd("one", quarter).succeeds();
        crowd("gpu", &format!("{quarter} device=gpu parcel_safe_zone=0"))
            .with_simulated_gpu()
            .ranks(3)
            .succeeds();
        assert_same_files(sandbox, ["one", "gpu"]);
    }
}

#[test]
fn large_records_are_the_same_from_several_writers() {
    let sandbox = &sandbox_with(SMALL);
    let keys = "parcel_count=270001 parcel_frequency=2 nmax=2 qsize=0";
    run(sandbox, "one", keys).succeeds();
    run(sandbox, "many", &format!("{keys} num_io_procs=2")).ranks(3).succeeds();
    assert_same_files(sandbox, ["one", "many"]);
}

#[test]
fn a_restart_on_other_ranks_leaves_the_same_bytes_and_the_model_is_untouched() {
    let sandbox = &sandbox_with(SMALL);
    for precision in ["double", "single"] {
        let keys =
            format!("parcel_count=500 parcel_frequency=2 parcel_varnames=omega,PV precision={precision}");
        let [whole, parts, bare] = ["whole", "parts", "bare"].map(|name| format!("{name}-{precision}"));
        run(sandbox, &whole, &format!("{keys} nmax=12")).succeeds();
        run(sandbox, &parts, &format!("{keys} nmax=0")).succeeds();
        for (ranks, steps) in [(3, 6), (2, 12)] {
            let keys = format!("{keys} nmax={steps} runtype=1 restartfile={parts}/state.h5");
            run(sandbox, &parts, &keys).ranks(ranks).succeeds();
        }
        assert_same_files(sandbox, [&whole, &parts]);
        run(sandbox, &bare, &format!("nmax=12 precision={precision}")).succeeds();
        let [with, without] = [whole, bare].map(|folder| sandbox.json(format!("{folder}/report.json")));
        assert_eq!(with["state_hash"], without["state_hash"]);
    }
}

#[test]
fn they_can_set_out_from_a_checkpoint_but_not_replace_its_own() {
    let sandbox = &sandbox_with(SMALL);
    let going_on = |keys: &str| {
        run(sandbox, "a", &format!("runtype=1 restartfile=a/state.h5 parcel_frequency=4 {keys}"))
    };
    run(sandbox, "a", "nmax=2").succeeds();
    going_on("nmax=4 parcel_count=10").succeeds();
    going_on("nmax=8 parcel_count=10").succeeds();
    assert_eq!(sandbox.variable("a/parcels.nc", "step"), [2.0, 4.0, 8.0]);
    going_on("nmax=10 parcel_count=11")
        .ranks(2)
        .exits(2)
        .complains_once("its parcels are 10 spread evenly by mass");
    going_on("nmax=10 parcel_count=10 parcel_varnames=T")
        .exits(2)
        .complains_once("no longer matches it in `T`");
    going_on("nmax=10").succeeds().complains_once("has parcels, and this run goes on without them");
    going_on("nmax=12 parcel_count=10").succeeds().complains_once("has other parcels; it is kept as");
    let steps = |name| sandbox.variable(name, "step");
    assert_eq!([steps("a/parcels.nc"), steps("a/parcels.nc.other")], [&[10.0, 12.0][..], &[2.0, 4.0, 8.0]]);
    std::fs::copy(sandbox.path("a/parcels.nc.other"), sandbox.path("a/parcels.nc")).unwrap();
    going_on("nmax=16 parcel_count=10").exits(2).complains_once("no longer matches it in `parcels`");
    going_on("nmax=16 parcel_count=10 output_prefix=more-").succeeds();
    assert_eq!(steps("a/more-parcels.nc"), [16.0]);
}

#[test]
fn compare_takes_their_places_as_results() {
    let sandbox = &sandbox_with(ROTATION);
    let keys = "parcel_count=20 parcel_varnames=ps ndays=0 nmax=24";
    run(sandbox, "a", keys).succeeds();
    run(sandbox, "b", &format!("{keys} precision=single")).succeeds();
    let compare =
        |tolerance| sandbox.isobar(["compare", "a/parcels.nc", "b/parcels.nc", "--fields=lat,ps", tolerance]);
    compare("--rtol=1e-3").succeeds();
    compare("--rtol=1e-12").exits(1);
}

#[test]
fn a_parcel_that_cannot_start_is_named_on_every_rank_before_anything_is_written() {
    let sandbox = &sandbox_with(BREEZE);
    let keys = format!("mesh_file={} mesh_scale=1e7", repository("data/meshes/square.msh"));
    for (row, expected) in [
        ("-1,5,500", "a.csv: line 4: parcel 2, at (-1, 5) and 500 hPa, lies outside the mesh"),
        (
            "9e6,9e6,85000",
            "parcel 2, at (9000000, 9000000) and 85000 hPa, lies below the ground, where the pressure is 1000 hPa",
        ),
        ("5,5,1", "lies above the model's top, at 2 hPa"),
        ("5,five,500", "a.csv: line 4: `y` is `five`"),
    ] {
        sandbox.write("a.csv", format!("x,y,p\n1,1,1000\n\n{row}\n1,1,1\n"));
        run(sandbox, "a", &keys).ranks(3).exits(2).complains_once(expected);
        sandbox.isobar(["check", "a.nl"]).set(&keys).exits(2).complains_once(expected);
        assert!(!sandbox.path("a").exists());
    }
    sandbox.write("a.csv", "x,y,p\n");
    run(sandbox, "a", &keys).exits(2).complains_once("it has a header, but no parcel");
    sandbox.write("a.csv", "lon,lat,p\n1,1,500\n");
    run(sandbox, "a", &keys).exits(2).complains_once("the header has no `x`");
}

#[test]
fn one_that_outruns_its_halo_stops_the_run_alike_on_any_ranks() {
    let sandbox = &sandbox_with(ROTATION);
    sandbox.write("a.csv", "lon,lat,p\n0,0,500\n90,0,500\n270,0,500\n");
    let keys = "parcel_file=a.csv tstep=7200 parcel_frequency=2";
    for ranks in [1, 3] {
        run(sandbox, "a", keys).ranks(ranks).exits(3).complains_once("parcel 2 crossed more rings");
        assert_eq!(sandbox.variable("a/parcels.nc", "step"), [0.0]);
    }
    run(sandbox, "a", &format!("{keys} parcel_halo=4")).ranks(3).succeeds();
}

#[test]
fn check_bench_and_verify_count_them() {
    let sandbox = &sandbox_with(SMALL);
    let command = |name: &str| {
        sandbox.isobar([name, "a.nl"]).set("parcel_count=1000 parcel_frequency=2 parcel_varnames=T")
    };
    let plan = command("check").succeeds();
    plan.prints("Parcels      1000 spread evenly by mass")
        .prints("parcels.nc: places, T on 1000 parcels, every 2 steps, 32.00 kB");
    command("bench")
        .args(["--cycles=2"])
        .succeeds()
        .prints("parcel_step")
        .prints("parcel_sort")
        .prints("record of parcels");
    let verdicts = command("verify").args(["--only=partition,restart"]).ranks(2).succeeds();
    verdicts.prints("parcels with no safe zone");
}

#[test]
fn plot_draws_their_tracks_up_to_the_time_of_its_map() {
    let sandbox = &sandbox_with(ROTATION);
    run(sandbox, "a", "parcel_count=20 parcel_frequency=4 ndays=0 nmax=16 output_frequency=16").succeeds();
    let inked = |more: &[&str]| {
        sandbox.isobar(["plot", "a/custom1.nc", "u", "--width=600"]).args(more).succeeds();
        let mut picture = png::Decoder::new(std::io::Cursor::new(sandbox.read("u.png"))).read_info().unwrap();
        let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
        picture.next_frame(&mut pixels).unwrap();
        pixels.chunks(3).filter(|pixel| pixel.iter().all(|&colour| colour < 90)).count()
    };
    let [none, dots, tracks] =
        [&[][..], &["--tracks=a/parcels.nc", "--time=0"], &["--tracks=a/parcels.nc"]].map(inked);
    assert!(dots > none && tracks > dots + 100, "{none}, {dots}, {tracks}");
    let plot = |tracks| sandbox.isobar(["plot", "a/custom1.nc", "u", "--animate", "--tracks", tracks]);
    plot("a/parcels.nc").args(["--most-tracks=3"]).succeeds().prints("with the first 3 of 20 tracks");
    sandbox.isobar(["plot", "a/parcels.nc", "p"]).exits(2).complains_once("with --tracks");
    plot("a/state.h5").exits(2).complains_once("it has no tracks");
}
