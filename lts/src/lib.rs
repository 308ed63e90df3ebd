//! Labelled transition systems, networks of them, and their file formats.

mod action;
pub mod aut;
pub mod exp;
mod file;
mod label;
mod lts;
pub mod memory;
mod network;
pub mod random;
pub mod rearrange;
mod relation;
mod term;

pub use action::{Hiding, action_key};
pub use file::{Origin, Silent};
pub use label::{Label, Labels};
pub use lts::{Edge, Lts, LtsBuilder, State};
pub use network::{Law, Network, Process};
pub use relation::Relation;
pub use term::Term;
