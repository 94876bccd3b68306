//! Namelist syntax, and the machinery of keys.
//!
//! [`read`] parses each source into a `Layer` of values that fit the declarations of [`keys!`], merges
//! the layers, and hands a [`Reader`] to the code that knows what the keys mean.

mod codes;
mod inert;
pub mod key;
mod layer;
pub mod limits;
mod lookup;
pub mod namelist;
mod overrides;
#[cfg(test)]
mod page;
mod reader;
mod report;
mod source;
mod sources;
mod substring;
mod typing;
mod values;

pub use codes::{Codes, code_of};
pub use key::Key;
pub use reader::{Address, Reader};
pub use report::{Complaint, closest, counted, excerpt};
pub use source::{Source, read_file};
pub use sources::{Namelist, Sources, read};
pub use values::Values;
