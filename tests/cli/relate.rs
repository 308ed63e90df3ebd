//! The `relate` commands.
