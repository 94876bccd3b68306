//! Checkpoints and history of a tiny model.

use std::path::{Path, PathBuf};
use std::time::Instant;

use proptest::prelude::*;

use super::*;
use crate::config;
use crate::dynamics::{Hybrid, Levels};
use crate::error::{Error, Result};
use crate::mesh::{self, Assignment, LocalMesh};
use crate::netcdf::tests::{open_to_edit, set_attribute, write_file};
use crate::netcdf::{Dimension, File, Variable};
use crate::parallel::Communicator;
use crate::seeded::seeded;
use crate::simulation::{Console, Due, Extras, Settings, Simulation, StopRequest, TimeLoop, load, run};

struct Tiny {
    settings: Settings,
    recorded: String,
    levels: Hybrid,
    mesh: LocalMesh,
    world: Communicator,
}

impl Tiny {
    /// Twelve steps at ne=1 with three levels, with a record every other step, and then `keys`.
    fn new(folder: &Path, keys: &[&str]) -> Self {
        let text = "&ctl_nl test_case='jw_baroclinic' ne=1 tstep=600 nmax=12 rsplit=1 restartfreq=5 statefreq=3 / &isobar_nl nlev=3 device='cpu' /
            &analysis_nl output_frequency=2 output_varnames1='ps','u','T','geos' interp_nlon=8 interp_nlat=4 /";
        let sources = config::Sources {
            namelist: config::Namelist::Text(text.into()),
            assignments: keys.iter().map(|key| key.to_string()).collect(),
            out: Some(folder.to_str().unwrap().into()),
            ..Default::default()
        };
        let (settings, world) = (load(&sources).unwrap().settings, Communicator::solo());
        let Levels::Table(levels) = settings.levels.clone() else { panic!("the levels are built in") };
        let mesh = mesh::build(&settings.mesh, settings.planet.radius, &world).unwrap();
        Self { recorded: settings.recorded(), settings, levels, mesh, world }
    }

    fn run(&self) -> Run<'_> {
        self.settings.for_files(
            &self.recorded,
            self.settings.time.clock(0.0),
            &self.levels,
            &self.mesh,
            &self.world,
        )
    }

    /// The whole checkpoint that it would start from.
    fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let (run, search) = (self.run(), Search::default());
        search.until_whole(|| {
            let checkpoint = Checkpoint::open(&run, Columns::OfMesh, &search)?;
            checkpoint.iter().try_for_each(|checkpoint| checkpoint.verify(&run)).map(|()| checkpoint)
        })
    }

    fn start(&self) -> Result<(Simulation, Option<Checkpoint>)> {
        Simulation::start(self.settings.clone(), Assignment::Internal, &self.world, |_| ())
    }

    /// Runs to the end, with a checkpoint every 5 steps.
    fn go(&self) -> Result<PathBuf> {
        let (mut simulation, restored) = self.start()?;
        run(
            &mut simulation,
            restored,
            &mut Console::writing_to(None),
            &StopRequest::default(),
            Instant::now(),
        )?;
        Ok(self.settings.output_dir.join("state.h5"))
    }

    fn refusal(&self) -> String {
        match self.go() {
            Err(Error::Input(message)) => message,
            other => panic!("not refused: {other:?}"),
        }
    }
}

const HISTORY: &str = "jw_baroclinic1.nc";

fn contents(path: &Path) -> Vec<(String, Vec<f64>)> {
    let file = File::open(path).unwrap();
    file.variables.iter().map(|variable| (variable.name.clone(), file.read_all(variable).unwrap())).collect()
}

fn values(path: &Path, name: &str) -> Vec<f64> {
    contents(path).into_iter().find(|(known, _)| known == name).unwrap().1
}

fn from(path: &Path) -> String {
    format!("restartfile={}", path.display())
}

#[test]
fn a_checkpoint_gives_back_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    Tiny::new(folder.path(), &[]).go().unwrap();
    let tiny = Tiny::new(folder.path(), &["runtype=1", &from(&folder.path().join("restart/R000000005"))]);
    let checkpoint = tiny.checkpoint().unwrap().unwrap();
    let (mut simulation, _) = Tiny::new(folder.path(), &[]).start().unwrap();
    (0..5).for_each(|_| simulation.advance(Extras::default()));
    assert_eq!((checkpoint.step(), checkpoint.scalars("initial_mass")), (5, &[simulation.baseline.mass][..]));
    let (mut read, mut written) = (vec![0.0; 3 * 56], vec![0.0; 3 * 56]);
    checkpoint.read(&tiny.run(), "u", &mut read).unwrap();
    simulation.device.read_field(simulation.model.core.fields.state.wind.u, &mut written);
    assert_eq!(read, written);
}

