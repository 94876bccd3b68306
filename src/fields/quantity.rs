//! How files name and describe the model's fields.

use super::variable::Variable;
use crate::netcdf::{self, Dimension};

/// Where in a column a field has values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layers {
    Surface,
    Midpoints,
    Interfaces,
}

impl Layers {
    pub fn of(variable: Variable) -> Self {
        match variable {
            Variable::Ps | Variable::Geos | Variable::Phis | Variable::Area => Self::Surface,
            Variable::GeoI | Variable::MuI => Self::Interfaces,
            _ => Self::Midpoints,
        }
    }

    /// Values in a column of a model with `nlev` levels.
    pub fn count(self, nlev: usize) -> usize {
        match self {
            Self::Surface => 1,
            Self::Midpoints => nlev,
            Self::Interfaces => nlev + 1,
        }
    }
}

/// A field on the mesh's nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub name: String,
    pub long_name: String,
    pub units: &'static str,
    /// Its name in the CF conventions.
    pub standard_name: Option<&'static str>,
    pub layers: Layers,
}

impl Quantity {
    pub fn new(name: &str, long_name: &str, units: &'static str, layers: Layers) -> Self {
        Self { name: name.to_owned(), long_name: long_name.to_owned(), units, standard_name: None, layers }
    }

    /// A history variable, on a sphere or a plane.
    pub fn of(variable: Variable, planar: bool) -> Self {
        use Variable::*;
        let (long_name, units, standard_name) = match variable {
            Ps => ("surface pressure", "Pa", Some("surface_air_pressure")),
            Geos | Phis => ("surface geopotential", "m2 s-2", Some("surface_geopotential")),
            U if planar => ("wind along x", "m s-1", Some("x_wind")),
            V if planar => ("wind along y", "m s-1", Some("y_wind")),
            U => ("eastward wind", "m s-1", Some("eastward_wind")),
            V => ("northward wind", "m s-1", Some("northward_wind")),
            T => ("temperature", "K", Some("air_temperature")),
            Th => ("potential temperature", "K", Some("air_potential_temperature")),
            Zeta => ("relative vorticity", "s-1", Some("atmosphere_relative_vorticity")),
            Div => ("divergence", "s-1", Some("divergence_of_wind")),
            Geo => ("geopotential", "m2 s-2", Some("geopotential")),
            GeoI => ("geopotential at layer interfaces", "m2 s-2", Some("geopotential")),
            Dp3d => ("layer thickness", "Pa", None),
            P | Pnh => ("pressure", "Pa", Some("air_pressure")),
            Rho => ("density", "kg m-3", Some("air_density")),
            Omega => ("vertical pressure velocity", "Pa s-1", Some("lagrangian_tendency_of_air_pressure")),
            W => ("vertical velocity", "m s-1", Some("upward_air_velocity")),
            Ke => ("kinetic energy per unit mass", "m2 s-2", Some("specific_kinetic_energy_of_air")),
            MuI => ("ratio of the pressure gradient to the hydrostatic one", "1", None),
            Area if planar => ("area of the column", "m2", Some("cell_area")),
            Area => ("area of the column on the unit sphere", "sr", None),
            Tracer(_) => ("mixing ratio", "kg kg-1", None),
        };
        let mut field = Self {
            standard_name,
            ..Self::new(&variable.to_string(), long_name, units, Layers::of(variable))
        };
        if let Tracer(index) = variable {
            field.long_name += &format!(" of tracer {}", index + 1);
        }
        field
    }

    pub fn along(&self, axes: &[&Dimension]) -> netcdf::Variable {
        let variable = netcdf::Variable::new(&self.name, axes).described(&self.long_name, self.units);
        match self.standard_name {
            Some(name) => variable.with("standard_name", name),
            None => variable,
        }
    }
}
