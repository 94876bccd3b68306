//! The quantities that a run can start from: their names in the wild, their units and their possible values.

use serde::{Deserialize, Serialize};

use super::axes::Axes;
use crate::error::Result;
use crate::netcdf::{Unit, Variable};
use crate::numerics::constants::GRAVITY;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Temperature,
    Eastward,
    Northward,
    /// From 0, which is the specific humidity.
    Tracer(usize),
    Geopotential,
    SurfacePressure,
    SeaLevelPressure,
    Ground,
}

/// The least and the most that are possible, in Pa.
pub const SURFACE_PRESSURES: [f64; 2] = [1e4, 2e5];
const CELSIUS: [&str; 6] = ["c", "°c", "degc", "degreec", "degreesc", "celsius"];
const FREEZING: f64 = 273.15;
/// Without units, variables of these names are geopotentials and not heights.
const GEOPOTENTIALS: &str = "phis geos geosp geo geopotential geopotential_at_surface surface_geopotential";

impl Role {
    /// By its name as a history variable.
    pub fn named(name: &str) -> Option<Self> {
        use Role::*;
        let all = [
            Temperature,
            Eastward,
            Northward,
            Tracer(0),
            Geopotential,
            SurfacePressure,
            SeaLevelPressure,
            Ground,
        ];
        all.into_iter().find(|role| role.names().0 == name)
    }

    /// Its name as a history variable, in words, and its other names and standard names.
    pub fn names(self) -> (String, &'static str, &'static str) {
        let (ours, words, others) = match self {
            Self::Temperature => ("T", "temperature", "air ta temp tmp temperature air_temperature"),
            Self::Eastward => {
                ("u", "eastward wind", "us ua uwnd ucomp ugrd u_component_of_wind eastward_wind")
            }
            Self::Northward => {
                ("v", "northward wind", "vs va vwnd vcomp vgrd v_component_of_wind northward_wind")
            }
            Self::Tracer(0) => ("Q", "humidity", "qv hus shum sphum spfh specific_humidity"),
            Self::Tracer(index) => return (format!("Q{}", index + 1), "tracer", ""),
            Self::Geopotential => {
                ("geo", "geopotential", "z z3 zg gh h hgt geopotential geopotential_height")
            }
            Self::SurfacePressure => {
                ("ps", "surface pressure", "sp aps lnsp pres surface_pressure surface_air_pressure")
            }
            Self::SeaLevelPressure => (
                "PSL",
                "sea-level pressure",
                "msl slp prmsl mean_sea_level_pressure air_pressure_at_mean_sea_level air_pressure_at_sea_level",
            ),
            Self::Ground => (
                "geos",
                "ground",
                "phis geosp z zs zsurf hgt orog topo htopo elevation geopotential_at_surface surface_geopotential \
                 surface_altitude height_above_mean_sea_level",
            ),
        };
        (ours.into(), words, others)
    }

    pub fn has_levels(self) -> bool {
        !matches!(self, Self::SurfacePressure | Self::SeaLevelPressure | Self::Ground)
    }

    pub fn is_named_by(self, variable: &Variable) -> bool {
        let (ours, _, others) = self.names();
        let is_known = |name: &str| ours.eq_ignore_ascii_case(name) || is_among(others, name);
        is_known(&variable.name) || variable.attributes.text("standard_name").is_some_and(is_known)
    }

    /// What turns the variable's values into SI units, or else says why they cannot be this quantity.
    pub fn conversion<'a>(self, axes: &'a Axes) -> Result<impl Fn(f64) -> Result<f64> + 'a> {
        let (variable, name, words) = (axes.variable, &axes.variable.name, self.names().1);
        let (unit, shown, [least, most]) = match self {
            Self::Temperature => (Unit::KELVIN, "K", [80.0, 600.0]),
            Self::Eastward | Self::Northward => (Unit::SPEED, "m/s", [-400.0, 400.0]),
            Self::Tracer(_) => (Unit::ONE, "kg/kg", [-1e3, 1e3]),
            Self::SurfacePressure | Self::SeaLevelPressure => (Unit::PASCAL, "Pa", SURFACE_PRESSURES),
            Self::Geopotential => (Unit::GEOPOTENTIAL, "m2/s2", [-5e4, 2e6]),
            Self::Ground => (Unit::GEOPOTENTIAL, "m2/s2", [-1.2e5, 3e5]),
        };
        let may_be_height = unit == Unit::GEOPOTENTIAL;
        let is_logarithm = name.eq_ignore_ascii_case("lnsp");
        let is_celsius =
            |units: &str| CELSIUS.contains(&units.to_lowercase().replace([' ', '_'], "").as_str());
        let standard_name = variable.attributes.text("standard_name");
        let [factor, offset] = match variable.units() {
            _ if is_logarithm => [1.0, 0.0],
            Some(units) if self == Self::Temperature && is_celsius(units) => [1.0, FREEZING],
            Some(units) => {
                let as_height =
                    variable.size_in(Unit::METRE).filter(|_| may_be_height).map(|metres| metres * GRAVITY);
                let unknown = || {
                    axes.file.error(format!(
                        "`{name}` is in `{units}`, which cannot be turned into {shown} of {words}"
                    ))
                };
                [variable.size_in(unit).or(as_height).ok_or_else(unknown)?, 0.0]
            }
            None if !may_be_height || is_among(GEOPOTENTIALS, standard_name.unwrap_or(name)) => [1.0, 0.0],
            None if name.eq_ignore_ascii_case("z") && standard_name.is_none() => {
                return Err(axes.file.error(format!(
                    "`{name}` has no units, so it may be a height or a geopotential; say which, as with `ncatted -a units,{name},o,c,m`"
                )));
            }
            None => [GRAVITY, 0.0],
        };
        Ok(move |stored: f64| {
            let value = if is_logarithm { libm::exp(stored) } else { stored * factor + offset };
            if (least..=most).contains(&value) {
                return Ok(value);
            }
            Err(axes.file.error(match value.is_nan() {
                true => format!("`{name}` has missing values"),
                false => format!(
                    "`{name}` reaches {} {shown}, which no {words} does; its units may be wrong",
                    value as f32
                ),
            }))
        })
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known.eq_ignore_ascii_case(name.trim()))
}
