//! Fills a transformation's parameters into its labels and statements.

use super::syntax::{Label, Setting};
use crate::Settings;
use crate::terms::{self, Values};
use reglue_base::{Diagnostic, Location, Source};
use reglue_lts::Term;
use reglue_slco::syntax::{self as slco, Name, Role, Statement};

/// Each sequence may pass on a value several times over, so a short file could otherwise ask for gigabytes.
const MAX_VALUE_BYTES: usize = 10_000;

/// The parameters that have a value.
pub(super) struct Parameters {
    values: Values,
    /// Those without one, which stand for all that qualify.
    pub(super) open: Vec<String>,
}

impl Parameters {
    /// `given` overrides the defaults; a name in it that `owner` does not declare is an error.
    pub(super) fn new(
        owner: &Location,
        declared: &[(Location, Option<Label>)],
        given: &Settings,
    ) -> Result<Self, Diagnostic> {
        let names = declared.iter().map(|(name, _)| bare(name.text()));
        if let Some(unknown) = given.keys().find(|key| !names.clone().any(|name| name == *key)) {
            let problem =
                owner.clone().error(format!("`{}` has no parameter `{unknown}`", owner.text()));
            return Err(problem.suggest(unknown, names));
        }
        let mut parameters = Parameters { values: Values::new(), open: Vec::new() };
        for (name, (_, default)) in names.zip(declared) {
            match given
                .get(name)
                .map(|text| terms::of_label(text))
                .or_else(|| Some(default.as_ref()?.term.clone()))
            {
                Some(value) => drop(parameters.values.insert(name.to_owned(), value)),
                None => parameters.open.push(name.to_owned()),
            }
        }
        Ok(parameters)
    }

    /// No parameter has a value.
    pub(super) fn none() -> Self {
        Parameters { values: Values::new(), open: Vec::new() }
    }

    /// The settings of a call. One that passes on an open parameter is left open too.
    pub(super) fn settings(&self, written: &[Setting]) -> Result<Settings, Diagnostic> {
        let mut settings = Settings::new();
        for (name, value) in written {
            match self.term(&value.term) {
                Term::Hole(open) if self.open.contains(&open) => {}
                filled if filled.has_holes() => {
                    return Err(value.at.clone().error(format!("`{filled}` has no value here")));
                }
                filled if filled.to_string().len() > MAX_VALUE_BYTES => {
                    let message = format!("this value is longer than {MAX_VALUE_BYTES} bytes");
                    return Err(value.at.clone().error(message));
                }
                filled => drop(settings.insert(bare(name.text()).to_owned(), filled.to_string())),
            }
        }
        Ok(settings)
    }

    pub(super) fn term(&self, term: &Term) -> Term {
        terms::as_read_back(terms::substitute(term, &self.values))
    }

    pub(super) fn value(&self, metavariable: &str) -> Option<&Term> {
        self.values.get(metavariable.strip_prefix('$')?)
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.value(name).map_or_else(|| name.to_owned(), Term::to_string)
    }

    pub(super) fn name(&self, name: &mut Name) {
        name.text = self.text(&name.text);
    }

    pub(super) fn expression(&self, expression: &mut slco::Expr, problems: &mut Vec<Diagnostic>) {
        expression.walk_mut(&mut |inner| {
            let Some((name, value)) =
                inner.as_name().and_then(|name| Some((name, self.value(&name.text)?)))
            else {
                return;
            };
            match slco::parse_expression(&super::whole(&Source::new(
                "the value of a parameter",
                &value.to_string(),
            ))) {
                Ok(filled) => *inner = filled,
                Err(_) => problems.push(
                    name.at.error(format!("`{name}` is `{value}`, which is no SLCO expression")),
                ),
            }
        });
        expression.names_mut(&mut |_, name| self.name(name));
    }

    pub(super) fn statement(&self, statement: &mut Statement, problems: &mut Vec<Diagnostic>) {
        statement.expressions_mut().for_each(|expression| self.expression(expression, problems));
        statement.names_mut(&mut |role, name| {
            if role != Role::Read {
                self.name(name);
            }
        });
    }
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('$')
}
