//! Searching the states of a model.