#[test]
fn a_checkpoint_that_does_not_fit_is_refused_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let state = Tiny::new(folder.path(), &[]).go().unwrap();
    let refusal = |key: &str| Tiny::new(folder.path(), &["runtype=1", &from(&state), key]).refusal();
    for (key, reason) in [
        ("ne=2", "another mesh: it has 56 columns, and this run has 218"),
        ("cubed_sphere_map=0", "another mesh: column"),
        ("nlev=4", "it has 3 levels, and this run has 4"),
        ("qsize=1", "it has 0 tracers"),
        ("tstep=300", "tstep = 600"),
        ("nmax=10", "past this run's end"),
        ("interp_nlon=6", "no longer matches it in `lon`"),
        (&from(&folder.path().join(HISTORY)), "not an Isobar checkpoint"),
    ] {
        assert!(refusal(key).contains(reason), "{}", refusal(key));
    }
    open_to_edit(&state).dataset("T").unwrap().write_slice(&[0.0], (1, 7..8)).unwrap();
    assert!(refusal("nmax=12").contains("`T` does not match its checksum"));
    set_attribute(&state, "/", "isobar_format_version", &2.into());
    assert!(refusal("nmax=12").contains("newer format"));
    std::fs::File::options().write(true).open(&state).unwrap().set_len(5000).unwrap();
    assert!(refusal("nmax=12").contains("truncated: it has 5000 of its"));
}

#[test]
fn a_damaged_checkpoint_is_refused_or_unchanged_in_its_values() {
    let folder = tempfile::tempdir().unwrap();
    let state = Tiny::new(folder.path(), &[]).go().unwrap();
    let (whole, expected) = (std::fs::read(&state).unwrap(), contents(&state));
    let tiny = Tiny::new(folder.path(), &["runtype=1", &from(&state)]);
    let config = ProptestConfig { cases: 500, ..seeded() };
    proptest!(config, |(edits in prop::collection::vec(any::<(usize, u8)>(), 1..3), cut: Option<usize>)| {
        let mut bytes = whole.clone();
        for (place, byte) in edits {
            bytes[place % whole.len()] = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut % (4 * whole.len())));
        std::fs::remove_file(&state).and_then(|()| std::fs::write(&state, bytes)).unwrap();
        match tiny.checkpoint() {
            Ok(_) => prop_assert_eq!(&contents(&state), &expected),
            Err(error) => prop_assert_eq!(error.exit_status(), 2),
        }
    });
}

#[test]
fn latest_passes_over_a_damaged_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let tiny = Tiny::new(folder.path(), &["runtype=1", "restartfile=latest"]);
    assert!(tiny.refusal().contains("no whole checkpoint"));
    let state = Tiny::new(folder.path(), &[]).go().unwrap();
    let latest_step = || tiny.checkpoint().unwrap().unwrap().step();
    assert_eq!(latest_step(), 12);
    std::fs::write(state, "half").unwrap();
    assert_eq!(latest_step(), 10);
    let tenth = folder.path().join("restart/R000000010.h5");
    open_to_edit(&tenth).dataset("T").unwrap().write_slice(&[0.0], (1, 7..8)).unwrap();
    assert_eq!(tiny.start().unwrap().0.step, 5);
}

#[test]
fn a_mean_is_the_mean_of_its_steps() {
    let folder = tempfile::tempdir().unwrap();
    Tiny::new(folder.path(), &["output_mean=.true.", "output_frequency=4", "output_grid=native"])
        .go()
        .unwrap();
    let path = folder.path().join(HISTORY);
    assert_eq!(values(&path, "step"), [4.0, 8.0, 12.0]);
    assert_eq!(values(&path, "time_bnds")[2..4], [4.0 / 144.0, 8.0 / 144.0]);
    let means = values(&path, "ps");
    Tiny::new(folder.path(), &["output_frequency=1", "output_grid=native"]).go().unwrap();
    let instants = values(&path, "ps");
    let mean = |index: usize| {
        (1..=4).map(|step| instants[(index / 56 * 4 + step) * 56 + index % 56]).sum::<f64>() / 4.0
    };
    assert_eq!(means, Vec::from_iter((0..3 * 56).map(mean)));
}

