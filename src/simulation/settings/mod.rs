//! What a config means: plain data, checked, with defaults applied and paths resolved.
//!
//! Each folder declares and reads its own keys. A reader reports its problems and carries on with a
//! stand-in, so that one pass finds them all. A key that the run does not use is left unread, which
//! draws a notice.

mod recorded;
#[cfg(test)]
mod tests;
mod timing;
mod whole;

pub use whole::{Loaded, Settings, load, load_text};
