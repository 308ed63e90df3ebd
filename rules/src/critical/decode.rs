//! Reads the terms that `shape` writes back as transitions.

use super::shape::{OPEN, World};
use super::unify::is_list;
use crate::{Action, terms};
use reglue_lts::Term;
use reglue_slco::syntax::{
    Argument, Assignment, BinaryOp, Expr, Name, Reference, StatementKind, UnaryOp,
};

fn parts(term: &Term) -> Option<(&str, &[Term])> {
    if let Term::Node(name, parts) = term { Some((name, parts)) } else { None }
}

/// `None` if an open part remains, or a value does not fit its place.
pub(super) fn action(term: &Term, world: World) -> Option<Action> {
    let kind = match (parts(term), world) {
        (None, _) => return Some(Action::Opaque(term.clone())),
        (_, World::Lts) if terms::is_tau(term) => return Some(Action::Silent),
        (_, World::Lts) => return Some(Action::Label(term.clone())),
        (Some(("do", [label])), _) => return Some(Action::Label(label.clone())),
        (Some(("quiet", [form, guard, assignments])), _) => {
            let assignments = parts(assignments)?.1.iter().map(assignment);
            let assignments: Vec<Assignment> = assignments.collect::<Option<_>>()?;
            match parts(form) {
                None | Some(("empty", _)) => return Some(Action::Silent),
                Some(("delay", [time])) => StatementKind::Delay(expr(time)?),
                Some(("bare", _)) if assignments.len() == 1 => {
                    StatementKind::silent(None, assignments)
                }
                Some(("bare", _)) => StatementKind::Composite { guard: None, assignments },
                _ => StatementKind::Composite { guard: Some(expr(guard)?), assignments },
            }
        }
        (Some(("send", [signal, values, port])), _) => {
            let values = terms::arguments(values).iter().map(|value| Some(argument(value)?.1));
            let arguments = values.collect::<Option<_>>()?;
            StatementKind::Send { signal: name(signal)?, arguments, port: name(port)? }
        }
        (Some(("receive", [signal, targets, _, guard, port])), _) => {
            let targets = terms::arguments(targets).iter().map(|each| match argument(each)? {
                (false, Expr::Variable(target)) => Some(Argument::Store(target)),
                (true, value) => Some(Argument::Match(value)),
                _ => None,
            });
            StatementKind::Receive {
                signal: name(signal)?,
                arguments: targets.collect::<Option<_>>()?,
                guard: Some(expr(guard)?).filter(|guard| *guard != Expr::Boolean(true)),
                port: name(port)?,
            }
        }
        _ => return None,
    };
    Some(Action::Statement(kind.into()))
}

fn name(term: &Term) -> Option<Name> {
    let is_open = matches!(term, Term::Hole(name) if name.starts_with(OPEN));
    (!is_open && terms::arguments(term).is_empty()).then(|| Name::new(term.to_string()))
}

/// Whether it is written `[[e]]`, and its expression.
fn argument(term: &Term) -> Option<(bool, Expr)> {
    match terms::arguments(term) {
        [how, value] => Some((*how == Term::leaf("match"), expr(value)?)),
        _ => Some((false, expr(term).filter(|_| is_list(term))?)),
    }
}

fn assignment(term: &Term) -> Option<Assignment> {
    let [target, value] = terms::arguments(term) else { return None };
    let Expr::Variable(target) = expr(target)? else { return None };
    Some(Assignment { target, value: expr(value)? })
}

fn expr(term: &Term) -> Option<Expr> {
    let Some((head, operands)) = parts(term) else { return Some(name(term)?.into()) };
    Some(match (head, operands) {
        (truth, []) => Expr::Boolean(truth.parse().ok()?),
        ("integer", [number]) => Expr::Integer(number.to_string().parse().ok()?),
        ("text", [Term::Node(text, _)]) => Expr::Text(text.trim_matches('"').to_owned()),
        ("variable" | "text", [variable]) => name(variable)?.into(),
        ("element", [array, index]) => Expr::Variable(Reference {
            name: expr(array)?.as_name()?.clone(),
            index: Some(Box::new(expr(index)?)),
        }),
        (_, [only]) => {
            let mut all = [UnaryOp::Not, UnaryOp::Negate, UnaryOp::Plus].into_iter();
            Expr::unary(all.find(|operator| format!("{operator:?}") == head)?, expr(only)?)
        }
        (_, [a, b]) => {
            let operator = BinaryOp::ALL.into_iter().find(|operator| operator.symbol() == head)?;
            Expr::binary(operator, expr(a)?, expr(b)?)
        }
        _ => return None,
    })
}
