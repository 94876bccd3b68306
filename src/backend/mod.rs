//! Where kernels run: the only code that calls CUDA or SIMD.
//!
//! A [`Program`] declares arrays and kernels; a [`Device`] allocates, compiles and runs them.

mod cpu;
mod cuda;
mod device;
mod hardware;
mod instruments;
mod kernel;
mod layout;
mod line;
pub mod maths;
mod memory;
mod program;
mod real;
mod record;
mod settings;
mod teams;
mod transfer;

pub use cuda::{compile_only, versions as cuda_versions};
pub use device::{Alarm, Device, KernelTime};
pub use hardware::{Hardware, share_of_cores};
pub use instruments::{Stored, Watcher};
pub use kernel::{Column, ColumnKernel, Element, Lazy, Level, Node, Plane, Point, Pointwise, Stage};
pub(crate) use kernel::{for_points, lazy, plane};
pub use memory::{Cells, Field, Metric, Profile, Shape, Surface, Table};
pub use program::{Kernel, Launch, Program};
pub use real::{Real, Var};
pub use settings::{DeviceChoice, Execution, GpuAwareMpi, SimdChoice, Threads, read_execution};
pub use teams::Team;
