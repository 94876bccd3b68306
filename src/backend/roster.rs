//! The *roster*: the one list whose length changes as a run goes.
//!
//! Its fields have as many levels as the processor has lanes, and an entry is one level of one row. So entry i is value i
//! of the array on every backend, and a point kernel gives each entry a lane or a thread. Room is kept for all entries
//! that a rank could get, and only the rows in use are touched.

use super::device::Device;
use super::memory::Scratch;
use super::program::{Launch, Program, Task, Work};
use super::sorting::Sorting;
use crate::kernel::{Field, Place, PointKernel, Space, Usage};

/// With room for so many entries. Its fields and its kernels are in double precision in any run.
#[derive(Clone, Copy)]
pub struct Roster(pub usize);

impl Roster {
    pub fn field(self, program: &mut Program, name: &'static str) -> Field {
        program.in_double(|program| {
            let lanes = program.shape.lanes;
            program.field_of(name, Space::Roster(self.0), lanes)
        })
    }

    pub fn scratch(self, program: &mut Program, scratch: &mut Scratch, name: &'static str) -> Field {
        program.in_double(|program| {
            let lanes = program.shape.lanes;
            scratch.field_of(program, name, Space::Roster(self.0), lanes)
        })
    }

    /// A kernel on each entry, and on the spare lanes of the last row.
    pub fn kernel(self, program: &mut Program, name: &'static str, kernel: impl PointKernel) -> Launch {
        program.points_in_double(name, Space::Roster(self.0), program.shape.lanes, kernel)
    }

    /// A launch that lists the entries in `order` by rising key, and puts −1 in its spare lanes. Those of one key may
    /// come in any order, so nothing may depend on an entry's place.
    pub fn sorting(
        self,
        program: &mut Program,
        name: &'static str,
        (keys, bins): (Field, usize),
        order: Field,
    ) -> (Launch, Sorting) {
        let starts = program.integers("starts of bins", Space::List(bins));
        let (sorting, mut usage) = (Sorting { keys, bins, starts, order }, Usage::new(program.shape.lanes));
        usage.add(keys.0, false);
        usage.add(order.0, true);
        program.require_space(name, &usage, Space::Roster(self.0), false);
        usage.add(starts.0, true);
        let task = Task { name, work: Work::Sorting(sorting), usage, is_skipped_if_current: false };
        (program.add(task), sorting)
    }
}

impl Device {
    /// The entries in use.
    pub fn enrolled(&self) -> usize {
        self.workload.enrolled.get()
    }

    /// Makes the roster so long. The entries before `first` stay, and each of these fields gets `value(field, entry)`
    /// from there on, counted from 0, and 0 in its spare lanes.
    pub fn enrol(
        &mut self,
        fields: &[Field],
        first: usize,
        count: usize,
        value: impl Fn(usize, usize) -> f64,
    ) {
        self.backend.forget_launches();
        self.workload.enrolled.set(first + count);
        let padded = (first + count).next_multiple_of(self.program().shape.lanes) - first;
        for (index, &field) in fields.iter().enumerate() {
            let values = (0..padded).map(|entry| if entry < count { value(index, entry) } else { 0.0 });
            let place = self.entries(field, first, padded);
            self.currency.note_write(field.0);
            self.backend.write(place, self.staging.filled(place.precision, values));
        }
    }

    /// Waits for the device.
    pub fn read_entries(&mut self, field: Field, first: usize, values: &mut [f64]) {
        let place = self.entries(field, first, values.len());
        self.settle_profile();
        self.backend.read(place, bytemuck::cast_slice_mut(values));
    }

    /// The entries whose key was below this at the last launch of a sorting. Waits for the device.
    pub fn entries_below(&mut self, Sorting { bins, starts, .. }: Sorting, key: usize) -> usize {
        if key >= bins {
            return self.enrolled();
        }
        // Copies start on whole words.
        let (mut pair, place) = ([0_u32; 2], Place { offset: starts.0.offset + key / 2 * 2, ..starts.0 });
        self.settle_profile();
        self.backend.read(place, bytemuck::cast_slice_mut(&mut pair));
        self.enrolled().min(pair[key % 2] as usize)
    }

    /// Where so many entries of a field start. Panics if they leave it.
    pub(super) fn entries(&self, field: Field, first: usize, count: usize) -> Place {
        let (program, space) = (self.program(), self.program().array(field.0).space);
        assert!(
            matches!(space, Space::Roster(_))
                && first + count <= program.shape.own_rows(space) * program.shape.lanes,
            "entries leave the roster"
        );
        Place { offset: field.0.offset + first, ..field.0 }
    }
}
