//! Comparing and minimising models.
