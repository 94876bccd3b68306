//! The points that a stream is remapped to, numbered as its file stores them.

use std::ops::Range;

use super::settings::{Grid, GridSize, Latitudes, Station};
use crate::error::{Error, Result};
use crate::mesh::{Geometry, LocalMesh};
use crate::numerics::gaussian;

/// The most points that a grid may have.
const MOST_POINTS: usize = 1 << 28;
/// The most points along a side of an automatic grid on a plane.
const LONGEST_AUTOMATIC_SIDE: f64 = 4096.0;
/// About this many targets are remapped, sent and stored as one piece.
const BAND_POINTS: usize = 1 << 17;

/// What the choice of targets needs to know of the mesh.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    pub geometry: Geometry,
    pub elements: u64,
    pub nodes: u64,
    /// Metres.
    pub radius: f64,
}

/// Positions are in degrees, or in metres on a plane.
#[derive(Clone, Debug, PartialEq)]
pub enum Targets {
    /// Rows from south to north. A global grid has the quadrature weights of its rows.
    Grid {
        east: Vec<f64>,
        north: Vec<f64>,
        weights: Option<Vec<f64>>,
    },
    Stations(Vec<Station>),
    /// The mesh's own columns, so many of them.
    Native(usize),
    Parcels(usize),
}

impl Targets {
    pub fn new(grid: &Grid, domain: Domain) -> Result<Self> {
        let on_sphere = domain.geometry == Geometry::Sphere;
        let check_latitude = |latitude: f64| match on_sphere && latitude.abs() > 90.0 {
            true => Err(Error::input(format!("latitude {latitude} lies beyond the pole"))),
            false => Ok(()),
        };
        match *grid {
            Grid::Native => Ok(Self::Native(domain.nodes as usize)),
            Grid::Parcels(batch) => Ok(Self::Parcels(batch.count)),
            Grid::Stations(ref stations) => {
                stations.iter().try_for_each(|station| check_latitude(station.lat))?;
                Ok(Self::Stations(stations.clone()))
            }
            Grid::Box { west, east, south, north, size } => {
                [south, north].into_iter().try_for_each(check_latitude)?;
                let size = within_limit(size.unwrap_or_else(|| {
                    let points = |span: f64| ((span / domain.spacing()).round().max(1.0) + 1.0) as usize;
                    GridSize { nlon: points(east - west), nlat: points(north - south) }
                }))?;
                let (east, north) =
                    (edge_to_edge(west, east, size.nlon), edge_to_edge(south, north, size.nlat));
                Ok(Self::Grid { east, north, weights: None })
            }
            Grid::LatLon { size, latitudes, first_longitude } => match domain.geometry {
                Geometry::Sphere => {
                    let nlon = domain.automatic_longitudes();
                    let nlat = nlon / 2 + usize::from(latitudes == Latitudes::WithPoles);
                    Ok(globe(
                        within_limit(size.unwrap_or(GridSize { nlon, nlat }))?,
                        latitudes,
                        first_longitude,
                    ))
                }
                Geometry::Plane { lower, upper } => {
                    let [lower, upper] = [lower, upper].map(|corner| corner.map(|x| x * domain.radius));
                    let points = |axis: usize| {
                        ((upper[axis] - lower[axis]) / domain.spacing())
                            .round()
                            .clamp(2.0, LONGEST_AUTOMATIC_SIDE) as usize
                    };
                    let size = within_limit(size.unwrap_or(GridSize { nlon: points(0), nlat: points(1) }))?;
                    let spread = if latitudes == Latitudes::WithPoles { edge_to_edge } else { cell_centres };
                    let (east, north) =
                        (spread(lower[0], upper[0], size.nlon), spread(lower[1], upper[1], size.nlat));
                    Ok(Self::Grid { east, north, weights: None })
                }
            },
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Grid { east, north, .. } => east.len() * north.len(),
            Self::Stations(stations) => stations.len(),
            Self::Native(count) | Self::Parcels(count) => *count,
        }
    }

    /// Whether a target may lie outside the mesh.
    pub fn may_have_holes(&self, mesh: &LocalMesh) -> bool {
        !matches!(self, Self::Native(_) | Self::Parcels(_))
            && (mesh.has_walls || mesh.geometry != Geometry::Sphere)
    }

