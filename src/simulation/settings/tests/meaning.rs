//! Defaults that follow other keys, refusals, notices, and what waits for the mesh.

use std::f64::consts::PI;

use super::*;
use crate::config::key::Key;
use crate::dynamics::{Dissipation, Levels, MeshFit, RemapMethod};
use crate::simulation::settings::whole::load_text;

const PLANE: &str = "test_case=taylor_green topology=plane ne_x=4 ne_y=3 lx=4e6 ly=3e6";

fn dissipation(assignments: &str) -> Dissipation {
    let settings = settings(assignments);
    settings.dissipation.resolve(&settings.time.clock(100.0), MeshFit { nu: 8.0, stable_nu_dt: 250.0 })
}

#[test]
fn viscosities_follow_nu_as_in_homme() {
    let nus = |assignments| {
        let found = dissipation(assignments);
        (found.damps_dynamics, [found.nu, found.nu_div, found.nu_p, found.nu_q])
    };
    assert_eq!(nus("hypervis_order=2 nu=5"), (true, [5.0, 5.0, 0.0, 5.0]));
    assert_eq!(nus("hypervis_order=2 nu=5 rsplit=2 nu_div=9 nu_q=0"), (true, [5.0, 9.0, 5.0, 0.0]));
    assert_eq!(nus("hypervis_order=2 nu=-1 rsplit=1"), (false, [0.0; 4]));
    assert_eq!(nus(""), (false, [7e5, 7e5, 0.0, 0.0]));
    assert_eq!(nus("limiter_option=9"), (false, [7e5, 7e5, 0.0, 7e5]));
    assert!(!settings("hypervis_order=2 nu=5").dissipation.needs_fit());
}

#[test]
fn subcycles_of_minus_one_follow_the_resolution() {
    let found = dissipation("ne=30 tstep=300 hypervis_order=2 nu=1.2e15 hypervis_subcycle=-1 qsize=1");
    assert_eq!((found.subcycles, found.tracer_subcycles), (3, 3));
}

#[test]
fn a_triangle_mesh_fits_what_the_config_leaves_out() {
    assert!(settings("topology=icosahedral").dissipation.needs_fit());
    let found = dissipation("topology=icosahedral rsplit=1 qsize=1");
    assert!(found.damps_dynamics);
    assert_eq!(
        (found.scaling, found.nu, found.nu_q, found.subcycles, found.tracer_subcycles),
        (3.0, 8.0, 8.0, 4, 4)
    );
    let limited = dissipation("topology=icosahedral rsplit=1 qsize=1 limiter_option=9");
    assert_eq!((limited.nu, limited.nu_p, limited.nu_q, limited.tracer_subcycles), (8.0, 2.5, 2.5, 1));
    let given = dissipation("topology=icosahedral nu=20");
    assert_eq!((given.scaling, given.nu, given.subcycles), (0.0, 20.0, 8));
}

#[test]
fn the_clock_counts_whole_cycles() {
    let clock = |assignments, stable| {
        let clock = settings(assignments).time.clock(stable);
        (clock.tstep, clock.qsplit, clock.rsplit, clock.total_steps)
    };
    assert_eq!(clock("tstep=300 nmax=13 rsplit=3 qsplit=2", 1.0), (300.0, 2, 3, 18));
    assert_eq!(clock("tstep=700 ndays=1", 1.0), (700.0, 1, 0, 123));
    assert_eq!(clock("tstep=0.27 ndays=1", 1.0).3, 320_000);
    assert_eq!(
        clock("tstep=1 rsplit=-1 qsplit=-1 dt_remap_factor=6 dt_tracer_factor=2", 1.0),
        (1.0, 2, 3, 12)
    );
    assert_eq!(clock("ndays=1 rsplit=3", 333.0), (300.0, 1, 3, 288));
    assert_eq!(clock("", 2500.0).0, 2400.0);
    assert_eq!(clock("", 0.3).0, 0.25);

    let daily = settings("tstep=600 ndays=9 restartfreq=2");
    assert_eq!(daily.restart.every_steps(&daily.time.clock(1.0)), Some(288));
}

#[test]
fn a_step_inside_a_cycle_draws_a_notice() {
    let notices = |assignments| {
        let settings = settings(assignments);
        settings.timing_notices(&settings.time.clock(1.0)).join("\n")
    };
    assert_eq!(notices("rsplit=3 statefreq=6 output_frequency=3"), "");
    let all = notices("rsplit=3 nmax=10 statefreq=4 output_frequency=5");
    assert_says(&all, &["12 steps, not 10", "statefreq is 4", "output_frequency(1) is 5"]);
}

