//! Bisimilarity, trace inclusion and the evidence for a difference.
