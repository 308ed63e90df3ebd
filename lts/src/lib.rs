//! Labelled transition systems, networks of them, and their file formats.

mod label;
mod lts;
mod network;
pub mod random;
mod relation;
mod term;

pub use label::{Label, Labels};
pub use lts::{Edge, Lts, LtsBuilder, State};
pub use network::{Law, Network, Process};
pub use relation::Relation;
pub use term::Term;
