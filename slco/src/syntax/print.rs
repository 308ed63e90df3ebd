//! Writes syntax as text that reads back to an equal tree. `Display` writes version 2.0.

use super::*;
use std::fmt::{self, Display, Formatter, from_fn};

/// Syntax, to be displayed in a dialect.
pub(super) struct In<'a, T>(pub(super) Dialect, pub(super) &'a T);

fn joined<T: Display>(
    items: impl IntoIterator<Item = T> + Clone,
    separator: &'static str,
) -> impl Display {
    from_fn(move |f| {
        let separators = std::iter::once("").chain(std::iter::repeat(separator));
        separators.zip(items.clone()).try_for_each(|(before, item)| write!(f, "{before}{item}"))
    })
}

fn each<T>(dialect: Dialect, items: &[T]) -> impl Iterator<Item = In<'_, T>> + Clone {
    items.iter().map(move |item| In(dialect, item))
}

/// Writes a heading and then its items, each on lines of its own; nothing if there are none.
fn section<T: Display>(
    f: &mut Formatter<'_>,
    heading: &str,
    items: impl IntoIterator<Item = T>,
) -> fmt::Result {
    for (position, item) in items.into_iter().enumerate() {
        if position == 0 {
            writeln!(f, "  {heading}")?;
        }
        item.to_string().lines().try_for_each(|line| writeln!(f, "    {line}"))?;
    }
    Ok(())
}

fn name_list(f: &mut Formatter<'_>, heading: &str, names: &[Name]) -> fmt::Result {
    if names.is_empty() { Ok(()) } else { writeln!(f, "  {heading} {}", joined(names, " ")) }
}

impl Model {
    /// The model as a file in `dialect`. Fails if it uses what the dialect lacks; version 2.0 lacks nothing.
    pub fn print(&self, dialect: Dialect) -> Result<String, Diagnostic> {
        self.fits(dialect).map(|()| In(dialect, self).to_string())
    }

    pub(crate) fn fits(&self, dialect: Dialect) -> Result<(), Diagnostic> {
        match (dialect == Dialect::One).then(|| self.beyond_version_one()).flatten() {
            Some((what, at)) => Err((at.error(format!("SLCO 1.0 has no {what}")))
                .help("write the model in version 2.0, to a file whose name ends in `.slco`")),
            None => Ok(()),
        }
    }

    fn beyond_version_one(&self) -> Option<(&'static str, &Origin)> {
        let machines = || self.classes.iter().flat_map(|class| &class.machines);
        let mut found = Vec::new();
        let mut note = |used: bool, what, at| found.extend(used.then_some((what, at)));
        self.actions.iter().for_each(|action| note(true, "actions", &action.at));
        for variable in self.variables() {
            note(variable.length.is_some(), "arrays", &variable.name.at);
            note(variable.ty == Type::Byte, "type `Byte`", &variable.name.at);
        }
        for transition in machines().flat_map(|machine| &machine.transitions) {
            note(transition.priority != 0, "priorities", &transition.at);
        }
        for Statement { kind, at, .. } in machines().flat_map(Machine::statements) {
            note(matches!(kind, StatementKind::Composite { .. }), "composite statements", at);
        }
        for Object { name, initials, .. } in &self.objects {
            note(!initials.is_empty(), "initial values for single objects", &name.at);
        }
        for Channel { name, types, kind, .. } in &self.channels {
            note(types.contains(&Type::Byte), "type `Byte`", &name.at);
            let long = matches!(kind, ChannelKind::Buffered { capacity: 2.., .. });
            note(long, "buffers of more than one place", &name.at);
        }
        found.into_iter().next()
    }
}

impl Display for In<'_, Model> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let In(dialect, model) = *self;
        writeln!(f, "model {} {{", model.name)?;
        name_list(f, "actions", &model.actions)?;
        section(f, "classes", each(dialect, &model.classes))?;
        let objects = each(dialect, &model.objects).enumerate().map(|(position, object)| {
            let has_comma = dialect == Dialect::Two && position + 1 < model.objects.len();
            format!("{object}{}", if has_comma { "," } else { "" })
        });
        section(f, "objects", objects)?;
        section(f, "channels", &model.channels)?;
        writeln!(f, "}}")
    }
}

