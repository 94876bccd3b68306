//! Precedence, overrides and input paths.

use std::fs;
use std::path::Path;

use super::*;
use crate::backend::{DeviceChoice, Execution, GpuAwareMpi, SimdChoice, Threads};
use crate::config::key::Key;
use crate::dynamics::Duration;
use crate::storage::{RestartFile, Start};

fn variables(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

#[test]
fn each_layer_overrides_those_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let tuning = folder.path().join("tuning.nl");
    fs::write(&tuning, "&isobar_nl team_size=2 /").unwrap();
    let team_size = |sources: &Sources| accepted(load(sources)).settings.execution.team_size;

    let mut sources = sources("");
    assert_eq!(team_size(&sources), None);
    sources.namelist = Namelist::Text(format!("{HEAD}/ &isobar_nl team_size=1 /"));
    assert_eq!(team_size(&sources), Some(1));
    sources.tuning = Some(tuning.clone());
    assert_eq!(team_size(&sources), Some(2));
    sources.environment =
        variables(&[("ISOBAR_TEAM_SIZE", "3"), ("ISOBAR_NE", ""), ("ISOBAR_BIN", "x"), ("NE", "x")]);
    assert_eq!(team_size(&sources), Some(3));
    sources.assignments =
        ["team_size=4", "TEAM_SIZE = 5", "device=gpu", "output_dir=a"].map(String::from).into();
    assert_eq!(team_size(&sources), Some(5));

    (sources.device, sources.out) = (Some("cpu".into()), Some("b, c/d".into()));
    let settings = accepted(load(&sources)).settings;
    assert_eq!(
        (settings.execution.device, settings.output_dir.to_str()),
        (DeviceChoice::Cpu, Some("b, c/d"))
    );
    assert_eq!(settings.restart.dir, Path::new("b, c/d/restart"));

    fs::write(&tuning, "&ctl_nl nthreads=2\nnu=1 /").unwrap();
    assert_says(&refused(load(&sources)), &["1 problem", "tuning.nl:2:1", "cannot be set by a tuning file"]);
}

#[test]
fn an_override_replaces_a_list_but_only_its_own_streams() {
    let text = "output_frequency=1,2 output_varnames1='u','v','T' output_varnames2='u'";
    let namelist = Namelist::Text(format!("{HEAD}/ &analysis_nl {text} /"));
    let merged =
        accepted(load(&Sources { namelist, ..sources("output_frequency(2)=6 output_varnames1=ps") }));
    assert_eq!(merged.settings, settings("output_frequency=1,6 output_varnames1='ps' output_varnames2=u"));
}

#[test]
fn an_override_fills_in_a_template() {
    let namelist = Namelist::Text(format!("{HEAD}nmax=NMAX / &analysis_nl output_frequency=${{A}},${{B}} /"));
    let filled = |assignments| load(&Sources { namelist: namelist.clone(), ..sources(assignments) });
    assert_eq!(accepted(filled("nmax=3 output_frequency=1,0")).settings.time.length, Duration::Steps(3));
    assert_says(&refused(filled("nmax=3 output_frequency=1")), &["1 problem", "placeholder `${B}`"]);
}

#[test]
fn a_bad_override_is_shown_as_it_was_typed() {
    assert_each_refused(&[
        ("nmax", "write --set KEY=VALUE"),
        ("nmax=", "needs a value"),
        ("nmx=3", "did you mean `nmax`?"),
        ("nmax=x", "--set nmax=x"),
        ("output_varnames1(2)=u", "give the whole list"),
    ]);
    let environment = variables(&[("ISOBAR_QSIZE", "-1"), ("ISOBAR_NTHREAD", "2")]);
    let message = refused(load(&Sources { environment, ..sources("") }));
    assert_says(&message, &["2 problems", "ISOBAR_QSIZE=-1", "did you mean `nthreads`?"]);
}

#[test]
fn execution_keys_need_no_quotes() {
    let execution =
        settings("nthreads=-1 simd=AVX2 gpu_aware_mpi=.false. kernel_teams=b=64,a=32,b=128").execution;
    assert_eq!((execution.threads, execution.simd), (Threads::All, SimdChoice::Avx2));
    assert_eq!(execution.gpu_aware_mpi, GpuAwareMpi::Off);
    assert_eq!(execution.kernel_teams, [("a".into(), 32), ("b".into(), 128)]);
    assert_eq!(settings("simd=4").execution.simd, SimdChoice::Width(4));
    assert_eq!(
        settings("stall_seconds=0").execution,
        Execution { threads: Threads::All, ..Default::default() }
    );
    assert_each_refused(&[
        ("simd=3", "one of auto, 1"),
        ("kernel_teams=a", "name=size"),
        ("nthreads=0", "-1 for all"),
    ]);
}

#[test]
fn inputs_are_found_beside_the_config_and_then_in_the_working_folder() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("input.nl");
    fs::write(&config, format!("{HEAD}/")).unwrap();
    let load = |assignments: &str| {
        load(&Sources { namelist: Namelist::File(config.clone()), ..sources(assignments) })
    };
    let partition = || accepted(load("partition_file=Cargo.toml")).settings.mesh.partition_file.unwrap();
    assert_eq!(partition(), Path::new("Cargo.toml"));
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    assert_eq!(partition(), folder.path().join("Cargo.toml"));
    assert_says(&refused(load("partition_file=none.ptn")), &["there is no file `none.ptn`", "looked for"]);

    let checkpoint = folder.path().join("R000000864.h5");
    fs::write(&checkpoint, "").unwrap();
    let start = |assignments| accepted(load(assignments)).settings.restart.start;
    assert_eq!(start("runtype=2 restartfile=R000000864"), Start::Branch(RestartFile::Named(checkpoint)));
    assert_eq!(start("runtype=1 restartfile=latest"), Start::Continue(RestartFile::Latest));
    assert_eq!(start("restartfile=missing"), Start::New);
}

#[test]
fn every_key_is_declared_once_in_any_letter_case() {
    let mut names: Vec<_> = Key::all().map(|key| key.name.to_lowercase()).collect();
    names.sort();
    assert!(names.is_sorted_by(|a, b| a < b));
}

#[test]
fn settings_survive_the_trip_between_ranks() {
    let settings = settings("qsize=2 output_varnames1=Q2 output_stations1=10,20 kernel_teams=a=1");
    assert_eq!(postcard::from_bytes::<Settings>(&postcard::to_stdvec(&settings).unwrap()).unwrap(), settings);
}
