//! Copies to the host that go on while the device works.

use std::ops::Range;

use super::cuda::Pinned;
use super::device::Device;
use crate::kernel::Field;

enum Room {
    Pageable(Vec<f64>),
    Pinned(Pinned),
}

/// Values on the host, which any thread may read.
pub struct HostBuffer {
    room: Room,
    length: usize,
}

impl HostBuffer {
    pub fn values(&self) -> &[f64] {
        match &self.room {
            Room::Pageable(values) => &values[..self.length],
            Room::Pinned(pinned) => pinned.values(self.length),
        }
    }
}

impl From<Vec<f64>> for HostBuffer {
    fn from(values: Vec<f64>) -> Self {
        Self { length: values.len(), room: Room::Pageable(values) }
    }
}

/// A buffer that a device may be writing to.
pub struct Download {
    buffer: HostBuffer,
    /// The receipts that had been asked for when its last copy was.
    after_receipts: u64,
}

impl Download {
    /// Empties the buffer.
    pub fn into(buffer: HostBuffer) -> Self {
        Self { buffer: HostBuffer { length: 0, ..buffer }, after_receipts: 0 }
    }
}

impl Device {
    /// An empty buffer for so many values. Where a GPU cannot pin that many, copies to it make the host wait.
    pub fn host_buffer(&self, capacity: usize) -> HostBuffer {
        let pinned = self.is_gpu().then(|| Pinned::new(capacity).ok()).flatten();
        HostBuffer {
            room: pinned.map_or_else(|| Room::Pageable(vec![0.0; capacity]), Room::Pinned),
            length: 0,
        }
    }

    /// Appends a field's first rows and levels, as `[level][row]`, once the work so far is done.
    pub fn append_to(&mut self, download: &mut Download, field: Field, rows: usize, levels: usize) {
        let (transfer, HostBuffer { room, length }) =
            (self.readable(field, rows, levels), &mut download.buffer);
        self.settle_profile();
        match room {
            Room::Pageable(values) => {
                self.backend.read_field(&transfer, &mut values[*length..][..rows * levels])
            }
            Room::Pinned(pinned) => self.backend.send_field(&transfer, pinned, *length),
        }
        *length += rows * levels;
        download.after_receipts = self.receipts[0];
    }

    /// The same for some entries of the roster.
    pub fn append_entries(&mut self, download: &mut Download, field: Field, entries: Range<usize>) {
        let (from, HostBuffer { room, length }) =
            (self.entries(field, entries.start, entries.len()), &mut download.buffer);
        let range = *length..*length + entries.len();
        self.settle_profile();
        match room {
            Room::Pageable(values) => self.backend.read(from, bytemuck::cast_slice_mut(&mut values[range])),
            Room::Pinned(pinned) => self.backend.send(from, pinned, range),
        }
        *length += entries.len();
        download.after_receipts = self.receipts[0];
    }

    /// Waits for the copies, unless a receipt has shown that they are done.
    pub fn complete(&mut self, download: Download) -> HostBuffer {
        if self.receipts[1] <= download.after_receipts {
            self.backend.synchronize();
        }
        download.buffer
    }
}
