//! Binning many rows at once.

use super::Bins;
use crate::{Table, Value};

pub(crate) struct Encoder {
    bins: Vec<Bins>,
}

impl Encoder {
    pub fn new(bins: &[Bins]) -> Self {
        Self { bins: bins.to_vec() }
    }

    pub fn encode<T: Value>(&self, table: Table<T>, first_row: usize, columns: &mut [&mut [u8]]) {
        for (column, out) in columns.iter_mut().enumerate() {
            for (row, bin) in out.iter_mut().enumerate() {
                *bin = self.bins[column].bin(table.get(first_row + row, column));
            }
        }
    }
}
