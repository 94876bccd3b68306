//! One halo message.

use std::ops::Range;

/// One message each way between this rank and a peer, as ranges of the two buffers.
#[derive(Clone, Debug)]
pub struct Message {
    pub peer: usize,
    pub tag: i32,
    pub send: Range<usize>,
    pub receive: Range<usize>,
}

impl Message {
    /// Lower tags belong to the blocking operations.
    pub const FIRST_TAG: i32 = 1;
}
