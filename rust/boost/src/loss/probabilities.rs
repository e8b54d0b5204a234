//! From the scores of a classifier to probabilities.

use super::exp::decay;
use crate::simd::vectorised;

/// The rows whose scores are laid out class by class at a time.
const TILE_ROWS: usize = 32;

/// Writes each row's probabilities of two classes, given [`LogLoss`](super::LogLoss)'s scores.
pub fn two_probabilities(scores: &[f64], probabilities: &mut [f64]) {
    let rows = probabilities.as_chunks_mut().0.iter_mut().zip(scores);
    vectorised!(for (pair, &score) in rows {
        let smaller = decay(score) / (1.0 + decay(score));
        *pair = if score > 0.0 { [smaller, 1.0 - smaller] } else { [1.0 - smaller, smaller] };
    });
}

/// Turns each row's [`Softmax`](super::Softmax) scores into its probabilities.
pub fn into_probabilities(scores: &mut [f64], n_classes: usize) {
    let mut classes = vec![[0.0; TILE_ROWS]; n_classes];
    for tile in scores.chunks_mut(TILE_ROWS * n_classes) {
        let n_rows = tile.len() / n_classes;
        for (class, own) in classes.iter_mut().enumerate() {
            (0..n_rows.min(TILE_ROWS)).for_each(|row| own[row] = tile[row * n_classes + class]);
        }
        vectorised!(normalise(&mut classes, n_rows.min(TILE_ROWS)));
        for (class, own) in classes.iter().enumerate() {
            (0..n_rows.min(TILE_ROWS)).for_each(|row| tile[row * n_classes + class] = own[row]);
        }
    }
}

#[inline(always)]
fn normalise(classes: &mut [[f64; TILE_ROWS]], n_rows: usize) {
    let (mut tops, mut totals) = ([f64::MIN; TILE_ROWS], [0.0; TILE_ROWS]);
    for own in classes.iter() {
        for (top, &score) in tops.iter_mut().zip(own) {
            *top = if score > *top { score } else { *top };
        }
    }
    for own in classes.iter_mut() {
        for ((odds, top), total) in own[..n_rows].iter_mut().zip(&tops).zip(&mut totals) {
            *odds = decay(top - *odds);
            *total += *odds;
        }
    }
    for own in classes.iter_mut() {
        own[..n_rows].iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total);
    }
}
