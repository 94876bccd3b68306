//! One short run of the config, in some layout, through the same time loop as `isobar run`.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::backend::{Device, Execution, Hardware, Launch, Watcher};
use crate::diagnostics::DiagnosticsSettings;
use crate::dynamics::{Duration, Moment};
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::mesh::{Assignment, GlobalMesh};
use crate::parallel::{Communicator, Disturbance};
use crate::regrid::{Grid, Interpolation, Latitudes, VerticalAxis};
use crate::simulation::{
    self, Console, Extras, FreeMemory, MemoryNeed, Model, Report, Settings, Simulation, StopRequest,
};
use crate::storage::{Restart, RestartFile, Schedule, Start, Stream, WriterChoice, numbered_name};

#[derive(Clone)]
pub struct Trial {
    /// It runs on the job's first ranks.
    pub ranks: usize,
    pub assignment: Assignment,
    pub execution: Execution,
    pub cycles: u64,
    pub twist: Twist,
}

/// What a trial does that its layout does not say.
#[derive(Clone, Copy, PartialEq)]
pub enum Twist {
    None,
    SmallestTeams,
    LargestTeams,
    Disorder,
    Poison,
    Diagnostics,
    /// A parcel changes rank as soon as it leaves the rank's own elements.
    NoSafeZone,
    /// So many ranks write the files.
    Writers(usize),
    /// Continues from the first cycle's checkpoint, on so many ranks.
    Restart(usize),
    /// Damages the next message that the root gets after so many launches of the second cycle.
    Fault(usize),
    /// Follows the tracers' mass through one more cycle, after all files are written.
    TracerBudget,
}

impl Trial {
    pub fn baseline(settings: &Settings, cycles: u64, ranks: usize) -> Self {
        let execution = Execution { profile: false, ..settings.execution.clone() };
        Self { ranks, assignment: Assignment::Configured, execution, cycles, twist: Twist::None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub hardware: String,
    pub on_gpu: bool,
    pub device_buffers: bool,
    pub steps: u64,
    /// Element points times levels.
    pub points: f64,
    pub state_hash: String,
    /// The final extrema and budgets, to the last bit.
    pub diagnostics: String,
    pub mass_drift: f64,
    /// Empty without [`Twist::TracerBudget`].
    pub tracer_drifts: Vec<f64>,
    pub fault: Option<Fault>,
}

/// Where an injected fault struck.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// From 1.
    pub step: u64,
    pub stage: String,
    /// Since the first cycle, counting the start of each further step as one.
    pub launches: usize,
}

/// Makes the watcher of each simulation of a trial.
pub type Watch<'a> = Option<&'a dyn Fn(&Simulation) -> Watcher>;

/// Runs trials. Its methods are collective over the whole job.
pub struct Stand<'a> {
    pub settings: Settings,
    pub world: &'a Communicator,
}

impl<'a> Stand<'a> {
    /// A config with no remapped history gets a stream of it, and so does one with no mean on pressure levels.
    pub fn new(mut settings: Settings, world: &'a Communicator) -> Self {
        let streams = &mut settings.history.streams;
        let remapped = |streams: &[Stream]| Stream {
            number: streams.last().map_or(1, |last| last.number + 1),
            file_name: "remapped.nc".into(),
            schedule: Schedule { every: None, start: Duration::Steps(0), end: None },
            variables: vec![Variable::Ps, Variable::T, Variable::Zeta],
            grid: Grid::LatLon { size: None, latitudes: Latitudes::CellCentres, first_longitude: 0.0 },
            interpolation: Interpolation::Spectral,
            vertical: VerticalAxis::Model,
            is_zonal: false,
            extrapolates: false,
            time_mean: false,
            float32: false,
            compression: 0,
        };
        if streams.iter().all(|stream| stream.grid == Grid::Native || stream.is_of_parcels()) {
            streams.push(remapped(streams));
        }
        if !streams.iter().any(|stream| stream.time_mean && stream.vertical != VerticalAxis::Model) {
            streams.push(Stream {
                file_name: "means.nc".into(),
                variables: vec![Variable::U, Variable::Geo],
                vertical: VerticalAxis::Pressure(vec![1e5, 5e4]),
                time_mean: true,
                ..remapped(streams)
            });
        }
        Self { settings, world }
    }

