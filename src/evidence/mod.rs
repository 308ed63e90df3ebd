//! Why a rule check failed, and a model on which the transformation really goes wrong.

mod witness;

pub use witness::{Witness, witness};
