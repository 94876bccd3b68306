//! The tracks of parcels, over a map.

use std::path::{Path, PathBuf};

use super::canvas::{Colour, INK, PAPER};
use super::figure::Figure;
use super::raster::Window;
use super::slice::{Arrangement, Slice};
use super::source::Source;
use crate::error::{Error, Result};
use crate::netcdf::Unit;
use crate::storage::horizontal_names;

/// A longer leg is cut into pieces of so many degrees, so that it follows its great circle past a pole.
const PIECE: f64 = 0.25;
/// Of a picture of the design's width, in pixels.
const LINE: f32 = 0.8;
const DOT: f32 = 2.6;
const RIM: f32 = 0.9;

pub struct Tracks {
    path: PathBuf,
    planar: bool,
    /// The parcels in the file.
    count: usize,
    days: Vec<f64>,
    /// For each parcel that is drawn, its two coordinates in each record.
    places: Vec<Vec<[f64; 2]>>,
}

impl Tracks {
    /// Those of the file's first parcels, up to so many.
    pub fn read(path: &Path, most: usize) -> Result<Self> {
        let Source { file, days } = Source::open(path)?;
        let along_tracks = |planar: bool| {
            let [east, north] = horizontal_names(planar).map(|name| file.variable(name));
            let shape = east?.shape();
            let is_track = shape.len() == 2 && shape[0] == days.len() && north?.shape() == shape;
            Some((planar, [east?, north?], *shape.get(1)?)).filter(|_| is_track)
        };
        let Some((planar, coordinates, count)) = along_tracks(false).or_else(|| along_tracks(true)) else {
            return Err(file.error("it has no tracks: --tracks takes a run's parcels.nc"));
        };
        let (drawn, unit) = (count.min(most), if planar { Unit::METRE } else { Unit::DEGREE });
        let [east, north] = coordinates.map(|variable| {
            let (values, size) =
                (file.values(variable, &[0, 0], &[days.len(), drawn]), variable.size_in(unit));
            values.map(|values| Vec::from_iter(values.into_iter().map(|value| value * size.unwrap_or(1.0))))
        });
        let (east, north) = (east?, north?);
        let track =
            |parcel| (parcel..east.len()).step_by(drawn).map(|index| [east[index], north[index]]).collect();
        Ok(Self { path: path.to_owned(), planar, count, places: (0..drawn).map(track).collect(), days })
    }

    pub fn describe(&self) -> String {
        match self.places.len() {
            1 if self.count == 1 => "1 track".into(),
            drawn if drawn == self.count => format!("{drawn} tracks"),
            drawn => format!("the first {drawn} of {} tracks", self.count),
        }
    }

    /// Up to the map's day, with a dot at each parcel's last record.
    pub fn draw(&self, figure: &mut Figure, map: &Slice) -> Result<()> {
        if matches!(map.arrangement, Arrangement::Section { .. }) || map.planar != self.planar {
            let surface = if self.planar { "plane" } else { "globe" };
            return Err(Error::in_file(
                &self.path,
                format!("its tracks need a map of the {surface} under them"),
            ));
        }
        let (window, day) = (Window::around(map), map.day);
        let records = self.days.partition_point(|&own| day.is_none_or(|day| own <= day + 1e-6));
        let tracks = self.places.iter().map(|track| &track[..records]);
        let mut pen = Pen::new(figure, window, self.planar);
        for (colour, rim) in [(PAPER, RIM), (INK, 0.0)] {
            for track in tracks.clone() {
                let legs = track.windows(2).flat_map(|leg| self.pieces(leg[0], leg[1], window));
                legs.for_each(|[from, to]| pen.line(from, to, LINE + rim));
                track.last().inspect(|&&place| pen.line(place, place, DOT + rim));
            }
            pen.ink(figure, colour, if rim > 0.0 { 0.55 } else { 0.9 });
        }
        Ok(())
    }

    /// A leg across a periodic edge is left out.
    fn pieces(&self, from: [f64; 2], to: [f64; 2], window: Window) -> Vec<[[f64; 2]; 2]> {
        if self.planar {
            let is_short = (0..2).all(|axis| (to[axis] - from[axis]).abs() < window.sides()[axis] / 2.0);
            return Vec::from_iter(is_short.then_some([from, to]));
        }
        let ends = [from, to].map(|[lon, lat]| {
            let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
                (libm::sincos(lon.to_radians()), libm::sincos(lat.to_radians()));
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat]
        });
        let count = (((to[0] - from[0]).abs() + (to[1] - from[1]).abs()).min(180.0) / PIECE) as usize + 1;
        let place = |piece: usize| {
            let [x, y, z] =
                [0, 1, 2].map(|k| ends[0][k] + (ends[1][k] - ends[0][k]) * piece as f64 / count as f64);
            [libm::atan2(y, x), libm::atan2(z, libm::hypot(x, y))].map(f64::to_degrees)
        };
        (0..count).map(|piece| [place(piece), place(piece + 1)]).collect()
    }
}

/// How much of each of a map's pixels its lines cover. Lines that meet are no darker than one.
struct Pen {
    window: Window,
    planar: bool,
    size: [usize; 2],
    zoom: f32,
    cover: Vec<f32>,
}

impl Pen {
    fn new(figure: &Figure, window: Window, planar: bool) -> Self {
        let size = figure.map_size();
        Self { window, planar, size, zoom: figure.zoom, cover: vec![0.0; size[0] * size[1]] }
    }

    fn pixel(&self, [east, north]: [f64; 2]) -> [f64; 2] {
        let (from_west, [across, up]) = (east - self.window.east[0], self.window.sides());
        // What lies outside a regional map lies on its nearer side.
        let beyond = (360.0 - across).max(0.0) / 2.0;
        let from_west = if self.planar { from_west } else { (from_west + beyond).rem_euclid(360.0) - beyond };
        [from_west / across * self.size[0] as f64, (self.window.north[1] - north) / up * self.size[1] as f64]
    }

    /// One that would cross half of the map has left it on one side, and come back on the other.
    fn line(&mut self, from: [f64; 2], to: [f64; 2], half_width: f32) {
        let ([x0, y0], [x1, y1], [width, height]) = (self.pixel(from), self.pixel(to), self.size);
        let (reach, length) = (f64::from(half_width * self.zoom) + 0.5, libm::hypot(x1 - x0, y1 - y0));
        if length.is_nan() || (x1 - x0).abs() > width as f64 / 2.0 || length > (width + height) as f64 {
            return;
        }
        let dabs = (2.0 * length) as usize + 1;
        for share in (0..=dabs).map(|dab| dab as f64 / dabs as f64) {
            let [x, y] = [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
            let near =
                |centre: f64, end: usize| (centre - reach) as usize..end.min((centre + reach + 1.0) as usize);
            for (row, column) in
                near(y, height).flat_map(|row| near(x, width).map(move |column| (row, column)))
            {
                let cover = reach - libm::hypot(column as f64 + 0.5 - x, row as f64 + 0.5 - y);
                let pixel = &mut self.cover[row * width + column];
                *pixel = pixel.max(cover.min(1.0) as f32);
            }
        }
    }

    /// Lays its lines on the map, and starts afresh.
    fn ink(&mut self, figure: &mut Figure, colour: Colour, opacity: f32) {
        for (y, row) in figure.rows.clone().zip(self.cover.chunks_mut(self.size[0])) {
            for (x, cover) in figure.columns.clone().zip(row) {
                figure.canvas.blend(x, y, colour, opacity * std::mem::take(cover));
            }
        }
    }
}
