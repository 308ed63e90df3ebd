//! Critical pairs: the ways in which two matches can conflict, and what follows for applying a rule system.
//!
//! "No" is derived from the overlaps of the patterns, and holds for every model. "Yes" is seen by applying
//! the rules to a model that is built from an overlap.

mod again;
mod decode;
mod glue;
mod likeness;
mod shape;
#[cfg(test)]
mod tests;
mod unify;
mod witness;

use crate::{Action, Member, Rule, RuleSystem, Side};
use glue::{Gluer, Gluing, Meeting};
use reglue_base::{Budget, Result};
use std::fmt;

/// How many critical pairs of one rule system are listed.
pub const MOST_PAIRS: usize = 100;

/// An answer about all models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    /// In none.
    No,
    /// Not decided.
    May,
    /// In one that was tried.
    Yes,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["no", "may", "yes"][*self as usize])
    }
}

/// What the overlaps of a rule system say.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Each way in which two matches can conflict.
    pub pairs: Vec<CriticalPair>,
    /// False if a limit ended the search, so that there may be more.
    pub complete: bool,
    /// Whether the result depends on the order in which matches are taken.
    pub depends_on_order: Answer,
    /// Why it may, whatever the pairs say.
    pub proviso: Option<&'static str>,
    /// Whether the rules match in their own result.
    pub matches_again: Answer,
}

/// Two matches of which only one can be applied.
#[derive(Clone, Debug)]
pub struct CriticalPair {
    /// The indices of the two rules, the earlier one first. They may be equal.
    pub rules: [usize; 2],
    /// The smallest graph in which they conflict in this way.
    pub overlap: Overlap,
    /// What they cannot both have.
    pub clash: Clash,
    /// False if side conditions, laws or lists of arguments may rule it out.
    pub certain: bool,
    /// Whether it matters which of the two is applied.
    pub changes_result: Answer,
}

/// Why two matches conflict, by the index of a step or state of their [`Overlap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clash {
    /// Both replace this step.
    Step(usize),
    /// One deletes this state, which the other needs.
    Deleted(usize),
    /// One adds a step into this state, which the other's mark forbids.
    Entered(usize),
    /// One adds a step out of this state, which the other's mark forbids.
    Left(usize),
}

/// Two left patterns, glued together. Displays as a pattern.
#[derive(Clone, Debug, Default)]
pub struct Overlap {
    /// Its states.
    pub states: Vec<OverlapState>,
    /// Its transitions. Metavariables that remain stand for anything.
    pub steps: Vec<Step>,
    /// Where each rule lies in it.
    pub matches: [Placement; 2],
}

/// A state of an [`Overlap`].
#[derive(Clone, Debug)]
pub struct OverlapState {
    /// Its name in the first rule, or else that in the second with a prime. `#1` lies between two statements.
    pub name: String,
    /// Whether the rest of the process may lead into it.
    pub is_in: bool,
    /// Whether the rest of the process may lead out of it.
    pub is_exit: bool,
}

/// A transition of an [`Overlap`].
#[derive(Clone, Debug)]
pub struct Step {
    /// The index of the state that it leaves.
    pub source: usize,
    /// What it does.
    pub action: Action,
    /// The index of the state that it enters.
    pub target: usize,
}

/// A match in an [`Overlap`].
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The image of each state of the rule; none for a new one.
    pub states: Vec<Option<usize>>,
    /// The image of each left transition.
    pub steps: Vec<usize>,
}

/// The critical pairs of a rule system, and whether its result depends on order or matches again.
pub fn analyse(system: &RuleSystem, budget: &Budget) -> Result<Analysis> {
    let mut gluer = Gluer::new(system, budget);
    let mut pairs = Vec::new();
    for rules in ordered_pairs(system).filter(|[first, second]| first <= second) {
        let room = MOST_PAIRS + 1 - pairs.len();
        for gluing in gluer.conflicts(rules, Side::Left, Meeting::OneInstance, room)? {
            pairs.push(critical_pair(system, rules, &gluing, budget)?);
        }
        if gluer.is_spent() || pairs.len() > MOST_PAIRS {
            break;
        }
    }
    let complete = !gluer.is_spent() && pairs.len() <= MOST_PAIRS;
    pairs.truncate(MOST_PAIRS);
    let proviso = proviso(system, budget)?;
    let least = if complete && proviso.is_none() { Answer::No } else { Answer::May };
    let depends_on_order = pairs.iter().map(|pair| pair.changes_result).fold(least, Answer::max);
    let matches_again = again::matches_again(system, budget)?;
    Ok(Analysis { pairs, complete, depends_on_order, proviso, matches_again })
}

