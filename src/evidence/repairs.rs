//! Small changes to a rule system after which its check passes.

use super::{flaws, needed};
use crate::check::{GroupCheck, StageCheck};
use crate::transform::RuleSystem;
use reglue_base::{Budget, Result};
use reglue_lts::Term;
use reglue_rules::{Action, Mark, Member, Question, Side, SideCondition};
use std::fmt;

/// How many combinations of narrower marks are tried.
const MOST_MARKINGS: usize = 64;
/// How many repairs of one kind are given.
const MOST_OF_A_KIND: usize = 2;

/// Changes that were checked together. Displays as advice.
#[derive(Clone, Debug)]
pub struct Repair {
    /// The rule system with the changes made.
    pub system: RuleSystem,
    advice: String,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.advice)
    }
}

#[derive(Clone)]
enum Edit {
    /// A rule, one of its `glue` states, and a narrower mark.
    Mark(usize, usize, Mark),
    /// A rule, and a further condition on its metavariables.
    Where(usize, Question, Vec<String>),
    /// A new label, and the old one that it is to stand for.
    StandsFor(Term, Term),
}

impl Edit {
    fn apply(&self, system: &mut RuleSystem) {
        match self.clone() {
            Edit::Mark(rule, state, mark) => system.rules[rule].states[state].mark = mark,
            Edit::Where(rule, question, arguments) => {
                let at = system.rules[rule].at.clone();
                let condition = SideCondition { question, negated: false, arguments, at };
                system.rules[rule].conditions.push(condition);
            }
            Edit::StandsFor(new, old) => system.renaming.pairs.push((new, old)),
        }
    }

    fn rule(&self) -> Option<usize> {
        match self {
            Edit::Mark(rule, ..) | Edit::Where(rule, ..) => Some(*rule),
            Edit::StandsFor(..) => None,
        }
    }

    /// What is to be written.
    fn text(&self, system: &RuleSystem) -> String {
        match self {
            Edit::Mark(rule, state, mark) => {
                let word = if mark.is_in() { "in" } else { "exit" };
                format!("`{word} {}`", system.rules[*rule].states[*state])
            }
            Edit::Where(_, question, arguments) => {
                let word = match question {
                    Question::Local => "local",
                    Question::CannotBlock => "cannot_block",
                    _ => "independent",
                };
                format!("{word}({})", arguments.join(", "))
            }
            Edit::StandsFor(new, old) => format!("`label {new} stands for {old}`"),
        }
    }
}

fn advice(system: &RuleSystem, edits: &[Edit]) -> String {
    let clauses = edits.chunk_by(|a, b| a.rule() == b.rule()).map(|edits| {
        let texts: Vec<String> = edits.iter().map(|edit| edit.text(system)).collect();
        let rule = edits[0].rule().map_or("", |rule| &system.rules[rule].name);
        match edits[0] {
            Edit::Mark(..) => format!("{} in place of `glue` in `{rule}`", texts.join(" and ")),
            Edit::Where(..) => format!("`where {}` in `{rule}`", texts.join(", ")),
            Edit::StandsFor(..) => texts.join(" and "),
        }
    });
    let price = match edits[0] {
        Edit::StandsFor(..) => "the new label is then read as the old one",
        _ => "it then matches in fewer places",
    };
    format!("with {}; {price}", clauses.collect::<Vec<_>>().join(", and "))
}

