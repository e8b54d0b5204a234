//! The five members of the default panel. Each estimates every algorithm's loss.

mod forest;
mod landmarks;
mod neighbours;
mod process;
mod trees;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use self::forest::Forest;
use self::landmarks::Landmarks;
use self::neighbours::Neighbours;
use self::process::Process;
pub(crate) use self::trees::Ground;
use self::trees::Trees;
use crate::matrix::Matrix;
use crate::targets::Targets;
use crate::{Result, knob};

/// The members, in the order of their votes.
pub const NAMES: [&str; 5] =
    ["contrast forest", "hardness forest", "boosted trees", "Gaussian process", "neighbours"];

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Members {
    losses: Matrix<f32>,
    /// Groups instances on which the same algorithms win.
    contrast: Forest,
    /// Groups instances on which the algorithms take the same time.
    hardness: Forest,
    boosted: Trees,
    landmarks: Landmarks,
    process: Process,
    neighbours: Neighbours,
}

impl Members {
    pub fn fit(codes: &Matrix<u8>, targets: Targets, seed: u64) -> Result<Self> {
        let Targets { losses, levels } = targets;
        let ground = Ground::new(codes)?;
        let n_trees = knob("TREES", 64.0) as usize;
        let by_distance = |contrast: Forest| {
            let landmarks = Landmarks::fit(codes, &losses, contrast.importances());
            let triangle = landmarks.triangle();
            let neighbours = Neighbours::fit(&landmarks, &triangle);
            (contrast, Process::fit(&landmarks, triangle), neighbours, landmarks)
        };
        // Boosting is one long chain, so it starts first and the rest fills the other threads.
        let (boosted, (first, hardness)) = rayon::join(
            || ground.boost(&losses, seed.wrapping_add(2)),
            || {
                rayon::join(
                    || Forest::fit(&ground, &losses, n_trees, seed).map(by_distance),
                    || Forest::fit(&ground, &levels, n_trees, seed.wrapping_add(1)),
                )
            },
        );
        let (contrast, process, neighbours, landmarks) = first?;
        let (hardness, boosted) = (hardness?, boosted?);
        Ok(Self { losses, contrast, hardness, boosted, landmarks, process, neighbours })
    }

    /// The loss that each member expects of each algorithm.
    pub fn predict(&self, codes: &[u8]) -> Matrix<f32> {
        let width = self.losses.width();
        let mut expected = Matrix::new(NAMES.len(), width, vec![0.0; NAMES.len() * width]);
        let numbers = numbers(codes);
        self.contrast.predict(&numbers, &self.losses, expected.row_mut(0));
        self.hardness.predict(&numbers, &self.losses, expected.row_mut(1));
        let mut boosted = vec![0.0; width];
        self.boosted.0.predict_row(&numbers, &mut boosted);
        expected.row_mut(2).iter_mut().zip(boosted).for_each(|(loss, x)| *loss = x as f32);
        let distances = self.landmarks.distances(codes);
        self.process.predict(&distances, expected.row_mut(3));
        self.neighbours.predict(&self.landmarks, &distances, expected.row_mut(4));
        expected
    }

    /// How much each training instance is like this one; the weights add up to one.
    pub fn likeness(&self, codes: &[u8]) -> Vec<f32> {
        let (numbers, mut weights) = (numbers(codes), vec![0.0; self.losses.height()]);
        for forest in [&self.contrast, &self.hardness] {
            forest.visit_similar(&numbers, |instance, weight| weights[instance] += weight / 2.0);
        }
        weights
    }

    pub fn remoteness(&self, codes: &[u8]) -> f32 {
        self.neighbours.remoteness(&self.landmarks.distances(codes))
    }

    pub fn importances(&self) -> &[f64] {
        self.contrast.importances()
    }

    pub fn is_sound(&self, n_instances: usize, n_attributes: usize, n_algorithms: usize) -> bool {
        self.losses.is(n_instances, n_algorithms)
            && self.contrast.is_sound(n_instances, n_attributes)
            && self.hardness.is_sound(n_instances, n_attributes)
            && self.boosted.0.n_columns() == n_attributes
            && self.boosted.0.n_outputs() == n_algorithms
            && self.landmarks.is_sound(n_attributes, n_algorithms)
            && self.process.is_sound(self.landmarks.len(), n_algorithms)
    }
}

/// Codes as the trees take them.
pub(crate) fn numbers(codes: &[u8]) -> Vec<f32> {
    codes.iter().copied().map(f32::from).collect()
}
