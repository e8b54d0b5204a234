//! How far the vote can be trusted at each distance from the training set.
//!
//! Small forests predict the losses of families that they were not trained on. The trust is the
//! share of the predicted differences that comes true, against that share on familiar families.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use crate::Result;
use crate::matrix::{Matrix, dot, spaced};
use crate::members::Members;
use crate::memory::remembered;
use crate::probe::{HeldOut, N_FOLDS, folds, less};
use crate::scale::Range;
use crate::targets::{Measure, Targets};

/// With fewer families, holding some out says nothing.
const ENOUGH_FAMILIES: usize = 5;

/// Instances enough to learn two numbers from.
const SAMPLE: usize = 2048;

/// A share must lie this many standard errors from another to differ from it.
const CLEAR: f32 = 1.645;

/// What is known of the training set besides its attributes and scores.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// A number for the family of each instance.
    pub families: &'a [u32],
    /// The algorithm for an instance of a new family, if the vote cannot be trusted.
    pub fallback: usize,
    /// Whether such an instance gets the fixed schedule, and not the fallback alone.
    pub fixed_schedule_pays: bool,
    /// Whether the fallback is to be kept wherever the vote could not be tested.
    pub has_default: bool,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Trust {
    /// Distances and the trust at each. It is whole before them, and level after them.
    knots: Vec<(f32, f32)>,
    ranges: Vec<Range>,
    /// Whether there were families enough to hold out.
    pub is_measured: bool,
    pub fallback: u32,
    pub fixed_schedule_pays: bool,
}

impl Trust {
    pub fn fit(
        members: &Members,
        (attributes, codes): (&Matrix<f64>, &Matrix<u8>),
        (scores, measure): (&Matrix<f64>, Measure),
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let rows = spaced(codes.height(), SAMPLE);
        let mut names: Vec<u32> = rows.iter().map(|&row| setting.families[row]).collect();
        names.sort_unstable();
        names.dedup();
        let is_measured = names.len() >= ENOUGH_FAMILIES;
        let knots = if is_measured {
            let family = |&row: &usize| names.partition_point(|&x| x < setting.families[row]);
            let families: Vec<_> = rows.iter().map(family).collect();
            let known = (setting.families, &remembered(codes.height())[..]);
            let nearest = |&row: &usize| members.nearest_by_family(codes, known, row);
            let distances: Vec<_> = rows.par_iter().with_min_len(64).map(nearest).collect();
            let tables = (&codes.take(&rows), &scores.take(&rows));
            measured_knots(tables, measure, &families, &distances, seed)?
        } else if setting.has_default {
            vec![(members.usual_reach(), 1.0), (3.0 * members.usual_reach(), 0.0)]
        } else {
            Vec::new()
        };
        let range = |at| Range::of(rows.iter().map(|&row| attributes.row(row)[at]));
        Ok(Self {
            knots,
            ranges: (0..attributes.width()).map(range).collect(),
            is_measured,
            fallback: setting.fallback as u32,
            fixed_schedule_pays: setting.fixed_schedule_pays,
        })
    }

    /// From 0 to 1, for an instance at these `distances` from the landmarks.
    pub fn at(&self, members: &Members, attributes: &[f64], distances: &[f32]) -> f32 {
        // Codes end with the training range, so what lies beyond it is added here.
        let beyond = self.ranges.iter().zip(attributes).map(|(range, &value)| range.beyond(value));
        let outside: f32 = beyond.zip(members.stretch()).map(|(codes, x)| codes * x).sum();
        let distance = distances.iter().copied().fold(f32::MAX, f32::min) + outside;
        let passed = self.knots.iter().take_while(|knot| knot.0 < distance).count();
        match (self.knots[..passed].last(), self.knots.get(passed)) {
            (None, _) => 1.0,
            (Some(last), None) => last.1,
            (Some(&(from, start)), Some(&(to, end))) => {
                start + (end - start) * (distance - from) / (to - from)
            }
        }
    }

