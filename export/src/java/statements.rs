//! A statement as the calls that describe it to the runtime.

use super::{Java, JavaClass, quoted};
use crate::text::{self, Code, Notation, Sort, Symbolic, Words};
use reglue_base::Result;
use reglue_explore::{Binary, Expr, Place, Statement as Lowered};
use reglue_slco::Scope;
use reglue_slco::syntax::{self, Statement, StatementKind, Type};
use std::collections::BTreeSet;

impl Java<'_> {
    /// The calls after `step(source, target)`. Only a transition's first statement has its `priority`.
    pub(super) fn calls(
        &self,
        class: &JavaClass,
        (instance, scope): (usize, &Scope),
        statement: Option<&Statement>,
        priority: i32,
    ) -> Result<Vec<String>> {
        let mut calls = Vec::from_iter((priority != 0).then(|| format!(".priority({priority})")));
        let Some(statement) = statement else { return Ok(calls) };
        let shared = scope.accesses(statement).into_iter().filter(|access| !access.own);
        let locks: BTreeSet<&str> =
            shared.filter_map(|access| class.locks.get(access.name)).map(|lock| &**lock).collect();
        if !locks.is_empty() {
            calls.push(format!(".locking({})", Vec::from_iter(locks).join(", ")));
        }
        let body = self.words.model.lower_statement(instance, statement);
        let mut parameter = "()";
        let mut test = body.iter().find_map(|each| {
            if let Lowered::Require(test) = each { Some(test.clone()) } else { None }
        });
        match &statement.kind {
            StatementKind::Action(name) => {
                let call = |method| {
                    format!(".action({}, {}.this::{method})", quoted(&name.text), self.name)
                };
                calls.extend(self.actions.get(name).map(call));
            }
            StatementKind::Delay(time) => calls.push(format!(".after({time})")),
            StatementKind::Send { signal, arguments, port } => {
                let sort = |argument: &syntax::Expr| match scope.type_of(argument) {
                    Some(Type::String) if !self.words.lists[0].is_empty() => Words::STRINGS,
                    _ => Sort::Number,
                };
                let values = body.iter().flat_map(Lowered::expressions).zip(arguments);
                let values: Vec<String> = values
                    .map(|(value, argument)| self.code(value, sort(argument)).to_string())
                    .collect();
                let (port, signal) = (&class.ports[port], quoted(&signal.text));
                calls.push(format!(
                    ".send({port}, {signal}, () -> new int[] {{{}}})",
                    values.join(", ")
                ));
            }
            StatementKind::Receive { signal, port, .. } => {
                calls.push(format!(".receive({}, {})", class.ports[port], quoted(&signal.text)));
                parameter = "message";
                // The guard sees the stored values, yet must leave the variables alone.
                let tests = body
                    .iter()
                    .rposition(|each| matches!(each, Lowered::Require(_)))
                    .map_or(0, |at| at + 1);
                let tried = Symbolic::run(self.words.program(), &body[..tests], true);
                let tried = tried.ok_or_else(|| statement.at.mark(text::too_large(), ""))?;
                test = test.map(|_| tried.ready_or_throws());
            }
            _ => {}
        }
        calls.extend(test.map(|test| format!(".when({parameter} -> {})", self.condition(&test))));
        match &body.iter().filter_map(|each| self.assignment(each)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => calls.push(format!(".then({parameter} -> {only})")),
            several => calls.push(format!(".then({parameter} -> {{ {}; }})", several.join("; "))),
        }
        Ok(calls)
    }

    fn assignment(&self, statement: &Lowered) -> Option<String> {
        let (target, sort, value) = match statement {
            Lowered::Assign(Place::Var(variable), value) => {
                (self.variable(*variable), self.words.sort_of(*variable), value)
            }
            Lowered::Assign(Place::Element(array, index), value) => {
                (self.element(*array, index), self.words.sort_of_array(*array), value)
            }
            _ => return None,
        };
        Some(format!("{target} = {}", self.code(value, sort)))
    }
}

impl Notation for Java<'_> {
    fn words(&self) -> &Words<'_> {
        &self.words
    }

    fn arithmetic(&self, _: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Code {
        let (a, b) = (self.number(left), self.number(right));
        if operator == Binary::Pow {
            Code::atom(format!("power({a}, {b})"))
        } else {
            Code::arithmetic(operator, &a, &b)
        }
    }
}
