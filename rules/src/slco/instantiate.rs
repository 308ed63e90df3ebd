//! Fills a binding into the statements of a right pattern. `None` means that a value does not fit its place.

use super::unify::{stored_name, type_name};
use super::value::{Binding, Value, as_value};
use crate::Action;
use reglue_lts::Term;
use reglue_slco::syntax::{
    Argument, Assignment, BinaryOp, Expr, Name, Reference, Statement, StatementKind, Type,
};

impl Binding {
    /// The statement for a right transition, or none for an empty one. Only one that is carried over keeps its origin.
    pub(crate) fn action(&self, pattern: &Action) -> Option<Option<Statement>> {
        let kind = match pattern {
            Action::Silent => return Some(None),
            Action::Opaque(any @ Term::Hole(_)) => return self.get(&any.to_string())?.as_step(),
            Action::Label(term) | Action::Opaque(term) => {
                StatementKind::Action(self.name(&Name::new(term.to_string()))?)
            }
            Action::Statement(statement) => self.statement(statement)?,
        };
        Some(Some(kind.into()))
    }

    pub(crate) fn statement(&self, pattern: &Statement) -> Option<StatementKind> {
        Some(match &pattern.kind {
            StatementKind::Action(name) => StatementKind::Action(self.name(name)?),
            StatementKind::Delay(time) => StatementKind::Delay(
                self.expr(time).filter(|time| matches!(time, Expr::Integer(0..)))?,
            ),
            StatementKind::Send { signal, arguments, port } => {
                let arguments = arguments
                    .iter()
                    .map(|argument| self.values(argument))
                    .collect::<Option<Vec<_>>>()?
                    .concat();
                StatementKind::Send {
                    signal: self.name(signal)?,
                    arguments,
                    port: self.port(port)?,
                }
            }
            StatementKind::Receive { signal, arguments, guard, port } => StatementKind::Receive {
                signal: self.name(signal)?,
                arguments: arguments
                    .iter()
                    .map(|argument| self.arguments(argument))
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
                guard: self.guard(guard.as_ref())?.filter(|guard| *guard != Expr::Boolean(true)),
                port: self.port(port)?,
            },
            written => {
                let (guard, assignments) = pattern.as_composite()?;
                let assignments = assignments
                    .iter()
                    .map(|assignment| self.assignments(assignment))
                    .collect::<Option<Vec<_>>>()?
                    .concat();
                match (self.guard(guard)?, &assignments[..]) {
                    (guard, []) => StatementKind::Guard(guard.unwrap_or(Expr::Boolean(true))),
                    (None, [only]) if matches!(written, StatementKind::Assign(_)) => {
                        StatementKind::Assign(only.clone())
                    }
                    (guard, _) => StatementKind::Composite { guard, assignments },
                }
            }
        })
    }

    fn guard(&self, pattern: Option<&Expr>) -> Option<Option<Expr>> {
        let Some(pattern) = pattern else { return Some(None) };
        // A receive without a guard gave its metavariable the value `true`.
        Some(Some(match self.expr(pattern)? {
            Expr::Binary(BinaryOp::And, first, second) if *second == Expr::Boolean(true) => *first,
            guard => guard,
        }))
    }

    fn list(&self, name: Option<&Name>) -> Option<&[Argument]> {
        if let Value::List(arguments) = self.get(&name?.text)? { Some(arguments) } else { None }
    }

    fn values(&self, pattern: &Expr) -> Option<Vec<Expr>> {
        match self.list(pattern.as_name()) {
            Some(arguments) => Some(arguments.iter().cloned().map(as_value).collect()),
            None => Some(vec![self.expr(pattern)?]),
        }
    }

    fn arguments(&self, pattern: &Argument) -> Option<Vec<Argument>> {
        Some(match (self.list(stored_name(pattern)), pattern) {
            (Some(arguments), _) => arguments.to_vec(),
            (None, Argument::Store(target)) => vec![Argument::Store(self.reference(target)?)],
            (None, Argument::Match(value)) => vec![Argument::Match(self.expr(value)?)],
        })
    }

    /// Lists are assigned item by item.
    fn assignments(&self, pattern: &Assignment) -> Option<Vec<Assignment>> {
        let (targets, values) = (
            self.arguments(&Argument::Store(pattern.target.clone()))?,
            self.values(&pattern.value)?,
        );
        let pairs = (targets.len() == values.len()).then(|| targets.into_iter().zip(values))?;
        pairs
            .map(|(target, value)| {
                if let Argument::Store(target) = target {
                    Some(Assignment { target, value })
                } else {
                    None
                }
            })
            .collect()
    }

    fn reference(&self, pattern: &Reference) -> Option<Reference> {
        if let Expr::Variable(reference) = self.expr(&Expr::Variable(pattern.clone()))? {
            Some(reference)
        } else {
            None
        }
    }

    fn expr(&self, pattern: &Expr) -> Option<Expr> {
        let (mut filled, mut fits) = (pattern.clone(), true);
        filled.walk_mut(&mut |part| {
            let Expr::Variable(Reference { name, index }) = part else { return };
            let Some(value) = self.get(&name.text) else { return };
            match (value.as_expr(), index.take()) {
                (Some(value), None) => *part = value,
                (Some(Expr::Variable(Reference { name, index: None })), index) => {
                    *part = Expr::Variable(Reference { name, index })
                }
                _ => fits = false,
            }
        });
        fits.then_some(filled)
    }

    pub(crate) fn types(&self, pattern: &Type) -> Vec<Type> {
        match type_name(pattern).and_then(|name| self.get(&name.text)) {
            Some(Value::Types(types)) => types.clone(),
            _ => vec![pattern.clone()],
        }
    }
}
