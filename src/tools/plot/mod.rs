//! Draws one horizontal slice of a field as a PNG map, or a time series as a line.

mod canvas;
mod chart;
mod choice;
mod figure;
mod raster;
mod request;
mod scale;
mod series;
mod slice;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::error::Result;
use crate::storage::write_whole;
pub use request::{Level, Request, Time};
use series::Series;
use slice::Slice;

/// Draws the picture, and returns a line that says what it shows.
pub fn plot(request: &Request, picture: &Path) -> Result<String> {
    if let Some(series) = Series::read(request)? {
        write_whole(picture, |file| file.write_all(&chart::draw(&series, request).png()))?;
        return Ok(format!(
            "{}, {} records, {}",
            request.variable,
            series.points.len(),
            series.describe_extremes()
        ));
    }
    let slice = Slice::read(request)?;
    let png = figure::draw(&slice, request).png();
    write_whole(picture, |file| file.write_all(&png))?;
    let parts = [&request.variable, &slice.caption, &slice.describe_extremes()];
    Ok(parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(", "))
}
