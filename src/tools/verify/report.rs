//! What the checks found, for people and as JSON.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;

use super::locate::Difference;
use super::options::Topic;
use super::trial::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pass,
    Fail,
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    topic: Topic,
    name: String,
    status: Status,
    /// What was found, or why the check was skipped.
    detail: String,
    pub(super) seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) first_difference: Option<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fault: Option<Fault>,
}

impl Finding {
    pub(super) fn new(topic: Topic, name: String, status: Status, detail: String) -> Self {
        Self { topic, name, status, detail, seconds: 0.0, first_difference: None, fault: None }
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let status = format!("{:?}", self.status).to_uppercase();
        write!(out, "{status:<9}{:<33}{}", self.name, self.detail)?;
        if let Some(Fault { step, stage, .. }) = &self.fault {
            write!(out, "\n         the bit was flipped in step {step}, stage {stage}")?;
        }
        match &self.first_difference {
            Some(difference) => write!(out, "\n         first difference: {difference}"),
            None if self.status == Status::Fail && !matches!(self.topic, Topic::Mass | Topic::Release) => {
                write!(
                    out,
                    "\n         no stage differed in a rerun: the cause comes and goes, or lies outside the steps"
                )
            }
            None => Ok(()),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Verification {
    format_version: u32,
    version: &'static str,
    mpi: String,
    baseline: String,
    state_hash: String,
    passed: usize,
    pub failed: usize,
    skipped: usize,
    checks: Vec<Finding>,
}

impl Verification {
    pub(super) fn new(baseline: String, state_hash: String, mpi: String, checks: Vec<Finding>) -> Self {
        let [passed, failed, skipped] = [Status::Pass, Status::Fail, Status::Skipped]
            .map(|status| checks.iter().filter(|check| check.status == status).count());
        let version = env!("CARGO_PKG_VERSION");
        Self { format_version: 1, version, mpi, baseline, state_hash, passed, failed, skipped, checks }
    }
}

/// The last line of the table.
impl Display for Verification {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}
