//! The instruction sets, and the one call that picks among them.

use super::lanes::{self, Lanes};
use crate::backend::Real;
use crate::backend::settings::SimdChoice;

#[cfg(target_arch = "x86_64")]
use super::x86;

/// A [`Real`] made of `LANES` doubles. All pointers must be valid for the values named.
pub trait Simd: Real {
    const LANES: usize;
    /// Whether speed matters less than build time: loops stay rolled, and operators stay calls.
    const COMPACT: bool = false;

    /// Adjacent values.
    unsafe fn load(from: *const f64) -> Self;
    unsafe fn store(self, to: *mut f64);
    /// Values `LANES` apart.
    unsafe fn load_strided(from: *const f64) -> Self;
    unsafe fn store_strided(self, to: *mut f64);
    /// Each lane's own entry in vector number `index`, a whole number that is not negative.
    unsafe fn gather(vectors: *const f64, index: Self) -> Self;
    /// Bit i is set if lane i is true.
    fn bits(mask: Self::Mask) -> u32;
}

/// A loop over a kernel `K`, to be compiled once for each instruction set.
pub trait Task<K> {
    /// # Safety
    /// The task's memory is laid out for `V`, and no other thread touches what it writes.
    unsafe fn run<V: Simd>(&self, kernel: &K);
}

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Isa(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Plain arrays of 1, 2, 4 or 8 values. On 64-bit Arm the compiler turns them into NEON.
    Portable(usize),
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

const HAS_NEON: bool = cfg!(target_arch = "aarch64");

impl Isa {
    /// The CPU's own vector instructions, widest first.
    fn native() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let known = [
            (Kind::Avx512, is_x86_feature_detected!("avx512f")),
            (Kind::Avx2, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let known = [(Kind::Portable(2), HAS_NEON)];
        known.into_iter().filter(|&(_, present)| present).map(|(kind, _)| Self(kind)).collect()
    }

    pub fn select(choice: SimdChoice) -> Result<Self, String> {
        let native = Self::native();
        let named = |name: &str| {
            let found = native.iter().find(|isa| isa.to_string() == name);
            found
                .copied()
                .ok_or_else(|| format!("simd asks for {name}, which this CPU lacks; try simd = 'auto'"))
        };
        match choice {
            SimdChoice::Auto => Ok(native.first().copied().unwrap_or(Self(Kind::Portable(1)))),
            SimdChoice::Width(width @ (1 | 2 | 4 | 8)) => Ok(native
                .iter()
                .copied()
                .find(|isa| isa.lanes() == width)
                .unwrap_or(Self(Kind::Portable(width)))),
            SimdChoice::Width(width) => Err(format!("simd is {width}, but widths are 1, 2, 4 and 8")),
            SimdChoice::Avx2 => named("AVX2"),
            SimdChoice::Avx512 => named("AVX-512"),
            SimdChoice::Neon => named("NEON"),
            SimdChoice::Portable => Ok(Self(Kind::Portable(4))),
        }
    }

    pub fn lanes(self) -> usize {
        match self.0 {
            Kind::Portable(width) => width,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => 4,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => 8,
        }
    }

    /// # Safety
    /// That of [`Task::run`], for this set's lanes.
    pub unsafe fn run<K>(self, task: &impl Task<K>, kernel: &K) {
        // SAFETY: `native` found the instructions; the rest is the caller's promise.
        unsafe {
            match self.0 {
                Kind::Portable(1) => lanes::run::<Lanes<1>, _>(task, kernel),
                Kind::Portable(2) => lanes::run::<Lanes<2>, _>(task, kernel),
                Kind::Portable(4) => lanes::run::<Lanes<4>, _>(task, kernel),
                Kind::Portable(_) => lanes::run::<Lanes<8>, _>(task, kernel),
                #[cfg(target_arch = "x86_64")]
                Kind::Avx2 => x86::avx2::run(task, kernel),
                #[cfg(target_arch = "x86_64")]
                Kind::Avx512 => x86::avx512::run(task, kernel),
            }
        }
    }
}

impl std::fmt::Display for Isa {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Kind::Portable(2) if HAS_NEON => formatter.write_str("NEON"),
            Kind::Portable(width) => write!(formatter, "portable SIMD of width {width}"),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => formatter.write_str("AVX2"),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => formatter.write_str("AVX-512"),
        }
    }
}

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
