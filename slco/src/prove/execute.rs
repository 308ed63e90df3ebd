//! Runs statements on an unknown state.
//!
//! A state is an unknown *world*, and the stores to named variables made since. A metavariable may
//! read anything, so its value is an unknown function of the whole state; a store to one may hit
//! anything, so it makes a new world.

use super::term::{Term, Terms};
use crate::Scope;
use crate::syntax::{
    Argument, BinaryOp, Expr, Name, Reference, Statement, StatementKind, Type, UnaryOp,
};
use egg::Id;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
struct State {
    world: Id,
    /// Indices and values, oldest first. A variable that is no array has only index 0.
    stores: BTreeMap<String, Vec<(Id, Id)>>,
}

/// What some statements do, as conditions on the state in which they start.
pub(super) struct Run {
    /// The first one fires or raises an error.
    starts: Id,
    /// One raises an error.
    pub(super) fails: Id,
    /// All have fired.
    pub(super) ends: Id,
    state: State,
    sent: Vec<Id>,
    received: usize,
}

pub(super) struct Executor<'a> {
    scope: &'a Scope<'a>,
    pub(super) terms: Terms,
    /// Each variable or metavariable that was read, with its value there.
    pub(super) reads: Vec<(Id, Reference)>,
    strings: Vec<String>,
}

impl<'a> Executor<'a> {
    pub(super) fn new(scope: &'a Scope<'a>) -> Self {
        Executor { scope, terms: Terms::default(), reads: Vec::new(), strings: Vec::new() }
    }

    fn start(&mut self) -> Run {
        let state = State { world: self.terms.apply("start", &[]), stores: BTreeMap::new() };
        let (no, yes) = (self.terms.number(0), self.terms.number(1));
        Run { starts: yes, fails: no, ends: yes, state, sent: Vec::new(), received: 0 }
    }

    /// The value of an expression, and when it raises an error instead.
    pub(super) fn evaluate_initially(&mut self, expr: &Expr) -> (Id, Id) {
        let state = self.start().state;
        self.evaluate(expr, &state)
    }

    pub(super) fn run(&mut self, statements: &[&Statement]) -> Run {
        let mut run = self.start();
        for (position, statement) in statements.iter().enumerate() {
            self.statement(statement, &mut run);
            if position == 0 {
                run.starts = self.terms.or(run.fails, run.ends);
            }
        }
        run
    }

    /// The claim that two runs cannot be told apart; `None` if their messages differ in length.
    pub(super) fn alike(&mut self, first: &Run, second: &Run) -> Option<Id> {
        if (first.sent.len(), first.received) != (second.sent.len(), second.received) {
            return None;
        }
        let (a, b) = (&first.state, &second.state);
        let mut results: Vec<(Id, Id)> =
            first.sent.iter().copied().zip(second.sent.iter().copied()).collect();
        results.push((a.world, b.world));
        let (zero, anywhere) = (self.terms.number(0), self.terms.apply("anywhere", &[]));
        for name in a.stores.keys().chain(b.stores.keys()).collect::<BTreeSet<_>>() {
            let mut stores = a.stores.get(name).into_iter().chain(b.stores.get(name)).flatten();
            let index = if stores.all(|&(index, _)| index == zero) { zero } else { anywhere };
            let name = Name::new(name);
            results.push((self.load(&name, index, a), self.load(&name, index, b)));
        }
        let (same_results, stops) = (self.all_equal(&results), self.terms.not(first.ends));
        let same_if_ended = self.terms.or(stops, same_results);
        let courses =
            [(first.starts, second.starts), (first.fails, second.fails), (first.ends, second.ends)];
        let same_course = self.all_equal(&courses);
        Some(self.terms.and(same_course, same_if_ended))
    }

    fn all_equal(&mut self, pairs: &[(Id, Id)]) -> Id {
        pairs.iter().fold(self.terms.number(1), |all, &(left, right)| {
            let equal = self.terms.equal(left, right);
            self.terms.and(all, equal)
        })
    }