fn ordered_pairs(system: &RuleSystem) -> impl Iterator<Item = [usize; 2]> + use<> {
    let count = system.rules.len();
    (0..count).flat_map(move |first| (0..count).map(move |second| [first, second]))
}

fn critical_pair(
    system: &RuleSystem,
    rules: [usize; 2],
    gluing: &Gluing,
    budget: &Budget,
) -> Result<CriticalPair> {
    let (overlap, clash) = gluing.overlap();
    let is_linked = rules.iter().any(|&rule| system.is_in_laws(rule));
    let changes_result = if (rules[0] == rules[1] || !is_linked) && gluing.is_interchangeable() {
        Answer::No
    } else if gluing.is_exact() && witness::order_matters(system, rules, &overlap, budget)? {
        Answer::Yes
    } else {
        Answer::May
    };
    let is_free = |rule: &Rule| rule.conditions.is_empty() && rule.host.is_none();
    let certain = changes_result == Answer::Yes
        || gluing.is_exact()
            && !is_linked
            && rules.iter().all(|&rule| is_free(&system.rules[rule]));
    Ok(CriticalPair { rules, overlap, clash, certain, changes_result })
}

/// A choice that applying makes before it looks for matches.
fn proviso(system: &RuleSystem, budget: &Budget) -> Result<Option<&'static str>> {
    let has_partners = |group: &Vec<Member>| matches!(group[..], [_, Member::Rule(_), ..]);
    if system.additions.is_empty() {
        let reason = "the model's laws may bind one process to several partners";
        return Ok(system.groups().iter().any(has_partners).then_some(reason));
    }
    let interferes = match system.additions.replaced.len() {
        0 => system.rules.iter().any(|rule| rule.host != system.rules[0].host),
        1 => {
            let mut gluer = Gluer::new(system, budget);
            gluer.any_conflict(Side::Left)? || gluer.any_conflict(Side::Right)?
        }
        _ => true,
    };
    Ok(interferes.then_some("it is applied to one choice of channels or objects after another"))
}

impl CriticalPair {
    /// Who conflicts and over what, in a sentence.
    pub fn describe(&self, system: &RuleSystem) -> String {
        let [first, second] = self.rules.map(|rule| &system.rules[rule].name);
        let who = if first == second {
            format!("two matches of `{first}`")
        } else {
            format!("`{first}` and `{second}`")
        };
        let name = |state: usize| &self.overlap.states[state].name;
        let why = match self.clash {
            Clash::Step(step) => format!("both replace `{}`", self.overlap.show_step(step)),
            Clash::Deleted(state) => format!("one deletes {}, which the other needs", name(state)),
            Clash::Entered(state) => {
                format!("one adds a way into {}, which the other forbids", name(state))
            }
            Clash::Left(state) => {
                format!("one adds a way out of {}, which the other forbids", name(state))
            }
        };
        format!("{who} {} conflict: {why}", if self.certain { "can" } else { "may" })
    }
}

impl Overlap {
    /// One of its transitions, as a pattern writes it.
    pub fn show_step(&self, step: usize) -> String {
        let Step { source, action, target } = &self.steps[step];
        let body = match action {
            Action::Silent => "{}".to_owned(),
            Action::Label(any @ reglue_lts::Term::Hole(_)) => format!("{{ do {any} }}"),
            _ => format!("{{ {action} }}"),
        };
        format!("{} -> {} {body}", self.states[*source].name, self.states[*target].name)
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_alone = |state: &usize| {
            self.steps.iter().all(|step| step.source != *state && step.target != *state)
        };
        let alone = (0..self.states.len()).filter(is_alone).map(|at| self.states[at].name.clone());
        let steps = (0..self.steps.len()).map(|step| self.show_step(step));
        f.write_str(&steps.chain(alone).collect::<Vec<_>>().join("  "))
    }
}
