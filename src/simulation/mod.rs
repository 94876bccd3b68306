//! Set-up and the time loop.

mod blow_up;
mod checkpoint;
mod console;
mod cycle;
mod description;
mod disk_space;
mod free_memory;
mod gpus;
mod inputs;
mod memory;
mod mesh_facts;
mod model;
mod preview;
mod report;
mod running;
mod settings;
mod signals;
mod start;
mod surfaces;
mod time_loop;
mod whole_run;
mod wording;

pub use console::{Console, years_per_day};
pub use description::Description;
pub use free_memory::FreeMemory;
pub use gpus::Gpus;
pub use memory::{MemoryNeed, mebibytes};
pub use model::Model;
pub use preview::preview;
pub use report::Report;
pub use running::{Extras, Simulation};
pub use settings::{Loaded, Settings, load, load_text};
pub use signals::{StopRequest, survive_file_size_limit};
pub use time_loop::{Due, TimeLoop};
pub use whole_run::run;
pub use wording::counted;
