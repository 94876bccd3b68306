//! Sixteen singles in AVX-512.

use std::arch::x86_64::*;

use crate::backend::cpu::number::SINGLE_SHIFT;
use crate::backend::cpu::simd::{Job, Simd, align_stack};
use crate::kernel::{Carried, Precision, Primitives, derive_real};

#[derive(Clone, Copy)]
struct Vector(__m512);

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
impl Carried for __m512i {}

intrinsic! {
    fn lane_by_lane(at: impl Fn(usize) -> f32) -> Vector {
        Vector(_mm512_setr_ps(
            at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8), at(9), at(10), at(11), at(12), at(13), at(14), at(15),
        ))
    }
}

impl Primitives for Vector {
    type RawMask = __mmask16;
    type RawInt = __m512i;

    #[inline(always)]
    fn precision() -> Precision {
        Precision::Single
    }

    instructions!(Self: sum _mm512_add_ps, difference _mm512_sub_ps, product _mm512_mul_ps, quotient _mm512_div_ps);
    instructions!(__mmask16: both _kand_mask16, either _kor_mask16);
    instructions!(__m512i: int_sum _mm512_add_epi32, int_difference _mm512_sub_epi32, int_product _mm512_mullo_epi32);
    instructions!(__m512i: int_lesser _mm512_min_epi32, int_greater _mm512_max_epi32);

    intrinsic! {
        fn lit(value: f64) -> Self { Self(_mm512_set1_ps(value as f32)) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm512_fmadd_ps(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_ps(self.0)) }
        fn abs(self) -> Self { Self(_mm512_abs_ps(self.0)) }
        fn exponent(self) -> Self { Self::from_int(_mm512_srli_epi32::<23>(_mm512_castps_si512(self.0))) - 127.0 }
        fn exp2_whole(self) -> Self {
            Self(_mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512((self + SINGLE_SHIFT).0))))
        }
        fn negative(a: Self) -> Self {
            Self(_mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(a.0), _mm512_set1_epi32(i32::MIN))))
        }
        fn less(a: Self, b: Self) -> __mmask16 { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a.0, b.0) }
        fn less_or_equal(a: Self, b: Self) -> __mmask16 { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a.0, b.0) }
        fn select(condition: __mmask16, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_ps(condition, otherwise.0, then.0))
        }
        // These give their second operand unless the first wins the comparison.
        fn lesser(a: Self, b: Self) -> Self { Self(_mm512_min_ps(b.0, a.0)) }
        fn greater(a: Self, b: Self) -> Self { Self(_mm512_max_ps(b.0, a.0)) }
        fn opposite(a: __mmask16) -> __mmask16 { _knot_mask16(a) }
        fn int(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn int_less(a: __m512i, b: __m512i) -> __mmask16 { _mm512_cmplt_epi32_mask(a, b) }
        fn int_select(condition: __mmask16, then: __m512i, otherwise: __m512i) -> __m512i {
            _mm512_mask_blend_epi32(condition, otherwise, then)
        }
        fn to_int(a: Self) -> __m512i { _mm512_cvttps_epi32(a.0) }
        fn from_int(a: __m512i) -> Self { Self(_mm512_cvtepi32_ps(a)) }
    }

    #[inline(always)]
    fn is_nowhere(active: __mmask16) -> bool {
        active == 0
    }
}

impl Simd for Vector {
    type Value = f32;
    const LANES: usize = 16;

    intrinsic! {
        unsafe fn load(from: *const f32) -> Self { Self(_mm512_loadu_ps(from)) }
        unsafe fn store(self, to: *mut f32) { _mm512_storeu_ps(to, self.0) }
        unsafe fn load_strided(from: *const f32) -> Self { lane_by_lane(|lane| *from.add(16 * lane)) }
        unsafe fn store_strided(self, to: *mut f32) {
            for (lane, value) in std::mem::transmute::<__m512, [f32; 16]>(self.0).into_iter().enumerate() {
                *to.add(16 * lane) = value;
            }
        }
        unsafe fn load_integers(from: *const i32) -> __m512i { _mm512_loadu_si512(from.cast()) }
        unsafe fn store_integers(value: __m512i, to: *mut i32) { _mm512_storeu_si512(to.cast(), value) }
        unsafe fn gather(vectors: *const f32, index: __m512i) -> Self {
            let rows = std::mem::transmute::<__m512i, [u32; 16]>(index);
            lane_by_lane(|lane| *vectors.add(16 * rows[lane] as usize + lane))
        }
    }

    #[inline(always)]
    fn bits(mask: __mmask16) -> u32 {
        mask.into()
    }
}
