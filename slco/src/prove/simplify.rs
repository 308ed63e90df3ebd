//! Shortens expressions. A shorter one is taken from an e-graph, and kept only once it is proved the same.

use super::execute::Executor;
use super::rewrites::saturate;
use super::search::{always, graph_of};
use super::term::Term;
use crate::Scope;
use crate::syntax::{
    Assignment, BinaryOp, Expr, Reference, Statement, StatementKind, Type, UnaryOp,
};
use egg::{CostFunction, Extractor, Id, Language, RecExpr};

/// Larger expressions are simplified only in their parts.
const MOST_PARTS: usize = 48;
const GROWTH: usize = 200;

impl Scope<'_> {
    /// An expression, no longer than `expr`, with the same value and errors in every state.
    pub fn simplify(&self, expr: &Expr) -> Expr {
        let mut simpler = expr.clone();
        simpler.walk_mut(&mut |part| self.shorten(part));
        simpler
    }

    /// The statement with each expression simplified, and without the guard of a composite if that always holds.
    pub fn simplify_statement(&self, statement: &Statement) -> Statement {
        let mut simpler = statement.clone();
        simpler.walk_mut(&mut |part| self.shorten(part));
        if let StatementKind::Composite { guard, .. } | StatementKind::Receive { guard, .. } =
            &mut simpler.kind
        {
            guard.take_if(|guard| *guard == Expr::Boolean(true));
        }
        if let StatementKind::Composite { guard, assignments } = &mut simpler.kind {
            simpler.kind = StatementKind::silent(guard.take(), std::mem::take(assignments));
        }
        // What is left of `not not a` must not turn into the action `a`.
        if self.is_silent(statement) && !self.is_silent(&simpler) {
            simpler.kind = StatementKind::Composite {
                guard: simpler.guard().cloned(),
                assignments: Vec::new(),
            };
        }
        simpler
    }

    fn shorten(&self, expr: &mut Expr) {
        let size = size_of(expr);
        if matches!(expr, Expr::Variable(_)) || !(2..=MOST_PARTS).contains(&size) {
            return;
        }
        let is_boolean = self.type_of(expr) == Some(Type::Boolean);
        let decided = is_boolean.then(|| self.truth(expr)).flatten().map(Expr::Boolean);
        let shorter = decided.or_else(|| self.smallest(expr, is_boolean));
        if let Some(shorter) =
            shorter.filter(|new| size_of(new) < size && self.same_value(expr, new))
        {
            *expr = shorter;
        }
    }

    fn same_value(&self, first: &Expr, second: &Expr) -> bool {
        let mut executor = Executor::new(self);
        let (first, second) =
            (executor.evaluate_initially(first), executor.evaluate_initially(second));
        let terms = &mut executor.terms;
        let (values, errors) = (terms.equal(first.0, second.0), terms.equal(first.1, second.1));
        let unless_failed = terms.or(first.1, values);
        let claim = terms.and(errors, unless_failed);
        always(terms, claim)
    }

    /// The smallest expression found with the same value, errors aside.
    fn smallest(&self, expr: &Expr, is_boolean: bool) -> Option<Expr> {
        // Strings become numbers in terms, and there is no way back.
        let mut has_text = false;
        expr.walk(&mut |part| has_text |= matches!(part, Expr::Text(_)));
        if has_text {
            return None;
        }
        let mut executor = Executor::new(self);
        let (value, _) = executor.evaluate_initially(expr);
        let (mut graph, classes) = graph_of(&executor.terms, value);
        for (position, (read, _)) in executor.reads.iter().enumerate() {
            if let Some(&class) = classes.get(read) {
                let leaf = graph.add(Term::Apply(position.to_string().into(), Vec::new()));
                graph.union(class, leaf);
            }
        }
        let graph = saturate(graph, GROWTH);
        let (_, best) = Extractor::new(&graph, Length).find_best(classes[&value]);
        Written { terms: &best, reads: &executor.reads }.expression(best.root(), is_boolean)
    }
}

impl StatementKind {
    /// The plainest statement that waits for `guard` and then makes the assignments, in one step.
    pub fn silent(guard: Option<Expr>, mut assignments: Vec<Assignment>) -> Self {
        match (guard, assignments.len()) {
            (guard, 0) => StatementKind::Guard(guard.unwrap_or(Expr::Boolean(true))),
            (None, 1) => StatementKind::Assign(assignments.remove(0)),
            (guard, _) => StatementKind::Composite { guard, assignments },
        }
    }
}

