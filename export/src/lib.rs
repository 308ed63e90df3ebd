//! SLCO models for other checkers, and as Java.
