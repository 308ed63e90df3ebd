//! The grammar's actions: what turns recognised text into a tree.

use super::*;
use reglue_base::{Source, Span};

/// Every pass over an expression recurses, so its depth is bounded here.
pub(crate) const MAX_DEPTH: usize = 500;

type Built<T> = Result<T, Diagnostic>;

/// Syntax, with how deeply expressions nest in it.
pub(super) type Nested<T> = (T, usize);

/// What the parser returns for each goal.
pub(super) enum Fragment {
    Model(Model),
    Class(Class),
    Machine(Machine),
    Channel(Channel),
    Variables(Vec<Variable>),
    Statements(Vec<Statement>),
    Expression(Expr),
}

/// An item of a `variables` section.
pub(super) enum Declared {
    Type(Type, Option<u32>, Origin),
    Name(Name, Option<Initial>),
}

/// An item between the brackets of a composite.
pub(super) enum Part {
    Guard(Expr, Origin),
    Assignment(Assignment),
}

impl From<Name> for Type {
    fn from(name: Name) -> Self {
        Type::Hole(name)
    }
}

pub(super) struct Builder<'a> {
    pub(super) source: &'a Source,
    pub(super) dialect: Dialect,
}

impl Builder<'_> {
    pub(super) fn at(&self, start: usize, end: usize) -> Origin {
        Origin(Some(self.source.at(Span::new(start, end.max(start)))))
    }

    pub(super) fn name(&self, start: usize, end: usize) -> Name {
        Name { text: self.source.text()[start..end].to_owned(), at: self.at(start, end) }
    }

    pub(super) fn dotted(mut path: Name, last: Name) -> Name {
        path.text.extend([".", &last.text]);
        if let (Some(whole), Some(last)) = (&mut path.at.0, last.at.0) {
            whole.span.end = last.span.end;
        }
        path
    }

    pub(super) fn number<T: TryFrom<i64>>(
        &self,
        start: usize,
        end: usize,
        minus: bool,
    ) -> Built<T> {
        let size = self.source.text()[start..end].parse::<i64>().ok();
        size.and_then(|size| T::try_from(if minus { -size } else { size }).ok())
            .ok_or_else(|| self.at(start, end).error("this number does not fit in 32 bits"))
    }

    pub(super) fn deeper(&self, start: usize, depth: usize) -> Built<usize> {
        if depth < MAX_DEPTH {
            return Ok(depth + 1);
        }
        let message = format!("this expression is more than {MAX_DEPTH} operators deep");
        Err(self.at(start, start + 1).error(message))
    }

    pub(super) fn unary(
        &self,
        start: usize,
        operator: UnaryOp,
        (operand, depth): Nested<Expr>,
    ) -> Built<Nested<Expr>> {
        Ok((Expr::unary(operator, operand), self.deeper(start, depth)?))
    }

    /// Groups `first operator operand operator operand ...` as the dialect does.
    pub(super) fn chain(
        &self,
        start: usize,
        first: Nested<Expr>,
        rest: Vec<(BinaryOp, Nested<Expr>)>,
    ) -> Built<Nested<Expr>> {
        let join = |right: Nested<Expr>, (left, operator): (Nested<Expr>, BinaryOp)| {
            let depth = self.deeper(start, left.1.max(right.1))?;
            Ok((Expr::binary(operator, left.0, right.0), depth))
        };
        let (mut waiting, mut current) = (Vec::new(), first);
        for (next, operand) in rest {
            while let Some(earlier) =
                waiting.pop_if(|(_, earlier)| self.dialect.groups_left(*earlier, next))
            {
                current = join(current, earlier)?;
            }
            waiting.push((std::mem::replace(&mut current, operand), next));
        }
        waiting.into_iter().rev().try_fold(current, join)
    }

    pub(super) fn composite(&self, parts: Vec<Part>) -> Built<StatementKind> {
        let (mut guard, mut assignments) = (None, Vec::new());
        for (position, part) in parts.into_iter().enumerate() {
            match part {
                Part::Assignment(assignment) => assignments.push(assignment),
                Part::Guard(first, _) if position == 0 => guard = Some(first),
                Part::Guard(_, at) => {
                    let late = at.error("only the first part of a composite can be a guard");
                    return Err(late.help("an assignment is written `x := e`"));
                }
            }
        }
        Ok(StatementKind::Composite { guard, assignments })
    }

    pub(super) fn variables(&self, items: Vec<Declared>) -> Built<Vec<Variable>> {
        let mut variables = Vec::new();
        let (mut current, mut unused) = (None, None);
        let capital = |name: &Name| name.text[1..].starts_with(char::is_uppercase);
        for item in items {
            let (ty, length, at) = match item {
                Declared::Type(ty, length, at) => (ty, length, at),
                Declared::Name(name, None)
                    if name.is_metavariable()
                        && unused.is_none()
                        && (current.is_none() || capital(&name)) =>
                {
                    (Type::Hole(name.clone()), None, name.at)
                }
                Declared::Name(name, initial) => {
                    let Some((ty, length)) = current.clone() else {
                        let untyped = name.at.error(format!("`{name}` has no type"));
                        return Err(untyped.suggest(&name.text, Type::NAMES));
                    };
                    variables.push(Variable { name, ty, length, initial });
                    unused = None;
                    continue;
                }
            };
            if unused.is_some() {
                break;
            }
            (current, unused) = (Some((ty, length)), Some(at));
        }
        unused.map_or(Ok(variables), |at| Err(at.error("no variable follows this type")))
    }

    /// Finds the `final` section among the states: `final` is a name wherever a transition uses it as one.
    pub(super) fn machine(&self, mut machine: Machine, has_heading: bool) -> Built<Machine> {
        let is_final = |state: &Name| state.text == "final";
        let is_a_name = is_final(&machine.initial)
            || machine.transitions.iter().any(|t| is_final(&t.source) || is_final(&t.target));
        if let Some(heading) = machine.states.iter().position(is_final).filter(|_| !is_a_name) {
            machine.finals = machine.states.drain(heading..).skip(1).collect();
        }
        match machine.states.first() {
            Some(stray) if !has_heading => Err((stray.at.error(format!("unexpected `{stray}`")))
                .help("expected one of `states`, `final`, `transitions`, `}`")),
            _ => Ok(machine),
        }
    }
}

impl Type {
    pub(crate) const NAMES: [&str; 4] = ["Integer", "Byte", "Boolean", "String"];
}

impl Dialect {
    /// Whether `a first b second c` is `(a first b) second c`.
    pub(super) fn groups_left(self, first: BinaryOp, second: BinaryOp) -> bool {
        self == Dialect::Two
            && second != BinaryOp::Power
            && first.precedence() >= second.precedence()
    }
}
