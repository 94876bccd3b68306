//! What each kernel costs a step.

use serde::Serialize;

use crate::backend::KernelTime;
use crate::error::Result;
use crate::simulation::{Extras, Simulation};

/// All launches of the kernels of one name, per dynamics step. A stage's time includes its exchange.
#[derive(Clone, Debug, Default, Serialize)]
pub struct KernelCost {
    pub name: &'static str,
    pub launches: f64,
    pub seconds: f64,
    pub bytes: f64,
    pub compulsory_bytes: f64,
    pub share_of_copy_bandwidth: f64,
    pub messages: f64,
    pub bytes_sent: f64,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl KernelCost {
    fn add(&mut self, other: &Self, weight: f64) {
        self.launches += weight * other.launches;
        self.seconds += weight * other.seconds;
        self.bytes += weight * other.bytes;
        self.compulsory_bytes += weight * other.compulsory_bytes;
        self.messages += weight * other.messages;
        self.bytes_sent += weight * other.bytes_sent;
    }
}

/// A line for each name, in the order of the first launches.
#[derive(Clone, Default)]
pub struct KernelTable(pub Vec<KernelCost>);

impl KernelTable {
    /// Of one cycle, with each launch's median time over some that have the same launches. The shares of the
    /// bandwidth are left at 0.
    pub fn of_cycle(timings: &[Vec<KernelTime>]) -> Self {
        let mut table = Self::default();
        let last = timings.last().expect("a cycle has been timed");
        for (index, launch) in last.iter().enumerate() {
            let alike = timings.iter().filter(|cycle| cycle.len() == last.len());
            let cost = KernelCost {
                launches: 1.0,
                seconds: median(alike.map(|cycle| cycle[index].seconds).collect()),
                bytes: launch.bytes.moved as f64,
                compulsory_bytes: launch.bytes.compulsory as f64,
                messages: launch.messages as f64,
                bytes_sent: launch.bytes_sent as f64,
                ..KernelCost::default()
            };
            table.line(launch.name).add(&cost, 1.0);
        }
        table
    }

    /// That of a plain cycle, with its share of single precision's restorings of the mass. Collective.
    pub fn measure(simulation: &mut Simulation, cycles: usize) -> Result<Self> {
        let mut table = Self::of_cycles(simulation, cycles, false)?;
        if let Some(period) = simulation.restoring_period() {
            let (restoring, plain) = (Self::of_cycles(simulation, 1, true)?, table.clone());
            let weight = simulation.model.clock().steps_per_cycle() as f64 / period as f64;
            table.add_surplus(&restoring, &plain, weight);
        }
        Ok(table)
    }

    /// Of cycles that restore the mass, or of ones that do not unless all do.
    fn of_cycles(simulation: &mut Simulation, cycles: usize, restoring: bool) -> Result<Self> {
        let cycle = |_| {
            while restoring && !simulation.restoring_is_due() {
                simulation.advance(Extras::default());
            }
            if !restoring && simulation.restoring_is_due() {
                simulation.advance(Extras::default());
            }
            simulation.device.begin_timing();
            simulation.advance(Extras::default());
            let timings = simulation.device.end_timing();
            simulation.check_health().map(|()| timings)
        };
        Ok(Self::of_cycle(&(0..cycles).map(cycle).collect::<Result<Vec<_>>>()?))
    }

    fn line(&mut self, name: &'static str) -> &mut KernelCost {
        let place = self.0.iter().position(|cost| cost.name == name).unwrap_or_else(|| {
            self.0.push(KernelCost { name, ..KernelCost::default() });
            self.0.len() - 1
        });
        &mut self.0[place]
    }

    /// Adds, with a weight, the launches that one table has more of than another.
    pub fn add_surplus(&mut self, of: &Self, over: &Self, weight: f64) {
        for cost in &of.0 {
            let usual =
                over.0.iter().find(|usual| usual.name == cost.name).map_or(0.0, |usual| usual.launches);
            if cost.launches > usual {
                self.line(cost.name).add(cost, weight * (cost.launches - usual) / cost.launches);
            }
        }
    }
}
