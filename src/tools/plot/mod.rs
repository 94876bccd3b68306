//! Draws a field as a PNG map, section or animation, or a time series as a line.

mod animation;
mod canvas;
mod chart;
mod choice;
mod figure;
mod means;
mod raster;
mod request;
mod scale;
mod series;
mod slice;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::error::Result;
use crate::storage::write_whole;
pub use request::{Level, Request, Time, View};
use series::Series;
use slice::Slice;
use source::Sources;

/// Draws the picture, and returns a line that says what it shows.
pub fn plot(request: &Request, picture: &Path) -> Result<String> {
    let (png, shown) = draw(&Sources::open(request)?)?;
    write_whole(picture, |file| file.write_all(&png))?;
    Ok(shown)
}

fn draw(sources: &Sources) -> Result<(Vec<u8>, String)> {
    let (request, name) = (sources.request, &sources.request.variable);
    let series = match Series::read(sources)? {
        None if request.view == View::Series => Some(means::area_means(sources)?),
        series => series,
    };
    if let Some(series) = series {
        let shown = format!("{name}, {} records, {}", series.points.len(), series.describe_extremes());
        return Ok((chart::draw(&series, request).png(), shown));
    }
    let read = |time| match request.view {
        View::Section => means::section(sources, time),
        _ if request.level.is_none() && slice::is_section(&sources.own.file, name) => {
            means::section(sources, time)
        }
        _ => Slice::read(sources, time, request.level),
    };
    if request.animates {
        return animation::animate(request, read);
    }
    let slice = read(request.time)?;
    let png = figure::draw(&slice, request, slice.extremes().unwrap_or_default()).png();
    Ok((png, format!("{}, {}", slice.captioned(name), slice.describe_extremes())))
}
