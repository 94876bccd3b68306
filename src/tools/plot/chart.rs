//! Lays out a time series as a line.

use super::canvas::{Canvas, Colour, INK};
use super::figure::{Figure, capitalised, position, superscript, typeset_number, typeset_units};
use super::request::Request;
use super::scale::{compact, multiples, round_step};
use super::series::Series;

const LINE: Colour = [33, 102, 172];
/// Up to so many records are marked one by one.
const FEW_RECORDS: usize = 60;

pub fn draw(series: &Series, request: &Request) -> Canvas {
    let mut figure = Figure::with_aspect(request.width, 0.45, 76.0);
    let (days, values) =
        (widened(series.extremes(0), 0.0), request.range.unwrap_or(widened(series.extremes(1), 0.05)));
    let (columns, rows, line) = (figure.columns.clone(), figure.rows.clone(), figure.length(1.0));
    for day in multiples(round_step((days[1] - days[0]) / 10.0), days) {
        let x = position(day, days, &columns);
        figure.canvas.fill(x..x + line, rows.clone(), INK, 0.15);
        figure.label(&typeset_number(day), [x, rows.end + figure.length(26.0)], 0.5);
    }

    // A budget may change only in its last digits, so labels count from a round value and share a power of ten.
    let step = round_step((values[1] - values[0]) / 8.0);
    let ticks = multiples(step, values);
    let origin = ticks.first().copied().filter(|first| first.abs() > 1e4 * step).unwrap_or(0.0);
    let reach = (values[0] - origin).abs().max((values[1] - origin).abs());
    let power = if (0.1..1e5).contains(&reach) { 0 } else { libm::log10(reach).floor() as i32 };
    for value in ticks {
        let y = position(value, [values[1], values[0]], &rows);
        figure.canvas.fill(columns.clone(), y..y + line, INK, 0.15);
        let label = ((value - origin) / step).round() * step / libm::exp10(power.into());
        figure.label(
            &typeset_number(label),
            [columns.start - figure.length(8.0), y + figure.length(6.0)],
            1.0,
        );
    }
    let mut legend = format!(
        "days (across) and {}",
        if power == 0 { String::new() } else { format!("10{} ", superscript(&power.to_string())) }
    );
    legend +=
        Some(&typeset_units(&series.units)).filter(|units| !units.is_empty()).map_or("value", |units| units);
    if origin != 0.0 {
        legend += &format!(" above {}", compact(origin, 16));
    }
    figure.label(
        &format!("{legend} (up)"),
        [(columns.start + columns.end) / 2, rows.end + figure.length(56.0)],
        0.5,
    );

    let pixel = |&[day, value]: &[f64; 2]| {
        [
            position(day, days, &columns),
            position(value.clamp(values[0], values[1]), [values[1], values[0]], &rows),
        ]
    };
    let mut pixels = Vec::from_iter(series.points.iter().map(pixel));
    pixels.dedup();
    let mut dot =
        |[x, y]: [i64; 2], half: i64| figure.canvas.fill(x - half..x + half, y - half..y + half, LINE, 1.0);
    for &[from, to] in pixels.array_windows() {
        let length = (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
        (0..=length).for_each(|done| {
            dot([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * done / length), line)
        });
    }
    pixels
        .iter()
        .filter(|_| series.points.len() <= FEW_RECORDS || pixels.len() == 1)
        .for_each(|&at| dot(at, 3 * line));
    figure.canvas.frame(columns, rows, line);
    let title = request.title.clone().unwrap_or_else(|| capitalised(&series.long_name));
    figure.add_headings(&title, &series.source, &series.describe_extremes());
    figure.canvas
}

/// A range with a margin, and wide enough for its ends to be told apart.
fn widened([low, high]: [f64; 2], margin: f64) -> [f64; 2] {
    let least =
        if low == high { low.abs().max(1.0) * 0.1 } else { (1e-14 * high.abs().max(low.abs())).max(1e-280) };
    let extra = (margin * (high - low)).max(if high - low < least { least } else { 0.0 });
    [low - extra, high + extra]
}
