//! What the CF conventions make of a variable: its values, its units and its coordinates.

use super::epoch::Epoch;
use super::units::{self, Direction, Unit};
use super::{File, Header, Kind, Variable};
use crate::error::Result;

/// What netCDF leaves in floating-point values that were never written.
pub const DEFAULT_FILL: f64 = 9.969_209_968_386_869e36;
/// These lie along a variable's axes, and place it, without being named by it.
const UNNAMED_COORDINATES: [&str; 8] = ["lon", "lat", "x", "y", "hyam", "hybm", "hyai", "hybi"];

/// Turns a variable's stored numbers into its values.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Decoding {
    factor: f64,
    offset: f64,
    missing: Vec<f64>,
    /// The least and the largest valid value.
    valid: [f64; 2],
    /// What a negative number lacks, where a signed type stands for an unsigned one.
    wrap: f64,
}

impl Decoding {
    pub fn of(variable: &Variable) -> Self {
        let numbers = |name| {
            let spelled = || variable.attributes.text(name)?.trim().parse().ok().map(|number| vec![number]);
            variable.attributes.numbers(name).or_else(spelled).unwrap_or_default()
        };
        let mut missing = [numbers("_FillValue"), numbers("missing_value"), vec![DEFAULT_FILL]].concat();
        if let (Kind::Integer(bytes @ 2..), None) = (variable.kind, variable.attributes.get("_FillValue")) {
            // netCDF's own, for a signed type and an unsigned one.
            let count = libm::exp2(8.0 * f64::from(bytes));
            missing.extend(
                [1.0 - count / 2.0, count - 1.0]
                    .into_iter()
                    .filter(|_| variable.attributes.get("_Unsigned").is_none()),
            );
        }
        if variable.kind == Kind::Float {
            // The attribute is often a double, which no stored value equals.
            missing.iter_mut().for_each(|value| *value = f64::from(*value as f32));
        }
        let is_unsigned =
            variable.attributes.text("_Unsigned").is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let wrap = match variable.kind {
            Kind::Integer(bytes) if is_unsigned => libm::exp2(8.0 * f64::from(bytes)),
            _ => 0.0,
        };
        missing.iter_mut().filter(|fill| **fill < 0.0).for_each(|fill| *fill += wrap);
        let first = |name| numbers(name).first().copied();
        Self {
            factor: first("scale_factor").unwrap_or(1.0),
            offset: first("add_offset").unwrap_or(0.0),
            missing,
            valid: [("valid_min", 0, f64::NEG_INFINITY), ("valid_max", 1, f64::INFINITY)].map(
                |(name, end, none)| first(name).or(numbers("valid_range").get(end).copied()).unwrap_or(none),
            ),
            wrap,
        }
    }

    /// `None` if it is missing. A value that is not packed keeps its bits.
    pub fn value(&self, stored: f64) -> Option<f64> {
        let stored = if stored < 0.0 { stored + self.wrap } else { stored };
        // xarray, for one, makes NaN the fill value.
        if self.missing.iter().any(|&fill| stored == fill || (stored.is_nan() && fill.is_nan())) {
            return None;
        }
        Some(if (self.factor, self.offset) == (1.0, 0.0) {
            stored
        } else {
            stored * self.factor + self.offset
        })
    }

    /// Decodes in place, with NaN for what is missing or was meant to be.
    pub fn apply(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|stored| {
            *stored = self.value(*stored).filter(|&value| self.is_sound(*stored, value)).unwrap_or(f64::NAN)
        });
    }

    /// Writers give the valid range and the missing value packed or not, and in either precision.
    fn is_sound(&self, stored: f64, value: f64) -> bool {
        let [least, largest] = self.valid.map(|end| end as f32);
        let is_valid = |number: f64| (least..=largest).contains(&(number as f32));
        let is_packed = (self.factor, self.offset) != (1.0, 0.0);
        let was_meant = |&fill: &f64| match is_packed {
            true => fill < 0.0 && (value - fill).abs() <= self.factor.abs() / 2.0,
            false => (fill.fract() != 0.0 || fill.abs() > 1e19) && value as f32 == fill as f32,
        };
        (is_valid(stored) || is_valid(value)) && !self.missing.iter().any(was_meant)
    }
}

