//! Cuts a record into batches of bounded size, and remaps them. The cuts follow from the grid alone.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::sample::{self, Fields, Values};
use super::schema::{Content, Entry, FILL_VALUE, Schema};
use crate::fields::Variable;
use crate::regrid::{LANES, Source};

/// The most values in a batch, over all ranks.
pub const BATCH_VALUES: usize = 1 << 22;
/// A thread is worth starting for this many values.
const VALUES_PER_THREAD: usize = 1 << 17;

/// The steps that a record stands for; the same two unless it is a mean.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub step: u64,
    pub from_step: u64,
}

enum Contents {
    Constants(Vec<Values>),
    /// The model's variables, as fetched.
    Fetched(Fields),
    OnOutputLevels(Fields),
}

/// The node values of one record, or of a stream's constants.
pub struct Record {
    contents: Contents,
    pub batches: Vec<Batch>,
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

impl Record {
    pub fn constants(schema: &Arc<Schema>, values: Vec<Values>) -> Self {
        let batches = if values.is_empty() { Vec::new() } else { cut(schema, None) };
        Self { contents: Contents::Constants(values), batches }
    }

    pub fn instant(schema: &Arc<Schema>, stamp: Stamp, fetched: Fields) -> Self {
        Self { contents: Contents::Fetched(fetched), batches: cut(schema, Some(stamp)) }
    }

    pub fn mean(schema: &Arc<Schema>, stamp: Stamp, means: Fields) -> Self {
        Self { contents: Contents::OnOutputLevels(means), batches: cut(schema, Some(stamp)) }
    }

    /// Remaps the rank's part of each batch into a `buffer`, and hands it to `deliver` until that
    /// returns false.
    pub fn remap(
        self,
        threads: usize,
        buffer: impl Fn() -> Vec<f64>,
        deliver: impl Fn(Batch, Vec<f64>) -> bool,
    ) {
        let contents = match self.contents {
            Contents::Fetched(fetched) => {
                Contents::OnOutputLevels(sample::on_output_levels(&self.batches[0].schema, &fetched))
            }
            ready => ready,
        };
        for batch in self.batches {
            let mut values = buffer();
            batch.remap(&contents, threads, &mut values);
            if !deliver(batch, values) {
                return;
            }
        }
    }
}

fn entries(schema: &Schema, stamp: Option<Stamp>) -> &[Entry] {
    if stamp.is_some() { &schema.recorded } else { &schema.constants }
}

fn cut(schema: &Arc<Schema>, stamp: Option<Stamp>) -> Vec<Batch> {
    let bands = &schema.remapper.bands;
    let most_levels = (BATCH_VALUES / bands[0].len() / LANES).max(1) * LANES;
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
    batches.push(batch(pieces, true));
    batches
}

impl Batch {
    pub fn entries(&self) -> &[Entry] {
        entries(&self.schema, self.stamp)
    }

    fn remap(&self, contents: &Contents, threads: usize, values: &mut Vec<f64>) {
        let remapper = &self.schema.remapper;
        let total = self.pieces.iter().map(|piece| piece.levels.len() * remapper.owned_in(piece.band)).sum();
        values.resize(total, 0.0);
        let mut rest = &mut values[..];
        let mut tasks = Vec::new();
        for piece in &self.pieces {
            for first in piece.levels.clone().step_by(LANES) {
                let levels = first..piece.levels.end.min(first + LANES);
                let out = rest.split_off_mut(..levels.len() * remapper.owned_in(piece.band));
                tasks.push((piece, levels, out.expect("the tasks add up to the total")));
            }
        }
        let helpers = threads.min(tasks.len()).min(total / VALUES_PER_THREAD).saturating_sub(1);
        let tasks = Mutex::new(tasks.into_iter());
        let next = || tasks.lock().expect("taking a task does not panic").next();
        let work = || {
            while let Some((piece, levels, out)) = next() {
                let entry = &self.entries()[piece.entry];
                remapper.apply(contents.source(piece.entry, entry), entry.method, levels, piece.band, out);
                if entry.may_be_missing {
                    out.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = FILL_VALUE);
                }
            }
        };
        std::thread::scope(|scope| {
            (0..helpers).for_each(|_| drop(scope.spawn(work)));
            work();
        });
    }
}

impl Contents {
    fn source(&self, index: usize, entry: &Entry) -> Source<'_> {
        let fields = match self {
            Self::Constants(values) => return Source::Scalar(&values[index]),
            Self::Fetched(fields) | Self::OnOutputLevels(fields) => fields,
        };
        let Content::Variable(variable) = entry.content else { unreachable!("coordinates are constants") };
        match (variable, fields.get(&Variable::U).zip(fields.get(&Variable::V))) {
            (Variable::U, Some((u, v))) => Source::Eastward([u, v]),
            (Variable::V, Some((u, v))) => Source::Northward([u, v]),
            _ => Source::Scalar(&fields[&variable]),
        }
    }
}
