//! Looking up the leaf values of 64 rows at once, with byte permutations.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::must_cast;

use super::batch::{Bytes, Sums};
use crate::simd::{Level, level};

/// A byte for each of up to 64, 128 or 256 leaves.
#[derive(Clone, Debug)]
struct Lookup(Box<[__m512i]>);

impl Lookup {
    fn new(bytes: &[u8; 256], len: usize) -> Self {
        let vectors: [__m512i; 4] = must_cast(*bytes);
        Self(vectors[..len.div_ceil(64).next_power_of_two()].into())
    }

    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    fn get(&self, keys: __m512i) -> __m512i {
        let half = |from: usize| _mm512_permutex2var_epi8(self.0[from], keys, self.0[from + 1]);
        match *self.0 {
            [table] => _mm512_permutexvar_epi8(keys, table),
            [_, _] => half(0),
            _ => _mm512_mask_blend_epi8(_mm512_movepi8_mask(keys), half(0), half(2)),
        }
    }
}

/// Each of the four bytes of up to 256 values. It exists only on a CPU with the instructions.
#[derive(Clone, Debug)]
pub(super) struct Planes([Lookup; 4]);

impl Planes {
    pub fn new(values: &[f32]) -> Option<Self> {
        let plane = |plane: usize| {
            let mut bytes = [0; 256];
            bytes.iter_mut().zip(values).for_each(|(byte, it)| *byte = it.to_le_bytes()[plane]);
            Lookup::new(&bytes, values.len())
        };
        (level() == Level::Avx512).then(|| Self(from_fn(plane)))
    }

    /// Adds the value of each row's code to its sum.
    pub fn add_to(&self, codes: &Bytes, sums: &mut Sums) {
        // SAFETY: `new` made sure that the CPU has the features.
        unsafe { self.add_with_vectors(codes, sums) }
    }

    #[target_feature(enable = "avx512bw,avx512dq,avx512vbmi")]
    fn add_with_vectors(&self, codes: &Bytes, sums: &mut Sums) {
        // Unpacking works within each 16 bytes; this order beforehand makes it come out straight.
        const ORDER: __m512i = {
            let (mut order, mut at) = ([0u8; 64], 0);
            while at < 64 {
                order[at] = (at / 4 % 4 * 16 + at / 16 * 4 + at % 4) as u8;
                at += 1;
            }
            must_cast(order)
        };
        let sums: &mut [__m512d] = bytemuck::cast_slice_mut(&mut sums.0);
        for (&codes, sums) in codes.0.as_chunks::<64>().0.iter().zip(sums.as_chunks_mut::<8>().0) {
            let keys = _mm512_permutexvar_epi8(ORDER, must_cast(codes));
            let bytes: [__m512i; 4] = from_fn(|plane| self.0[plane].get(keys));
            let pair = |at: usize| {
                let (low, high) = (bytes[at], bytes[at + 1]);
                [_mm512_unpacklo_epi8(low, high), _mm512_unpackhi_epi8(low, high)]
            };
            let (low, high) = (pair(0), pair(2));
            for quarter in 0..4 {
                let (low, high) = (low[quarter / 2], high[quarter / 2]);
                let values: [__m256; 2] = must_cast(match quarter % 2 {
                    0 => _mm512_unpacklo_epi16(low, high),
                    _ => _mm512_unpackhi_epi16(low, high),
                });
                for (sum, values) in sums[2 * quarter..].iter_mut().zip(values) {
                    *sum = _mm512_add_pd(*sum, _mm512_cvtps_pd(values));
                }
            }
        }
    }
}
