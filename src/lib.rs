//! Isobar's internals. The command line, the config keys and the files are the public interface;
//! these items are public only so that the binary and the tests can reach them.
//!
//! A module uses only those declared above it, which .ci/imports.py checks.

pub mod error;

pub mod numerics;

pub mod config;

pub mod parallel;

pub mod netcdf;

pub mod mesh;

pub mod halo;

pub mod kernel;

pub mod backend;

pub mod formula;

pub mod dynamics;

pub mod transport;

pub mod fields;

pub mod regrid;

pub mod physics;

pub mod cases;

pub mod diagnostics;

pub mod storage;

pub mod ingest;

pub mod simulation;

pub mod tools;

pub mod commands;

#[cfg(test)]
mod seeded;
