//! What single precision keeps of double's answers, and what it does in double.

use isobar::fields::Variable;

use crate::support::{Job, SMALL, Sandbox, largest, repository};
use crate::trial::{Trial, distance, relative_distance};

fn run(sandbox: &Sandbox, out: &str) -> Job {
    sandbox.write("a.nl", SMALL);
    sandbox.isobar(["run", "a.nl", "--out", out]).set("precision=single interp_nlon=16 interp_nlat=8")
}

#[test]
fn a_day_of_the_wave_is_near_the_double_one_and_not_equal() {
    for transport in [
        "limiter_option=9",
        "limiter_option=8 rsplit=0",
        "transport_alg=12 dt_tracer_factor=4 dt_remap_factor=2",
    ] {
        let [mut single, mut double] = ["single", "double"]
            .map(|precision| Trial::new(&format!("nmax=72 {transport} precision={precision}")).run());
        for (variable, most) in [(Variable::U, 3e-4), (Variable::T, 1e-5), (Variable::Tracer(0), 3e-4)] {
            let error = relative_distance(&single.variable(variable), &double.variable(variable));
            assert!(1e-8 < error && error < most, "{transport}, {variable}: {error:e}");
        }
    }
}

/// With 128 levels the lowest is a thousandth of the column.
#[test]
fn the_remap_keeps_a_constant_tracer_in_thin_layers() {
    let ratio = Trial::new("precision=single nlev=128 nu_top=0").run().variable(Variable::Tracer(2));
    let error = largest(ratio.iter().map(|ratio| ratio - 1.0));
    assert!(error < 3e-6, "{error:e}");
}

/// Limiter 4's separate hyperviscosity gives the tracers a drift that needs restoring.
#[test]
fn mass_stays_but_a_source_is_left_alone() {
    let sandbox = Sandbox::new();
    let job = run(&sandbox, ".").set("nmax=3010 statefreq=3010 nlev=6 moisture=wet physics=held_suarez");
    job.set("limiter_option=4 initial_tracer(1)=1e-3 forcing_tracer(3)=1e-13")
        .succeeds()
        .prints("Mass restored against rounding");
    let (report, drift) =
        (sandbox.json("report.json"), |name| *sandbox.variable("diagnostics.nc", name).last().unwrap());
    assert!(largest([report["mass_drift"].as_f64().unwrap(), drift("Q2_mass_drift")]) < 2e-6);
    let restored = &report["mass_restored"]["tracers"];
    assert!(
        restored[1].as_f64().unwrap().abs() > 4e-6 && restored[0] == 0.0 && restored[2] == 0.0,
        "{restored}"
    );
}

#[test]
fn a_restart_is_exact_inside_a_mean_and_across_a_restoring() {
    let sandbox = Sandbox::new();
    let run =
        |out| run(&sandbox, out).set("nmax=80 output_frequency=40 output_mean=T output_varnames1=ps,T,Q");
    run("straight").succeeds();
    for (leg, ranks) in
        [("nmax=50", 2), ("nmax=64 runtype=1 restartfile=latest", 1), ("runtype=1 restartfile=latest", 3)]
    {
        assert!(!run("legs").set(leg).ranks(ranks).succeeds().stderr.contains("precision"));
    }
    for file in ["state.h5", "jw_baroclinic1.nc", "diagnostics.nc"] {
        assert!(sandbox.read(format!("straight/{file}")) == sandbox.read(format!("legs/{file}")), "{file}");
    }
}

#[test]
fn a_restart_may_change_the_precision_with_a_notice() {
    let sandbox = Sandbox::new();
    let run = |out| run(&sandbox, out).set("nmax=12 output_frequency=12 output_mean=T");
    run("double").set("precision=double").succeeds();
    run("mixed").set("nmax=4 precision=double").succeeds();
    let onward = run("mixed").set("runtype=1 restartfile=latest");
    let rounded = onward.clone().set("nmax=8").succeeds();
    rounded.complains_once("written in double precision; the run goes on in single, and rounds");
    assert!(!rounded.stderr.contains("was written with other settings"), "{}", rounded.stderr);
    onward
        .set("precision=double")
        .succeeds()
        .complains_once("written in single precision; the run goes on in double");
    let [double, mixed] =
        ["double", "mixed"].map(|out| sandbox.variable(format!("{out}/jw_baroclinic1.nc"), "T"));
    assert!((1e-9..1e-6).contains(&relative_distance(&mixed, &double)));
}

