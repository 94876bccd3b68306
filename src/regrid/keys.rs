//! The keys that give each history stream its grid and its vertical axis.

use super::settings::{Grid, GridSize, Interpolation, Latitudes, Station, VerticalAxis};
use crate::config::key::{Key, keys};
use crate::config::limits::STREAMS;
use crate::config::{Complaint, Reader};
use crate::mesh::MeshSource;

keys! {
    Analysis, Files;

    /// Longitudes of the output grid. If this or `interp_nlat` is 0, the size follows the mesh.
    interp_nlon: Integer(0, GRID_POINTS), "0", "";
    /// Latitudes of the output grid.
    interp_nlat: Integer(0, GRID_POINTS), "0", "";
    /// Its latitudes. 1: even, with the poles. 2: Gaussian. 3: the centres of equal bands.
    interp_gridtype: ANY_INTEGER, "2", "";
    /// Its first longitude.
    interp_lon0: Between(-360.0, 360.0), "0", "degrees";
    /// 0: each element's polynomial. 1: bilinear between nodes.
    interp_type: ANY_INTEGER, "0", "";
}

keys! {
    Isobar, Files;

    /// Each stream's grid: `latlon`, `zonal`, `native`, `box` or `stations`. Unset is `latlon`, unless the
    /// stream has a box or stations.
    output_grid [PerStream]: Word, "", "";
    /// Longitudes of each stream's `latlon`, `zonal` or `box` grid. 0 follows `interp_nlon`.
    output_nlon [PerStream]: Integer(0, GRID_POINTS), "5*0", "";
    /// Its latitudes. 0 follows `interp_nlat`.
    output_nlat [PerStream]: Integer(0, GRID_POINTS), "5*0", "";
    /// The west, east, south and north edges of stream 1's box. It may cross the date line.
    output_box1 [List(4)]: Real, "", "degrees; m on a plane";
    /// The same for stream 2.
    output_box2 [List(4)]: Real, "", "degrees; m on a plane";
    /// The same for stream 3.
    output_box3 [List(4)]: Real, "", "degrees; m on a plane";
    /// The same for stream 4.
    output_box4 [List(4)]: Real, "", "degrees; m on a plane";
    /// The same for stream 5.
    output_box5 [List(4)]: Real, "", "degrees; m on a plane";
    /// The longitude and latitude of each of stream 1's stations, in turn.
    output_stations1 [List(2 * STATIONS)]: Real, "", "degrees; m on a plane";
    /// The same for stream 2.
    output_stations2 [List(2 * STATIONS)]: Real, "", "degrees; m on a plane";
    /// The same for stream 3.
    output_stations3 [List(2 * STATIONS)]: Real, "", "degrees; m on a plane";
    /// The same for stream 4.
    output_stations4 [List(2 * STATIONS)]: Real, "", "degrees; m on a plane";
    /// The same for stream 5.
    output_stations5 [List(2 * STATIONS)]: Real, "", "degrees; m on a plane";
    /// The names of stream 1's stations. Unset, they are numbered.
    output_station_names1 [List(STATIONS)]: Text, "", "";
    /// The same for stream 2.
    output_station_names2 [List(STATIONS)]: Text, "", "";
    /// The same for stream 3.
    output_station_names3 [List(STATIONS)]: Text, "", "";
    /// The same for stream 4.
    output_station_names4 [List(STATIONS)]: Text, "", "";
    /// The same for stream 5.
    output_station_names5 [List(STATIONS)]: Text, "", "";
    /// Each stream's vertical axis: `model`, `pressure` or `height`.
    output_vertical [PerStream]: Word, "5*model", "";
    /// The pressures or heights of stream 1, rising or falling.
    output_levels1 [List(LEVELS)]: Real, "", "hPa, or m above sea level";
    /// The same for stream 2.
    output_levels2 [List(LEVELS)]: Real, "", "hPa, or m above sea level";
    /// The same for stream 3.
    output_levels3 [List(LEVELS)]: Real, "", "hPa, or m above sea level";
    /// The same for stream 4.
    output_levels4 [List(LEVELS)]: Real, "", "hPa, or m above sea level";
    /// The same for stream 5.
    output_levels5 [List(LEVELS)]: Real, "", "hPa, or m above sea level";
}

const BOXES: [&Key; STREAMS] =
    [Key::output_box1, Key::output_box2, Key::output_box3, Key::output_box4, Key::output_box5];
const STATIONS: [&Key; STREAMS] = [
    Key::output_stations1,
    Key::output_stations2,
    Key::output_stations3,
    Key::output_stations4,
    Key::output_stations5,
];
const STATION_NAMES: [&Key; STREAMS] = [
    Key::output_station_names1,
    Key::output_station_names2,
    Key::output_station_names3,
    Key::output_station_names4,
    Key::output_station_names5,
];
const LEVELS: [&Key; STREAMS] =
    [Key::output_levels1, Key::output_levels2, Key::output_levels3, Key::output_levels4, Key::output_levels5];

