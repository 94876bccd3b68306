//! A stream's file, as the ranks see it: what they send there, and what the root's scribe does with that.

use std::rc::Rc;
use std::sync::Arc;

use super::batch::{Batch, Routes};
use super::schema::{Schema, Stamp};
use super::stream::ActiveStream;
use crate::error::Result;
use crate::netcdf::Layout;
use crate::parallel::Communicator;
use crate::storage::record_file::RecordFile;
use crate::storage::transit::{Destination, Packed, Strips, Writers};

pub struct Outlet {
    pub constants: Vec<Arc<Batch>>,
    pub record: Vec<Arc<Batch>>,
    /// Where several writers write the values themselves. Small records, zonal means and compressed ones go through the root.
    pub destination: Option<Rc<Destination>>,
    /// With those, the root lays the file out once more, ahead of its scribe, to tell them where a record goes.
    ahead: Option<Layout>,
    empty: Layout,
    /// Those that get uncompressed values.
    ranks: Vec<usize>,
    writers: Writers,
}

impl Outlet {
    /// `file` is the root's, and `layout` that of an empty one. Collective.
    pub fn open(
        stream: &ActiveStream,
        (file, layout, is_large): (Option<&RecordFile>, &Layout, bool),
        writers: &Writers,
        world: &Communicator,
    ) -> Result<Self> {
        let schema = &stream.schema;
        let is_direct = is_large && schema.stream.compression == 0 && !schema.stream.is_zonal;
        let destination =
            if is_direct { writers.open(file.map(RecordFile::location), &schema.path)? } else { None };
        let mut outlet = Self {
            constants: Vec::new(),
            record: Vec::new(),
            ahead: file.filter(|_| destination.is_some()).map(|file| file.layout().clone()),
            destination,
            empty: layout.clone(),
            ranks: if is_direct { writers.ranks.clone() } else { vec![0] },
            writers: writers.clone(),
        };
        outlet.route(stream, world);
        Ok(outlet)
    }

    /// Cuts the batches for the points that this rank now has. Collective.
    pub fn route(&mut self, ActiveStream { schema, remapper, .. }: &ActiveStream, world: &Communicator) {
        let Self { empty: layout, ranks, writers, .. } = &*self;
        let owned = remapper
            .owned
            .iter()
            .cloned()
            .flatten()
            .enumerate()
            .map(|(place, target)| (target as usize, place));
        // A single writer's strips are the bands, and only tell it which ranks to hear from.
        let strips = Strips::new(schema.targets.count(), schema.bands[0].len(), owned, ranks, world);
        let (compressors, threads) = (writers.compressors(), writers.threads);
        let routes = Routes {
            schema,
            remapper,
            layout,
            strips: Arc::new(strips),
            writers: ranks.len(),
            compressors,
            threads,
        };
        (self.constants, self.record) = (routes.of_constants(), routes.of_record());
    }

    /// Where the next record starts, if several writers must know. `times` are its gathered values. Collective.
    pub fn place_record(&mut self, times: &[f64], world: &Communicator) -> u64 {
        let start = self.ahead.as_mut().map(|layout| {
            let start = layout.end();
            layout.end_record(&layout.plain_sizes(), times);
            layout.skip_commit();
            start
        });
        if self.destination.is_some() { world.share(0, start.as_ref()) } else { 0 }
    }
}

/// What a batch is part of.
#[derive(Clone, Copy)]
pub enum Part {
    Constants,
    /// With the address that several writers were given, and its stamp if the batch is its last.
    Record(u64, Option<Stamp>),
}

/// Writes what the ranks have left to the scribe, and ends a record after its last batch.
pub fn write(file: &mut RecordFile, schema: &Schema, part: Part, mut packed: Packed) -> Result<()> {
    let Part::Record(_, stamp) = part else {
        return packed.extents.iter().try_for_each(|extent| file.write_constant(extent));
    };
    packed.extents.sort_unstable_by_key(|extent| extent.offset);
    for extent in &packed.extents {
        match schema.stream.compression {
            0 => file.write_in_record(extent)?,
            _ => file.append_chunk(extent.lot.bytes())?,
        }
    }
    stamp.map_or(Ok(()), |stamp| file.end_record(&schema.times(stamp)).and_then(|()| file.show_if_due()))
}