/// Adds each repair to `found` as soon as it is confirmed.
pub(super) fn find(
    system: &RuleSystem,
    stage: &StageCheck,
    found: &mut Vec<Repair>,
    budget: &Budget,
) -> Result<()> {
    let failed = stage.groups.iter().flatten().filter(|group| !group.passed());
    let rules: Vec<usize> = (failed.flat_map(|group| &group.members))
        .filter_map(|member| if let Member::Rule(rule) = member { Some(*rule) } else { None })
        .collect();
    let edited = |edits: &[Edit]| {
        let mut edited = system.clone();
        edits.iter().for_each(|edit| edit.apply(&mut edited));
        edited
    };
    let known_flaws = flaws(system).len();
    // A rule that can no longer match would pass, too.
    let passes = |edits: &[Edit]| {
        let edited = edited(edits);
        Ok(flaws(&edited).len() <= known_flaws
            && reglue_rules::check(&edited, &stage.observer, budget)?
                .iter()
                .all(GroupCheck::passed))
    };
    let mut add = |edits: &[Edit]| {
        found.push(Repair { system: edited(edits), advice: advice(system, edits) });
    };
    let marks = narrower_marks(system, &rules);
    let pairs = (0..marks.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let pairs = pairs.map(|pair| pair.map(|edit| marks[edit].clone()).to_vec()).filter(
        |pair| !matches!(pair[..], [Edit::Mark(a, s, _), Edit::Mark(b, t, _)] if (a, s) == (b, t)),
    );
    let singly = |edits: &[Edit]| edits.iter().map(|edit| vec![edit.clone()]).collect::<Vec<_>>();
    let mut try_each = |candidates: Vec<Vec<Edit>>| -> Result<bool> {
        let mut count = 0;
        for edits in candidates.iter().take(MOST_MARKINGS) {
            if count < MOST_OF_A_KIND && passes(edits)? {
                add(edits);
                count += 1;
            }
        }
        Ok(count > 0)
    };
    if !try_each(singly(&marks))? {
        try_each(pairs.take(MOST_MARKINGS).collect())?;
    }
    try_each(singly(&renamings(system)))?;
    if let Some(edits) = needed(conditions(system, &rules), passes)?.filter(|it| !it.is_empty()) {
        add(&edits);
    }
    Ok(())
}

/// A state becomes `in` only if the pattern goes on from it, and `exit` only if the pattern leads to it.
fn narrower_marks(system: &RuleSystem, rules: &[usize]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &index in rules {
        let rule = &system.rules[index];
        for state in rule.marked(|mark| mark == Mark::Glue) {
            if rule.left.iter().any(|arrow| arrow.source == state) {
                edits.push(Edit::Mark(index, state, Mark::In));
            }
            if rule.left.iter().any(|arrow| arrow.target == state) {
                edits.push(Edit::Mark(index, state, Mark::Exit));
            }
        }
    }
    edits
}

/// Each label that only the right side has, for each that only the left has.
fn renamings(system: &RuleSystem) -> Vec<Edit> {
    let [left, right] = Side::BOTH.map(|side| system.labels(side));
    let only = |these: &[Term], those: &[Term]| {
        let own = these.iter().filter(|label| !those.contains(label) && !label.has_holes());
        own.cloned().collect::<std::collections::BTreeSet<_>>()
    };
    let (gone, new) = (only(&left, &right), only(&right, &left));
    let pairs = new.iter().flat_map(|new| gone.iter().map(move |old| (new.clone(), old.clone())));
    pairs.map(|(new, old)| Edit::StandsFor(new, old)).take(MOST_MARKINGS).collect()
}

/// All that the check could make use of, were it promised of the rules' statements.
fn conditions(system: &RuleSystem, rules: &[usize]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &index in rules.iter().filter(|_| reglue_rules::slco::needs_network(system).is_none()) {
        let (mut all, mut whole) = (Vec::new(), Vec::new());
        let on_channel =
            |action: &Action| matches!(action, Action::Statement(it) if it.port().is_some());
        for arrow in system.rules[index].left.iter().filter(|arrow| !on_channel(&arrow.action)) {
            for name in arrow.action.metavariables().into_iter().map(|name| format!("${name}")) {
                let is_step = matches!(arrow.action, Action::Opaque(Term::Hole(_)));
                whole.extend((is_step && !whole.contains(&name)).then(|| name.clone()));
                all.extend((!all.contains(&name)).then_some(name));
            }
        }
        let one = |question| move |name: &String| Edit::Where(index, question, vec![name.clone()]);
        edits.extend(all.iter().map(one(Question::Local)));
        edits.extend(whole.iter().map(one(Question::CannotBlock)));
        edits.extend(
            whole.windows(2).map(|two| Edit::Where(index, Question::Independent, two.to_vec())),
        );
    }
    edits
}
