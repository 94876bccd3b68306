//! What a command prints, on the root alone: text, and a progress bar on a terminal or progress lines in a log.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::diagnostics::model_time;
use crate::error::{Error, Result};
use crate::numerics::constants::DAY;
use crate::parallel::Communicator;

const BAR_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Simulated years per day of wall time.
pub fn years_per_day(tstep: f64, seconds_per_step: f64) -> f64 {
    tstep / seconds_per_step / 365.0
}

pub struct Console {
    /// `None` on a rank that prints nothing.
    text: Option<Box<dyn Write>>,
    bar: Option<ProgressBar>,
    /// When progress was last shown, and at which step.
    shown: Option<(Instant, u64)>,
    failure: Option<Error>,
}

impl Console {
    pub fn standard_output(is_root: bool) -> Self {
        // Open MPI makes a rank's standard output a terminal even in a batch job, but never its standard error.
        let on_terminal = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        let bar = (is_root && on_terminal).then(|| {
            let style = ProgressStyle::with_template("{bar:30} step {pos}/{len}, {msg}, {eta} left");
            ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout())
                .with_style(style.expect("a valid template"))
        });
        Self { bar, ..Self::writing_to(is_root.then(|| Box::new(std::io::stdout()) as _)) }
    }

    pub fn writing_to(text: Option<Box<dyn Write>>) -> Self {
        Self { text, bar: None, shown: None, failure: None }
    }

    pub fn say(&mut self, text: impl std::fmt::Display) {
        let Some(out) = &mut self.text else { return };
        // Standard output would pass each line on by itself.
        let text = format!("{text}\n");
        let mut write = || out.write_all(text.as_bytes()).and_then(|()| out.flush());
        let written = match &self.bar {
            Some(bar) if bar.length().is_some() => bar.suspend(write),
            _ => write(),
        };
        if let Err(why) = written {
            self.failure = Some(Error::run(format!("cannot write to standard output: {why}")));
            self.text = None;
        }
    }

    /// For someone who watches: a log has no use for it.
    pub fn say_on_terminal(&mut self, text: impl std::fmt::Display) {
        if self.bar.is_some() {
            self.say(text);
        }
    }

    pub fn say_json(&mut self, data: &impl serde::Serialize) {
        self.say(serde_json::to_string_pretty(data).expect("plain data serialises"));
    }

    /// Fails on every rank if printing has failed on any. Collective.
    pub fn confirm(&self, ranks: &Communicator) -> Result<()> {
        ranks.agree(self.failure().map_or(Ok(()), Err))
    }

    /// Why printing has failed, if it has.
    pub fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }

    /// Shows the progress if it is time to.
    pub(super) fn progress(&mut self, step: u64, total: u64, tstep: f64) {
        let (then, step_then) = *self.shown.get_or_insert_with(|| (Instant::now(), step));
        if self.text.is_none()
            || then.elapsed() < if self.bar.is_some() { BAR_INTERVAL } else { LOG_INTERVAL }
        {
            return;
        }
        let seconds_per_step = then.elapsed().as_secs_f64() / (step - step_then) as f64;
        let time = step as f64 * tstep;
        let message = format!(
            "day {:.2}, {:.3} simulated years a day",
            time / DAY,
            years_per_day(tstep, seconds_per_step)
        );
        self.shown = Some((Instant::now(), step));
        match &self.bar {
            Some(bar) => {
                bar.set_length(total);
                bar.set_position(step);
                bar.set_message(message);
            }
            None => {
                let left = model_time((total.saturating_sub(step) as f64 * seconds_per_step).round());
                self.say(format_args!("Progress: step {step}/{total}, {message}, {left} left"));
            }
        }
    }

    pub(super) fn end_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}
