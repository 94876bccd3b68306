//! Physical constants, with HOMME's values.

/// Acceleration of gravity, m/s².
pub const GRAVITY: f64 = 9.80616;
/// Reference pressure p₀, Pa.
pub const P0: f64 = 1e5;
/// Gas constant of dry air, J/(kg K).
pub const R_DRY: f64 = 287.04;
/// Gas constant of water vapour, J/(kg K).
pub const R_VAPOUR: f64 = 461.5;
/// Heat capacity of dry air at constant pressure, J/(kg K).
pub const CP: f64 = 1005.0;
pub const KAPPA: f64 = R_DRY / CP;
/// The latent heat of condensation, J/kg, and the density of water, kg/m³.
pub const LATENT_HEAT: f64 = 2.5e6;
pub const WATER_DENSITY: f64 = 1000.0;
/// The Earth's radius, m, and its rate of rotation, 1/s: the defaults of `rearth` and `omega`.
pub const EARTH_RADIUS: f64 = 6.376e6;
pub const EARTH_ROTATION: f64 = 7.292e-5;
/// Seconds in a day.
pub const DAY: f64 = 86400.0;
pub const SECONDS_IN_DAY: u64 = DAY as u64;
