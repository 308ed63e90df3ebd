//! SLCO models: syntax, types, printing and lowering.
