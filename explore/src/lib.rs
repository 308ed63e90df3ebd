//! State-space search over one step program.
