//! The search of all cuts with AVX2, for which the compiler's own vector code is unreliable.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::must_cast;

use super::histogram::LANES;
use super::search::{CUTS, Criteria, MARGIN, Open};
use crate::simd::ROUNDER;

/// For each lane, the best score and the last bin on its left, among the `open` cuts.
///
/// It gives the bits of [`Criteria::score`] for up to two words.
#[target_feature(enable = "avx2")]
pub(super) fn scan<const W: usize>(
    lines: &[[[i64; W]; LANES]],
    (left, open): Open<W>,
    n_lanes: usize,
    total: [f64; 4],
    criteria: &Criteria,
) -> ([f64; LANES], [usize; LANES]) {
    const BIAS: u64 = 1 << 63;
    let (floats, words) = (|it: f64| _mm256_set1_pd(it), |it: u64| _mm256_set1_epi64x(it as i64));
    let Criteria { units, min_rows, min_hessian, l2, .. } = *criteria;
    let (bits, rounder) = (units.count_bits, ROUNDER.to_bits());
    // Each sum carries the bias that makes its conversion to a float short.
    let biases = [BIAS, rounder];
    let float = |biased| _mm256_sub_pd(_mm256_castsi256_pd(biased), floats(ROUNDER));
    let is_within = |value, least: f64, total: f64| {
        let is_enough = _mm256_cmp_pd::<_CMP_GE_OQ>(value, floats(least));
        _mm256_and_pd(is_enough, _mm256_cmp_pd::<_CMP_LE_OQ>(value, floats(total - least)))
    };
    let (mut scores, mut cuts) = ([0.0; LANES], [0; LANES]);
    for first in (0..LANES).step_by(4).take(n_lanes.div_ceil(4)) {
        let mut sums: [__m256i; W] = from_fn(|part| {
            let own = &left[first..].as_flattened()[4 * part..];
            must_cast(from_fn::<_, 4, _>(|at| own[at].wrapping_add(biases[at % W] as i64)))
        });
        let (mut to_beat, mut best_cuts) = (floats(0.0), floats(0.0));
        for (line, &cut) in lines[open.clone()].iter().zip(&CUTS[open.clone()]) {
            let parts = line[first & 4..][..4].as_flattened().as_chunks::<4>().0;
            for part in 0..W {
                sums[part] = _mm256_add_epi64(sums[part], must_cast(parts[part]));
            }
            let packed = if W == 1 { sums[0] } else { _mm256_unpacklo_epi64(sums[0], sums[W - 1]) };
            let count = _mm256_and_si256(packed, words((1 << bits) - 1));
            let count = float(_mm256_or_si256(count, words(rounder)));
            let gradient = _mm256_srlv_epi64(packed, words(bits.into()));
            let gradient =
                float(_mm256_add_epi64(gradient, words(rounder.wrapping_sub(BIAS >> bits))));
            let (mut hessian, mut is_allowed) = (count, is_within(count, min_rows, total[0]));
            if W > 1 {
                hessian = float(_mm256_unpackhi_epi64(sums[0], sums[W - 1]));
                is_allowed = _mm256_and_pd(is_allowed, is_within(hessian, min_hessian, total[2]));
            }
            let rest = _mm256_sub_pd(floats(total[1]), gradient);
            let on_left = _mm256_add_pd(hessian, floats(l2));
            let on_right = _mm256_add_pd(_mm256_sub_pd(floats(total[2]), hessian), floats(l2));
            let term = |side, other| _mm256_mul_pd(_mm256_mul_pd(side, side), other);
            let both = _mm256_add_pd(term(gradient, on_right), term(rest, on_left));
            let score = _mm256_div_pd(both, _mm256_mul_pd(on_left, on_right));
            let score = _mm256_and_pd(score, is_allowed);
            let wins = _mm256_cmp_pd::<_CMP_GT_OQ>(score, to_beat);
            best_cuts = _mm256_max_pd(_mm256_and_pd(wins, floats(cut)), best_cuts);
            to_beat = _mm256_max_pd(_mm256_mul_pd(score, floats(MARGIN)), to_beat);
        }
        let [to_beat, best_cuts]: [[f64; 4]; 2] = must_cast([to_beat, best_cuts]);
        // Unpacking two words swaps the middle lanes.
        for (lane, at) in (first..).zip(if W == 1 { [0, 1, 2, 3] } else { [0, 2, 1, 3] }) {
            (scores[lane], cuts[lane]) = (to_beat[at] / MARGIN, best_cuts[at] as usize);
        }
    }
    (scores, cuts)
}
