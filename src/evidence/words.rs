//! The steps of a group's composed systems, as their author knows them: in words, and as places in the rules.

use crate::check::Observer;
use crate::transform::RuleSystem;
use reglue_base::Location;
use reglue_lts::{Labels, Term};
use reglue_rules::{Action, Arrow, Meaning, Member, OpaqueStep, Seen, Side};
use std::collections::BTreeSet;

pub(super) struct Words<'a> {
    system: &'a RuleSystem,
    members: &'a [Member],
    /// What sees the labels of each side.
    observers: [Observer; 2],
}

/// "a, b and c", with `last` for "and".
pub(super) fn list(items: impl IntoIterator<Item = String>, last: &str) -> String {
    match &items.into_iter().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., end] => format!("{} {last} {end}", first.join(", ")),
    }
}

impl<'a> Words<'a> {
    pub(super) fn new(system: &'a RuleSystem, members: &'a [Member], observer: &Observer) -> Self {
        Words { system, members, observers: [observer.clone(), observer.after(&system.renaming)] }
    }

    /// Whether the group has several rules, which must then be named.
    fn has_several(&self) -> bool {
        matches!(self.members, [_, Member::Rule(_), ..])
    }

    /// What a side does in a step; `None` is a silent one. With `past`, it follows "after", and else "can".
    pub(super) fn step(&self, meaning: Option<&Meaning>, past: bool) -> String {
        let tense = |after: &'static str, can: &'static str| if past { after } else { can };
        let with = |values: &str| {
            if values.is_empty() { String::new() } else { format!(" (with {values})") }
        };
        let at = |rule: usize, state: usize| {
            let rule = &self.system.rules[rule];
            let name = if self.has_several() { format!("`{}` ", rule.name) } else { String::new() };
            format!("{name}at {}", rule.states[state])
        };
        let done = match meaning {
            None => return format!("{}a silent step", tense("", "take ")),
            Some(Meaning::Enter { rule, state, values }) => {
                return format!(
                    "{} {}{}",
                    tense("entering", "enter"),
                    at(*rule, *state),
                    with(values)
                );
            }
            Some(Meaning::Leave { rule, state }) => {
                return format!("{} {}", tense("leaving", "leave"), at(*rule, *state));
            }
            Some(Meaning::Opaque(steps)) => {
                let one = |(rule, actions, values): &OpaqueStep| {
                    let texts: Vec<String> = actions.iter().map(Action::to_string).collect();
                    let name = &self.system.rules[*rule].name;
                    let owner =
                        if self.has_several() { format!(" in `{name}`") } else { String::new() };
                    format!("`{}`{owner}{}", texts.join("; "), with(values))
                };
                let together = if steps.len() > 1 { " as one step" } else { "" };
                list(steps.iter().map(one), "and") + together
            }
            Some(Meaning::Seen(seen)) => self.labels(seen),
            Some(Meaning::Data(Seen::Hidden, effect)) => format!("a step ({effect})"),
            Some(Meaning::Data(seen, effect)) => format!("{} ({effect})", self.labels(seen)),
        };
        format!("{}{done}", tense("", "do "))
    }

    /// The rules' own labels that look like this.
    fn labels(&self, seen: &Seen) -> String {
        let own = Side::BOTH.into_iter().flat_map(|side| {
            let labels = self.system.labels(side).into_iter();
            labels.filter(move |label| self.observers[side as usize].see(label) == *seen)
        });
        let own: BTreeSet<String> = own.map(|label| format!("`{label}`")).collect();
        if own.is_empty() { format!("`{seen}`") } else { list(own, "or") }
    }

    /// Where a step of one side is written.
    pub(super) fn places(&self, meaning: &Meaning, side: Side) -> Vec<Location> {
        match meaning {
            Meaning::Enter { rule, state, .. } | Meaning::Leave { rule, state } => {
                vec![self.system.rules[*rule].states[*state].at.clone()]
            }
            Meaning::Opaque(steps) => {
                let bare = |action: &Action| action.to_string().trim_matches(['[', ']']).to_owned();
                let written = steps.iter().filter_map(|(rule, actions, _)| {
                    let first = bare(actions.first()?);
                    self.system.rules[*rule]
                        .pattern(side)
                        .iter()
                        .find(|it| bare(&it.action) == first)
                });
                written.map(|arrow| arrow.at.clone()).collect()
            }
            Meaning::Seen(seen) | Meaning::Data(seen, _) => {
                let arrows = self.members.iter().flat_map(|&member| {
                    let arrows = self.system.arrows_of(member, side).iter();
                    arrows.filter(move |arrow| self.looks_like(member, arrow, side, seen))
                });
                arrows.filter(|_| *seen != Seen::Hidden).map(|arrow| arrow.at.clone()).collect()
            }
        }
    }

    /// Whether a transition, alone or under a law, can be seen as `seen`.
    fn looks_like(&self, member: Member, arrow: &Arrow, side: Side, seen: &Seen) -> bool {
        let gate =
            |term: &Term| if let Term::Node(gate, _) = term { Some(gate.clone()) } else { None };
        let tau = Term::leaf(Labels::TAU);
        let label = match &arrow.action {
            Action::Silent => &tau,
            Action::Label(label) => label,
            Action::Opaque(_) | Action::Statement(_) => return false,
        };
        let laws = self.system.laws(side).iter().filter(|law| {
            law.participants.iter().any(|(who, named)| *who == member && gate(named) == gate(label))
        });
        let mut results: Vec<&Term> = laws.map(|law| &law.result).collect();
        results.extend(results.is_empty().then_some(label));
        results.into_iter().any(|result| match (self.observers[side as usize].see(result), seen) {
            // The check has put values in the place of the metavariables.
            (Seen::Exactly(written, _), Seen::Exactly(filled, _)) => gate(&written) == gate(filled),
            (written, _) => written == *seen,
        })
    }

    /// The transitions of a rule that can be silent.
    pub(super) fn silent(&self, rule: usize, side: Side) -> Vec<&'a Arrow> {
        let arrows = self.system.rules[rule].pattern(side).iter();
        arrows.filter(|it| self.looks_like(Member::Rule(rule), it, side, &Seen::Hidden)).collect()
    }
}
