//! SLCO models for other checkers, as pictures and as Java, and traces that cover a model.
//!
//! The textual exports read the model's step program, so they restate none of SLCO's rules.

pub mod cover;
pub mod draw;
pub mod java;
mod mcrl2;
pub mod pictures;
mod promela;
mod smv;
mod text;

pub use mcrl2::mcrl2;
pub use promela::promela;
pub use smv::smv;

use reglue_base::{Diagnostic, Result};
use reglue_explore::Expr;
use reglue_logic::{Ctl, Properties, Property};

/// Properties to carry along with a model.
#[derive(Clone, Copy, Debug)]
pub struct Claims<'a> {
    /// As they read for the model's machines.
    pub properties: &'a Properties,
    /// Each of [`Properties::predicates`], compiled for the model.
    pub predicates: &'a [Expr],
}

impl<'a> Claims<'a> {
    fn in_ctl(self, target: &str) -> Result<Vec<(&'a Property, Ctl)>> {
        let convert = |property: &'a Property| match property.as_ctl() {
            Ok(ctl) => Ok((property, ctl)),
            Err((place, what)) => {
                Err(place.error(format!("{target} cannot express {what}")).into())
            }
        };
        self.properties.each().iter().map(convert).collect()
    }
}

/// A model in another tool's language.
#[derive(Clone, Debug)]
pub struct Export {
    /// The file's content.
    pub text: String,
    /// Where its labels differ from the model's.
    pub warnings: Vec<Diagnostic>,
}
