//! What can go wrong in reading, and where.

use std::path::PathBuf;

use votary_model::LimitError;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The system could not open or read it.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// Its content is not a valid instance.
    #[error("{}{}{error}", path.display(), if error.line.is_some() { ", " } else { ": " })]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The fault in it.
        error: ParseError,
    },
}

/// A fault in the content of a file.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", line.map_or(String::new(), |line| format!("line {line}: ")))]
pub struct ParseError {
    /// The line, counted from one, unless the whole file is at fault.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl ParseError {
    pub(crate) fn in_whole_file(message: impl ToString) -> Self {
        Self { line: None, message: message.to_string() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// A fault on its way up to a caller that knows its place. Boxed, to keep results small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(String, Option<usize>)>);

impl Fault {
    #[cold]
    pub fn new(message: impl ToString) -> Self {
        Self(Box::new((message.to_string(), None)))
    }

    /// Places it at a byte offset, unless it has a place already.
    pub fn at(mut self, offset: usize) -> Self {
        self.0.1.get_or_insert(offset);
        self
    }

    pub fn into_message(self) -> String {
        self.0.0
    }

    pub fn in_text(self, text: &str) -> ParseError {
        let (message, offset) = *self.0;
        let last = text.trim_end().len();
        let line = |offset: usize| {
            1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(last)]).count()
        };
        ParseError { line: offset.map(line), message }
    }
}

impl From<LimitError> for Fault {
    fn from(limit: LimitError) -> Self {
        Self::new(limit)
    }
}

/// A [`Fault`] with a formatted message.
macro_rules! fault {
    ($($message:tt)*) => { $crate::error::Fault::new(format_args!($($message)*)) };
}
pub(crate) use fault;

/// Refuses lists that should be equally long and are not.
pub(crate) fn same_length(expected: usize, found: usize, what: &str) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(fault!("expected {expected} {what}, found {found}"))
    }
}
