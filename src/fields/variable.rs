//! Every variable that a history stream can hold, once: its names, its units, its levels and its formula.

use crate::config::limits::DEFINED_NAME;
use arrayvec::ArrayString;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::air::Air;
use super::quantity::{Layers, Quantity};
use crate::kernel::{Level, Primitives};
use crate::numerics::constants::GRAVITY;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Defined {
    pub name: ArrayString<DEFINED_NAME>,
    pub has_levels: bool,
}

/// Each line is `Variant "name" in Layers, "units", "long name", "CF standard name" = formula;`. The formula
/// of a variable on interfaces gives the one above the layer.
macro_rules! variables {
    (|$air:ident| $($variant:ident $name:literal in $layers:ident, $units:literal, $long_name:literal, $cf:literal = $formula:expr;)*) => {
        /// `Display` gives HOMME's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Variable {
            $(#[doc = $long_name] $variant,)*
            /// A mixing ratio, counted from 0: `Q`, `Q2`, `Q3`, ...
            Tracer(usize),
            /// One of the user's formulas.
            Defined(Defined),
        }

        impl Variable {
            /// Every variable but the tracers and the user's.
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$variant)),*];

            /// Its levels, units, long name and standard name, on a sphere.
            fn facts(self) -> (Layers, [&'static str; 3]) {
                match self {
                    $(Self::$variant => (Layers::$layers, [$units, $long_name, $cf]),)*
                    Self::Tracer(_) => (Layers::Midpoints, ["kg kg-1", "mixing ratio", ""]),
                    Self::Defined(defined) => (if defined.has_levels { Layers::Midpoints } else { Layers::Surface }, [""; 3]),
                }
            }

            #[inline(always)]
            pub fn of<L: Level>(self, $air: Air<L>) -> L::R {
                match self {
                    $(Self::$variant => $formula,)*
                    Self::Tracer(tracer) => $air.mixing_ratio(tracer),
                    Self::Defined(_) => unreachable!("a formula has its own recipe"),
                }
            }
        }
    };
}

variables! { |air|
    Ps "ps" in Surface, "Pa", "surface pressure", "surface_air_pressure"
        = air.k.surface(air.all.fields.surface_pressure);
    Geos "geos" in Surface, "m2 s-2", "surface geopotential", "surface_geopotential"
        = air.k.surface(air.all.fields.surface_geopotential);
    Phis "PHIS" in Surface, "m2 s-2", "surface geopotential", "surface_geopotential"
        = air.k.surface(air.all.fields.surface_geopotential);
    U "u" in Midpoints, "m s-1", "eastward wind", "eastward_wind"
        = air.k.load(air.all.fields.state.wind.u);
    V "v" in Midpoints, "m s-1", "northward wind", "northward_wind"
        = air.k.load(air.all.fields.state.wind.v);
    T "T" in Midpoints, "K", "temperature", "air_temperature"
        = air.temperature();
    Th "Th" in Midpoints, "K", "potential temperature", "air_potential_temperature"
        = air.potential_temperature();
    Zeta "zeta" in Midpoints, "s-1", "relative vorticity", "atmosphere_relative_vorticity"
        = air.k.load(air.all.vorticity);
    Div "div" in Midpoints, "s-1", "divergence", "divergence_of_wind"
        = air.k.load(air.all.divergence);
    Geo "geo" in Midpoints, "m2 s-2", "geopotential", "geopotential"
        = air.geopotential();
    GeoI "geo_i" in Interfaces, "m2 s-2", "geopotential at layer interfaces", "geopotential"
        = air.geopotential() + air.rise() * 0.5;
    Dp3d "dp3d" in Midpoints, "Pa", "layer thickness", ""
        = air.thickness();
    P "p" in Midpoints, "Pa", "pressure", "air_pressure"
        = air.pressure();
    Pnh "pnh" in Midpoints, "Pa", "pressure", "air_pressure"
        = air.pressure();
    Rho "rho" in Midpoints, "kg m-3", "density", "air_density"
        = air.thickness() / air.rise();
    Omega "omega" in Midpoints, "Pa s-1", "vertical pressure velocity", "lagrangian_tendency_of_air_pressure"
        = air.omega();
    W "w" in Midpoints, "m s-1", "vertical velocity", "upward_air_velocity"
        = -air.omega() * air.rise() / (air.thickness() * GRAVITY);
    Ke "ke" in Midpoints, "m2 s-2", "kinetic energy per unit mass", "specific_kinetic_energy_of_air"
        = air.wind().kinetic_energy();
    Psl "PSL" in Surface, "Pa", "sea-level pressure", "air_pressure_at_mean_sea_level"
        = air.below_ground().sea_level_pressure();
    Pv "PV" in Midpoints, "K m2 kg-1 s-1", "potential vorticity", "ertel_potential_vorticity"
        = air.potential_vorticity();
    Precl "precl" in Surface, "m s-1", "rain rate", "lwe_precipitation_rate"
        = air.k.surface(air.all.water.precipitation);
    Qflx "QFLX" in Surface, "kg m-2 s-1", "evaporation", "water_evapotranspiration_flux"
        = air.k.surface(air.all.water.evaporation);
    Tmq "TMQ" in Surface, "kg m-2", "vapour in the column", "atmosphere_mass_content_of_water_vapor"
        = air.k.surface(air.all.column_vapour);
    MuI "mu_i" in Interfaces, "1", "ratio of the pressure gradient to the hydrostatic one", ""
        = L::R::lit(1.0);
    Area "area" in Surface, "sr", "area of the column on the unit sphere", ""
        = air.k.surface(air.all.area);
}

