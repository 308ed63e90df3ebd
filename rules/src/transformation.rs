//! A transformation as users name it: stages in a row, and what is expected of them.

use crate::RuleSystem;
use reglue_base::{Diagnostic, Location};
use reglue_lts::Hiding;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Values for parameters, by name.
pub type Settings = BTreeMap<String, String>;

/// One rule system or pass, or a sequence of them.
#[derive(Clone, Debug)]
pub struct Transformation {
    /// Its name.
    pub name: String,
    /// What is applied, each to the result of the one before.
    pub stages: Vec<Stage>,
    /// What may not be as its author meant it.
    pub warnings: Vec<Diagnostic>,
}

/// A step of a [`Transformation`].
#[derive(Clone, Debug)]
pub enum Stage {
    /// Local rules, which can be checked for all models.
    Rules(Box<RuleSystem>),
    /// A rewriting of a whole SLCO model, which is validated each time that it is applied.
    Pass(Pass),
}

impl Stage {
    /// The name of the rule system or pass.
    pub fn name(&self) -> &str {
        match self {
            Stage::Rules(system) => &system.name,
            Stage::Pass(pass) => pass.at.text(),
        }
    }
}

/// A call of a built-in pass.
#[derive(Clone, Debug)]
pub struct Pass {
    /// Its name, as written.
    pub at: Location,
    /// Its parameters.
    pub settings: Settings,
}

/// What an `expect` line claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The verdict is "preserved".
    Preserves,
    /// The verdict is anything else.
    NotPreserves,
    /// Some model is confirmed to lose the property.
    Breaks,
}

/// What an `expect` line is about.
#[derive(Clone, Debug)]
pub enum Subject {
    /// The formula written here.
    Formula(Location),
    /// The properties in this file.
    File(PathBuf),
    /// All behaviour, up to divergence-preserving branching bisimilarity.
    Behaviour,
}

/// An `expect` line.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// What it claims.
    pub claim: Claim,
    /// Of what.
    pub subject: Subject,
    /// Actions to hide.
    pub hiding: Hiding,
    /// Values for the transformation's parameters.
    pub settings: Settings,
    /// The model that the claim is limited to.
    pub model: Option<PathBuf>,
    /// Where it was written.
    pub at: Location,
}
