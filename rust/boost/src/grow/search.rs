//! The best split of a leaf within one group of columns, from cumulative sums.

use std::array::from_fn;
use std::ops::Range;

use super::categories;
use super::cells::{Sums, Units, minus, padded, plus};
use super::histogram::{Histogram, LANES};
use super::view::Lane;
use crate::binning::MISSING;
use crate::simd::vectorised;
use crate::tree::Rule;

/// A later split must beat an earlier one by this factor, so that rounding decides no tie.
pub(super) const MARGIN: f64 = 1.0 + 1e-10;

/// The lines that are skipped at a time at the ends of a histogram.
const STRIDE: usize = 8;

/// The bins as floats; loading one is cheaper than converting it.
pub(super) static CUTS: [f64; 256] = {
    let (mut cuts, mut bin) = ([0.0; 256], 0);
    while bin < cuts.len() {
        (cuts[bin], bin) = (bin as f64, bin + 1);
    }
    cuts
};

/// What a split must satisfy and how it is scored, in the units of the cells.
#[derive(Clone, Copy)]
pub(super) struct Criteria {
    pub units: Units,
    pub min_rows: f64,
    pub min_hessian: f64,
    /// With weights of both signs, the share of a side's hessian that must not cancel.
    pub min_net_share: f64,
    pub l2: f64,
    /// About how many cuts are tried in a numeric column.
    pub max_cuts: usize,
    /// Whether all leaves of a level share one cut.
    pub is_symmetric: bool,
    /// The score that a split gains on average if it is unrelated to the gradient.
    pub noise: f64,
    /// With weights of both signs, the gain that a split must exceed.
    pub hurdle: f64,
}

impl Criteria {
    /// Twice the fall in loss from a Newton step on all these rows.
    pub fn unsplit(&self, total: [f64; 4]) -> f64 {
        total[1] * total[1] / (total[2] + self.l2)
    }

    /// A number with the sign of the right side's Newton step less the left side's.
    #[inline(always)]
    pub fn rise(&self, left: [f64; 4], total: [f64; 4]) -> f64 {
        left[1] * (total[2] - left[2] + self.l2) - (total[1] - left[1]) * (left[2] + self.l2)
    }

    /// The fall from one step on each side; zero if the split is barred.
    #[inline(always)]
    pub fn score<const W: usize>(&self, left: [f64; 4], total: [f64; 4]) -> f64 {
        let right: [f64; 4] = from_fn(|index| total[index] - left[index]);
        let leaves_both = |at: usize, least| (left[at] >= least) & (left[at] <= total[at] - least);
        let is_net = |side: [f64; 4]| side[2] >= self.min_net_share * side[3];
        let is_allowed = leaves_both(0, self.min_rows)
            & (W < 2 || leaves_both(2, self.min_hessian))
            & (W < 3 || is_net(left) & is_net(right));
        let score = if W < 3 {
            let (on_left, on_right) = (left[2] + self.l2, right[2] + self.l2);
            (left[1] * left[1] * on_right + right[1] * right[1] * on_left) / (on_left * on_right)
        } else {
            // Dividing by net hessians would reward a side for weights that cancel by chance.
            let (on_left, on_right) = (left[3] + self.l2, right[3] + self.l2);
            let excess = left[1] - left[2] * (total[1] / total[2]);
            let gain = excess * excess * (on_left + on_right) / (on_left * on_right);
            self.unsplit(total) + gain - self.hurdle
        };
        if is_allowed { score } else { 0.0 }
    }
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub score: f64,
    pub column: usize,
    pub rule: Rule,
    pub left: Sums,
}

impl Candidate {
    pub fn or_better(self, later: Self) -> Self {
        if later.score > self.score * MARGIN { later } else { self }
    }
}

