//! From the scores of a classifier to probabilities.

use super::exp::decay;
use crate::simd::vectorised;

/// Writes each row's probability of each class.
///
/// With one output, the scores are [`LogLoss`](super::LogLoss)'s and there are two classes;
/// with more, they are [`Softmax`](super::Softmax)'s.
pub fn probabilities(scores: &[f64], n_outputs: usize, probabilities: &mut [f64]) {
    if n_outputs == 1 {
        let rows = probabilities.as_chunks_mut().0.iter_mut().zip(scores);
        return vectorised!(for (pair, &score) in rows {
            let smaller = decay(score) / (1.0 + decay(score));
            *pair = if score > 0.0 { [smaller, 1.0 - smaller] } else { [1.0 - smaller, smaller] };
        });
    }
    for (row, scores) in probabilities.chunks_mut(n_outputs).zip(scores.chunks(n_outputs)) {
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        row.iter_mut().zip(scores).for_each(|(gap, score)| *gap = top - score);
    }
    let gaps = probabilities.iter_mut();
    vectorised!(for gap in gaps {
        *gap = decay(*gap);
    });
    for row in probabilities.chunks_mut(n_outputs) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|odds| *odds /= total);
    }
}
