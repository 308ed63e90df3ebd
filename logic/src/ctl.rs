//! Properties as plain CTL over state predicates, for tools that know no actions.

use crate::Property;
use crate::action::Action;
use crate::formula::{Formula, Regular, Shape};
use reglue_base::Location;

/// A CTL formula over maximal paths, finite or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Ctl {
    /// `true` or `false`.
    Constant(bool),
    /// A position in [`Properties::predicates`](crate::Properties::predicates).
    Predicate(usize),
    /// Negation.
    Not(Box<Ctl>),
    /// The conjunction of `operands` if `all`, else their disjunction.
    Junction { all: bool, operands: Vec<Ctl> },
    /// `AX then` if `all`, else `EX then`.
    Next { all: bool, then: Box<Ctl> },
    /// `A[f U g]` if `all`, else `E[f U g]`; with `W` if `weak`.
    Until { all: bool, weak: bool, operands: Box<[Ctl; 2]> },
}

/// A part that CTL lacks, and what kind of thing it is.
type Beyond = (Location, &'static str);

impl Property {
    /// The property in CTL, or a part of it that CTL lacks and what that is.
    pub fn as_ctl(&self) -> Result<Ctl, (Location, &'static str)> {
        if self.is_fair() {
            Err((self.place().clone(), "fairness"))
        } else {
            state(&self.claim.formula)
        }
    }
}

fn state(formula: &Formula) -> Result<Ctl, Beyond> {
    let beyond = |what| Err((formula.origin.clone(), what));
    Ok(match &formula.shape {
        Shape::Constant(value) => Ctl::Constant(*value),
        Shape::Predicate(number, _) => Ctl::Predicate(*number),
        Shape::Not(body) => Ctl::Not(Box::new(state(body)?)),
        Shape::Junction { all, operands } => Ctl::Junction {
            all: *all,
            operands: operands.iter().map(state).collect::<Result<_, _>>()?,
        },
        Shape::Implies(both) => Ctl::Junction {
            all: false,
            operands: vec![Ctl::Not(Box::new(state(&both[0])?)), state(&both[1])?],
        },
        Shape::Until { all, weak, operands } => Ctl::Until {
            all: *all,
            weak: *weak,
            operands: Box::new([state(&operands[0])?, state(&operands[1])?]),
        },
        Shape::Modal { all, path, then } => {
            let steps = if let Regular::Sequence(steps) = path {
                steps
            } else {
                std::slice::from_ref(path)
            };
            let is_short = steps.len() <= crate::MAX_NESTING;
            let then = state(then)?;
            match steps
                .iter()
                .rev()
                .try_fold(then, |then, step| modal(*all, step, then).filter(|_| is_short))
            {
                Some(whole) => whole,
                None => return beyond("modalities other than over `true`, `true*` and `true+`"),
            }
        }
        _ => return beyond("fixpoints and loops"),
    })
}

fn modal(all: bool, path: &Regular, then: Ctl) -> Option<Ctl> {
    let is_any = |path: &Regular| {
        matches!(path, Regular::Step { action: Action::Constant(true), backward: false, .. })
    };
    let next = |then| Ctl::Next { all, then: Box::new(then) };
    let repeated = |then| {
        let operands = if all { [then, Ctl::Constant(false)] } else { [Ctl::Constant(true), then] };
        Ctl::Until { all, weak: all, operands: Box::new(operands) }
    };
    match path {
        Regular::Star(step) if is_any(step) => Some(repeated(then)),
        Regular::Plus(step) if is_any(step) => Some(next(repeated(then))),
        _ => is_any(path).then(|| next(then)),
    }
}
