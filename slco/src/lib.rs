//! SLCO models: syntax, types, printing and lowering.

pub mod syntax;
