//! Writes the transitions of a rule as terms, so that those with a common instance unify.
//!
//! On LTSs a transition is its label. In SLCO it is one of these:
//!
//! - `do(action)`
//! - `quiet(form, guard, (assignments))`, whose form is `empty`, `delay(time)`, `guarded` or `bare`
//! - `send(signal, (arguments), port)`
//! - `receive(signal, (arguments), form, guard, port)`
//!
//! A missing guard is `true`. What a pattern leaves open is a metavariable that no rule can name.

use crate::{Action, Rule, RuleSystem, Side, terms};
use reglue_lts::{Labels, Term};
use reglue_slco::syntax::{
    Argument, Assignment, BinaryOp, Expr, Name, Reference, Statement, StatementKind,
};

/// How the names of those metavariables start.
pub(super) const OPEN: char = '#';

/// The kind of model in whose terms a rule system is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum World {
    Lts,
    Slco,
}

impl World {
    /// Rules that fit both kinds overlap in SLCO only where they do on LTSs.
    pub(super) fn of(system: &RuleSystem) -> Self {
        let mut left = system.rules.iter().flat_map(|rule| &rule.left);
        let is_slco = crate::network::needs_slco(system).is_some()
            || left.any(|arrow| matches!(arrow.action, Action::Statement(_)));
        if is_slco { World::Slco } else { World::Lts }
    }
}

fn node<const N: usize>(name: &str, parts: [Term; N]) -> Term {
    Term::Node(name.to_owned(), parts.into())
}

fn list(items: Vec<Term>) -> Term {
    Term::Node(String::new(), items)
}

/// A name, or its metavariable.
pub(super) fn of_name(name: &str) -> Term {
    name.strip_prefix('$').map_or_else(|| Term::leaf(name), |hole| Term::Hole(hole.to_owned()))
}

/// The left and the right transitions of a rule.
pub(super) fn of_rule(rule: &Rule, world: World) -> [Vec<Term>; 2] {
    let statements = rule.arrows().filter(|arrow| matches!(arrow.action, Action::Statement(_)));
    let mut writer = Writer {
        in_statements: statements.flat_map(|arrow| arrow.action.metavariables()).collect(),
        signals: rule.signals(),
        side: Side::Left,
        opened: 0,
    };
    Side::BOTH.map(|side| {
        writer.side = side;
        let actions = rule.pattern(side).iter().map(|arrow| &arrow.action);
        let shapes = actions.map(|action| match world {
            World::Lts => action.term().cloned().unwrap_or_else(|| Term::leaf(Labels::TAU)),
            World::Slco => writer.action(action),
        });
        shapes.collect()
    })
}

struct Writer<'a> {
    /// A lone metavariable that is also part of a statement can only be a guard.
    in_statements: Vec<&'a str>,
    signals: Vec<&'a str>,
    side: Side,
    opened: usize,
}

