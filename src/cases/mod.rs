//! The test cases, a file each: an initial state, and the names of its physics.

mod asp_tracers;
mod asp_waves;
mod case;
mod columnwise;
mod custom;
mod dcmip2012;
mod dcmip2012_baroclinic;
mod dcmip2012_mountain;
mod dcmip2012_transport;
mod dcmip2016_baroclinic;
mod dcmip2016_cyclone;
mod gravity_waves;
mod held_suarez;
mod initial_air;
mod initial_state;
mod input_files;
mod jw_baroclinic;
mod mountain_waves;
mod over_terrain;
mod perturbation;
mod polvani_baroclinic;
mod pressure_pulse;
mod resting;
mod separable_flow;
mod settings;
mod taylor_green;
mod upload;

pub use case::{Case, Conditions};
pub use custom::assume_custom_defaults;
pub use initial_air::{InitialAir, isothermal};
pub use initial_state::{InitialColumn, InitialState};
pub use input_files::{GriddedGround, InitialFiles, Topography};
pub use settings::{CaseSettings, read_case};
pub use upload::{InitialFormulas, Upload};
