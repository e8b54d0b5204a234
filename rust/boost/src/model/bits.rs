//! One bit for each row of a block, so that a vector instruction serves hundreds of rows.
//!
//! The compiler makes poor vector code of such loops, so they are generic over the vector.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable, must_cast};

use super::batch::ROWS;

/// The integer or vector that a set of rows is worked on in.
pub(super) trait Word: Pod {
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts each 64 bits.
    fn up(self, bits: i32) -> Self;
    fn down(self, bits: i32) -> Self;
}

macro_rules! word {
    (fn $method:ident($other:ident: $type:ty) = $work:path, $prepare:path) => {
        #[inline(always)]
        #[allow(unused_unsafe, reason = "the integer's operations are safe")]
        fn $method(self, $other: $type) -> Self {
            // SAFETY: only `with_widest` picks a vector, and only where the CPU has its features.
            unsafe { $work(self, $prepare($other)) }
        }
    };
    ($word:ty: $and:path, $or:path, $xor:path, $up:path, $down:path, $count:path) => {
        impl Word for $word {
            word!(fn and(other: Self) = $and, std::convert::identity);
            word!(fn or(other: Self) = $or, std::convert::identity);
            word!(fn xor(other: Self) = $xor, std::convert::identity);
            word!(fn up(bits: i32) = $up, $count);
            word!(fn down(bits: i32) = $down, $count);
        }
    };
}
word!(u64: u64::bitand, u64::bitor, u64::bitxor, std::ops::Shl::shl, std::ops::Shr::shr, i32::unsigned_abs);
#[cfg(target_arch = "x86_64")]
word!(__m256i: _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256, _mm256_sll_epi64,
    _mm256_srl_epi64, _mm_cvtsi32_si128);
#[cfg(target_arch = "x86_64")]
word!(__m512i: _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512, _mm512_sll_epi64,
    _mm512_srl_epi64, _mm_cvtsi32_si128);

/// Calls a function that is generic over a [`Bits`]' word and their number, with the widest.
macro_rules! with_widest {
    ($($function:ident).+($($argument:expr),*)) => {'done: {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m256i, __m512i};

            use $crate::simd::{Level, level, with_avx2, with_avx512};
            match level() {
                // SAFETY: the level says that the CPU has the features.
                Level::Avx512 => break 'done unsafe {
                    with_avx512(#[inline(always)] || $($function).+::<__m512i, 1>($($argument),*))
                },
                // SAFETY: as above.
                Level::Avx2 => break 'done unsafe {
                    with_avx2(#[inline(always)] || $($function).+::<__m256i, 2>($($argument),*))
                },
                Level::Portable => {}
            }
        }
        break 'done $($function).+::<u64, 8>($($argument),*);
    }};
}
pub(super) use with_widest;

/// A set of a block's rows, which lie in the order that [`transpose`] gives them.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Bits<W = u64, const N: usize = 8>([W; N]);

// SAFETY: it is an array of plain words.
unsafe impl<W: Word, const N: usize> Zeroable for Bits<W, N> {}
// SAFETY: as above; `with_widest` picks words that fill its 64 bytes, so it has no padding.
unsafe impl<W: Word, const N: usize> Pod for Bits<W, N> {}

macro_rules! word_by_word {
    ($($operator:ident $method:ident $work:ident),*) => {$(
        impl<W: Word, const N: usize> $operator for Bits<W, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..N {
                    self.0[at] = self.0[at].$work(other.0[at]);
                }
                self
            }
        }
    )*};
}
word_by_word!(BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);

impl<W: Word, const N: usize> Bits<W, N> {
    pub const NONE: Self = Self::repeat(0);
    pub const ALL: Self = Self::repeat(u8::MAX);

    #[inline(always)]
    const fn repeat(byte: u8) -> Self {
        must_cast([byte; ROWS / 8])
    }
}

/// Turns a byte for each row into the rows of each of its bits, and back.
///
/// It swaps bit `i` of each byte in part `j` with bit `j` of the same byte in part `i`.
#[inline(always)]
pub(super) fn transpose<W: Word, const N: usize>(from: &[Bits<W, N>; 8], to: &mut [Bits<W, N>; 8]) {
    for at in 0..N {
        let mut words = [from[0].0[at]; 8];
        for part in 1..8 {
            words[part] = from[part].0[at];
        }
        swap_bits::<W, 1>(&mut words, Bits::<W, N>::repeat(0x55).0[0]);
        swap_bits::<W, 2>(&mut words, Bits::<W, N>::repeat(0x33).0[0]);
        swap_bits::<W, 4>(&mut words, Bits::<W, N>::repeat(0x0f).0[0]);
        for part in 0..8 {
            to[part].0[at] = words[part];
        }
    }
}

/// Between words `STEP` apart, swaps the second's `lower` bits with the first's others.
#[inline(always)]
fn swap_bits<W: Word, const STEP: usize>(words: &mut [W; 8], lower: W) {
    for pair in 0..4 {
        let first = pair / STEP * 2 * STEP + pair % STEP;
        let differ = words[first].down(STEP as i32).xor(words[first + STEP]).and(lower);
        words[first] = words[first].xor(differ.up(STEP as i32));
        words[first + STEP] = words[first + STEP].xor(differ);
    }
}