/// Searches the lanes for which `is_tried` holds. The columns are numbered by lane.
///
/// If only every so many cuts are tried, `phase` decides which.
pub(super) fn best_split<const W: usize>(
    histogram: &Histogram<W>,
    lanes: &[Lane],
    is_tried: impl Fn(usize) -> bool,
    (max_cuts, phase): (usize, usize),
    sums: Sums,
    criteria: &Criteria,
) -> Option<Candidate> {
    let total = criteria.units.read(&sums[..W]);
    let is_numeric = |lane: usize| is_tried(lane) && !lanes[lane].is_categorical;
    let numeric = || (0..lanes.len()).filter(|&lane| is_numeric(lane));
    let lines = &histogram.0[..numeric().map(|lane| lanes[lane].n_bins).max().unwrap_or(0)];
    let missing = &histogram.0[usize::from(MISSING)];

    let spacing = |lane: &Lane| (lane.n_bins / max_cuts).next_power_of_two();
    let masks = from_fn(|lane| lanes.get(lane).map_or(usize::MAX, |lane| spacing(lane) - 1));
    let trends = from_fn(|lane| lanes.get(lane).map_or(0.0, |lane| lane.trend));

    // The winner so far: its lane, its cut, and whether the missing values go left.
    let (mut best_score, mut best) = (criteria.unsplit(total), None);
    for missing_left in [false, true] {
        if missing_left && numeric().all(|lane| missing[lane][0] == 0) {
            break;
        }
        let none = [[0; W]; LANES];
        let (start, beyond) = if missing_left { (*missing, none) } else { (none, *missing) };
        let open = vectorised!(open_cuts(lines, start, beyond, *criteria));
        let is_limited = trends != [0.0; LANES] || lanes.iter().any(|lane| spacing(lane) > 1);
        let (scores, cuts) = match is_limited {
            true => {
                vectorised!(scan::<W, true>(lines, open, total, *criteria, trends, masks, phase))
            }
            // SAFETY: the level says that the CPU has the feature.
            #[cfg(target_arch = "x86_64")]
            false if W < 3 && crate::simd::level() == crate::simd::Level::Avx2 => unsafe {
                super::avx2::scan(lines, open, lanes.len(), total, criteria)
            },
            false => {
                vectorised!(scan::<W, false>(lines, open, total, *criteria, trends, masks, phase))
            }
        };
        for lane in numeric() {
            if scores[lane] > best_score * MARGIN {
                (best_score, best) = (scores[lane], Some((lane, cuts[lane], missing_left)));
            }
        }
    }
    let numeric = best.map(|(lane, cut, missing_left)| {
        let cell = |bin: usize| padded(&histogram.0[bin][lane]);
        // Summed from the nearer end.
        let left = match 2 * cut < lines.len() {
            true => (0..=cut).map(cell).fold([0; 3], plus),
            false => (cut + 1..lines.len()).chain([MISSING.into()]).map(cell).fold(sums, minus),
        };
        let left = if missing_left { plus(left, cell(MISSING.into())) } else { left };
        // Cut in the middle of the empty bins, which is fairest to values not yet seen.
        let next = (cut + 1..lines.len()).find(|&bin| cell(bin)[0] != 0);
        let rule = match next {
            None => Rule::Above { cut: Rule::ONLY_MISSING, missing_left: false },
            Some(next) => {
                let is_larger = 2.0 * criteria.units.read(&left[..W])[0] >= total[0];
                let missing_left = if missing[lane][0] == 0 { is_larger } else { missing_left };
                Rule::Above { cut: cut.midpoint(next - 1) as u8, missing_left }
            }
        };
        Candidate { score: best_score, column: lane, rule, left }
    });
    let categorical = (0..lanes.len()).filter(|&lane| is_tried(lane) && !is_numeric(lane));
    let categorical =
        categorical.map(|lane| categories::best_split(histogram, lane, total, criteria));
    numeric.into_iter().chain(categorical.flatten()).reduce(Candidate::or_better)
}

/// The sums before a range of cuts, and that range.
pub(super) type Open<const W: usize> = ([[i64; W]; LANES], Range<usize>);

