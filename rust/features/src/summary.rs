//! The conventions that every attribute shares.

/// The endings of the names of a [`summary`].
pub const PARTS: [&str; 6] = ["min", "q1", "median", "q3", "max", "mean"];

/// `part / whole`, or 0 over nothing.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// The [`ratio`] of two counts.
pub fn share(part: usize, whole: usize) -> f64 {
    ratio(part as f64, whole as f64)
}

/// The number of unordered pairs among `count` things.
pub fn pairs(count: usize) -> u64 {
    count as u64 * (count as u64).saturating_sub(1) / 2
}

/// Minimum, three quartiles, maximum and mean of values that each occur a number of times.
///
/// The values are summed in sorted order, so the order that they come in changes no bit.
pub fn summary(counted: impl IntoIterator<Item = (f64, usize)>) -> [f64; 6] {
    let mut counted: Vec<_> = counted.into_iter().filter(|&(_, times)| times > 0).collect();
    counted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: usize = counted.iter().map(|&(_, times)| times).sum();
    let ranks = [0, total / 4, total / 2, 3 * total / 4, total.saturating_sub(1)];
    let (mut result, mut seen) = ([0.0; 6], 0);
    for run in counted.chunk_by(|a, b| a.0 == b.0) {
        let (value, times) = (run[0].0, run.iter().map(|&(_, times)| times).sum::<usize>());
        for (slot, rank) in result.iter_mut().zip(ranks) {
            if (seen..seen + times).contains(&rank) {
                *slot = value;
            }
        }
        result[5] += value * times as f64;
        seen += times;
    }
    result[5] = ratio(result[5], total as f64);
    result
}

/// The [`summary`] and the population deviation of counts, which are tallied instead of sorted.
pub fn count_summary(counts: impl IntoIterator<Item = usize>) -> ([f64; 6], f64) {
    let mut tally = Vec::new();
    for count in counts {
        if count >= tally.len() {
            tally.resize(count + 1, 0);
        }
        tally[count] += 1;
    }
    let counted = || tally.iter().enumerate().map(|(count, &times)| (count as f64, times));
    let summary = summary(counted());
    let squares = counted().map(|(count, times)| (count - summary[5]).powi(2) * times as f64);
    (summary, ratio(squares.sum(), tally.iter().sum::<usize>() as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_are_values_at_ranks_rounded_down() {
        let values = [(5.0, 1), (1.0, 2), (9.0, 0), (2.0, 1), (3.0, 1)];
        assert_eq!(summary(values), [1.0, 1.0, 2.0, 3.0, 5.0, 2.4]);
    }

    #[test]
    fn a_summary_of_nothing_is_zero() {
        assert_eq!(count_summary([]), ([0.0; 6], 0.0));
    }
}
