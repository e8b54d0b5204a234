//! The best split of a categorical column into two sets.

use super::cells::{Sums, padded, plus};
use super::histogram::Histogram;
use super::search::{Candidate, Criteria, MARGIN};
use crate::binning::MISSING;
use crate::tree::{BinSet, Rule};

/// Categories are ordered as if each had this many more rows at the leaf's mean.
const PRIOR_ROWS: f64 = 10.0;

/// What the best `chosen` of `count` categories gain by chance, in multiples of one random split.
///
/// Without this handicap, a column of many meaningless categories beats a useful number.
fn luck(chosen: usize, count: usize) -> f64 {
    let share = chosen as f64 / count as f64;
    let evenness = (4.0 * share * (1.0 - share)).sqrt();
    std::f64::consts::FRAC_2_PI * count.saturating_sub(2) as f64 * evenness * evenness.sqrt()
}

/// Orders the categories by their mean gradient and tries each cut in that order.
pub(super) fn best_split<const W: usize>(
    histogram: &Histogram<W>,
    lane: usize,
    total: [f64; 4],
    criteria: &Criteria,
) -> Option<Candidate> {
    let cell = |bin: u8| &histogram.0[usize::from(bin)][lane];
    let (mean, prior) = (total[1] / total[2], PRIOR_ROWS * total[3] / total[0]);
    let pull = |bin: u8| {
        let [_, gradient, hessian, size] = criteria.units.read(cell(bin));
        ((gradient - mean * hessian) / (size + prior), bin)
    };
    let mut order: Vec<_> = (0..=MISSING).filter(|&bin| cell(bin)[0] != 0).map(pull).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut best_score, mut best, mut sums): (_, _, Sums) =
        (criteria.unsplit(total), None, [0; 3]);
    for (place, &(_, bin)) in order.iter().enumerate() {
        sums = plus(sums, padded(cell(bin)));
        let score = criteria.score::<W>(criteria.units.read(&sums[..W]), total)
            - criteria.noise * luck(place + 1, order.len());
        if score > best_score * MARGIN {
            (best_score, best) = (score, Some((place + 1, sums)));
        }
    }
    let (n_left, left) = best?;

    // A category that the leaf has not seen goes with the missing values, or the larger side.
    let mut right = BinSet::default();
    order[n_left..].iter().for_each(|&(_, bin)| right.insert(bin));
    let is_smaller = 2.0 * criteria.units.read(&left[..W])[0] < total[0];
    if if cell(MISSING)[0] == 0 { is_smaller } else { right.contains(MISSING) } {
        (0..=MISSING).filter(|&bin| cell(bin)[0] == 0).for_each(|bin| right.insert(bin));
    }
    Some(Candidate { score: best_score, column: lane, rule: Rule::Among(Box::new(right)), left })
}
