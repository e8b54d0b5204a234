//! What can go wrong in fitting or loading a model.

/// The result of a fallible call of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model could not be fitted or loaded. Rows are counted from zero.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is outside its range, or the inputs do not fit together.
    #[error("{0}")]
    Invalid(String),
    /// A target, weight or derivative is NaN or infinite.
    #[error("the {what} of row {row} is NaN or infinity; it must be a finite number")]
    NotFinite {
        /// Which of the row's numbers is at fault.
        what: &'static str,
        /// The first such row.
        row: usize,
    },
    /// The bytes are not a model that this release can read.
    #[error("the stored trees are unreadable: {0}")]
    Unreadable(&'static str),
    /// A [`Loss`](crate::Loss) gave up with an error of its own.
    #[error(transparent)]
    Loss(Box<dyn std::error::Error + Send + Sync>),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("the fit was cancelled")]
    Cancelled,
}

pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(message.to_owned())) }
}

pub(crate) fn require_finite(values: &[f64], what: &'static str, per_row: usize) -> Result<()> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(Error::NotFinite { what, row: index / per_row }),
        None => Ok(()),
    }
}