impl Display for In<'_, Class> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let In(dialect, class) = *self;
        writeln!(f, "{} {{", class.name)?;
        section(f, "variables", each(dialect, &class.variables))?;
        name_list(f, "ports", &class.ports)?;
        section(f, "state machines", each(dialect, &class.machines))?;
        f.write_str("}")
    }
}

impl Display for In<'_, Machine> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let In(dialect, machine) = *self;
        writeln!(f, "{} {{", machine.name)?;
        section(f, "variables", each(dialect, &machine.variables))?;
        writeln!(f, "  initial {}", machine.initial)?;
        name_list(f, if dialect == Dialect::One { "state" } else { "states" }, &machine.states)?;
        name_list(f, "final", &machine.finals)?;
        section(f, "transitions", each(dialect, &machine.transitions))?;
        f.write_str("}")
    }
}

/// What stands before a transition that has a priority.
pub(super) fn priority(transition: &Transition) -> String {
    if transition.priority == 0 { String::new() } else { format!("{}: ", transition.priority) }
}

/// A transition up to its statements. Version 1.0 always has it in words.
pub(super) fn arrow(dialect: Dialect, transition: &Transition, in_words: bool) -> String {
    let (rank, Transition { name, source, target, .. }) = (priority(transition), transition);
    match (dialect, name) {
        (Dialect::Two, _) if in_words => format!("{rank}from {source} to {target}"),
        (Dialect::Two, _) => format!("{rank}{source} -> {target}"),
        (Dialect::One, Some(name)) => format!("{rank}{name} from {source} to {target}"),
        (Dialect::One, None) => format!("{rank}{source}To{target} from {source} to {target}"),
    }
}

/// Whether each of a transition's statements should have a line of its own.
pub(super) fn needs_lines(dialect: Dialect, statements: &[Statement]) -> bool {
    const ONE_LINE: usize = 72;
    statements.len() > 1 && joined(each(dialect, statements), "; ").to_string().len() > ONE_LINE
}

impl Display for In<'_, Transition> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let In(dialect, Transition { statements, .. }) = *self;
        f.write_str(&arrow(dialect, self.1, false))?;
        match statements.len() {
            0 if dialect == Dialect::Two => Ok(()),
            0 => f.write_str(" { }"),
            _ if needs_lines(dialect, statements) => {
                write!(f, " {{\n  {}\n}}", joined(each(dialect, statements), ";\n  "))
            }
            _ => write!(f, " {{ {} }}", joined(each(dialect, statements), "; ")),
        }
    }
}

impl Display for In<'_, Statement> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let dialect = self.0;
        match &self.1.kind {
            StatementKind::Action(name) => write!(f, "do {name}"),
            StatementKind::Delay(time) => write!(f, "after {time} ms"),
            StatementKind::Guard(guard) => In(dialect, guard).fmt(f),
            StatementKind::Assign(assignment) => In(dialect, assignment).fmt(f),
            StatementKind::Composite { guard, assignments } => {
                let parts = (guard.iter().map(|guard| In(dialect, guard).to_string()))
                    .chain(each(dialect, assignments).map(|assignment| assignment.to_string()));
                write!(f, "[{}]", joined(parts, "; "))
            }
            StatementKind::Send { signal, arguments, port } => {
                write!(f, "send {signal}({}) to {port}", joined(each(dialect, arguments), ", "))
            }
            StatementKind::Receive { signal, arguments, guard, port } => {
                write!(f, "receive {signal}({}", joined(each(dialect, arguments), ", "))?;
                if let Some(guard) = guard {
                    let blank = if arguments.is_empty() { "" } else { " " };
                    write!(f, "{blank}| {}", In(dialect, guard))?;
                }
                write!(f, ") from {port}")
            }
        }
    }
}

impl Display for In<'_, Assignment> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} := {}", In(self.0, &self.1.target), In(self.0, &self.1.value))
    }
}

impl Display for In<'_, Argument> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Argument::Store(target) => In(self.0, target).fmt(f),
            Argument::Match(value) => write!(f, "[[{}]]", In(self.0, value)),
        }
    }
}

impl Display for In<'_, Reference> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.1.name.fmt(f)?;
        self.1.index.iter().try_for_each(|index| write!(f, "[{}]", In(self.0, &**index)))
    }
}

