//! Sharing the time among algorithms: a presolver for all instances, and a schedule for each.
//!
//! All times are in cutoffs.

mod cases;
mod presolve;
mod search;

use borsh::{BorshDeserialize, BorshSerialize};

use self::cases::Cases;
use crate::matrix::Matrix;
use crate::memory::{remembered, runs_of};

/// The score of an unsolved instance.
const TIMEOUT: f32 = 10.0;

/// Slices are cut to the run times, which so keep more bits than losses do.
const TIME_BITS: u32 = 8;

/// An instance is taken to stay unproved if this share of those like it did.
const OFTEN_UNPROVED: f32 = 0.1;

/// One run in a schedule.
#[derive(Clone, Copy, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Slice {
    /// What runs.
    pub algorithm: u32,
    /// How long it may take, in cutoffs.
    pub time: f64,
}

/// What the training instances cost besides their runs, in cutoffs.
#[derive(Clone, Copy, Debug)]
pub struct Timing<'a> {
    /// The time to measure each instance.
    pub measuring: &'a [f64],
    /// The score that each can expect without a presolver, measuring included.
    pub unaided: &'a [f64],
}

impl Timing<'_> {
    /// The scores, with the runs that no longer fit after measuring turned into timeouts.
    pub(crate) fn charge(&self, scores: &Matrix<f64>) -> Matrix<f64> {
        let mut charged = scores.clone();
        for (row, measuring) in self.measuring.iter().enumerate() {
            let solved = charged.row_mut(row).iter_mut().filter(|x| **x <= 1.0);
            let late = solved.filter(|x| **x + measuring > 1.0);
            late.for_each(|score| *score = f64::from(TIMEOUT));
        }
        charged
    }
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Scheduler {
    /// Infinite where unsolved.
    runtimes: Matrix<f32>,
    measuring: Vec<f32>,
    pub presolve: Vec<Slice>,
}

impl Scheduler {
    pub fn fit(scores: &Matrix<f64>, timing: Timing) -> Self {
        let runtimes = scores.map(|score| if score <= 1.0 { score as f32 } else { f32::INFINITY });
        let presolve = presolve::choose(&runtimes, timing.unaided);
        let rows = remembered(runtimes.height());
        let measuring = rows.iter().map(|&row| timing.measuring[row] as f32).collect();
        Self { runtimes: runs_of(&runtimes, TIME_BITS), measuring, presolve }
    }

    /// The time that the presolver leaves.
    pub fn time_left(&self) -> f64 {
        1.0 - self.presolve.iter().map(|slice| slice.time).sum::<f64>()
    }

    /// Whether an instance like these, or like any if none are known, may well stay unproved.
    /// Its objective then needs all the time in one run.
    pub fn may_stay_unproved(&self, similar: &[(usize, f32)]) -> bool {
        let unproved = |row| f32::from(self.runtimes.row(row).iter().all(|x| x.is_infinite()));
        let height = self.runtimes.height();
        let share = if similar.is_empty() {
            (0..height).map(unproved).sum::<f32>() / height.max(1) as f32
        } else {
            similar.iter().map(|&(row, weight)| weight * unproved(row)).sum()
        };
        share > OFTEN_UNPROVED
    }

    /// The schedule for an instance that is like these training instances, if any are known.
    ///
    /// Its slices add up to `time_left`, or else to all that the presolver leaves. In that case
    /// the plan allows for measuring, whose time comes off the last slice.
    pub fn plan(
        &self,
        similar: &[(usize, f32)],
        trust: f32,
        single_best: usize,
        time_left: Option<f64>,
    ) -> Vec<Slice> {
        let total = time_left.unwrap_or(self.time_left());
        if total <= 0.0 {
            return Vec::new();
        }
        let measuring: f32 = similar.iter().map(|&(row, share)| share * self.measuring[row]).sum();
        let time = time_left.unwrap_or(total - f64::from(measuring).min(total / 2.0));
        let similar = if trust > 0.0 { similar } else { &[] };
        let cases = Cases::gather(&self.runtimes, &self.presolve, similar, trust);
        let mut slices = search::best_schedule(&cases, single_best, time);
        if let Some((last, earlier)) = slices.split_last_mut() {
            last.time = total - earlier.iter().map(|slice| slice.time).sum::<f64>();
        }
        slices
    }

    pub fn is_sound(&self, n_instances: usize, n_algorithms: usize) -> bool {
        let fits = |x: &Slice| (x.algorithm as usize) < n_algorithms && x.time > 0.0;
        self.runtimes.is(n_instances, n_algorithms)
            && self.measuring.len() == n_instances
            && self.measuring.iter().all(|&time| time >= 0.0)
            && self.presolve.iter().all(fits)
            && self.presolve.iter().map(|slice| slice.time).sum::<f64>() < 1.0
    }
}
