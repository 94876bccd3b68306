//! Goes through a file's past again, so that a continued run leaves the bytes of one that never stopped.

use std::collections::BTreeMap;

use super::contents::BATCH_VALUES;
use super::existing::{Kept, settings_after};
use crate::error::Result;
use crate::netcdf::{ChunkId, File, Layout, Variable, deflated};
use crate::parallel::map_on_threads;
use crate::storage::record_file::RecordFile;
use crate::storage::transit::{Extent, Lot};

/// So many chunks are compressed at once.
const CHUNKS_AT_ONCE: usize = 32;

enum Event<'a> {
    Record(usize),
    Change(String, &'a str),
}

/// In the order in which they came.
fn events(kept: &Kept) -> Vec<Event<'_>> {
    let records = kept.steps.iter().enumerate().map(|(record, &step)| (step, Event::Record(record)));
    let changes = kept
        .changes
        .iter()
        .map(|(after, settings)| (*after, Event::Change(settings_after(*after), settings)));
    let mut events = Vec::from_iter(records.chain(changes));
    events.sort_by_key(|&(step, _)| step);
    events.into_iter().map(|(_, event)| event).collect()
}

/// Each record's values of the gathered variables.
fn times(kept: &Kept, layout: &Layout) -> Result<Vec<Vec<f64>>> {
    let mut times = vec![Vec::new(); kept.steps.len()];
    for own in layout.gathered() {
        let values = read_records(&kept.file, own, 0, times.len())?;
        times.iter_mut().zip(values.chunks(own.record_size())).for_each(|(all, values)| all.extend(values));
    }
    Ok(times)
}

fn read_records(file: &File, own: &Variable, first: usize, records: usize) -> Result<Vec<f64>> {
    let (mut start, mut count) = (vec![0; own.dimensions.len()], own.shape());
    (start[0], count[0]) = (first, records);
    file.read(file.require(&own.name)?, &start, &count)
}

/// The layout that a file of large records had just before its last kept commit, if this writer has made it.
pub fn retrace(kept: &Kept, mut layout: Layout) -> Option<Layout> {
    let times = times(kept, &layout).ok()?;
    let mut sizes = vec![layout.plain_sizes(); usize::from(!kept.steps.is_empty())];
    for (place, own) in
        layout.header().variables.iter().enumerate().filter(|(_, own)| own.deflate > 0 && own.has_records())
    {
        sizes.resize(kept.steps.len(), layout.plain_sizes());
        let chunks = layout.order().iter().enumerate().filter(|(_, id)| id.variable == place);
        let chunks = Vec::from_iter(
            (0..sizes.len()).flat_map(|record| chunks.clone().map(move |(slot, &id)| (record, slot, id))),
        );
        let starts = Vec::from_iter(chunks.iter().map(|&(record, _, id)| layout.block_of(id, record).0));
        let stored = kept.file.chunk_bytes(kept.file.variable(&own.name)?, &starts)?;
        chunks.into_iter().zip(stored).for_each(|((record, slot, _), bytes)| sizes[record][slot] = bytes);
    }
    for event in events(kept) {
        layout.skip_commit();
        match event {
            Event::Record(record) => {
                _ = layout.end_record(&sizes[record.min(sizes.len() - 1)], &times[record])
            }
            Event::Change(name, settings) => layout.add_attribute(&name, settings.into()),
        }
    }
    Some(layout)
}

/// Writes the kept records anew, whatever wrote them.
pub fn copy(kept: &Kept, into: &mut RecordFile, threads: usize) -> Result<()> {
    let layout = into.layout().clone();
    let (times, sizes) = (times(kept, &layout)?, layout.plain_sizes());
    let mut source = Source { kept, layout: &layout, first: 0, records: BTreeMap::new() };
    for event in events(kept) {
        let record = match event {
            Event::Record(record) => record,
            Event::Change(name, settings) => {
                into.add_attribute(&name, settings.into())?;
                continue;
            }
        };
        let mut offset = 0;
        for (ids, sizes) in layout.order().chunks(CHUNKS_AT_ONCE).zip(sizes.chunks(CHUNKS_AT_ONCE)) {
            let read = ids.iter().zip(sizes).map(|(&id, &bytes)| Ok((id, bytes, source.chunk(id, record)?)));
            let threads = if sizes.iter().sum::<usize>() > BATCH_VALUES / 8 { threads } else { 1 };
            let stored = map_on_threads(
                threads,
                read.collect::<Result<_>>()?,
                |(id, bytes, values): (ChunkId, _, Vec<f64>)| match layout.header().variables[id.variable] {
                    Variable { kind, deflate: 0, .. } => (false, Lot::Values(values).stored_as(kind)),
                    Variable { kind, deflate, .. } => {
                        (true, Lot::Bytes(deflated(kind, &values, bytes / kind.bytes(), deflate)))
                    }
                },
            );
            for ((is_compressed, lot), &stride) in stored.into_iter().zip(sizes) {
                match is_compressed {
                    true => into.append_chunk(lot.bytes())?,
                    false => into.write_in_record(&Extent { offset, rows: 1, stride, lot })?,
                }
                offset += stride as u64;
            }
        }
        into.end_record(&times[record])?;
    }
    Ok(())
}

/// Small records are read many at once.
struct Source<'a> {
    kept: &'a Kept,
    layout: &'a Layout,
    /// For each variable, some records from the `first` on.
    first: usize,
    records: BTreeMap<usize, Vec<f64>>,
}

impl Source<'_> {
    fn chunk(&mut self, id: ChunkId, record: usize) -> Result<Vec<f64>> {
        let (file, variables) = (&self.kept.file, &self.layout.header().variables);
        let (own, (start, count)) = (&variables[id.variable], self.layout.block_of(id, record));
        let all: usize =
            variables.iter().filter(|variable| variable.has_records()).map(Variable::record_size).sum();
        let together = BATCH_VALUES / all;
        if together == 0 {
            return file.read(file.require(&own.name)?, &start, &count);
        }
        if record >= self.first + together {
            (self.first, self.records) = (record, BTreeMap::new());
        }
        if !self.records.contains_key(&id.variable) {
            let records = together.min(self.kept.steps.len() - self.first);
            self.records.insert(id.variable, read_records(file, own, self.first, records)?);
        }
        // A chunk is cut along one axis at most, so its values lie together.
        let axes = own.shape().into_iter().zip(start).skip(1);
        let first = axes.fold(record - self.first, |index, (length, start)| index * length + start);
        Ok(self.records[&id.variable][first..][..count.iter().product()].to_vec())
    }
}
