//! What a metavariable stands for in an SLCO model.

use reglue_slco::syntax::{Argument, Expr, Name, Statement, StatementKind, Type};
use std::collections::BTreeMap;

/// A part of a model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// An action, a signal, a port, a channel or an object.
    Name(Name),
    Expr(Expr),
    /// The arguments of a send or a receive.
    List(Vec<Argument>),
    /// A statement, or an empty transition.
    Step(Option<Statement>),
    Types(Vec<Type>),
}

impl Value {
    /// A statement that is only a guard is an expression too, and a signal is its name as a string.
    pub(crate) fn as_expr(&self) -> Option<Expr> {
        match self {
            Value::Expr(expr) => Some(expr.clone()),
            Value::Name(name) => Some(Expr::Text(name.text.clone())),
            Value::Step(step) => match step.as_ref()?.as_composite()? {
                (guard, []) => guard.cloned(),
                _ => None,
            },
            Value::List(_) | Value::Types(_) => None,
        }
    }

    /// The statement, or none for an empty transition.
    pub(crate) fn as_step(&self) -> Option<Option<Statement>> {
        match self {
            Value::Step(step) => Some(step.clone()),
            Value::Expr(guard) => Some(Some(StatementKind::Guard(guard.clone()).into())),
            _ => None,
        }
    }

    /// A statement that touches the variables, and may raise the errors, that this value does.
    pub(crate) fn as_use(&self) -> Option<Statement> {
        match self {
            Value::List(arguments) => {
                let (signal, port) = (Name::default(), Name::default());
                Some(
                    StatementKind::Receive {
                        signal,
                        arguments: arguments.clone(),
                        guard: None,
                        port,
                    }
                    .into(),
                )
            }
            _ => self.as_step().flatten(),
        }
    }

    fn is_same_as(&self, other: &Value) -> bool {
        let is_delay = |statement: &Statement| matches!(statement.kind, StatementKind::Delay(_));
        match (self, other) {
            _ if self == other => true,
            (Value::Step(Some(a)), Value::Step(Some(b))) => {
                !is_delay(a)
                    && !is_delay(b)
                    && a.as_composite().is_some()
                    && a.as_composite() == b.as_composite()
            }
            (Value::Step(_), Value::Expr(_)) | (Value::Expr(_), Value::Step(_)) => {
                self.as_expr() == other.as_expr()
            }
            _ => false,
        }
    }
}

/// The values of metavariables, and the names that added variables and ports have in the model.
#[derive(Clone, Debug, Default)]
pub(crate) struct Binding {
    values: BTreeMap<String, Value>,
    pub(crate) ports: BTreeMap<String, Name>,
}

impl Binding {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub(crate) fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    /// False if the metavariable already stands for something else.
    pub(crate) fn bind(&mut self, metavariable: &str, value: Value) -> bool {
        match self.values.get(metavariable) {
            Some(earlier) => earlier.is_same_as(&value),
            None => self.values.insert(metavariable.to_owned(), value).is_none(),
        }
    }

    /// Binds a metavariable to a name, or compares two names.
    pub(crate) fn bind_name(&mut self, pattern: &Name, subject: &Name) -> bool {
        if pattern.is_metavariable() {
            self.bind(&pattern.text, Value::Name(subject.clone()))
        } else {
            pattern == subject
        }
    }

    /// The name that `pattern` stands for.
    pub(crate) fn name(&self, pattern: &Name) -> Option<Name> {
        match self.get(&pattern.text).filter(|_| pattern.is_metavariable()) {
            Some(Value::Name(name)) => Some(name.clone()),
            Some(_) => None,
            None => Some(pattern.clone()),
        }
    }

    pub(crate) fn port(&self, pattern: &Name) -> Option<Name> {
        self.ports.get(&pattern.text).cloned().or_else(|| self.name(pattern))
    }

    /// Matches a list in which one item may be a metavariable for several.
    pub(crate) fn bind_list<T>(
        &mut self,
        (patterns, subjects): (&[T], &[T]),
        name_of: impl Fn(&T) -> Option<&Name>,
        several: impl Fn(&[T]) -> Value,
        one: impl Fn(&mut Self, &T, &T) -> bool,
    ) -> bool {
        let each = |binding: &mut Self, patterns: &[T], subjects: &[T]| {
            let is_single = |pattern: &T| !name_of(pattern).is_some_and(Name::is_list);
            patterns.len() == subjects.len()
                && patterns.iter().zip(subjects).all(|(p, s)| is_single(p) && one(binding, p, s))
        };
        let list = patterns
            .iter()
            .enumerate()
            .find_map(|(at, pattern)| Some((at, name_of(pattern).filter(|name| name.is_list())?)));
        let Some((start, list)) = list else { return each(self, patterns, subjects) };
        let Some(end) =
            (subjects.len() + 1).checked_sub(patterns.len()).map(|length| start + length)
        else {
            return false;
        };
        each(self, &patterns[..start], &subjects[..start])
            && self.bind(&list.text, several(&subjects[start..end]))
            && each(self, &patterns[start + 1..], &subjects[end..])
    }
}

/// A sent value, in the form that a list keeps.
pub(crate) fn as_argument(value: Expr) -> Argument {
    match value {
        Expr::Variable(reference) => Argument::Store(reference),
        value => Argument::Match(value),
    }
}

pub(crate) fn as_value(argument: Argument) -> Expr {
    match argument {
        Argument::Store(reference) => Expr::Variable(reference),
        Argument::Match(value) => value,
    }
}
