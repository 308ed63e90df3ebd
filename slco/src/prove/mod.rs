//! Proves facts about statements, for every state and every meaning of their metavariables.
//!
//! Statements are run symbolically into total terms, with their runtime errors as conditions of
//! their own. An e-graph then shows that a claim about those terms cannot be false.
//! Whatever is not proved within fixed limits gets the cautious answer.

mod bounds;
mod execute;
mod rewrites;
mod search;
mod simplify;
mod term;

use crate::Scope;
use crate::syntax::{Expr, Name, Role, Statement, StatementKind};
use egg::Id;
use execute::Executor;
use reglue_lts::Labels;
use search::always;

/// One use of a variable by a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access<'a> {
    /// The variable, or a metavariable.
    pub name: &'a Name,
    /// Whether it is stored into, rather than read.
    pub written: bool,
    /// Whether the machine declares it, so that no other machine sees it.
    pub own: bool,
}

/// Names that are not in scope have unknown types and lengths, so [`Scope::default`] proves for all.
///
/// A metavariable may read any variable, alias any other and raise an error. A statement that is
/// a bare name is an action, or for a metavariable any statement at all; write `[$g]` for a guard.
impl Scope<'_> {
    /// Whether two statements have the same readiness, effect, errors, label, port and values in every state.
    pub fn same_statement(&self, first: &Statement, second: &Statement) -> bool {
        use StatementKind::{Receive, Send};
        match (&first.kind, &second.kind) {
            _ if first == second => true,
            (Send { signal: a, .. }, Send { signal: b, .. })
            | (Receive { signal: a, .. }, Receive { signal: b, .. }) => {
                (a, first.port()) == (b, second.port()) && self.same_runs(&[first], &[second])
            }
            _ => match (self.action(first), self.action(second)) {
                (Some(a), Some(b)) => a == b,
                _ => self.same_effect(std::slice::from_ref(first), std::slice::from_ref(second)),
            },
        }
    }

    /// Whether two runs of silent statements can stand for each other, if nothing else touches their variables.
    ///
    /// In every state, both can start or neither; both raise an error or neither; both reach their
    /// end or neither; and if they do, they leave the same values. An empty run is one silent step.
    pub fn same_effect(&self, first: &[Statement], second: &[Statement]) -> bool {
        // A metavariable that is used as an expression anywhere is no other kind of statement.
        let mut expressions = Vec::new();
        for statement in first.iter().chain(second).filter(|each| each.as_name().is_none()) {
            statement.names(&mut |role, name| {
                expressions.extend((role == Role::Read && name.is_metavariable()).then_some(name));
            });
        }
        let silent = |statement: &Statement| {
            self.is_silent(statement)
                || statement.as_name().is_some_and(|name| expressions.contains(&name))
        };
        let runs = [first, second].map(|run| run.iter().collect::<Vec<_>>());
        first == second
            || first.iter().chain(second).all(silent) && self.same_runs(&runs[0], &runs[1])
    }

    fn same_runs(&self, first: &[&Statement], second: &[&Statement]) -> bool {
        let mut executor = Executor::new(self);
        let (first, second) = (executor.run(first), executor.run(second));
        executor.alike(&first, &second).is_some_and(|claim| always(&executor.terms, claim))
    }

    /// `Some(true)` if the guard always holds and `Some(false)` if it never does, in both cases without an error.
    pub fn truth(&self, guard: &Expr) -> Option<bool> {
        let mut executor = Executor::new(self);
        let (value, fails) = executor.evaluate_initially(guard);
        let terms = &mut executor.terms;
        let (holds, safe) = (terms.truth(value), terms.not(fails));
        [true, false].into_iter().find(|&wanted| {
            let outcome = if wanted { holds } else { terms.not(holds) };
            let claim = terms.and(safe, outcome);
            always(terms, claim)
        })
    }

    /// Whether the statement may have to wait. Every send and receive may.
    pub fn can_block(&self, statement: &Statement) -> bool {
        statement.port().is_some()
            || !self.always(statement, |executor, run| executor.terms.or(run.fails, run.ends))
    }

    /// Whether the statement may raise a runtime error.
    pub fn can_fail(&self, statement: &Statement) -> bool {
        !self.always(statement, |executor, run| executor.terms.not(run.fails))
    }

    fn always(&self, statement: &Statement, claim: fn(&mut Executor, &execute::Run) -> Id) -> bool {
        let mut executor = Executor::new(self);
        let run = executor.run(&[statement]);
        let claim = claim(&mut executor, &run);
        always(&executor.terms, claim)
    }

    /// Each use of a variable or metavariable, in the order of the text.
    pub fn accesses<'s>(&self, statement: &'s Statement) -> Vec<Access<'s>> {
        let mut accesses = Vec::new();
        statement.names(&mut |role, name| {
            if matches!(role, Role::Read | Role::Written) && self.action(statement).is_none() {
                let own = self.find(name).is_some_and(|visible| visible.own);
                accesses.push(Access { name, written: role == Role::Written, own });
            }
        });
        accesses
    }

    /// The action that a statement does, with or without `do`.
    fn action<'s>(&self, statement: &'s Statement) -> Option<&'s Name> {
        match &statement.kind {
            StatementKind::Action(name) => Some(name),
            _ => statement
                .as_name()
                .filter(|name| !name.is_metavariable() && self.find(name).is_none()),
        }
    }

    fn is_silent(&self, statement: &Statement) -> bool {
        match self.action(statement) {
            Some(action) => action.text == Labels::TAU,
            None => {
                statement.port().is_none()
                    && !statement.as_name().is_some_and(Name::is_metavariable)
            }
        }
    }
}
