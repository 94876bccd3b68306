//! The bytes that a launch moves, and those that it could not do without.

use super::program::{Passage, Task, Work};
use super::workload::Workload;
use crate::kernel::Access;

#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    /// If every cache were perfect: each array that it reads or writes once, and the parts of rim nodes out and back.
    pub moved: usize,
    /// If kernels were fused as well: without those parts, what is the same on all levels, and the fields that follow from
    /// the state at hand. A kernel that writes nothing else needs none.
    pub compulsory: usize,
}

impl Workload {
    /// `rim_slots` are the parts of each array and level that go through memory.
    pub(super) fn traffic(&self, task: &Task, rim_slots: usize) -> Traffic {
        let (program, shape, usage) = (&self.program, &self.program.shape, &task.usage);
        let bytes = |access: &Access| {
            let array = program.array(access.place);
            let rows = match task.work {
                Work::Exchange(Passage::ToRings(_)) => 2 * shape.ring_nodes,
                Work::Exchange(_) => 0,
                _ => self.rows_in_use(array.space),
            };
            let levels = array.levels.map_or(1, |levels| if task.is_stage() { usage.levels } else { levels });
            let passes = access.always.iter().filter(|&&always| always).count();
            rows * levels * program.members(access.place) * array.precision.bytes() * passes
        };
        let parts = 2 * rim_slots * usage.levels * usage.parts * usage.members * shape.precision.bytes();

        let is_own = |access: &&Access| !program.diagnosed.contains(&access.place.array);
        let has_levels = |access: &&Access| program.array(access.place).levels.is_some();
        let is_needed =
            task.code().is_none() || usage.accesses.iter().filter(is_own).any(|access| access.always[1]);
        let needed = usage.accesses.iter().filter(is_own).filter(has_levels).filter(|_| is_needed);
        Traffic {
            moved: usage.accesses.iter().map(bytes).sum::<usize>() + parts,
            compulsory: needed.map(bytes).sum(),
        }
    }
}