#[test]
fn a_notice_says_what_becomes_of_an_interval_or_a_stream() {
    let notices = |assignments: &str| {
        let settings = settings(&format!("ndays=3 {assignments}"));
        settings.timing_notices(&settings.time.clock(1500.0)).join("\n")
    };
    for (assignments, phrase) in [
        ("output_timeunits=2 output_frequency=1", "3600 s, which is not a whole number of steps of 1440 s"),
        ("output_timeunits=2 output_frequency=1", "and becomes 2880 s"),
        ("tstep=1000 restartfreq=1", "restartfreq is 86400 s, which"),
        ("tstep=1200 rsplit=4 output_frequency=6", "a cycle is 4, so it becomes 12"),
        ("tstep=5400 output_timeunits=2 output_frequency=1", "off: its interval is under one step of 5400 s"),
        ("tstep=1200 output_start_time=300", "off: it starts at step 300, after the run's end at step 216"),
        ("output_start_time=9 output_end_time=8", "off: it starts at step 9, after its output_end_time"),
        ("tstep=1200 output_mean=t output_frequency=217", "no record: its first mean is due at step 217"),
        ("output_frequency=6 output_start_time=1 output_end_time=5", "its first record is due at step 6"),
    ] {
        assert_says(&notices(assignments), &[phrase]);
    }
    for assignments in [
        "tstep=33.333333 output_timeunits=2 output_frequency=1",
        "tstep=1200 output_mean=t output_frequency=216",
        "tstep=1200 output_frequency=217",
    ] {
        assert_eq!(notices(assignments), "", "{assignments}");
    }
}

#[test]
fn cases_carry_their_parameters() {
    let mountain = settings("test_case=dcmip2012_test2_0 omega=0 vanalytic=1 nlev=12");
    let shape =
        [Key::dcmip2_0_h0, Key::dcmip2_0_rm, Key::dcmip2_0_zetam].map(|key| mountain.case.values.real(key));
    assert_eq!(shape, [2000.0, 0.75 * PI, PI / 16.0]);
    assert_eq!(mountain.levels, Levels::FromCase { count: 12 });
    let vortices = settings(PLANE);
    assert_eq!(
        (vortices.case.values.real(Key::taylor_green_speed), vortices.planet.plane_coriolis),
        (10.0, 1e-4)
    );
    assert_eq!(settings("vert_remap_q_alg=10").remap.dynamics, RemapMethod::PpmClippedEnds);
    assert!(settings("moisture=wet qsize=1").tracers.moist);
}

#[test]
fn what_is_not_built_is_refused_by_name() {
    assert_each_refused(&[
        ("theta_hydrostatic_mode=false", "non-hydrostatic"),
        ("transport_alg=19", "transport_alg"),
        ("integration=full_imp", "implicit"),
        ("dcmip16_mu=500", "supercell"),
        ("planar_slice=t", "needs the built-in plane"),
        ("test_case=swtc2", "shallow-water"),
        ("test_case=dcmip2016_test3", "convection"),
        ("test_case=planar_rising_bubble topology=plane ne_x=3 ne_y=3", "convection"),
        ("test_case=dcmip2016_test1_pg2", "physics grid"),
        ("test_case=dcmip2016_test2", "at least 3 tracers"),
        ("test_case=dcmip2016_test1 qsize=6 dcmip16_pbl_type=2", "dcmip16_pbl_type must be 1 or less"),
        ("test_case=moist_held_suarez qsize=1", "needs moist air"),
        ("test_case=asp_baroclinic u_perturb=2", "0 or 1"),
        ("test_case=dcmip2012_test1_3 prescribed_wind=1 prescribed_continuity=T", "over flat ground"),
        ("test_case=held_suarez", "did you mean `held_suarez0`?"),
        ("infilenames=Cargo.toml", "surface of its own"),
    ]);
}

