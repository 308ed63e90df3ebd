//! Resolving state formulas. `negated` tells whether an odd number of negations encloses the expression.

use super::data::Domain;
use super::macros::BUILT_IN;
use super::scope::{Meaning, Scope};
use super::{ENDED, Resolved, Resolver, refuse};
use crate::action::Action;
use crate::formula::{Author, Formula, Regular, Shape};
use crate::syntax::{Expr, Kind};

impl<'a> Resolver<'a> {
    pub(super) fn state(
        &mut self,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Formula> {
        self.nested(expr, scope, |this| {
            let called_by_user = !scope.in_library();
            let (expr, scope) = this.expand(expr, scope, true)?;
            let author = match (scope.in_library(), called_by_user) {
                (false, _) => Author::User,
                (true, true) => Author::Pattern,
                (true, false) => Author::Detail,
            };
            Ok(Formula {
                shape: this.shape(expr, &scope, negated)?,
                origin: scope.origin(expr.span),
                author,
            })
        })
    }

    fn shape(&mut self, expr: &'a Expr, scope: &Scope<'a>, negated: bool) -> Resolved<Shape> {
        let operands = &expr.operands;
        match expr.kind {
            Kind::Constant(value) => Ok(Shape::Constant(value)),
            Kind::Not => Ok(Shape::Not(self.boxed(&operands[0], scope, !negated)?)),
            Kind::And | Kind::Or => self.junction(expr, scope, negated),
            Kind::Implies => Ok(Shape::Implies(self.pair(operands, scope, [!negated, negated])?)),
            Kind::Until { all, weak } => {
                Ok(Shape::Until { all, weak, operands: self.pair(operands, scope, [negated; 2])? })
            }
            Kind::Modal { all } => {
                let then = self.boxed(&operands[1], scope, negated)?;
                Ok(Shape::Modal {
                    all,
                    path: self.regular(&operands[0], scope, negated != all)?,
                    then,
                })
            }
            Kind::Loop => self.regular(&operands[0], scope, negated).map(Shape::Loop),
            Kind::Temporal(word) => self.temporal(scope.text(word), expr, scope, negated),
            Kind::Fixpoint { greatest, name } => {
                let meaning = |printed| Meaning::Fixpoint(printed, negated);
                let (name, body) =
                    self.bind(scope.text(name), meaning, &operands[0], scope, negated)?;
                Ok(Shape::Fixpoint { greatest, name, body })
            }
            Kind::Quantifier { all, name } => {
                self.quantifier(all, scope.text(name), expr, scope, negated)
            }
            Kind::Equal(equal) => self.comparison(equal, expr, scope),
            Kind::ControlState => self.control_state(expr, scope),
            Kind::Braces => self.expression(expr, scope),
            Kind::Call(name) => self.name(scope.text(name), expr, scope, negated),
            _ => refuse(
                expr,
                scope,
                "expected a formula about a state",
                "actions and sequences stand inside a modality, such as `<a.b>true`; a control state is `p.M@s`, and a condition on variables `{ p.x < 3 }`",
            ),
        }
    }

    fn boxed(
        &mut self,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Box<Formula>> {
        self.state(expr, scope, negated).map(Box::new)
    }

    #[inline(never)]
    fn junction(&mut self, expr: &'a Expr, scope: &Scope<'a>, negated: bool) -> Resolved<Shape> {
        let mut operands = Vec::new();
        for operand in &expr.operands {
            operands.push(self.state(operand, scope, negated)?);
        }
        Ok(Shape::Junction { all: expr.kind == Kind::And, operands })
    }

    #[inline(never)]
    fn pair(
        &mut self,
        sides: &'a [Expr],
        scope: &Scope<'a>,
        negated: [bool; 2],
    ) -> Resolved<Box<[Formula; 2]>> {
        Ok(Box::new([
            self.state(&sides[0], scope, negated[0])?,
            self.state(&sides[1], scope, negated[1])?,
        ]))
    }

    #[inline(never)]
    fn temporal(
        &mut self,
        word: &str,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Shape> {
        let (all, origin) = (word.starts_with('A'), scope.origin(expr.span));
        let body = self.state(&expr.operands[0], scope, negated)?;
        if word.ends_with('X') {
            let path = Regular::Step { action: Action::Constant(true), backward: false, origin };
            return Ok(Shape::Modal { all, path, then: Box::new(body) });
        }
        let weak = word.ends_with('G');
        let constant = Formula::detail(Shape::Constant(!weak), &origin);
        Ok(Shape::Until {
            all,
            weak,
            operands: Box::new(if weak { [body, constant] } else { [constant, body] }),
        })
    }

    /// Resolves `body` under a binder, which gets a printed name that captures nothing.
    #[inline(never)]
    fn bind(
        &mut self,
        name: &'a str,
        meaning: impl FnOnce(String) -> Meaning<'a>,
        body: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<(String, Box<Formula>)> {
        let mut printed = name.to_owned();
        while printed == ENDED || self.binders.contains(&printed) {
            printed += &self.binders.len().to_string();
        }
        self.binders.push(printed.clone());
        let body = self.boxed(body, &scope.with(name, meaning(printed.clone())), negated);
        self.binders.pop();
        Ok((printed, body?))
    }

    #[inline(never)]
    fn quantifier(
        &mut self,
        all: bool,
        name: &'a str,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Shape> {
        let (domain, body) = (&expr.operands[0], &expr.operands[1]);
        match self.domain(domain, scope)? {
            Domain::Finite(values) => {
                let mut operands = Vec::new();
                for value in values {
                    operands.push(self.state(body, &scope.with(name, value), negated)?);
                }
                Ok(Formula::junction(all, operands))
            }
            Domain::SomeMachines => {
                let (name, body) = self.bind(name, Meaning::SomeMachine, body, scope, negated)?;
                Ok(Shape::Machines { all, name, body })
            }
            Domain::Open => refuse(
                domain,
                scope,
                "outside a modality, a quantifier needs a finite domain",
                "write `Bool`, `machines`, a range such as `0..3`, or a list such as `{d1, d2}`",
            ),
        }
    }

    #[inline(never)]
    fn name(
        &mut self,
        word: &str,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Shape> {
        match scope.meaning_of(expr) {
            Some(Meaning::Fixpoint(name, bound)) if *bound == negated => {
                Ok(Shape::Variable(name.clone()))
            }
            Some(Meaning::Fixpoint(..)) => refuse(
                expr,
                scope,
                &format!(
                    "the formula is not monotone: `{word}` is under an odd number of negations"
                ),
                "the left side of `=>` counts as a negation, and so does a test inside a box",
            ),
            Some(Meaning::Value(value)) if let Ok(value) = value.to_string().parse() => {
                Ok(Shape::Constant(value))
            }
            None if word == ENDED && expr.operands.is_empty() => {
                Ok(self.ended(&scope.origin(expr.span)))
            }
            _ => {
                let place = scope.origin(expr.span);
                let help = match self.files.named(word).next() {
                    Some(_) => "a macro can use only the macros before it".to_owned(),
                    None => format!(
                        "to say that such an action is possible, write `<{}>true`",
                        scope.text(expr.span)
                    ),
                };
                let known = scope.names().chain(self.files.names()).chain(BUILT_IN.names());
                let error = place.error(format!("`{word}` is not a fixpoint variable or a macro"));
                Err(error.suggest(word, known.filter(|name| *name != word)).help(help).into())
            }
        }
    }
}
