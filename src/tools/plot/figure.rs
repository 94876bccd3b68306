//! Lays out a map with its title, axes and colour bar.

use std::ops::Range;

use super::canvas::{Canvas, Colour, INK};
use super::raster::{Window, rasterise};
use super::request::Request;
use super::scale::{ColourScale, compact, multiples, round_step};
use super::slice::{Arrangement, Slice};

const MISSING: Colour = [205, 205, 205];
const FAINT: Colour = [105, 105, 105];
/// Lengths and type sizes below are those of a picture this many pixels wide.
const DESIGN_WIDTH: f32 = 1200.0;
const LABEL_SIZE: f32 = 18.0;

pub struct Figure {
    pub(super) canvas: Canvas,
    pub(super) zoom: f32,
    /// The map's pixels.
    pub(super) columns: Range<i64>,
    pub(super) rows: Range<i64>,
}

/// That of a slice, whose colour bar holds the `extremes`, unless the request has a range.
pub fn draw(slice: &Slice, request: &Request, extremes: [f64; 2]) -> Figure {
    let window = Window::around(slice);
    let scale = ColourScale::new(extremes, request.range, request.minus.is_some());
    let mut figure = match slice.arrangement {
        Arrangement::Section { .. } => Figure::with_aspect(request.width, 0.5, 150.0),
        _ => Figure::new(request.width, window),
    };
    figure.paint(slice, window, &scale);
    figure.label_axes(window, slice);
    figure.add_colour_bar(&scale, &typeset_units(&slice.units));
    let title = slice.captioned(&capitalised(&slice.long_name));
    figure.add_headings(request.title.as_ref().unwrap_or(&title), &slice.source, &slice.describe_extremes());
    figure
}

impl Figure {
    /// The map keeps its proportions unless it is more than eight times as long as it is wide.
    fn new(width: usize, window: Window) -> Self {
        let [eastward, northward] = window.sides();
        Self::with_aspect(width, (northward / eastward).clamp(0.125, 8.0) as f32, 150.0)
    }

    /// `below` is the room under the frame.
    pub fn with_aspect(width: usize, aspect: f32, below: f32) -> Self {
        let zoom = width as f32 / DESIGN_WIDTH;
        let across = 1060.0_f32.min(820.0 / aspect);
        let left = 90.0 + (1060.0 - across) / 2.0;
        let pixels = |from: f32, length: f32| (from * zoom) as i64..((from + length) * zoom) as i64;
        let canvas = Canvas::new(width, ((84.0 + across * aspect + below) * zoom) as usize);
        Self { canvas, zoom, columns: pixels(left, across), rows: pixels(84.0, across * aspect) }
    }

    pub(super) fn map_size(&self) -> [usize; 2] {
        [&self.columns, &self.rows].map(|pixels| (pixels.end - pixels.start) as usize)
    }

    pub(super) fn length(&self, design: f32) -> i64 {
        ((design * self.zoom).round() as i64).max(1)
    }

    pub(super) fn label(&mut self, text: &str, at: [i64; 2], anchor: f32) {
        self.canvas.text(text, at, anchor, LABEL_SIZE * self.zoom, INK);
    }

    fn paint(&mut self, slice: &Slice, window: Window, scale: &ColourScale) {
        let size = self.map_size();
        for (y, row) in self.rows.clone().zip(rasterise(slice, window, size).chunks(size[0])) {
            for (x, &value) in self.columns.clone().zip(row) {
                self.canvas.blend(x, y, if value.is_nan() { MISSING } else { scale.colour(value) }, 1.0);
            }
        }
        self.canvas.frame(self.columns.clone(), self.rows.clone(), self.length(1.0));
    }

    fn label_axes(&mut self, window: Window, slice: &Slice) {
        let (line, tick) = (self.length(1.0), self.length(7.0));
        let (columns, rows) = (self.columns.clone(), self.rows.clone());
        let (length, metres) = if window.sides()[0] >= 5000.0 { ("km", 1000.0) } else { ("m", 1.0) };
        let ([across, up], names) = match slice.arrangement {
            Arrangement::Section { of_heights } => {
                let (name, unit) = if of_heights { ("height, km", 1000.0) } else { ("pressure, hPa", -1.0) };
                ([Axis::Latitude, Axis::Multiples(unit)], format!("latitude (across) and {name} (up)"))
            }
            _ if slice.planar => ([Axis::Multiples(metres); 2], format!("x (across) and y (up), {length}")),
            _ => ([Axis::Longitude, Axis::Latitude], String::new()),
        };
        let zoom = self.zoom;
        let ticks = |axis: Axis, range: [f64; 2], pixels: &Range<i64>, spacing: f32| {
            let least =
                (range[1] - range[0]) * f64::from(spacing * zoom) / (pixels.end - pixels.start) as f64;
            let is_wide_angle = !matches!(axis, Axis::Multiples(_)) && least > 10.0;
            let of_circle = [15.0, 30.0, 60.0, 90.0].into_iter().find(|&step| is_wide_angle && step >= least);
            multiples(of_circle.unwrap_or_else(|| round_step(least)), range)
        };
        for value in ticks(across, window.east, &columns, 100.0) {
            let x = position(value, window.east, &columns);
            self.canvas.fill(x..x + line, rows.clone(), INK, 0.15);
            self.canvas.fill(x..x + line, rows.end..rows.end + tick, INK, 1.0);
            self.label(&across.text(value), [x, rows.end + self.length(26.0)], 0.5);
        }
        for value in ticks(up, window.north, &rows, 60.0) {
            let y = position(value, [window.north[1], window.north[0]], &rows);
            self.canvas.fill(columns.clone(), y..y + line, INK, 0.15);
            self.canvas.fill(columns.start - tick..columns.start, y..y + line, INK, 1.0);
            self.label(&up.text(value), [columns.start - self.length(11.0), y + self.length(6.0)], 1.0);
        }
        self.label(&names, [(columns.start + columns.end) / 2, rows.end + self.length(50.0)], 0.5);
    }

