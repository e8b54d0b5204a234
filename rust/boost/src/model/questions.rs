//! The distinct splits of a model, each of which is put to a block of rows just once.

use bytemuck::{must_cast_ref, must_cast_slice_mut};

use super::batch::{Bytes, ROWS};
use super::bits::{Bits, Word, transpose, with_widest};
use super::sets::mark_members;
use crate::tree::{BinSet, Rule, Split};

/// The numeric questions come first, in order, and then the sets of categories.
#[derive(Clone, Debug)]
pub(super) struct Questions {
    columns: Vec<Column>,
    sets: Vec<(usize, BinSet)>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// The number of its first question.
    first: usize,
    /// The least bin that goes right, in rising order: where missing values go right, and left.
    thresholds: [Vec<u8>; 2],
}

impl Questions {
    /// Takes in the numeric ones among these splits.
    pub fn new<'a>(splits: impl Iterator<Item = &'a Split>, n_columns: usize) -> Self {
        let mut columns = vec![Column::default(); n_columns];
        for Split { column, rule, .. } in splits {
            if let &Rule::Above { cut, missing_left } = rule {
                let known = &mut columns[*column as usize].thresholds[usize::from(missing_left)];
                if let Err(place) = known.binary_search(&(cut + 1)) {
                    known.insert(place, cut + 1);
                }
            }
        }
        let mut count = 0;
        for column in &mut columns {
            column.first = count;
            count += column.len();
        }
        Self { columns, sets: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.columns.last().map_or(0, |last| last.first + last.len()) + self.sets.len()
    }

    /// The number of the split's question. A set of categories is taken in as a new one.
    pub fn number(&mut self, Split { column, rule, .. }: &Split) -> usize {
        match rule {
            &Rule::Above { cut, missing_left } => {
                let Column { first, thresholds: [right, left] } = &self.columns[*column as usize];
                let (skipped, own) = if missing_left { (right.len(), left) } else { (0, right) };
                first + skipped + own.partition_point(|&threshold| threshold <= cut)
            }
            Rule::Among(set) => {
                self.sets.push((*column as usize, **set));
                self.len() - 1
            }
        }
    }

    /// Writes, for each question, the rows that go right.
    pub fn answer(&self, bins: &[Bytes], answers: &mut [Bits]) {
        with_widest!(self.answer_in(bins, must_cast_slice_mut(answers)));
    }

    #[inline(always)]
    fn answer_in<W: Word, const N: usize>(&self, bins: &[Bytes], answers: &mut [Bits<W, N>]) {
        let mut digits = [[Bits::NONE; 17]; 2];
        for (column, bins) in self.columns.iter().zip(bins).filter(|pair| pair.0.len() > 0) {
            column.answer(bins, &mut digits, &mut answers[column.first..]);
        }
        let (mut marks, mut planes) = (Bytes([0; ROWS]), [Bits::NONE; 8]);
        for ((column, set), answer) in self.sets.iter().rev().zip(answers.iter_mut().rev()) {
            mark_members(set, &bins[*column], &mut marks);
            transpose(must_cast_ref(&marks), &mut planes);
            *answer = planes[0];
        }
    }
}

impl Column {
    fn len(&self) -> usize {
        self.thresholds[0].len() + self.thresholds[1].len()
    }

    /// Compares the bins as two digits of four bits each.
    #[inline(always)]
    fn answer<W: Word, const N: usize>(
        &self,
        bins: &Bytes,
        [low, high]: &mut [[Bits<W, N>; 17]; 2],
        mut answers: &mut [Bits<W, N>],
    ) {
        let mut planes = [Bits::NONE; 8];
        transpose(must_cast_ref(bins), &mut planes);
        at_least(&planes[..4], low);
        at_least(&planes[4..], high);
        for thresholds in &self.thresholds {
            for (answer, &threshold) in answers.iter_mut().zip(thresholds) {
                let (first, second) = (usize::from(threshold >> 4), usize::from(threshold & 15));
                *answer = high[first + 1] | (high[first] & low[second]);
            }
            answers = &mut answers[thresholds.len()..];
            let missing = high[15] & low[15];
            for rows in &mut high[..16] {
                *rows = *rows ^ missing;
            }
        }
    }
}

/// For each number below 16, writes the rows whose four bits make at least that.
#[inline(always)]
fn at_least<W: Word, const N: usize>(planes: &[Bits<W, N>], rows: &mut [Bits<W, N>; 17]) {
    rows[0] = Bits::ALL;
    for (bit, &plane) in planes.iter().enumerate() {
        for number in 0..1 << bit {
            (rows[number], rows[number + (1 << bit)]) =
                (rows[number] | plane, rows[number] & plane);
        }
    }
}
