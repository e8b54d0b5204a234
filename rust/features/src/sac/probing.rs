//! Which literals to probe: the ends of every domain, then a sample, and all if that is worth it.

use super::budget::{Budget, LEAST_SAMPLING, MOST_SAMPLING};
use super::network::Network;
use super::store::{Outcome, Stop, Store};
use crate::random::Random;
use crate::subject::Deadline;
use crate::summary::ratio;

/// A sample is large enough once the share of all literals has this standard error.
const STANDARD_ERROR: f64 = 0.01;
/// With fewer, a sample says too little.
const LEAST_PROBES: u64 = 10;
const REACH_PROBES: usize = 100;
/// The steps between looks at the clock.
const GLANCE: u64 = 500_000;

/// The number of literals at the fixpoint.
#[derive(Clone, Copy)]
pub enum Left {
    Exactly(f64),
    About(f64),
    Unknown,
}

/// The values of each variable that a sweep probes.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    Ends,
    All,
}

/// How a sweep over the variables ended.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    /// It removed nothing, though this many failed inside domains that are kept as bounds.
    Stable(u64),
    Narrowed,
    CutShort,
}

pub struct Prober<'a> {
    network: Network<'a>,
    budget: Budget,
    /// The number of declared literals.
    literals: f64,
    random: Random,
    /// What the last sample said would be left.
    estimate: Option<f64>,
    /// Whether a probe was given up, and so taken to hold.
    gave_up: bool,
    deadline: Deadline,
    next_glance: u64,
}

impl<'a> Prober<'a> {
    /// The `network` must be at its first fixpoint.
    pub fn new(
        network: Network<'a>,
        budget: Budget,
        literals: f64,
        seed: u64,
        deadline: Deadline,
    ) -> Self {
        Self {
            network,
            budget,
            literals,
            random: Random::new(seed, 1),
            estimate: None,
            gave_up: false,
            deadline,
            next_glance: 0,
        }
    }

    fn work(&self) -> u64 {
        self.network.store.work
    }

    /// The mean number of other variables that a probe narrows, over a sample of undecided ones.
    pub fn reach(&mut self) -> f64 {
        let open: Vec<_> = self.network.store.undecided().collect();
        let (start, mut probes, mut narrowed) = (self.work(), 0, 0);
        let mut points = golden_points(&mut self.random).take(REACH_PROBES);
        while let Some(point) = points.next().filter(|_| !open.is_empty()) {
            let variable = open[(point * open.len() as f64) as usize];
            let (low, high) = self.network.store.bounds(variable);
            let rank = self.network.store.next(variable, low + self.random.below(high - low + 1));
            let (outcome, changed) = self.probe(variable, rank, rank);
            (probes, narrowed) = (probes + 1, narrowed + changed - 1);
            let is_dear = probes >= LEAST_PROBES && self.work() - start > 4 * LEAST_SAMPLING;
            if is_dear || matches!(outcome, Err(Stop::OverBudget)) {
                break;
            }
        }
        ratio(narrowed as f64, probes as f64)
    }

    pub fn fixpoint(&mut self) -> Left {
        match self.remove_failing() {
            Ok(Some(unremovable)) => {
                let left = self.network.store.n_literals() - unremovable as f64;
                if self.gave_up { Left::About(left) } else { Left::Exactly(left) }
            }
            Err(Stop::Failed) => Left::Exactly(0.0),
            Ok(None) | Err(Stop::OverBudget) => self
                .estimate
                .map_or(Left::Unknown, |it| Left::About(it.min(self.network.store.n_literals()))),
        }
    }

    /// The number of failing literals that cannot be removed, or `None` if it stopped early.
    fn remove_failing(&mut self) -> Result<Option<u64>, Stop> {
        // The ends fail most often, and a variable that has no value left has neither.
        while self.sweep(Values::Ends)? == Sweep::Narrowed {}
        while self.sample_justifies_sweep()? {
            if let Sweep::Stable(unremovable) = self.sweep(Values::All)? {
                return Ok(Some(unremovable));
            }
        }
        Ok(None)
    }

    fn sweep(&mut self, values: Values) -> Result<Sweep, Stop> {
        self.network.store.forget_stale_proofs();
        let (commits, mut unremovable) = (self.network.store.n_commits(), 0);
        for variable in self.network.store.undecided().collect::<Vec<_>>() {
            self.shave(variable)?;
            if values == Values::All {
                unremovable += self.probe_inside(variable)?;
            }
            if self.budget.is_spent(self.work()) {
                return Ok(Sweep::CutShort);
            }
        }
        let stable = self.network.store.n_commits() == commits;
        Ok(if stable { Sweep::Stable(unremovable) } else { Sweep::Narrowed })
    }

    /// Narrows a domain until both ends hold. If assuming a range fails, so would each value in it.
    fn shave(&mut self, variable: u32) -> Result<(), Stop> {
        for from_below in [true, false] {
            let mut width = 1;
            while width > 0 && !self.budget.is_spent(self.work()) {
                let (low, high) = self.network.store.bounds(variable);
                let more = (width - 1).min((high - low) / 2);
                let (from, to) = if from_below { (low, low + more) } else { (high - more, high) };
                if low == high || self.holds(variable, from, to)? {
                    width = more.div_ceil(2);
                } else {
                    self.refute(variable, from, to)?;
                    width = (more + 1).saturating_mul(2);
                }
            }
        }
        Ok(())
    }

