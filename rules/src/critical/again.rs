//! Whether a rule system matches in its own result.
//!
//! A match there that is independent of each applied match, read backwards, was a match before. It would
//! have been applied, and so be gone, unless its pattern has no transition or laws kept it from its process.

use super::glue::{Gluer, Meeting};
use super::{Answer, ordered_pairs, witness};
use crate::{Member, RuleSystem, Side, terms};
use reglue_base::{Budget, Result};
use reglue_slco::syntax::Channel;

/// How many models are tried for a "yes".
const MOST_TRIALS: usize = 32;

pub(super) fn matches_again(system: &RuleSystem, budget: &Budget) -> Result<Answer> {
    let (mut gluer, mut trials) = (Gluer::new(system, budget), 0);
    for rules in ordered_pairs(system) {
        let room = MOST_TRIALS - trials;
        for gluing in gluer.conflicts(rules, Side::Right, Meeting::TwoInstances, room)? {
            trials += 1;
            if witness::matches_twice(system, &gluing.before(), budget)? {
                return Ok(Answer::Yes);
            }
        }
        if gluer.is_spent() || trials == MOST_TRIALS {
            return Ok(Answer::May);
        }
    }
    let stays = system.rules.iter().any(|rule| rule.left.is_empty());
    let is_open = trials > 0 || stays || adds_a_place(system) || offers_a_law(system);
    Ok(if is_open { Answer::May } else { Answer::No })
}

/// Whether what is added to an SLCO model could itself be transformed.
fn adds_a_place(system: &RuleSystem) -> bool {
    let additions = &system.additions;
    let fits = |new: &Channel| {
        additions.replaced.iter().any(|old| old.kind == new.kind && (new.two_way || !old.two_way))
    };
    additions.replaced.is_empty() && !additions.is_empty() || additions.channels.iter().any(fits)
}

/// Whether an added process, or a new law, could give a rule a process to apply to.
fn offers_a_law(system: &RuleSystem) -> bool {
    let in_left_laws = || system.left_laws.iter().flat_map(|law| &law.participants);
    let left = || system.rules.iter().flat_map(|rule| &rule.left);
    system.groups().concat().into_iter().any(|member| {
        system.arrows_of(member, Side::Right).iter().any(|made| {
            let meets = |term| made.action.term().is_some_and(|made| terms::may_meet(made, term));
            let is_matched = || {
                left().any(|arrow| match (arrow.action.term(), made.action.term()) {
                    (Some(term), Some(_)) => meets(term),
                    (wanted, _) => wanted.is_none_or(reglue_lts::Term::has_holes),
                })
            };
            in_left_laws().any(|(_, term)| meets(term))
                || matches!(member, Member::Process(_)) && is_matched()
        })
    })
}
