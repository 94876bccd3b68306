//! How fields lie in a GPU's memory.

/// Adjacent levels stored together: a quarter of a warp.
pub const LANES: usize = 8;
/// The bytes that a thread copies at once.
pub const PIECE_BYTES: usize = 16;
/// The bins that one thread of a sort's scan takes.
pub const SCAN_GROUP: usize = 32;
