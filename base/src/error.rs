//! The two ways in which a job ends without an answer.

use crate::{Diagnostic, Limit};
use std::fmt;

/// The result of any job.
pub type Result<T> = std::result::Result<T, Error>;

/// Why there is no answer.
#[derive(Clone, Debug)]
pub enum Error {
    /// The input or the request is wrong.
    Input(Vec<Diagnostic>),
    /// The job is too large for its [`Budget`](crate::Budget).
    Limit(Limit),
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Error::Input(vec![problem])
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Error::Limit(limit)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(problems) => f.write_str(
                &problems.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"),
            ),
            Error::Limit(limit) => write!(f, "no answer: {limit}"),
        }
    }
}

impl std::error::Error for Error {}
