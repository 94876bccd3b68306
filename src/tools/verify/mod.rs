//! Proof that a config's bits do not depend on its layout: a short baseline, then one change at a time.

mod checks;
mod locate;
mod options;
mod release;
mod report;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::backend::DeviceChoice;
use crate::config::counted;
use crate::error::{Error, Result};
use crate::kernel::Precision;
use crate::parallel::{self, Communicator};
use crate::simulation::{Console, Settings};
use crate::tools::compare::{self, Verdict};
use checks::Check;
pub use options::{Options, Topic};
use release::{PINNED_RUNS, PinnedRun};
use report::Status;
pub use report::{Finding, Verification};
use trial::{Outcome, Stand, Trial, Twist};

/// Runs the checks with their files in `scratch`, and prints each finding as it comes. Collective.
pub fn verify(
    settings: Settings,
    options: &Options,
    scratch: &Path,
    world: &Communicator,
    console: &mut Console,
) -> Result<Verification> {
    if options.inject_fault && world.size() == 1 {
        return Err(Error::input(format!(
            "--inject-fault needs a message to damage, but {}",
            options.why_alone
        )));
    }
    let (baseline, precision) =
        (Trial::baseline(&settings, options.cycles, world.size()), settings.precision);
    let mut verifier =
        Verifier { stand: Stand::new(settings, world), baseline, scratch, references: BTreeMap::new() };
    let outcome = verifier.reference(options.cycles)?.0;
    verifier.baseline.execution.device = if outcome.on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    let description = format!(
        "{} on {}; {}",
        counted(outcome.steps, "step"),
        counted(world.size(), "rank"),
        outcome.hardware
    );
    let mpi = parallel::library_version();
    console.say(format_args!(
        "Baseline  {description}; state hash {}\nMPI       {mpi}\nCompared  bit for bit: diagnostics, {}\n",
        outcome.state_hash,
        verifier.stand.files().join(", ")
    ));

    let is_wanted = |topic| options.only.is_empty() || options.only.contains(&topic) || topic == Topic::Fault;
    let mut findings = Vec::from_iter(is_wanted(Topic::Mass).then(|| conservation(&outcome, precision)));
    findings.iter().for_each(|finding| console.say(finding));
    for pinned in PINNED_RUNS.iter().filter(|_| is_wanted(Topic::Release)) {
        let started = Instant::now();
        let mut finding =
            against_release(pinned, precision, pinned.run(&verifier.baseline.execution, precision, world));
        finding.seconds = started.elapsed().as_secs_f64();
        console.say(findings.push_mut(finding));
    }
    for check in checks::list(&verifier.stand, &verifier.baseline, &outcome, options) {
        if is_wanted(check.topic) {
            console.say(findings.push_mut(verifier.examine(check)?));
        }
    }
    Ok(Verification::new(description, outcome.state_hash, mpi, findings))
}

fn conservation(outcome: &Outcome, precision: Precision) -> Finding {
    // The relative drift that rounding can explain over a baseline.
    let limit = precision.tolerance(1e-12, 8.0);
    let drifts =
        || [outcome.mass_drift].into_iter().chain(outcome.tracer_drifts.iter().copied()).map(f64::abs);
    let status = if drifts().all(|drift| drift <= limit) { Status::Pass } else { Status::Fail };
    let tracers =
        drifts().skip(1).max_by(f64::total_cmp).map(|worst| format!(", tracers by {worst:.1e} a cycle"));
    let detail = format!(
        "air drifts by {:.1e}{}; the limit is {limit:.0e}",
        outcome.mass_drift.abs(),
        tracers.unwrap_or_default()
    );
    Finding::new(Topic::Mass, "mass conservation".into(), status, detail)
}

fn against_release(pinned: &PinnedRun, precision: Precision, hash: Result<u64>) -> Finding {
    let (expected, version) = (pinned.hash(precision), env!("CARGO_PKG_VERSION"));
    let (status, detail) = match hash {
        Ok(hash) if hash == expected => (Status::Pass, format!("state hash {hash:016x}, as in {version}")),
        Ok(hash) => (Status::Fail, format!("state hash {hash:016x}, where {version} gives {expected:016x}")),
        Err(error) => (Status::Fail, error.to_string()),
    };
    Finding::new(Topic::Release, format!("the built-in {}", pinned.name), status, detail)
}