impl Display for In<'_, Expr> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let dialect = self.0;
        let operand = |f: &mut Formatter<'_>, expr: &Expr, grouped: bool| {
            if grouped { write!(f, "({})", In(dialect, expr)) } else { In(dialect, expr).fmt(f) }
        };
        match self.1 {
            Expr::Integer(value) => value.fmt(f),
            Expr::Boolean(value) => value.fmt(f),
            Expr::Text(text) => write!(f, "\"{text}\""),
            Expr::Variable(reference) => In(dialect, reference).fmt(f),
            Expr::InState { machine, state } => write!(f, "{machine}@{state}"),
            Expr::Unary(operator, inner) => {
                f.write_str(match operator {
                    UnaryOp::Not => "not ",
                    UnaryOp::Negate => "-",
                    UnaryOp::Plus => "+",
                })?;
                let would_merge =
                    *operator == UnaryOp::Negate && matches!(**inner, Expr::Integer(_));
                operand(f, inner, would_merge || matches!(**inner, Expr::Binary(..)))
            }
            Expr::Binary(outer, left, right) => {
                let symbol = match (dialect, outer) {
                    (Dialect::One, BinaryOp::And) => "&&",
                    (Dialect::One, BinaryOp::Or) => "||",
                    (Dialect::One, BinaryOp::Equal) => "==",
                    (Dialect::One, BinaryOp::NotEqual) => "!=",
                    _ => outer.symbol(),
                };
                // Few readers know how version 1.0 groups, so it gets every parenthesis.
                let right_needs =
                    |inner| dialect == Dialect::One || dialect.groups_left(*outer, inner);
                let left_needs = |inner| !dialect.groups_left(inner, *outer);
                operand(f, left, matches!(**left, Expr::Binary(inner, ..) if left_needs(inner)))?;
                write!(f, " {symbol} ")?;
                operand(f, right, matches!(**right, Expr::Binary(inner, ..) if right_needs(inner)))
            }
        }
    }
}

/// A variable's type, and its name with its initial value.
pub(super) fn declaration(dialect: Dialect, variable: &Variable) -> (String, String) {
    let Variable { name, ty, length, initial } = variable;
    let length = length.map(|length| format!("[{length}]")).unwrap_or_default();
    let becomes = if dialect == Dialect::One { "=" } else { ":=" };
    let value = initial.as_ref().map(|initial| format!(" {becomes} {}", In(dialect, initial)));
    (format!("{ty}{length}"), format!("{name}{}", value.unwrap_or_default()))
}

impl Display for In<'_, Variable> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (ty, rest) = declaration(self.0, self.1);
        write!(f, "{ty} {rest}")
    }
}

impl Display for In<'_, Initial> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Initial::Value(value) => In(self.0, value).fmt(f),
            Initial::List(values) => write!(f, "[{}]", joined(each(self.0, values), ", ")),
        }
    }
}

macro_rules! display_as_version_two {
    ($($type:ty),*) => {$(
        impl Display for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                In(Dialect::Two, self).fmt(f)
            }
        }
    )*};
}

display_as_version_two!(
    Model, Class, Machine, Transition, Statement, Assignment, Argument, Reference, Expr, Variable,
    Initial, Object
);

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Integer => "Integer",
            Type::Byte => "Byte",
            Type::Boolean => "Boolean",
            Type::String => "String",
            Type::Hole(name) => &name.text,
        })
    }
}

impl Display for In<'_, Object> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let In(dialect, Object { name, class, initials }) = *self;
        let initials = initials.iter().map(|(name, value)| format!("{name} := {value}"));
        match dialect {
            Dialect::One => write!(f, "{name}: {class}"),
            Dialect::Two => write!(f, "{name} : {class}({})", joined(initials, ", ")),
        }
    }
}

impl Display for End {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.object, self.port)
    }
}

impl Display for ChannelKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ChannelKind::Buffered { capacity, lossy } = *self else { return f.write_str("sync") };
        let size = if capacity == 1 { String::new() } else { format!("[{capacity}]") };
        write!(f, "async{size} {}", if lossy { "lossy" } else { "lossless" })
    }
}

impl Display for Channel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Channel { name, types, kind, two_way, from, to } = self;
        let (before, between) = if *two_way { ("between", "and") } else { ("from", "to") };
        write!(f, "{name}({}) {kind} {before} {from} {between} {to}", joined(types, ", "))
    }
}
