//! Short runs before measuring, which catch easy instances that a pick would be slow on.

use super::Slice;
use crate::matrix::Matrix;

/// The share of the cutoff that the presolver may take.
const BUDGET: f64 = 0.01;

/// A step takes the budget, or a half, a quarter and so on.
const N_LENGTHS: usize = 7;

/// A second of delay costs about two, since it can also turn a run into a timeout.
const DELAY: f64 = 2.0;

/// Adds the step that saves most per unit of its time, as long as one saves more than it delays.
///
/// `unaided` is the score that each instance can expect if the presolver does not solve it.
pub(super) fn choose(runtimes: &Matrix<f32>, unaided: &[f64]) -> Vec<Slice> {
    let lengths: [f64; N_LENGTHS] = std::array::from_fn(|at| BUDGET / f64::from(1 << at));
    let fewest = (runtimes.height() / 200).max(2);
    let mut left: Vec<usize> = (0..runtimes.height()).collect();
    let (mut steps, mut used) = (Vec::new(), 0.0);
    loop {
        let mut outcomes = vec![[(0, 0.0); N_LENGTHS]; runtimes.width()];
        for &row in &left {
            for (&runtime, outcomes) in runtimes.row(row).iter().zip(&mut outcomes) {
                let enough = lengths.iter().take_while(|&&time| f64::from(runtime) <= time);
                for (_, (solved, saved)) in enough.zip(outcomes) {
                    *solved += 1;
                    *saved += unaided[row] - f64::from(runtime);
                }
            }
        }
        let mut best = (0.0, None);
        for (outcomes, algorithm) in outcomes.iter().zip(0..) {
            for (&(solved, saved), time) in outcomes.iter().zip(lengths) {
                let rate = saved / time - DELAY * (left.len() - solved) as f64;
                if solved >= fewest && used + time <= BUDGET && rate > best.0 {
                    best = (rate, Some(Slice { algorithm, time }));
                }
            }
        }
        let Some(step) = best.1 else { break };
        left.retain(|&row| f64::from(runtimes.row(row)[step.algorithm as usize]) > step.time);
        // A longer run of the same algorithm makes the shorter one a waste.
        steps.retain(|earlier: &Slice| earlier.algorithm != step.algorithm);
        steps.push(step);
        used = steps.iter().map(|step| step.time).sum();
    }
    steps
}
