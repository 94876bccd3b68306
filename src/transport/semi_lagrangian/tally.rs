//! What the tracer steps of this job have moved to the rim, and what mass they have lost.

use crate::kernel::{GroupSums, Precision};
use crate::numerics::WindowSum;

/// The sums that tell how a step ended.
pub struct Outcome {
    pub delivered: GroupSums,
    pub overshoot: Option<GroupSums>,
    pub moves: GroupSums,
    pub crossings: Option<GroupSums>,
}

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Of the elements' points, on each level and in each search.
    pub points_moved_to_rim: u64,
    /// For each tracer, the share of its mass that the steps have lost between them. A gain is negative.
    pub mass_lost: Vec<f64>,
    /// What the config has asked to be printed, until it is.
    #[serde(skip)]
    pub lines: Vec<String>,
    /// Each tracer's mass at the start of the step under way. Empty if there is none.
    #[serde(skip)]
    open: Vec<f64>,
    #[serde(skip)]
    steps: u64,
    /// A step's change of mass below this share is rounding.
    #[serde(skip)]
    rounding: f64,
}

impl Tally {
    pub(super) fn new(tracers: usize, precision: Precision) -> Self {
        Self { mass_lost: vec![0.0; tracers], rounding: precision.tolerance(1e-12, 16.0), ..Self::default() }
    }

    pub(super) fn open_step(&mut self, mass: impl Fn(usize) -> f64) {
        self.open.extend((0..self.mass_lost.len()).map(mass));
    }

    pub(super) fn close_step(&mut self, outcome: &Outcome, sums: &[WindowSum]) {
        if self.open.is_empty() {
            return;
        }
        let value = |of: GroupSums, tracer| sums[of.index(tracer, 0)].value();
        self.steps += 1;
        self.points_moved_to_rim += value(outcome.moves, 0) as u64;
        let (mut worst_loss, mut worst_overshoot) = (0.0f64, 0.0f64);
        for (tracer, before) in self.open.drain(..).enumerate() {
            let after = value(outcome.delivered, tracer);
            let scale = if before == 0.0 { after } else { before }.abs().max(f64::MIN_POSITIVE);
            let loss = (before - after) / scale.copysign(before);
            self.mass_lost[tracer] +=
                if loss.abs() > self.rounding { loss * (1.0 - self.mass_lost[tracer]) } else { 0.0 };
            worst_loss = worst_loss.max(loss.abs());
            worst_overshoot =
                worst_overshoot.max(outcome.overshoot.map_or(0.0, |sums| value(sums, tracer) / scale));
        }
        let step = self.steps;
        self.lines.extend(outcome.overshoot.map(|_| {
            format!("Tracer step {step} of this job: of any tracer's mass, at most {worst_loss:.1e} changed and {worst_overshoot:.1e} lies beyond its bounds")
        }));
        self.lines.extend(outcome.crossings.map(|sums| {
            format!(
                "Tracer step {step} of this job: layers crossed in {} columns of elements",
                value(sums, 0)
            )
        }));
    }

    pub fn mass_kept(&self) -> Vec<f64> {
        self.mass_lost.iter().map(|lost| 1.0 - lost).collect()
    }

    /// One about the rim and one about the mass, if there is cause.
    pub fn notices(&self) -> [Option<String>; 2] {
        let moved = (self.points_moved_to_rim > 0).then(|| {
            format!(
                "{} departure points lay beyond the halo and were moved to its rim, which slows the tracers there; raise \
                 semi_lagrange_halo or shorten the tracer step",
                self.points_moved_to_rim
            )
        });
        let losses = || self.mass_lost.iter().zip(1..).filter(|(lost, _)| **lost != 0.0);
        let lost = losses().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).map(|(lost, tracer)| {
            let change = if *lost > 0.0 { "lost" } else { "gained" };
            let others = match losses().count() - 1 {
                0 => String::new(),
                count => format!(", and {count} more changed by less"),
            };
            format!("transport could not keep the tracers' mass: tracer {tracer} {change} {:.2e} of its own{others}; the bounds leave no room in a \
                 tracer that is negative or uniform along the layers, and a shorter tracer step needs less", lost.abs())
        });
        [moved, lost]
    }
}
