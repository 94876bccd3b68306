//! AVX2 and AVX-512.
//!
//! Each vector type is private to its module, and exists only inside that module's `run`, whose
//! caller has found the instructions. That is why every intrinsic here is safe to call.
//!
//! Lanes are loaded and stored one by one, since gathers are slow on many of Intel's CPUs, and scatters on AMD's.

/// Methods whose bodies are intrinsics.
macro_rules! intrinsic {
    ($(fn $name:ident($($argument:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name($($argument)*) $(-> $result)? {
            // SAFETY: see the head of this file.
            unsafe { $body }
        }
    )*};
    ($(unsafe fn $name:ident($($argument:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        unsafe fn $name($($argument)*) $(-> $result)? {
            // SAFETY: see the head of this file; the caller vouches for the pointer.
            unsafe { $body }
        }
    )*};
}

/// Primitives of two operands that are one instruction each: on reals, or on the type that is named.
macro_rules! instructions {
    (Self: $($name:ident $instruction:ident),*) => {
        intrinsic! {$(fn $name(a: Self, b: Self) -> Self { Self($instruction(a.0, b.0)) })*}
    };
    ($type:ty: $($name:ident $instruction:ident),*) => {
        intrinsic! {$(fn $name(a: $type, b: $type) -> $type { $instruction(a, b) })*}
    };
}

/// The bits of 2⁵², below which a whole number can be set into the mantissa.
const TWO_TO_52: i64 = 0x4330_0000_0000_0000;

pub mod avx2_double;
pub mod avx2_single;
pub mod avx512_double;
pub mod avx512_single;
