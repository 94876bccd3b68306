//! The `units` attribute, in the spellings that models and their tools write.

/// The exponents of metre, second, kilogram, kelvin and radian.
type Powers = [i32; 5];

const LENGTH: Powers = [1, 0, 0, 0, 0];
const TIME: Powers = [0, 1, 0, 0, 0];
const MASS: Powers = [0, 0, 1, 0, 0];
const PRESSURE: Powers = [-1, -2, 1, 0, 0];
const ANGLE: Powers = [0, 0, 0, 0, 1];

/// Each unit's names in lower case, its size in SI units, and its kind.
const NAMED: [(&str, f64, Powers); 17] = [
    ("level layer sigma_level none unitless dimensionless", 1.0, [0; 5]),
    ("m meter meters metre metres gpm", 1.0, LENGTH),
    ("km kilometer kilometers kilometre kilometres", 1e3, LENGTH),
    ("dam", 10.0, LENGTH),
    ("ft foot feet", 0.3048, LENGTH),
    ("s sec secs second seconds", 1.0, TIME),
    ("min minute minutes", 60.0, TIME),
    ("h hr hour hours", 3600.0, TIME),
    ("d day days", 86400.0, TIME),
    ("kg", 1.0, MASS),
    ("g", 1e-3, MASS),
    ("k kelvin degk", 1.0, [0, 0, 0, 1, 0]),
    ("pa pascal pascals", 1.0, PRESSURE),
    ("hpa mb mbar millibar millibars", 100.0, PRESSURE),
    ("j", 1.0, [2, -2, 1, 0, 0]),
    ("rad radian radians", 1.0, ANGLE),
    ("deg degree degrees", Unit::DEGREE.size, ANGLE),
];
/// No angle is meant by these. HOMME writes the first.
const KELVIN_IN_DEGREES: [&str; 5] = ["degrees kelvin", "degree kelvin", "degrees k", "degree k", "deg k"];
/// No physical unit has a higher power.
const HIGHEST_POWER: i32 = 9;

/// A multiple of a product of SI units. A time's epoch and an angle's direction are no part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    size: f64,
    powers: Powers,
}

impl Unit {
    pub const METRE: Self = Self { size: 1.0, powers: LENGTH };
    pub const DAY: Self = Self { size: 86400.0, powers: TIME };
    pub const ONE: Self = Self { size: 1.0, powers: [0; 5] };
    pub const KELVIN: Self = Self { size: 1.0, powers: [0, 0, 0, 1, 0] };
    pub const SPEED: Self = Self { size: 1.0, powers: [1, -1, 0, 0, 0] };
    pub const PASCAL: Self = Self { size: 1.0, powers: PRESSURE };
    pub const HECTOPASCAL: Self = Self { size: 100.0, powers: PRESSURE };
    pub const GEOPOTENTIAL: Self = Self { size: 1.0, powers: [2, -2, 0, 0, 0] };
    pub const RADIAN: Self = Self { size: 1.0, powers: ANGLE };
    pub const DEGREE: Self = Self { size: std::f64::consts::PI / 180.0, powers: ANGLE };

    /// `None` if the text is blank or names a unit that is not known here.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase().replace("**", "").replace('^', "").replace('²', "2").replace('⁻', "-");
        let text = text.split(" since ").next()?.trim();
        let text = if KELVIN_IN_DEGREES.contains(&text) { "k" } else { text };
        if text.starts_with("degree") && direction(text).is_some() {
            return Some(Self::DEGREE);
        }
        let mut unit = Self::ONE;
        for (part, product) in text.split('/').enumerate() {
            let mut factors =
                product.split([' ', '.', '*', '(', ')']).filter(|word| !word.is_empty()).peekable();
            factors.peek()?;
            for factor in factors.filter(|&factor| factor != "1") {
                let name = factor.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
                let power: i8 = if name == factor { 1 } else { factor[name.len()..].parse().ok()? };
                let power = if part == 0 { i32::from(power) } else { -i32::from(power) };
                let (_, size, powers) =
                    NAMED.iter().find(|(names, ..)| names.split(' ').any(|n| n == name))?;
                unit.size *= libm::pow(*size, power.into());
                unit.powers = std::array::from_fn(|base| unit.powers[base] + power * powers[base]);
                if unit.powers.iter().any(|power| power.abs() > HIGHEST_POWER) {
                    return None;
                }
            }
        }
        Some(unit)
    }

    pub fn is_si(self) -> bool {
        self.size == 1.0
    }

    /// How many of `other` make one of this, if they measure the same kind of thing.
    pub fn in_terms_of(self, other: Self) -> Option<f64> {
        (self.powers == other.powers).then(|| self.size / other.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    East,
    North,
}

/// Where units such as `degrees_east`, `degreeN` or `radians_north` point.
pub(super) fn direction(units: &str) -> Option<Direction> {
    let units = units.trim().to_lowercase();
    let rest =
        ["degrees", "degree", "radians", "radian"].iter().find_map(|angle| units.strip_prefix(angle))?;
    match rest.trim_start_matches(['_', ' ']) {
        "e" | "east" => Some(Direction::East),
        "n" | "north" => Some(Direction::North),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_one_unit() {
        for text in ["m2 s-2", "m**2 s**-2", "m^2/s^2", "M2/S2", "m² s⁻²", "J kg-1", "J/kg", " m2.s-2 "] {
            assert_eq!(Unit::parse(text), Some(Unit::GEOPOTENTIAL), "{text}");
        }
        let ratio = |from, to| Unit::parse(from).unwrap().in_terms_of(Unit::parse(to).unwrap());
        assert_eq!(
            [ratio("km", "gpm"), ratio("hPa", "Pa"), ratio("m", "m/s")],
            [Some(1e3), Some(100.0), None]
        );
        assert_eq!(ratio("days since 0001-01-01", "hours"), Some(24.0));
        assert_eq!(ratio("degrees_east", "deg"), Some(1.0));
        for (hommes, ours) in
            [("degrees kelvin", "K"), ("meters/second", "m s-1"), ("1/s", "s-1"), ("kg/kg", "kg kg-1")]
        {
            assert_eq!(ratio(hommes, ours), Some(1.0), "{hommes}");
        }
        for text in ["", "m/", "m999", "degrees_C", "0.001 m"] {
            assert_eq!(Unit::parse(text), None, "{text}");
        }
    }
}
