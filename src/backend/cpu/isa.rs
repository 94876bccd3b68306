//! The instruction sets, and the calls that pick among them.

use super::lanes;
use super::simd::Job;
use crate::backend::settings::SimdChoice;
use crate::kernel::Precision;

#[cfg(target_arch = "x86_64")]
use super::x86;

/// An instruction set that this CPU is known to have, and the precision of its lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Isa(Kind, Precision);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Plain arrays, as wide as 1, 2, 4 or 8 doubles. On 64-bit Arm the compiler turns them into NEON.
    Portable(usize),
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

const HAS_NEON: bool = cfg!(target_arch = "aarch64");

/// The unit tests leave out the other lanes, which would be most of their build. tests/cli holds those to the same bits.
const SCALAR_ONLY: bool = cfg!(test);

impl Kind {
    /// The CPU's own vector instructions, widest first.
    fn native() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let known = [
            (Self::Avx512, is_x86_feature_detected!("avx512f")),
            (Self::Avx2, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let known = [(Self::Portable(2), HAS_NEON)];
        known.into_iter().filter(|&(_, present)| present && !SCALAR_ONLY).map(|(kind, _)| kind).collect()
    }

    fn select(choice: SimdChoice) -> Result<Self, String> {
        let native = Self::native();
        let named = |name: &str| {
            let found = native.iter().find(|kind| kind.to_string() == name);
            found
                .copied()
                .ok_or_else(|| format!("simd asks for {name}, which this CPU lacks; try simd = 'auto'"))
        };
        match choice {
            SimdChoice::Auto => Ok(native.first().copied().unwrap_or(Self::Portable(1))),
            SimdChoice::Width(width @ (1 | 2 | 4 | 8)) => Ok(native
                .iter()
                .copied()
                .find(|kind| kind.doubles() == width)
                .unwrap_or(Self::Portable(width))),
            SimdChoice::Width(width) => Err(format!("simd is {width}, but widths are 1, 2, 4 and 8")),
            SimdChoice::Avx2 => named("AVX2"),
            SimdChoice::Avx512 => named("AVX-512"),
            SimdChoice::Neon => named("NEON"),
            SimdChoice::Portable => Ok(Self::Portable(4)),
        }
    }

    fn doubles(self) -> usize {
        match self {
            Self::Portable(width) => width,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => 4,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => 8,
        }
    }
}

impl Isa {
    /// Portable singles come in NEON's width alone, since each width lengthens the build.
    pub fn select(choice: SimdChoice, precision: Precision) -> Result<Self, String> {
        Ok(match (Kind::select(choice)?, precision) {
            (Kind::Portable(_), Precision::Single) => Self(Kind::Portable(2), precision),
            (kind, _) => Self(kind, precision),
        })
    }

    pub fn lanes(self) -> usize {
        self.lanes_in(self.1)
    }

    pub fn lanes_in(self, precision: Precision) -> usize {
        self.0.doubles() * size_of::<f64>() / precision.bytes()
    }

    /// # Safety
    /// That of [`Job::run`], for this set's lanes.
    pub unsafe fn run<K>(self, job: &impl Job<K>, kernel: &K) {
        // SAFETY: `native` found the instructions; the rest is the caller's promise.
        unsafe {
            match self {
                Self(_, Precision::Double) => self.run_in_double(job, kernel),
                _ if SCALAR_ONLY => unreachable!("tests of single precision belong in tests/cli"),
                Self(Kind::Portable(_), _) => lanes::single_4::run(job, kernel),
                #[cfg(target_arch = "x86_64")]
                Self(Kind::Avx2, _) => x86::avx2_single::run(job, kernel),
                #[cfg(target_arch = "x86_64")]
                Self(Kind::Avx512, _) => x86::avx512_single::run(job, kernel),
            }
        }
    }

    /// # Safety
    /// That of [`Job::run`], for this set's vectors of doubles.
    pub unsafe fn run_in_double<K>(self, job: &impl Job<K>, kernel: &K) {
        // SAFETY: as above.
        unsafe {
            match self.0 {
                Kind::Portable(1) => lanes::double_1::run(job, kernel),
                _ if SCALAR_ONLY => unreachable!("tests of widths belong in tests/cli"),
                Kind::Portable(2) => lanes::double_2::run(job, kernel),
                Kind::Portable(4) => lanes::double_4::run(job, kernel),
                Kind::Portable(_) => lanes::double_8::run(job, kernel),
                #[cfg(target_arch = "x86_64")]
                Kind::Avx2 => x86::avx2_double::run(job, kernel),
                #[cfg(target_arch = "x86_64")]
                Kind::Avx512 => x86::avx512_double::run(job, kernel),
            }
        }
    }
}

impl std::fmt::Display for Isa {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Portable(2) if HAS_NEON => formatter.write_str("NEON"),
            Self::Portable(width) => write!(formatter, "portable SIMD of width {width}"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => formatter.write_str("AVX2"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => formatter.write_str("AVX-512"),
        }
    }
}
