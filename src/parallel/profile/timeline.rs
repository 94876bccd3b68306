//! What each rank did when, in the Trace Event format that Perfetto opens.

use std::io::Write;

use bytemuck::{Pod, Zeroable};
use serde_json::json;

use super::Operation;

/// Over all ranks: a file of some 50 MB. What comes later is left out of the timeline alone.
const MOST_SPANS: usize = 500_000;
/// In seconds.
const SHORTEST_SPAN: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) enum Activity {
    Compute,
    Communication,
    Wait,
}

const ACTIVITIES: [&str; 3] = ["compute", "communication", "wait"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    start: f64,
    seconds: f64,
    activity: u32,
    /// A stage, or an operation.
    name: u32,
}

/// One rank's share of the timeline.
pub struct Timeline {
    stages: Vec<&'static str>,
    spans: Vec<Span>,
}

type Writer = Box<dyn FnOnce(&mut dyn Write) -> std::io::Result<()>>;

impl Timeline {
    pub(super) fn new(ranks: usize, stages: Vec<&'static str>) -> Self {
        Self { stages, spans: Vec::with_capacity(MOST_SPANS.div_ceil(ranks)) }
    }

    pub(super) fn note(&mut self, activity: Activity, name: usize, start: f64, seconds: f64) {
        if seconds >= SHORTEST_SPAN && self.spans.len() < self.spans.capacity() {
            self.spans.push(Span { start, seconds, activity: activity as u32, name: name as u32 });
        }
    }

    /// Returns what writes the timelines of all ranks, whose spans `gather` collects.
    pub(super) fn with_others(self, gather: impl FnOnce(Vec<Span>) -> Vec<Vec<Span>>) -> Writer {
        let (stages, gathered) = (self.stages, gather(self.spans));
        Box::new(move |out| {
            write!(out, r#"{{"format_version":1,"displayTimeUnit":"ms","traceEvents":["#)?;
            for (rank, spans) in gathered.iter().enumerate() {
                let name = json!({"name": format!("rank {rank}")});
                let label =
                    json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": rank + 1, "args": name});
                write!(out, "{}\n{label}", if rank == 0 { "" } else { "," })?;
                for span in spans {
                    write!(out, ",\n{}", event(span, rank, &stages))?;
                }
            }
            writeln!(out, "\n]}}")
        })
    }
}

fn event(span: &Span, rank: usize, stages: &[&str]) -> serde_json::Value {
    let activity = ACTIVITIES[span.activity as usize];
    let name = match activity {
        "compute" => stages[span.name as usize].to_owned(),
        "wait" => format!("wait in {}", Operation::NAMES[span.name as usize]),
        _ => Operation::NAMES[span.name as usize].to_owned(),
    };
    // Eighths of a microsecond are exact in both binary and nanoseconds, so spans never overlap.
    let [start, end] = [span.start, span.start + span.seconds].map(|seconds| (8e6 * seconds).round() / 8.0);
    json!({"ph": "X", "name": name, "cat": activity, "pid": 1, "tid": rank + 1, "ts": start, "dur": end - start})
}
