//! Four doubles in AVX2.

use std::arch::x86_64::*;

use super::TWO_TO_52;
use crate::backend::cpu::number::DOUBLE_SHIFT;
use crate::backend::cpu::simd::{Job, Simd, align_stack};
use crate::kernel::{Carried, Precision, Primitives, derive_real};

#[derive(Clone, Copy)]
struct Vector(__m256d);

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
impl Carried for __m128i {}

impl Primitives for Vector {
    type RawMask = __m256d;
    type RawInt = __m128i;

    #[inline(always)]
    fn precision() -> Precision {
        Precision::Double
    }

    instructions!(Self: sum _mm256_add_pd, difference _mm256_sub_pd, product _mm256_mul_pd, quotient _mm256_div_pd);
    instructions!(__m256d: both _mm256_and_pd, either _mm256_or_pd);
    instructions!(__m128i: int_sum _mm_add_epi32, int_difference _mm_sub_epi32, int_product _mm_mullo_epi32);
    instructions!(__m128i: int_lesser _mm_min_epi32, int_greater _mm_max_epi32);

    intrinsic! {
        fn lit(value: f64) -> Self { Self(_mm256_set1_pd(value)) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm256_fmadd_pd(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_pd(self.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_pd(_mm256_set1_pd(-0.0), self.0)) }
        fn exponent(self) -> Self {
            let biased = _mm256_srli_epi64::<52>(_mm256_castpd_si256(self.0));
            Self(_mm256_castsi256_pd(_mm256_or_si256(biased, _mm256_set1_epi64x(TWO_TO_52)))) - DOUBLE_SHIFT
        }
        fn exp2_whole(self) -> Self {
            Self(_mm256_castsi256_pd(_mm256_slli_epi64::<52>(_mm256_castpd_si256((self + DOUBLE_SHIFT).0))))
        }
        fn negative(a: Self) -> Self { Self(_mm256_xor_pd(a.0, _mm256_set1_pd(-0.0))) }
        fn less(a: Self, b: Self) -> __m256d { _mm256_cmp_pd::<_CMP_LT_OQ>(a.0, b.0) }
        fn less_or_equal(a: Self, b: Self) -> __m256d { _mm256_cmp_pd::<_CMP_LE_OQ>(a.0, b.0) }
        fn select(condition: __m256d, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_pd(otherwise.0, then.0, condition))
        }
        // These give their second operand unless the first wins the comparison.
        fn lesser(a: Self, b: Self) -> Self { Self(_mm256_min_pd(b.0, a.0)) }
        fn greater(a: Self, b: Self) -> Self { Self(_mm256_max_pd(b.0, a.0)) }
        fn opposite(a: __m256d) -> __m256d { _mm256_xor_pd(a, _mm256_castsi256_pd(_mm256_set1_epi64x(-1))) }
        fn is_nowhere(active: __m256d) -> bool { _mm256_movemask_pd(active) == 0 }
        fn int(value: i32) -> __m128i { _mm_set1_epi32(value) }
        fn int_less(a: __m128i, b: __m128i) -> __m256d {
            _mm256_castsi256_pd(_mm256_cvtepi32_epi64(_mm_cmplt_epi32(a, b)))
        }
        fn int_select(condition: __m256d, then: __m128i, otherwise: __m128i) -> __m128i {
            let halves = _mm256_castpd_ps(condition);
            let narrow = _mm_shuffle_ps::<0b10_00_10_00>(_mm256_castps256_ps128(halves), _mm256_extractf128_ps::<1>(halves));
            _mm_blendv_epi8(otherwise, then, _mm_castps_si128(narrow))
        }
        fn to_int(a: Self) -> __m128i { _mm256_cvttpd_epi32(a.0) }
        fn from_int(a: __m128i) -> Self { Self(_mm256_cvtepi32_pd(a)) }
    }
}

impl Simd for Vector {
    type Value = f64;
    const LANES: usize = 4;

    intrinsic! {
        unsafe fn load(from: *const f64) -> Self { Self(_mm256_loadu_pd(from)) }
        unsafe fn store(self, to: *mut f64) { _mm256_storeu_pd(to, self.0) }
        unsafe fn load_strided(from: *const f64) -> Self {
            Self(_mm256_setr_pd(*from, *from.add(4), *from.add(8), *from.add(12)))
        }
        unsafe fn store_strided(self, to: *mut f64) {
            [*to, *to.add(4), *to.add(8), *to.add(12)] = std::mem::transmute::<__m256d, [f64; 4]>(self.0);
        }
        unsafe fn load_integers(from: *const i32) -> __m128i { _mm_loadu_si128(from.cast()) }
        unsafe fn store_integers(value: __m128i, to: *mut i32) { _mm_storeu_si128(to.cast(), value) }
        unsafe fn gather(vectors: *const f64, index: __m128i) -> Self {
            let places = _mm_add_epi32(_mm_slli_epi32::<2>(index), _mm_setr_epi32(0, 1, 2, 3));
            let [a, b, c, d] = std::mem::transmute::<__m128i, [u32; 4]>(places);
            Self(_mm256_setr_pd(
                *vectors.add(a as usize), *vectors.add(b as usize), *vectors.add(c as usize), *vectors.add(d as usize),
            ))
        }
    }

    intrinsic! {
        fn bits(mask: __m256d) -> u32 { _mm256_movemask_pd(mask) as u32 }
    }
}
