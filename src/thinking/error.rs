//! What can go wrong, worded for whoever can mend it.

use std::path::PathBuf;

/// Why an operation stored nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be met as it stands. The text says what to send instead.
    #[error("{0}")]
    Refused(String),
    /// An id names nothing.
    #[error("{0} does not exist")]
    Missing(super::Id),
    /// The database cannot be used.
    #[error("the store {} {cause}", path.display())]
    Store {
        /// The database file.
        path: PathBuf,
        /// The rest of the sentence, such as "is read-only".
        cause: String,
    },
    /// A file to import is not what it should be.
    #[error("line {line}: {cause}")]
    BadArchive {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

/// The result of anything in this module.
pub type Result<T> = std::result::Result<T, Error>;

pub(super) fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Refused(why.into()))
}