/// A larger pressure level was surely meant in Pa.
const HIGHEST_HPA: f64 = 2000.0;

#[derive(Clone, Copy, PartialEq)]
enum GridKind {
    LatLon,
    Zonal,
    Native,
    Box,
    Stations,
}

const GRID_KINDS: &[(&str, GridKind)] = &[
    ("latlon", GridKind::LatLon),
    ("zonal", GridKind::Zonal),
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
            size: GridSize { nlon: reader.get(Key::interp_nlon), nlat: reader.get(Key::interp_nlat) },
            latitudes: reader.choice(Key::interp_gridtype, &latitudes),
            first_longitude: reader.get(Key::interp_lon0),
        }
    }
}

/// With whether its rows are averaged.
pub fn read_grid(reader: &mut Reader, stream: usize, shared: &LatLonKeys, mesh: &MeshSource) -> (Grid, bool) {
    let kind = if reader.optional::<String>(Key::output_grid.of(stream)).is_some() {
        reader.choice(Key::output_grid.of(stream), GRID_KINDS)
    } else if reader.is_given(BOXES[stream - 1]) {
        GridKind::Box
    } else if reader.is_given(STATIONS[stream - 1]) {
        GridKind::Stations
    } else {
        GridKind::LatLon
    };
    let grid = match kind {
        GridKind::LatLon | GridKind::Zonal => Grid::LatLon {
            size: size(reader, stream, shared, shared.latitudes == Latitudes::WithPoles),
            latitudes: shared.latitudes,
            first_longitude: shared.first_longitude,
        },
        GridKind::Native => Grid::Native,
        GridKind::Box => {
            let size = size(reader, stream, shared, true);
            regional_box(reader, BOXES[stream - 1], size, mesh)
        }
        GridKind::Stations => Grid::Stations(stations(reader, stream, mesh)),
    };
    (grid, kind == GridKind::Zonal)
}

/// `None` leaves the size to the mesh. A grid that includes its edges needs a point on each.
fn size(reader: &mut Reader, stream: usize, shared: &LatLonKeys, includes_edges: bool) -> Option<GridSize> {
    let own =
        |reader: &mut Reader, key: &'static Key| Some(reader.get(key.of(stream))).filter(|&count| count > 0);
    let (nlon, nlat) = (own(reader, Key::output_nlon), own(reader, Key::output_nlat));
    let size = GridSize { nlon: nlon.unwrap_or(shared.size.nlon), nlat: nlat.unwrap_or(shared.size.nlat) };
    let is_first_use = stream == 1 || nlon.or(nlat).is_some();
    let least = size.nlon.min(size.nlat);
    if least == 0 && size.nlon.max(size.nlat) > 0 && is_first_use {
        reader.notice(
            "an output grid's size follows the mesh unless both its longitudes and latitudes are counted",
        );
    } else if least == 1 && includes_edges && is_first_use {
        let culprit = match (size.nlat == 1, nlat, nlon) {
            (true, Some(_), _) => Key::output_nlat.of(stream),
            (true, None, _) => Key::interp_nlat.into(),
            (false, _, Some(_)) => Key::output_nlon.of(stream),
            (false, _, None) => Key::interp_nlon.into(),
        };
        reader.refuse(culprit, "a box, or a grid with both poles, needs at least 2 points each way");
    }
    (least > 0).then_some(size)
}

fn is_sphere(mesh: &MeshSource) -> bool {
    mesh.is_planar() == Some(false)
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

pub fn read_vertical(reader: &mut Reader, stream: usize) -> VerticalAxis {
    let key = LEVELS[stream - 1];
    let kind = reader.choice(Key::output_vertical.of(stream), AXIS_KINDS);
    let levels: Vec<f64> = reader.optional(key).unwrap_or_default();
    if kind == AxisKind::Model && !levels.is_empty() {
        let help = format!("set output_vertical({stream}) to 'pressure' or 'height'");
        reader.refuse(key, Complaint::new(format!("{} needs a vertical axis", key.name), help));
    } else if kind != AxisKind::Model && levels.is_empty() && !reader.is_faulty(key) {
        let help = format!("list them in {}: pressures in hPa, or heights in m", key.name);
        reader.refuse(
            Key::output_vertical.of(stream),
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

pub fn read_interpolation(reader: &mut Reader) -> Interpolation {
    reader.choice(Key::interp_type, &[(0, Interpolation::Spectral), (1, Interpolation::Bilinear)])
}