    /// The files that each trial writes.
    pub fn files(&self) -> Vec<&str> {
        let history = self.settings.history.streams.iter().map(|stream| stream.file_name.as_str());
        ["state.h5"].into_iter().chain(history).collect()
    }

    /// Why a trial would not fit in memory, if it would not.
    pub fn fits(&self, trial: &Trial) -> Result<(), String> {
        let settings = Settings { execution: trial.execution.clone(), ..self.settings.clone() };
        let fewest =
            if let Twist::Restart(ranks) = trial.twist { ranks.min(trial.ranks) } else { trial.ranks };
        let fits = self.on_first(fewest, |ranks| {
            let size = GlobalMesh::load(&settings.mesh, settings.planet.radius, ranks)?.size();
            let hardware = Hardware::select(&settings.execution, settings.precision, ranks)?;
            let need = MemoryNeed::estimate(
                &Model::estimate(&settings, size, ranks.size(), hardware.threads()),
                hardware.threads(),
            );
            FreeMemory::measure(&hardware, settings.writers, ranks).holds("the run", need)
        });
        fits.map_err(|why| why.to_string())
    }

    /// Runs a trial, whose files replace all that is in `folder`.
    pub fn run(&self, trial: &Trial, folder: &Path, watch: Watch) -> Result<Outcome> {
        self.world.on_root(|| {
            if folder.exists() { std::fs::remove_dir_all(folder).map_err(Error::run) } else { Ok(()) }
        })?;
        let leg = |trial: &Trial, settings, watch| {
            self.on_first(trial.ranks, |ranks| run_leg(settings, trial, ranks, watch))
        };
        let mut first = self.shortened(trial, trial.cycles, Start::New, folder);
        let Twist::Restart(ranks) = trial.twist else { return leg(trial, first, watch) };

        // Where there is room before the last record, the model goes on for a cycle while its checkpoint is written.
        let cycle = self.settings.time.steps_per_cycle();
        first.time.length = Duration::Steps(cycle * if trial.cycles > 2 { 2 } else { 1 });
        first.restart.every = Some(Duration::Steps(cycle));
        let up_to_the_checkpoint = watch.map(|watch| {
            move |simulation: &Simulation| -> Watcher {
                let mut watcher = watch(simulation);
                Box::new(move |device, steps, launch| {
                    if steps < cycle {
                        watcher(device, steps, launch)
                    }
                })
            }
        });
        leg(trial, first, up_to_the_checkpoint.as_ref().map(|watch| watch as _))?;
        let continued = Trial { ranks, assignment: Assignment::Internal, ..trial.clone() };
        let start = Start::Continue(RestartFile::Named(folder.join("restart").join(numbered_name(cycle))));
        leg(&continued, self.shortened(&continued, trial.cycles, start, folder), watch)
    }

    /// The config, cut to `cycles`. Each stream has a record at the start and at the trial's end.
    fn shortened(&self, trial: &Trial, cycles: u64, start: Start, folder: &Path) -> Settings {
        let mut settings = self.settings.clone();
        let steps = |cycles: u64| Duration::Steps(cycles * self.settings.time.steps_per_cycle());
        settings.time.length = steps(cycles);
        for stream in &mut settings.history.streams {
            stream.schedule = Schedule { every: Some(steps(trial.cycles)), start: steps(0), end: None };
        }
        if let Some(parcels) = settings.parcels.as_mut().filter(|_| trial.twist == Twist::NoSafeZone) {
            (parcels.safe_zone, parcels.buffer) = (0, parcels.halo);
        }
        Settings {
            execution: trial.execution.clone(),
            diagnostics: DiagnosticsSettings { enabled: trial.twist == Twist::Diagnostics, every: 1 },
            restart: Restart { start, every: None, dir: folder.join("restart"), ..settings.restart },
            writers: match trial.twist {
                Twist::Writers(count) => WriterChoice { count: Some(count), stride: None },
                _ => settings.writers,
            },
            output_dir: folder.into(),
            ..settings
        }
    }

    /// Gives the whole job the outcome of work on its first ranks.
    fn on_first<T: Serialize + serde::de::DeserializeOwned>(
        &self,
        count: usize,
        work: impl FnOnce(&Communicator) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.world.first_ranks(count).map(|ranks| work(&ranks));
        self.world.rest();
        self.world.share(0, outcome.as_ref())
    }
}

