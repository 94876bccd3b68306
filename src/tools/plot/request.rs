//! What a picture is to show.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug)]
pub enum Time {
    /// From 0; a negative one counts back from the end.
    Record(i64),
    /// The record nearest this many days.
    Day(f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Level {
    /// From 1, in the file's order.
    Number(usize),
    /// The level nearest this many hPa.
    Pressure(f64),
    /// The level nearest this many metres.
    Height(f64),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub file: PathBuf,
    pub variable: String,
    /// A file whose field is subtracted.
    pub minus: Option<PathBuf>,
    /// `None` is the last record.
    pub time: Option<Time>,
    /// `None` is the level nearest the ground.
    pub level: Option<Level>,
    /// The ends of the colour bar; `None` follows the data.
    pub range: Option<[f64; 2]>,
    pub title: Option<String>,
    /// Pixels.
    pub width: usize,
}
