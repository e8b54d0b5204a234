//! Where the bins of one column begin and end.

use super::sort::sorted;

/// The bin of a missing value.
pub(crate) const MISSING: u8 = 255;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bins {
    /// A value's bin is the number of edges below it. `range` spans the finite values seen.
    Numbers { edges: Vec<f64>, range: [f64; 2] },
    /// A code is its own bin.
    Categories,
}

impl Bins {
    /// A bin per distinct value if there are few; otherwise bins of about equal counts.
    pub fn from_values(values: Vec<f64>, max_bins: usize) -> Self {
        Self::with_zeros(0, values, max_bins)
    }

    /// The same for these values and so many zeros more.
    pub fn with_zeros(n_zeros: usize, mut values: Vec<f64>, max_bins: usize) -> Self {
        values.retain(|value| !value.is_nan());
        let n_values = values.len() + n_zeros;
        values.extend((n_zeros > 0).then_some(0.0));
        let count =
            |run: &[f64]| run.len() + if run[0] == 0.0 { n_zeros.saturating_sub(1) } else { 0 };
        let values = sorted(values);
        let runs = || values.chunk_by(|a, b| a == b).map(|run| (run[0], count(run)));

        // A value that fills a bin alone must not use up the share of the others.
        let is_heavy = |count: usize| count * max_bins >= n_values;
        let (mut runs_left, mut heavy_runs, mut light_rows) = (0, 0, n_values);
        for (_, count) in runs() {
            runs_left += 1;
            if is_heavy(count) {
                (heavy_runs, light_rows) = (heavy_runs + 1, light_rows - count);
            }
        }
        let (mut edges, mut in_bin) = (Vec::new(), 0);
        let mut later = runs();
        let mut last = later.next().unwrap_or_default();
        for (next, next_count) in later {
            let (value, count) = std::mem::replace(&mut last, (next, next_count));
            let bins_left = max_bins - edges.len();
            if is_heavy(count) {
                heavy_runs -= 1;
            } else {
                in_bin += count;
            }
            let light_bins = bins_left.saturating_sub(heavy_runs).max(1);
            let is_full = (2 * in_bin + next_count) * light_bins > 2 * light_rows;
            let has_room = runs_left <= bins_left;
            runs_left -= 1;
            if bins_left > 1 && (is_full || has_room || is_heavy(count) || is_heavy(next_count)) {
                edges.push(between(value, next));
                light_rows -= std::mem::take(&mut in_bin);
            }
        }
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let range = [finite().next(), finite().next_back()].map(|end| end.unwrap_or(0.0));
        Self::Numbers { edges, range }
    }

    /// The number of bins, that of missing values aside.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers { edges, .. } => edges.len() + 1,
            Self::Categories => usize::from(MISSING),
        }
    }

    #[inline(always)]
    pub fn bin(&self, value: f64) -> u8 {
        match self {
            Self::Numbers { .. } if value.is_nan() => MISSING,
            Self::Numbers { edges, .. } => edges.partition_point(|&edge| edge < value) as u8,
            Self::Categories if f64::from(value as u8) == value => value as u8,
            Self::Categories => MISSING,
        }
    }
}

/// An edge that is at least `low` and below `high`, also for neighbours and infinities.
fn between(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    if low <= middle && middle < high { middle } else { low }
}