    /// Removes the failing values between the ends, and counts those that cannot be removed.
    fn probe_inside(&mut self, variable: u32) -> Result<u64, Stop> {
        let (mut rank, mut unremovable) = (self.network.store.bounds(variable).0, 0);
        while rank + 1 < self.network.store.bounds(variable).1 && !self.budget.is_spent(self.work())
        {
            let (low, _) = self.network.store.bounds(variable);
            rank = self.network.store.next(variable, low.max(rank + 1));
            if !self.holds(variable, rank, rank)? {
                match self.network.store.is_listed(variable) {
                    true => self.refute(variable, rank, rank)?,
                    false => unremovable += 1,
                }
            }
        }
        Ok(unremovable)
    }

    /// Probes an even sample, until it shows that probing all is worth it or is a good estimate.
    fn sample_justifies_sweep(&mut self) -> Result<bool, Stop> {
        self.network.store.forget_stale_proofs();
        let Some(open) = OpenLiterals::of(&self.network.store) else { return Ok(true) };
        let (start, mut probes, mut failed) = (self.work(), 0, 0);
        for point in golden_points(&mut self.random) {
            let (variable, rank) = open.at(point, &self.network.store, &mut self.random);
            failed += u64::from(!self.holds(variable, rank, rank)?);
            probes += 1;
            if probes < LEAST_PROBES {
                continue;
            }
            let (spent, per_probe) = (self.work() - start, open.count() / probes as f64);
            let doomed = failed as f64 * per_probe;
            self.estimate = Some(self.network.store.n_literals() - doomed);
            if self.budget.grant(self.work(), spent as f64 * per_probe, doomed / self.literals) {
                return Ok(true);
            }
            let error = standard_error(failed, probes) * open.count() / self.literals;
            if spent > MOST_SAMPLING || (spent > LEAST_SAMPLING && error <= STANDARD_ERROR) {
                break;
            }
        }
        Ok(false)
    }

    /// Whether propagation survives assuming that the variable has a rank from `from` to `to`.
    fn holds(&mut self, variable: u32, from: u64, to: u64) -> Result<bool, Stop> {
        self.network.store.spend(2)?;
        if self.work() >= self.next_glance {
            self.next_glance = self.work() + GLANCE;
            if self.deadline.has_passed() {
                return Err(Stop::OverBudget);
            }
        }
        if from == to && self.network.store.is_proven(variable, from) {
            return Ok(true);
        }
        let (outcome, _) = self.probe(variable, from, to);
        self.gave_up |= matches!(outcome, Err(Stop::OverBudget));
        Ok(!matches!(outcome, Err(Stop::Failed)))
    }

    fn probe(&mut self, variable: u32, from: u64, to: u64) -> (Outcome, usize) {
        self.network.probe(variable, (from, to), self.budget.probe_limit(self.work()))
    }

    fn refute(&mut self, variable: u32, from: u64, to: u64) -> Result<(), Stop> {
        let before = self.network.store.n_literals();
        self.network.refute(variable, from, to)?;
        let removed = before - self.network.store.n_literals();
        self.budget.reward(self.work(), removed / self.literals);
        Ok(())
    }
}

/// The literals of the undecided variables, to draw from.
struct OpenLiterals {
    /// Each variable, after the number of literals up to its last.
    variables: Vec<(f64, u32)>,
}

impl OpenLiterals {
    /// `None` if there are none.
    fn of(store: &Store) -> Option<Self> {
        let counted = store.undecided().scan(0.0, |count, variable| {
            *count += store.size(variable) as f64;
            Some((*count, variable))
        });
        Some(Self { variables: counted.collect() }).filter(|open| !open.variables.is_empty())
    }

    fn count(&self) -> f64 {
        self.variables[self.variables.len() - 1].0
    }

    /// The variable at this share of the way through the literals, and any of its ranks.
    fn at(&self, point: f64, store: &Store, random: &mut Random) -> (u32, u64) {
        let place = self.variables.partition_point(|it| it.0 < point * self.count());
        let variable = self.variables[place].1;
        (variable, store.nth(variable, random.below(store.size(variable))))
    }
}

/// Numbers from 0 up to 1, of which any first few are spread evenly.
fn golden_points(random: &mut Random) -> impl Iterator<Item = f64> + use<> {
    const GOLDEN_SECTION: u64 = 0x9e37_79b9_7f4a_7c15;
    let words =
        std::iter::successors(Some(random.word()), |it| Some(it.wrapping_add(GOLDEN_SECTION)));
    words.map(|word| (word >> 11) as f64 / (1u64 << 53) as f64)
}

/// Of the share that fails. One more of each outcome keeps it from being zero.
fn standard_error(failed: u64, probes: u64) -> f64 {
    let share = (failed + 1) as f64 / (probes + 2) as f64;
    (share * (1.0 - share) / probes as f64).sqrt()
}
