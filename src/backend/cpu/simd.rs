//! What every instruction set provides.

use super::number::Number;
use crate::kernel::Real;

/// A [`Real`] made of `LANES` numbers. All pointers must be valid for the values named.
pub trait Simd: Real {
    type Value: Number;
    const LANES: usize;
    /// Whether speed matters less than build time: loops stay rolled, and operators stay calls.
    const COMPACT: bool = false;

    /// Adjacent values.
    unsafe fn load(from: *const Self::Value) -> Self;
    unsafe fn store(self, to: *mut Self::Value);
    /// Values `LANES` apart.
    unsafe fn load_strided(from: *const Self::Value) -> Self;
    unsafe fn store_strided(self, to: *mut Self::Value);
    /// Each lane's own entry in vector number `index`, which is not negative.
    unsafe fn gather(vectors: *const Self::Value, index: Self::RawInt) -> Self;
    unsafe fn load_integers(from: *const i32) -> Self::RawInt;
    unsafe fn store_integers(value: Self::RawInt, to: *mut i32);
    /// Bit i is set if lane i is true.
    fn bits(mask: Self::RawMask) -> u32;

    /// One value, in every lane.
    #[inline(always)]
    unsafe fn broadcast(from: *const Self::Value) -> Self {
        // SAFETY: the caller's promise.
        Self::lit(unsafe { *from }.into())
    }
}

/// The most lanes of any instruction set.
pub const MOST_LANES: usize = 16;

/// A loop over a kernel `K`, to be compiled once for each instruction set.
pub trait Job<K> {
    /// # Safety
    /// The job's memory is laid out for `V`, and no other thread touches what it writes.
    unsafe fn run<V: Simd>(&self, kernel: &K);
}

/// A kernel that computes in double precision in any run.
pub struct InDouble<K>(pub K);

/// Evaluates an expression in place, or in a function of its own if `V` is [`Simd::COMPACT`].
macro_rules! shared_if_compact {
    ($V:ty, $value:expr) => {
        if <$V>::COMPACT { $crate::backend::cpu::simd::call(|| $value) } else { $value }
    };
}
pub(super) use shared_if_compact;

#[inline(never)]
pub fn call<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Aligns the caller's stack frame to a cache line. Otherwise the compiler may leave it at 16 bytes,
/// and spilled vectors straddle two lines.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct Line(#[expect(dead_code, reason = "only its place matters")] u8);
    std::hint::black_box(&mut Line(0));
}

/// Asks for a cache line that will be needed soon. Any address is allowed.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 CPU has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}
