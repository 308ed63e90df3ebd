//! Brings a rule's patterns into a form in which steps that are proved the same are equal.
//!
//! It may assume the rule's side conditions, since no match is applied without them.

use crate::{Action, Mark, Question, Rule, Side};
use reglue_base::{Budget, Limit};
use reglue_lts::Term;
use reglue_slco::Scope;
use reglue_slco::syntax::{BinaryOp, Expr, Name, Role, Statement, StatementKind, UnaryOp};

/// A guard with more is not split, since each part is compared with every other.
const MAX_ORS: usize = 16;

/// How far the patterns may be changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Step for step.
    AsWritten,
    /// A guard `a or b` becomes two transitions. With `fuse`, a step that nothing else can notice joins the one
    /// before it, which keeps every relation but strong bisimilarity.
    Restructure { fuse: bool },
}

/// A transition of a pattern in normal form.
#[derive(Clone)]
pub(super) struct Step {
    pub(super) source: usize,
    pub(super) does: Does,
    pub(super) target: usize,
}

#[derive(Clone)]
pub(super) enum Does {
    Silent,
    Label(Term),
    /// One action, or several statements at once.
    Opaque(Vec<Action>),
    /// A statement on the channels and variables of the rule system.
    System(Statement),
}

pub(super) fn patterns(
    rule: &Rule,
    is_system: impl Fn(&Statement) -> bool,
    effort: Effort,
    budget: &Budget,
) -> Result<[Vec<Step>; 2], Limit> {
    let facts = Facts::of(rule);
    let mut patterns = [Vec::new(), Vec::new()];
    for (side, steps) in Side::BOTH.into_iter().zip(&mut patterns) {
        for arrow in rule.pattern(side) {
            budget.check_time()?;
            let options = match &arrow.action {
                Action::Label(term) => vec![Does::Label(term.clone())],
                Action::Statement(statement) if is_system(statement) => {
                    vec![Does::System(statement.clone())]
                }
                action => facts.alternatives(action, effort != Effort::AsWritten),
            };
            steps.extend(options.into_iter().map(|does| Step {
                source: arrow.source,
                does,
                target: arrow.target,
            }));
        }
        if effort == (Effort::Restructure { fuse: true }) {
            facts.fuse(steps);
        }
    }
    let mut known: Vec<Vec<Action>> = Vec::new();
    for step in patterns.iter_mut().flatten() {
        let Does::Opaque(run) = &step.does else { continue };
        // With no time left, a proof counts as failed.
        let is_same = |other: &[Action]| budget.check_time().is_ok() && is_same(other, run);
        if is_same(&[]) {
            step.does = Does::Silent;
        } else if let Some(first) = known.iter().find(|first| is_same(first)) {
            step.does = Does::Opaque(first.clone());
        } else {
            known.push(run.clone());
        }
        budget.check_time()?;
    }
    Ok(patterns)
}

fn count_ors(guard: &Expr) -> usize {
    let mut count = 0;
    guard.walk(&mut |part| count += usize::from(matches!(part, Expr::Binary(BinaryOp::Or, ..))));
    count
}

fn is_same(a: &[Action], b: &[Action]) -> bool {
    a == b
        || as_one_statement(a)
            .zip(as_one_statement(b))
            .is_some_and(|(a, b)| Scope::default().same_statement(&a, &b))
}

/// Only the first step of a run has a guard.
fn as_one_statement(run: &[Action]) -> Option<Statement> {
    let (mut guard, mut assignments) = (None, Vec::new());
    for (position, action) in run.iter().enumerate() {
        let Action::Statement(statement) = action else { return None };
        match statement.as_composite() {
            None if run.len() == 1 => return Some(statement.clone()),
            Some((first, more)) if position == 0 || first.is_none() => {
                guard = guard.or(first.cloned());
                assignments.extend_from_slice(more);
            }
            _ => return None,
        }
    }
    Some(StatementKind::Composite { guard, assignments }.into())
}

/// What holds of every match of a rule.
struct Facts<'a> {
    rule: &'a Rule,
    /// The metavariables that stand in the place of an expression somewhere, and so for nothing else.
    expressions: Vec<&'a str>,
}

impl<'a> Facts<'a> {
    fn of(rule: &'a Rule) -> Self {
        let mut expressions = Vec::new();
        for arrow in rule.arrows() {
            if let Action::Statement(statement) = &arrow.action
                && !matches!(statement.kind, StatementKind::Delay(_))
            {
                statement.names(&mut |role, name| {
                    expressions.extend(
                        matches!(role, Role::Read | Role::Written).then_some(name.text.as_str()),
                    )
                });
            }
        }
        Facts { rule, expressions }
    }