    fn add_colour_bar(&mut self, scale: &ColourScale, units: &str) {
        let columns = self.length(190.0)..self.length(1050.0);
        let rows = self.rows.end + self.length(66.0)..self.rows.end + self.length(88.0);
        let bands = [0.0, scale.colours.len() as f64];
        for (band, &colour) in scale.colours.iter().enumerate() {
            let from = position(band as f64, bands, &columns);
            self.canvas.fill(from..columns.end, rows.clone(), colour, 1.0);
        }
        self.canvas.frame(columns.clone(), rows.clone(), self.length(1.0));
        // Very large and very small values share a power of ten, which joins the units.
        let reach = scale.range[0].abs().max(scale.range[1].abs());
        let power = if (0.01..1e6).contains(&reach) { 0 } else { libm::log10(reach).floor() as i32 };
        let mut free_from = f32::MIN;
        for &value in &scale.ticks {
            let (x, text) =
                (position(value, scale.range, &columns), typeset_number(value / libm::exp10(power.into())));
            let half_width = self.canvas.text_width(&text, LABEL_SIZE * self.zoom) / 2.0;
            if x as f32 - half_width >= free_from {
                free_from = x as f32 + half_width + 12.0 * self.zoom;
                self.canvas.fill(x..x + self.length(1.0), rows.end..rows.end + self.length(6.0), INK, 1.0);
                self.label(&text, [x, rows.end + self.length(25.0)], 0.5);
            }
        }
        let factor =
            if power == 0 { String::new() } else { format!("× 10{} ", superscript(&power.to_string())) };
        self.label(
            format!("{factor}{units}").trim(),
            [(columns.start + columns.end) / 2, rows.end + self.length(50.0)],
            0.5,
        );
    }

    pub(super) fn add_headings(&mut self, title: &str, source: &str, extremes: &str) {
        let (left, right) = (self.length(90.0), self.length(1150.0));
        let small = 16.0 * self.zoom;
        let room = (right - left) as f32;
        let fitted =
            |text: &str, size: f32, room: f32| size * (room / self.canvas.text_width(text, size)).min(1.0);
        let title_size = fitted(title, 27.0 * self.zoom, room);
        let source_size = fitted(source, small, 0.95 * room - self.canvas.text_width(extremes, small));
        self.canvas.text(title, [left, self.length(40.0)], 0.0, title_size, INK);
        self.canvas.text(source, [left, self.length(68.0)], 0.0, source_size, FAINT);
        self.canvas.text(&extremes.replace(" -", " −"), [right, self.length(68.0)], 1.0, small, FAINT);
    }
}

#[derive(Clone, Copy)]
enum Axis {
    Longitude,
    Latitude,
    /// Labelled in multiples of this.
    Multiples(f64),
}

impl Axis {
    fn text(self, value: f64) -> String {
        match self {
            Self::Longitude => degrees(180.0 - (180.0 - value).rem_euclid(360.0), ["W", "E"]),
            Self::Latitude => degrees(value, ["S", "N"]),
            Self::Multiples(unit) => typeset_number(value / unit),
        }
    }
}

/// The pixel of a value, on an axis that runs `from` its first pixel `to` its last.
pub fn position(value: f64, [from, to]: [f64; 2], pixels: &Range<i64>) -> i64 {
    pixels.start + ((value - from) / (to - from) * (pixels.end - pixels.start) as f64).round() as i64
}

pub fn typeset_number(value: f64) -> String {
    compact(value, 14).replace('-', "−")
}

fn degrees(value: f64, [negative, positive]: [&str; 2]) -> String {
    let side = if value.abs() < 1e-9 || value.abs() == 180.0 {
        ""
    } else if value < 0.0 {
        negative
    } else {
        positive
    };
    format!("{}°{side}", compact(value.abs(), 9))
}

pub fn superscript(digits: &str) -> String {
    let raised = |sign: char| "0123456789-".find(sign).and_then(|index| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().nth(index));
    digits.chars().map(|sign| raised(sign).unwrap_or(sign)).collect()
}

/// CF's "m2 s-2" as "m² s⁻²", and its "1" as nothing.
pub fn typeset_units(units: &str) -> String {
    let typeset =
        |factor: &str| match factor.trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == '-') {
            "" => factor.to_owned(),
            base => format!("{}{}", base.trim_end_matches('^'), superscript(&factor[base.len()..])),
        };
    if units == "1" { String::new() } else { units.split(' ').map(typeset).collect::<Vec<_>>().join(" ") }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
