//! Verifies that a model transformation preserves a property.

pub mod check;
pub mod devices;
pub mod diff;
#[cfg(feature = "editor")]
pub mod editor;
pub mod evidence;
pub mod explain;
pub mod explore;
pub mod export;
mod files;
pub mod formatting;
pub mod init;
pub mod language;
pub mod lint;
pub mod model;
pub mod relate;
pub mod suite;
pub mod trace;
pub mod transform;
pub mod verify;

pub use reglue_base::{
    Budget, Diagnostic, Error, Limit, Location, Progress, Result, Severity, Source, Span,
};
pub use reglue_lts::{Lts, Network, Relation};
