//! What every reglue crate shares: sources, diagnostics, layout, limits and whole-file output.

mod budget;
mod declaration;
mod diagnostic;
mod error;
mod input;
pub mod outline;
mod output;
mod source;
mod suggest;

pub use budget::{Budget, Limit, Progress};
pub use declaration::Declaration;
pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, Result};
pub use input::{is_standard_stream, open, unreadable};
pub use output::{Drafts, write_whole, wrote_standard_output};
pub use source::{Location, Source, Span};
pub use suggest::nearest;
