//! A program joined to a mesh: what every backend works from.

use std::cell::Cell;
use std::rc::Rc;

use super::Program;
use super::ids::FOREIGN;
use super::memory::inverse_mass;
use super::transfer::Exchange;
use crate::halo::Plan;
use crate::kernel::Space;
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
    /// The roster's entries that are in use.
    pub enrolled: Cell<usize>,
}

impl Workload {
    pub fn new(program: Program, plan: Plan, mesh: &LocalMesh) -> Self {
        let id =
            |&node: &u32| mesh.nodes[node as usize].id | if mesh.owns(node as usize) { 0 } else { FOREIGN };
        let node_ids = plan.tiling.nodes.iter().map(id).collect();
        let inverse_masses =
            plan.tiling.nodes.iter().map(|&node| inverse_mass(&mesh.nodes[node as usize])).collect();
        let exchanges = program.tasks.iter().map(|task| Exchange::new(&program, task, &plan)).collect();
        Self { program, plan: Rc::new(plan), node_ids, inverse_masses, exchanges, enrolled: Cell::new(0) }
    }

    /// The rows that a launch now runs over.
    pub fn rows_in_use(&self, space: Space) -> usize {
        let is_roster = matches!(space, Space::Roster(_));
        self.program.shape.own_rows(if is_roster { Space::Roster(self.enrolled.get()) } else { space })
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