#[test]
fn a_continued_run_cuts_its_history_back_and_ends_alike() {
    let pressure_means =
        ["output_mean=.true.", "output_vertical=pressure", "output_levels1=950,500", "output_compression=1"];
    for keys in [&[][..], &pressure_means] {
        let folder = tempfile::tempdir().unwrap();
        let history = folder.path().join(HISTORY);
        let state = Tiny::new(folder.path(), keys).go().unwrap();
        let bytes = || [&state, &history].map(|path| std::fs::read(path).unwrap());
        let straight = bytes();
        let checkpoint = from(&folder.path().join("restart/R000000005.h5"));
        Tiny::new(folder.path(), &[keys, &["runtype=1", &checkpoint, "nmax=7"]].concat()).go().unwrap();
        assert_eq!(values(&history, "step").last(), Some(&6.0));
        Tiny::new(folder.path(), &[keys, &["runtype=1", "restartfile=latest"]].concat()).go().unwrap();
        assert!(bytes() == straight);
    }
}

#[test]
fn a_history_that_is_cut_back_forgets_the_settings_of_the_records_it_drops() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join(HISTORY);
    let go_on = |checkpoint: &str, keys: &[&str]| {
        let from = from(&folder.path().join(checkpoint));
        Tiny::new(folder.path(), &[&["runtype=1", "nmax=14", &from], keys].concat()).go().unwrap();
        let names = File::open(&history).unwrap().attributes.0.clone().into_iter().map(|(name, _)| name);
        names.filter(|name| name.starts_with("settings_")).collect::<Vec<_>>()
    };
    Tiny::new(folder.path(), &[]).go().unwrap();
    assert_eq!(go_on("state.h5", &["u_perturb=2"]), ["settings_after_step_000000012"]);
    assert_eq!(go_on("restart/R000000005.h5", &["u_perturb=2"]), ["settings_after_step_000000005"]);
    assert_eq!(values(&history, "step"), [0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0]);
}

/// The first release left such a file when it went back to an earlier checkpoint with changed settings.
#[test]
fn a_history_that_has_the_checkpoints_settings_only_at_a_later_step_is_continued() {
    let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let history = folder.path().join(HISTORY);
    Tiny::new(folder.path(), &[]).go().unwrap();
    Tiny::new(folder.path(), &["runtype=1", "restartfile=latest", "nmax=14", "u_perturb=2"]).go().unwrap();
    let checkpoint = from(&Tiny::new(elsewhere.path(), &["nmax=8", "u_perturb=2"]).go().unwrap());
    for key in ["u_perturb=3", "u_perturb=4"] {
        Tiny::new(folder.path(), &["runtype=1", &checkpoint, "nmax=10", key]).go().unwrap();
        let names = File::open(&history).unwrap().attributes.0.clone().into_iter().map(|(name, _)| name);
        let mut changes: Vec<_> = names.filter(|name| name.starts_with("settings_")).collect();
        changes.sort();
        assert_eq!(changes, ["settings_after_step_000000007", "settings_after_step_000000008"]);
        assert_eq!(values(&history, "step"), [0.0, 2.0, 4.0, 6.0, 8.0, 10.0]);
    }
}

#[test]
fn a_history_that_has_been_moved_away_does_not_cost_the_state() {
    let folder = tempfile::tempdir().unwrap();
    let tiny = Tiny::new(folder.path(), &[]);
    let (mut simulation, _) = tiny.start().unwrap();
    let (console, stop) = (&mut Console::writing_to(None), &StopRequest::default());
    let mut output = simulation.start_output(None, console).unwrap();
    let mut time_loop = TimeLoop::new(&mut simulation, &mut output, console, stop);
    time_loop.flush().unwrap();
    std::fs::remove_file(folder.path().join(HISTORY)).unwrap();
    time_loop.cycle(Due { checkpoint: true, ..Due::default() }).and_then(|()| time_loop.flush()).unwrap();
    assert!(folder.path().join("restart/R000000001.h5").exists());
}

#[test]
fn every_damaged_history_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join(HISTORY);
    Tiny::new(folder.path(), &[]).go().unwrap();
    for remains in ["first", "second"] {
        std::fs::write(&history, remains).unwrap();
        Tiny::new(folder.path(), &["runtype=1", "restartfile=latest"]).go().unwrap();
    }
    let kept = |suffix| std::fs::read_to_string(disk::with_suffix(&history, suffix)).unwrap();
    assert_eq!([".damaged", ".damaged2"].map(kept), ["first", "second"]);
}

