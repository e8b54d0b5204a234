//! The domains under propagation. A value is known by its rank in the declared domain.

use std::cell::Cell;
use std::collections::VecDeque;

use votary_model::{Domain, Model};

use crate::bits::ones;

/// A larger domain is kept only as its bounds.
const LARGEST_BITSET: u64 = 1 << 16;
/// The most bits in all domains together; past it the largest are kept as bounds.
const MOST_BITS: u64 = 1 << 29;
const BOUNDS_ONLY: u32 = u32::MAX;
const WORDS_PER_STEP: usize = 6;

/// Why propagation ended early.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Failed,
    OverBudget,
}

pub type Outcome = Result<(), Stop>;

#[derive(Clone, Copy)]
struct Variable<'a> {
    low: u64,
    high: u64,
    /// The bounds that the constraints on it were last told of.
    told: (u64, u64),
    /// Its least declared value, and its domain if that has holes.
    least: i64,
    sparse: Option<&'a Domain>,
    /// Where its bits start. Those outside the bounds mean nothing.
    first_word: u32,
    saved: bool,
    queued: bool,
}

/// Domains that can be rolled back to their last commit.
pub struct Store<'a> {
    variables: Vec<Variable<'a>>,
    words: Vec<u64>,
    /// The literals that were seen to hold in a probe that did not fail.
    proven: Vec<u64>,
    /// The number of commits when `proven` was last cleared.
    proven_since: u64,
    n_commits: u64,
    /// The size of each domain at the last commit, and their sum.
    committed_sizes: Vec<u64>,
    n_literals: u128,
    saved_bounds: Vec<(u32, u64, u64)>,
    saved_words: Vec<(u32, u64)>,
    changed: VecDeque<u32>,
    /// The steps of searching domains with holes, until they are added to the `work`.
    searching: Cell<u64>,
    pub work: u64,
    pub budget: u64,
}

/// The size of the largest domain that is kept value by value.
pub fn largest_bitset(model: &Model) -> u64 {
    let sizes = || model.variables().map(|variable| model.domain(variable).size());
    let mut largest = LARGEST_BITSET;
    while largest > 64 && sizes().filter(|&size| size <= largest).sum::<u64>() > MOST_BITS {
        largest /= 2;
    }
    largest
}

