//! What does hold: the rule check under other relations, and with other actions hidden.

use super::needed;
use crate::check::{Check, GroupCheck, Observer};
use crate::relate::Hiding;
use reglue_base::{Budget, Result};
use reglue_lts::{Relation, Term};
use reglue_rules::{Meaning, Seen, Side};

/// Actions that are enough to hide, none of which can be left out.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct LeastHidden {
    /// The relation that then holds. It ignores divergence only if no hiding preserves that.
    pub relation: Relation,
    /// Their names, as `--hide` takes them.
    pub actions: Vec<String>,
}

fn passes(check: &Check, mut observer: Observer, budget: &Budget) -> Result<bool> {
    for (system, _) in check.systems() {
        if !reglue_rules::check(system, &observer, budget)?.iter().all(GroupCheck::passed) {
            return Ok(false);
        }
        observer = observer.perhaps_after(&system.renaming_in_any_model());
    }
    Ok(true)
}

pub(super) fn finest_relation(check: &Check, budget: &Budget) -> Result<Option<Relation>> {
    let (observer, passed) = (check.goal.observer(), check.stages.iter().all(|it| it.rules_pass()));
    for relation in Relation::ALL.into_iter().rev() {
        let holds = match relation.cmp(&check.relation) {
            std::cmp::Ordering::Equal => passed,
            std::cmp::Ordering::Greater if !passed => false,
            _ => passes(check, observer.under(relation), budget)?,
        };
        if holds {
            return Ok(Some(relation));
        }
    }
    Ok(None)
}

pub(super) fn least_hidden(
    check: &Check,
    hiding: &Hiding,
    budget: &Budget,
) -> Result<Option<LeastHidden>> {
    // The model's own actions come first, so that it is the new ones that stay hidden.
    let mut names = Vec::new();
    for side in Side::BOTH.into_iter().filter(|_| check.stages.iter().any(|it| !it.rules_pass())) {
        let groups = check.stages.iter().flat_map(|stage| stage.groups.iter().flatten());
        for composed in groups.flat_map(|group| &group.composed) {
            let lts = if side == Side::Left { &composed.left } else { &composed.right };
            let labels = lts
                .edges()
                .iter()
                .map(|edge| edge.label)
                .collect::<std::collections::BTreeSet<_>>();
            let meanings =
                labels.into_iter().filter_map(|label| composed.meaning(lts.labels().name(label)));
            for gate in meanings.filter_map(gate) {
                names.extend((!names.contains(&gate)).then_some(gate));
            }
        }
    }
    names.extend(hiding.names().map(str::to_owned));
    for relation in [Relation::DpBranching, Relation::Branching] {
        let is_enough = |names: &[String]| {
            passes(check, Observer::hiding(relation, names.iter().collect()), budget)
        };
        if let Some(mut actions) = needed(names.clone(), is_enough)? {
            actions.sort();
            return Ok(Some(LeastHidden { relation, actions }));
        }
    }
    Ok(None)
}

fn gate(meaning: &Meaning) -> Option<String> {
    let label = match meaning {
        Meaning::Seen(seen) | Meaning::Data(seen, _) => match seen {
            Seen::Hidden => return None,
            Seen::Class(label) => Term::parse(label),
            Seen::Exactly(label, _) => label.clone(),
        },
        _ => return None,
    };
    if let Term::Node(gate, _) = label { Some(gate) } else { None }
}
