//! Vector kernels for [`send_right`](super::partition::send_right).
//!
//! Gathering each row's bin is slow. So for a large leaf the whole column is first turned into a
//! bit for each row. The leaf's rows rise, so the bits of neighbours lie in a window of a few
//! vectors, where a permutation finds them.

use std::arch::x86_64::*;

use bytemuck::{cast_slice, must_cast, pod_read_unaligned};

use crate::simd::{Level, level};

/// Rows dealt with, and how many of them went right.
type Progress = (usize, usize);

/// A leaf with one row in this many of its shard is large.
const SPARSEST: usize = 36;

/// The words of the widest window.
const WINDOW_WORDS: usize = 32;

/// Deals with as many rows as fill whole vectors, if the CPU allows.
pub(super) fn head_start(
    order: &mut [u16],
    spare: &mut [u16],
    bins: &[u8],
    rule: (u8, u8),
    marks: &mut Vec<u64>,
) -> Progress {
    let is_large = order.len() >= 32 && order.len() * SPARSEST >= bins.len();
    marks.resize(bins.len() / 64 + 1 + WINDOW_WORDS, 0);
    let marks = is_large.then_some(&mut marks[..]);
    match (level(), marks) {
        // SAFETY: the level says that the CPU has the features.
        (Level::Avx512, marks) if order.len() >= 32 => unsafe {
            with_avx512(order, spare, bins, rule, marks)
        },
        // SAFETY: as above.
        (Level::Avx2, Some(marks)) => unsafe { with_avx2(order, spare, bins, rule, marks) },
        _ => (0, 0),
    }
}

/// Goes on from `start`, eight rows at a time.
#[target_feature(enable = "avx2,popcnt")]
pub(super) fn by_test(
    order: &mut [u16],
    spare: &mut [u16],
    start: Progress,
    goes_right: impl Fn(usize) -> bool,
) -> Progress {
    shuffle(order, spare, start, |rows| one_by_one(rows, &goes_right))
}

#[inline(always)]
fn one_by_one(rows: [u16; 8], goes_right: impl Fn(usize) -> bool) -> u8 {
    rows.iter().rev().fold(0, |right, &row| 2 * right + u8::from(goes_right(row.into())))
}

/// Writes the bits that `of_word` finds for each 64 bins.
#[inline(always)]
fn mark(bins: &[u8], marks: &mut [u64], of_word: impl Fn([u8; 64]) -> u64) {
    let ((whole, rest), mut last) = (bins.as_chunks(), [0; 64]);
    marks.iter_mut().zip(whole).for_each(|(word, &bins)| *word = of_word(bins));
    last[..rest.len()].copy_from_slice(rest);
    marks[whole.len()] = of_word(last);
}

#[target_feature(enable = "avx2,popcnt")]
fn with_avx2(
    order: &mut [u16],
    spare: &mut [u16],
    bins: &[u8],
    (shift, limit): (u8, u8),
    marks: &mut [u64],
) -> Progress {
    // Flipping the top bit makes the bins order as signed bytes.
    let [shifts, limits] = [shift, limit].map(|it| _mm256_set1_epi8((it ^ 0x80) as i8));
    mark(bins, marks, |bins| {
        let [low, high]: [__m256i; 2] = must_cast(bins);
        let bits = |bins| {
            _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_add_epi8(bins, shifts), limits)) as u32
        };
        u64::from(bits(low)) | u64::from(bits(high)) << 32
    });
    let marks: &[u32] = cast_slice(marks);
    shuffle(order, spare, (0, 0), |rows| {
        let first = usize::from(rows[0] / 32);
        if usize::from(rows[7] / 32) >= first + 16 {
            return one_by_one(rows, |row| bins[row].wrapping_add(shift) > limit);
        }
        let [low, high]: [__m256; 2] = pod_read_unaligned(cast_slice(&marks[first..first + 16]));
        let rows = _mm256_cvtepu16_epi32(must_cast(rows));
        let places = _mm256_srli_epi32::<5>(rows);
        let places = _mm256_sub_epi32(places, _mm256_set1_epi32(first as i32));
        let words = _mm256_blendv_ps(
            _mm256_permutevar8x32_ps(low, places),
            _mm256_permutevar8x32_ps(high, places),
            must_cast(_mm256_slli_epi32::<28>(places)),
        );
        let to_top = _mm256_andnot_si256(rows, _mm256_set1_epi32(31));
        _mm256_movemask_ps(must_cast(_mm256_sllv_epi32(must_cast(words), to_top))) as u8
    })
}

