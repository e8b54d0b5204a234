//! What can go wrong.

/// Why a selector could not be fitted, asked or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments, or the parts of a stored selector, do not fit together.
    #[error("{0}")]
    Invalid(&'static str),
    /// The bytes are not a stored selector.
    #[error("the selector's bytes cannot be read: {0}")]
    Unreadable(#[from] std::io::Error),
    /// The tree learner refused.
    #[error(transparent)]
    Trees(#[from] votary_boost::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(otherwise)) }
}
