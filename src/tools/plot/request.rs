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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Map,
    /// Zonal means against latitude and level.
    Section,
    /// The area mean against time.
    Series,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub file: PathBuf,
    pub variable: String,
    pub view: View,
    /// Whether every record is a frame.
    pub animates: bool,
    /// A file whose field is subtracted.
    pub minus: Option<PathBuf>,
    /// A file of parcels whose tracks are drawn over the map, and the most that are.
    pub tracks: Option<(PathBuf, usize)>,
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
