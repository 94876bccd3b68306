//! Knows which launches would only write again what their arrays already hold.

use super::program::{Launch, Program};
use crate::kernel::Place;

/// Times count launches and writes by the host, from 1.
pub(super) struct Currency {
    now: u64,
    /// When each array was last written, and each launch last run.
    written: Vec<u64>,
    run: Vec<u64>,
}

impl Currency {
    pub fn new(program: &Program) -> Self {
        Self { now: 0, written: vec![0; program.arrays.len()], run: vec![0; program.tasks.len()] }
    }

    pub fn note_write(&mut self, place: Place) {
        self.now += 1;
        self.written[place.array as usize] = self.now;
    }

    pub fn note_run(&mut self, launch: Launch, program: &Program) {
        let accesses = &program.tasks[launch.0].usage.accesses;
        accesses.iter().filter(|access| access.writes).for_each(|access| self.note_write(access.place));
        self.now += 1;
        self.run[launch.0] = self.now;
    }

    /// Whether it has run since anything else wrote one of its arrays. Scratch never counts as kept, nor
    /// does an array that the launch both reads and writes.
    pub fn is_current(&self, launch: Launch, program: &Program) -> bool {
        program.tasks[launch.0].usage.accesses.iter().all(|access| {
            let is_kept = program.array(access.place).scratch.is_none() && !(access.reads && access.writes);
            is_kept && self.written[access.place.array as usize] < self.run[launch.0]
        })
    }
}