#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn shuffle(
    order: &mut [u16],
    spare: &mut [u16],
    (mut done, mut n_right): Progress,
    those_right: impl Fn([u16; 8]) -> u8,
) -> Progress {
    /// For each set of the eight rows, the bytes that bring it to the front.
    static FRONTS: [[u16; 8]; 256] = {
        let (mut fronts, mut at, mut count) = ([[0; 8]; 256], 0, 0);
        while at < 256 * 8 {
            let (set, row) = (at / 8, at % 8);
            count = if row == 0 { 0 } else { count };
            fronts[set][count] = row as u16 * 0x0202 + 0x0100;
            (at, count) = (at + 1, count + (set >> row & 1));
        }
        fronts
    };
    while let Some(&rows) = order[done..].first_chunk::<8>() {
        let right = those_right(rows);
        let side = |set: u8| -> [u16; 8] {
            must_cast(_mm_shuffle_epi8(must_cast(rows), must_cast(FRONTS[usize::from(set)])))
        };
        order[done - n_right..][..8].copy_from_slice(&side(!right));
        spare[n_right..][..8].copy_from_slice(&side(right));
        (done, n_right) = (done + 8, n_right + right.count_ones() as usize);
    }
    (done, n_right)
}

#[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
fn with_avx512(
    order: &mut [u16],
    spare: &mut [u16],
    bins: &[u8],
    (shift, limit): (u8, u8),
    mut marks: Option<&mut [u64]>,
) -> Progress {
    if let Some(marks) = &mut marks {
        let [shifts, limits] = [shift, limit].map(|it| _mm512_set1_epi8(it as i8));
        let shifted = |bins| _mm512_add_epi8(must_cast(bins), shifts);
        mark(bins, marks, |bins| _mm512_cmpgt_epu8_mask(shifted(bins), limits));
    }
    let marks: Option<&[u16]> = marks.map(|marks| cast_slice(marks));
    let looked_up = |rows: __m512i, first: u16, marks: &[u16]| {
        let window: [__m512i; 4] = pod_read_unaligned(cast_slice(&marks[first.into()..][..128]));
        let places =
            _mm512_sub_epi16(_mm512_srli_epi16::<4>(rows), _mm512_set1_epi16(first as i16));
        let words = _mm512_mask_blend_epi16(
            _mm512_test_epi16_mask(places, _mm512_set1_epi16(64)),
            _mm512_permutex2var_epi16(window[0], places, window[1]),
            _mm512_permutex2var_epi16(window[2], places, window[3]),
        );
        let bits = _mm512_srlv_epi16(words, _mm512_and_si512(rows, _mm512_set1_epi16(15)));
        _mm512_test_epi16_mask(bits, _mm512_set1_epi16(1))
    };
    assert!(bins.len() >= 4, "a shard has at least the rows of its leaf");
    let last_word = _mm512_set1_epi32(i32::from(u16::try_from(bins.len() - 4).unwrap_or(u16::MAX)));
    let gathered = |rows: __m256i| {
        // A gather reads four bytes, so near the end it starts early and shifts the bin down.
        let rows = _mm512_cvtepu16_epi32(rows);
        let starts = _mm512_min_epu32(rows, last_word);
        // SAFETY: each start is at least four bytes before the end of `bins`.
        let words = unsafe { _mm512_i32gather_epi32::<1>(starts, bins.as_ptr().cast()) };
        let words =
            _mm512_srlv_epi32(words, _mm512_slli_epi32::<3>(_mm512_sub_epi32(rows, starts)));
        let shifted = _mm512_add_epi32(words, _mm512_set1_epi32(shift.into()));
        let wrapped = _mm512_and_si512(shifted, _mm512_set1_epi32(0xff));
        u32::from(_mm512_cmpgt_epu32_mask(wrapped, _mm512_set1_epi32(limit.into())))
    };
    let (mut done, mut n_right) = (0, 0);
    while let Some(&rows) = order[done..].first_chunk::<32>() {
        let first = order[done] / 16;
        let right = match marks {
            Some(marks) if order[done + 31] / 16 < first + 128 => {
                looked_up(must_cast(rows), first, marks)
            }
            _ => {
                let [low, high]: [__m256i; 2] = must_cast(rows);
                gathered(low) | gathered(high) << 16
            }
        };
        let side =
            |mask| must_cast::<_, [u16; 32]>(_mm512_maskz_compress_epi16(mask, must_cast(rows)));
        order[done - n_right..][..32].copy_from_slice(&side(!right));
        spare[n_right..][..32].copy_from_slice(&side(right));
        (done, n_right) = (done + 32, n_right + right.count_ones() as usize);
    }
    (done, n_right)
}
