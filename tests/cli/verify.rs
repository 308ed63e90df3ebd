//! The `verify` commands.
