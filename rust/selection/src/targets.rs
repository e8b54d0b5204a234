//! What the members learn: scores, reshaped so that a few timeouts do not drown all else.

use crate::matrix::{Matrix, dot, moments};

/// Differences far below this share of the cutoff hardly count.
const INSTANT: f64 = 5e-3;

/// The loss is a mix of the score and its logarithm. The score is what counts in the end, but
/// it is too noisy to learn from while it hangs on a few instances: with `FEW_DECISIVE` of them
/// it has half of its greatest share.
const MOST_LINEAR: f32 = 0.85;
const FEW_DECISIVE: f32 = 15.0;

/// An instance's losses are divided by this power of their range.
const DAMPING: f32 = 0.15;

/// What the scores are. Less is better in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// PAR10, in cutoffs.
    Time,
    /// Any other number.
    Quality,
}

/// One row per instance and one column per algorithm.
pub(crate) struct Targets {
    /// How much worse than the instance's average each algorithm is; what the vote minimises.
    pub losses: Matrix<f32>,
    /// The logarithm of the score, which also tells hard instances from easy ones.
    pub levels: Matrix<f32>,
}

impl Targets {
    pub fn new(codes: &Matrix<u8>, scores: &Matrix<f64>, measure: Measure) -> Self {
        let scores = pool_equal_rows(codes, scores);
        let levels = levels(&scores, measure);
        let (linear, logarithmic) = (contrasts(&scores), contrasts(&levels));
        let decisive = decisive_instances(&linear);
        let share = MOST_LINEAR * decisive / (decisive + FEW_DECISIVE);
        let mut losses = linear.map(|x| share * x);
        for row in 0..losses.height() {
            let losses = losses.row_mut(row);
            logarithmic.add_row(row, 1.0 - share, losses);
            // Damping the largest stakes does for a regression what the paper's log weights do.
            let damping = (stake(losses) + 1e-3).powf(-DAMPING);
            losses.iter_mut().for_each(|loss| *loss *= damping);
        }
        Self { losses, levels: levels.map(|level| level as f32) }
    }
}

/// How much the choice matters on an instance.
pub(crate) fn stake(losses: &[f32]) -> f32 {
    let (low, high) = losses.iter().fold((0f32, 0f32), |(a, b), &x| (a.min(x), b.max(x)));
    high - low
}

/// The Borda count of each algorithm on each instance, from -1/2 for the best to 1/2.
pub(crate) fn ranks(losses: &Matrix<f32>) -> Matrix<f32> {
    let step = 0.5 / (losses.width() - 1).max(1) as f32;
    let mut ranks = losses.clone();
    for (row, losses) in losses.rows().enumerate() {
        for rank in ranks.row_mut(row) {
            let balance =
                losses.iter().map(|other| i32::from(*rank > *other) - i32::from(*rank < *other));
            *rank = step * balance.sum::<i32>() as f32;
        }
    }
    ranks
}

/// The scores on a log scale, on which easy instances have as much to teach as hard ones.
pub(crate) fn levels(scores: &Matrix<f64>, measure: Measure) -> Matrix<f64> {
    match measure {
        Measure::Time => scores.map(|time| (time + INSTANT).ln()),
        Measure::Quality => log_regrets(scores),
    }
}

/// How many instances the stakes are really spread over, by Kish's formula.
fn decisive_instances(contrasts: &Matrix<f32>) -> f32 {
    let (sum, squares) = moments(contrasts.rows().map(|row| f64::from(dot(row, row))));
    (sum * sum / squares.max(f64::MIN_POSITIVE)) as f32
}

/// Gives instances that cannot be told apart their mean scores.
///
/// The reshaping keeps the order within a row, so such instances get the algorithm of least
/// expected cost, and not the one that usually wins.
fn pool_equal_rows(codes: &Matrix<u8>, scores: &Matrix<f64>) -> Matrix<f64> {
    let mut order: Vec<usize> = (0..codes.height()).collect();
    order.sort_by_key(|&row| codes.row(row));
    let mut pooled = scores.clone();
    for equal in order.chunk_by(|&a, &b| codes.row(a) == codes.row(b)) {
        for column in 0..scores.width() {
            let shares = equal.iter().map(|&row| scores.row(row)[column] / equal.len() as f64);
            let mean = shares.sum();
            equal.iter().for_each(|&row| pooled.row_mut(row)[column] = mean);
        }
    }
    pooled
}

/// The logarithm of each distance from the instance's best, softened by the median distance.
fn log_regrets(scores: &Matrix<f64>) -> Matrix<f64> {
    let mut regrets = scores.clone();
    for row in 0..scores.height() {
        let best = scores.row(row).iter().copied().fold(f64::INFINITY, f64::min);
        regrets.row_mut(row).iter_mut().for_each(|score| *score = *score / 2.0 - best / 2.0);
    }
    let mut positive: Vec<f64> = regrets.values().iter().copied().filter(|&x| x > 0.0).collect();
    if positive.is_empty() {
        return regrets;
    }
    let middle = positive.len() / 2;
    let median = *positive.select_nth_unstable_by(middle, f64::total_cmp).1;
    regrets.map(|regret| (regret / median).min(1e30).ln_1p())
}

/// Each row less its mean, scaled so that the whole table has a mean square of one.
pub(crate) fn contrasts(table: &Matrix<f64>) -> Matrix<f32> {
    let largest = table.values().iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
    let mut centred = table.map(|value| value / largest);
    for row in 0..table.height() {
        let row = centred.row_mut(row);
        // Measuring from one of the values makes a row of equal values exactly zero.
        let origin = row[0];
        let mean = row.iter().map(|value| value - origin).sum::<f64>() / row.len() as f64;
        row.iter_mut().for_each(|value| *value = (*value - origin) - mean);
    }
    let squares = centred.values().iter().map(|value| value * value).sum::<f64>();
    let spread = (squares / centred.values().len() as f64).sqrt().max(f64::MIN_POSITIVE);
    centred.map(|value| (value / spread) as f32)
}
