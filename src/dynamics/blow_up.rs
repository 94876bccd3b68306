//! What the kernels' alarms mean.

/// Alarm codes. Where several are raised in one cycle, the lowest is reported.
pub struct BlowUp;

impl BlowUp {
    /// The first of the formulas that make a state, whose faults come before those that they cause. The others follow.
    pub const FORMULA: u16 = 0;
    pub const THICKNESS: u16 = 2560;
    pub const THICKNESS_NOT_FINITE: u16 = Self::THICKNESS + 1;
    pub const U: u16 = Self::THICKNESS + 2;
    pub const V: u16 = Self::THICKNESS + 3;
    pub const THETA: u16 = Self::THICKNESS + 4;
    /// The first tracer; the others follow.
    pub const TRACER: u16 = Self::THICKNESS + 5;
    /// The same as `FORMULA` for output, which a state that has blown up spoils.
    pub const OUTPUT_FORMULA: u16 = 3584;
    /// A parcel that has outrun its halo. The alarm has its number.
    pub const PARCEL: u16 = 4094;
    /// A departure point that may not be moved to the rim.
    pub const BEYOND_HALO: u16 = 4095;

    /// The number of the formula that a code stands for.
    pub fn formula(code: u16) -> Option<usize> {
        match code {
            Self::FORMULA..Self::THICKNESS => Some(code.into()),
            Self::OUTPUT_FORMULA..Self::PARCEL => Some((code - Self::OUTPUT_FORMULA).into()),
            _ => None,
        }
    }

    pub fn describe(code: u16) -> String {
        match code {
            Self::THICKNESS => "the layer thickness dp3d is not positive".to_owned(),
            Self::THICKNESS_NOT_FINITE => "the layer thickness dp3d is not finite".to_owned(),
            Self::U => "the wind u is not finite".to_owned(),
            Self::V => "the wind v is not finite".to_owned(),
            Self::THETA => "the temperature T is not finite".to_owned(),
            Self::TRACER => "the tracer Q is not finite".to_owned(),
            Self::BEYOND_HALO => "a departure point lies beyond the halo".to_owned(),
            _ => format!("the tracer Q{} is not finite", code - Self::TRACER + 1),
        }
    }
}
