//! Resolving state predicates, as far as that needs no more of a model than its machines.

use super::scope::{Meaning, Scope};
use super::{ENDED, Resolved, Resolver};
use crate::formula::{Formula, Predicate, Shape};
use crate::syntax::Expr;
use reglue_base::{Location, Source, Span};

impl<'a> Resolver<'a> {
    #[inline(never)]
    pub(super) fn control_state(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Shape> {
        let (place, written) = (scope.origin(expr.span), scope.text(expr.span));
        let text: String = self.substituted(written, scope)?.split_whitespace().collect();
        let (machine, state) = text.split_once('@').unwrap_or_default();
        if self.awaits_machines(machine) {
            return Ok(Shape::Unsettled(text));
        }
        let written = written.split('@').next().unwrap_or_default().trim();
        if let Some(machines) = self.machines.filter(|_| is_quantified_machine(written, scope)) {
            // Of a machine that has no such state it is false, provided that some machine has one.
            let mut having =
                machines.iter().filter(|one| one.states.iter().any(|own| own == state)).peekable();
            if having.peek().is_none() {
                let states = machines.iter().flat_map(|one| &one.states).map(String::as_str);
                return Err(place
                    .error(format!("no machine has a state `{state}`"))
                    .suggest(state, states)
                    .into());
            } else if !having.any(|one| one.name == machine) {
                return Ok(Shape::Constant(false));
            }
        }
        Ok(self.predicate(&text, place, true))
    }

    #[inline(never)]
    pub(super) fn expression(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Shape> {
        let inside = scope.text(Span::new(expr.span.start + 1, expr.span.end - 1));
        let start = expr.span.end - 1 - inside.trim_start().len();
        let place = scope.source.at(Span::new(start, start + inside.trim().len()));
        let text = self.substituted(place.text(), scope)?;
        if self.awaits_machines(&text) {
            return Ok(Shape::Unsettled(format!("{{ {text} }}")));
        }
        Ok(self.predicate(&text, place, false))
    }

    /// Every machine is in a final state.
    pub(super) fn ended(&mut self, origin: &Location) -> Shape {
        let Some(machines) = self.machines else { return Shape::Unsettled(ENDED.into()) };
        if machines.is_empty() || machines.iter().any(|machine| machine.finals.is_empty()) {
            return Shape::Constant(false);
        }
        let formula = |shape| Formula::detail(shape, origin);
        let each = machines.iter().map(|machine| {
            let finals = machine.finals.iter().map(|state| {
                formula(self.predicate(&format!("{}@{state}", machine.name), origin.clone(), true))
            });
            formula(Formula::junction(false, finals.collect()))
        });
        Formula::junction(true, each.collect())
    }

    fn awaits_machines(&self, text: &str) -> bool {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '\''));
        self.machines.is_none()
            && self.names.over_machines.is_some()
            && words.any(|word| self.binders.iter().any(|name| name == word))
    }

    /// The predicate that reads `text`, for what is written at `place`.
    fn predicate(&mut self, text: &str, mut place: Location, is_control_state: bool) -> Shape {
        let predicates = &mut self.names.predicates;
        let number = *self
            .predicate_numbers
            .entry(format!("{is_control_state} {text}"))
            .or_insert(predicates.len());
        if number == predicates.len() {
            if place.text() != text {
                place = Source::excerpt(place.source.path(), text, place.line())
                    .at(Span::new(0, text.len()));
            }
            predicates.push(Predicate { place, is_control_state });
        }
        Shape::Predicate(number, predicates[number].clone())
    }
}

fn is_quantified_machine(name: &str, scope: &Scope) -> bool {
    let mut meaning = scope.find(name);
    while let Some(Meaning::Argument(argument, outer)) = meaning {
        meaning = outer.meaning_of(argument);
    }
    matches!(meaning, Some(Meaning::Machine(_)))
}
