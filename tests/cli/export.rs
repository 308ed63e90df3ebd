//! The `export` commands.
