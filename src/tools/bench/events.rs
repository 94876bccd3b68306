//! What diagnostics, history and checkpoints add to a step. Each kind of event goes through the run's own time
//! loop a few times, and is weighed by how often the config asks for it.

use std::time::Instant;

use serde::Serialize;

use super::kernels::{KernelTable, median};
use crate::backend::Account;
use crate::error::{Error, Result};
use crate::parallel::share_of_cores;
use crate::simulation::{Console, Due, Simulation, StopRequest, TimeLoop};
use crate::storage::StreamsDue;

const REPEATS: usize = 3;
/// Events that every cycle has are timed in runs of cycles that take about this long, or of so many.
const RUN_SECONDS: f64 = 0.05;
const LONGEST_RUN: usize = 16;

#[derive(Clone, Debug, Serialize)]
pub struct EventCost {
    pub name: String,
    /// How many fall on a step, on average over the run.
    pub per_step: f64,
    /// What one adds to its cycle, and what its writing takes beside the model.
    pub seconds: f64,
    pub writing_seconds: f64,
    /// Those that share a writing thread have the same one.
    #[serde(skip)]
    writer: usize,
}

struct Event {
    name: String,
    per_step: f64,
    due: Due,
    /// What is due without it.
    without: Due,
}

/// The events of the configured run.
fn events(simulation: &Simulation) -> Vec<Event> {
    let (clock, recorder) = (simulation.model.clock(), &simulation.model.recorder);
    let cycles = clock.total_steps.div_ceil(clock.steps_per_cycle()).max(1);
    let mut events = Vec::new();
    let mut add =
        |name: &str, due, without| events.push(Event { name: name.into(), per_step: 0.0, due, without });
    let of_streams = |samples, records| Due { history: StreamsDue { samples, records }, ..Due::default() };
    add("diagnostics", Due { diagnostics: true, ..Due::default() }, Due::default());
    for group in &recorder.groups {
        let bits = group.streams.iter().map(|index| 1 << index).sum();
        let number = |index: &usize| recorder.streams[*index].stream.number.to_string();
        let numbers = Vec::from_iter(group.streams.iter().map(number)).join(", ");
        let first = &recorder.streams[group.streams[0]].stream;
        if !first.time_mean {
            let name = if first.is_of_parcels() { "parcels".into() } else { format!("stream {numbers}") };
            add(&format!("record of {name}"), of_streams(bits, bits), Due::default());
            continue;
        }
        add(&format!("sample of stream {numbers}"), of_streams(bits, 0), Due::default());
        for index in &group.streams {
            add(
                &format!("record of stream {}", number(index)),
                of_streams(bits, 1 << index),
                of_streams(bits, 0),
            );
        }
    }
    add("checkpoint", Due { checkpoint: true, ..Due::default() }, Due::default());

    // Schedules repeat, so a longer run adds nothing to the count.
    let steps = (1..=cycles.min(1 << 22)).map(|cycle| cycle * clock.steps_per_cycle());
    let per_step = 1.0 / steps.clone().next_back().unwrap_or(1) as f64;
    for due in steps.map(|step| Due::at(step, simulation, false)) {
        events
            .iter_mut()
            .filter(|event| due.includes(event.due))
            .for_each(|event| event.per_step += per_step);
    }
    events.retain(|event| event.per_step > 0.0);
    events
}

/// Of a cycle that ends with something due, on the slowest rank.
struct Timed {
    seconds: f64,
    writing_seconds: f64,
    kernels: KernelTable,
}

