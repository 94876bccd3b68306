//! The variables that a history stream can hold. `Display` gives HOMME's name.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Variable {
    /// Surface pressure.
    Ps,
    /// Surface geopotential.
    Geos,
    /// Surface geopotential, under the name that topography files use.
    Phis,
    U,
    V,
    /// Temperature.
    T,
    /// Potential temperature, T/Π.
    Th,
    /// Relative vorticity.
    Zeta,
    Div,
    /// Geopotential at midpoints.
    Geo,
    /// Geopotential at interfaces.
    GeoI,
    /// Layer thickness.
    Dp3d,
    P,
    /// The same as `P` in a hydrostatic run.
    Pnh,
    Rho,
    /// Vertical pressure velocity.
    Omega,
    W,
    /// Kinetic energy per unit mass.
    Ke,
    /// ∂p/∂π at interfaces, which is 1 in a hydrostatic run.
    MuI,
    /// The area of a column. Only on the native grid.
    Area,
    /// A mixing ratio, counted from 0: `Q`, `Q2`, `Q3`, ...
    Tracer(usize),
}

impl Variable {
    /// Every variable but the tracers.
    pub const NAMED: [(&str, Self); 20] = [
        ("ps", Self::Ps),
        ("geos", Self::Geos),
        ("PHIS", Self::Phis),
        ("u", Self::U),
        ("v", Self::V),
        ("T", Self::T),
        ("Th", Self::Th),
        ("zeta", Self::Zeta),
        ("div", Self::Div),
        ("geo", Self::Geo),
        ("geo_i", Self::GeoI),
        ("dp3d", Self::Dp3d),
        ("p", Self::P),
        ("pnh", Self::Pnh),
        ("rho", Self::Rho),
        ("omega", Self::Omega),
        ("w", Self::W),
        ("ke", Self::Ke),
        ("mu_i", Self::MuI),
        ("area", Self::Area),
    ];

    /// The variable of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        if let Some(number) = name.strip_prefix(['Q', 'q']) {
            let number = if number.is_empty() { 1 } else { number.parse::<usize>().ok()? };
            return number.checked_sub(1).map(Self::Tracer);
        }
        Self::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, variable)| variable)
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tracer(0) => out.pad("Q"),
            Self::Tracer(index) => out.pad(&format!("Q{}", index + 1)),
            _ => out.pad(Self::NAMED.iter().find(|(_, known)| known == self).map_or("", |(name, _)| name)),
        }
    }
}
