//! Cuts a record into batches of bounded size. The cuts follow from the grid alone.

use std::ops::Range;
use std::sync::Arc;

use super::schema::{Entry, Schema};

/// The most values in a batch, over all ranks.
pub const BATCH_VALUES: usize = 1 << 22;

/// The steps that a record stands for; the same two unless it is a mean.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub step: u64,
    pub from_step: u64,
}

/// Some levels of one entry in one band.
#[derive(Clone)]
pub struct Piece {
    pub entry: usize,
    pub levels: Range<usize>,
    pub band: usize,
}

/// What travels to the root in one message: each piece in turn, as `[level][target]`.
#[derive(Clone)]
pub struct Batch {
    pub schema: Arc<Schema>,
    /// `None` for the constants.
    pub stamp: Option<Stamp>,
    pub pieces: Vec<Piece>,
    pub ends_record: bool,
}

fn entries(schema: &Schema, stamp: Option<Stamp>) -> &[Entry] {
    if stamp.is_some() { &schema.recorded } else { &schema.constants }
}

/// The levels of a piece, with bands of this length.
pub fn most_levels(band: usize) -> usize {
    (BATCH_VALUES / band).max(1)
}

/// A record, or with no stamp the constants.
pub fn cut(schema: &Arc<Schema>, stamp: Option<Stamp>) -> Vec<Batch> {
    let bands = &schema.remapper.bands;
    let most_levels = most_levels(bands[0].len());
    let batch = |pieces, ends_record| Batch { schema: schema.clone(), stamp, pieces, ends_record };
    let (mut batches, mut pieces, mut values) = (Vec::new(), Vec::new(), 0);
    for (entry, count) in entries(schema, stamp).iter().map(|entry| entry.levels.unwrap_or(1)).enumerate() {
        for levels in (0..count).step_by(most_levels).map(|first| first..count.min(first + most_levels)) {
            for (band, targets) in bands.iter().enumerate() {
                let size = levels.len() * targets.len();
                if values + size > BATCH_VALUES && !pieces.is_empty() {
                    batches.push(batch(std::mem::take(&mut pieces), false));
                    values = 0;
                }
                pieces.push(Piece { entry, levels: levels.clone(), band });
                values += size;
            }
        }
    }
    batches.extend((stamp.is_some() || !pieces.is_empty()).then(|| batch(pieces, true)));
    batches
}

impl Batch {
    /// The values of all ranks, and of this one.
    pub fn lengths(&self) -> [usize; 2] {
        let remapper = &self.schema.remapper;
        [&remapper.bands, &remapper.shares]
            .map(|bands| self.pieces.iter().map(|piece| piece.levels.len() * bands[piece.band].len()).sum())
    }

    pub fn entries(&self) -> &[Entry] {
        entries(&self.schema, self.stamp)
    }
}
