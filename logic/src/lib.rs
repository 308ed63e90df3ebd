//! Modal formulas: their syntax, what they can see, and their evaluation.
