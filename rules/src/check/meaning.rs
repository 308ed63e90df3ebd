//! The labels of the two systems that the check compares.

use super::{Halt, too_large};
use crate::{Action, RuleSystem, Seen};
use reglue_lts::{Labels, Lts, LtsBuilder, State};
use rustc_hash::FxHashMap;

const MAX_JOINT_STEPS: usize = 100_000;

/// A rule, its action or run of statements, and any choice of values that goes with it.
pub type OpaqueStep = (usize, Vec<Action>, String);

/// What a visible label of a composed system stands for. Rules and their states are given by index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The process comes into a match.
    Enter {
        /// The rule.
        rule: usize,
        /// Where it comes in.
        state: usize,
        /// Which instance of the rule, if there are several.
        values: String,
    },
    /// The process goes on outside a match.
    Leave {
        /// The rule.
        rule: usize,
        /// Where it goes on from.
        state: usize,
    },
    /// Opaque steps of one or more rules at once.
    Opaque(Vec<OpaqueStep>),
    /// An action that the property sees.
    Seen(Seen),
    /// A step that also tests or stores a value in a rule's own machine, as the text says.
    Data(Seen, String),
}

impl Meaning {
    /// A short label, in the names of the rule system.
    pub fn show(&self, system: &RuleSystem) -> String {
        let qualified = |rule: usize, text: String| match system.rules.len() {
            1 => text,
            _ => format!("{}.{text}", system.rules[rule].name),
        };
        let state = |rule: usize, state: usize| {
            qualified(rule, system.rules[rule].states[state].to_string())
        };
        let with = |text: String, values: &str| {
            if values.is_empty() { text } else { format!("{text} with {values}") }
        };
        match self {
            Meaning::Enter { rule, state: at, values } => {
                with(format!("enter({})", state(*rule, *at)), values)
            }
            Meaning::Leave { rule, state: at } => format!("leave({})", state(*rule, *at)),
            Meaning::Opaque(steps) => {
                let run = |actions: &[Action]| {
                    actions.iter().map(Action::to_string).collect::<Vec<_>>().join("; ")
                };
                let steps = steps
                    .iter()
                    .map(|(rule, actions, values)| with(qualified(*rule, run(actions)), values));
                steps.collect::<Vec<_>>().join(" * ")
            }
            Meaning::Seen(seen) => seen.to_string(),
            Meaning::Data(Seen::Hidden, effect) => effect.clone(),
            Meaning::Data(seen, effect) => format!("{seen} with {effect}"),
        }
    }
}

/// The two sides of a group, extended, composed and abstracted.
#[derive(Clone, Debug)]
pub struct Composed {
    /// The left patterns under the left laws.
    pub left: Lts,
    /// The right patterns and what is added, under the right laws.
    pub right: Lts,
    meanings: Vec<Meaning>,
}

impl Composed {
    /// What a label of either system stands for; `None` for the silent one.
    pub fn meaning(&self, label: &str) -> Option<&Meaning> {
        Vocabulary::find(&self.meanings, label)
    }
}

/// Gives each meaning a label that is nothing else's, whatever the user's own labels look like.
#[derive(Default)]
pub(super) struct Vocabulary {
    meanings: Vec<Meaning>,
    numbers: FxHashMap<Meaning, usize>,
}

impl Vocabulary {
    pub(super) fn label(&mut self, meaning: Meaning) -> String {
        if meaning == Meaning::Seen(Seen::Hidden) {
            return Labels::TAU.to_owned();
        }
        let number = self.numbers.entry(meaning).or_insert_with_key(|meaning| {
            self.meanings.push(meaning.clone());
            self.meanings.len() - 1
        });
        format!("m{number}")
    }

    fn find<'a>(meanings: &'a [Meaning], label: &str) -> Option<&'a Meaning> {
        meanings.get(label.strip_prefix('m')?.parse::<usize>().ok()?)
    }

    /// Adds the joint opaque steps to both systems.
    pub(super) fn finish(
        mut self,
        system: &RuleSystem,
        [left, right]: [Lts; 2],
        budget: &reglue_base::Budget,
    ) -> Result<Composed, Halt> {
        let (left, right) =
            (self.join_opaque(system, left, budget)?, self.join_opaque(system, right, budget)?);
        Ok(Composed { left, right, meanings: self.meanings })
    }

    /// The rest of a model may make opaque steps of different rules fire together. Each moves only its own
    /// rule, so a joint step ends where they do one after the other.
    fn join_opaque(
        &mut self,
        system: &RuleSystem,
        lts: Lts,
        budget: &reglue_base::Budget,
    ) -> Result<Lts, Halt> {
        let opaque: Vec<_> = (lts.labels().iter())
            .map(|(_, label)| {
                if let Some(Meaning::Opaque(steps)) = Self::find(&self.meanings, label) {
                    steps.first().cloned()
                } else {
                    None
                }
            })
            .collect();
        let mut rules = opaque.iter().flatten().map(|(rule, ..)| rule);
        if rules.next().is_none_or(|first| rules.all(|other| other == first)) {
            return Ok(lts);
        }
        let (mut joined, mut count) = (LtsBuilder::default(), 0);
        for source in lts.states() {
            budget.check_time()?;
            for edge in lts.outgoing(source) {
                joined.add(source, lts.labels().name(edge.label), edge.target);
            }
            let mut open: Vec<(Vec<OpaqueStep>, State)> = vec![(Vec::new(), source)];
            while let Some((steps, state)) = open.pop() {
                for edge in lts.outgoing(state) {
                    let later = |(rule, ..): &(usize, _, _)| {
                        steps.last().is_none_or(|(last, ..)| rule > last)
                    };
                    if let Some(step) = opaque[edge.label.index()].clone().filter(later) {
                        open.push(([&steps[..], &[step]].concat(), edge.target));
                    }
                }
                if steps.len() > 1 {
                    count += 1;
                    if count > MAX_JOINT_STEPS {
                        return Err(too_large(system, MAX_JOINT_STEPS, "joint opaque steps"));
                    }
                    joined.add(source, &self.label(Meaning::Opaque(steps)), state);
                }
            }
        }
        Ok(joined.build(lts.initial()))
    }
}
