//! What every reglue crate shares: sources, diagnostics, limits and whole-file output.

mod budget;
mod diagnostic;
mod error;
mod output;
mod source;
mod suggest;

pub use budget::{Budget, Limit, Progress};
pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, Result};
pub use output::write_whole;
pub use source::{Location, Source, Span};
pub use suggest::nearest;
