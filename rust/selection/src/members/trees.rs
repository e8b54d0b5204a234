//! The tree learner, as the members use it.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};
use votary_boost::{Binned, Binning, Cuts, Forest, Model, Sample, Table};

use crate::matrix::Matrix;
use crate::{Result, knob};

/// Trees grow to about this many leaves at most, however many instances there are.
const MOST_LEAVES: usize = 4096;

/// The training instances' codes, binned once for all trees.
pub(crate) struct Ground {
    codes: Matrix<f32>,
    binned: Binned,
}

impl Ground {
    pub fn new(codes: &Matrix<u8>) -> Result<Self> {
        let codes = codes.map(f32::from);
        let table = Table::by_rows(codes.values(), codes.width());
        let binned = Binned::new(table, &Binning::default(), None)?;
        Ok(Self { codes, binned })
    }

    pub fn table(&self) -> Table<'_, f32> {
        Table::by_rows(self.codes.values(), self.codes.width())
    }

    /// Extremely randomised trees that only group instances.
    pub fn forest(&self, targets: &Matrix<f32>, n_trees: usize, seed: u64) -> Result<Trees> {
        let forest = Forest {
            n_trees,
            cuts: Cuts::RandomValue,
            column_share: self.column_share(knob("TRY", 16.0)),
            min_leaf_rows: (self.codes.height() / MOST_LEAVES).max(knob("LEAF", 2.0) as usize),
            keep_values: false,
            seed,
            ..Forest::default()
        };
        let targets = targets.map(f64::from);
        Ok(Trees(forest.fit(self.sample(&targets))?))
    }

    /// Boosted trees whose leaves hold a value for every algorithm.
    pub fn boost(&self, targets: &Matrix<f32>, seed: u64) -> Result<Trees> {
        let forest = Forest { n_trees: 30, min_leaf_rows: 5, seed, ..Forest::default() };
        Ok(Trees(forest.fit(self.sample(&targets.map(f64::from)))?))
    }

    /// The learner judges sixteen columns for the price of one.
    fn column_share(&self, most: f32) -> f64 {
        let width = self.codes.width() as f64;
        (f64::from(most) / width).min(knob("SHARE", 0.5).into()).max(3.0 / width).min(1.0)
    }

    fn sample<'a>(&'a self, targets: &'a Matrix<f64>) -> Sample<'a> {
        Sample { data: &self.binned, targets: targets.values(), weights: None }
    }
}

/// Fitted trees, stored in the learner's own format.
#[derive(Clone, Debug)]
pub(crate) struct Trees(pub Model);

impl BorshSerialize for Trees {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        self.0.to_bytes().serialize(writer)
    }
}

impl BorshDeserialize for Trees {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        Model::from_bytes(&Vec::deserialize_reader(reader)?).map(Self).map_err(io::Error::other)
    }
}
