//! Zeroed, aligned host memory that several threads write at once.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::error::{Error, Result};

/// All but small arenas are whole huge pages long, or their ends would not get any.
const HUGE_PAGE: usize = 2 << 20;

pub struct Arena {
    /// Pages come from the system zeroed, and cost nothing until they are touched.
    pages: MmapMut,
    bytes: usize,
}

/// The start of an arena, for threads that keep to their own parts of it.
#[derive(Clone, Copy)]
pub struct Start(pub *mut u8);

// SAFETY: it is only an address; each use of it has its own justification.
unsafe impl Sync for Start {}

impl Arena {
    /// `length` is in bytes, and a multiple of 8.
    pub fn new(length: usize) -> Result<Self> {
        let bytes = if length > HUGE_PAGE / 8 { length.next_multiple_of(HUGE_PAGE) } else { length.max(8) };
        let pages = MmapMut::map_anon(bytes).map_err(|why| {
            Error::run(format!("cannot allocate {} MiB of host memory: {why}", bytes >> 20))
        })?;
        // Kernels walk dozens of streams, more than the TLB holds in small pages. It is only advice.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        Ok(Self { pages, bytes: length })
    }

    pub fn start(&mut self) -> Start {
        Start(self.values().as_mut_ptr())
    }

    pub fn values<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages[..self.bytes])
    }
}
