//! Looking up the values of a small tree's leaves for 32 rows at once, with byte shuffles.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::must_cast;

use super::batch::{Bytes, Sums};
use crate::simd::{Level, level};

/// The bytes that a shuffle reaches.
const MOST_VALUES: usize = 16;

/// Each of the four bytes of up to 16 values. It exists only on a CPU with the instructions.
#[derive(Clone, Debug)]
pub(super) struct Planes([[u8; MOST_VALUES]; 4]);

impl Planes {
    /// `None` unless there is room for `wanted` values.
    pub fn new(values: &[f32], wanted: usize) -> Option<Self> {
        let byte = |plane: usize, at: usize| values.get(at).map_or(0, |it| it.to_le_bytes()[plane]);
        let is_possible = level() >= Level::Avx2 && wanted <= MOST_VALUES;
        is_possible.then(|| Self(from_fn(|plane| from_fn(|at| byte(plane, at)))))
    }

    /// Adds the value of each row's code to its sum.
    pub fn add_to(&self, codes: &Bytes, sums: &mut Sums) {
        // SAFETY: `new` made sure that the CPU has the feature.
        unsafe { self.add_with_vectors(codes, sums) }
    }

    #[target_feature(enable = "avx2")]
    fn add_with_vectors(&self, codes: &Bytes, sums: &mut Sums) {
        let planes: [_; 4] = from_fn(|plane| _mm256_broadcastsi128_si256(must_cast(self.0[plane])));
        let sums: &mut [__m256d] = bytemuck::cast_slice_mut(&mut sums.0);
        for (&codes, sums) in codes.0.as_chunks::<32>().0.iter().zip(sums.as_chunks_mut::<8>().0) {
            let pair = |at: usize| {
                let low = _mm256_shuffle_epi8(planes[at], must_cast(codes));
                let high = _mm256_shuffle_epi8(planes[at + 1], must_cast(codes));
                [_mm256_unpacklo_epi8(low, high), _mm256_unpackhi_epi8(low, high)]
            };
            let (low, high) = (pair(0), pair(2));
            for quarter in 0..4 {
                let (low, high) = (low[quarter / 2], high[quarter / 2]);
                let values: [__m128; 2] = must_cast(match quarter % 2 {
                    0 => _mm256_unpacklo_epi16(low, high),
                    _ => _mm256_unpackhi_epi16(low, high),
                });
                // Unpacking works within each 16 bytes.
                for half in 0..2 {
                    let sum = &mut sums[4 * half + quarter];
                    *sum = _mm256_add_pd(*sum, _mm256_cvtps_pd(values[half]));
                }
            }
        }
    }
}
