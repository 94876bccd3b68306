//! Tests of the `isobar` binary, a module for each topic.

mod allocation;
mod arithmetic;
mod compare_and_plot;
mod configs;
mod conservation;
mod convergence;
mod faults;
mod forcing;
mod history;
mod installed;
mod launcher;
mod memory;
mod mesh;
mod nvrtc;
mod pinned;
mod profile;
mod reference;
mod reference_diagnostics;
mod restart;
mod same_bits;
mod saved_elsewhere;
pub mod support;
mod trial;
mod triangles;
mod tune;
mod verify;