impl File {
    /// A block of a variable, unpacked, with NaN where it is missing.
    pub fn values(&self, variable: &Variable, start: &[usize], count: &[usize]) -> Result<Vec<f64>> {
        let mut values = self.read(variable, start, count)?;
        Decoding::of(variable).apply(&mut values);
        Ok(values)
    }

    pub fn all_values(&self, variable: &Variable) -> Result<Vec<f64>> {
        self.values(variable, &vec![0; variable.dimensions.len()], &variable.shape())
    }

    /// All values in a unit, which is taken for the variable's own unless that is another of its kind.
    pub fn all_values_in(&self, variable: &Variable, unit: Unit) -> Result<Vec<f64>> {
        let factor = variable.size_in(unit).unwrap_or(1.0);
        Ok(self.all_values(variable)?.into_iter().map(|value| value * factor).collect())
    }
}

impl Variable {
    /// The `units` attribute, unless it is blank.
    pub fn units(&self) -> Option<&str> {
        self.attributes.text("units").map(str::trim).filter(|units| !units.is_empty())
    }

    /// Its unit, if it states one that is known.
    pub fn unit(&self) -> Option<Unit> {
        Unit::parse(self.units()?)
    }

    /// How many of `unit` make one of its own, if that is of the same kind.
    pub fn size_in(&self, unit: Unit) -> Option<f64> {
        self.unit()?.in_terms_of(unit)
    }

    /// The date from which a time counts, in a form that can be compared.
    pub fn epoch(&self) -> Option<Epoch> {
        Epoch::of(self.units()?)
    }

    /// Its calendar's name, where those that agree since 1582 have one.
    pub fn calendar(&self) -> Option<String> {
        let name = self.attributes.text("calendar")?.trim().to_lowercase();
        let synonyms = [
            ("gregorian", "standard"),
            ("proleptic_gregorian", "standard"),
            ("365_day", "noleap"),
            ("366_day", "all_leap"),
        ];
        Some(synonyms.into_iter().find(|&(other, _)| other == name).map_or(name, |(_, usual)| usual.into()))
    }

    /// Whether it is a longitude or a latitude: by its standard name, its units, or an angle's own name.
    pub fn direction(&self) -> Option<Direction> {
        let by_name = |name: &str| {
            name.to_lowercase().split(['_', ' ']).find_map(|word| match word {
                "lon" | "longitude" => Some(Direction::East),
                "lat" | "latitude" => Some(Direction::North),
                _ => None,
            })
        };
        let named = |attribute| by_name(self.attributes.text(attribute)?);
        let is_angle = self.size_in(Unit::RADIAN).is_some();
        let own_name = || by_name(&self.name).or_else(|| named("long_name"));
        named("standard_name")
            .or_else(|| units::direction(self.units()?))
            .or_else(|| if is_angle || self.units().is_none() { own_name() } else { None })
    }
}

impl Header {
    pub fn has_trajectories(&self) -> bool {
        self.attributes.text("featureType") == Some("trajectory")
    }

    /// The variables that say where and when a variable's values are: first those that it names.
    pub fn coordinates_of(&self, variable: &Variable) -> Vec<&Variable> {
        let listed = variable.attributes.text("coordinates").unwrap_or_default().split_whitespace();
        let axes = variable.dimensions.iter().map(|axis| axis.name.as_str());
        // E3SM and CAM name the coordinates of `ncol_d` and `PHIS_gll` by the same endings.
        let endings = axes.clone().chain([variable.name.as_str()]).filter_map(|name| name.rsplit_once('_'));
        let suffixed =
            Vec::from_iter(endings.flat_map(|(_, end)| [format!("lon_{end}"), format!("lat_{end}")]));
        let angles =
            self.variables.iter().filter(|other| other.dimensions.len() == 1 && other.direction().is_some());
        let names = (listed.chain(axes).chain(suffixed.iter().map(String::as_str)))
            .chain(UNNAMED_COORDINATES)
            .chain(angles.map(|angle| angle.name.as_str()));
        let lies_along = |other: &Variable| {
            other.dimensions.iter().all(|axis| {
                variable.dimensions.iter().any(|own| own.name == axis.name && own.length == axis.length)
            })
        };
        let mut found: Vec<&Variable> = Vec::new();
        for other in names.filter_map(|name| self.variable(name)) {
            let is_new = other.name != variable.name && found.iter().all(|known| known.name != other.name);
            if is_new && other.kind != Kind::Other && lies_along(other) {
                found.push(other);
            }
        }
        found
    }
}