    fn statement(&mut self, statement: &Statement, run: &mut Run) {
        match &statement.kind {
            _ if self.scope.action(statement).is_some() => return,
            StatementKind::Send { arguments, .. } => {
                run.sent = arguments.iter().map(|argument| self.value(argument, run)).collect();
            }
            StatementKind::Receive { arguments, .. } => self.receive(arguments, run),
            _ => {}
        }
        if let Some(guard) = statement.guard() {
            let value = self.value(guard, run);
            self.require(value, run);
        }
        for assignment in statement.as_composite().unwrap_or_default().1 {
            let value = self.value(&assignment.value, run);
            self.store(&assignment.target, value, run);
        }
    }

    fn receive(&mut self, arguments: &[Argument], run: &mut Run) {
        run.received = arguments.len();
        let message: Vec<Id> =
            (0..run.received).map(|at| self.terms.apply(&format!("message {at}"), &[])).collect();
        for (argument, &value) in arguments.iter().zip(&message) {
            if let Argument::Match(wanted) = argument {
                let wanted = self.value(wanted, run);
                let equal = self.terms.equal(value, wanted);
                self.require(equal, run);
            }
        }
        for (argument, &value) in arguments.iter().zip(&message) {
            if let Argument::Store(target) = argument {
                self.store(target, value, run);
            }
        }
    }

    fn require(&mut self, value: Id, run: &mut Run) {
        let holds = self.terms.truth(value);
        run.ends = self.terms.and(run.ends, holds);
    }

    fn raise(&mut self, condition: Id, run: &mut Run) {
        let (here, safe) = (self.terms.and(run.ends, condition), self.terms.not(condition));
        run.fails = self.terms.or(run.fails, here);
        run.ends = self.terms.and(run.ends, safe);
    }

    fn value(&mut self, expr: &Expr, run: &mut Run) -> Id {
        let (value, fails) = self.evaluate(expr, &run.state);
        self.raise(fails, run);
        value
    }

    fn store(&mut self, target: &Reference, value: Id, run: &mut Run) {
        let (name, (index, fails)) = (&target.name, self.locate(target, &run.state));
        self.raise(fails, run);
        if name.is_metavariable() {
            let before = self.whole(&run.state);
            let world = self.terms.apply(&format!("store {name}"), &[before, index, value]);
            run.state = State { world, stores: BTreeMap::new() };
        } else {
            let value = self.convert(name, value);
            let stores = run.state.stores.entry(name.text.clone()).or_default();
            stores.retain(|&(earlier, _)| earlier != index);
            stores.push((index, value));
        }
    }

    /// `value`, as the variable holds it.
    fn convert(&mut self, name: &Name, value: Id) -> Id {
        match self.scope.find(name).map(|visible| &visible.variable.ty) {
            _ if self.terms[value].is_truth_value() => value,
            Some(Type::Integer | Type::String) => value,
            Some(Type::Boolean) => self.terms.truth(value),
            Some(Type::Byte) if matches!(self.terms[value], Term::Byte(_)) => value,
            Some(Type::Byte) => self.terms.add(Term::Byte(value)),
            None | Some(Type::Hole(_)) => {
                let conversion = format!("as {name}");
                let done = matches!(&self.terms[value], Term::Apply(last, _) if last.as_str() == conversion);
                if done { value } else { self.terms.apply(&conversion, &[value]) }
            }
        }
    }

    /// One term for all of `state`.
    fn whole(&mut self, state: &State) -> Id {
        let stores =
            state.stores.iter().flat_map(|(name, all)| all.iter().map(move |one| (name, one)));
        stores.fold(state.world, |world, (name, &(index, value))| {
            self.terms.apply(&format!("store {name}"), &[world, index, value])
        })
    }

    fn load(&mut self, name: &Name, index: Id, state: &State) -> Id {
        if name.is_metavariable() {
            let world = self.whole(state);
            return self.terms.apply(&format!("load {name}"), &[world, index]);
        }
        let unknown = self.terms.apply(&format!("load {name}"), &[state.world, index]);
        let stores = state.stores.get(&name.text).into_iter().flatten();
        stores.fold(self.convert(name, unknown), |older, &(place, value)| {
            let here = self.terms.equal(place, index);
            self.terms.select(here, value, older)
        })
    }

