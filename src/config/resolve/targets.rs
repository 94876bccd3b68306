//! The points that a history stream is remapped to: its grid and its vertical axis.

use crate::config::keys::{self as k, Key};
use crate::config::limits::STREAMS;
use crate::config::reader::Reader;
use crate::config::report::Complaint;
use crate::config::{Grid, GridSize, Latitudes, MeshSource, Station, VerticalAxis};

const BOXES: [&Key; STREAMS] =
    [k::output_box1, k::output_box2, k::output_box3, k::output_box4, k::output_box5];
const STATIONS: [&Key; STREAMS] =
    [k::output_stations1, k::output_stations2, k::output_stations3, k::output_stations4, k::output_stations5];
const STATION_NAMES: [&Key; STREAMS] = [
    k::output_station_names1,
    k::output_station_names2,
    k::output_station_names3,
    k::output_station_names4,
    k::output_station_names5,
];
const LEVELS: [&Key; STREAMS] =
    [k::output_levels1, k::output_levels2, k::output_levels3, k::output_levels4, k::output_levels5];

/// A larger pressure level was surely meant in Pa.
const HIGHEST_HPA: f64 = 2000.0;

#[derive(Clone, Copy)]
enum GridKind {
    LatLon,
    Native,
    Box,
    Stations,
}

const GRID_KINDS: &[(&str, GridKind)] = &[
    ("latlon", GridKind::LatLon),
    ("native", GridKind::Native),
    ("box", GridKind::Box),
    ("stations", GridKind::Stations),
];

#[derive(Clone, Copy, PartialEq)]
enum AxisKind {
    Model,
    Pressure,
    Height,
}

const AXIS_KINDS: &[(&str, AxisKind)] =
    &[("model", AxisKind::Model), ("pressure", AxisKind::Pressure), ("height", AxisKind::Height)];

/// HOMME's lat-lon grid, which all streams share.
pub struct LatLonKeys {
    size: GridSize,
    latitudes: Latitudes,
    first_longitude: f64,
}

impl LatLonKeys {
    pub fn read(reader: &mut Reader) -> Self {
        let latitudes = [(1, Latitudes::WithPoles), (2, Latitudes::Gaussian), (3, Latitudes::CellCentres)];
        Self {
            size: GridSize { nlon: reader.get(k::interp_nlon), nlat: reader.get(k::interp_nlat) },
            latitudes: reader.choice(k::interp_gridtype, &latitudes),
            first_longitude: reader.get(k::interp_lon0),
        }
    }
}

pub fn grid(reader: &mut Reader, stream: usize, globe: &LatLonKeys, mesh: &MeshSource) -> Grid {
    let kind = if reader.optional::<String>(k::output_grid.of(stream)).is_some() {
        reader.choice(k::output_grid.of(stream), GRID_KINDS)
    } else if reader.is_given(BOXES[stream - 1]) {
        GridKind::Box
    } else if reader.is_given(STATIONS[stream - 1]) {
        GridKind::Stations
    } else {
        GridKind::LatLon
    };
    match kind {
        GridKind::LatLon => Grid::LatLon {
            size: size(reader, stream, globe, globe.latitudes == Latitudes::WithPoles),
            latitudes: globe.latitudes,
            first_longitude: globe.first_longitude,
        },
        GridKind::Native => Grid::Native,
        GridKind::Box => {
            let size = size(reader, stream, globe, true);
            regional_box(reader, BOXES[stream - 1], size, mesh)
        }
        GridKind::Stations => Grid::Stations(stations(reader, stream, mesh)),
    }
}

/// `None` leaves the size to the mesh. A grid that includes its edges needs a point on each.
fn size(reader: &mut Reader, stream: usize, globe: &LatLonKeys, includes_edges: bool) -> Option<GridSize> {
    let own =
        |reader: &mut Reader, key: &'static Key| Some(reader.get(key.of(stream))).filter(|&count| count > 0);
    let (nlon, nlat) = (own(reader, k::output_nlon), own(reader, k::output_nlat));
    let size = GridSize { nlon: nlon.unwrap_or(globe.size.nlon), nlat: nlat.unwrap_or(globe.size.nlat) };
    let is_first_use = stream == 1 || nlon.or(nlat).is_some();
    let least = size.nlon.min(size.nlat);
    if least == 0 && size.nlon.max(size.nlat) > 0 && is_first_use {
        reader.notice(
            "an output grid's size follows the mesh unless both its longitudes and latitudes are counted",
        );
    } else if least == 1 && includes_edges && is_first_use {
        let culprit = match (size.nlat == 1, nlat, nlon) {
            (true, Some(_), _) => k::output_nlat.of(stream),
            (true, None, _) => k::interp_nlat.into(),
            (false, _, Some(_)) => k::output_nlon.of(stream),
            (false, _, None) => k::interp_nlon.into(),
        };
        reader.refuse(culprit, "a box, or a grid with both poles, needs at least 2 points each way");
    }
    (least > 0).then_some(size)
}

