//! The critical-path profile, after Hutter and Solomonik's critter.
//!
//! Each rank keeps two ledgers: its own costs, and those of the longest chain of dependent work that
//! ends where it now stands. The second travels with every message. A rank that hears of a longer
//! path than its own has been waiting for it, and adopts it. No clocks need agree.

mod carry;
mod ledger;
mod profiler;
mod report;
mod timeline;

pub(super) use ledger::{Flow, Ledger, Operation};
pub use profiler::Profiler;
pub use report::Profile;
pub use timeline::Timeline;
