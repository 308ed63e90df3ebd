//! The rule language, double-pushout rewriting and the preservation check.