impl<'a> Store<'a> {
    /// No domain may be empty.
    pub fn new(model: &'a Model, budget: u64) -> Self {
        let (largest, mut n_words) = (largest_bitset(model), 0);
        let variables = model.variables().map(|variable| {
            let domain = model.domain(variable);
            let (high, listed) = (domain.size() - 1, domain.size() <= largest);
            let first_word = if listed { n_words } else { BOUNDS_ONLY };
            n_words += if listed { domain.size().div_ceil(64) as u32 } else { 0 };
            let (least, sparse) = (domain.nth(0), Some(domain).filter(|d| d.intervals().len() > 1));
            let (told, saved, queued) = ((0, high), false, false);
            Variable { low: 0, high, told, least, sparse, first_word, saved, queued }
        });
        let sizes: Vec<_> = model.variables().map(|it| model.domain(it).size()).collect();
        Self {
            variables: variables.collect(),
            proven_since: 0,
            n_commits: 0,
            n_literals: sizes.iter().map(|&size| u128::from(size)).sum(),
            committed_sizes: sizes,
            words: vec![!0; n_words as usize],
            proven: vec![0; n_words as usize],
            saved_bounds: Vec::new(),
            saved_words: Vec::new(),
            changed: VecDeque::new(),
            searching: Cell::new(0),
            work: 0,
            budget,
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> Outcome {
        self.work += work as u64;
        if self.work > self.budget { Err(Stop::OverBudget) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn bounds(&self, variable: u32) -> (u64, u64) {
        let variable = &self.variables[variable as usize];
        (variable.low, variable.high)
    }

    #[inline(always)]
    pub fn value(&self, variable: u32, rank: u64) -> i64 {
        let variable = &self.variables[variable as usize];
        match variable.sparse {
            Some(domain) => self.searched(domain, 1).nth(rank),
            None => variable.least.wrapping_add_unsigned(rank),
        }
    }

    /// Charges binary searches of a domain, past the first few levels.
    #[inline(always)]
    fn searched<'d>(&self, domain: &'d Domain, times: u64) -> &'d Domain {
        let levels = u64::from((domain.intervals().len() / 4).max(1).ilog2());
        self.searching.set(self.searching.get() + 2 * levels * times);
        domain
    }

    /// The least and the greatest value.
    #[inline(always)]
    pub fn extremes(&self, variable: u32) -> (i64, i64) {
        let (low, high) = self.bounds(variable);
        (self.value(variable, low), self.value(variable, high))
    }

    /// The value, if only one is left.
    #[inline(always)]
    pub fn assigned(&self, variable: u32) -> Option<i64> {
        let (low, high) = self.bounds(variable);
        (low == high).then(|| self.value(variable, low))
    }

    pub fn undecided(&self) -> impl Iterator<Item = u32> {
        (0..self.variables.len() as u32).filter(|&variable| self.assigned(variable).is_none())
    }

    pub fn is_listed(&self, variable: u32) -> bool {
        self.variables[variable as usize].first_word != BOUNDS_ONLY
    }

    /// The indices of the words that lie within the bounds.
    #[inline(always)]
    pub fn word_range(&self, variable: u32) -> std::ops::Range<usize> {
        let (low, high) = self.bounds(variable);
        (low / 64) as usize..(high / 64) as usize + 1
    }

    /// The ranks left in one word of [`Store::word_range`], of a listed variable.
    #[inline(always)]
    pub fn word(&self, variable: u32, index: usize) -> u64 {
        let Variable { low, high, first_word, .. } = self.variables[variable as usize];
        let from = !0 << low.saturating_sub(index as u64 * 64);
        let up_to = !0 >> (index as u64 * 64 + 63).saturating_sub(high);
        self.words[first_word as usize + index] & from & up_to
    }

    #[inline(always)]
    pub fn size(&self, variable: u32) -> u64 {
        let (low, high) = self.bounds(variable);
        if !self.is_listed(variable) {
            return high - low + 1;
        }
        let mut size = 0;
        for index in self.word_range(variable) {
            size += u64::from(self.word(variable, index).count_ones());
        }
        size
    }

    /// The steps that a pass over a domain's words takes, which is none for up to a few hundred values.
    #[inline(always)]
    pub fn scanning(&self, variable: u32) -> usize {
        if self.is_listed(variable) { self.word_range(variable).len() / WORDS_PER_STEP } else { 0 }
    }

    /// The number of literals at the last commit.
    pub fn n_literals(&self) -> f64 {
        self.n_literals as f64
    }

    pub fn n_commits(&self) -> u64 {
        self.n_commits
    }

    /// The ranks left to a listed variable.
    #[inline(always)]
    pub fn ranks(&self, variable: u32) -> impl Iterator<Item = usize> {
        members(self.word_range(variable), move |index| self.word(variable, index))
    }

    /// The ranks that a listed variable has lost, of the `declared` number.
    #[inline(always)]
    pub fn removed_ranks(&self, variable: u32, declared: usize) -> impl Iterator<Item = usize> {
        let words = self.word_range(variable);
        let gone = move |at| if words.contains(&at) { !self.word(variable, at) } else { !0 };
        members(0..declared.div_ceil(64), gone).take_while(move |&rank| rank < declared)
    }

    /// The rank left that has `smaller` others below it, which must be fewer than the size.
    pub fn nth(&self, variable: u32, mut smaller: u64) -> u64 {
        if self.is_listed(variable) {
            for index in self.word_range(variable) {
                let word = self.word(variable, index);
                match smaller.checked_sub(word.count_ones().into()) {
                    Some(rest) => smaller = rest,
                    None => {
                        return (index * 64 + ones(word).nth(smaller as usize).unwrap_or(0)) as u64;
                    }
                }
            }
        }
        self.bounds(variable).0 + smaller
    }

    /// The least rank left that is at least `rank`, which must be within the bounds.
    #[inline(always)]
    pub fn next(&self, variable: u32, mut rank: u64) -> u64 {
        let first = self.variables[variable as usize].first_word;
        if first == BOUNDS_ONLY {
            return rank;
        }
        loop {
            match self.words[first as usize + rank as usize / 64] >> (rank % 64) {
                0 => rank = (rank | 63) + 1,
                bits => return rank + u64::from(bits.trailing_zeros()),
            }
        }
    }

    #[inline(always)]
    fn previous(&self, variable: u32, mut rank: u64) -> u64 {
        let first = self.variables[variable as usize].first_word;
        if first == BOUNDS_ONLY {
            return rank;
        }
        loop {
            match self.words[first as usize + rank as usize / 64] << (63 - rank % 64) {
                0 => rank = (rank & !63) - 1,
                bits => return rank - u64::from(bits.leading_zeros()),
            }
        }
    }

    /// Keeps the ranks from `from` to `to`.
    #[inline(always)]
    pub fn narrow(&mut self, variable: u32, from: u64, to: u64) -> Outcome {
        let (low, high) = self.bounds(variable);
        if from <= low && to >= high {
            return Ok(());
        } else if from > high {
            return Err(Stop::Failed);
        }
        let low = self.next(variable, low.max(from));
        if to < low {
            return Err(Stop::Failed);
        }
        let high = self.previous(variable, high.min(to));
        let variable = self.change(variable);
        (variable.low, variable.high) = (low, high);
        Ok(())
    }

    /// Keeps the values from `least` to `most`, which must be within the declared extremes.
    #[inline(always)]
    pub fn narrow_values(&mut self, variable: u32, least: i64, most: i64) -> Outcome {
        let Variable { least: origin, sparse, .. } = self.variables[variable as usize];
        let Some(domain) = sparse else {
            return self.narrow(variable, least.abs_diff(origin), most.abs_diff(origin));
        };
        let intervals = self.searched(domain, 4).intervals();
        let above = intervals[intervals.partition_point(|interval| interval.1 < least)].0;
        let below = intervals[intervals.partition_point(|interval| interval.0 <= most) - 1].1;
        let rank = |value| domain.rank(value).unwrap_or_default();
        self.narrow(variable, rank(least.max(above)), rank(most.min(below)))
    }

    /// Removes a rank, unless it is inside a domain that is kept as bounds.
    #[inline(always)]
    pub fn remove(&mut self, variable: u32, rank: u64) -> Outcome {
        let (low, high) = self.bounds(variable);
        if rank == low {
            self.narrow(variable, low + 1, high)
        } else if rank == high {
            self.narrow(variable, low, high - 1)
        } else {
            if low < rank && rank < high && self.is_listed(variable) {
                self.clear(variable, rank as usize / 64, 1 << (rank % 64));
            }
            Ok(())
        }
    }

    #[inline(always)]
    pub fn remove_value(&mut self, variable: u32, value: i64) -> Outcome {
        let Variable { least, sparse, .. } = self.variables[variable as usize];
        let rank = match sparse {
            Some(domain) => self.searched(domain, 1).rank(value),
            None => (value >= least).then(|| value.abs_diff(least)),
        };
        rank.map_or(Ok(()), |rank| self.remove(variable, rank))
    }

    /// Keeps the ranks of a listed variable that are in the bitset `kept`.
    #[inline(always)]
    pub fn keep(&mut self, variable: u32, kept: &[u64]) -> Outcome {
        let (mut low, mut high) = (u64::MAX, 0);
        for index in self.word_range(variable) {
            let word = self.word(variable, index);
            self.clear(variable, index, word & !kept[index]);
            if let left @ 1.. = word & kept[index] {
                low = low.min(index as u64 * 64 + u64::from(left.trailing_zeros()));
                high = index as u64 * 64 + u64::from(left.ilog2());
            }
        }
        self.narrow(variable, low, high)
    }

    /// Keeps the ranks of a listed variable that pass `test`, and counts them. `kept` is scratch.
    #[inline(always)]
    pub fn retain(
        &mut self,
        variable: u32,
        kept: &mut Vec<u64>,
        mut test: impl FnMut(usize) -> bool,
    ) -> Result<u64, Stop> {
        kept.resize(kept.len().max(self.word_range(variable).end), 0);
        let (mut count, mut lost) = (0, 0);
        for index in self.word_range(variable) {
            let (word, mut passed) = (self.word(variable, index), 0);
            for bit in ones(word) {
                passed |= u64::from(test(index * 64 + bit)) << bit;
            }
            kept[index] = passed;
            count += u64::from(passed.count_ones());
            lost |= word ^ passed;
        }
        if lost != 0 {
            self.keep(variable, kept)?;
        }
        Ok(count)
    }

    #[inline(always)]
    fn clear(&mut self, variable: u32, index: usize, bits: u64) {
        let at = self.variables[variable as usize].first_word + index as u32;
        let word = self.words[at as usize];
        if word & bits != 0 {
            self.saved_words.push((at, word));
            self.words[at as usize] = word & !bits;
            self.change(variable);
        }
    }

    #[inline(always)]
    fn change(&mut self, id: u32) -> &mut Variable<'a> {
        let variable = &mut self.variables[id as usize];
        if !std::mem::replace(&mut variable.saved, true) {
            self.saved_bounds.push((id, variable.low, variable.high));
        }
        if !std::mem::replace(&mut variable.queued, true) {
            self.changed.push_back(id);
        }
        variable
    }

    /// A variable that has changed, and its bounds when it was last handed out.
    #[inline(always)]
    pub fn next_changed(&mut self) -> Option<(u32, (u64, u64))> {
        self.work += self.searching.take();
        let id = self.changed.pop_front()?;
        let variable = &mut self.variables[id as usize];
        variable.queued = false;
        Some((id, std::mem::replace(&mut variable.told, (variable.low, variable.high))))
    }

    pub fn commit(&mut self) {
        self.saved_words.clear();
        self.n_commits += 1;
        while let Some((id, ..)) = self.saved_bounds.pop() {
            self.variables[id as usize].saved = false;
            let size = self.size(id);
            self.work += self.scanning(id) as u64;
            let before = std::mem::replace(&mut self.committed_sizes[id as usize], size);
            self.n_literals -= u128::from(before - size);
        }
    }

    /// Returns to the last commit, and tells how many variables had changed.
    ///
    /// If the state is `consistent`, assuming any literal that it fixed would not have failed.
    pub fn roll_back(&mut self, consistent: bool) -> usize {
        self.work += self.searching.take();
        self.changed.clear();
        self.saved_words.drain(..).rev().for_each(|(at, word)| self.words[at as usize] = word);
        let count = self.saved_bounds.len();
        for (id, low, high) in self.saved_bounds.drain(..) {
            let variable = &mut self.variables[id as usize];
            if consistent && variable.low == variable.high && variable.first_word != BOUNDS_ONLY {
                let at = variable.first_word as usize + variable.low as usize / 64;
                self.proven[at] |= 1 << (variable.low % 64);
            }
            let told = (low, high);
            *variable = Variable { low, high, told, saved: false, queued: false, ..*variable };
        }
        count
    }

    /// Whether a rank held in some probe since proofs were last forgotten.
    pub fn is_proven(&self, variable: u32, rank: u64) -> bool {
        let first = self.variables[variable as usize].first_word;
        first != BOUNDS_ONLY
            && self.proven[first as usize + rank as usize / 64] >> (rank % 64) & 1 == 1
    }

    /// Forgets the proofs if values have been removed since, which they may have relied on.
    pub fn forget_stale_proofs(&mut self) {
        self.work += (self.proven.len() / 8 + self.variables.len()) as u64;
        if std::mem::replace(&mut self.proven_since, self.n_commits) != self.n_commits {
            self.proven.fill(0);
        }
    }
}

/// The members of a bitset, given its `word` at each of `indices`.
#[inline(always)]
fn members(
    mut indices: std::ops::Range<usize>,
    word: impl Fn(usize) -> u64,
) -> impl Iterator<Item = usize> {
    let (mut first, mut bits) = (0, 0u64);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while bits == 0 {
                let index = indices.next()?;
                (first, bits) = (index * 64, word(index));
            }
            let member = first + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(member)
        },
    )
}
