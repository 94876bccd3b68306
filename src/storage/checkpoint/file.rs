//! A checkpoint's file on the root, which has its name only once it is whole and on the disk.

use std::path::Path;

use super::format::{CHECKSUM, Checksum};
use crate::error::Result;
use crate::netcdf::{Header, Variable, Writer};
use crate::storage::columns::Slab;
use crate::storage::disk::{Draft, cannot_write};

/// A slab of this many values is worth a thread that hashes it while it is written.
const VALUES_PER_THREAD: usize = 1 << 17;

pub struct CheckpointFile {
    writer: Writer,
    draft: Draft,
    /// That of the variable being written.
    checksum: Checksum,
}

impl CheckpointFile {
    /// `small` are the variables that the root knows whole.
    pub fn create(path: &Path, header: &Header, small: &[(Variable, Vec<f64>)]) -> Result<Self> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(cannot_write(path))?;
        let draft = Draft::of(path)?;
        let mut file = Self {
            writer: Writer::create(draft.path(), path, header)?,
            draft,
            checksum: Checksum::default(),
        };
        for (variable, values) in small {
            file.checksum.add(values);
            file.writer.write_all(variable, values)?;
            file.seal(&variable.name)?;
        }
        Ok(file)
    }

    /// Slabs come in storage order.
    pub fn write(&mut self, name: &str, slab: &Slab, values: &[f64]) -> Result<()> {
        let Self { writer, checksum, draft } = self;
        if values.len() < VALUES_PER_THREAD {
            checksum.add(values);
            return writer.write(name, &slab.start, &slab.count, values);
        }
        std::thread::scope(|scope| {
            scope.spawn(|| checksum.add(values));
            writer.write(name, &slab.start, &slab.count, values).map(|()| draft.start_writing_back())
        })
    }

    /// Ends a variable.
    pub fn seal(&mut self, name: &str) -> Result<()> {
        self.writer.set_attribute(name, CHECKSUM, &std::mem::take(&mut self.checksum).text().into())
    }

    pub fn publish(self) -> Result<()> {
        self.writer.close().and_then(|()| self.draft.publish())
    }
}
