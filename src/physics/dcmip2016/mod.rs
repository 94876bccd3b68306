//! The moist physics of DCMIP 2016 (Ullrich et al. 2017): rain, then the sea and its boundary layer, in one kernel.

mod boundary_layer;
mod column;
mod kessler;
mod large_scale;
mod process;
mod sea;

pub use process::{UNDER_JETS, WARM_SEA};
