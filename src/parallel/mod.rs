//! Ranks and the messages between them: the only code that calls MPI.

mod ballot;
mod communicator;
mod cores;
mod courier;
mod disturbance;
mod environment;
mod launcher;
mod library;
mod message;
mod profile;
mod reduce;
mod shared_file;
mod threads;
mod waiting;
mod watchdog;

pub use ballot::Ballot;
pub use communicator::Communicator;
pub use cores::share_of_cores;
pub use courier::{Courier, Packed, Staging};
pub use disturbance::Disturbance;
pub use environment::{is_launched, rank_on_machine};
pub use launcher::{Job, local_launcher};
pub use library::{gpu_support, library_version, machine_name};
pub use message::Message;
pub use profile::{Profile, Profiler, Timeline};
pub use shared_file::SharedFile;
pub use threads::map_on_threads;
pub use waiting::Waiting;
pub use watchdog::watch_for_stalls;
