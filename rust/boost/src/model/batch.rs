//! Predicting a block of rows at a time.
//!
//! The rows are binned, every distinct split is put to them, and each tree turns the answers into
//! a byte for each row, the code of its leaf. None of it branches on a row.

use super::bits::Bits;
use super::questions::Questions;
use super::sliced::{Borders, Sliced};
use super::{Leaves, Model, Parts};
use crate::binning::Encoder;
use crate::simd::vectorised;
use crate::tree::Tree;
use crate::{Table, Value};

/// The rows in a block.
pub(super) const ROWS: usize = Model::SERIAL_ROWS;

/// The most leaves that a byte can number.
pub(super) const MOST_LEAVES: usize = 256;

/// The trees whose values are added in one pass over the sums.
const ABREAST: usize = 8;

/// One byte for each row of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Bytes(pub [u8; ROWS]);

// SAFETY: it is an array of integers, whose size is a multiple of its alignment.
unsafe impl bytemuck::Zeroable for Bytes {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Bytes {}

/// One output's sum for each row of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Sums(pub [f64; ROWS]);

/// A tree's leaf values by code, in the fastest form for this CPU.
#[derive(Clone, Debug)]
enum Values {
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Planes),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Planes),
    Plain(Vec<f32>),
}

impl Values {
    /// All trees take one form, which the one with `most_codes` decides, so none overtakes another.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn new(tree: &Tree, sliced: &Sliced, most_codes: usize) -> Self {
        let values = Vec::from_iter(sliced.leaves.iter().map(|&it| tree.values[usize::from(it)]));
        #[cfg(target_arch = "x86_64")]
        if let Some(planes) = super::avx512::Planes::new(&values) {
            return Self::Avx512(planes);
        } else if let Some(planes) = super::avx2::Planes::new(&values, most_codes) {
            return Self::Avx2(planes);
        }
        Self::Plain(values)
    }
}

/// What only batches need, prepared for the first of them.
#[derive(Clone, Debug)]
pub(super) struct Batcher {
    encoder: Encoder,
    questions: Questions,
    /// By tree; `None` for one with too many leaves, which is walked.
    sliced: Vec<Option<Sliced>>,
    /// The same, if each leaf has one value.
    values: Vec<Option<Values>>,
}

impl Batcher {
    pub fn new(Parts { trees, bins, leaves, .. }: &Parts) -> Self {
        let is_small = |tree: &&Tree| tree.n_leaves() <= MOST_LEAVES;
        let splits = trees.iter().filter(is_small).flat_map(|tree| &tree.splits);
        let mut questions = Questions::new(splits, bins.len());
        let slice = |tree| is_small(&tree).then(|| Sliced::new(tree, &mut questions));
        let sliced = Vec::from_iter(trees.iter().map(slice));
        let most = sliced.iter().flatten().map(|it| it.leaves.len()).max().unwrap_or(0);
        let values = trees.iter().zip(&sliced).filter(|_| *leaves == Leaves::Scalar);
        let values = values.map(|(tree, it)| Some(Values::new(tree, it.as_ref()?, most))).collect();
        Self { encoder: Encoder::new(bins), questions, sliced, values }
    }
}

/// A thread's room for one block.
pub(super) struct Block<'a> {
    model: &'a Model,
    batcher: &'a Batcher,
    columns: Vec<Bytes>,
    answers: Vec<Bits>,
    borders: Box<Borders>,
    pending: Box<Pending>,
}

impl<'a> Block<'a> {
    pub fn new(model: &'a Model, batcher: &'a Batcher) -> Self {
        let (codes, values) = ([Bytes([0; ROWS]); ABREAST], [[0.0; MOST_LEAVES]; ABREAST]);
        Self {
            model,
            batcher,
            columns: vec![Bytes([0; ROWS]); model.n_columns()],
            answers: vec![Bits::NONE; batcher.questions.len()],
            borders: Borders::new(),
            pending: Box::new(Pending { codes, values, count: 0 }),
        }
    }

