//! Each thread's own memory: any stage's arrays of parts, then any column kernel's profiles.

use super::arena::Arena;
use super::chunk::{Division, MISSING, PLACES};
use crate::backend::{Program, Shape};
use crate::error::Result;
use crate::kernel::{Precision, Profile, Usage};

/// Bytes left between two threads' memory: the two cache lines that a core fetches together.
const GAP: usize = 128;

/// One thread's, counted in bytes.
#[derive(Clone, Copy)]
pub struct ThreadMemory {
    pub profiles_at: usize,
    pub length: usize,
}

impl ThreadMemory {
    pub fn new(program: &Program) -> Self {
        let lanes = program.shape.lanes;
        let most = |need: &dyn Fn(&Usage) -> usize| {
            program.tasks.iter().map(|task| need(&task.usage)).max().unwrap_or(0)
        };
        let arrays_of_parts = most(&|usage| Division::new(usage, lanes).batch * usage.parts);
        // A vector of doubles is as wide as one of singles.
        let vector = lanes * program.shape.precision.bytes();
        let profiles = most(&|usage| usage.profiles * Profile::length(usage.profile_levels)) * vector;
        let profiles_at = arrays_of_parts * PLACES * vector;
        Self { profiles_at, length: (profiles_at + profiles).next_multiple_of(GAP) + GAP }
    }

    /// That of all threads, with −0 in every [`MISSING`] place.
    pub fn allocate(self, threads: usize, shape: &Shape) -> Result<Arena> {
        let (mut scratch, vector) =
            (Arena::new(threads * self.length)?, shape.lanes * shape.precision.bytes());
        for own in scratch.values::<u8>().chunks_mut(self.length) {
            for parts in own[..self.profiles_at].chunks_mut(PLACES * vector) {
                let missing = &mut parts[MISSING * vector..];
                match shape.precision {
                    Precision::Single => bytemuck::cast_slice_mut(missing).fill(-0.0f32),
                    Precision::Double => bytemuck::cast_slice_mut(missing).fill(-0.0f64),
                }
            }
        }
        Ok(scratch)
    }
}

impl Program {
    /// What each CPU thread takes beside the arena.
    pub fn bytes_per_thread(&self) -> usize {
        ThreadMemory::new(self).length
    }
}

/// Grows the caller's stack to what kernels need while there is room. Under a limit on the address space, a stack that
/// cannot grow later ends the run without a word.
#[inline(never)]
pub fn claim_stack() {
    std::hint::black_box(&mut [0u8; 1 << 20]);
}
