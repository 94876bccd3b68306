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

fn launches_of(simulation: &mut Simulation, work: impl FnOnce(&mut Simulation)) -> Result<Vec<KernelTime>> {
    simulation.device.begin_timing();
    work(simulation);
    let timings = simulation.device.end_timing();
    simulation.check_health().map(|()| timings)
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

    /// That of a plain cycle, with its share of the chores. Collective.
    pub fn measure(simulation: &mut Simulation, cycles: usize) -> Result<Self> {
        let cycle = |_| {
            simulation.do_chores();
            launches_of(simulation, |simulation| simulation.run_cycle(Extras::default()))
        };
        let mut table = Self::of_cycle(&(0..cycles).map(cycle).collect::<Result<Vec<_>>>()?);
        for (chore, period) in simulation.chores() {
            let of_chore =
                Self::of_cycle(&[launches_of(simulation, |simulation| simulation.do_chore(chore))?]);
            let weight = simulation.model.clock().steps_per_cycle() as f64 / period as f64;
            table.add_surplus(&of_chore, &Self::default(), weight);
        }
        Ok(table)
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
