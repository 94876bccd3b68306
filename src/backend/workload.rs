//! A program joined to a mesh: what every backend works from.

use std::rc::Rc;

use super::Program;
use super::ids::FOREIGN;
use super::memory::inverse_mass;
use super::transfer::Exchange;
use crate::halo::Plan;
use crate::mesh::LocalMesh;

pub(super) struct Workload {
    pub program: Program,
    pub plan: Rc<Plan>,
    /// The global id at each node row.
    pub node_ids: Vec<u64>,
    /// 1/ΣJ there.
    pub inverse_masses: Vec<f64>,
    /// One for each launch.
    pub exchanges: Vec<Exchange>,
}

impl Workload {
    pub fn new(program: Program, plan: Plan, mesh: &LocalMesh) -> Self {
        let id =
            |&node: &u32| mesh.nodes[node as usize].id | if mesh.owns(node as usize) { 0 } else { FOREIGN };
        let node_ids = plan.tiling.nodes.iter().map(id).collect();
        let inverse_masses =
            plan.tiling.nodes.iter().map(|&node| inverse_mass(&mesh.nodes[node as usize])).collect();
        let exchanges = program.tasks.iter().map(|task| Exchange::new(&program, task, &plan)).collect();
        Self { program, plan: Rc::new(plan), node_ids, inverse_masses, exchanges }
    }

    /// In one exchange.
    pub fn most_messages(&self) -> usize {
        self.exchanges.iter().map(|exchange| exchange.messages.len()).max().unwrap_or(0)
    }

    /// The lengths of send and receive buffers that serve every kernel.
    pub fn mailbox_lengths(&self) -> [usize; 2] {
        self.exchanges.iter().fold([0, 0], |[sent, received], e| [sent.max(e.sent), received.max(e.received)])
    }
}
