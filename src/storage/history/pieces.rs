//! Cuts a record into pieces of bounded size, which lie in the file in their order. They follow from the grid alone.

use std::ops::Range;

use super::contents::most_levels;
use super::schema::{Entry, Schema};
use crate::netcdf::{ChunkId, Header, Layout};

/// Some levels of one entry in one band.
#[derive(Clone)]
pub struct Piece {
    pub entry: usize,
    pub levels: Range<usize>,
    pub band: usize,
}

pub fn pieces<'a>(schema: &'a Schema, entries: &'a [Entry]) -> impl Iterator<Item = Piece> + 'a {
    let most = most_levels(schema.bands[0].len());
    entries.iter().map(|entry| entry.levels.unwrap_or(1)).enumerate().flat_map(move |(entry, count)| {
        (0..count).step_by(most).flat_map(move |first| {
            (0..schema.bands.len()).map(move |band| Piece {
                entry,
                levels: first..count.min(first + most),
                band,
            })
        })
    })
}

/// That of an empty file. `header` is the schema's, but for its attributes.
pub fn layout(schema: &Schema, header: Header) -> Layout {
    let chunks = pieces(schema, &schema.recorded).flat_map(|Piece { entry, levels, band }| {
        let entry = &schema.recorded[entry];
        let place = schema.header.variables.iter().position(|variable| variable.name == entry.variable.name);
        let variable = place.expect("the header has each entry");
        levels
            .step_by(entry.chunk_levels())
            .map(move |level| ChunkId { variable, number: level * schema.bands.len() + band })
    });
    Layout::new(header, chunks.collect())
}