#[test]
fn a_failed_run_keeps_the_result_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let (history, previous) = (folder.path().join(HISTORY), folder.path().join("jw_baroclinic1.nc.previous"));
    let tiny = Tiny::new(folder.path(), &[]);
    let state = tiny.go().unwrap();
    let before = [&state, &history].map(|path| std::fs::read(path).unwrap());
    for _ in 0..2 {
        assert_eq!(Tiny::new(folder.path(), &["tstep=1e6"]).go().unwrap_err().exit_status(), 3);
    }
    assert!([&state, &previous].map(|path| std::fs::read(path).unwrap()) == before);
    Tiny::new(folder.path(), &["runtype=1", "restartfile=latest", "nmax=14"]).go().unwrap();
    assert_eq!(values(&history, "step"), [0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0]);
    assert!(!previous.exists());
    assert_eq!(values(&folder.path().join(SERIES_NAME), "step"), [0.0, 3.0, 6.0, 9.0, 12.0]);
}

#[test]
fn topography_comes_from_a_native_file_of_the_same_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let tiny = Tiny::new(folder.path(), &["output_grid=native"]);
    let path = tiny.go().unwrap().with_file_name(HISTORY);
    assert_eq!(read_topography(&tiny.run(), &path).unwrap(), values(&path, "geos"));
    let refusal =
        |key, path| read_topography(&Tiny::new(folder.path(), &[key]).run(), path).unwrap_err().to_string();
    assert!(refusal("ne=2", &path).contains("218 native columns"));
    assert!(refusal("cubed_sphere_map=0", &path).contains("another mesh"));
    Tiny::new(folder.path(), &["output_grid=native", "output_varnames1=ps"]).go().unwrap();
    assert!(refusal("ne=1", &path).contains("neither `PHIS` nor `geos`"));
}

#[test]
fn topography_is_read_as_its_attributes_say() {
    let folder = tempfile::tempdir().unwrap();
    let tiny = Tiny::new(folder.path(), &["output_grid=native"]);
    let history = tiny.go().unwrap().with_file_name(HISTORY);
    let [lon, lat] = ["lon", "lat"].map(|name| values(&history, name));
    let axis = Dimension::fixed("ncol_d", lon.len());
    let stored = Vec::from_iter((0..lon.len()).map(|column| column as f64));
    let ground = |name| Variable::new(name, &[&axis]);
    let read = |ground: Variable, units: &str, east: &dyn Fn(f64) -> f64, north: &dyn Fn(f64) -> f64| {
        let angle = |name| Variable::new(name, &[&axis]).with("units", units);
        let variables = [
            (ground, stored.clone()),
            (angle("lon_d"), lon.iter().copied().map(east).collect()),
            (angle("lat_d"), lat.iter().copied().map(north).collect()),
        ];
        let path = folder.path().join("ground.nc");
        write_file(&path, &variables);
        read_topography(&tiny.run(), &path).map_err(|error| error.to_string())
    };
    let in_place = |ground| read(ground, "degrees", &|lon| lon, &|lat| lat);
    let scaled =
        |factor: f64, offset: f64| Ok(Vec::from_iter(stored.iter().map(|value| value * factor + offset)));

    assert_eq!(in_place(ground("PHIS_gll").with("units", "m2/s2")), scaled(1.0, 0.0));
    assert_eq!(in_place(ground("PHIS").with("scale_factor", 0.5).with("add_offset", 7.0)), scaled(0.5, 7.0));
    assert_eq!(in_place(ground("PHIS").with("units", "gpm")), scaled(9.80616, 0.0));
    assert_eq!(in_place(ground("orog").with("standard_name", "surface_altitude")), scaled(9.80616, 0.0));
    assert!(in_place(ground("PHIS").with("units", "K")).unwrap_err().contains("is in `K`"));
    let holed = ground("PHIS").with("_FillValue", 9.0).with("missing_value", 4.0);
    assert!(in_place(holed).unwrap_err().contains("in 2 of 56 columns; the first is column 5"));
    assert_eq!(read(ground("PHIS_d"), "radians", &f64::to_radians, &f64::to_radians), scaled(1.0, 0.0));
    let turned = read(ground("PHIS_d"), "degrees", &|lon| lon + 45.0, &|lat| lat);
    assert!(turned.unwrap_err().contains("another mesh"));
}
