//! The preservation check: compares the two sides of each group of rules, in every context at once.

mod anatomy;
mod cycles;
mod extend;
mod harness;
mod meaning;
mod network;
mod normal;

pub use anatomy::{Anatomy, ExtendedStep, dissect};
pub use meaning::{Composed, Meaning, OpaqueStep};

use crate::{Member, Observer, RuleSystem, Side};
use anatomy::Notebook;
use normal::Effort;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_lts::Relation;

/// The result of checking one group of linked rules.
#[derive(Clone, Debug)]
pub struct GroupCheck {
    /// Its rules and added processes.
    pub members: Vec<Member>,
    /// What was found.
    pub outcome: Outcome,
    /// The relation that was used: the observer's, or a finer one.
    pub relation: Relation,
    /// The two systems that were compared, unless the check was declined before.
    pub composed: Option<Composed>,
}

/// What the check of a group found.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The two sides are related, so the property is preserved.
    Related,
    /// The two sides are not related.
    Differ,
    /// They are, but two `glue` states with silent cycles could share an image, and then diverge together.
    GlueCycles {
        /// The rule with the first of them.
        rule: usize,
        /// The pattern that has the cycles.
        side: Side,
        /// The first of them.
        state: usize,
    },
    /// The group is outside what the check can decide.
    Declined(Diagnostic),
}

impl GroupCheck {
    /// Whether the group preserves what the observer sees, in every model that meets the application conditions.
    pub fn passed(&self) -> bool {
        matches!(self.outcome, Outcome::Related)
    }
}

/// Why a group's systems could not be built.
enum Halt {
    Declined(Diagnostic),
    Failed(reglue_base::Error),
}

fn too_large(system: &RuleSystem, most: impl std::fmt::Display, what: &str) -> Halt {
    system.at.clone().warning(format!("the check would need more than {most} {what}")).into()
}

impl From<Diagnostic> for Halt {
    fn from(reason: Diagnostic) -> Self {
        Halt::Declined(reason)
    }
}

impl From<reglue_base::Error> for Halt {
    fn from(error: reglue_base::Error) -> Self {
        Halt::Failed(error)
    }
}

impl From<reglue_base::Limit> for Halt {
    fn from(limit: reglue_base::Limit) -> Self {
        Halt::Failed(limit.into())
    }
}

/// A group's two systems, and what else decides its outcome.
struct Built {
    composed: Composed,
    relation: Relation,
    glue_cycles: Option<Outcome>,
}

/// Checks each group of a rule system.
pub fn check(system: &RuleSystem, observer: &Observer, budget: &Budget) -> Result<Vec<GroupCheck>> {
    system
        .groups()
        .into_iter()
        .map(|members| Ok(check_group(system, members, observer, false, budget)?.check))
        .collect()
}

fn check_group(
    system: &RuleSystem,
    members: Vec<Member>,
    observer: &Observer,
    takes_notes: bool,
    budget: &Budget,
) -> Result<Anatomy> {
    let attempt = |effort| {
        let mut notes = Notebook::new(takes_notes);
        let built = match system.additions.is_empty() {
            true => network::build(system, &members, observer, effort, &mut notes, budget),
            false => harness::build(system, observer, effort, &mut notes, budget),
        };
        let (outcome, relation, composed) = match built {
            Ok(Built { mut composed, relation, glue_cycles }) => {
                notes.restore(&mut composed);
                let related =
                    reglue_bisim::related(&composed.left, &composed.right, relation, budget)?;
                let cycles = glue_cycles.filter(|_| relation == Relation::DpBranching);
                (
                    if related { cycles.unwrap_or(Outcome::Related) } else { Outcome::Differ },
                    relation,
                    Some(composed),
                )
            }
            Err(Halt::Declined(reason)) => (Outcome::Declined(reason), observer.relation, None),
            Err(Halt::Failed(error)) => return Err(error),
        };
        Ok(notes.beside(GroupCheck { members: members.clone(), outcome, relation, composed }))
    };
    // Restructuring can also hide that two statements are the same, so the patterns are first tried as written.
    let as_written = attempt(Effort::AsWritten)?;
    if !matches!(as_written.check.outcome, Outcome::Differ)
        || crate::network::needs_slco(system).is_none()
    {
        return Ok(as_written);
    }
    let restructured =
        attempt(Effort::Restructure { fuse: observer.relation != Relation::Strong })?;
    Ok(if restructured.check.passed() { restructured } else { as_written })
}
