//! A Gaussian process over the landmarks.
//!
//! Unlike the other members it counts a crowd of near-copies as little more than one instance,
//! and returns to the average far from all that it has seen.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::landmarks::Landmarks;
use crate::matrix::{Matrix, dot};

/// How many length scales the mean distance between instances is.
const DECAY: f32 = 3.0;

/// The variance of one instance's losses, against that of their trend.
const NOISE: f32 = 0.8;

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Process {
    /// How fast the covariance falls with distance.
    decay: f32,
    means: Vec<f32>,
    /// One row per algorithm and one column per landmark.
    coefficients: Matrix<f32>,
}

impl Process {
    pub fn fit(landmarks: &Landmarks, mut triangle: Vec<Vec<f32>>) -> Self {
        let Landmarks { counts, losses, .. } = landmarks;
        let sum: f64 = triangle.iter().map(|row| f64::from(row.iter().sum::<f32>())).sum();
        let mean_distance = (2.0 * sum / (counts.len() as f64).powi(2)) as f32;
        let decay = DECAY / mean_distance.max(1.0);
        for (mark, row) in triangle.iter_mut().enumerate() {
            row.iter_mut().for_each(|distance| *distance = covariance(*distance * decay));
            // The floor keeps the matrix far from singular, however many instances there are.
            row[mark] += NOISE / counts[mark] + 0.01;
        }
        factorise(&mut triangle);

        let mut means = vec![0.0; losses.width()];
        let n_instances: f32 = counts.iter().sum();
        (0..counts.len()).for_each(|at| losses.add_row(at, counts[at] / n_instances, &mut means));
        let solution = |at| solve(&triangle, losses.column(at).map(|x| x - means[at]).collect());
        let coefficients = (0..means.len()).into_par_iter().flat_map_iter(solution).collect();
        Self { decay, coefficients: Matrix::new(means.len(), counts.len(), coefficients), means }
    }

    /// Writes the posterior mean of each loss.
    pub fn predict(&self, distances: &[f32], expected: &mut [f32]) {
        let covariances: Vec<_> = distances.iter().map(|x| covariance(x * self.decay)).collect();
        for (algorithm, expected) in expected.iter_mut().enumerate() {
            *expected = self.means[algorithm] + dot(self.coefficients.row(algorithm), &covariances);
        }
    }

    pub fn is_sound(&self, n_landmarks: usize, n_algorithms: usize) -> bool {
        self.means.len() == n_algorithms && self.coefficients.is(n_algorithms, n_landmarks)
    }
}

/// `(1 + x / 8)^-8`: a mixture of Laplace kernels, so a valid covariance, that vectorises and
/// gives the same bits on every platform.
#[inline]
fn covariance(x: f32) -> f32 {
    let square = |x: f32| x * x;
    1.0 / square(square(square(1.0 + x / 8.0)))
}

/// Replaces the lower triangle of a positive definite matrix with its Cholesky factor.
fn factorise(triangle: &mut [Vec<f32>]) {
    /// Rows that are reduced together, in parallel, by all the finished ones.
    const PANEL: usize = 64;
    for start in (0..triangle.len()).step_by(PANEL) {
        let (finished, rest) = triangle.split_at_mut(start);
        let count = rest.len().min(PANEL);
        let panel = &mut rest[..count];
        panel.par_chunks_mut(PANEL / 4).for_each(|rows| {
            for above in &*finished {
                rows.iter_mut().for_each(|row| reduce(row, above));
            }
        });
        for index in 0..count {
            let (row, below) = panel[index..].split_first_mut().expect("the index is in the panel");
            let (diagonal, left) = row.split_last_mut().expect("a row ends on the diagonal");
            *diagonal = (*diagonal - dot(left, left)).max(1e-6).sqrt();
            below.iter_mut().for_each(|other| reduce(other, row));
        }
    }
}

/// One step of forward substitution: settles the entry of `row` under the diagonal of `above`.
#[inline]
fn reduce(row: &mut [f32], above: &[f32]) {
    let column = above.len() - 1;
    row[column] = (row[column] - dot(&row[..column], &above[..column])) / above[column];
}

/// Solves `L Lᵀ x = values` for the factor `L`.
fn solve(factor: &[Vec<f32>], mut values: Vec<f32>) -> Vec<f32> {
    factor.iter().for_each(|row| reduce(&mut values, row));
    for (index, row) in factor.iter().enumerate().rev() {
        values[index] /= row[index];
        let known = values[index];
        values[..index].iter_mut().zip(row).for_each(|(value, entry)| *value -= entry * known);
    }
    values
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]
        #[test]
        fn the_solution_satisfies_the_system(
            points in prop::collection::vec((0f32..10.0, -1f32..1.0), 1..150)
        ) {
            let entry = |i: usize, j: usize| {
                covariance((points[i].0 - points[j].0).abs()) + if i == j { 0.5 } else { 0.0 }
            };
            let mut triangle: Vec<Vec<f32>> =
                (0..points.len()).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect();
            factorise(&mut triangle);
            let solution = solve(&triangle, points.iter().map(|point| point.1).collect());
            for (i, point) in points.iter().enumerate() {
                let product: f32 = solution.iter().enumerate().map(|(j, x)| entry(i, j) * x).sum();
                prop_assert!((product - point.1).abs() < 1e-3);
            }
        }
    }
}
