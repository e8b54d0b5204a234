//! The rows of the node being split, laid out for the search of a cut.

/// Targets are padded to whole blocks, which the compiler turns into vectors.
pub(super) const BLOCK: usize = 8;
pub(super) type Block = [f32; BLOCK];

/// A side with less than this share of the node's weight is lost in rounding.
const LEAST_WEIGHT_SHARE: f32 = 1e-5;

/// A cut in one column, and by how much it lowers the squared error.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub column: usize,
    pub cut: u8,
    /// `None` if the node has no missing value to learn the side from.
    pub missing_left: Option<bool>,
    pub gain: f32,
}

#[derive(Default)]
pub(super) struct Node {
    pub n_outputs: usize,
    pub min_leaf_rows: f32,
    /// For each row, its weight times its targets less the node's mean.
    pub deviations: Vec<Block>,
    /// Scaled to a mean size of one.
    pub weights: Vec<f32>,
    /// What the weights were divided by.
    pub weight_unit: f32,
    total_weight: f32,
    least_weight: f32,
    mean: Vec<Block>,
}

impl Node {
    pub fn new(n_outputs: usize, min_leaf_rows: usize) -> Self {
        Self { n_outputs, min_leaf_rows: min_leaf_rows as f32, ..Self::default() }
    }

    #[inline(always)]
    pub fn n_blocks(&self) -> usize {
        self.n_outputs.div_ceil(BLOCK)
    }

    /// Takes in `rows`, and tells whether their targets differ at all.
    #[inline(always)]
    pub fn load(&mut self, rows: &[u32], targets: &[f32], weights: &[f32]) -> bool {
        let (width, n_blocks) = (self.n_outputs, self.n_blocks());
        self.load_weights(rows, weights);
        self.deviations.resize(rows.len() * n_blocks, [0.0; BLOCK]);
        self.mean.clear();
        self.mean.resize(n_blocks, [0.0; BLOCK]);
        let mut differs = false;
        for (index, mean) in self.mean.iter_mut().enumerate() {
            let block_of = |row: u32| {
                padded(&targets[row as usize * width + index * BLOCK..], width - index * BLOCK)
            };
            // Measuring from one of the rows makes equal targets exactly zero.
            let origin = block_of(rows[0]);
            let (mut sum, mut size) = ([0.0; BLOCK], [0.0; BLOCK]);
            let blocks = self.deviations.chunks_exact_mut(n_blocks);
            for ((&row, weight), blocks) in rows.iter().zip(&self.weights).zip(blocks) {
                let mut block = block_of(row);
                for lane in 0..BLOCK {
                    block[lane] = weight * (block[lane] - origin[lane]);
                    sum[lane] += block[lane];
                    size[lane] += block[lane].abs();
                }
                blocks[index] = block;
            }
            differs |= size != [0.0; BLOCK];
            *mean = sum.map(|sum| sum / self.total_weight);
        }
        for (blocks, weight) in self.deviations.chunks_exact_mut(n_blocks).zip(&self.weights) {
            for (block, &mean) in blocks.iter_mut().zip(&self.mean) {
                *block = std::array::from_fn(|lane| block[lane] - weight * mean[lane]);
            }
        }
        differs
    }

    #[inline(always)]
    fn load_weights(&mut self, rows: &[u32], weights: &[f32]) {
        self.weights.clear();
        self.weights.extend(rows.iter().map(|&row| weights[row as usize]));
        let (mut net, mut gross) = (0.0, 0.0);
        for &weight in &self.weights {
            net += f64::from(weight);
            gross += f64::from(weight.abs());
        }
        let unit = (gross / rows.len() as f64) as f32;
        self.weights.iter_mut().for_each(|weight| *weight /= unit);
        (self.weight_unit, self.total_weight) = (unit, net as f32 / unit);
        // Weights of both signs can cancel to a side whose mean is mostly noise.
        let floor = if net < gross { 0.5 * self.min_leaf_rows } else { 0.0 };
        self.least_weight = (LEAST_WEIGHT_SHARE * self.total_weight).max(floor);
    }

    /// The gain of a side with these rows, weight and squared summed deviation; 0 if barred.
    #[inline(always)]
    pub fn gain(&self, n_rows: f32, weight: f32, squared_sum: f32) -> f32 {
        let (other_rows, other) = (self.weights.len() as f32 - n_rows, self.total_weight - weight);
        let is_allowed = (n_rows >= self.min_leaf_rows)
            & (other_rows >= self.min_leaf_rows)
            & (weight > self.least_weight)
            & (other > self.least_weight);
        let gain = squared_sum * self.total_weight / (weight * other);
        if is_allowed { gain } else { 0.0 }
    }
}

/// The first `count` of `values`, or a block's worth, followed by zeros.
#[inline(always)]
fn padded(values: &[f32], count: usize) -> Block {
    let whole: Block = match values.first_chunk() {
        Some(&whole) => whole,
        None => std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)),
    };
    let count = count.min(BLOCK) as u32;
    std::array::from_fn(|lane| if (lane as u32) < count { whole[lane] } else { 0.0 })
}
