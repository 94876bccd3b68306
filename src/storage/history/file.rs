//! A stream's file on the root, which is opened and closed for each record.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::{Batch, Piece, Stamp};
use super::schema::Schema;
use crate::error::Result;
use crate::netcdf::Writer;
use crate::numerics::constants::DAY;
use crate::regrid::{FILL_VALUE, Targets};
use crate::storage::disk::{self, cannot_write};

/// An empty file that exists while the history file is open. HDF5 cannot tell by itself whether a
/// job was killed then.
pub fn open_mark(path: &Path) -> PathBuf {
    disk::with_suffix(path, ".writing")
}

pub struct StreamFile {
    schema: Arc<Schema>,
    /// Whole records in the file.
    records: usize,
    /// While a record is being written.
    writer: Option<Writer>,
}

impl StreamFile {
    pub fn new(schema: Arc<Schema>, records: usize) -> Self {
        Self { schema, records, writer: None }
    }

    /// Writes a batch from the part of each rank.
    pub fn write(&mut self, batch: &Batch, mut parts: Vec<&[f64]>, scratch: &mut Vec<f64>) -> Result<()> {
        if self.writer.is_none() {
            self.begin(batch)?;
        }
        let writer = self.writer.as_ref().expect("the record has begun");
        let placement = &self.schema.remapper.placement;

        for piece in &batch.pieces {
            let (start, count) = self.block_of(batch, piece);
            let values = placement.assemble(piece.band, piece.levels.len(), FILL_VALUE, &mut parts, scratch);
            writer.write(&batch.entries()[piece.entry].variable.name, &start, &count, values)?;
        }
        if batch.ends_record {
            if let Some(stamp) = batch.stamp {
                self.write_time(writer, stamp)?;
                self.records += 1;
            }
            self.close()?;
        }
        Ok(())
    }

    /// Where a piece starts in its variable, and its length, along each axis.
    fn block_of(&self, batch: &Batch, piece: &Piece) -> (Vec<usize>, Vec<usize>) {
        let remapper = &self.schema.remapper;
        let (band, row) = (&remapper.bands[piece.band], remapper.targets.row_length());
        let record = batch.stamp.map(|_| (self.records, 1));
        let levels = batch.entries()[piece.entry].levels.map(|_| (piece.levels.start, piece.levels.len()));
        let rows = Some((band.start / row, band.len() / row));
        let columns = matches!(remapper.targets, Targets::Grid { .. }).then_some((0, row));
        [record, levels, rows, columns].into_iter().flatten().unzip()
    }

    fn begin(&mut self, batch: &Batch) -> Result<()> {
        let path = &self.schema.path;
        let planes: usize = batch.entries().iter().map(|entry| entry.levels.unwrap_or(1)).sum();
        let width = if self.schema.stream.float32 && batch.stamp.is_some() { 4 } else { 8 };
        let bands = &self.schema.remapper.bands;
        let bytes = (planes * bands.len() * bands[0].len() * width) as u64;
        // Generous room for the indices of the chunks, the time axis among them.
        let indices = bytes / 64 + (1 << 14) * (batch.entries().len() as u64 + 4);
        disk::reserve(path, bytes + indices).map_err(cannot_write(path))?;
        std::fs::File::create(open_mark(path)).map_err(cannot_write(path))?;
        let writer = self.writer.insert(Writer::reopen(path, path)?);
        if batch.stamp.is_some() { writer.set_records(self.records + 1) } else { Ok(()) }
    }

    fn write_time(&self, writer: &Writer, stamp: Stamp) -> Result<()> {
        let days = |step: u64| step as f64 * self.schema.tstep / DAY;
        if self.schema.stream.time_mean {
            writer.write(
                "time_bnds",
                &[self.records, 0],
                &[1, 2],
                &[days(stamp.from_step), days(stamp.step)],
            )?;
        }
        writer.write("time", &[self.records], &[1], &[days(stamp.step)])?;
        writer.write("step", &[self.records], &[1], &[stamp.step as f64])
    }

    /// Closes the file on its whole records.
    fn close(&mut self) -> Result<()> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        writer.set_records(self.records)?;
        writer.close()?;
        disk::remove_if_present(&open_mark(&self.schema.path))
    }
}

impl Drop for StreamFile {
    fn drop(&mut self) {
        // A record is open here only after a failure, which has been reported. If closing fails too,
        // the mark stays and a continued run rebuilds the file.
        let _ = self.close();
    }
}