impl Variable {
    /// The variable of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let named = Self::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        named.map(|&(_, variable)| variable).or_else(|| {
            let number = name.strip_prefix(['Q', 'q'])?;
            let number = if number.is_empty() { 1 } else { number.parse::<usize>().ok()? };
            number.checked_sub(1).map(Self::Tracer)
        })
    }

    /// How many tracers a run needs to have it.
    pub fn tracers_needed(self) -> usize {
        match self {
            Self::Tracer(tracer) => tracer + 1,
            _ => usize::from(self == Self::Tmq),
        }
    }

    pub fn layers(self) -> Layers {
        self.facts().0
    }

    /// The value at the lowest interface, of a variable on interfaces.
    #[inline(always)]
    pub fn at_ground<L: Level>(self, air: Air<L>) -> L::R {
        match self {
            Self::GeoI => air.k.surface(air.all.fields.surface_geopotential),
            Self::MuI => L::R::lit(1.0),
            _ => unreachable!("{self} needs its value at the ground here"),
        }
    }

    /// As the files of a sphere or a plane describe it.
    pub fn quantity(self, planar: bool) -> Quantity {
        let [units, long_name, standard_name] = match self {
            Self::U if planar => ["m s-1", "wind along x", "x_wind"],
            Self::V if planar => ["m s-1", "wind along y", "y_wind"],
            Self::Area if planar => ["m2", "area of the column", "cell_area"],
            _ => self.facts().1,
        };
        let mut quantity = Quantity::new(&self.to_string(), long_name, units, self.layers());
        quantity.standard_name = Some(standard_name).filter(|name| !name.is_empty());
        match self {
            Self::Tracer(index) => quantity.long_name += &format!(" of tracer {}", index + 1),
            Self::Defined(_) => quantity.long_name = self.to_string(),
            _ => {}
        }
        quantity
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tracer(0) => out.pad("Q"),
            Self::Tracer(index) => out.pad(&format!("Q{}", index + 1)),
            Self::Defined(defined) => out.pad(&defined.name),
            _ => out.pad(Self::NAMED.iter().find(|(_, known)| known == self).map_or("", |(name, _)| name)),
        }
    }
}
