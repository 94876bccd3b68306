//! Refuses code that would give other values on one backend than on another, or reach outside its arrays.

mod carried;
mod fault;
mod races;
mod ranges;
mod scratch;
mod teams;

use super::arrays::Array;
use super::code::Code;
pub use fault::Fault;
pub use scratch::Tenants;

/// `arrays` are those of the kernel's program.
pub fn check(code: &Code, arrays: &[Array]) -> Result<(), Fault> {
    carried::check(code)?;
    teams::check(code)?;
    ranges::check(code, arrays)?;
    races::check(code, arrays)
}
