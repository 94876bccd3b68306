//! The physics: a file for each process, and the code that applies their tendencies.
//!
//! A process is a file that submits one [`Process`], and its `mod` line. A case names the processes that go
//! with it, and a key may switch one on under any case.

pub mod balanced_jets;
pub mod chemistry;
mod condensation;
pub mod damping_layer;
pub mod dcmip2016;
mod forcing;
mod formulas;
pub mod held_suarez;
mod mixing;
pub mod moist_held_suarez;
mod process;
mod settings;

pub use forcing::Forcing;
pub use process::{Physics, Process, Tendencies};
pub use settings::{PhysicsSettings, assume_water, read_physics};