fn time(time_loop: &mut TimeLoop, due: Due, is_constant: bool, cycle_seconds: f64) -> Result<Timed> {
    // A record or a checkpoint is timed alone, since the next would wait for its writing.
    let writes = due.checkpoint || due.history.records != 0;
    let cycles = if writes || !is_constant {
        1
    } else {
        ((RUN_SECONDS / cycle_seconds) as usize).clamp(1, LONGEST_RUN)
    };
    let (ranks, mut times, mut timings) = (time_loop.simulation.ranks.clone(), [vec![], vec![]], Vec::new());
    for with_stamps in [[false; REPEATS].as_slice(), &[true]].concat() {
        // What one cycle leaves for the next is as in a run that has the event now and then, or always.
        let before = if is_constant && !writes { due } else { Due::default() };
        time_loop.cycle(before)?;
        // A chore is not the event's cost.
        if time_loop.simulation.chores_due().next().is_some() {
            time_loop.cycle(before)?;
        }
        time_loop.simulation.device.run(time_loop.simulation.model.core.diagnose);
        time_loop.conclude()?;
        time_loop.simulation.device.take_accounts();
        if with_stamps {
            time_loop.simulation.device.begin_timing();
        }
        let start = Instant::now();
        (0..if with_stamps { 1 } else { cycles }).try_for_each(|_| time_loop.cycle(due))?;
        // The next cycle would start with this, and finds it done if an event has needed it.
        time_loop.simulation.device.run(time_loop.simulation.model.core.diagnose);
        time_loop.conclude()?;
        time_loop.simulation.device.take_accounts();
        let (held, concluded) = (start.elapsed().as_secs_f64(), Instant::now());
        time_loop.flush()?;
        // What the device does for a record while that is written, it does between later cycles in a run.
        let later = time_loop.simulation.device.take_accounts()[Account::History as usize];
        if with_stamps {
            timings.push(time_loop.simulation.device.end_timing());
        } else {
            times[0].push((held + later) / cycles as f64);
            times[1].push(concluded.elapsed().as_secs_f64() / cycles as f64);
        }
    }
    let [seconds, writing_seconds] =
        times.map(|times| ranks.all_gather(&[median(times)]).into_iter().fold(0.0, f64::max));
    Ok(Timed { seconds, writing_seconds, kernels: KernelTable::of_cycle(&timings) })
}

/// Times the events in a temporary folder, and adds their launches to the table of a cycle. Collective.
pub fn measure(
    simulation: &mut Simulation,
    step_seconds: f64,
    kernels: &mut KernelTable,
) -> Result<Vec<EventCost>> {
    let (events, steps) = (events(simulation), simulation.model.clock().steps_per_cycle() as f64);
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let made = || {
        tempfile::TempDir::with_prefix("isobar-bench-")
            .map_err(|why| Error::run(format!("cannot make a temporary folder: {why}")))
    };
    let folder = simulation.ranks.kept_on_root(made)?;
    let path: std::path::PathBuf =
        simulation.ranks.share(0, folder.as_ref().map(|folder| folder.path().to_owned()).as_ref());
    (simulation.settings.output_dir, simulation.settings.restart.dir) = (path.clone(), path);

    let (console, stop) = (&mut Console::writing_to(None), &StopRequest::default());
    let output = &mut simulation.start_output(None, console)?;
    let time_loop = &mut TimeLoop::new(simulation, output, console, stop);
    time_loop.flush()?;
    let mut known: Vec<(Due, Timed)> = Vec::new();
    let mut costs = Vec::new();
    for Event { name, per_step, due, without } in events {
        for due in [without, due] {
            if known.iter().all(|(other, _)| *other != due) {
                known.push((due, time(time_loop, due, per_step * steps > 0.5, steps * step_seconds)?));
            }
        }
        let [without, with] = [without, due]
            .map(|due| &known.iter().find(|(other, _)| *other == due).expect("it has been timed").1);
        kernels.add_surplus(&with.kernels, &without.kernels, per_step * steps);
        let writing_seconds =
            if due.checkpoint || due.history.records != 0 { with.writing_seconds } else { 0.0 };
        costs.push(EventCost {
            name,
            per_step,
            seconds: (with.seconds - without.seconds).max(0.0),
            writing_seconds,
            writer: due.checkpoint.into(),
        });
    }
    Ok(costs)
}

/// The step of a run: the model's with what the events add, or a writer's if that cannot keep up. Writing
/// that has no core of its own adds to the step. Collective.
pub fn run_seconds_per_step(simulation: &Simulation, step_seconds: f64, events: &[EventCost]) -> f64 {
    let total = |seconds: &dyn Fn(&EventCost) -> f64| {
        events.iter().map(|event| event.per_step * seconds(event)).sum::<f64>()
    };
    let model = step_seconds + total(&|event| event.seconds);
    let writers =
        [0, 1].map(|writer| total(&|event| if event.writer == writer { event.writing_seconds } else { 0.0 }));
    let has_spare_core = share_of_cores(&simulation.ranks.same_machine()) > simulation.device.host_threads();
    let own = if has_spare_core {
        writers.into_iter().fold(model, f64::max)
    } else {
        model + writers.iter().sum::<f64>()
    };
    simulation.ranks.share(0, Some(&own))
}