/// The cuts that may leave enough rows on both sides in some lane; in a small leaf they are few.
#[inline(always)]
fn open_cuts<const W: usize>(
    lines: &[[[i64; W]; LANES]],
    start: [[i64; W]; LANES],
    beyond: [[i64; W]; LANES],
    criteria: Criteria,
) -> Open<W> {
    let (left, skipped) = too_few(start, lines.as_chunks().0.iter(), criteria);
    let (_, spared) = too_few(beyond, lines[skipped..].as_rchunks().1.iter().rev(), criteria);
    (left, skipped..lines.len() - spared)
}

/// Adds strides of lines for as long as no lane has enough rows for a leaf, and counts the lines.
#[inline(always)]
fn too_few<'a, const W: usize>(
    mut sums: [[i64; W]; LANES],
    strides: impl Iterator<Item = &'a [[[i64; W]; LANES]; STRIDE]>,
    criteria: Criteria,
) -> ([[i64; W]; LANES], usize) {
    let (least, mut count) = (criteria.min_rows as usize, 0);
    for stride in strides {
        let mut next = sums;
        for line in stride {
            for (sum, word) in next.as_flattened_mut().iter_mut().zip(line.as_flattened()) {
                *sum = sum.wrapping_add(*word);
            }
        }
        let mut has_enough = false;
        for cell in &next {
            has_enough |= criteria.units.count(padded(cell)) >= least;
        }
        if has_enough {
            break;
        }
        (sums, count) = (next, count + STRIDE);
    }
    (sums, count)
}

/// For each lane, the best score and the last bin on its left.
///
/// If limited, a lane keeps to its trend, and tries only the last bin and those that agree with
/// `phase` in the bits of its mask.
#[inline(always)]
fn scan<const W: usize, const IS_LIMITED: bool>(
    lines: &[[[i64; W]; LANES]],
    (start, open): Open<W>,
    total: [f64; 4],
    criteria: Criteria,
    trends: [f64; LANES],
    masks: [usize; LANES],
    phase: usize,
) -> ([f64; LANES], [usize; LANES]) {
    let mut left: [[i64; LANES]; W] = from_fn(|word| from_fn(|lane| start[lane][word]));
    let (mut to_beat, mut cuts) = ([0.0; LANES], [0.0; LANES]);
    let shared_mask = masks.into_iter().fold(usize::MAX, |shared, mask| shared & mask);
    let mask_bits = masks.map(|mask| f64::from(mask.count_ones()));
    for (bin, line) in open.clone().zip(&lines[open]) {
        for lane in 0..LANES {
            for word in 0..W {
                left[word][lane] = left[word][lane].wrapping_add(line[lane][word]);
            }
        }
        let mismatch = if bin + 1 == lines.len() { 0 } else { bin ^ phase };
        if IS_LIMITED && mismatch & shared_mask != 0 {
            continue;
        }
        let (cut, agreeing_bits) = (CUTS[bin % 256], f64::from(mismatch.trailing_zeros()));
        // The last cut parts the missing values from the others, which no trend forbids.
        let trends = if bin + 1 == lines.len() { [0.0; LANES] } else { trends };
        for lane in 0..LANES {
            let sums = criteria.units.read(&from_fn::<_, W, _>(|word| left[word][lane]));
            let is_contrary = trends[lane] * criteria.rise(sums, total) < 0.0;
            let is_barred = IS_LIMITED && is_contrary | (agreeing_bits < mask_bits[lane]);
            let score = criteria.score::<W>(sums, total);
            let score = if is_barred { 0.0 } else { score };
            // Written as maxima of floats, these are one instruction each on any CPU.
            let larger = |first: f64, second: f64| if first > second { first } else { second };
            cuts[lane] = larger(if score > to_beat[lane] { cut } else { 0.0 }, cuts[lane]);
            to_beat[lane] = larger(score * MARGIN, to_beat[lane]);
        }
    }
    (to_beat.map(|score| score / MARGIN), cuts.map(|cut| cut as usize))
}
