//! Decides the `where` conditions of a rule for one match. "Yes" is always proved.

use super::value::{Binding, Value};
use crate::{Question, SideCondition};
use reglue_slco::Scope;
use reglue_slco::syntax::{Name, Statement, StatementKind};

/// What an argument of a condition stands for.
pub(super) fn value(argument: &str, binding: &Binding) -> Value {
    binding.get(argument).cloned().unwrap_or_else(|| Value::Expr(Name::new(argument).into()))
}

/// A lone Boolean variable is a guard here, never an action.
pub(crate) fn unambiguous(statement: Statement) -> Statement {
    match statement.kind {
        StatementKind::Guard(guard) => {
            StatementKind::Composite { guard: Some(guard), assignments: Vec::new() }.into()
        }
        _ => statement,
    }
}

pub(super) fn holds(condition: &SideCondition, binding: &mut Binding, scope: &Scope) -> bool {
    let values: Vec<Value> =
        condition.arguments.iter().map(|argument| value(argument, binding)).collect();
    let empty = || StatementKind::Composite { guard: None, assignments: Vec::new() }.into();
    let uses: Vec<Statement> =
        values.iter().map(|value| value.as_use().map_or_else(empty, unambiguous)).collect();
    let is_step = |value: &Value| value.as_step().is_some();
    let touches = |user: &Statement, variable: &Value, written: bool| {
        let Some(reglue_slco::syntax::Expr::Variable(variable)) = variable.as_expr() else {
            return false;
        };
        scope
            .accesses(user)
            .iter()
            .any(|access| *access.name == variable.name && access.written == written)
    };
    let disturbs = |writer: &Statement, other: &Statement| {
        let touched = scope.accesses(other);
        scope
            .accesses(writer)
            .iter()
            .any(|write| write.written && touched.iter().any(|access| access.name == write.name))
    };
    let answer = match condition.question {
        Question::Local => values.iter().zip(&uses).all(|(value, used)| {
            (matches!(value, Value::List(_)) || is_step(value) && used.as_composite().is_some())
                && scope.accesses(used).iter().all(|access| access.own)
        }),
        Question::CannotBlock => {
            values.iter().all(is_step) && !uses.iter().any(|used| scope.can_block(used))
        }
        Question::CannotFail => !uses.iter().any(|used| scope.can_fail(used)),
        Question::Independent => !disturbs(&uses[0], &uses[1]) && !disturbs(&uses[1], &uses[0]),
        Question::Always => {
            is_step(&values[0])
                && values[0].as_expr().is_some_and(|guard| scope.truth(&guard) == Some(true))
        }
        Question::Never => {
            uses[0].as_composite().and_then(|(guard, _)| scope.truth(guard?)) == Some(false)
        }
        Question::Same => values.iter().all(is_step) && scope.same_statement(&uses[0], &uses[1]),
        Question::Simplified => values[0].as_step().flatten().is_some_and(|old| {
            let new = scope.simplify_statement(&old);
            // The check takes the two for the same, so that is proved here rather than trusted.
            new != old
                && scope.same_statement(&uses[0], &unambiguous(new.clone()))
                && (condition.negated
                    || binding.bind(&condition.arguments[1], Value::Step(Some(new.kind.into()))))
        }),
        Question::Reads => touches(&uses[0], &values[1], false),
        Question::Writes => touches(&uses[0], &values[1], true),
        Question::Type => values[0].as_expr().and_then(|expr| scope.type_of(&expr)).is_some_and(
            |ty| match &values[1] {
                Value::Types(types) => *types == [ty],
                _ => ty.to_string() == condition.arguments[1],
            },
        ),
    };
    answer != condition.negated
}
