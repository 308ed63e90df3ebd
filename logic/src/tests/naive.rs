//! The textbook meaning of a formula: fixpoints by iteration, regular formulas as relations between states.

use crate::formula::{Formula, Regular, Shape};
use fixedbitset::FixedBitSet;
use reglue_lts::{Lts, Term};

/// A set of at most 64 states.
pub(super) type Set = u64;

pub(super) struct Naive<'a> {
    pub(super) lts: &'a Lts,
    pub(super) predicates: &'a [FixedBitSet],
    pub(super) variables: Vec<(String, Set)>,
}

pub(super) fn set_of(states: &FixedBitSet) -> Set {
    states.ones().map(|state| 1 << state).sum()
}

fn iterate(mut set: Set, mut next: impl FnMut(Set) -> Set) -> Set {
    loop {
        let before = set;
        set = next(set);
        if set == before {
            return set;
        }
    }
}

impl Naive<'_> {
    fn all(&self) -> Set {
        (1 << self.lts.state_count()) - 1
    }

    /// The states with a path to `goal`.
    fn before(&mut self, path: &Regular, goal: Set) -> Set {
        match path {
            Regular::Step { action, backward, .. } => {
                let steps = self.lts.transitions().filter(|(_, edge)| {
                    action.holds(&Term::parse_bag(self.lts.labels().name(edge.label)))
                });
                let ends = steps.map(|(source, edge)| {
                    if *backward { (edge.target, source) } else { (source, edge.target) }
                });
                ends.fold(0, |set, (from, to)| set | (goal >> to & 1) << from)
            }
            Regular::Test(test) => goal & self.states(test),
            Regular::Sequence(parts) => {
                parts.iter().rfold(goal, |goal, part| self.before(part, goal))
            }
            Regular::Choice(parts) => {
                parts.iter().fold(0, |set, part| set | self.before(part, goal))
            }
            Regular::Star(part) => iterate(goal, |set| set | self.before(part, set)),
            Regular::Plus(part) => iterate(0, |set| self.before(part, goal | set)),
        }
    }

    pub(super) fn states(&mut self, formula: &Formula) -> Set {
        let all = self.all();
        match &formula.shape {
            Shape::Constant(value) => all * Set::from(*value),
            Shape::Predicate(number, _) => set_of(&self.predicates[*number]),
            Shape::Unsettled(_) => 0,
            Shape::Machines { .. } => unreachable!("needs a model"),
            Shape::Not(inner) => all & !self.states(inner),
            Shape::Junction { all: true, operands } => {
                operands.iter().fold(all, |set, f| set & self.states(f))
            }
            Shape::Junction { operands, .. } => {
                operands.iter().fold(0, |set, f| set | self.states(f))
            }
            Shape::Implies(sides) => all & !self.states(&sides[0]) | self.states(&sides[1]),
            Shape::Modal { all: every, path, then } => {
                let flip = all * Set::from(*every);
                let goal = self.states(then) ^ flip;
                self.before(path, goal) ^ flip
            }
            Shape::Loop(path) => iterate(all, |set| self.before(path, set)),
            Shape::Until { all: every, weak, operands } => {
                let (left, right) = (self.states(&operands[0]), self.states(&operands[1]));
                iterate(all * Set::from(*weak), |set| {
                    let goes_on = |state: &u32| {
                        let mut next = self
                            .lts
                            .outgoing(*state)
                            .iter()
                            .map(|edge| set >> edge.target & 1 == 1)
                            .peekable();
                        match next.peek() {
                            None => *weak,
                            Some(_) if *every => next.all(|good| good),
                            Some(_) => next.any(|good| good),
                        }
                    };
                    right
                        | left
                            & self.lts.states().filter(goes_on).map(|state| 1 << state).sum::<Set>()
                })
            }
            Shape::Fixpoint { greatest, name, body } => {
                iterate(all * Set::from(*greatest), |set| {
                    self.variables.push((name.clone(), set));
                    let next = self.states(body);
                    self.variables.pop();
                    next
                })
            }
            Shape::Variable(name) => {
                self.variables.iter().rfind(|(bound, _)| bound == name).unwrap().1
            }
        }
    }
}
