//! Resolving values: the arguments of actions, the domains of quantifiers, and comparisons.

use super::scope::{Meaning, Scope};
use super::{Resolved, Resolver, refuse};
use crate::action::Pattern;
use crate::formula::Shape;
use crate::syntax::{Expr, Kind, without_comments};
use reglue_lts::Term;

pub(super) enum Domain<'a> {
    Finite(Vec<Meaning<'a>>),
    /// The machines of a model that is not known yet.
    SomeMachines,
    /// All values.
    Open,
}

impl<'a> Resolver<'a> {
    pub(super) fn domain(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Domain<'a>> {
        let (expr, scope) = &self.expand(expr, scope, false)?;
        let text = scope.text(expr.span);
        let values = match (expr.kind, text) {
            (Kind::Range, _) => {
                let (low, high) = (
                    self.number(&expr.operands[0], scope)?,
                    self.number(&expr.operands[1], scope)?,
                );
                self.spend(
                    usize::try_from(i64::from(high) - i64::from(low)).unwrap_or(0),
                    expr,
                    scope,
                )?;
                (low..=high).map(|number| Term::leaf(number.to_string())).collect()
            }
            (Kind::Braces, _) => {
                let inside = self.substituted(&text[1..text.len() - 1], scope)?;
                match Term::parse(&format!("list({inside})")) {
                    Term::Node(name, values) if name == "list" => values,
                    _ => {
                        return refuse(
                            expr,
                            scope,
                            "the brackets in this list do not pair up",
                            "write `{a, b, c}`",
                        );
                    }
                }
            }
            (Kind::Call(_), "Bool" | "Boolean") => vec![Term::leaf("false"), Term::leaf("true")],
            (Kind::Call(_), "machines") => {
                self.names.over_machines.get_or_insert_with(|| scope.origin(expr.span));
                return match self.machines {
                    None => Ok(Domain::SomeMachines),
                    Some([]) => refuse(
                        expr,
                        scope,
                        "this model has no state machines",
                        "only SLCO models have them",
                    ),
                    Some(all) => Ok(Domain::Finite(
                        all.iter().map(|machine| Meaning::Machine(&machine.name)).collect(),
                    )),
                };
            }
            (Kind::Call(_), _) => return Ok(Domain::Open),
            _ => {
                return refuse(
                    expr,
                    scope,
                    "expected a domain",
                    "write a sort, `machines`, `0..3` or `{a, b}`",
                );
            }
        };
        Ok(Domain::Finite(values.into_iter().map(Meaning::Value).collect()))
    }

