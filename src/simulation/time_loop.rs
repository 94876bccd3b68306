//! A whole run: the cycles, what falls due after each, and the files at the end.

use std::time::Instant;

use super::blow_up::Trouble;
use super::{Console, Extras, Report, Simulation, StopRequest, checkpoint};
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::parallel::{Ballot, Profile, Timeline};
use crate::storage::{Checkpoint, Output, write_json, write_whole};

/// The votes by which ranks agree to stop.
const FAILED: u32 = 1;
const ASKED_TO_STOP: u32 = 2;

/// Collective. `restored` is the checkpoint that it started from, and `started` is when set-up began.
pub fn run(
    simulation: &mut Simulation,
    restored: Option<Checkpoint>,
    console: &mut Console,
    stop: &StopRequest,
    started: Instant,
) -> Result<Report> {
    let ranks = simulation.ranks.clone();
    console.confirm(&ranks)?;
    let mut output = Output::start(&simulation.for_files().0, restored.as_ref())?;
    if let Some(restored) = restored {
        console.say(format_args!("Starting from {}", restored.path().display()));
    }
    let (summary, _) = simulation.diagnose();
    console.say(format_args!("\n{}", simulation.state_table(&summary)));
    record_history(simulation, &mut output)?;

    ranks.barrier();
    if simulation.settings.execution.profile {
        simulation.device.begin_profile();
    }
    let (first_step, startup_seconds, loop_start) =
        (simulation.step, started.elapsed().as_secs_f64(), Instant::now());
    let outcome = advance_to_the_end(simulation, &mut output, console, stop);
    console.end_progress();
    let flushed = output.flush(&simulation.for_files().0);
    let loop_seconds = loop_start.elapsed().as_secs_f64();
    let profile = ranks.end_profile();
    outcome.and(flushed)?;
    // The last cycle's diagnostics and history came after its vote.
    simulation.check_health()?;
    console.confirm(&ranks)?;

    let path = checkpoint::save(simulation, &mut output, true)?;
    let report = Report::new(simulation, simulation.step - first_step, startup_seconds, loop_seconds);
    let reported = write_reports(simulation, &report, profile, console).and_then(|()| {
        console.say(format_args!("\n{report}"));
        output.history_paths().for_each(|history| console.say(format_args!("Wrote {}", history.display())));
        console.say(format_args!("Wrote {} and report.json", path.display()));
        console.confirm(&ranks).map(|()| report)
    });
    reported.map_err(|why| Error::run(format!("{why}; the run had ended, and {} is whole", path.display())))
}

fn write_reports(
    simulation: &mut Simulation,
    report: &Report,
    profile: Option<(Option<Profile>, Timeline)>,
    console: &mut Console,
) -> Result<()> {
    simulation.check_health()?;
    let (ranks, folder) = (&simulation.ranks, &simulation.settings.output_dir);
    ranks.on_root(|| write_json(&folder.join("report.json"), report))?;
    let Some((profile, timeline)) = profile else { return Ok(()) };
    let timeline = timeline.gather(ranks);
    ranks.on_root(|| {
        let profile = profile.expect("the root has the profile");
        write_json(&folder.join("profile.json"), &profile)?;
        write_whole(&folder.join("timeline.json"), timeline)?;
        console.say(format_args!("\n{profile}\nWrote profile.json and timeline.json"));
        Ok(())
    })
}

/// What falls due at the end of a cycle.
struct Due {
    diagnostics: bool,
    history: Vec<Variable>,
    checkpoint: bool,
    /// The run ends here.
    end: bool,
}

impl Due {
    fn after_next_cycle(simulation: &Simulation, output: &Output, stopping: bool) -> Self {
        let (settings, clock) = (&simulation.settings, &simulation.model.clock());
        let (cycle, step) = (clock.steps_per_cycle(), simulation.step + clock.steps_per_cycle());
        // As in HOMME, the first two or three cycles are always described.
        let is_early = simulation.step <= 1 + cycle;
        let unfinished = step < clock.total_steps;
        Self {
            diagnostics: settings.diagnostics.enabled
                && (is_early || step.is_multiple_of(settings.diagnostics.every)),
            history: output.wanted(step),
            checkpoint: (stopping && unfinished)
                || settings.restart.every_steps(clock).is_some_and(|every| step.is_multiple_of(every)),
            end: stopping || !unfinished,
        }
    }

    fn needs_omega(&self) -> bool {
        self.checkpoint
            || self.end
            || self.history.iter().any(|variable| matches!(variable, Variable::Omega | Variable::W))
    }

    fn shows_the_state(&self) -> bool {
        self.diagnostics || self.checkpoint || self.end || !self.history.is_empty()
    }
}

/// Ranks vote after each cycle, and count the votes during the next, unless the state is about to
/// be shown: nothing that has blown up reaches a file. A single rank waits for nobody, so it counts
/// at once. One of several may not, even if it has seen a signal: it would stop a cycle before the rest.
fn advance_to_the_end(
    simulation: &mut Simulation,
    output: &mut Output,
    console: &mut Console,
    stop: &StopRequest,
) -> Result<()> {
    let clock = simulation.model.clock();
    let mut ballot = Ballot::new(&simulation.ranks);
    let alone = simulation.ranks.size() == 1;
    let (mut trouble, mut votes) = (None, 0);
    while simulation.step < clock.total_steps {
        console.progress(simulation.step, clock.total_steps, clock.tstep);
        let due = Due::after_next_cycle(simulation, output, votes & ASKED_TO_STOP != 0);
        simulation.advance(Extras { omega: due.needs_omega(), budget: due.diagnostics });

        let failure =
            output.failure().or_else(|| console.failure()).map(|error| Trouble::new(simulation.step, error));
        trouble = trouble.or(simulation.trouble()).or(failure);
        votes |= ballot.outcome();
        ballot.cast(
            if trouble.is_some() { FAILED } else { 0 } | if stop.is_made() { ASKED_TO_STOP } else { 0 },
        );
        if alone || due.shows_the_state() {
            votes |= ballot.outcome();
        }
        if votes & FAILED != 0 {
            return simulation.agree_on(trouble);
        }

        if due.diagnostics {
            let (summary, budget) = simulation.diagnose();
            let state = simulation.state_table(&summary);
            console.say(format_args!("\n{state}\n{}", budget.table(&simulation.baseline)));
        }
        record_history(simulation, output)?;
        if due.checkpoint {
            let path = checkpoint::save(simulation, output, false)?;
            console.say(format_args!("Wrote {}", path.display()));
        }
        if due.end {
            break;
        }
    }
    Ok(())
}

fn record_history(simulation: &mut Simulation, output: &mut Output) -> Result<()> {
    let step = simulation.step;
    let (run, model, device) = simulation.for_files();
    output.record(&run, step, &mut |variable, values| {
        model.fetch(device, variable, values);
        device.failure().map_or(Ok(()), Err)
    })
}