#[test]
fn senseless_values_are_refused() {
    assert_each_refused(&[
        ("tstep=0", "above 0"),
        ("tstep=-300", "above 0"),
        ("tstep=NaN", "finite"),
        ("nu=INF", "finite"),
        ("omega=1e999", "finite"),
        ("rearth=-1", "above 0"),
        ("qsize=-1", "from 0"),
        ("nmax=-1", "negative"),
        ("ndays=-1", "negative"),
        ("statefreq=0", "from 1"),
        ("nlev=0", "from 1"),
        ("ne=0", "no mesh"),
        ("mesh_file=Cargo.toml", "both set"),
        ("geometry=plane", "does not suit"),
        ("test_case=taylor_green", "needs a plane"),
        (&format!("{PLANE} test_case=jw_baroclinic"), "needs a sphere"),
        (&format!("{PLANE} ly=0"), "needs ly"),
        ("rsplit=-1", "needs both"),
        ("dt_remap_factor=3 dt_tracer_factor=2", "not a multiple"),
        ("tstep_type=20", "one of 1, 4, 5"),
        ("theta_advect_form=2 pgrad_correction=1", "does not go with"),
        ("hv_theta_correction=1", "needs a reference state"),
        ("hypervis_order=2 hypervis_subcycle=0", "1 or more"),
        ("qsize=1 limiter_option=8 hypervis_subcycle_q=2", "must be 1"),
        ("test_case=dcmip2016_test1 dcmip16_prec_type=-1", "6 tracers"),
        ("runtype=1", "needs a restartfile"),
    ]);
}

#[test]
fn no_key_is_ignored_silently() {
    assert_eq!(accepted(with("")).notices, [""; 0]);
    assert_each_noticed(&[
        ("nu_s=1e15", "nu_s has no effect"),
        ("nu=1e15", "hypervis_order = 2"),
        ("hypervis_order=2 nu_top=2.5e5", "hypervis_subcycle_tom"),
        ("nu_top=2.5e5 hypervis_subcycle_tom=1", "no sponge"),
        ("qsize=1 hypervis_subcycle=-1 hypervis_subcycle_q=5", "hypervis_subcycle_q has no effect"),
        ("dt_remap_factor=2", "unless both are set"),
        ("ndays=1 nmax=5", "nmax has no effect"),
        ("moisture=wet", "without tracers"),
        ("vanalytic=1", "built-in"),
        (
            "ftype=0 Smooth=0 semi_lagrange_cdr_alg=3 lx=5",
            "this run: ftype, lx, semi_lagrange_cdr_alg, smooth",
        ),
    ]);
    let unset = accepted(load_text("&ctl_nl test_case='held_suarez0' ne=2 /"));
    assert_says(&unset.notices[0], &["theta_hydrostatic_mode is not set"]);
}

#[test]
fn the_record_is_a_namelist_that_gives_the_same_model() {
    let configs = [
        "",
        "topology=icosahedral qsize=1 rsplit=1 limiter_option=8",
        "topology=icosahedral test_case=pressure_pulse pulse_width=0.3 hypervis_order=0",
        "u_perturb=1 tstep=0.1 qsize=3 moisture=wet limiter_option=4 hypervis_order=2 nu=0 nu_q=1e16 \
         hypervis_subcycle_q=2 cubed_sphere_map=0 tstep_type=7 se_ftype=4 nlev=7 rotate_grid=45",
        "test_case=dcmip2012_test2_0 dcmip2_0_h0=10 omega=0 hypervis_order=2 nu=3.4e-8 hypervis_scaling=3.2 \
         hypervis_subcycle=-1 nu_top=2.5e5 hypervis_subcycle_tom=2 tom_sponge_start=5 laplace_scaling=1 \
         hv_ref_profiles=6 hv_theta_correction=1 hv_theta_thresh=0.1 pgrad_correction=1 theta_advect_form=1",
        "test_case=dcmip2016_test1 qsize=6 dcmip16_prec_type=-1 dt_remap_factor=4 dt_tracer_factor=2 \
         vert_remap_q_alg=11 vert_remap_u_alg=-1 dp3d_thresh=0.5 vtheta_thresh=50 rearth=1e6 prescribed_wind=1",
        "test_case=dcmip2012_test1_2 qsize=2 prescribed_wind=1 prescribed_continuity=true",
        &format!("{PLANE} sx=-1 plane_coriolis=0 taylor_green_speed=3"),
    ];
    for config in configs {
        let settings = settings(config);
        assert_eq!(accepted(load_text(&settings.recorded())).settings, settings, "{}", settings.recorded());
    }
}

#[test]
fn the_record_leaves_out_layout_output_and_length() {
    let other = "nthreads=4 device=gpu team_size=64 nmax=99 statefreq=3 runtype=1 restartfile=latest \
                 restartfreq=5 output_dir=x output_frequency=2 partition_file=Cargo.toml";
    assert_eq!(settings(other).recorded(), settings("").recorded());
}

#[test]
fn continuity_needs_a_wind_from_formulas() {
    for config in ["prescribed_wind=1", "test_case=dcmip2012_test1_1 qsize=4"] {
        let message = refused(with(&format!("{config} prescribed_continuity=true")));
        assert_says(&message, &["prescribed_continuity needs", "prescribed_wind = 1"]);
    }
}
