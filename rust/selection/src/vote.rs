//! The vote that turns the members' estimates into one pick.

use crate::knob;
use crate::matrix::{Matrix, least};

/// The outcome of a vote.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    /// The algorithm chosen.
    pub pick: usize,
    /// Each algorithm's loss against the single best, in the members' unit; the least wins.
    pub losses: Vec<f32>,
    /// What each member would have chosen alone.
    pub member_picks: Vec<usize>,
}

impl Vote {
    /// Takes the members' mean, and counts their disagreement against leaving the single best.
    pub(crate) fn count(expected: &Matrix<f32>, single_best: usize) -> Self {
        let n_members = expected.height() as f32;
        let caution = knob("CAUTION", 0.3);
        let loss = |algorithm: usize| {
            let gaps = expected.rows().map(|losses| losses[algorithm] - losses[single_best]);
            let mean = gaps.clone().sum::<f32>() / n_members;
            let variance = gaps.map(|gap| (gap - mean) * (gap - mean)).sum::<f32>() / n_members;
            mean + caution * variance.sqrt()
        };
        let losses: Vec<f32> = (0..expected.width()).map(loss).collect();
        let choose = |losses: &[f32]| {
            let best = least(losses);
            if losses[best] < losses[single_best] { best } else { single_best }
        };
        Self { pick: choose(&losses), member_picks: expected.rows().map(choose).collect(), losses }
    }
}
