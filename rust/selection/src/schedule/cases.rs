//! The run times that a new instance may turn out to have, with their chances.

use super::Slice;
use crate::knob;
use crate::matrix::{LANES, Matrix};

/// Cases in vector-sized blocks; those that pad the last block have no weight.
pub(super) struct Cases {
    pub weights: Vec<[f32; LANES]>,
    /// For each algorithm, one over its run time; zero where it does not solve the case.
    pub speeds: Vec<Vec<[f32; LANES]>>,
}

impl Cases {
    /// Takes the training instances that are alike, or all alike if nothing was measured.
    ///
    /// Each also appears as a harder relative, on which every algorithm is slower by one factor.
    /// That lets easy instances, which are most of any study, teach about hard ones.
    pub fn gather(runtimes: &Matrix<f32>, presolve: &[Slice], likeness: Option<Vec<f32>>) -> Self {
        let prior = if likeness.is_some() { knob("PRIOR", 0.1) } else { 1.0 };
        let most = if likeness.is_some() { knob("CASES", 256.0) as usize } else { 4096 };
        let harder = knob("HARD", 0.3);
        let relatives = [(1.0, 1.0 - harder), (knob("FACTOR", 10.0), harder)];
        let mut all = Vec::new();
        for (factor, chance) in relatives {
            for (row, times) in runtimes.rows().enumerate() {
                let escapes = |x: &Slice| times[x.algorithm as usize] * factor > x.time as f32;
                if presolve.iter().all(escapes) {
                    let like = likeness.as_ref().map_or(0.0, |likeness| likeness[row]);
                    let weight = (1.0 - prior) * like + prior / runtimes.height() as f32;
                    all.push(Case { row, factor, weight: chance * weight });
                }
            }
        }
        if all.is_empty() && !presolve.is_empty() {
            return Self::gather(runtimes, &[], likeness);
        }
        let kept = thin(all, most);
        let blocks = |value: &dyn Fn(&Case) -> f32| {
            let block = |cases: &[Case]| std::array::from_fn(|at| cases.get(at).map_or(0.0, value));
            kept.chunks(LANES).map(block).collect()
        };
        let speeds = |algorithm: usize| {
            blocks(&|case: &Case| 1.0 / (runtimes.row(case.row)[algorithm] * case.factor).max(1e-7))
        };
        Self {
            weights: blocks(&|case| case.weight),
            speeds: (0..runtimes.width()).map(speeds).collect(),
        }
    }
}

struct Case {
    row: usize,
    factor: f32,
    weight: f32,
}

/// Keeps at most `most` cases, with weights that add up to one: the heavy ones as they are, and
/// an even sample that stands for the light ones.
fn thin(mut cases: Vec<Case>, most: usize) -> Vec<Case> {
    let total = cases.iter().map(|case| f64::from(case.weight)).sum::<f64>() as f32;
    let step = if cases.len() > most { 1.0 / most as f32 } else { 0.0 };
    let mut owed = step / 2.0;
    cases.retain_mut(|case| {
        case.weight /= total;
        if case.weight >= step {
            return true;
        }
        owed += std::mem::replace(&mut case.weight, step);
        let is_due = owed >= step;
        owed -= if is_due { step } else { 0.0 };
        is_due
    });
    cases
}