struct Verifier<'a> {
    stand: Stand<'a>,
    baseline: Trial,
    scratch: &'a Path,
    /// The baseline's outcome and folder, by its length in cycles.
    references: BTreeMap<u64, (Outcome, PathBuf)>,
}

impl Verifier<'_> {
    fn reference(&mut self, cycles: u64) -> Result<(Outcome, PathBuf)> {
        if !self.references.contains_key(&cycles) {
            let folder = self.scratch.join(format!("baseline-{cycles}"));
            let outcome = self.stand.run(
                &Trial { cycles, twist: Twist::TracerBudget, ..self.baseline.clone() },
                &folder,
                None,
            )?;
            self.references.insert(cycles, (outcome, folder));
        }
        Ok(self.references[&cycles].clone())
    }

    fn examine(&mut self, Check { topic, name, trial }: Check) -> Result<Finding> {
        let trial = match trial.and_then(|trial| self.stand.fits(&trial).map(|()| trial)) {
            Ok(trial) => trial,
            Err(why) => return Ok(Finding::new(topic, name, Status::Skipped, why)),
        };
        let (expected, expected_folder) = self.reference(trial.cycles)?;
        let (started, folder) = (Instant::now(), self.scratch.join("trial"));
        let outcome = self.stand.run(&trial, &folder, None);
        let differences = match &outcome {
            Ok(outcome) => {
                self.stand.world.on_root(|| differences(&expected, outcome, [&expected_folder, &folder]))?
            }
            Err(error) => vec![error.to_string()],
        };
        let fault = outcome.ok().and_then(|outcome| outcome.fault);
        let mut finding = if !differences.is_empty() {
            let reference = Trial { cycles: trial.cycles, ..self.baseline.clone() };
            let mut finding = Finding::new(topic, name, Status::Fail, differences.join("; "));
            finding.first_difference = locate::first_difference(&self.stand, [&reference, &trial], &folder);
            finding.fault = fault;
            finding
        } else if let Twist::Fault(_) = trial.twist {
            // A wrong wind does nothing where there is no tracer to carry, so a later message is tried.
            let fault =
                fault.ok_or(Error::run("this config sends no message whose damage shows in its results"))?;
            let trial = Ok(Trial { twist: Twist::Fault(fault.launches), ..trial });
            return self.examine(Check { topic, name, trial });
        } else {
            Finding::new(
                topic,
                name,
                Status::Pass,
                format!("same bits after {}", counted(expected.steps, "step")),
            )
        };
        finding.seconds = started.elapsed().as_secs_f64();
        Ok(finding)
    }
}

/// A few words on each kind of result that differs.
fn differences(expected: &Outcome, outcome: &Outcome, [a, b]: [&Path; 2]) -> Result<Vec<String>> {
    let comparison = compare::compare(a, b, &compare::Options::default())?;
    let mut parts = Vec::new();
    parts.extend((outcome.state_hash != expected.state_hash).then_some("the state".to_owned()));
    parts.extend((outcome.diagnostics != expected.diagnostics).then_some("the diagnostics".to_owned()));
    let fields = comparison.files.iter().flat_map(|file| &file.fields);
    let fields: Vec<_> = fields.filter(|field| field.verdict != Verdict::Identical).collect();
    if let Some(first) = fields.first() {
        let place = first.max_absolute.as_ref().map(|extreme| format!(", most at {}", extreme.place));
        parts.push(format!(
            "{} in files (first {}{})",
            counted(fields.len(), "field"),
            first.name,
            place.unwrap_or_default()
        ));
    }
    let summary = (!parts.is_empty()).then(|| format!("other bits in {}", parts.join(", ")));
    Ok(summary.into_iter().chain(comparison.problems).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_with_other_bits_than_the_release_fails() {
        let pinned = &PINNED_RUNS[0];
        let (single, hash) = (Precision::Single, pinned.hash(Precision::Single));
        assert!(against_release(pinned, single, Ok(hash)).to_string().starts_with("PASS"));
        assert!(against_release(pinned, single, Ok(hash ^ 1)).to_string().starts_with("FAIL"));
    }
}
