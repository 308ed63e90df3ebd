//! Traversals of names and expressions, each in the order of the text.

use super::*;

/// What a name in a statement stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A variable that is read, or a metavariable in the place of an expression.
    Read,
    /// A variable that is stored into.
    Written,
    /// An action.
    Action,
    /// A signal.
    Signal,
    /// A port.
    Port,
    /// The machine or the control state of `p.SM1@R0`.
    Control,
}

/// One of the things that a statement is directly made of.
enum Piece<N, R, E> {
    Name(Role, N),
    Target(R),
    Expr(E),
}

/// Writes each traversal once, for shared and for mutable references.
macro_rules! traversals {
    ($children:ident $pieces:ident $expressions:ident $walk:ident $names:ident $($mut:ident)?) => {
        impl Expr {
            /// The operands, or the index.
            pub fn $children(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Expr> {
                let (first, second) = match self {
                    Expr::Variable(Reference { index: Some(only), .. }) | Expr::Unary(_, only) => {
                        (Some(only), None)
                    }
                    Expr::Binary(_, left, right) => (Some(left), Some(right)),
                    _ => (None, None),
                };
                first.into_iter().chain(second).map(|child| &$($mut)? **child)
            }

            /// Visits every subexpression and then the expression itself; what `visit` puts in place is not visited.
            pub fn $walk(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? Expr)) {
                self.$children().for_each(|child| child.$walk(visit));
                visit(self);
            }

            /// Visits every name.
            pub fn $names<'a>(&'a $($mut)? self, visit: &mut impl FnMut(Role, &'a $($mut)? Name)) {
                match self {
                    Expr::Variable(reference) => reference.$names(Role::Read, visit),
                    Expr::InState { machine, state } => {
                        visit(Role::Control, machine);
                        visit(Role::Control, state);
                    }
                    _ => self.$children().for_each(|child| child.$names(visit)),
                }
            }
        }

        impl Reference {
            fn $names<'a>(
                &'a $($mut)? self,
                role: Role,
                visit: &mut impl FnMut(Role, &'a $($mut)? Name),
            ) {
                visit(role, &$($mut)? self.name);
                if let Some(index) = &$($mut)? self.index {
                    index.$names(visit);
                }
            }
        }

        impl Statement {
            fn $pieces(
                &$($mut)? self,
            ) -> Vec<Piece<&$($mut)? Name, &$($mut)? Reference, &$($mut)? Expr>> {
                let mut pieces = Vec::new();
                match &$($mut)? self.kind {
                    StatementKind::Action(name) => pieces.push(Piece::Name(Role::Action, name)),
                    StatementKind::Delay(only) | StatementKind::Guard(only) => {
                        pieces.push(Piece::Expr(only));
                    }
                    StatementKind::Assign(Assignment { target, value }) => {
                        pieces.extend([Piece::Target(target), Piece::Expr(value)]);
                    }
                    StatementKind::Composite { guard, assignments } => {
                        pieces.extend(guard.into_iter().map(Piece::Expr));
                        for Assignment { target, value } in assignments {
                            pieces.extend([Piece::Target(target), Piece::Expr(value)]);
                        }
                    }
                    StatementKind::Send { signal, arguments, port } => {
                        pieces.push(Piece::Name(Role::Signal, signal));
                        pieces.extend(arguments.into_iter().map(Piece::Expr));
                        pieces.push(Piece::Name(Role::Port, port));
                    }
                    StatementKind::Receive { signal, arguments, guard, port } => {
                        pieces.push(Piece::Name(Role::Signal, signal));
                        pieces.extend(arguments.into_iter().map(|argument| match argument {
                            Argument::Store(target) => Piece::Target(target),
                            Argument::Match(value) => Piece::Expr(value),
                        }));
                        pieces.extend(guard.into_iter().map(Piece::Expr));
                        pieces.push(Piece::Name(Role::Port, port));
                    }
                }
                pieces
            }

            /// The outermost expressions, the indices of targets among them.
            pub fn $expressions(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Expr> {
                self.$pieces().into_iter().filter_map(|piece| match piece {
                    Piece::Expr(expr) => Some(expr),
                    Piece::Target(Reference { index: Some(index), .. }) => Some(&$($mut)? **index),
                    _ => None,
                })
            }

            /// Visits every subexpression, inner ones first. A target is not an expression; its index is.
            pub fn $walk(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? Expr)) {
                self.$expressions().for_each(|expr| expr.$walk(visit));
            }

            /// Visits every name.
            pub fn $names<'a>(&'a $($mut)? self, visit: &mut impl FnMut(Role, &'a $($mut)? Name)) {
                for piece in self.$pieces() {
                    match piece {
                        Piece::Name(role, name) => visit(role, name),
                        Piece::Target(target) => target.$names(Role::Written, visit),
                        Piece::Expr(expr) => expr.$names(visit),
                    }
                }
            }
        }
    };
}

traversals!(children pieces expressions walk names);
traversals!(children_mut pieces_mut expressions_mut walk_mut names_mut mut);

impl Statement {
    /// Where it stores values.
    pub fn targets(&self) -> impl Iterator<Item = &Reference> {
        self.pieces().into_iter().filter_map(|piece| match piece {
            Piece::Target(target) => Some(target),
            _ => None,
        })
    }

    /// The name, if the statement is nothing else: an action, a Boolean variable or a metavariable.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            StatementKind::Guard(guard) => guard.as_name(),
            _ => None,
        }
    }

    /// The condition that it waits for, if it states one.
    pub fn guard(&self) -> Option<&Expr> {
        match &self.kind {
            StatementKind::Receive { guard, .. } => guard.as_ref(),
            _ => self.as_composite()?.0,
        }
    }

    /// The port of a send or receive.
    pub fn port(&self) -> Option<&Name> {
        match &self.kind {
            StatementKind::Send { port, .. } | StatementKind::Receive { port, .. } => Some(port),
            _ => None,
        }
    }

    /// The guard and assignments of a silent statement, as if it were a composite.
    pub fn as_composite(&self) -> Option<(Option<&Expr>, &[Assignment])> {
        match &self.kind {
            StatementKind::Delay(_) => Some((None, &[])),
            StatementKind::Guard(guard) => Some((Some(guard), &[])),
            StatementKind::Assign(only) => Some((None, std::slice::from_ref(only))),
            StatementKind::Composite { guard, assignments } => Some((guard.as_ref(), assignments)),
            _ => None,
        }
    }
}

impl Machine {
    /// The statements of all its transitions.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.transitions.iter().flat_map(|transition| &transition.statements)
    }

    /// The statements of all its transitions, to be changed.
    pub fn statements_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.transitions.iter_mut().flat_map(|transition| &mut transition.statements)
    }
}

impl Initial {
    /// The one value, or each of the list.
    pub fn values(&self) -> &[Expr] {
        match self {
            Initial::Value(only) => std::slice::from_ref(only),
            Initial::List(values) => values,
        }
    }
}

impl Model {
    /// Visits every subexpression of every statement and initial value.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Expr)) {
        let machines = || self.classes.iter().flat_map(|class| &class.machines);
        let declared = self.variables().filter_map(|variable| variable.initial.as_ref());
        let given = self.objects.iter().flat_map(|object| &object.initials).map(|(_, given)| given);
        declared.chain(given).flat_map(Initial::values).for_each(|value| value.walk(visit));
        machines().flat_map(Machine::statements).for_each(|statement| statement.walk(visit));
    }

    /// The variables of every class and machine.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.classes.iter().flat_map(|class| {
            class.variables.iter().chain(class.machines.iter().flat_map(|each| &each.variables))
        })
    }
}
