//! The transport of tracers.

pub mod eulerian;