    /// The index of a reference, and when using the reference raises an error.
    fn locate(&mut self, reference: &Reference, state: &State) -> (Id, Id) {
        let (name, zero) = (&reference.name, self.terms.number(0));
        let (index, fails) =
            reference.index.as_ref().map_or((zero, zero), |index| self.evaluate(index, state));
        let length = self.scope.find(name).and_then(|visible| visible.variable.length);
        let outside = if name.is_metavariable() {
            let world = self.whole(state);
            self.terms.apply(&format!("error in {name}"), &[world, index])
        } else if index == zero {
            zero
        } else if let Some(length) = length {
            let last = self.terms.number(length as i32 - 1);
            let (below, above) =
                (self.terms.add(Term::Lt([index, zero])), self.terms.add(Term::Lt([last, index])));
            self.terms.or(below, above)
        } else {
            self.terms.apply(&format!("outside {name}"), &[index])
        };
        let outside = self.terms.truth(outside);
        (index, self.terms.or(fails, outside))
    }

    fn evaluate(&mut self, expr: &Expr, state: &State) -> (Id, Id) {
        let safe = self.terms.number(0);
        match expr {
            Expr::Integer(value) => (self.terms.number(*value), safe),
            Expr::Boolean(value) => (self.terms.number((*value).into()), safe),
            Expr::Text(text) => {
                self.strings.push(text.clone());
                let first = self.strings.iter().take_while(|known| *known != text).count();
                (self.terms.number(first as i32), safe)
            }
            Expr::InState { .. } => {
                let unknown = self.terms.apply(&expr.to_string(), &[]);
                (self.terms.truth(unknown), safe)
            }
            Expr::Variable(reference) => {
                let (index, fails) = self.locate(reference, state);
                let value = self.load(&reference.name, index, state);
                self.reads.push((value, reference.clone()));
                (value, fails)
            }
            Expr::Unary(operator, operand) => {
                let (value, fails) = self.evaluate(operand, state);
                let result = match operator {
                    UnaryOp::Plus => value,
                    UnaryOp::Negate => self.terms.negate(value),
                    UnaryOp::Not => {
                        let holds = self.terms.truth(value);
                        self.terms.not(holds)
                    }
                };
                (result, fails)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left, state), self.evaluate(right, state));
                binary(&mut self.terms, *operator, left, right)
            }
        }
    }
}

fn binary(terms: &mut Terms, operator: BinaryOp, left: (Id, Id), right: (Id, Id)) -> (Id, Id) {
    use BinaryOp::*;
    let logical = matches!(operator, And | Or | Xor);
    let [a, b] = [left.0, right.0].map(|value| if logical { terms.truth(value) } else { value });
    let positive = match operator {
        And => terms.and(a, b),
        Or => terms.or(a, b),
        Equal | NotEqual | Xor => terms.equal(a, b),
        Less | GreaterOrEqual => terms.add(Term::Lt([a, b])),
        Greater | LessOrEqual => terms.add(Term::Lt([b, a])),
        Add => terms.add(Term::Add([a, b])),
        Subtract => {
            let negative = terms.negate(b);
            terms.add(Term::Add([a, negative]))
        }
        Multiply => terms.add(Term::Mul([a, b])),
        Divide => terms.add(Term::Div([a, b])),
        Remainder => terms.add(Term::Rem([a, b])),
        Power => terms.add(Term::Pow([a, b])),
    };
    let negated = matches!(operator, NotEqual | Xor | GreaterOrEqual | LessOrEqual);
    let value = if negated { terms.not(positive) } else { positive };

    let (zero, one) = (terms.number(0), terms.number(1));
    let (goes_on, own_error) = match operator {
        And => (a, zero),
        Or => (terms.not(a), zero),
        Divide | Remainder => (one, terms.equal(b, zero)),
        Power => (one, terms.add(Term::Lt([b, zero]))),
        _ => (one, zero),
    };
    let later = terms.or(right.1, own_error);
    let later = terms.and(goes_on, later);
    (value, terms.or(left.1, later))
}
