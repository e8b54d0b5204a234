//! The members of the default panel. Each estimates every algorithm's loss.

mod forest;
mod groups;
mod landmarks;
mod neighbours;
mod process;
mod trees;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::join;

pub(crate) use self::forest::Forest;
use self::landmarks::Landmarks;
use self::neighbours::Neighbours;
use self::process::Process;
pub(crate) use self::trees::Ground;
use self::trees::Trees;
use crate::Result;
use crate::matrix::Matrix;
use crate::memory::{at_rows, remembered, runs_of};
use crate::targets::{Targets, ranks, stake};

/// A seat on the panel.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// What users see.
    pub name: &'static str,
    /// Its weight in the vote.
    pub votes: f32,
}

/// The members, in the order of their estimates.
pub const MEMBERS: [Member; 6] = [
    Member { name: "contrast forest", votes: 1.0 },
    Member { name: "hardness forest", votes: 1.0 },
    // The others all average the same losses, and so share many of their mistakes.
    Member { name: "ranking forest", votes: 2.0 },
    Member { name: "boosted trees", votes: 1.0 },
    Member { name: "Gaussian process", votes: 1.0 },
    Member { name: "nearest neighbours", votes: 1.0 },
];

const GROUPING_TREES: usize = 64;
const RANKING_TREES: usize = 48;
const LOSS_BITS: u32 = 5;

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Members {
    losses: Matrix<f32>,
    stakes: Vec<f32>,
    /// Groups instances on which the same algorithms win.
    contrast: Forest,
    /// Groups instances on which the algorithms take the same time.
    hardness: Forest,
    /// Learns only the order of the algorithms, and weighs each instance by its stake.
    ranking: Trees,
    boosted: Trees,
    landmarks: Landmarks,
    process: Process,
    neighbours: Neighbours,
}

impl Members {
    pub fn fit(codes: &Matrix<u8>, targets: Targets, seed: u64) -> Result<Self> {
        let Targets { losses, levels } = targets;
        let stakes: Vec<f32> = losses.rows().map(stake).collect();
        let ground = Ground::new(codes)?;
        let seed = |member: u64| seed.wrapping_mul(4).wrapping_add(member);
        let by_distance = |contrast: Forest| {
            let landmarks = Landmarks::fit(codes, &losses, contrast.importances());
            let triangle = landmarks.triangle();
            let neighbours = Neighbours::fit(&landmarks, &triangle);
            (contrast, Process::fit(&landmarks, triangle), neighbours, landmarks)
        };
        let contrast = || Forest::fit(&ground, &losses, GROUPING_TREES, seed(0)).map(by_distance);
        let hardness = || Forest::fit(&ground, &levels, GROUPING_TREES, seed(1));
        let ranking = || ground.weighted_forest(&ranks(&losses), &stakes, RANKING_TREES, seed(2));
        let boosted = || ground.boost(&losses, seed(3));
        // The two long chains start first, and the plain forests fill the gaps.
        let ((boosted, hardness), (contrast, ranking)) =
            join(|| join(boosted, hardness), || join(contrast, ranking));
        let (contrast, process, neighbours, landmarks) = contrast?;
        let (hardness, ranking, boosted) = (hardness?, ranking?, boosted?);
        Ok(Self {
            losses: runs_of(&losses, LOSS_BITS),
            stakes: at_rows(&stakes, &remembered(losses.height())),
            contrast,
            hardness,
            ranking,
            boosted,
            landmarks,
            process,
            neighbours,
        })
    }

    /// The distance from an instance to each landmark.
    pub fn distances(&self, codes: &[u8]) -> Vec<f32> {
        self.landmarks.distances(codes)
    }

    /// What a step in each attribute's code adds to a distance.
    pub fn stretch(&self) -> &[f32] {
        &self.landmarks.stretch
    }

    /// Few training instances are further than this from their nearest neighbour.
    pub fn usual_reach(&self) -> f32 {
        /// A sixteenth of the most important attribute's range is near, however dense the rest.
        const LEAST: f32 = 16.0;
        self.neighbours.far.clamp(LEAST, f32::MAX / 4.0)
    }

    /// A training instance's distance to the rest of its family, and to the nearest other family.
    /// Either is infinite if there is none. `remembered` are the rows of the instances kept.
    pub fn nearest_by_family(
        &self,
        codes: &Matrix<u8>,
        (families, remembered): (&[u32], &[usize]),
        row: usize,
    ) -> (f32, f32) {
        let (mut own, mut other) = (f32::INFINITY, f32::INFINITY);
        for (mark, distance) in self.distances(codes.row(row)).into_iter().enumerate() {
            let mut near = self.landmarks.groups.of(mark).iter().map(|&x| remembered[x as usize]);
            match near.find(|&x| x != row).map(|x| families[x] == families[row]) {
                Some(true) => own = own.min(distance),
                Some(false) => other = other.min(distance),
                None => {}
            }
        }
        (own, other)
    }

    /// The loss that each member expects of each algorithm.
    pub fn predict(&self, codes: &[u8], distances: &[f32]) -> Matrix<f32> {
        let width = self.losses.width();
        let mut expected = Matrix::new(MEMBERS.len(), width, vec![0.0; MEMBERS.len() * width]);
        let (mut stake, contrast) = (0.0, expected.row_mut(0));
        self.contrast.visit_similar(codes, |instance, weight| {
            self.losses.add_row(instance, weight, contrast);
            stake += weight * self.stakes[instance];
        });
        self.hardness.predict(codes, &self.losses, expected.row_mut(1));
        // Ranks become losses at the stakes of similar instances.
        self.ranking.predict(codes, stake, expected.row_mut(2));
        self.boosted.predict(codes, 1.0, expected.row_mut(3));
        self.process.predict(distances, expected.row_mut(4));
        self.neighbours.predict(&self.landmarks, distances, expected.row_mut(5));
        expected
    }

    /// Training instances like this one, some repeated, with weights that add up to one.
    pub fn similar(&self, codes: &[u8], distances: &[f32]) -> Vec<(usize, f32)> {
        let mut similar = Vec::with_capacity(8 * GROUPING_TREES);
        let mut keep = |instance, weight: f32| similar.push((instance, weight / 3.0));
        self.contrast.visit_similar(codes, &mut keep);
        self.hardness.visit_similar(codes, &mut keep);
        self.neighbours.visit_similar(&self.landmarks, distances, keep);
        similar
    }

    pub fn remoteness(&self, distances: &[f32]) -> f32 {
        self.neighbours.remoteness(distances)
    }

    pub fn importances(&self) -> &[f64] {
        self.contrast.importances()
    }

    pub fn is_sound(&self, n_instances: usize, n_attributes: usize, n_algorithms: usize) -> bool {
        self.losses.is(n_instances, n_algorithms)
            && self.stakes.len() == n_instances
            && self.contrast.is_sound(n_instances, n_attributes)
            && self.hardness.is_sound(n_instances, n_attributes)
            && self.ranking.is_sound(n_attributes, n_algorithms)
            && self.boosted.is_sound(n_attributes, n_algorithms)
            && self.landmarks.is_sound(n_instances, n_attributes, n_algorithms)
            && self.process.is_sound(self.landmarks.len(), n_algorithms)
    }
}
