//! Histogram gradient boosting and randomised forests.

mod binning;
mod error;
mod forest;
mod model;
mod progress;
mod random;
mod sample;
mod simd;
mod table;
mod tree;

pub use binning::{Binned, Binning};
pub use error::{Error, Result};
pub use forest::{Cuts, Forest};
pub use model::Model;
pub use progress::Progress;
pub use sample::Sample;
pub use table::{Table, Value};
