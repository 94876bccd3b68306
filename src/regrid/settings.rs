//! The points that a history stream is remapped to: its grid and its vertical axis.

use serde::{Deserialize, Serialize};

use crate::transport::parcels::Batch;

/// Where a stream's values lie. Positions are in degrees; on a plane, longitude stands for x and
/// latitude for y, in metres. With a mesh file, latitudes have not been checked against ±90°.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Grid {
    /// The whole globe or plane. A size of `None` follows the mesh.
    LatLon {
        size: Option<GridSize>,
        latitudes: Latitudes,
        first_longitude: f64,
    },
    Native,
    /// Evenly spaced points, edges included. `west < east` and `south < north`: a box across the
    /// date line has `east` above 180.
    Box {
        west: f64,
        east: f64,
        south: f64,
        north: f64,
        size: Option<GridSize>,
    },
    Stations(Vec<Station>),
    /// Wherever these then are.
    Parcels(Batch),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GridSize {
    pub nlon: usize,
    pub nlat: usize,
}

/// `interp_gridtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Latitudes {
    /// 1: evenly spaced, from pole to pole.
    WithPoles,
    /// 2.
    Gaussian,
    /// 3: the centres of equal bands.
    CellCentres,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Station {
    pub name: String,
    pub lon: f64,
    pub lat: f64,
}

/// `interp_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interpolation {
    /// 0: the element's polynomial.
    Spectral,
    /// 1: bilinear between nodes.
    Bilinear,
}

/// Listed levels rise or fall strictly, in the config's order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VerticalAxis {
    Model,
    /// Pa.
    Pressure(Vec<f64>),
    /// Metres above sea level.
    Height(Vec<f64>),
}
