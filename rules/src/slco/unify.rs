//! Matches the transitions and channels of a pattern against those of an SLCO model.

use super::value::{Binding, Value, as_argument};
use crate::Action;
use reglue_lts::Term;
use reglue_slco::syntax::{
    Argument, Channel, Expr, Name, Reference, Statement, StatementKind, Type,
};

impl Binding {
    /// Extends the binding so that `pattern` becomes this statement, or an empty transition.
    pub(crate) fn match_action(&mut self, pattern: &Action, subject: Option<&Statement>) -> bool {
        let action = subject.and_then(|statement| {
            if let StatementKind::Action(name) = &statement.kind { Some(name) } else { None }
        });
        match pattern {
            Action::Silent => subject.is_none_or(|statement| {
                matches!(statement.as_composite(), Some((None | Some(Expr::Boolean(true)), [])))
            }),
            Action::Opaque(any @ Term::Hole(_)) => {
                self.bind(&any.to_string(), Value::Step(subject.cloned()))
            }
            Action::Label(any @ Term::Hole(_)) => {
                action.is_some_and(|name| self.bind(&any.to_string(), Value::Name(name.clone())))
            }
            Action::Label(term) | Action::Opaque(term) => {
                action.is_some_and(|name| *term == Term::leaf(&name.text))
            }
            Action::Statement(pattern) => {
                subject.is_some_and(|subject| self.match_statement(pattern, subject))
            }
        }
    }

    /// `x := e` and `[x := e]` are one statement, as are `g` and `[g]`.
    fn match_statement(&mut self, pattern: &Statement, subject: &Statement) -> bool {
        use StatementKind::{Delay, Receive, Send};
        match (&pattern.kind, &subject.kind) {
            (Delay(pattern), Delay(subject)) => self.match_expr(pattern, subject),
            (Delay(_), _) | (_, Delay(_)) => false,
            (
                Send { signal, arguments, port },
                Send { signal: sent, arguments: values, port: through },
            ) => {
                let several = |values: &[Expr]| {
                    Value::List(values.iter().cloned().map(as_argument).collect())
                };
                self.bind_name(port, through)
                    && self.bind_name(signal, sent)
                    && self.bind_list((arguments, values), Expr::as_name, several, Self::match_expr)
            }
            (
                Receive { signal, arguments, guard, port },
                Receive { signal: wanted, arguments: targets, guard: test, port: through },
            ) => {
                self.bind_name(port, through)
                    && self.bind_name(signal, wanted)
                    && self.bind_list(
                        (arguments, targets),
                        stored_name,
                        |targets| Value::List(targets.to_vec()),
                        Self::match_argument,
                    )
                    && match guard {
                        Some(guard) => {
                            self.match_expr(guard, test.as_ref().unwrap_or(&Expr::Boolean(true)))
                        }
                        None => test.is_none(),
                    }
            }
            _ => {
                let (Some((guard, assignments)), Some((test, done))) =
                    (pattern.as_composite(), subject.as_composite())
                else {
                    return false;
                };
                (guard.is_some(), assignments.len()) == (test.is_some(), done.len())
                    && guard.into_iter().zip(test).all(|(guard, test)| self.match_expr(guard, test))
                    && assignments.iter().zip(done).all(|(a, b)| {
                        self.match_reference(&a.target, &b.target)
                            && self.match_expr(&a.value, &b.value)
                    })
            }
        }
    }

    fn match_argument(&mut self, pattern: &Argument, subject: &Argument) -> bool {
        match (pattern, subject) {
            (Argument::Store(pattern), Argument::Store(subject)) => {
                self.match_reference(pattern, subject)
            }
            (Argument::Match(pattern), Argument::Match(subject)) => {
                self.match_expr(pattern, subject)
            }
            _ => false,
        }
    }

    fn match_expr(&mut self, pattern: &Expr, subject: &Expr) -> bool {
        if let Some(name) = pattern.as_name().filter(|name| name.is_metavariable()) {
            return !name.is_list() && self.bind(&name.text, Value::Expr(subject.clone()));
        }
        match (pattern, subject) {
            (Expr::Variable(pattern), Expr::Variable(subject)) => {
                self.match_reference(pattern, subject)
            }
            (Expr::Unary(a, _), Expr::Unary(b, _)) if a != b => false,
            (Expr::Binary(a, ..), Expr::Binary(b, ..)) if a != b => false,
            (Expr::Unary(..), Expr::Unary(..)) | (Expr::Binary(..), Expr::Binary(..)) => pattern
                .children()
                .zip(subject.children())
                .all(|(pattern, subject)| self.match_expr(pattern, subject)),
            _ => pattern == subject,
        }
    }

    fn match_reference(&mut self, pattern: &Reference, subject: &Reference) -> bool {
        let mut same_name = |variable: Reference| match pattern.name.is_metavariable() {
            true => {
                !pattern.name.is_list()
                    && self.bind(&pattern.name.text, Value::Expr(Expr::Variable(variable)))
            }
            false => variable == pattern.name.clone().into(),
        };
        match (&pattern.index, &subject.index) {
            (None, _) => same_name(subject.clone()),
            (Some(index), Some(found)) => {
                same_name(subject.name.clone().into()) && self.match_expr(index, found)
            }
            (Some(_), None) => false,
        }
    }

    /// Matches a channel, with its ends the other way round if `turned`. A one-way pattern also matches a two-way channel.
    pub(crate) fn match_channel(
        &mut self,
        pattern: &Channel,
        subject: &Channel,
        turned: bool,
    ) -> bool {
        let ends = if turned { [&subject.to, &subject.from] } else { [&subject.from, &subject.to] };
        let one_type = |binding: &mut Self, pattern: &Type, subject: &Type| match type_name(pattern)
        {
            Some(name) => binding.bind(&name.text, Value::Types(vec![subject.clone()])),
            None => pattern == subject,
        };
        (subject.two_way || !(turned || pattern.two_way))
            && pattern.kind == subject.kind
            && self.bind_name(&pattern.name, &subject.name)
            && self.bind_list(
                (&pattern.types, &subject.types),
                type_name,
                |types| Value::Types(types.to_vec()),
                one_type,
            )
            && [&pattern.from, &pattern.to].into_iter().zip(ends).all(|(a, b)| {
                self.bind_name(&a.object, &b.object) && self.bind_name(&a.port, &b.port)
            })
    }
}

pub(crate) fn stored_name(argument: &Argument) -> Option<&Name> {
    match argument {
        Argument::Store(Reference { name, index: None }) => Some(name),
        _ => None,
    }
}

pub(crate) fn type_name(ty: &Type) -> Option<&Name> {
    if let Type::Hole(name) = ty { Some(name) } else { None }
}
