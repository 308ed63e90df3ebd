//! The rule language, double-pushout rewriting and the preservation check.
//!
//! ```
//! use reglue_base::{Budget, Source};
//! use reglue_lts::{Hiding, Relation};
//! use reglue_rules::{Library, Observer, Stage, check};
//!
//! let text = "transformation log {
//!   rule after_a { glue s, t  left { s -> t { a } }  right { s -> t { a; note } } }
//! }";
//! let library = Library::parse(&Source::new("log.rules", text), &[])?;
//! let Stage::Rules(system) = &library.transformation(None, &Default::default())?.stages[0] else { panic!() };
//! let hiding = |list| Observer::hiding(Relation::DpBranching, Hiding::parse(list));
//! assert!(check(system, &hiding("note"), &Budget::default())?[0].passed());
//! assert!(!check(system, &hiding(""), &Budget::default())?[0].passed());
//! # Ok::<(), reglue_base::Error>(())
//! ```

#![forbid(unsafe_code)]

mod check;
pub mod components;
pub mod critical;
mod language;
mod laws;
pub mod network;
mod observer;
mod renaming;
mod report;
mod rewrite;
mod rule;
mod side_condition;
pub mod slco;
mod system;
mod terms;
mod transformation;

pub use check::{
    Anatomy, Composed, ExtendedStep, GroupCheck, Meaning, OpaqueStep, Outcome, check, dissect,
};
pub use language::{Entry, Library, outline};
pub use observer::{Look, Observer, Seen};
pub use renaming::Renaming;
pub use report::{Condition, Report};
pub use rewrite::{
    Attempt, Candidate, Guide, Obstacle, Pick, Rejection, Requirement, Scene, SceneState,
    SceneTransition,
};
pub use rule::{Action, Arrow, Host, Mark, PatternState, Rule, Side};
pub use side_condition::{Question, SideCondition};
pub use system::{AddedProcess, Additions, LawPattern, Member, RuleSystem};
pub use transformation::{Claim, Expectation, Pass, Settings, Stage, Subject, Transformation};