/// A sum of 2,000 singles would be off by 1e-5, and a single would hold the last of these times only to 0.25 s.
#[test]
fn means_time_and_coordinates_are_doubles() {
    let sandbox = Sandbox::new();
    let keys = "ne=1 nlev=2 qsize=0 rsplit=1 tstep=1200.1 nmax=2000 statefreq=2000 output_frequency=2000,2000 output_mean=T,F \
        output_grid=native,native define='c=0.1+0*T','clock=time' output_varnames1=c output_varnames2=clock";
    for precision in ["single", "double"] {
        run(&sandbox, precision).set(keys).set(&format!("precision={precision}")).succeeds();
    }
    let read = |stream, name| sandbox.variable(format!("single/jw_baroclinic{stream}.nc"), name);
    assert!(largest(read(1, "c").iter().map(|mean| mean - 0.1)) < 1e-13);
    assert_eq!(read(2, "clock").last(), Some(&(2000.0 * 1200.1)));
    assert_eq!(read(1, "lon"), sandbox.variable("double/jw_baroclinic1.nc", "lon"));
}

#[test]
fn a_forcing_sees_the_time_in_double() {
    let heating = |precision| {
        let mut trial =
            Trial::new(&format!("precision={precision} tstep=1200.1 forcing_T=1e-5*sin(1e4*time)")).run();
        trial.read(trial.tendencies().temperature)
    };
    assert!(distance(&heating("single"), &heating("double")) < 1e-12);
}

#[test]
fn verify_holds_it_to_its_own_hashes() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let job = sandbox.isobar(["verify", "a.nl", "--out", "out"]).set("nlev=5 qsize=1 precision=single");
    job.clone().succeeds().prints(" 0 failed").prints("the built-in transport");
    job.args(["--inject-fault", "--only", "repeat"]).ranks(2).exits(1).prints("an injected fault");
}

#[test]
fn mass_is_restored_under_many_subcycles_and_a_prescribed_wind_but_not_after_a_real_loss() {
    let sandbox = Sandbox::new();
    // The run ends a cycle after a restoring. With none, its drift would be over 2e-4.
    let job = run(&sandbox, ".").set("nlev=3 nmax=514 statefreq=514 limiter_option=4 hypervis_subcycle_q=16");
    assert!(!job.succeeds().stderr.contains("restored"));
    assert!(sandbox.variable("diagnostics.nc", "Q3_mass_drift").last().unwrap().abs() < 2e-5);

    let hadley = repository("validate/machine/same-bits/hadley.nl");
    sandbox.isobar(["run", &hadley, "--out", "."]).set("precision=single nmax=600 statefreq=600").succeeds();
    assert!(sandbox.json("report.json")["mass_drift"].as_f64().unwrap().abs() < 2e-6);

    let unfixed = run(&sandbox, ".").set("nmax=132 transport_alg=12 semi_lagrange_cdr_alg=42");
    unfixed.succeeds().complains_once("more than rounding explains");
}

#[test]
fn check_tells_of_its_limits() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let check = sandbox.isobar(["check", "a.nl"]).set("precision=single");
    check.clone().set("perturbation=1e-7").succeeds().complains_once("members may not differ");
    let large = check.set("ne=600");
    large.clone().args(["--ranks", "1"]).exits(2).complains_once("at most 2,097,152 elements");
    large.args(["--ranks", "2"]).succeeds();
}

#[test]
fn bench_counts_one_restoring_of_the_mass_in_64_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nl", SMALL);
    let job = sandbox.isobar(["bench", "a.nl", "--json", "--cycles", "2"]);
    let stdout = job.set("precision=single rsplit=2 qsplit=1").succeeds().stdout;
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let kernels = report["kernels"].as_array().unwrap();
    let restoring = kernels.iter().find(|kernel| kernel["name"] == "mass_restoring").unwrap();
    assert_eq!(restoring["launches"], 1.0 / 64.0);
}