    pub fn is_sound(&self, n_attributes: usize, n_algorithms: usize) -> bool {
        self.knots.iter().all(|knot| knot.0.is_finite() && (0.0..=1.0).contains(&knot.1))
            && self.ranges.len() == n_attributes
            && (self.fallback as usize) < n_algorithms
    }
}

/// `distances` holds each instance's distance to its own family, and to the nearest other.
fn measured_knots(
    (codes, scores): (&Matrix<u8>, &Matrix<f64>),
    measure: Measure,
    families: &[usize],
    distances: &[(f32, f32)],
    seed: u64,
) -> Result<Vec<(f32, f32)>> {
    let n_families = families.iter().max().map_or(0, |last| last + 1);
    let fold_of = folds(n_families, N_FOLDS, seed);
    let by_family = families.iter().map(|&family| fold_of[family]).collect();
    let held_out = |fold_of| HeldOut::fit(codes, scores, measure, fold_of, seed);
    let by_row = folds(codes.height(), N_FOLDS, seed);
    let (familiar, new) = rayon::join(|| held_out(by_row), || held_out(by_family));
    let (familiar, new, truth) = (familiar?, new?, Targets::new(codes, scores, measure).losses);

    let own = quartiles(distances.iter().map(|x| x.0));
    let other = quartiles(distances.iter().map(|x| x.1));
    let is_near = |row: usize| distances[row].1 <= other[1];
    let share = |held_out, counts: &dyn Fn(usize) -> bool| {
        Share::come_true(held_out, &truth, families, n_families, counts)
    };
    let (usual, overall) = (share(&familiar, &|_| true).value, share(&new, &|_| true));
    let (near, far) = (share(&new, &is_near), share(&new, &|row| !is_near(row)));

    let carries_over = [&overall, &near].iter().any(|x| x.value > CLEAR * x.error);
    let at_home = own[2].min(other[0]);
    if !carries_over && usual - overall.value > CLEAR * overall.error {
        return Ok(vec![(at_home, 1.0), (f32::midpoint(at_home, other[0]), 0.0)]);
    }
    let [near, far] = if far.value < near.value { [near, far] } else { [overall; 2] };
    // Half of the families say little, so each half goes halfway to the figure of all.
    let trust =
        |half: Share| (f32::midpoint(half.value, overall.value) / usual.max(0.1)).clamp(0.0, 1.0);
    Ok(vec![(at_home, 1.0), (other[0], trust(near)), (other[2], trust(far))])
}

/// The share of predicted differences that came true, and its standard error.
#[derive(Clone, Copy)]
struct Share {
    value: f32,
    error: f32,
}

impl Share {
    /// A regression through zero, in which each family is one witness, whatever its size.
    fn come_true(
        held_out: &HeldOut,
        truth: &Matrix<f32>,
        families: &[usize],
        n_families: usize,
        counts: &dyn Fn(usize) -> bool,
    ) -> Self {
        let (mut sizes, mut sums) = (vec![0.0; n_families], vec![(0.0, 0.0); n_families]);
        families.iter().for_each(|&family| sizes[family] += 1.0);
        let means = truth.column_means();
        for (row, &family) in families.iter().enumerate().filter(|x| counts(x.0)) {
            let predicted = held_out.difference(row);
            sums[family].0 += dot(&predicted, &less(truth.row(row), &means)) / sizes[family];
            sums[family].1 += dot(&predicted, &predicted) / sizes[family];
        }
        let total = sums.iter().map(|x| x.1).sum::<f32>().max(1e-9);
        let value = sums.iter().map(|x| x.0).sum::<f32>() / total;
        let squares: f32 = sums.iter().map(|x| (x.0 - value * x.1).powi(2)).sum();
        Self { value, error: squares.sqrt() / total }
    }
}

/// The three quartiles of the finite values; zeros if there are none.
fn quartiles(values: impl Iterator<Item = f32>) -> [f32; 3] {
    let mut sorted: Vec<_> = values.filter(|x| x.is_finite()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    [1, 2, 3].map(|quarters| sorted.get(sorted.len() * quarters / 4).copied().unwrap_or(0.0))
}
