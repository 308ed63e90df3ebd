//! Whether a transformation preserves a property: for all models, or else for one.
//!
//! ```
//! use reglue::check::{Goal, Verdict, for_all_models};
//! use reglue::verify::Properties;
//!
//! let pad = reglue::transform::read("pad".as_ref())?.transformation(None, &Default::default())?;
//! let verdict = |formula| {
//!     let goal = Goal::Properties(Properties::parse_text(formula)?);
//!     for_all_models(&pad, &goal, &Default::default()).map(|check| check.verdict)
//! };
//! assert_eq!(verdict("[true*]<true>true")?, Verdict::Preserved);
//! assert_eq!(verdict("[true*.a]<b>true")?, Verdict::NotProved);
//! # Ok::<(), reglue::Error>(())
//! ```

mod goal;
mod json;
mod ladder;
mod reverify;
mod text;

pub use goal::Goal;
pub(crate) use ladder::named;
pub use ladder::{for_all_models, for_edit, for_model};
pub use reglue_rules::components::Components;
pub use reglue_rules::{GroupCheck, Observer, Outcome};
pub use reverify::Reverification;
pub(crate) use text::{ROW_INDENT, failure, quoted, row};

use crate::transform::{Bindings, Report, Stage};
use crate::verify::Properties;
use reglue_base::Diagnostic;
use reglue_explore::Options;
use reglue_lts::Relation;

/// The answer of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Wherever the property held, it still holds.
    Preserved,
    /// Nothing is known: the rule check failed and there is no model, or the model has a runtime error to begin with.
    NotProved,
    /// The model satisfies the property and the transformed one does not, or only that one can reach a runtime error.
    /// With no property, the two are not related.
    Violated,
}

/// A way of settling the question. Each is tried only if the one before fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rung {
    /// The rule check, with its application conditions.
    Rules,
    /// Comparing each changed process with its original, or the steps of the two models after a pass.
    Components,
    /// Exploring both models.
    Reverification,
}

/// How to check a transformation on a model.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// How to explore, if it comes to that.
    pub search: Options,
    /// The processes of rules that the left laws do not place.
    pub bindings: Bindings,
    /// Also find out whether the property held to begin with, even if that takes exploring the model.
    pub require_holds: bool,
}

/// What a check found. Displays and serialises as the report of `reglue check`.
#[derive(Clone)]
pub struct Check<'a> {
    /// The answer.
    pub verdict: Verdict,
    /// The last rung that was needed.
    pub decided_by: Rung,
    /// What was asked.
    pub goal: &'a Goal,
    /// The relation of the first two rungs.
    pub relation: Relation,
    /// What was found of each stage; none for a model that was edited by hand.
    pub stages: Vec<StageCheck<'a>>,
    /// The comparison of the processes of a model that was edited by hand.
    pub edit: Option<Components>,
    /// The properties as they read for the transformed model, if its labels stand for others.
    pub reads_as: Option<Properties>,
    /// What exploring found, if it was needed.
    pub reverification: Option<Reverification>,
    /// Whether the properties hold in the original model, if that is known.
    pub held_before: Option<bool>,
    /// Names that the model lacks, and the like.
    pub warnings: Vec<Diagnostic>,
}

/// What was found of one stage of a transformation.
#[derive(Clone)]
pub struct StageCheck<'a> {
    /// The stage.
    pub stage: &'a Stage,
    /// What the property sees of the model before it.
    pub observer: Observer,
    /// The rule check of each group; none for a pass, or if the property allows no rule check.
    pub groups: Option<Vec<GroupCheck>>,
    /// What applying it found, if there is a model.
    pub report: Option<Report>,
    /// The second rung, if it was tried.
    pub components: Option<Components>,
    /// The rung that settled it, if one of the first two did.
    pub settled_by: Option<Rung>,
}

impl StageCheck<'_> {
    /// Whether the rule check passed.
    pub fn rules_pass(&self) -> bool {
        self.groups.as_ref().is_some_and(|groups| groups.iter().all(GroupCheck::passed))
    }
}

impl Check<'_> {
    /// Whether a model was given, and no rule matched in it.
    pub fn changed_nothing(&self) -> bool {
        !self.stages.is_empty()
            && self
                .stages
                .iter()
                .all(|stage| stage.report.as_ref().is_some_and(|report| !report.changed()))
    }

    /// Whether the verdict is [`Verdict::Preserved`] and means something: a rule matched, and the property is not known to have failed before.
    pub fn is_preserved_in_earnest(&self) -> bool {
        self.verdict == Verdict::Preserved
            && !self.changed_nothing()
            && self.held_before != Some(false)
    }
}