fn run_leg(settings: Settings, trial: &Trial, ranks: &Communicator, watch: Watch) -> Result<Outcome> {
    let first_cycle = settings.time.steps_per_cycle();
    let (mut simulation, restored) = Simulation::start(settings, trial.assignment, ranks, |_| ())?;
    let mut watcher = watch.map(|watch| watch(&simulation));
    let (device, fault) = (&mut simulation.device, Rc::new(RefCell::new(None)));
    match trial.twist {
        Twist::SmallestTeams | Twist::LargestTeams => {
            for team in device.teams().to_vec() {
                let size = if trial.twist == Twist::SmallestTeams {
                    team.sizes().next()
                } else {
                    team.sizes().last()
                };
                device.set_team(team.kernel, size.unwrap_or(team.size)).expect("the size is legal");
            }
        }
        Twist::Disorder => *device.disturbance() = Some(Disturbance::Disorder(ranks.rank() as u64)),
        Twist::Poison => device.poison_buffers(),
        Twist::Fault(launches) if ranks.is_root() => {
            watcher = Some(saboteur(first_cycle, launches, fault.clone(), watcher))
        }
        _ => {}
    }
    if let Some(watcher) = watcher {
        device.watch(watcher);
    }
    let (console, stop) = (&mut Console::writing_to(None), &StopRequest::default());
    let report = simulation::run(&mut simulation, restored, console, stop, Instant::now())?;
    let mut outcome = outcome(&mut simulation, report, fault.take());
    if trial.twist == Twist::TracerBudget && simulation.settings.tracers.count > 0 {
        outcome.tracer_drifts = drifts_in_a_cycle(&mut simulation);
    }
    Ok(outcome)
}

/// Of each tracer. From the cycle's forcing on, since chemistry may change a tracer's mass; and less what the transport says that it has lost.
fn drifts_in_a_cycle(simulation: &mut Simulation) -> Vec<f64> {
    let kept =
        |Simulation { model, device, settings, .. }: &mut Simulation| match &model.cycle.semi_lagrangian {
            Some(transport) => transport.fixer.closed_tally(device).mass_kept(),
            None => vec![1.0; settings.tracers.count],
        };
    let kept_before = kept(simulation);
    simulation.advance(Extras { omega: false, budget: true });
    let (kept, (_, budget)) = (kept(simulation), simulation.diagnose());
    let [before, after] = [Moment::Forced, Moment::End].map(|moment| &budget.at(moment).tracers);
    let drift = |tracer: usize| {
        let (expected, now) = (before[tracer][0] * (kept[tracer] / kept_before[tracer]), after[tracer][0]);
        if now == expected { 0.0 } else { (now - expected) / expected }
    };
    (0..before.len()).map(drift).collect()
}

/// Sets off a fault after so many steps and further launches, and notes the stage in which it strikes.
fn saboteur(
    after_steps: u64,
    after_launches: usize,
    struck: Rc<RefCell<Option<Fault>>>,
    mut next: Option<Watcher>,
) -> Watcher {
    let mut seen = 0;
    Box::new(move |device: &mut Device, steps, launch: Option<Launch>| {
        if steps >= after_steps {
            if seen == after_launches {
                *device.disturbance() = Some(Disturbance::Fault);
            } else if let Some(launch) =
                launch.filter(|_| seen > after_launches && device.disturbance().is_none())
            {
                let (stage, launches) = (device.identify(launch).1.into(), seen);
                struck.borrow_mut().get_or_insert(Fault { step: steps + 1, stage, launches });
            }
            seen += 1;
        }
        if let Some(next) = &mut next {
            next(device, steps, launch);
        }
    })
}

fn outcome(simulation: &mut Simulation, report: Report, fault: Option<Fault>) -> Outcome {
    let ((extrema, _), budget) = (simulation.diagnose(), simulation.budget());
    let baseline = &simulation.baseline;
    Outcome {
        hardware: report.hardware,
        on_gpu: simulation.device.is_gpu(),
        device_buffers: report.gpu_aware_mpi,
        steps: report.steps,
        points: simulation.points(),
        state_hash: report.state_hash,
        diagnostics: format!("{extrema:?} {budget:?} {baseline:?} {:?}", report.wind_error_l2),
        mass_drift: report.mass_drift,
        tracer_drifts: Vec::new(),
        fault,
    }
}