    fn stated(&self, question: Question) -> impl Iterator<Item = &'a [String]> {
        self.rule
            .conditions
            .iter()
            .filter(move |condition| condition.question == question && !condition.negated)
            .map(|condition| &condition.arguments[..])
    }

    fn says(&self, question: Question, name: &str) -> bool {
        self.stated(question).flatten().any(|argument| argument == name)
    }

    /// What a transition with this opaque or silent action comes to: nothing if it never fires.
    fn alternatives(&self, action: &Action, split: bool) -> Vec<Does> {
        let statement = match action {
            Action::Silent => return vec![Does::Silent],
            Action::Statement(statement) => statement.clone(),
            Action::Opaque(any @ Term::Hole(_)) => {
                let same = self.stated(Question::Same).chain(self.stated(Question::Simplified));
                let name = same.fold(any.to_string(), |name, pair| {
                    if pair[1] == name && pair[0].starts_with('$') { pair[0].clone() } else { name }
                });
                if self.says(Question::Never, &name) {
                    return Vec::new();
                } else if !self.expressions.contains(&name.as_str())
                    && !self.says(Question::Always, &name)
                {
                    return vec![Does::Opaque(vec![Action::Opaque(Term::Hole(
                        name[1..].to_owned(),
                    ))])];
                }
                StatementKind::Guard(Name::new(name).into()).into()
            }
            Action::Opaque(_) | Action::Label(_) => {
                return vec![Does::Opaque(vec![action.clone()])];
            }
        };
        let Some((guard, assignments)) = statement.as_composite() else {
            return vec![Does::Opaque(vec![Action::Statement(statement)])];
        };
        let guards = match guard {
            Some(guard) if split && count_ors(guard) <= MAX_ORS => {
                self.disjuncts(guard).into_iter().map(Some).collect()
            }
            guard => vec![guard.cloned()],
        };
        let step = |guard: Option<Expr>| {
            let guard = match guard.as_ref().and_then(|guard| self.truth(guard)) {
                Some(false) => return None,
                Some(true) => None,
                None => guard,
            };
            let kind = match (guard, assignments) {
                (None, []) => return Some(Does::Silent),
                (None, [only]) => StatementKind::Assign(only.clone()),
                (guard, _) => StatementKind::Composite { guard, assignments: assignments.to_vec() },
            };
            Some(Does::Opaque(vec![Action::Statement(kind.into())]))
        };
        guards.into_iter().filter_map(step).collect()
    }

    fn truth(&self, guard: &Expr) -> Option<bool> {
        let says = |question| guard.as_name().is_some_and(|name| self.says(question, &name.text));
        (says(Question::Always).then_some(true))
            .or(says(Question::Never).then_some(false))
            .or_else(|| Scope::default().truth(guard))
    }

    /// Guards of which some holds just if `guard` does, and some raises an error just if it does.
    fn disjuncts(&self, guard: &Expr) -> Vec<Expr> {
        let Expr::Binary(BinaryOp::Or, first, second) = guard else { return vec![guard.clone()] };
        let mut found = self.disjuncts(first);
        let mut without_safe_parts = (**second).clone();
        without_safe_parts.names_mut(&mut |_, name| {
            if self.says(Question::CannotFail, &name.text) {
                name.text = name.text.replace('$', "safe ");
            }
        });
        if Scope::default().can_fail(
            &StatementKind::Composite { guard: Some(without_safe_parts), assignments: Vec::new() }
                .into(),
        ) {
            found.push(Expr::binary(
                BinaryOp::And,
                Expr::unary(UnaryOp::Not, (**first).clone()),
                (**second).clone(),
            ));
        } else {
            found.extend(self.disjuncts(second));
        }
        found
    }

    /// The variables and metavariables of an action, if it is silent, always ready and local to its machine.
    fn unnoticed(&self, action: &Action) -> Option<Vec<String>> {
        let names = match action {
            Action::Opaque(any @ Term::Hole(_))
                if self.says(Question::CannotBlock, &any.to_string()) =>
            {
                vec![any.to_string()]
            }
            Action::Statement(statement) if matches!(statement.as_composite(), Some((None, _))) => {
                Scope::default()
                    .accesses(statement)
                    .iter()
                    .map(|access| access.name.text.clone())
                    .collect()
            }
            _ => return None,
        };
        names.iter().all(|name| self.says(Question::Local, name)).then_some(names)
    }

    fn commute(&self, a: &Action, b: &Action) -> bool {
        let declared = |a: &Action, b: &Action| {
            self.stated(Question::Independent).any(|pair| pair == [a.to_string(), b.to_string()])
        };
        // A condition is proved of metavariables, not of a text that happens to spell a statement.
        let is_movable = |action: &Action| {
            matches!(action, Action::Opaque(_)) && self.unnoticed(action).is_some()
        };
        is_movable(a) && is_movable(b) && (declared(a, b) || declared(b, a))
    }

    /// An unnoticed step that is the only way on can be taken at once, as part of the step before it.
    fn fuse(&self, steps: &mut Vec<Step>) {
        for state in self.rule.marked(|mark| matches!(mark, Mark::Deleted | Mark::New)) {
            let find = |wanted: fn(&Step) -> usize| {
                (0..steps.len()).filter(|&step| wanted(&steps[step]) == state).collect::<Vec<_>>()
            };
            let (&[before], &[after]) =
                (&find(|step| step.target)[..], &find(|step| step.source)[..])
            else {
                continue;
            };
            let (Does::Opaque(first), Does::Opaque(second)) =
                (&steps[before].does, &steps[after].does)
            else {
                continue;
            };
            if before != after && second.iter().all(|action| self.unnoticed(action).is_some()) {
                let mut run = [&first[..], &second[..]].concat();
                while let Some(at) = run.windows(2).position(|pair| {
                    pair[0].to_string() > pair[1].to_string() && self.commute(&pair[0], &pair[1])
                }) {
                    run.swap(at, at + 1);
                }
                steps[before] = Step {
                    source: steps[before].source,
                    does: Does::Opaque(run),
                    target: steps[after].target,
                };
                steps.remove(after);
            }
        }
    }
}
