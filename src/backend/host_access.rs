//! How the host reads and writes a device's arrays.

use super::device::Device;
use super::program::refusal;
use super::staging::Staging;
use super::transfer::Transfer;
use super::workload::Workload;
use crate::kernel::{Field, Integers, Metric, Place, Space, Surface, Table};
use crate::numerics::gll::{NP, POINTS};

impl Device {
    pub fn write_field(&mut self, field: Field, values: &[f64]) {
        assert_eq!(values.len(), field.levels() * self.own_rows(field.0), "a value for each level and row");
        self.tenants.write(field.0, &self.workload.program.arrays);
        self.currency.note_write(field.0);
        self.backend.write_field(field, values);
    }

    pub fn read_field(&mut self, field: Field, values: &mut [f64]) {
        assert_eq!(values.len(), field.levels() * self.own_rows(field.0), "a value for each level and row");
        let transfer = self.readable(field, self.own_rows(field.0), field.levels());
        self.settle_profile();
        self.backend.read_field(&transfer, values);
    }

    /// The transfer of a field's first rows and levels.
    pub(super) fn readable(&mut self, field: Field, rows: usize, levels: usize) -> Transfer {
        assert!(rows <= self.own_rows(field.0) && levels <= field.levels(), "a read leaves its field");
        if let Err(fault) = self.tenants.read(field.0, &self.workload.program.arrays) {
            self.refused.get_or_insert_with(|| refusal("read_field", &fault));
        }
        Transfer { count: rows, level_step: rows, levels, ..Transfer::field(field, &self.workload.program) }
    }

    pub fn write_surface(&mut self, surface: Surface, value_at: impl Fn(usize) -> f64) {
        let (workload, rows) = (self.workload.clone(), self.own_rows(surface.0));
        self.write(surface.0, (0..rows).map(|row| value_at(host_index(&workload, surface.0, row))));
    }

    pub fn read_surface(&mut self, Surface(place): Surface, values: &mut [f64]) {
        let zeros = std::iter::repeat_n(0.0, self.own_rows(place));
        self.settle_profile();
        self.backend.read(place, self.staging.filled(place.precision, zeros));
        for (row, value) in self.staging.values().enumerate() {
            values[host_index(&self.workload, place, row)] = value;
        }
    }

    pub fn write_integers(&mut self, Integers(place): Integers, values: &[u32]) {
        assert_eq!(values.len(), self.own_rows(place), "a value for each row");
        let rows =
            Vec::from_iter((0..values.len()).map(|row| values[host_index(&self.workload, place, row)]));
        self.currency.note_write(place);
        self.backend.write(place, bytemuck::cast_slice(&rows));
    }

    pub fn write_table(&mut self, table: Table, value_at_level: impl Fn(usize) -> f64) {
        self.write_tracer_table(table, |_, level| value_at_level(level));
    }

    /// From `value(tracer, level)`.
    pub fn write_tracer_table(&mut self, table: Table, value: impl Fn(usize, usize) -> f64) {
        let (levels, program) = (table.0.levels as usize, &self.workload.program);
        let (padded, members) = (levels.next_multiple_of(program.shape.lanes), program.members(table.0));
        self.own_rows(table.0);
        self.write(table.0, (0..members * padded).map(|i| value(i / padded, (i % padded).min(levels - 1))));
    }

    /// `terms(element, point)` takes an index into the mesh's elements.
    pub fn write_metric<const N: usize>(
        &mut self,
        metric: Metric<N>,
        terms: impl Fn(usize, usize) -> [f64; N],
    ) {
        let mut values = vec![0.0; self.own_rows(metric.0)];
        for (&element, values) in self.workload.plan.tiling.elements.iter().zip(values.chunks_mut(N * POINTS))
        {
            for point in 0..POINTS {
                // A GPU thread holds a line of constant ξ, and loads it whole.
                let place = if self.is_gpu() { point % NP * NP + point / NP } else { point };
                for (term, value) in terms(element as usize, point).into_iter().enumerate() {
                    values[term * POINTS + place] = value;
                }
            }
        }
        self.currency.note_write(metric.0);
        self.backend
            .write(metric.0, Staging::with_capacity(0).filled(metric.0.precision, values.into_iter()));
    }

    fn write(&mut self, place: Place, values: impl Iterator<Item = f64>) {
        self.currency.note_write(place);
        self.backend.write(place, self.staging.filled(place.precision, values));
    }

    /// Panics unless the place is one member of one of this program's arrays.
    fn own_rows(&self, place: Place) -> usize {
        let program = &self.workload.program;
        let array = program.array(place);
        let offset = array.offset + place.member as usize * program.member_length(array);
        assert!(
            (place.member as usize) < array.members && place.offset == offset,
            "a handle leaves '{}'",
            array.name
        );
        program.shape.own_rows(array.space)
    }
}

/// Where the host keeps what a row holds.
fn host_index(workload: &Workload, place: Place, row: usize) -> usize {
    match workload.program.array(place).space {
        Space::Nodes => workload.plan.tiling.nodes[row] as usize,
        _ => row,
    }
}
