//! Formulas with their names resolved, and their macros and finite quantifiers expanded.

use crate::action::Action;
use reglue_base::Location;

/// A condition on a state of an SLCO model, for the model's own compiler to read.
#[derive(Clone, Debug)]
pub struct Predicate {
    /// Its text: `p.M@s`, or what stands between the braces. Bound names are replaced by their values.
    pub place: Location,
    /// Whether it is `p.M@s`, rather than an expression.
    pub is_control_state: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) shape: Shape,
    /// What the user wrote for it: inside a pattern of the library, that is the call.
    pub(crate) origin: Location,
    pub(crate) author: Author,
}

/// Who wrote a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    User,
    /// The library, as the whole of what the user called.
    Pattern,
    /// The library or this crate, as a part of something else.
    Detail,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Constant(bool),
    /// With its position among the predicates of its file.
    Predicate(usize, Predicate),
    /// A condition that only a model can give a meaning, as it is written. False on a model without machines.
    Unsettled(String),
    Not(Box<Formula>),
    Junction {
        all: bool,
        operands: Vec<Formula>,
    },
    Implies(Box<[Formula; 2]>),
    Modal {
        all: bool,
        path: Regular,
        then: Box<Formula>,
    },
    Loop(Regular),
    /// `AF` and `EF` have `true` on the left; `AG` and `EG` are weak, with `false` on the right.
    Until {
        all: bool,
        weak: bool,
        operands: Box<[Formula; 2]>,
    },
    /// No enclosing binder has the same name.
    Fixpoint {
        greatest: bool,
        name: String,
        body: Box<Formula>,
    },
    Variable(String),
    /// A quantifier over the machines of a model that is not known yet.
    Machines {
        all: bool,
        name: String,
        body: Box<Formula>,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Regular {
    Step { action: Action, backward: bool, origin: Location },
    Test(Box<Formula>),
    Sequence(Vec<Regular>),
    Choice(Vec<Regular>),
    Star(Box<Regular>),
    Plus(Box<Regular>),
}

impl Formula {
    /// A part of the formula at `origin` that has no text of its own.
    pub(crate) fn detail(shape: Shape, origin: &Location) -> Self {
        Formula { shape, origin: origin.clone(), author: Author::Detail }
    }

    /// A conjunction or disjunction of any number of formulas.
    pub(crate) fn junction(all: bool, mut operands: Vec<Formula>) -> Shape {
        match operands.len() {
            0 | 1 => operands.pop().map_or(Shape::Constant(all), |only| only.shape),
            _ => Shape::Junction { all, operands },
        }
    }

    /// Calls `visit` on the action formula of every step.
    pub(crate) fn each_action(&mut self, visit: &mut impl FnMut(&mut Action)) {
        match &mut self.shape {
            Shape::Constant(_)
            | Shape::Predicate(..)
            | Shape::Unsettled(_)
            | Shape::Variable(_) => {}
            Shape::Not(body) | Shape::Fixpoint { body, .. } | Shape::Machines { body, .. } => {
                body.each_action(visit);
            }
            Shape::Junction { operands, .. } => {
                operands.iter_mut().for_each(|f| f.each_action(visit))
            }
            Shape::Implies(operands) | Shape::Until { operands, .. } => {
                operands.iter_mut().for_each(|f| f.each_action(visit));
            }
            Shape::Modal { path, then, .. } => {
                path.each_action(visit);
                then.each_action(visit);
            }
            Shape::Loop(path) => path.each_action(visit),
        }
    }
}

impl Regular {
    fn each_action(&mut self, visit: &mut impl FnMut(&mut Action)) {
        match self {
            Regular::Step { action, .. } => visit(action),
            Regular::Test(formula) => formula.each_action(visit),
            Regular::Sequence(parts) | Regular::Choice(parts) => {
                parts.iter_mut().for_each(|part| part.each_action(visit));
            }
            Regular::Star(part) | Regular::Plus(part) => part.each_action(visit),
        }
    }
}
