//! The crate through its public interface, against slow and plain twins.

mod boosting;
mod forests;
mod quantiles;
mod storage;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};
use votary_boost::{Binned, Binning, Sample, Table};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Columns of 50 distinct values, a tenth of column 1 missing, and noisy targets.
struct Problem {
    x: Vec<f64>,
    width: usize,
    targets: Vec<f64>,
    weights: Vec<f64>,
    data: Binned,
}

impl Problem {
    fn new(seed: u8, n_rows: usize, width: usize, n_outputs: usize) -> Self {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut unit = || f64::from(random.next_u32()) / f64::from(u32::MAX);
        let mut x: Vec<f64> = (0..n_rows * width).map(|_| (unit() * 50.0).floor() / 50.0).collect();
        let mut targets = Vec::new();
        for row in x.chunks_mut(width) {
            let signal = |output: usize| 3.0 * row[output % width] + row[0] * row[width - 1];
            targets.extend((0..n_outputs).map(|output| signal(output) + 0.3 * unit()));
            if width > 1 && unit() < 0.1 {
                row[1] = f64::NAN;
            }
        }
        let weights = (0..n_rows).map(|_| 0.1 + unit()).collect();
        let data = Binned::new(Table::by_rows(&x, width), &Binning::default(), None).unwrap();
        Self { x, width, targets, weights, data }
    }

    fn table(&self) -> Table<'_, f64> {
        Table::by_rows(&self.x, self.width)
    }

    fn sample(&self) -> Sample<'_> {
        Sample { data: &self.data, targets: &self.targets, weights: Some(&self.weights) }
    }

    fn mean_squared_error(&self, predictions: &[f64]) -> f64 {
        let squares = predictions.iter().zip(&self.targets).map(|(a, b)| (a - b) * (a - b));
        squares.sum::<f64>() / predictions.len() as f64
    }

    /// The predictions of the least-squares tree found by trying every split of every node.
    fn exhaustive_tree(&self, depth: usize, min_rows: usize) -> Vec<f64> {
        let n_outputs = self.targets.len() / self.weights.len();
        let mut leaves = vec![Vec::from_iter(0..self.weights.len())];
        for _ in 0..depth {
            leaves = leaves.iter().flat_map(|rows| self.best_split(rows, min_rows)).collect();
        }
        let mut predictions = vec![0.0; self.targets.len()];
        for rows in leaves {
            let means = self.means(&rows).0;
            for row in rows {
                predictions[row * n_outputs..][..n_outputs].copy_from_slice(&means);
            }
        }
        predictions
    }

    fn best_split(&self, rows: &[usize], min_rows: usize) -> Vec<Vec<usize>> {
        let mut options = vec![vec![rows.to_vec()]];
        for (column, cut) in (0..self.width).flat_map(|c| (0..50).map(move |cut| (c, cut))) {
            for missing_left in [false, true] {
                let sides: (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| {
                    let value = self.x[row * self.width + column];
                    if value.is_nan() { missing_left } else { value <= f64::from(cut) / 50.0 }
                });
                if sides.0.len().min(sides.1.len()) >= min_rows {
                    options.push(vec![sides.0, sides.1]);
                }
            }
        }
        let explained = |rows: &Vec<usize>| {
            let (means, weight) = self.means(rows);
            weight * means.iter().map(|mean| mean * mean).sum::<f64>()
        };
        let key = |sides: &Vec<Vec<usize>>| sides.iter().map(explained).sum::<f64>().to_bits();
        options.into_iter().max_by_key(key).unwrap()
    }

    fn means(&self, rows: &[usize]) -> (Vec<f64>, f64) {
        let n_outputs = self.targets.len() / self.weights.len();
        let weight: f64 = rows.iter().map(|&row| self.weights[row]).sum();
        let term = |row: usize, output| self.weights[row] * self.targets[row * n_outputs + output];
        let mean = |output| rows.iter().map(|&row| term(row, output)).sum::<f64>() / weight;
        ((0..n_outputs).map(mean).collect(), weight)
    }
}

fn largest_gap(first: &[f64], second: &[f64]) -> f64 {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
