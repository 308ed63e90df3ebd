//! The rule check laid open, for pictures: its extended patterns, and its systems before abstraction.
//!
//! It is the same check with a notebook beside it. A verdict always comes from a run without one.

use super::extend::{Kind, Move};
use super::normal::Does;
use super::{Composed, GroupCheck, check_group};
use crate::{Action, Observer, Rule, RuleSystem};
use reglue_base::{Budget, Result};
use reglue_lts::{Labels, Lts};

/// The states of a larger system get no names.
pub(super) const MOST_NAMED: usize = 200;

/// The check of one group, and how it came about.
#[derive(Clone, Debug)]
pub struct Anatomy {
    /// What [`check`](super::check) gives.
    pub check: GroupCheck,
    /// Each rule's index, with its left and its right pattern as they were extended.
    pub extended: Vec<(usize, [Vec<ExtendedStep>; 2])>,
    /// For each side, and each state of its composed system: where each member is, or `None` for outside. Empty if it is large.
    pub places: Vec<Vec<Vec<Option<String>>>>,
    /// For each side, and each transition of its composed system: its label before abstraction, if it was open to that.
    pub causes: Vec<Vec<Option<String>>>,
}

/// A transition of an extended pattern, between states of its rule or `None` for outside.
pub type ExtendedStep = (Option<usize>, String, Option<usize>);

/// As [`check`](super::check), with the anatomy of each group.
pub fn dissect(system: &RuleSystem, observer: &Observer, budget: &Budget) -> Result<Vec<Anatomy>> {
    system
        .groups()
        .into_iter()
        .map(|members| check_group(system, members, observer, true, budget))
        .collect()
}

/// What is noted while a group is composed. A closed one notes nothing, and changes no label.
#[derive(Default)]
pub(super) struct Notebook {
    pub(super) is_open: bool,
    extended: Vec<(usize, [Vec<ExtendedStep>; 2])>,
    pub(super) places: Vec<Vec<Vec<Option<String>>>>,
    /// The true label and the cause for which each label `c<n>` stands in.
    stand_ins: Vec<(String, String)>,
    causes: Vec<Vec<Option<String>>>,
}

impl Notebook {
    pub(super) fn new(is_open: bool) -> Self {
        Notebook { is_open, ..Notebook::default() }
    }

    pub(super) fn note_patterns(&mut self, index: usize, rule: &Rule, sides: &[Vec<Move>; 2]) {
        let step = |step: &Move| {
            let label = match step.kind {
                Kind::Enter(state) => format!("enter({})", rule.state_name(state)),
                Kind::Leave(state) => format!("leave({})", rule.state_name(state)),
                Kind::Inside(Does::Silent) => Labels::TAU.into(),
                Kind::Inside(Does::Label(term)) => term.to_string(),
                Kind::Inside(Does::System(statement)) => statement.to_string(),
                Kind::Inside(Does::Opaque(run)) => {
                    run.iter().map(Action::to_string).collect::<Vec<_>>().join("; ")
                }
            };
            (step.source, label, step.target)
        };
        let each = || sides.each_ref().map(|moves| moves.iter().map(step).collect());
        self.extended.extend(self.is_open.then(|| (index, each())));
    }

    /// The label to compose with, from which [`Notebook::restore`] can tell the cause.
    pub(super) fn label(&mut self, label: String, cause: impl FnOnce() -> String) -> String {
        if !self.is_open {
            return label;
        }
        self.stand_ins.push((label, cause()));
        format!("c{}", self.stand_ins.len() - 1)
    }

    /// Gives both systems their true labels.
    pub(super) fn restore(&mut self, composed: &mut Composed) {
        let find = |name: &str| self.stand_ins.get(name.strip_prefix('c')?.parse::<usize>().ok()?);
        for lts in [&mut composed.left, &mut composed.right].into_iter().filter(|_| self.is_open) {
            let causes =
                lts.edges().iter().map(|edge| Some(find(lts.labels().name(edge.label))?.1.clone()));
            self.causes.push(causes.collect());
            *lts = Lts::clone(lts)
                .relabel(|name| find(name).map_or(name, |(label, _)| label).to_owned());
        }
    }

    pub(super) fn beside(self, check: GroupCheck) -> Anatomy {
        Anatomy { check, extended: self.extended, places: self.places, causes: self.causes }
    }
}

/// The variables in each state of `lts`, which was built from `program`; none if it is large.
pub(super) fn vectors(program: &reglue_explore::Program, lts: &Lts) -> Vec<Vec<i32>> {
    let count = if lts.state_count() > MOST_NAMED { 0 } else { lts.state_count() };
    let (mut interpreter, mut vectors) =
        (reglue_explore::Interpreter::new(program), vec![program.initial(); count]);
    for state in 0..count {
        let (vector, row) = (vectors[state].clone(), lts.outgoing(state as u32));
        let stepped = interpreter.for_each_successor(&vector, |next| {
            vectors[row[next.choice].target as usize] = next.state.to_vec();
        });
        stepped.expect("it was explored without an error");
    }
    vectors
}