    fn number(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<i32> {
        let number =
            self.pattern(expr, scope)?.ground().and_then(|term| term.to_string().parse().ok());
        number.map_or_else(
            || refuse(expr, scope, "expected a 32-bit number", "a range is written `0..3`"),
            Ok,
        )
    }

    /// An action's argument.
    pub(super) fn pattern(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<Pattern> {
        self.nested(expr, scope, |this| {
            let (expr, scope) = &this.expand_value(expr, scope)?;
            let text = scope.text(expr.span);
            let leaf = |text: String| Ok(Pattern::Node(text, Vec::new()));
            match (expr.kind, scope.meaning_of(expr)) {
                (_, Some(Meaning::Value(value))) => Ok(Pattern::of(value)),
                (_, Some(Meaning::Open(variable))) => Ok(Pattern::Variable(*variable)),
                (_, Some(Meaning::Machine(_) | Meaning::SomeMachine(_))) => refuse(
                    expr,
                    scope,
                    "labels do not name machines",
                    "use a machine in `m@s`, in `{ m.x = 0 }` or in `m != n`",
                ),
                (Kind::Call(name), _) => this.application(scope.text(name), expr, scope),
                (Kind::Any, _) => Ok(Pattern::Any),
                (Kind::Rest, _) => Ok(Pattern::Rest),
                (Kind::Constant(_) | Kind::Number | Kind::Quoted, _) => leaf(text.to_owned()),
                (Kind::List | Kind::Braces | Kind::Sequence, _) => leaf(
                    this.substituted(&without_comments(text), scope)?.split_whitespace().collect(),
                ),
                _ => refuse(
                    expr,
                    scope,
                    "expected a value",
                    "quote a label whose arguments are not plain",
                ),
            }
        })
    }

    /// Follows parameters, and macros that name a number: other names are constants of the model.
    fn expand_value(
        &mut self,
        mut expr: &'a Expr,
        scope: &Scope<'a>,
    ) -> Resolved<(&'a Expr, Scope<'a>)> {
        let mut scope = scope.clone();
        self.spend(1, expr, &scope)?;
        while let Some(Meaning::Argument(argument, outer)) = scope.meaning_of(expr) {
            (expr, scope) = (*argument, outer.clone());
        }
        let expanded = self.expand(expr, &scope, false).ok();
        Ok(expanded.filter(|(body, _)| body.kind == Kind::Number).unwrap_or((expr, scope)))
    }

    /// `name(arguments)`.
    pub(super) fn application(
        &mut self,
        name: &str,
        expr: &'a Expr,
        scope: &Scope<'a>,
    ) -> Resolved<Pattern> {
        let arguments = expr.operands.iter().map(|argument| self.pattern(argument, scope));
        let arguments: Vec<Pattern> = arguments.collect::<Resolved<_>>()?;
        if arguments.iter().rev().skip(1).any(|argument| *argument == Pattern::Rest) {
            return refuse(
                expr,
                scope,
                "`...` can only be the last argument",
                "`_` stands for one argument",
            );
        }
        Ok(Pattern::Node(name.to_owned(), arguments))
    }

    /// What a value is called, and whether it is a machine of a model that is not known yet.
    fn spelling(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<(String, bool)> {
        let (expr, scope) = &self.expand_value(expr, scope)?;
        match scope.meaning_of(expr) {
            Some(Meaning::Machine(name)) => Ok(((*name).to_owned(), false)),
            Some(Meaning::SomeMachine(name)) => Ok((name.clone(), true)),
            _ => match self.pattern(expr, scope)?.ground() {
                Some(value) => Ok((value.to_string(), false)),
                None => {
                    refuse(expr, scope, "expected one value", "give the variable a finite domain")
                }
            },
        }
    }

    #[inline(never)]
    pub(super) fn comparison(
        &mut self,
        equal: bool,
        expr: &'a Expr,
        scope: &Scope<'a>,
    ) -> Resolved<Shape> {
        let is_bound = |side: &Expr| scope.meaning_of(side).is_some();
        if !expr.operands.iter().any(is_bound) {
            let help = "a condition on the model's variables stands in braces: `{ p.x = 1 }`";
            return refuse(
                expr,
                scope,
                "neither side is a quantified variable or a parameter",
                help,
            );
        }
        let (left, right) =
            (self.spelling(&expr.operands[0], scope)?, self.spelling(&expr.operands[1], scope)?);
        Ok(match left.1 || right.1 {
            true => Shape::Unsettled(format!(
                "(({}) {} ({}))",
                left.0,
                if equal { "==" } else { "!=" },
                right.0
            )),
            false => Shape::Constant((left.0 == right.0) == equal),
        })
    }

    /// `text`, with each bound name replaced by its value. A name after a dot is a member, and stays.
    pub(super) fn substituted(&mut self, text: &str, scope: &Scope<'a>) -> Resolved<String> {
        let (mut result, mut quoted) = (String::new(), false);
        for piece in text.split_inclusive(|c| !in_name(c)) {
            let word = piece.trim_end_matches(|c| !in_name(c));
            let is_free = !quoted && !result.trim_end().ends_with('.');
            result += &match scope.find(word).filter(|_| is_free) {
                Some(Meaning::Value(value)) => value.to_string(),
                Some(Meaning::Machine(name)) => (*name).to_owned(),
                Some(Meaning::SomeMachine(name)) => name.clone(),
                Some(Meaning::Argument(argument, outer)) => {
                    self.nested(argument, outer, |this| this.argument_text(argument, outer))?
                }
                _ => word.to_owned(),
            };
            result += &piece[word.len()..];
            quoted ^= piece.ends_with('"');
        }
        Ok(result)
    }

    fn argument_text(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Resolved<String> {
        let (expr, scope) = &self.expand_value(expr, scope)?;
        let text = scope.text(expr.span);
        let text = match expr.kind {
            Kind::Braces => format!("({})", self.substituted(&text[1..text.len() - 1], scope)?),
            _ => self.spelling(expr, scope)?.0,
        };
        self.spend(text.len() / 8, expr, scope)?;
        Ok(text)
    }
}

pub(super) fn in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '\'')
}
