//! The training instances as points, for the members that go by distance.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::groups::Groups;
use crate::matrix::{Matrix, least, moments, spaced};
use crate::memory::{at_rows, remembered};

/// Bounds the cubic work of the Gaussian process, and the time of a pick.
const MOST_LANDMARKS: usize = 768;

/// Points are padded to whole strips, whose distance is one instruction.
const STRIP: usize = 16;

/// Distinct training instances, each standing for all that lie nearest to it.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Landmarks {
    /// What each attribute's code is multiplied by, at most one.
    pub stretch: Vec<f32>,
    points: Matrix<u8>,
    /// The remembered instances that each stands for, and how many it stands for in all.
    pub groups: Groups,
    pub counts: Vec<f32>,
    /// Their mean losses.
    pub losses: Matrix<f32>,
}

impl Landmarks {
    /// Attributes count in the distance as far as they are important.
    pub fn fit(codes: &Matrix<u8>, losses: &Matrix<f32>, importances: &[f64]) -> Self {
        let stretch = stretch(codes, importances);
        let width = codes.width().next_multiple_of(STRIP);
        let all = codes.rows().flat_map(|codes| place(&stretch, codes)).collect();
        let all = Matrix::new(codes.height(), width, all);

        let remembered = remembered(all.height());
        let mut distinct = remembered.clone();
        distinct.sort_by_key(|&row| all.row(row));
        distinct.dedup_by_key(|row| all.row(*row));
        let chosen: Vec<_> =
            spaced(distinct.len(), MOST_LANDMARKS).iter().map(|&i| distinct[i]).collect();
        let points = all.take(&chosen);

        let nearest = |row| {
            let known = chosen.binary_search_by_key(&all.row(row), |&mark| all.row(mark));
            known.unwrap_or_else(|_| least(&distances(&points, all.row(row)))) as u32
        };
        let rows = (0..all.height()).into_par_iter().with_min_len(64);
        let nearest: Vec<u32> = rows.map(nearest).collect();
        let mut counts = vec![0.0; chosen.len()];
        nearest.iter().for_each(|&mark| counts[mark as usize] += 1.0);
        let mut means = losses.take(&chosen).map(|_| 0.0);
        for (row, &mark) in nearest.iter().enumerate() {
            losses.add_row(row, 1.0 / counts[mark as usize], means.row_mut(mark as usize));
        }
        let groups = Groups::new(&at_rows(&nearest, &remembered), chosen.len(), 0.5);
        Self { stretch, points, groups, counts, losses: means }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// The distance from an instance to each landmark.
    pub fn distances(&self, codes: &[u8]) -> Vec<f32> {
        distances(&self.points, &place(&self.stretch, codes))
    }

    /// The distance from each landmark to itself and those before it.
    pub fn triangle(&self) -> Vec<Vec<f32>> {
        let row = |mark| {
            let earlier = self.points.rows().take(mark + 1);
            earlier.map(|other| distance(self.points.row(mark), other)).collect()
        };
        (0..self.len()).into_par_iter().with_min_len(32).map(row).collect()
    }

    pub fn is_sound(&self, n_instances: usize, n_attributes: usize, n_algorithms: usize) -> bool {
        self.len() > 0
            && self.groups.is_sound(self.len(), n_instances)
            && self.counts.iter().all(|&count| count >= 1.0)
            && self.stretch.len() == n_attributes
            && self.points.is(self.len(), n_attributes.next_multiple_of(STRIP))
            && self.losses.is(self.len(), n_algorithms)
    }
}

fn stretch(codes: &Matrix<u8>, importances: &[f64]) -> Vec<f32> {
    let weight = |column| {
        let (sum, squares) = moments(codes.column(column).map(f64::from));
        let count = codes.height() as f64;
        let deviation = (squares / count - (sum / count).powi(2)).max(0.0).sqrt();
        // The floor keeps a nearly constant attribute from deciding all distances.
        importances[column] / (deviation + 10.0)
    };
    let weights: Vec<f64> = (0..codes.width()).map(weight).collect();
    let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    weights.iter().map(|weight| (weight / largest) as f32).collect()
}

fn place(stretch: &[f32], codes: &[u8]) -> Vec<u8> {
    let mut point = vec![0; codes.len().next_multiple_of(STRIP)];
    for ((place, &code), stretch) in point.iter_mut().zip(codes).zip(stretch) {
        *place = (f32::from(code) * stretch + 0.5) as u8;
    }
    point
}

fn distances(points: &Matrix<u8>, point: &[u8]) -> Vec<f32> {
    points.values().chunks_exact(point.len()).map(|other| distance(point, other)).collect()
}

#[inline]
fn distance(left: &[u8], right: &[u8]) -> f32 {
    let strips = left.as_chunks::<STRIP>().0.iter().zip(right.as_chunks::<STRIP>().0);
    let of_strip = |(left, right): (&[u8; STRIP], &[u8; STRIP])| {
        left.iter().zip(right).map(|(&a, &b)| (i32::from(a) - i32::from(b)).abs()).sum::<i32>()
    };
    strips.map(of_strip).sum::<i32>() as f32
}
