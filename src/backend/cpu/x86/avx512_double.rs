//! Eight doubles in AVX-512.

use std::arch::x86_64::*;

use super::TWO_TO_52;
use crate::backend::cpu::number::DOUBLE_SHIFT;
use crate::backend::cpu::simd::{Job, Simd, align_stack};
use crate::kernel::{Carried, Precision, Primitives, derive_real};

#[derive(Clone, Copy)]
struct Vector(__m512d);

/// # Safety
/// That of [`Job::run`], on a CPU with AVX-512F.
#[target_feature(enable = "avx512f")]
pub unsafe fn run<K>(job: &impl Job<K>, kernel: &K) {
    align_stack();
    // SAFETY: the caller's promise.
    unsafe { job.run::<Vector>(kernel) }
}

derive_real!([] Vector);

impl Carried for Vector {}
impl Carried for __m256i {}

impl Primitives for Vector {
    type RawMask = __mmask8;
    type RawInt = __m256i;

    #[inline(always)]
    fn precision() -> Precision {
        Precision::Double
    }

    instructions!(Self: sum _mm512_add_pd, difference _mm512_sub_pd, product _mm512_mul_pd, quotient _mm512_div_pd);
    instructions!(__m256i: int_sum _mm256_add_epi32, int_difference _mm256_sub_epi32, int_product _mm256_mullo_epi32);
    instructions!(__m256i: int_lesser _mm256_min_epi32, int_greater _mm256_max_epi32);

    intrinsic! {
        fn lit(value: f64) -> Self { Self(_mm512_set1_pd(value)) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm512_fmadd_pd(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_pd(self.0)) }
        fn abs(self) -> Self { Self(_mm512_abs_pd(self.0)) }
        fn exponent(self) -> Self {
            let biased = _mm512_srli_epi64::<52>(_mm512_castpd_si512(self.0));
            Self(_mm512_castsi512_pd(_mm512_or_si512(biased, _mm512_set1_epi64(TWO_TO_52)))) - DOUBLE_SHIFT
        }
        fn exp2_whole(self) -> Self {
            Self(_mm512_castsi512_pd(_mm512_slli_epi64::<52>(_mm512_castpd_si512((self + DOUBLE_SHIFT).0))))
        }
        fn negative(a: Self) -> Self {
            Self(_mm512_castsi512_pd(_mm512_xor_si512(_mm512_castpd_si512(a.0), _mm512_set1_epi64(i64::MIN))))
        }
        fn less(a: Self, b: Self) -> __mmask8 { _mm512_cmp_pd_mask::<_CMP_LT_OQ>(a.0, b.0) }
        fn less_or_equal(a: Self, b: Self) -> __mmask8 { _mm512_cmp_pd_mask::<_CMP_LE_OQ>(a.0, b.0) }
        fn select(condition: __mmask8, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_pd(condition, otherwise.0, then.0))
        }
        // These give their second operand unless the first wins the comparison.
        fn lesser(a: Self, b: Self) -> Self { Self(_mm512_min_pd(b.0, a.0)) }
        fn greater(a: Self, b: Self) -> Self { Self(_mm512_max_pd(b.0, a.0)) }
        fn int(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        // AVX-512F has masks only for whole registers, of which these use the lower half.
        fn int_less(a: __m256i, b: __m256i) -> __mmask8 {
            _mm512_cmplt_epi32_mask(_mm512_castsi256_si512(a), _mm512_castsi256_si512(b)) as __mmask8
        }
        fn int_select(condition: __mmask8, then: __m256i, otherwise: __m256i) -> __m256i {
            let (then, otherwise) = (_mm512_castsi256_si512(then), _mm512_castsi256_si512(otherwise));
            _mm512_castsi512_si256(_mm512_mask_blend_epi32(condition.into(), otherwise, then))
        }
        fn to_int(a: Self) -> __m256i { _mm512_cvttpd_epi32(a.0) }
        fn from_int(a: __m256i) -> Self { Self(_mm512_cvtepi32_pd(a)) }
    }

    #[inline(always)]
    fn both(a: __mmask8, b: __mmask8) -> __mmask8 {
        a & b
    }

    #[inline(always)]
    fn either(a: __mmask8, b: __mmask8) -> __mmask8 {
        a | b
    }

    #[inline(always)]
    fn opposite(a: __mmask8) -> __mmask8 {
        !a
    }

    #[inline(always)]
    fn is_nowhere(active: __mmask8) -> bool {
        active == 0
    }
}

impl Simd for Vector {
    type Value = f64;
    const LANES: usize = 8;

    intrinsic! {
        unsafe fn load(from: *const f64) -> Self { Self(_mm512_loadu_pd(from)) }
        unsafe fn store(self, to: *mut f64) { _mm512_storeu_pd(to, self.0) }
        unsafe fn load_strided(from: *const f64) -> Self {
            let at = |lane: usize| *from.add(8 * lane);
            Self(_mm512_setr_pd(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
        }
        unsafe fn store_strided(self, to: *mut f64) {
            let lanes = std::mem::transmute::<__m512d, [f64; 8]>(self.0);
            for (lane, value) in lanes.into_iter().enumerate() {
                *to.add(8 * lane) = value;
            }
        }
        unsafe fn load_integers(from: *const i32) -> __m256i { _mm256_loadu_si256(from.cast()) }
        unsafe fn store_integers(value: __m256i, to: *mut i32) { _mm256_storeu_si256(to.cast(), value) }
        unsafe fn gather(vectors: *const f64, index: __m256i) -> Self {
            let rows = std::mem::transmute::<__m256i, [u32; 8]>(index);
            let at = |lane: usize| *vectors.add(8 * rows[lane] as usize + lane);
            Self(_mm512_setr_pd(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
        }
    }

    #[inline(always)]
    fn bits(mask: __mmask8) -> u32 {
        mask.into()
    }
}
