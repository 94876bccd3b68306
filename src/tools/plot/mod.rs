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
mod tracks;

use std::path::Path;

use crate::error::{Error, Result};
use crate::storage::write_whole;
pub use request::{Level, Request, Time, View};
use series::Series;
use slice::Slice;
use source::Sources;
use tracks::Tracks;

/// Draws the picture, and returns a line that says what it shows.
pub fn plot(request: &Request, picture: &Path) -> Result<String> {
    let (png, shown) = draw(&Sources::open(request)?)?;
    write_whole(picture, |file| file.write_all(&png))?;
    Ok(shown)
}

fn draw(sources: &Sources) -> Result<(Vec<u8>, String)> {
    let (request, name) = (sources.request, &sources.request.variable);
    if sources.own.file.has_trajectories() {
        return Err(sources
            .own
            .file
            .error("it holds parcels, which are drawn over a history's map with --tracks"));
    }
    let series = match Series::read(sources)? {
        None if request.view == View::Series => Some(means::area_means(sources)?),
        series => series,
    };
    let tracks = request.tracks.as_ref().map(|(path, most)| Tracks::read(path, *most)).transpose()?;
    if let Some(series) = series {
        if tracks.is_some() {
            return Err(Error::in_file(
                &request.file,
                format!("`{name}` is a time series, and tracks need a map"),
            ));
        }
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
    let paint = |slice: &Slice, extremes| {
        let mut figure = figure::draw(slice, request, extremes);
        tracks.iter().try_for_each(|tracks| tracks.draw(&mut figure, slice)).map(|()| figure.canvas)
    };
    let (png, shown) = if request.animates {
        animation::animate(request, read, paint)?
    } else {
        let slice = read(request.time)?;
        let png = paint(&slice, slice.extremes().unwrap_or_default())?.png();
        (png, format!("{}, {}", slice.captioned(name), slice.describe_extremes()))
    };
    Ok((png, shown + &tracks.map_or(String::new(), |tracks| format!(", with {}", tracks.describe()))))
}
