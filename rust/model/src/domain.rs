//! Sets of integers, kept as intervals however many values they hold.

/// A set of integers. It may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    intervals: Box<[(i64, i64)]>,
    /// The number of values up to the end of each interval.
    totals: Box<[u64]>,
}

impl Domain {
    /// The values from `low` to `high`, both included.
    pub fn range(low: i64, high: i64) -> Self {
        Self::from_intervals([(low, high)])
    }

    /// The values 0 and 1.
    pub fn boolean() -> Self {
        Self::range(0, 1)
    }

    /// The given values, in any order.
    pub fn from_values(values: impl IntoIterator<Item = i64>) -> Self {
        Self::from_intervals(values.into_iter().map(|value| (value, value)))
    }

    /// The union of inclusive intervals, in any order.
    pub fn from_intervals(intervals: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut intervals: Vec<_> =
            intervals.into_iter().filter(|(low, high)| low <= high).collect();
        intervals.sort_unstable();
        intervals.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        let totals = intervals.iter().scan(0u64, |total, &(low, high)| {
            *total = total.saturating_add(high.abs_diff(low)).saturating_add(1);
            Some(*total)
        });
        Self { totals: totals.collect(), intervals: intervals.into() }
    }

    /// Inclusive intervals, ascending, with a gap between any two.
    pub fn intervals(&self) -> &[(i64, i64)] {
        &self.intervals
    }

    /// The number of values; one short for the whole range of `i64`.
    pub fn size(&self) -> u64 {
        self.totals.last().copied().unwrap_or(0)
    }

    /// The least and the greatest value.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        Some((self.intervals.first()?.0, self.intervals.last()?.1))
    }

    /// Whether it holds nothing but 0 and 1.
    pub fn is_boolean(&self) -> bool {
        self.bounds().is_none_or(|(low, high)| low >= 0 && high <= 1)
    }

    /// Whether it holds `value`.
    #[inline]
    pub fn contains(&self, value: i64) -> bool {
        self.rank(value).is_some()
    }

    /// The number of smaller values, if it holds `value`.
    #[inline]
    pub fn rank(&self, value: i64) -> Option<u64> {
        let at = self.intervals.partition_point(|&(_, high)| high < value);
        let &(low, _) = self.intervals.get(at)?;
        (low <= value).then(|| self.before(at) + value.abs_diff(low))
    }

    /// The value with `rank` smaller ones, which must be below the size.
    #[inline]
    pub fn nth(&self, rank: u64) -> i64 {
        if let [(low, _)] = *self.intervals {
            return low.wrapping_add_unsigned(rank);
        }
        let at = self.totals.partition_point(|&total| total <= rank);
        self.intervals[at].0.wrapping_add_unsigned(rank - self.before(at))
    }

    /// The values, ascending.
    pub fn values(&self) -> impl Iterator<Item = i64> + Clone + '_ {
        self.intervals.iter().flat_map(|&(low, high)| low..=high)
    }

    /// Every other `i64`.
    pub fn complement(&self) -> Self {
        let lows = self.intervals.iter().map(|&(_, high)| high.checked_add(1));
        let highs = self.intervals.iter().map(|&(low, _)| low.checked_sub(1));
        let gaps = [Some(i64::MIN)].into_iter().chain(lows).zip(highs.chain([Some(i64::MAX)]));
        Self::from_intervals(gaps.filter_map(|(low, high)| low.zip(high)))
    }

    /// The values in both.
    pub fn intersection(&self, other: &Self) -> Self {
        let outside = [self.complement().intervals, other.complement().intervals];
        Self::from_intervals(outside.into_iter().flatten()).complement()
    }

    #[inline]
    fn before(&self, interval: usize) -> u64 {
        interval.checked_sub(1).map_or(0, |previous| self.totals[previous])
    }
}
