//! What names mean at one place in a formula, and how a call finds its macro.

use super::macros::{BUILT_IN, Position};
use super::{Resolved, Resolver};
use crate::syntax::{Expr, Kind, Macro, Sort};
use reglue_base::{Location, Source, Span};
use reglue_lts::Term;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub(super) source: &'a Source,
    /// A macro sees only those before it, so none is recursive.
    horizon: Position,
    /// Inside the library, the user's call that led there.
    call: Option<Location>,
    names: Option<Rc<Link<'a>>>,
}

struct Link<'a> {
    name: &'a str,
    meaning: Meaning<'a>,
    outer: Option<Rc<Link<'a>>>,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    /// A macro's argument, with the scope of the call.
    Argument(&'a Expr, Scope<'a>),
    Value(Term),
    /// A variable of an action formula that ranges over all values.
    Open(usize),
    /// One machine of the model, by its full name.
    Machine(&'a str),
    /// Some machine of a model that is not known yet, by its variable's printed name.
    SomeMachine(String),
    /// A fixpoint variable: its printed name, and whether its binder is under a negation.
    Fixpoint(String, bool),
}

impl<'a> Scope<'a> {
    pub(super) fn outermost(source: &'a Source) -> Self {
        Scope { source, horizon: (usize::MAX, 0), call: None, names: None }
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        &self.source.text()[span.range()]
    }

    /// Where to send the user for what is written at `span`.
    pub(super) fn origin(&self, span: Span) -> Location {
        self.call.clone().unwrap_or_else(|| self.source.at(span))
    }

    pub(super) fn in_library(&self) -> bool {
        self.call.is_some()
    }

    pub(super) fn with(&self, name: &'a str, meaning: Meaning<'a>) -> Self {
        let link = Link { name, meaning, outer: self.names.clone() };
        Scope { names: Some(Rc::new(link)), ..self.clone() }
    }

    fn links(&self) -> impl Iterator<Item = &Link<'a>> {
        std::iter::successors(self.names.as_deref(), |link| link.outer.as_deref())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.links().map(|link| link.name)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Meaning<'a>> {
        self.links().find(|link| link.name == name).map(|link| &link.meaning)
    }

    /// The meaning of an expression that is one bound name.
    pub(super) fn meaning_of(&self, expr: &Expr) -> Option<&Meaning<'a>> {
        match expr.kind {
            Kind::Call(name) if expr.operands.is_empty() => self.find(self.text(name)),
            _ => None,
        }
    }
}

impl<'a> Resolver<'a> {
    /// What `expr` stands for, through parameters and macros. The library's macros are all state formulas,
    /// so elsewhere their names are free for actions.
    pub(super) fn expand(
        &mut self,
        mut expr: &'a Expr,
        scope: &Scope<'a>,
        as_state: bool,
    ) -> Resolved<(&'a Expr, Scope<'a>)> {
        let mut scope = scope.clone();
        for _ in 0..crate::MAX_NESTING {
            self.spend(1, expr, &scope)?;
            let next = match (expr.kind, scope.meaning_of(expr)) {
                (_, Some(Meaning::Argument(argument, outer))) => Some((*argument, outer.clone())),
                (Kind::Call(name), None) => self.call(expr, name, &scope, as_state)?,
                _ => None,
            };
            let Some(next) = next else { return Ok((expr, scope)) };
            (expr, scope) = next;
        }
        Err(crate::too_deep(scope.origin(expr.span)).into())
    }

    fn call(
        &mut self,
        call: &'a Expr,
        name: Span,
        scope: &Scope<'a>,
        as_state: bool,
    ) -> Resolved<Option<(&'a Expr, Scope<'a>)>> {
        let (word, in_library) = (scope.text(name), scope.in_library());
        let files = if in_library { &*BUILT_IN } else { self.files };
        let mut candidates: Vec<_> =
            files.named(word).filter(|found| found.0 < scope.horizon).collect();
        let mut site = scope.call.clone();
        if candidates.is_empty() && as_state && !in_library && !word.starts_with('_') {
            candidates.extend(BUILT_IN.named(word));
            site = Some(scope.origin(call.span));
        }
        for &(horizon, source, found) in &candidates {
            if self.accepts(found, call, scope)? {
                let mut inner = Scope { source, horizon, call: site, names: None };
                for ((parameter, _), argument) in found.parameters.iter().zip(&call.operands) {
                    inner = inner
                        .with(inner.text(*parameter), Meaning::Argument(argument, scope.clone()));
                }
                return Ok(Some((&found.body, inner)));
            }
        }
        if candidates.is_empty() {
            return Ok(None);
        } else if in_library {
            let error = scope
                .origin(call.span)
                .error("this pattern cannot mix actions and state formulas in that way");
            let help = "only what opens a scope or asks for a response may be of the other sort";
            return Err(error.help(help).into());
        }
        let error = scope
            .origin(call.span)
            .error(format!("no definition of `{word}` takes these arguments"));
        let forms = candidates.iter().map(|(_, source, found)| {
            let head = &source.text()[found.name.start..found.body.span.start];
            format!("there is `{}`", head.split('=').next().unwrap_or(head).trim())
        });
        Err(forms.fold(error, |error, form| error.help(form)).into())
    }

    fn accepts(&mut self, found: &Macro, call: &'a Expr, scope: &Scope<'a>) -> Resolved<bool> {
        if found.parameters.len() != call.operands.len() {
            return Ok(false);
        }
        for ((_, wanted), argument) in found.parameters.iter().zip(&call.operands) {
            if wanted.is_some()
                && self.sort(argument, scope)?.is_some_and(|sort| Some(sort) != *wanted)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` for what can be either, such as `true`.
    fn sort(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Option<Sort>> {
        self.nested(expr, scope, |this| {
            let (expr, scope) = this.expand(expr, scope, false)?;
            Ok(match expr.kind {
                Kind::Constant(_) | Kind::Equal(_) => None,
                Kind::Not | Kind::And | Kind::Or | Kind::Implies => {
                    for operand in &expr.operands {
                        if let Some(sort) = this.sort(operand, &scope)? {
                            return Ok(Some(sort));
                        }
                    }
                    None
                }
                Kind::Quantifier { .. } => this.sort(&expr.operands[1], &scope)?,
                Kind::Call(name) => {
                    let word = scope.text(name);
                    let mut patterns = BUILT_IN.named(word);
                    let is_state = matches!(scope.find(word), Some(Meaning::Fixpoint(..)))
                        || word == super::ENDED
                        || patterns
                            .any(|(.., found)| found.parameters.len() == expr.operands.len());
                    Some(if is_state { Sort::State } else { Sort::Action })
                }
                Kind::ControlState | Kind::Braces | Kind::Modal { .. } | Kind::Loop => {
                    Some(Sort::State)
                }
                Kind::Temporal(_) | Kind::Until { .. } | Kind::Fixpoint { .. } => Some(Sort::State),
                _ => Some(Sort::Action),
            })
        })
    }
}
