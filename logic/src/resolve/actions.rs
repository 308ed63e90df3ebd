//! Resolving regular formulas and action formulas.

use super::data::Domain;
use super::scope::{Meaning, Scope};
use super::{Resolved, Resolver, refuse, unquoted};
use crate::action::{Action, Pattern};
use crate::formula::Regular;
use crate::syntax::{Expr, Kind};
use crate::{MAX_BAG, MAX_OPEN_VARIABLES, Mention};
use reglue_base::Location;
use reglue_lts::Term;

impl<'a> Resolver<'a> {
    /// `negated` applies to the tests in it.
    pub(super) fn regular(
        &mut self,
        expr: &'a Expr,
        scope: &Scope<'a>,
        negated: bool,
    ) -> Resolved<Regular> {
        self.nested(expr, scope, |this| {
            let (expr, scope) = &this.expand(expr, scope, false)?;
            let origin = this.subject(expr, scope)?;
            let mut part = |operand| this.regular(operand, scope, negated);
            Ok(match expr.kind {
                Kind::Sequence => {
                    Regular::Sequence(expr.operands.iter().map(part).collect::<Resolved<_>>()?)
                }
                Kind::Choice => {
                    Regular::Choice(expr.operands.iter().map(part).collect::<Resolved<_>>()?)
                }
                Kind::Star => Regular::Star(Box::new(part(&expr.operands[0])?)),
                Kind::Plus => Regular::Plus(Box::new(part(&expr.operands[0])?)),
                Kind::Test => {
                    Regular::Test(Box::new(this.state(&expr.operands[0], scope, negated)?))
                }
                Kind::Back => Regular::Step {
                    action: this.action(&expr.operands[0], scope)?,
                    backward: true,
                    origin,
                },
                _ => Regular::Step { action: this.action(expr, scope)?, backward: false, origin },
            })
        })
    }

    /// What a step is about. In the library that is the first of a conjunction: the user's `p` in `p && !r`.
    fn subject(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Location> {
        if !scope.in_library() || expr.kind != Kind::And {
            return Ok(scope.origin(expr.span));
        }
        let (first, scope) = self.expand(&expr.operands[0], scope, false)?;
        Ok(scope.origin(first.span))
    }

    fn action(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Action> {
        self.nested(expr, scope, |this| {
            let (expr, scope) = &this.expand(expr, scope, false)?;
            let operands = &expr.operands;
            let mut part = |operand| this.action(operand, scope);
            Ok(match expr.kind {
                Kind::Constant(value) => Action::Constant(value),
                Kind::Not => part(&operands[0])?.negated(),
                Kind::And | Kind::Or => Action::junction(
                    expr.kind == Kind::And,
                    operands.iter().map(part).collect::<Resolved<Vec<_>>>()?,
                ),
                Kind::Implies => {
                    Action::junction(false, [part(&operands[0])?.negated(), part(&operands[1])?])
                }
                Kind::Quantifier { all, name } => {
                    this.quantified_action(all, scope.text(name), expr, scope)?
                }
                Kind::Equal(true) => this.equality(expr, scope)?,
                Kind::Equal(false) => this.equality(expr, scope)?.negated(),
                _ => this.bag(expr, scope)?,
            })
        })
    }

    #[inline(never)]
    fn quantified_action(
        &mut self,
        all: bool,
        name: &'a str,
        expr: &'a Expr,
        scope: &Scope<'a>,
    ) -> Resolved<Action> {
        let (domain, body) = (&expr.operands[0], &expr.operands[1]);
        match self.domain(domain, scope)? {
            Domain::Finite(values) => {
                let parts =
                    values.into_iter().map(|value| self.action(body, &scope.with(name, value)));
                Ok(Action::junction(all, parts.collect::<Resolved<Vec<_>>>()?))
            }
            Domain::SomeMachines => refuse(
                domain,
                scope,
                "labels do not name machines",
                "quantify outside the modality",
            ),
            Domain::Open if self.open_variables == MAX_OPEN_VARIABLES => {
                let message = format!(
                    "more than {MAX_OPEN_VARIABLES} quantifiers are nested in one action formula"
                );
                refuse(expr, scope, &message, "write `_` for an argument that does not matter")
            }
            Domain::Open => {
                let inner = scope.with(name, Meaning::Open(self.open_variables));
                self.open_variables += 1;
                let body = self.action(body, &inner);
                self.open_variables -= 1;
                Ok(match all {
                    true => Action::Exists(Box::new(body?.negated())).negated(),
                    false => Action::Exists(Box::new(body?)),
                })
            }
        }
    }

    #[inline(never)]
    fn equality(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Action> {
        let (left, right) =
            (self.pattern(&expr.operands[0], scope)?, self.pattern(&expr.operands[1], scope)?);
        match (left.ground(), right.ground(), left, right) {
            (Some(left), Some(right), ..) => Ok(Action::Constant(left == right)),
            (_, Some(value), Pattern::Variable(variable), _)
            | (Some(value), _, _, Pattern::Variable(variable)) => Ok(Action::Is(variable, value)),
            _ => refuse(
                expr,
                scope,
                "a variable over all values can be compared only with a constant",
                "give one of the variables a finite domain, such as `0..3`",
            ),
        }
    }

    #[inline(never)]
    fn bag(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Action> {
        let parts =
            if expr.kind == Kind::Bag { &expr.operands[..] } else { std::slice::from_ref(expr) };
        let mut patterns = Vec::new();
        for part in parts {
            let (part, scope) = &self.expand(part, scope, false)?;
            match (part.kind, scope.meaning_of(part)) {
                (Kind::Quoted, _) => {
                    patterns.extend(
                        Term::parse_bag(&unquoted(scope.text(part.span))).iter().map(Pattern::of),
                    );
                }
                (Kind::Call(_), Some(Meaning::Value(value))) => patterns.push(Pattern::of(value)),
                (Kind::Call(name), _) => {
                    patterns.push(self.application(scope.text(name), part, scope)?)
                }
                (
                    Kind::Sequence
                    | Kind::Choice
                    | Kind::Star
                    | Kind::Plus
                    | Kind::Test
                    | Kind::Back,
                    _,
                ) => {
                    let help = "`!`, `&&`, `||` and `=>` apply to single steps";
                    return refuse(
                        part,
                        scope,
                        "expected an action, not a sequence of steps",
                        help,
                    );
                }
                _ => {
                    let help = "quote a label that is not a plain name; to test a state inside a modality, put `?` after the formula";
                    return refuse(part, scope, "expected an action", help);
                }
            }
        }
        let place = scope.origin(expr.span);
        if patterns.len() > MAX_BAG {
            return Err(place
                .error(format!("a multi-action has at most {MAX_BAG} actions"))
                .into());
        }
        let bag = Action::Bag(patterns);
        if self.mentioned.insert(bag.clone()) {
            self.names.actions.extend(Mention::new(&bag, place));
        }
        Ok(bag)
    }
}