fn is_sphere(mesh: &MeshSource) -> bool {
    matches!(mesh, MeshSource::CubedSphere { .. } | MeshSource::Icosahedral { .. })
}

fn regional_box(reader: &mut Reader, key: &'static Key, size: Option<GridSize>, mesh: &MeshSource) -> Grid {
    let help = "give its west, east, south and north edges";
    let [west, mut east, south, north] = reader.optional::<Vec<f64>>(key).unwrap_or_default()[..] else {
        reader.refuse(key, Complaint::new(format!("a box needs four numbers in {}", key.name), help));
        return Grid::Native;
    };
    if east < west && !matches!(mesh, MeshSource::Plane { .. }) {
        east += 360.0;
    }
    if west >= east || south >= north {
        reader.refuse(key, Complaint::new(format!("{} encloses nothing", key.name), help));
    } else if is_sphere(mesh) && (south < -90.0 || north > 90.0 || east - west > 360.0) {
        reader.refuse(
            key,
            Complaint::new(format!("{} reaches past a pole, or twice round the globe", key.name), help),
        );
    }
    Grid::Box { west, east, south, north, size }
}

fn stations(reader: &mut Reader, stream: usize, mesh: &MeshSource) -> Vec<Station> {
    let (key, names_key) = (STATIONS[stream - 1], STATION_NAMES[stream - 1]);
    let help = "give each station's longitude, then its latitude";
    let numbers: Vec<f64> = reader.optional(key).unwrap_or_default();
    let (positions, odd) = numbers.as_chunks();
    if positions.is_empty() || !odd.is_empty() {
        reader.refuse(key, Complaint::new(format!("stations need pairs of numbers in {}", key.name), help));
    } else if let Some([_, lat]) = positions.iter().find(|[_, lat]| is_sphere(mesh) && lat.abs() > 90.0) {
        reader.refuse(key, Complaint::new(format!("{} has a latitude of {lat}", key.name), help));
    }
    let mut names = reader.texts(names_key);
    if names.is_empty() {
        names = (1..=positions.len()).map(|number| number.to_string()).collect();
    } else if names.len() != positions.len() {
        let (named, count) = (names.len(), positions.len());
        reader.refuse(names_key, format!("{} has {named} names for {count} stations", names_key.name));
    }
    names.into_iter().zip(positions).map(|(name, &[lon, lat])| Station { name, lon, lat }).collect()
}

pub fn vertical(reader: &mut Reader, stream: usize) -> VerticalAxis {
    let key = LEVELS[stream - 1];
    let kind = reader.choice(k::output_vertical.of(stream), AXIS_KINDS);
    let levels: Vec<f64> = reader.optional(key).unwrap_or_default();
    if kind == AxisKind::Model && !levels.is_empty() {
        let help = format!("set output_vertical({stream}) to 'pressure' or 'height'");
        reader.refuse(key, Complaint::new(format!("{} needs a vertical axis", key.name), help));
    } else if kind != AxisKind::Model && levels.is_empty() && !reader.is_faulty(key) {
        let help = format!("list them in {}: pressures in hPa, or heights in m", key.name);
        reader.refuse(
            k::output_vertical.of(stream),
            Complaint::new(format!("stream {stream} has no levels"), help),
        );
    } else if !levels.is_sorted_by(|a, b| a < b) && !levels.is_sorted_by(|a, b| a > b) {
        reader.refuse(key, format!("{} must rise or fall throughout, with no level twice", key.name));
    } else if kind == AxisKind::Pressure && levels.iter().any(|&level| level <= 0.0 || level > HIGHEST_HPA) {
        reader.refuse(key, format!("{} holds pressures in hPa, above 0 and up to {HIGHEST_HPA}", key.name));
    }
    match kind {
        AxisKind::Model => VerticalAxis::Model,
        AxisKind::Pressure => VerticalAxis::Pressure(levels.iter().map(|hpa| hpa * 100.0).collect()),
        AxisKind::Height => VerticalAxis::Height(levels),
    }
}
