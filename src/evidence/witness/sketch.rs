//! A candidate model, in a form that is easy to vary.

use reglue_lts::Term;
use reglue_rules::{Action, Mark};
use reglue_slco::syntax::Channel;

/// Processes or state machines, and what ties them together. Parts without steps are left out of the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sketch {
    pub(super) parts: Vec<Part>,
    pub(super) links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// Actions of distinct parts that fire together, and the label of that step.
    Law(Vec<(usize, Term)>, Term),
    Channel(Channel),
    /// The value with which the variables of this name start.
    Initial(String, i32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub(super) initial: usize,
    /// For each state, which steps can be attached without spoiling a match.
    pub(super) marks: Vec<Mark>,
    /// The states before this one are those that the property names.
    pub(super) named: usize,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) source: usize,
    pub(super) action: Action,
    pub(super) target: usize,
    pub(super) priority: i32,
    /// Whether it is part of a left pattern.
    pub(super) planted: bool,
}

impl Sketch {
    pub(super) fn new(parts: usize, named: usize) -> Self {
        let marks = vec![Mark::Glue; named + 1];
        let part = Part { initial: named, marks, named, steps: Vec::new() };
        Sketch { parts: vec![part; parts], links: Vec::new() }
    }

    /// The positions of the parts that have steps.
    pub(super) fn used(&self) -> Vec<usize> {
        (0..self.parts.len()).filter(|&part| !self.parts[part].steps.is_empty()).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.parts.iter().map(|part| part.steps.len()).sum()
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = &Channel> {
        let links = self.links.iter();
        links
            .filter_map(|link| if let Link::Channel(channel) = link { Some(channel) } else { None })
    }
}

impl Part {
    pub(super) fn add_state(&mut self) -> usize {
        self.marks.push(Mark::Glue);
        self.marks.len() - 1
    }

    pub(super) fn add_step(&mut self, source: usize, action: Action, target: usize) {
        self.steps.push(Step { source, action, target, priority: 0, planted: false });
    }

    /// The states that its steps lead to from the initial one, breadth first.
    pub(super) fn reachable(&self) -> Vec<usize> {
        let (mut found, mut next) = (vec![self.initial], 0);
        while let Some(&state) = found.get(next) {
            for step in self.steps.iter().filter(|step| step.source == state) {
                found.extend((!found.contains(&step.target)).then_some(step.target));
            }
            next += 1;
        }
        found
    }

    /// The reachable states, and then the others that have steps.
    pub(super) fn states(&self) -> Vec<usize> {
        let mut found = self.reachable();
        for state in self.steps.iter().flat_map(|step| [step.source, step.target]) {
            found.extend((!found.contains(&state)).then_some(state));
        }
        found
    }

    /// Each step once, in the order of [`Part::states`], with the positions of its ends there.
    pub(super) fn numbered(&self) -> Vec<(usize, &Step, usize)> {
        let states = self.states();
        let number =
            |state| states.iter().position(|&other| other == state).expect("it has a step");
        let mut steps = Vec::new();
        for step in &self.steps {
            let numbered = (number(step.source), step, number(step.target));
            steps.extend((!steps.contains(&numbered)).then_some(numbered));
        }
        steps.sort_by_key(|&(source, _, target)| (source, target));
        steps
    }

    pub(super) fn drop_unreachable(&mut self) {
        let reachable = self.reachable();
        self.steps.retain(|step| reachable.contains(&step.source));
    }

    /// Makes two states one, and returns it. A name is kept.
    pub(super) fn merge(&mut self, a: usize, b: usize) -> usize {
        let (kept, gone) = (a.min(b), a.max(b));
        if self.marks[kept] == Mark::Glue {
            self.marks[kept] = self.marks[gone];
        }
        let ends = self.steps.iter_mut().flat_map(|step| [&mut step.source, &mut step.target]);
        ends.chain([&mut self.initial]).filter(|end| **end == gone).for_each(|end| *end = kept);
        kept
    }
}