    /// Writes the summed leaf values of up to a block of rows, from `first_row` on.
    pub fn sum_leaves<T: Value>(&mut self, table: Table<T>, first_row: usize, outputs: &mut [f64]) {
        let width = self.model.n_outputs();
        let n_rows = outputs.len() / width;
        let mut bins = Vec::from_iter(self.columns.iter_mut().map(|bins| &mut bins.0[..n_rows]));
        self.batcher.encoder.encode(table, first_row, &mut bins);
        self.batcher.questions.answer(&self.columns, &mut self.answers);
        match self.model.parts.leaves {
            Leaves::Empty => outputs.fill(0.0),
            Leaves::Scalar => (0..width).for_each(|output| {
                let rows = outputs.chunks_exact_mut(width).zip(self.sum_scalars(output, n_rows).0);
                rows.for_each(|(outputs, sum)| outputs[output] = sum);
            }),
            Leaves::Vector => {
                outputs.fill(0.0);
                for (index, tree) in self.model.parts.trees.iter().enumerate() {
                    self.visit_leaves(index, n_rows, |row, leaf| {
                        let values = &tree.values[leaf * width..][..width];
                        let pairs = outputs[row * width..].iter_mut().zip(values);
                        pairs.for_each(|(sum, &value)| *sum += f64::from(value));
                    });
                }
            }
        }
    }

    fn sum_scalars(&mut self, output: usize, n_rows: usize) -> Sums {
        let (mut sums, trees) = (Sums([0.0; ROWS]), self.model.parts.trees.iter().enumerate());
        for (index, tree) in trees.skip(output).step_by(self.model.n_outputs()) {
            let Batcher { sliced, values, .. } = self.batcher;
            let (Some(sliced), Some(values)) = (&sliced[index], &values[index]) else {
                self.pending.add_to(&mut sums.0[..n_rows]);
                let add = |row: usize, leaf: usize| sums.0[row] += f64::from(tree.values[leaf]);
                self.visit_leaves(index, n_rows, add);
                continue;
            };
            let Pending { codes, values: wide, count } = &mut *self.pending;
            sliced.find_leaves(&self.answers, &mut self.borders, &mut codes[*count]);
            match values {
                #[cfg(target_arch = "x86_64")]
                Values::Avx512(planes) => planes.add_to(&codes[*count], &mut sums),
                #[cfg(target_arch = "x86_64")]
                Values::Avx2(planes) => planes.add_to(&codes[*count], &mut sums),
                Values::Plain(values) => {
                    let pairs = wide[*count].iter_mut().zip(values);
                    vectorised!(for (wide, &value) in pairs {
                        *wide = value.into();
                    });
                    *count += 1;
                    if *count == ABREAST {
                        self.pending.add_to(&mut sums.0[..n_rows]);
                    }
                }
            }
        }
        self.pending.add_to(&mut sums.0[..n_rows]);
        sums
    }

    #[inline(always)]
    fn visit_leaves(&mut self, tree: usize, n_rows: usize, mut visit: impl FnMut(usize, usize)) {
        let Some(sliced) = &self.batcher.sliced[tree] else {
            let bin = |row: usize, column: usize| self.columns[column].0[row];
            return self.model.walker.walk(n_rows, |_| tree, bin, visit);
        };
        let mut codes = Bytes([0; ROWS]);
        sliced.find_leaves(&self.answers, &mut self.borders, &mut codes);
        for (row, &code) in codes.0[..n_rows].iter().enumerate() {
            visit(row, sliced.leaves[usize::from(code)].into());
        }
    }
}

/// Trees whose leaves are found, and whose values are still to be added.
struct Pending {
    codes: [Bytes; ABREAST],
    values: [[f64; MOST_LEAVES]; ABREAST],
    count: usize,
}

impl Pending {
    /// Adds tree after tree, as a single row's prediction does, so that the bits are the same.
    fn add_to(&mut self, sums: &mut [f64]) {
        let count = std::mem::take(&mut self.count);
        if count == 0 {
            return;
        }
        self.values[count..].fill([0.0; MOST_LEAVES]);
        for (row, sum) in (0..ROWS).zip(sums) {
            let trees = self.values.iter().zip(&self.codes);
            *sum = trees.fold(*sum, |sum, (values, it)| sum + values[usize::from(it.0[row])]);
        }
    }
}
