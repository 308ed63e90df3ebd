//! Checking properties on one model.
