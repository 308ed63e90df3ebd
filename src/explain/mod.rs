//! A transformation step by step: as text, or as a page of pictures.

mod candidate;
mod rewriting;

pub use rewriting::{Rewriting, Steering};
