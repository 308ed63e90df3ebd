//! The `explore` commands.
