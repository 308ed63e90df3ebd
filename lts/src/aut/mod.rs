//! The Aldebaran format: a header `des (initial, transitions, states)`, then a line `(source, "label", target)` for each transition.

mod block;
mod line;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::{parse, read};
pub use write::{save, write};
