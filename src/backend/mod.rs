//! Where kernels run: the only code that calls CUDA or SIMD.
//!
//! A [`Program`] declares arrays and launches; a [`Device`] allocates, compiles and runs them.

mod accounts;
mod cpu;
mod cuda;
mod currency;
mod device;
mod download;
mod hardware;
mod host_access;
mod ids;
mod instruments;
mod interface;
mod memory;
mod precision;
mod program;
mod roster;
mod settings;
mod shape;
mod sorting;
mod staging;
mod teams;
mod traffic;
mod transfer;
mod workload;

pub use cpu::Lanes;
pub use cuda::{Seat, choose_gpu_before_mpi, compile_only, has_driver, has_gpu, versions as cuda_versions};
pub use device::{Alarm, Device, KernelTime, Watcher};
pub use download::{Download, HostBuffer};
pub use hardware::{Hardware, expected_tile_size};
pub use ids::{ACCOUNTS, Account};
pub use instruments::Stored;
pub use memory::Scratch;
pub use precision::read_precision;
pub use program::{Launch, Passage, Program};
pub use roster::Roster;
pub use settings::{DeviceChoice, Execution, GpuAwareMpi, SimdChoice, Threads, read_execution};
pub use shape::Shape;
pub use sorting::Sorting;
pub use teams::Team;
