//! Reads what stands between the braces of a transition.

use super::parameters::Parameters;
use super::syntax;
use crate::{Action, terms};
use reglue_base::{Diagnostic, Location};
use reglue_lts::Term;
use reglue_slco::syntax::{self as slco, Expr, Statement, StatementKind};

/// The steps of a transition, each with its place; there is at least one.
pub(super) fn steps(
    arrow: &syntax::Arrow,
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> Vec<(Action, Location)> {
    let mut steps = Vec::new();
    if let Some(body) = &arrow.body {
        match slco::parse_statements(body) {
            Ok(statements) => steps.extend(statements.into_iter().map(|statement| {
                let at = statement.at.0.clone().unwrap_or_else(|| body.clone());
                (of_statement(statement, parameters, problems), at)
            })),
            Err(not_slco) => match super::labels_instead(body, not_slco) {
                Ok(labels) => steps.extend(
                    labels
                        .into_iter()
                        .map(|label| (of_term(parameters.term(&label.term)), label.at)),
                ),
                Err(problem) => problems.push(problem),
            },
        }
    }
    if steps.is_empty() {
        steps.push((Action::Silent, arrow.at.clone()));
    }
    steps
}

fn of_term(term: Term) -> Action {
    match term {
        _ if terms::is_tau(&term) => Action::Silent,
        Term::Hole(_) => Action::Opaque(term),
        Term::Node(..) => Action::Label(term),
    }
}

fn of_statement(
    mut statement: Statement,
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> Action {
    let named = |name: &slco::Name| parameters.term(&syntax::term(&name.text, Vec::new()));
    if let Some(name) = statement.as_name() {
        return of_term(named(name));
    }
    match &statement.kind {
        StatementKind::Action(name) => match of_term(named(name)) {
            Action::Opaque(any_action) => Action::Label(any_action),
            action => action,
        },
        StatementKind::Guard(Expr::Text(label)) => of_term(terms::of_label(label)),
        StatementKind::Guard(Expr::Boolean(true)) => Action::Silent,
        _ => {
            parameters.statement(&mut statement, problems);
            Action::Statement(statement)
        }
    }
}
