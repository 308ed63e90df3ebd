//! What applying a rule system found: its matches, and the application conditions that fail.

use crate::{Candidate, Mark, Rejection, Renaming, Rule, RuleSystem};
use reglue_base::{Diagnostic, Severity};
use reglue_lts::State;
use std::fmt;

/// A condition on a model, without which the rule check says nothing about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "`meaning` says what each is")]
pub enum Condition {
    A1,
    A2,
    A3,
    A4,
    A5,
    A6,
    A7,
}

impl Condition {
    /// What it asks of a model, in a clause.
    pub fn meaning(self) -> &'static str {
        match self {
            Condition::A1 => {
                "the matched actions synchronise just as the left laws say, or else fire alone under their own names"
            }
            Condition::A2 => {
                "every use of a synchronising action, or of a replaced channel, is replaced"
            }
            Condition::A3 => "a label that stands for an old one is new to the model",
            Condition::A4 => "no control state in a match has transitions of different priorities",
            Condition::A5 => {
                "no synchronous send or receive that competes by priority has its other end in a changed machine"
            }
            Condition::A6 => {
                "no control state in a match is final or named by the property, which names no variable that a rule takes for local and ranges over no added machine (given final states, `ended` and `deadlock_free` range over all)"
            }
            Condition::A7 => {
                "each end of a replaced or added channel is one machine, which passes only its own variables, none that the property names, without errors"
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What happened when a rule system was applied to a model.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many matches of each rule were applied.
    pub matches: Vec<usize>,
    /// The conditions that fail, each once, with the first place found.
    pub violations: Vec<(Condition, Diagnostic)>,
    /// Matches that were left out, and why a rule did not match.
    pub notes: Vec<Diagnostic>,
    /// For each time that channels were replaced, their names, in the order of the `replace` lines.
    pub channels: Vec<Vec<String>>,
    /// How the new model's labels read in the terms of the old one.
    pub renaming: Renaming,
}

/// How messages name the parts of a process or machine.
pub(crate) trait Naming {
    fn process(&self) -> String;
    fn state(&self, state: State) -> String;
    fn transition(&self, position: u32) -> String;
}

impl Report {
    pub(crate) fn new(system: &RuleSystem) -> Self {
        Report { matches: vec![0; system.rules.len()], ..Report::default() }
    }

    /// Whether the model meets this condition.
    pub fn meets(&self, condition: Condition) -> bool {
        self.violations.iter().all(|(failed, _)| *failed != condition)
    }

    /// Whether any rule was applied.
    pub fn changed(&self) -> bool {
        self.matches.iter().any(|&count| count > 0)
    }

    /// Records that a condition fails, unless that is already known.
    pub fn violate(&mut self, condition: Condition, mut how: Diagnostic) {
        if self.meets(condition) {
            how.severity = Severity::Warning;
            how.message = format!("condition {condition} fails: {}", how.message);
            self.violations.push((condition, how));
        }
    }

    /// Keeps one note for each rule.
    pub(crate) fn note(&mut self, rule: &Rule, message: String) -> Option<&mut Diagnostic> {
        let about_rule = |note: &Diagnostic| {
            note.marks.first().is_some_and(|(place, _)| place.span == rule.at.span)
        };
        if self.notes.iter().any(about_rule) {
            return None;
        }
        self.notes.push(Diagnostic::new(Severity::Note, message).mark(rule.at.clone(), ""));
        self.notes.last_mut()
    }

    pub(crate) fn note_conflict(&mut self, rule: &Rule, states: &[State], names: &impl Naming) {
        let message = format!(
            "a match of `{}` in {} ({}) overlaps an earlier one and is left out; matches are taken greedily, rule by rule, in the order of the states",
            rule.name,
            names.process(),
            placement(rule, states, names),
        );
        self.note(rule, message);
    }

    pub(crate) fn note_near_miss(
        &mut self,
        rule: &Rule,
        candidate: &Candidate,
        names: &impl Naming,
    ) {
        let Some(rejection) = candidate.rejection else { return };
        let (state, fault) = match rejection {
            Rejection::Identified(a, b) => (
                b,
                format!(
                    "{} and {} would be one state, which only `glue` states may be",
                    rule.states[a], rule.states[b]
                ),
            ),
            Rejection::Initial(state) => (
                state,
                format!(
                    "{} would be the initial state, which only an `in` or `glue` state may be",
                    rule.states[state]
                ),
            ),
            Rejection::Entered(state, edge) => (
                state,
                format!(
                    "{} also leads into {}, which is not marked `in` or `glue`",
                    names.transition(edge),
                    rule.states[state]
                ),
            ),
            Rejection::Left(state, edge) => (
                state,
                format!(
                    "{} also leaves {}, which is not marked `exit` or `glue`",
                    names.transition(edge),
                    rule.states[state]
                ),
            ),
        };
        let message = format!(
            "`{}` almost matches in {} ({})",
            rule.name,
            names.process(),
            placement(rule, &candidate.states, names)
        );
        if let Some(note) = self.note(rule, message) {
            note.marks.push((rule.states[state].at.clone(), format!("but {fault}")));
        }
    }
}

fn placement(rule: &Rule, states: &[State], names: &impl Naming) -> String {
    let named =
        rule.marked(|mark| mark != Mark::New).filter(|&state| rule.states[state].name.is_some());
    named
        .map(|state| format!("{} at {}", rule.states[state], names.state(states[state])))
        .collect::<Vec<_>>()
        .join(", ")
}
