//! Means of a field: along the circles of latitude at each level, or over its whole area at each time.

use super::choice::Elevation;
use super::request::{Level, Time};
use super::series::Series;
use super::slice::{Arrangement, Slice};
use super::source::Sources;
use crate::error::Result;
use crate::regrid::row_areas;

/// The zonal means of one record, against latitude and level.
pub fn section(sources: &Sources, time: Option<Time>) -> Result<Slice> {
    let (name, file) = (&sources.request.variable, &sources.own.file);
    let mut section = Slice::read(sources, time, Some(Level::Number(1)))?;
    if section.planar || section.arrangement == Arrangement::Stations {
        return Err(file.error(format!("`{name}` is not on the globe, so it has no zonal means")));
    }
    let (latitudes, bands) = bands(&section);
    let (mut rows, mut of_heights) = (Vec::new(), false);
    for number in 1..=section.counts[1].unwrap_or(0) {
        let slice = Slice::read(sources, time, Some(Level::Number(number)))?;
        of_heights = matches!(slice.elevation, Some(Elevation::Metres(_)));
        let up = match slice.elevation {
            Some(Elevation::Metres(height)) if height.is_finite() => height,
            Some(Elevation::Hectopascals(pressure)) if pressure.is_finite() => -pressure,
            _ => return Err(file.error(format!("the levels of `{name}` have neither pressures nor heights"))),
        };
        let area = |point: usize| slice.areas.as_ref().map_or(1.0, |areas| areas[point]);
        rows.push((up, means(&slice.values, latitudes.len(), |point| (bands[point], area(point)))));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    section.caption[1] = None;
    Ok(Slice {
        long_name: format!("zonal mean of {}", section.long_name),
        arrangement: Arrangement::Section { of_heights },
        east: latitudes,
        north: rows.iter().map(|row| row.0).collect(),
        values: rows.into_iter().flat_map(|row| row.1).collect(),
        ..section
    })
}

/// The latitudes of a section, and the one that each point counts for. Columns fall into bands that are
/// about an element wide, so that none is empty.
fn bands(slice: &Slice) -> (Vec<f64>, Vec<usize>) {
    let points = slice.values.len();
    if slice.arrangement == Arrangement::Grid {
        return (slice.north.clone(), (0..points).map(|point| point / slice.east.len()).collect());
    }
    let count = (0.3 * (points as f64).sqrt()).ceil() as usize;
    let width = 180.0 / count as f64;
    let band = |latitude: &f64| (((latitude + 90.0) / width) as usize).min(count - 1);
    (
        (0..count).map(|band| (band as f64 + 0.5) * width - 90.0).collect(),
        slice.north.iter().map(band).collect(),
    )
}

/// The area-weighted mean of one level, record by record.
pub fn area_means(sources: &Sources) -> Result<Series> {
    let (request, file) = (sources.request, &sources.own.file);
    let mut first = Slice::read(sources, Some(Time::Record(0)), request.level)?;
    let (Some(records), Some(_)) = (first.counts[0], first.day) else {
        return Err(file.error(format!("`{}` has no axis of times", request.variable)));
    };
    let areas = match first.arrangement {
        Arrangement::Grid if !first.planar => {
            let rows = row_areas(&Vec::from_iter(first.north.iter().map(|latitude| latitude.to_radians())));
            rows.into_iter().flat_map(|area| std::iter::repeat_n(area, first.east.len())).collect()
        }
        Arrangement::Columns => first.areas.take().ok_or_else(|| {
            file.error("a mean over native columns needs `cell_area` or `area` in the file")
        })?,
        _ => vec![1.0; first.values.len()],
    };
    let mut points = Vec::new();
    for record in 0..records {
        let slice = Slice::read(sources, Some(Time::Record(record as i64)), request.level)?;
        let point = [slice.day.unwrap_or(f64::NAN), means(&slice.values, 1, |point| (0, areas[point]))[0]];
        points.extend(Some(point).filter(|point| point.iter().all(|x| x.is_finite())));
    }
    if points.is_empty() {
        return Err(file.error(format!("`{}` is missing everywhere on this level", request.variable)));
    }
    first.caption[0] = None;
    Ok(Series {
        long_name: first.captioned(&format!("mean of {}", first.long_name)),
        units: first.units,
        source: first.source,
        points,
    })
}

/// For each of so many groups, the weighted mean of its values that are not missing. `place` gives a point's group and weight.
fn means(values: &[f64], groups: usize, place: impl Fn(usize) -> (usize, f64)) -> Vec<f64> {
    let mut sums = vec![[0.0; 2]; groups];
    for (point, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        let (group, weight) = place(point);
        sums[group] = [sums[group][0] + weight * value, sums[group][1] + weight];
    }
    sums.into_iter().map(|[sum, weight]| sum / weight).collect()
}
