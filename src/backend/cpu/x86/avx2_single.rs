//! Eight singles in AVX2.

use std::arch::x86_64::*;

use crate::backend::cpu::number::SINGLE_SHIFT;
use crate::backend::cpu::simd::{Job, Simd, align_stack};
use crate::kernel::{Carried, Precision, Primitives, derive_real};

#[derive(Clone, Copy)]
struct Vector(__m256);

/// # Safety
/// That of [`Job::run`], on a CPU with AVX2 and FMA.
#[target_feature(enable = "avx2,fma")]
pub unsafe fn run<K>(job: &impl Job<K>, kernel: &K) {
    align_stack();
    // SAFETY: the caller's promise.
    unsafe { job.run::<Vector>(kernel) }
}

derive_real!([] Vector);

impl Carried for Vector {}

impl Primitives for Vector {
    type RawMask = __m256;
    type RawInt = __m256i;

    #[inline(always)]
    fn precision() -> Precision {
        Precision::Single
    }

    instructions!(Self: sum _mm256_add_ps, difference _mm256_sub_ps, product _mm256_mul_ps, quotient _mm256_div_ps);
    instructions!(__m256: both _mm256_and_ps, either _mm256_or_ps);
    instructions!(__m256i: int_sum _mm256_add_epi32, int_difference _mm256_sub_epi32, int_product _mm256_mullo_epi32);
    instructions!(__m256i: int_lesser _mm256_min_epi32, int_greater _mm256_max_epi32);

    intrinsic! {
        fn lit(value: f64) -> Self { Self(_mm256_set1_ps(value as f32)) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm256_fmadd_ps(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_ps(self.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)) }
        fn exponent(self) -> Self { Self::from_int(_mm256_srli_epi32::<23>(_mm256_castps_si256(self.0))) - 127.0 }
        fn exp2_whole(self) -> Self {
            Self(_mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256((self + SINGLE_SHIFT).0))))
        }
        fn negative(a: Self) -> Self { Self(_mm256_xor_ps(a.0, _mm256_set1_ps(-0.0))) }
        fn less(a: Self, b: Self) -> __m256 { _mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0) }
        fn less_or_equal(a: Self, b: Self) -> __m256 { _mm256_cmp_ps::<_CMP_LE_OQ>(a.0, b.0) }
        fn select(condition: __m256, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_ps(otherwise.0, then.0, condition))
        }
        // These give their second operand unless the first wins the comparison.
        fn lesser(a: Self, b: Self) -> Self { Self(_mm256_min_ps(b.0, a.0)) }
        fn greater(a: Self, b: Self) -> Self { Self(_mm256_max_ps(b.0, a.0)) }
        fn opposite(a: __m256) -> __m256 { _mm256_xor_ps(a, _mm256_castsi256_ps(_mm256_set1_epi32(-1))) }
        fn is_nowhere(active: __m256) -> bool { _mm256_movemask_ps(active) == 0 }
        fn int(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        fn int_less(a: __m256i, b: __m256i) -> __m256 { _mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a)) }
        fn int_select(condition: __m256, then: __m256i, otherwise: __m256i) -> __m256i {
            _mm256_blendv_epi8(otherwise, then, _mm256_castps_si256(condition))
        }
        fn to_int(a: Self) -> __m256i { _mm256_cvttps_epi32(a.0) }
        fn from_int(a: __m256i) -> Self { Self(_mm256_cvtepi32_ps(a)) }
    }
}

impl Simd for Vector {
    type Value = f32;
    const LANES: usize = 8;

    intrinsic! {
        unsafe fn load(from: *const f32) -> Self { Self(_mm256_loadu_ps(from)) }
        unsafe fn store(self, to: *mut f32) { _mm256_storeu_ps(to, self.0) }
        unsafe fn load_strided(from: *const f32) -> Self {
            let at = |lane: usize| *from.add(8 * lane);
            Self(_mm256_setr_ps(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
        }
        unsafe fn store_strided(self, to: *mut f32) {
            for (lane, value) in std::mem::transmute::<__m256, [f32; 8]>(self.0).into_iter().enumerate() {
                *to.add(8 * lane) = value;
            }
        }
        unsafe fn load_integers(from: *const i32) -> __m256i { _mm256_loadu_si256(from.cast()) }
        unsafe fn store_integers(value: __m256i, to: *mut i32) { _mm256_storeu_si256(to.cast(), value) }
        unsafe fn gather(vectors: *const f32, index: __m256i) -> Self {
            let rows = std::mem::transmute::<__m256i, [u32; 8]>(index);
            let at = |lane: usize| *vectors.add(8 * rows[lane] as usize + lane);
            Self(_mm256_setr_ps(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
        }
    }

    intrinsic! {
        fn bits(mask: __m256) -> u32 { _mm256_movemask_ps(mask) as u32 }
    }
}
