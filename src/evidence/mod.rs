//! Why a rule check failed, what would pass, and a model on which the transformation really goes wrong.
//!
//! Evidence is gathered for a finished [`Check`], so it cannot change a verdict.
//!
//! ```
//! use reglue::check::{Goal, for_all_models};
//! use reglue::evidence::{Evidence, Settings};
//! use reglue::verify::Properties;
//!
//! let pad = reglue::transform::read("pad".as_ref())?.transformation(None, &Default::default())?;
//! let goal = Goal::Properties(Properties::parse_text("[true*.a]<b>true")?);
//! let check = for_all_models(&pad, &goal, &Default::default())?;
//! let evidence = Evidence::gather(&check, &Settings::default(), &Default::default());
//! assert_eq!(evidence.still_holds, Some(reglue::Relation::DpBranching));
//! assert!(evidence.witness.is_some());
//! # Ok::<(), reglue::Error>(())
//! ```

mod failure;
mod flaws;
mod json;
mod path;
mod repairs;
mod story;
mod text;
mod weaker;
mod witness;
mod words;

pub use failure::Failure;
pub use flaws::flaws;
pub(crate) use path::Path;
pub use repairs::Repair;
pub use weaker::LeastHidden;
pub use witness::{Witness, witness};

use crate::check::{Check, Goal, GroupCheck, Outcome, Verdict};
use crate::model::Format;
use crate::transform::Transformation;
use reglue_base::{Budget, Result};
use reglue_lts::Relation;

/// Which evidence to gather.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Search for a witness even if the check had a model.
    pub always_search: bool,
    /// The format that a witness must have.
    pub format: Option<Format>,
}

/// What more can be said of a check. Displays and serialises as the report of `reglue check`.
#[derive(Clone)]
pub struct Evidence<'a> {
    /// The check.
    pub check: &'a Check<'a>,
    /// How the two sides differ, for each group of rules that failed.
    pub failures: Vec<Failure>,
    /// The finest relation under which all the rules pass, if they fail or there is no property.
    pub still_holds: Option<Relation>,
    /// With no property: what has to be hidden.
    pub least_hidden: Option<LeastHidden>,
    /// Changes to the rules, with each of which the rule check of their stage passes.
    pub repairs: Vec<Repair>,
    /// A model on which the transformation breaks the goal.
    pub witness: Option<Witness>,
    /// Whether a witness was searched for.
    pub searched: bool,
    /// Whether a limit was reached, so that there may be more to say.
    pub cut_short: bool,
}

impl<'a> Evidence<'a> {
    /// No evidence: the report of the check alone.
    pub fn none(check: &'a Check<'a>) -> Self {
        Evidence {
            check,
            failures: Vec::new(),
            still_holds: None,
            least_hidden: None,
            repairs: Vec::new(),
            witness: None,
            searched: false,
            cut_short: false,
        }
    }

    /// Gathers what the budget allows. A check that a property is preserved needs none, and costs nothing.
    pub fn gather(check: &'a Check<'a>, settings: &Settings, budget: &Budget) -> Self {
        let mut evidence = Evidence::none(check);
        let is_settled = check.verdict == Verdict::Preserved && !settings.always_search;
        let (has_rules, fails) =
            (!check.stages.is_empty(), check.stages.iter().any(|stage| !stage.rules_pass()));
        if has_rules && (check.is_for_all_models() || !is_settled) {
            // The rules are explained first, but may not use up the time for a witness.
            evidence.cut_short = evidence.explain(fails, &budget.half()).is_err();
            evidence.searched = fails && (check.is_for_all_models() || settings.always_search);
        }
        if evidence.searched {
            let stages = check.stages.iter().map(|found| found.stage.clone()).collect();
            let transformation =
                Transformation { name: String::new(), stages, warnings: Vec::new() };
            let found = Witness::find(&transformation, check.goal, settings.format, budget);
            evidence.cut_short |= found.is_err();
            evidence.witness = found.ok().flatten();
        }
        evidence
    }

    fn explain(&mut self, fails: bool, budget: &Budget) -> Result<()> {
        let check = self.check;
        for (system, stage) in check.systems() {
            let differs = |group: &&GroupCheck| matches!(group.outcome, Outcome::Differ);
            for group in stage.groups.iter().flatten().filter(differs) {
                self.failures.extend(Failure::of(system, &stage.observer, group, budget)?);
            }
        }
        if check.stages.iter().any(|stage| stage.groups.is_none()) {
            return Ok(());
        }
        if fails || check.goal.properties().is_none() {
            self.still_holds = weaker::finest_relation(check, budget)?;
        }
        if let Goal::Behaviour(hiding) = check.goal {
            self.least_hidden = weaker::least_hidden(check, hiding, budget)?;
        }
        for (system, stage) in check.systems().filter(|(_, stage)| !stage.rules_pass()) {
            repairs::find(system, stage, &mut self.repairs, budget)?;
        }
        Ok(())
    }
}

/// A part of `items` that passes, and does not without any one of its items. Earlier ones are dropped first.
fn needed<T: Clone>(
    mut items: Vec<T>,
    passes: impl Fn(&[T]) -> Result<bool>,
) -> Result<Option<Vec<T>>> {
    if !passes(&items)? {
        return Ok(None);
    }
    let mut kept = 0;
    while kept < items.len() {
        let item = items.remove(kept);
        if !passes(&items)? {
            items.insert(kept, item);
            kept += 1;
        }
    }
    Ok(Some(items))
}
