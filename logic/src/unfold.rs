//! From a formula to its equations. `negated` tells whether the negation of a part is wanted.

use crate::action::Action;
use crate::equations::{Equation, Equations, Fact, Node, Operator, favoured_by};
use crate::formula::{Author, Formula, Regular, Shape};
use reglue_base::Location;
use rustc_hash::FxHashMap;

pub(crate) fn unfold(formula: &Formula) -> Equations {
    let mut unfolder = Unfolder::default();
    let root = unfolder.formula(formula, false);
    Equations::new(unfolder.nodes, unfolder.actions, root)
}

#[derive(Default)]
struct Unfolder<'a> {
    nodes: Vec<Equation>,
    actions: Vec<Action>,
    action_numbers: FxHashMap<&'a Action, usize>,
    variables: Vec<(&'a str, Node)>,
    /// That of the nearest enclosing fixpoint.
    priority: u32,
}

/// What an equation stems from.
#[derive(Clone, Copy)]
struct Stem<'a> {
    origin: &'a Location,
    negated: bool,
}

static ANY_STEP: Action = Action::Constant(true);

impl<'a> Unfolder<'a> {
    fn formula(&mut self, formula: &'a Formula, negated: bool) -> Node {
        let first_new = self.nodes.len();
        let node = self.shape(formula, negated);
        if node >= first_new && formula.author != Author::Detail {
            self.nodes[node].says = Some(Fact { place: formula.origin.clone(), holds: !negated });
        }
        node
    }

    fn shape(&mut self, formula: &'a Formula, negated: bool) -> Node {
        let stem = Stem { origin: &formula.origin, negated };
        match &formula.shape {
            Shape::Constant(value) => self.constant(*value != negated, stem),
            Shape::Predicate(number, _) => {
                self.add(Operator::Predicate(*number, !negated), vec![], stem)
            }
            Shape::Unsettled(_) => self.add(Operator::Unsettled(negated), vec![], stem),
            Shape::Not(inner) => self.formula(inner, !negated),
            Shape::Junction { all, operands } => {
                let operands =
                    operands.iter().map(|operand| self.formula(operand, negated)).collect();
                self.junction(*all != negated, operands, stem)
            }
            Shape::Implies(sides) => {
                let operands =
                    vec![self.formula(&sides[0], !negated), self.formula(&sides[1], negated)];
                self.junction(negated, operands, stem)
            }
            // Two operands stand for any number: what can be said of the form is then true for every model.
            Shape::Machines { all, body, .. } => {
                let body = self.formula(body, negated);
                self.add(Operator::Junction { all: *all != negated }, vec![body, body], stem)
            }
            Shape::Modal { all, path, then } => {
                let then = self.formula(then, negated);
                self.path(*all != negated, path, then, stem)
            }
            Shape::Loop(path) => {
                self.fixpoint(!negated, stem, |this, again| this.path(negated, path, again, stem))
            }
            Shape::Until { all, weak, operands } => self.until(*all, *weak, operands, stem),
            Shape::Fixpoint { greatest, name, body } => {
                self.fixpoint(*greatest != negated, stem, |this, again| {
                    this.variables.push((name, again));
                    let body = this.formula(body, negated);
                    this.variables.pop();
                    body
                })
            }
            Shape::Variable(name) => {
                self.variables
                    .iter()
                    .rfind(|(bound, _)| bound == name)
                    .expect("variables are resolved")
                    .1
            }
        }
    }

    fn until(
        &mut self,
        all: bool,
        weak: bool,
        [left, right]: &'a [Formula; 2],
        stem: Stem,
    ) -> Node {
        let negated = stem.negated;
        let (left, right) = (self.formula(left, negated), self.formula(right, negated));
        self.fixpoint(weak != negated, stem, |this, again| {
            let every = all != negated;
            let mut onward = this.step(every, &ANY_STEP, false, again, stem);
            // Paths are maximal: one that stops here fails `A[f U g]`, and satisfies `E[f W g]`.
            if all != weak {
                let end = this.constant(every, stem);
                let stop = this.step(!every, &ANY_STEP, false, end, stem);
                onward = this.junction(every, vec![onward, stop], stem);
            }
            let stay = this.junction(!negated, vec![left, onward], stem);
            this.junction(negated, vec![right, stay], stem)
        })
    }

    /// `[path]then` if `all`, else `<path>then`.
    fn path(&mut self, all: bool, path: &'a Regular, then: Node, stem: Stem) -> Node {
        match path {
            Regular::Step { action, backward, .. } => self.step(all, action, *backward, then, stem),
            Regular::Test(test) => {
                let test = self.formula(test, all);
                self.junction(!all, vec![test, then], stem)
            }
            Regular::Sequence(parts) => {
                parts.iter().rfold(then, |then, part| self.path(all, part, then, stem))
            }
            Regular::Choice(parts) => {
                let operands = parts.iter().map(|part| self.path(all, part, then, stem)).collect();
                self.junction(all, operands, stem)
            }
            Regular::Star(part) => self.fixpoint(all, stem, |this, again| {
                let more = this.path(all, part, again, stem);
                this.junction(all, vec![then, more], stem)
            }),
            Regular::Plus(part) => self.fixpoint(all, stem, |this, again| {
                let after = this.junction(all, vec![then, again], stem);
                this.path(all, part, after, stem)
            }),
        }
    }

    fn step(
        &mut self,
        all: bool,
        action: &'a Action,
        backward: bool,
        then: Node,
        stem: Stem,
    ) -> Node {
        if *action == Action::Constant(false)
            || self.nodes[then].operator == Operator::Constant(all)
        {
            return self.constant(all, stem);
        }
        let action = *self.action_numbers.entry(action).or_insert_with(|| {
            self.actions.push(action.clone());
            self.actions.len() - 1
        });
        self.add(Operator::Modal { all, action, backward }, vec![then], stem)
    }

    fn junction(&mut self, all: bool, mut operands: Vec<Node>, stem: Stem) -> Node {
        operands.retain(|&operand| self.nodes[operand].operator != Operator::Constant(all));
        let decisive = operands
            .iter()
            .find(|&&operand| self.nodes[operand].operator == Operator::Constant(!all));
        match (decisive, operands.as_slice()) {
            (Some(&only), _) | (None, &[only]) => only,
            (None, []) => self.constant(all, stem),
            _ => self.add(Operator::Junction { all }, operands, stem),
        }
    }

    fn fixpoint(
        &mut self,
        greatest: bool,
        stem: Stem,
        body: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Node {
        let outer = self.priority;
        self.priority += u32::from(favoured_by(outer) != greatest);
        let binder = self.add(Operator::Fixpoint { priority: self.priority }, vec![], stem);
        let body = body(self, binder);
        self.priority = outer;
        self.nodes[binder].operands.push(body);
        if matches!(self.nodes[body].operator, Operator::Constant(_)) { body } else { binder }
    }

    fn constant(&mut self, value: bool, stem: Stem) -> Node {
        self.add(Operator::Constant(value), vec![], stem)
    }

    fn add(&mut self, operator: Operator, operands: Vec<Node>, stem: Stem) -> Node {
        self.nodes.push(Equation { operator, operands, origin: stem.origin.clone(), says: None });
        self.nodes.len() - 1
    }
}