fn size_of(expr: &Expr) -> usize {
    1 + expr.children().map(size_of).sum::<usize>()
}

/// About how long a term is when written.
struct Length;

impl CostFunction<Term> for Length {
    type Cost = usize;

    fn cost<C: FnMut(Id) -> usize>(&mut self, term: &Term, mut cost: C) -> usize {
        const UNWRITABLE: usize = 1 << 20;
        let own = match term {
            // So that `a - b`, which is `a + b * -1`, is not counted as much longer than `a + b`.
            Term::Number(-1) | Term::Not(_) => 1,
            Term::Number(_) => 2,
            Term::Apply(name, _) if name.as_str().parse::<usize>().is_ok() => 4,
            Term::Apply(..) | Term::Byte(_) | Term::If(_) => UNWRITABLE,
            _ => 3,
        };
        term.fold(own, |sum, operand| sum.saturating_add(cost(operand)))
    }
}

/// Turns a term back into an expression.
struct Written<'a> {
    terms: &'a RecExpr<Term>,
    reads: &'a [(Id, Reference)],
}

impl Written<'_> {
    fn expression(&self, id: Id, is_boolean: bool) -> Option<Expr> {
        use BinaryOp::*;
        let term = &self.terms[id];
        let logical = matches!(term, Term::And(_) | Term::Or(_) | Term::Not(_));
        let part = |at: usize| self.expression(term.children()[at], logical);
        let operator = match term {
            &Term::Number(value) if is_boolean => return Some(Expr::Boolean(value != 0)),
            &Term::Number(value) => return Some(Expr::Integer(value)),
            Term::Apply(name, _) => {
                return Some(Expr::Variable(
                    self.reads[name.as_str().parse::<usize>().ok()?].1.clone(),
                ));
            }
            Term::Not(_) => return Some(opposite(part(0)?)),
            Term::Add(_) => return Some(sum(part(0)?, part(1)?)),
            Term::Mul(_) => return Some(product(part(0)?, part(1)?)),
            _ => BinaryOp::ALL.into_iter().find(|&each| term.operator() == Some(each.into()))?,
        };
        Some(match (operator, part(0)?, part(1)?) {
            (Less, number @ Expr::Integer(_), other) => Expr::binary(Greater, other, number),
            (Equal, number @ Expr::Integer(_), other) => Expr::binary(Equal, other, number),
            (_, left, right) => Expr::binary(operator, left, right),
        })
    }
}

fn opposite(condition: Expr) -> Expr {
    use BinaryOp::*;
    match condition {
        Expr::Binary(Equal, left, right) => Expr::Binary(NotEqual, left, right),
        Expr::Binary(Less, left, right) => Expr::Binary(GreaterOrEqual, left, right),
        Expr::Binary(Greater, left, right) => Expr::Binary(LessOrEqual, left, right),
        other => Expr::unary(UnaryOp::Not, other),
    }
}

fn product(left: Expr, right: Expr) -> Expr {
    match (left, right) {
        (Expr::Integer(-1), other) | (other, Expr::Integer(-1)) => {
            Expr::unary(UnaryOp::Negate, other)
        }
        (other, number @ Expr::Integer(_)) => Expr::binary(BinaryOp::Multiply, number, other),
        (left, right) => Expr::binary(BinaryOp::Multiply, left, right),
    }
}

fn sum(left: Expr, right: Expr) -> Expr {
    match (left, right) {
        (other, Expr::Unary(UnaryOp::Negate, taken))
        | (Expr::Unary(UnaryOp::Negate, taken), other) => {
            Expr::binary(BinaryOp::Subtract, other, *taken)
        }
        (Expr::Integer(number), other) | (other, Expr::Integer(number)) => {
            match number.checked_neg() {
                Some(taken @ 1..) => Expr::binary(BinaryOp::Subtract, other, Expr::Integer(taken)),
                _ => Expr::binary(BinaryOp::Add, other, Expr::Integer(number)),
            }
        }
        (left, right) => Expr::binary(BinaryOp::Add, left, right),
    }
}