impl Writer<'_> {
    fn open(&mut self) -> Term {
        self.opened += 1;
        Term::Hole(format!("{OPEN}{}", self.opened))
    }

    fn action(&mut self, action: &Action) -> Term {
        match action {
            Action::Silent => {
                let form = if self.side == Side::Left { self.open() } else { Term::leaf("empty") };
                node("quiet", [form, self.guard(None), list(Vec::new())])
            }
            Action::Opaque(any @ Term::Hole(name)) if self.in_statements.contains(&&**name) => {
                node("quiet", [Term::leaf("guarded"), any.clone(), list(Vec::new())])
            }
            Action::Opaque(any @ Term::Hole(_)) => any.clone(),
            Action::Label(term) | Action::Opaque(term) => node("do", [term.clone()]),
            Action::Statement(statement) => self.statement(statement),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Term {
        match &statement.kind {
            StatementKind::Action(name) => node("do", [of_name(&name.text)]),
            StatementKind::Delay(time) => node(
                "quiet",
                [node("delay", [self.expr(time)]), self.guard(None), list(Vec::new())],
            ),
            StatementKind::Send { signal, arguments, port } => {
                let values = arguments.iter().map(|value| self.argument(None, value)).collect();
                node("send", [of_name(&signal.text), list(values), of_name(&port.text)])
            }
            StatementKind::Receive { signal, arguments, guard, port } => {
                let targets = arguments.iter().map(|argument| match argument {
                    Argument::Store(target) => {
                        self.argument(Some("store"), &Expr::Variable(target.clone()))
                    }
                    Argument::Match(value) => self.argument(Some("match"), value),
                });
                let targets = list(targets.collect());
                let form = if guard.is_some() { self.open() } else { Term::leaf("bare") };
                let guard = self.guard(guard.as_ref());
                node("receive", [of_name(&signal.text), targets, form, guard, of_name(&port.text)])
            }
            _ => {
                let (guard, assignments) = statement.as_composite().unwrap_or_default();
                let is_list = |name: &Name| name.is_list() || !name.is_metavariable();
                // A list, or added variables that stand for one, become any number of assignments.
                let spreads = |each: &Assignment| {
                    is_list(&each.target.name) && each.value.as_name().is_some_and(Name::is_list)
                        || each.target.name.is_list()
                };
                if assignments.iter().any(spreads) {
                    return node("quiet", [self.open(), self.open(), self.open()]);
                }
                let becomes_guard = self.side == Side::Right && assignments.is_empty();
                let form = if guard.is_some() || becomes_guard { "guarded" } else { "bare" };
                let assignments = assignments.iter().map(|Assignment { target, value }| {
                    node(":=", [self.reference(target), self.expr(value)])
                });
                let assignments = list(assignments.collect());
                node("quiet", [Term::leaf(form), self.guard(guard), assignments])
            }
        }
    }

    fn argument(&mut self, how: Option<&str>, value: &Expr) -> Term {
        match value.as_name().filter(|name| name.is_list()) {
            Some(several) => of_name(&several.text),
            None => {
                node("argument", [how.map_or_else(|| self.open(), Term::leaf), self.expr(value)])
            }
        }
    }

    fn guard(&mut self, guard: Option<&Expr>) -> Term {
        let may_be_true = |expr: &Expr| {
            *expr == Expr::Boolean(true) || expr.as_name().is_some_and(Name::is_metavariable)
        };
        // Applying a rule drops an `and true`, also from what a metavariable stands for.
        match guard {
            Some(Expr::Binary(BinaryOp::And, _, last))
                if self.side == Side::Right && may_be_true(last) =>
            {
                self.open()
            }
            _ => self.expr(guard.unwrap_or(&Expr::Boolean(true))),
        }
    }

    fn reference(&mut self, Reference { name, index }: &Reference) -> Term {
        let variable = match name.is_metavariable() {
            true if self.signals.contains(&&*name.text) => node("text", [of_name(&name.text)]),
            true => of_name(&name.text),
            false => node("variable", [Term::leaf(&name.text)]),
        };
        index.iter().fold(variable, |array, index| node("element", [array, self.expr(index)]))
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        match expr {
            Expr::Integer(number) => node("integer", [Term::leaf(number.to_string())]),
            Expr::Boolean(truth) => Term::leaf(truth.to_string()),
            // Only a word can be a signal's name. Substitution would put other text in quotes.
            Expr::Text(text) => {
                let is_word =
                    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
                node(
                    "text",
                    [Term::leaf(if is_word { text.clone() } else { format!("\"{text}\"") })],
                )
            }
            Expr::Variable(reference) => self.reference(reference),
            Expr::Unary(operator, only) => node(&format!("{operator:?}"), [self.expr(only)]),
            Expr::Binary(operator, a, b) => node(operator.symbol(), [self.expr(a), self.expr(b)]),
            Expr::InState { .. } => self.open(),
        }
    }
}

/// The term with each metavariable under another name.
pub(super) fn renamed(term: &Term, rename: &impl Fn(&str) -> String) -> Term {
    terms::map_leaves(term, &|leaf| match leaf {
        Term::Hole(name) => Term::Hole(rename(name)),
        Term::Node(..) => leaf.clone(),
    })
}
