//! A key, declared once with its group, type, default, unit and meaning, beside the code that it steers.

use std::fmt;
use std::sync::LazyLock;

use super::limits::{STREAMS, TRACERS};

/// Declares keys of one [`Group`] and [`Role`] as `name [shape]: kind, "default", "unit";`, each
/// under its meaning. A default is written as after `--set`; an empty one leaves the key unset.
/// Each becomes a constant that is spelt as in a namelist: `Key::tstep`.
macro_rules! keys {
    ($group:ident, $role:ident; $(
        $(#[doc = $meaning:literal])+
        $name:ident $([$shape:expr])?: $kind:expr, $default:literal, $unit:literal;
    )+) => {
        #[allow(non_upper_case_globals, unused_imports)]
        const _: () = {
            use $crate::config::key::{ANY_INTEGER, KeyTable, Group, HUGE, Key, Kind::*, Role, SWITCH, Shape::*};
            use $crate::config::limits::*;
            impl Key {
                $(pub const $name: &Key = &Key {
                    name: stringify!($name),
                    group: Group::$group,
                    role: Role::$role,
                    shape: keys!(@shape $($shape)?),
                    kind: $kind,
                    default: $default,
                    unit: $unit,
                    meaning: concat!($($meaning),+),
                };)+
            }
            inventory::submit!(KeyTable { place: (file!(), line!()), keys: &[$(Key::$name),+] });
        };
    };
    (@shape) => { One };
    (@shape $shape:expr) => { $shape };
}
pub(crate) use keys;

/// The keys of one [`keys!`], and where it stands in the source.
pub struct KeyTable {
    pub place: (&'static str, u32),
    pub keys: &'static [&'static Key],
}

inventory::collect!(KeyTable);

/// What a key bears on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The numbers that a run computes. Output files record it, unless it has its default.
    Result,
    /// The length of the run, and what is read, printed or written.
    Files,
    /// Only how the work is laid out, so it may stand in a tuning file.
    Execution,
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub group: Group,
    pub role: Role,
    pub shape: Shape,
    pub kind: Kind,
    pub default: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Control,
    Vertical,
    Analysis,
    Isobar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One,
    /// An entry for each history stream. A later layer overrides single entries.
    PerStream,
    /// The same for each tracer.
    PerTracer,
    /// Up to so many values. A later layer replaces them all.
    List(usize),
}

/// The type of a value. Every real must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Within these bounds, which are included.
    Integer(i64, usize),
    Real,
    NonNegative,
    Positive,
    /// A real within these bounds, which are included.
    Between(f64, f64),
    Logical,
    /// A string, which needs its quotes in a file.
    Text,
    /// A string whose commas and stars are its own, also where it has no quotes.
    Formula,
    /// One of a few names, in any letter case, with or without quotes.
    Word,
}

/// The bound of a count with no limit of its own: that of Fortran's default integer.
pub const HUGE: usize = i32::MAX as usize;
pub const ANY_INTEGER: Kind = Kind::Integer(-(HUGE as i64), HUGE);
pub const SWITCH: Kind = Kind::Integer(0, 1);
/// Unsets a number that the run can choose for itself.
pub const AUTO: &str = "auto";

impl Key {
    /// Every key, in the order of the source.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        static ALL: LazyLock<Vec<&Key>> = LazyLock::new(|| {
            let mut tables = Vec::from_iter(inventory::iter::<KeyTable>);
            tables.sort_by_key(|table| table.place);
            tables.into_iter().flat_map(|table| table.keys).copied().collect()
        });
        ALL.iter().copied()
    }

    pub fn may_be_auto(&self) -> bool {
        self.kind == Kind::Positive && self.default.is_empty()
    }

    pub fn capacity(&self) -> usize {
        match self.shape {
            Shape::One => 1,
            Shape::PerStream => STREAMS,
            Shape::PerTracer => TRACERS,
            Shape::List(capacity) => capacity,
        }
    }

    /// One line on the key, for an error message.
    pub fn description(&self) -> String {
        let unit = if self.unit.is_empty() { String::new() } else { format!(" ({})", self.unit) };
        format!("{}{unit}:{}", self.name, self.meaning)
    }
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Control, Self::Vertical, Self::Analysis, Self::Isobar];

    pub fn name(self) -> &'static str {
        match self {
            Self::Control => "ctl_nl",
            Self::Vertical => "vert_nl",
            Self::Analysis => "analysis_nl",
            Self::Isobar => "isobar_nl",
        }
    }
}

impl Shape {
    pub(super) fn has_numbered_entries(self) -> bool {
        matches!(self, Self::PerStream | Self::PerTracer)
    }
}

impl Kind {
    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Formula)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            ANY_INTEGER => write!(out, "an integer"),
            SWITCH => write!(out, "0 or 1"),
            Self::Integer(least, most) => write!(out, "an integer from {least} to {most}"),
            Self::Real => write!(out, "a finite number"),
            Self::NonNegative => write!(out, "a finite number, 0 or more"),
            Self::Positive => write!(out, "a finite number above 0"),
            Self::Between(least, most) => write!(out, "a number from {least} to {most}"),
            Self::Logical => write!(out, ".true. or .false."),
            Self::Text => write!(out, "a string"),
            Self::Formula => write!(out, "a formula"),
            Self::Word => write!(out, "a name"),
        }
    }
}
