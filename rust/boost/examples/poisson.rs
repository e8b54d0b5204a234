//! A loss of one's own: Poisson regression, whose score is the log of the expected count.

use votary_boost::loss::{Rows, State};
use votary_boost::{Binned, Binning, Boosting, Loss, Result, Sample, Table};

struct Poisson;

impl Loss for Poisson {
    fn baseline(&self, state: State) -> Result<Vec<f64>> {
        Ok(state.per_target(|counts| counts.mean().ln()))
    }

    fn derivatives(&self, rows: Rows, gradients: &mut [f64], hessians: &mut [f64]) {
        for (row, (count, score)) in rows.targets.iter().zip(rows.scores).enumerate() {
            (gradients[row], hessians[row]) = (score.exp() - count, score.exp());
        }
    }

    fn has_curvature(&self) -> bool {
        true
    }

    fn mean(&self, state: State) -> Result<f64> {
        Ok(state.mean_of(|_, count, score| score.exp() - count * score))
    }
}

fn main() -> Result<()> {
    // A hundred days of hourly calls: about 3 an hour at night, and 21 by day.
    let hours: Vec<f64> = (0..2400).map(|row| f64::from(row % 24)).collect();
    let usual = |row: u32| if (8..18).contains(&(row % 24)) { 19 } else { 1 };
    let calls: Vec<f64> = (0..2400).map(|row| f64::from(usual(row) + row % 5)).collect();

    let data = Binned::new(Table::by_rows(&hours, 1), &Binning::default(), None)?;
    let sample = Sample { data: &data, targets: &calls, weights: None };
    let model = Boosting::default().fit(sample, &mut Poisson)?;
    for (hour, score) in [3, 12].iter().zip(model.predict(Table::by_rows(&[3.0, 12.0], 1))) {
        println!("{hour:2}:00  {:4.1} calls", score.exp());
    }
    Ok(())
}
