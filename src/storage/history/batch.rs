//! Groups a record's pieces into batches, and says who gets which part of each, and what becomes of it.

use std::sync::Arc;

use super::contents::BATCH_VALUES;
use super::pieces::{Piece, pieces};
use super::schema::{Entry, Schema};
use crate::netcdf::{Kind, Layout, deflated};
use crate::regrid::{Remapper, row_means};
use crate::storage::transit::{Cargo, Extent, Lot, Packed, Patch, Strips};

/// Smaller chunks are not worth another rank or thread.
const FEWEST_TO_DEAL: usize = 1 << 12;

/// What leaves the device together: each piece in turn, as `[level][target]`.
pub struct Batch {
    pub pieces: Vec<Piece>,
    /// The values of all ranks, and of this one.
    pub length: usize,
    pub own_length: usize,
    strips: Arc<Strips>,
    patches: Vec<Patch>,
    slots: Vec<Slot>,
    threads: usize,
}

/// Where and how a patch is stored.
struct Slot {
    kind: Kind,
    /// From the record's start, as if it were not compressed; for a constant, from the file's.
    offset: u64,
    /// The targets in a full band, and those that give one stored value.
    band: usize,
    points_per_value: usize,
    deflate: u8,
}

/// The ways that a stream's values can take.
pub struct Routes<'a> {
    pub schema: &'a Schema,
    pub remapper: &'a Remapper,
    pub layout: &'a Layout,
    pub strips: Arc<Strips>,
    pub writers: usize,
    pub compressors: Vec<usize>,
    pub threads: usize,
}

impl Routes<'_> {
    /// A record has one at least.
    pub fn of_record(&self) -> Vec<Arc<Batch>> {
        let mut batches = self.cut(&self.schema.recorded);
        batches.extend(batches.is_empty().then(|| Arc::new(self.empty_batch())));
        batches
    }

    pub fn of_constants(&self) -> Vec<Arc<Batch>> {
        self.cut(&self.schema.constants)
    }

    fn empty_batch(&self) -> Batch {
        let (pieces, patches, slots) = Default::default();
        Batch { pieces, length: 0, own_length: 0, strips: self.strips.clone(), patches, slots, threads: 1 }
    }

    fn cut(&self, entries: &[Entry]) -> Vec<Arc<Batch>> {
        let (mut batches, mut offset, mut turn) = (Vec::<Batch>::new(), 0, 0);
        let (band, points_per_value) =
            (self.schema.bands[0].len(), self.schema.stream.points_per_value(&self.schema.targets));
        for piece in pieces(self.schema, entries) {
            let (entry, levels) = (&entries[piece.entry], piece.levels.len());
            let (points, places) =
                (self.schema.bands[piece.band].clone(), self.remapper.shares[piece.band].clone());
            if batches
                .last()
                .is_none_or(|last| last.length + levels * points.len() > BATCH_VALUES * self.writers)
            {
                batches.push(self.empty_batch());
            }
            let batch = batches.last_mut().expect("one has begun");
            let (kind, is_constant) = (entry.variable.kind, !entry.variable.has_records());
            let bytes = |points: usize| (points / points_per_value * kind.bytes()) as u64;
            let start = if is_constant {
                self.layout.address_of(&entry.variable.name) + bytes(points.start)
            } else {
                offset
            };
            let deflate = if is_constant { 0 } else { entry.variable.deflate };
            let whole = Patch {
                rank: 0,
                points: points.clone(),
                rows: levels,
                start: batch.own_length,
                places: places.clone(),
            };
            if deflate == 0 && points_per_value == 1 {
                for (rank, part) in self.strips.cut(points.clone()) {
                    batch.slots.push(Slot {
                        kind,
                        offset: start + bytes(part.start - points.start),
                        band,
                        points_per_value,
                        deflate,
                    });
                    batch.patches.push(Patch { rank, points: part, ..whole.clone() });
                }
            } else {
                let (rows, is_dealt) = (entry.chunk_levels(), entry.chunk_levels() * band >= FEWEST_TO_DEAL);
                for level in (0..levels).step_by(rows) {
                    turn += usize::from(is_dealt);
                    let rank = if is_dealt { self.compressors[turn % self.compressors.len()] } else { 0 };
                    batch.slots.push(Slot {
                        kind,
                        offset: start + bytes(level * band),
                        band,
                        points_per_value,
                        deflate,
                    });
                    batch.patches.push(Patch {
                        rank,
                        rows,
                        start: whole.start + level * places.len(),
                        ..whole.clone()
                    });
                }
                batch.threads = batch.threads.max(if is_dealt { self.threads } else { 1 });
            }
            batch.length += levels * points.len();
            batch.own_length += levels * places.len();
            offset += bytes(levels * band);
            batch.pieces.push(piece);
        }
        batches.into_iter().map(Arc::new).collect()
    }
}

impl Batch {
    /// With no destination yet.
    pub fn cargo(self: &Arc<Self>) -> Cargo {
        let batch = self.clone();
        let pack = Arc::new(move |number, lot| batch.pack(number, lot));
        Cargo {
            strips: self.strips.clone(),
            patches: self.patches[..].into(),
            pack,
            threads: self.threads,
            destination: None,
        }
    }

    fn pack(&self, number: usize, lot: Lot) -> Packed {
        let (Slot { kind, offset, band, points_per_value, deflate }, rows) =
            (&self.slots[number], self.patches[number].rows);
        let band = band / points_per_value;
        let lot =
            if *points_per_value > 1 { Lot::Values(row_means(lot.values(), *points_per_value)) } else { lot };
        let lot = match deflate {
            0 => lot.stored_as(*kind),
            &level => Lot::Bytes(deflated(*kind, lot.values(), rows * band, level)),
        };
        Packed {
            extents: vec![Extent { offset: *offset, rows, stride: band * kind.bytes(), lot }],
            hashed: Vec::new(),
        }
    }
}