    /// Targets in a row of the file; 1 where they form a list.
    pub fn row_length(&self) -> usize {
        if let Self::Grid { east, .. } = self { east.len() } else { 1 }
    }

    /// Consecutive ranges of whole rows that cover the targets. All but the last are equally long.
    pub fn bands(&self) -> Vec<Range<usize>> {
        let (count, row) = (self.count(), self.row_length());
        let length = (count / row).div_ceil(count.div_ceil(BAND_POINTS)) * row;
        (0..count).step_by(length).map(|first| first..count.min(first + length)).collect()
    }

    /// The east and north coordinates that targets draw on: the axes of a grid, or one pair a station.
    pub fn axes(&self) -> [Vec<f64>; 2] {
        match self {
            Self::Grid { east, north, .. } => [east.clone(), north.clone()],
            Self::Stations(stations) => {
                [stations.iter().map(|at| at.lon).collect(), stations.iter().map(|at| at.lat).collect()]
            }
            Self::Native(_) | Self::Parcels(_) => [Vec::new(), Vec::new()],
        }
    }

    /// A target's index in each of the [`axes`](Self::axes).
    pub fn axis_indices(&self, target: usize) -> [usize; 2] {
        match self {
            Self::Grid { east, .. } => [target % east.len(), target / east.len()],
            _ => [target, target],
        }
    }
}

impl Domain {
    /// HOMME's rule: the least 2ⁿ or 3·2ⁿ⁻², from 96 on, that exceeds 15 ne. Any other mesh counts as
    /// the cubed sphere with as many elements.
    fn automatic_longitudes(&self) -> usize {
        let wanted = 15 * (self.elements as f64 / 6.0).sqrt().round() as usize;
        let power = (wanted + 1).next_power_of_two().max(128);
        if power / 4 * 3 > wanted { power / 4 * 3 } else { power }
    }

    /// The spacing of an automatic grid: on a plane, four points to the side of a mean element.
    fn spacing(&self) -> f64 {
        match self.geometry {
            Geometry::Sphere => 360.0 / self.automatic_longitudes() as f64,
            Geometry::Plane { lower, upper } => {
                let area = (upper[0] - lower[0]) * (upper[1] - lower[1]);
                self.radius * (area / self.elements as f64).sqrt() / 4.0
            }
        }
    }
}

fn within_limit(size: GridSize) -> Result<GridSize> {
    let GridSize { nlon, nlat } = size;
    if !(1..=MOST_POINTS).contains(&nlon.saturating_mul(nlat)) {
        return Err(Error::input(format!(
            "a grid of {nlon} × {nlat} points is outside the limit of 1 to {MOST_POINTS}"
        )));
    }
    Ok(size)
}

fn globe(GridSize { nlon, nlat }: GridSize, latitudes: Latitudes, first_longitude: f64) -> Targets {
    let banded = |north: Vec<f64>| {
        let edge = |row: usize| match row {
            0 => -1.0,
            _ if row == nlat => 1.0,
            _ => libm::sin(((north[row - 1] + north[row]) / 2.0).to_radians()),
        };
        let weights = (0..nlat).map(|row| edge(row + 1) - edge(row)).collect();
        (north, weights)
    };
    let (north, weights) = match latitudes {
        Latitudes::Gaussian => gaussian::latitudes(nlat),
        Latitudes::WithPoles => banded(edge_to_edge(-90.0, 90.0, nlat)),
        Latitudes::CellCentres => banded(cell_centres(-90.0, 90.0, nlat)),
    };
    let east = (0..nlon).map(|column| first_longitude + 360.0 * column as f64 / nlon as f64).collect();
    Targets::Grid { east, north, weights: Some(weights) }
}

fn edge_to_edge(first: f64, last: f64, count: usize) -> Vec<f64> {
    if count == 1 {
        return cell_centres(first, last, 1);
    }
    let inner = (0..count - 1).map(|index| first + (last - first) * index as f64 / (count - 1) as f64);
    inner.chain([last]).collect()
}

fn cell_centres(lower: f64, upper: f64, count: usize) -> Vec<f64> {
    (0..count).map(|index| lower + (upper - lower) * (index as f64 + 0.5) / count as f64).collect()
}
