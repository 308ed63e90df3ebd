//! The last rung: explores the model and the transformed one.

use super::{Goal, Verdict};
use crate::model::Model;
use crate::relate::{self, Comparison};
use crate::trace::{Run, RuntimeError};
use crate::verify::{self, Outcome, Properties, Verification};
use reglue_base::{Budget, Diagnostic, Result};
use reglue_explore::Options;
use reglue_rules::Renaming;
use std::borrow::Cow;

/// What exploring both models found.
#[derive(Clone, Debug)]
pub enum Reverification {
    /// The properties on each model. Neither can reach a runtime error.
    Verified {
        /// On the original.
        before: Verification,
        /// On the transformed model.
        after: Verification,
    },
    /// With no property: the two, compared.
    Compared(Comparison),
    /// The original can reach a runtime error, so it has no behaviour to preserve.
    ErrorBefore(Box<RuntimeError>),
    /// Only the transformed model can; with whether the properties held in the original.
    ErrorAfter(Box<RuntimeError>, Option<bool>),
}

pub(super) fn holds(
    model: &Model,
    properties: &Properties,
    search: &Options,
    budget: &Budget,
) -> Result<Verification> {
    let mut settings = verify::Settings::default();
    (settings.search, settings.find_errors) = (search.clone(), true);
    verify::verify(model, properties, &settings, budget)
}

/// `renamed` is the goal's properties, as they read after `renamings`.
pub(super) fn reverify(
    [old, new]: [&Model; 2],
    goal: &Goal,
    renamed: Option<&Properties>,
    renamings: &[Renaming],
    search: &Options,
    budget: &Budget,
) -> Result<Reverification> {
    let hiding = match goal {
        Goal::Behaviour(hiding) => hiding,
        Goal::Properties(properties) => {
            let before = holds(old, properties, search, budget)?;
            if let Outcome::Error(error) = before.outcome {
                return Ok(Reverification::ErrorBefore(error));
            }
            let after = holds(new, renamed.unwrap_or(properties), search, budget)?;
            return Ok(match after.outcome {
                Outcome::Error(error) => Reverification::ErrorAfter(error, Some(before.holds())),
                Outcome::Decided(_) => Reverification::Verified { before, after },
            });
        }
    };
    let before = match old.to_lts(search, budget)? {
        Ok(lts) => lts.into_owned(),
        Err(error) => {
            return Ok(Reverification::ErrorBefore(RuntimeError::new(old, &error).into()));
        }
    };
    let after = match new.to_lts(search, budget)? {
        Ok(lts) => renamings
            .iter()
            .rev()
            .fold(lts.into_owned(), |lts, renaming| lts.relabel(|label| renaming.old_label(label))),
        Err(error) => {
            return Ok(Reverification::ErrorAfter(RuntimeError::new(new, &error).into(), None));
        }
    };
    let settings = relate::Settings { hide: hiding.clone(), ..relate::Settings::default() };
    let compared =
        relate::compare(Cow::Owned(before.into()), Cow::Owned(after.into()), &settings, budget)?;
    Ok(Reverification::Compared(compared.expect("an LTS raises no errors")))
}

impl Reverification {
    /// What it comes to.
    pub fn verdict(&self) -> Verdict {
        match self {
            Reverification::ErrorBefore(_) => Verdict::NotProved,
            Reverification::ErrorAfter(..) => Verdict::Violated,
            Reverification::Compared(comparison) if !comparison.related() => Verdict::Violated,
            _ if self.lost().is_some() => Verdict::Violated,
            _ => Verdict::Preserved,
        }
    }

    /// For each property, its verdict before and after.
    pub fn each(&self) -> impl Iterator<Item = (&verify::Verdict, &verify::Verdict)> {
        fn verdicts(verification: &Verification) -> &[verify::Verdict] {
            if let Outcome::Decided(verdicts) = &verification.outcome { verdicts } else { &[] }
        }
        let (before, after) = if let Reverification::Verified { before, after } = self {
            (verdicts(before), verdicts(after))
        } else {
            (&[][..], &[][..])
        };
        before.iter().zip(after)
    }

    /// The first property that held and no longer does, as it fails.
    pub fn lost(&self) -> Option<&verify::Verdict> {
        self.each().find(|(before, after)| before.holds && !after.holds).map(|(_, after)| after)
    }

    /// Whether all properties hold in the original, if there are any.
    pub fn before(&self) -> Option<bool> {
        match self {
            Reverification::Verified { before, .. } => Some(before.holds()),
            Reverification::Compared(_) => None,
            Reverification::ErrorBefore(_) => Some(false),
            Reverification::ErrorAfter(_, held) => *held,
        }
    }

    /// Whether all properties hold in the transformed model, if that was explored.
    pub fn after(&self) -> Option<bool> {
        match self {
            Reverification::Verified { after, .. } => Some(after.holds()),
            Reverification::ErrorAfter(_, held) => held.map(|_| false),
            Reverification::Compared(_) | Reverification::ErrorBefore(_) => None,
        }
    }

    /// The run to a runtime error, or the counterexample to a property that was lost.
    pub fn run(&self) -> Option<&Run> {
        match self {
            Reverification::ErrorBefore(error) | Reverification::ErrorAfter(error, _) => {
                Some(&error.run)
            }
            _ => self.lost()?.evidence.as_ref(),
        }
    }

    pub(super) fn warnings(&self) -> &[Diagnostic] {
        match self {
            Reverification::Verified { before, .. } => &before.warnings,
            Reverification::Compared(comparison) => &comparison.warnings,
            _ => &[],
        }
    }
}
