//! The variables that a statement can see, and the types of expressions over them.

use crate::syntax::{BinaryOp, Class, Expr, Machine, Name, Reference, Type, UnaryOp, Variable};
use reglue_base::Diagnostic;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The variables that one machine of a class can see.
#[derive(Clone, Debug, Default)]
pub struct Scope<'a> {
    /// Outermost first. The machines of a class share the class's.
    layers: Vec<Arc<FxHashMap<&'a str, Visible<'a>>>>,
}

/// A variable in a [`Scope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visible<'a> {
    /// Its declaration.
    pub variable: &'a Variable,
    /// Whether the machine declares it, rather than the class.
    pub own: bool,
}

impl<'a> Scope<'a> {
    /// What `machine` sees: its own variables, and those of `class` that they do not hide.
    pub fn new(class: &'a Class, machine: &'a Machine) -> Self {
        Self::default().with(&class.variables, false).with(&machine.variables, true)
    }

    /// Each machine of a class with what it sees; faster than [`Scope::new`] for each.
    pub fn of_machines(class: &'a Class) -> impl Iterator<Item = (&'a Machine, Self)> {
        let shared = Self::default().with(&class.variables, false);
        class.machines.iter().map(move |each| (each, shared.clone().with(&each.variables, true)))
    }

    /// This scope with more variables, which hide earlier ones of the same name.
    pub fn with(mut self, variables: impl IntoIterator<Item = &'a Variable>, own: bool) -> Self {
        let named = |variable: &'a Variable| (&*variable.name.text, Visible { variable, own });
        self.layers.push(Arc::new(variables.into_iter().map(named).collect()));
        self
    }

    /// The variable that a name stands for.
    pub fn find(&self, name: &Name) -> Option<Visible<'a>> {
        self.layers.iter().rev().find_map(|layer| layer.get(&*name.text)).copied()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.layers.iter().flat_map(|layer| layer.keys().copied())
    }

    /// The type of an expression's value. `None` for a name that is not in scope, such as a metavariable.
    ///
    /// Arithmetic gives an `Integer`, whatever its operands.
    pub fn type_of(&self, expr: &Expr) -> Option<Type> {
        Some(match expr {
            Expr::Variable(reference) => self.find(&reference.name)?.variable.ty.clone(),
            Expr::Text(_) => Type::String,
            Expr::Boolean(_) | Expr::InState { .. } | Expr::Unary(UnaryOp::Not, _) => Type::Boolean,
            Expr::Binary(operator, ..) if operator.gives_boolean() => Type::Boolean,
            Expr::Integer(_) | Expr::Unary(..) | Expr::Binary(..) => Type::Integer,
        })
    }

    /// Reports each unknown name, misused array and misplaced string in `expr`.
    pub(crate) fn check(&self, expr: &Expr, report: &mut impl FnMut(Diagnostic)) {
        expr.walk(&mut |part| match part {
            Expr::Variable(reference) => self.check_variable(reference, report),
            Expr::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
                if let Some(wanted) = self.type_of(left) {
                    self.check_fits(right, &wanted, report);
                }
            }
            _ => part.children().for_each(|child| self.check_fits(child, &Type::Integer, report)),
        });
    }

    /// Checks a name and that it is indexed if it should be, but not the inside of the index.
    pub(crate) fn check_variable(
        &self,
        reference: &Reference,
        report: &mut impl FnMut(Diagnostic),
    ) {
        let name = &reference.name;
        let Some(Visible { variable, .. }) = self.find(name) else {
            let unknown = name.at.error(format!("there is no variable `{name}`"));
            let last = name.text.rsplit('.').next();
            let elsewhere = self.names().filter(|other| other.rsplit('.').next() == last).min();
            return report(match elsewhere {
                Some(other) => unknown.help(format!("did you mean `{other}`?")),
                None => unknown.suggest(&name.text, self.names()),
            });
        };
        let problem = match (variable.length, &reference.index) {
            (Some(_), None) => "is an array, so it needs an index",
            (None, Some(_)) => "is not an array",
            (Some(_), Some(index)) => return self.check_fits(index, &Type::Integer, report),
            (None, None) => return,
        };
        report(
            variable.name.at.mark(name.at.error(format!("`{name}` {problem}")), "declared here"),
        );
    }

    /// Numbers and Booleans convert to each other; strings convert to nothing.
    pub(crate) fn check_fits(
        &self,
        expr: &Expr,
        wanted: &Type,
        report: &mut impl FnMut(Diagnostic),
    ) {
        let problem = match (self.type_of(expr), wanted) {
            (None, _) | (Some(Type::String), Type::String) => return,
            (Some(Type::String), _) => "is a string, but a number or a Boolean is needed",
            (Some(_), Type::String) => "is not a string, but a string is needed",
            _ => return,
        };
        report(Diagnostic::error(format!("`{expr}` {problem}")));
    }
}
