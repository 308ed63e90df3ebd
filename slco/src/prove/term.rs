//! Terms over 32-bit integers in which every operation has a value.

use egg::{Id, Language, Symbol, define_language};
use reglue_explore::{Binary, Unary};
use rustc_hash::FxHashMap;

define_language! {
    /// A truth value is 0 or 1, and the operands of `not`, `and` and `or` are always truth values.
    pub(super) enum Term {
        Number(i32),
        "+" = Add([Id; 2]),
        "*" = Mul([Id; 2]),
        "/" = Div([Id; 2]),
        "%" = Rem([Id; 2]),
        "**" = Pow([Id; 2]),
        "=" = Eq([Id; 2]),
        "<" = Lt([Id; 2]),
        "and" = And([Id; 2]),
        "or" = Or([Id; 2]),
        "not" = Not(Id),
        "byte" = Byte(Id),
        "if" = If([Id; 3]),
        // A function of which nothing is known.
        Apply(Symbol, Vec<Id>),
    }
}

impl Term {
    pub(super) fn operator(&self) -> Option<Binary> {
        Some(match self {
            Term::Add(_) => Binary::Add,
            Term::Mul(_) => Binary::Mul,
            Term::Div(_) => Binary::Div,
            Term::Rem(_) => Binary::Rem,
            Term::Pow(_) => Binary::Pow,
            Term::Eq(_) => Binary::Eq,
            Term::Lt(_) => Binary::Lt,
            Term::And(_) => Binary::And,
            Term::Or(_) => Binary::Or,
            _ => return None,
        })
    }

    /// Its value, if its operands have one and it is no unknown function. Where a model would raise an error, 0.
    pub(super) fn evaluate(&self, operand: impl Fn(Id) -> Option<i32>) -> Option<i32> {
        Some(match *self {
            Term::Number(value) => value,
            Term::Not(only) => Unary::Not.apply(operand(only)?),
            Term::Byte(only) => Unary::Byte.apply(operand(only)?),
            Term::If([test, then, otherwise]) => {
                operand(if operand(test)? != 0 { then } else { otherwise })?
            }
            _ => {
                let (operator, both) = (self.operator()?, self.children());
                operator.apply(operand(both[0])?, operand(both[1])?).unwrap_or(0)
            }
        })
    }

    pub(super) fn is_truth_value(&self) -> bool {
        matches!(self, Term::Not(_) | Term::Number(0 | 1))
            || self.operator().is_some_and(Binary::is_logical)
    }
}

/// Terms, each stored once and after its operands.
#[derive(Default)]
pub(super) struct Terms {
    all: Vec<Term>,
    ids: FxHashMap<Term, Id>,
}

impl std::ops::Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.all[usize::from(id)]
    }
}

impl Terms {
    pub(super) fn constant(&self, id: Id) -> Option<i32> {
        if let Term::Number(value) = self[id] { Some(value) } else { None }
    }

    pub(super) fn add(&mut self, mut term: Term) -> Id {
        if let Some(value) = term.evaluate(|id| self.constant(id)) {
            term = Term::Number(value);
        }
        *self.ids.entry(term).or_insert_with_key(|term| {
            self.all.push(term.clone());
            Id::from(self.all.len() - 1)
        })
    }

    pub(super) fn number(&mut self, value: i32) -> Id {
        self.add(Term::Number(value))
    }

    pub(super) fn apply(&mut self, function: &str, arguments: &[Id]) -> Id {
        self.add(Term::Apply(function.into(), arguments.to_vec()))
    }

    /// 1 unless `value` is 0.
    pub(super) fn truth(&mut self, value: Id) -> Id {
        if self[value].is_truth_value() {
            return value;
        }
        let zero = self.number(0);
        let is_zero = self.equal(value, zero);
        self.not(is_zero)
    }

    pub(super) fn not(&mut self, operand: Id) -> Id {
        if let Term::Not(inner) = self[operand] { inner } else { self.add(Term::Not(operand)) }
    }

    pub(super) fn and(&mut self, left: Id, right: Id) -> Id {
        match (self.constant(left), self.constant(right)) {
            (Some(0), _) | (_, Some(1)) => left,
            (Some(1), _) | (_, Some(0)) => right,
            _ => self.add(Term::And([left, right])),
        }
    }

    pub(super) fn or(&mut self, left: Id, right: Id) -> Id {
        match (self.constant(left), self.constant(right)) {
            (Some(1), _) | (_, Some(0)) => left,
            (Some(0), _) | (_, Some(1)) => right,
            _ => self.add(Term::Or([left, right])),
        }
    }

    pub(super) fn equal(&mut self, left: Id, right: Id) -> Id {
        if left == right { self.number(1) } else { self.add(Term::Eq([left, right])) }
    }

    pub(super) fn select(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        match self.constant(test) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.add(Term::If([test, then, otherwise])),
        }
    }

    pub(super) fn negate(&mut self, operand: Id) -> Id {
        let minus_one = self.number(-1);
        self.add(Term::Mul([operand, minus_one]))
    }

    /// The terms that `root` is made of, each after its operands.
    pub(super) fn below(&self, root: Id) -> Vec<Id> {
        let mut needed = vec![false; usize::from(root) + 1];
        needed[usize::from(root)] = true;
        for at in (0..needed.len()).rev() {
            if needed[at] {
                self.all[at].for_each(|operand| needed[usize::from(operand)] = true);
            }
        }
        (0..needed.len()).filter(|&at| needed[at]).map(Id::from).collect()
    }
}
