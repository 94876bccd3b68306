//! Portable SIMD: plain arrays, on any CPU.
//!
//! On x86-64 these serve only old CPUs and checks of the SIMD width, so their operations are left
//! as calls there, which saves most of the time that compiling them would take.

use std::array::from_fn;

use super::number::Number;
use super::simd::Simd;
use crate::kernel::{Carried, Precision, Primitives, derive_real};

#[derive(Clone, Copy, Debug)]
pub struct Lanes<const N: usize, T = f64>(pub [T; N]);

/// A `run` for each kind of lanes. The compiler shares out its work by modules, so each has its own.
macro_rules! entries {
    ($($module:ident $count:literal $number:ty),*) => {$(
        pub mod $module {
            use crate::backend::cpu::simd::Job;

            /// # Safety
            /// That of [`Job::run`].
            #[inline(never)]
            pub unsafe fn run<K>(job: &impl Job<K>, kernel: &K) {
                // SAFETY: the caller's promise.
                unsafe { job.run::<super::Lanes<$count, $number>>(kernel) }
            }
        }
    )*};
}

entries!(double_1 1 f64, double_2 2 f64, double_4 4 f64, double_8 8 f64, single_4 4 f32);

/// Methods that are calls on x86-64 and inlined elsewhere.
macro_rules! lanewise {
    ($($method:item)*) => {$(
        #[cfg_attr(target_arch = "x86_64", inline(never))]
        #[cfg_attr(not(target_arch = "x86_64"), inline(always))]
        $method
    )*};
}

derive_real!([const N: usize, T: Number] Lanes<N, T>);

impl<const N: usize, T: Number> Carried for Lanes<N, T> {}
impl<const N: usize> Carried for [i32; N] {}

/// Primitives that combine two vectors lane by lane.
macro_rules! pairwise {
    ($($name:ident |$a:ident, $b:ident| $value:expr;)*) => {lanewise! {$(
        fn $name(a: Self, b: Self) -> Self {
            Self(from_fn(|i| { let ($a, $b) = (a.0[i], b.0[i]); $value }))
        }
    )*}};
    ($($name:ident $method:ident),*) => {lanewise! {$(
        fn $name(a: [i32; N], b: [i32; N]) -> [i32; N] {
            from_fn(|i| a[i].$method(b[i]))
        }
    )*}};
}

/// Bit i is set where the test holds for lane i.
#[inline(always)]
fn mask<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    (0..N).map(|i| u32::from(test(i)) << i).sum()
}

impl<const N: usize, T: Number> Primitives for Lanes<N, T> {
    type RawMask = u32;
    type RawInt = [i32; N];

    pairwise! {
        sum |a, b| a + b;
        difference |a, b| a - b;
        product |a, b| a * b;
        quotient |a, b| a / b;
    }

    pairwise!(int_sum wrapping_add, int_difference wrapping_sub, int_product wrapping_mul, int_lesser min, int_greater max);

    lanewise! {
        fn lit(value: f64) -> Self {
            Self([T::nearest(value); N])
        }

        fn negative(a: Self) -> Self {
            Self(a.0.map(|x| -x))
        }

        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(from_fn(|i| self.0[i].mul_add(factor.0[i], term.0[i])))
        }

        fn sqrt(self) -> Self {
            Self(self.0.map(T::sqrt))
        }

        fn abs(self) -> Self {
            Self(self.0.map(T::abs))
        }

        fn exponent(self) -> Self {
            Self(self.0.map(T::exponent))
        }

        fn exp2_whole(self) -> Self {
            Self(self.0.map(T::exp2_whole))
        }

        fn less(a: Self, b: Self) -> u32 {
            mask::<N>(|i| a.0[i] < b.0[i])
        }

        fn less_or_equal(a: Self, b: Self) -> u32 {
            mask::<N>(|i| a.0[i] <= b.0[i])
        }

        fn select(condition: u32, then: Self, otherwise: Self) -> Self {
            Self(from_fn(|i| if condition >> i & 1 == 1 { then.0[i] } else { otherwise.0[i] }))
        }

        fn int_less(a: [i32; N], b: [i32; N]) -> u32 {
            mask::<N>(|i| a[i] < b[i])
        }

        fn int_select(condition: u32, then: [i32; N], otherwise: [i32; N]) -> [i32; N] {
            from_fn(|i| if condition >> i & 1 == 1 { then[i] } else { otherwise[i] })
        }

        fn to_int(a: Self) -> [i32; N] {
            a.0.map(|x| x.into() as i32)
        }

        fn from_int(a: [i32; N]) -> Self {
            Self(a.map(|whole| T::nearest(whole.into())))
        }
    }

    #[inline(always)]
    fn precision() -> Precision {
        T::PRECISION
    }

    fn int(value: i32) -> [i32; N] {
        [value; N]
    }

    fn both(a: u32, b: u32) -> u32 {
        a & b
    }

    fn either(a: u32, b: u32) -> u32 {
        a | b
    }

    fn opposite(a: u32) -> u32 {
        !a
    }

    fn is_nowhere(active: u32) -> bool {
        Self::bits(active) == 0
    }
}

impl<const N: usize, T: Number> Simd for Lanes<N, T> {
    type Value = T;
    const LANES: usize = N;
    const COMPACT: bool = cfg!(target_arch = "x86_64") || size_of::<Self>() != 16;

    lanewise! {
        unsafe fn load(from: *const T) -> Self {
            // SAFETY: the caller's promise, here and below.
            Self(unsafe { from.cast::<[T; N]>().read() })
        }

        unsafe fn store(self, to: *mut T) {
            // SAFETY: as above.
            unsafe { to.cast::<[T; N]>().write(self.0) }
        }

        unsafe fn load_strided(from: *const T) -> Self {
            // SAFETY: as above.
            Self(from_fn(|i| unsafe { *from.add(i * N) }))
        }

        unsafe fn store_strided(self, to: *mut T) {
            for (i, value) in self.0.into_iter().enumerate() {
                // SAFETY: as above.
                unsafe { *to.add(i * N) = value };
            }
        }

        unsafe fn gather(vectors: *const T, index: [i32; N]) -> Self {
            // SAFETY: as above.
            Self(from_fn(|i| unsafe { *vectors.add(index[i] as usize * N + i) }))
        }

        unsafe fn load_integers(from: *const i32) -> [i32; N] {
            // SAFETY: as above.
            unsafe { from.cast::<[i32; N]>().read() }
        }

        unsafe fn store_integers(value: [i32; N], to: *mut i32) {
            // SAFETY: as above.
            unsafe { to.cast::<[i32; N]>().write(value) }
        }

        fn bits(mask: u32) -> u32 {
            mask & ((1 << N) - 1)
        }
    }
}
