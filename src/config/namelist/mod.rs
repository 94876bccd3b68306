//! Fortran namelist syntax. Nothing here knows a key.

mod document;
mod lexer;
pub mod literal;
mod parser;

pub use document::{Assignment, Datum, Item};
pub use parser::parse;
