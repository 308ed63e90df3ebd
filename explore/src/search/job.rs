//! What a search is asked, and what that makes of a single state.

use super::{Counts, Finding, Goal, Limited, Searched};
use crate::interpreter::{Interpreter, Successor};
use crate::packed::Ranges;
use crate::program::{Expr, Program};
use crate::trace::{Failure, ModelError, Trace};
use reglue_base::Budget;

/// The phase that searches report.
pub(crate) const EXPLORING: &str = "exploring";

/// One search.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) program: &'a Program,
    pub(crate) goal: &'a Goal,
    /// Evaluated in every state, so their runtime errors count.
    pub(crate) predicates: &'a [Expr],
    pub(crate) budget: &'a Budget,
    /// May end a sweep on the CPU, given its states so far and those in its next level.
    pub(crate) before_level: Option<&'a (dyn Fn(u64, usize) -> Limited<()> + Sync)>,
}

/// What a state without a runtime error is to a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Ordinary,
    Deadlock,
    Goal,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        program: &'a Program,
        goal: &'a Goal,
        predicates: &'a [Expr],
        budget: &'a Budget,
    ) -> Self {
        Job { program, goal, predicates, budget, before_level: None }
    }

    /// What the search evaluates besides the steps.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        [&self.goal.state, &self.goal.stuck, &self.program.ended].into_iter().chain(self.predicates)
    }

    /// What the text and some random runs say about the variables.
    pub(crate) fn sample(&self) -> Ranges<'a> {
        let mut ranges = Ranges::new(self.program, self.conditions());
        ranges.wander(&self.program.initial());
        ranges
    }

    /// Whether `state` is a goal or has a runtime error.
    pub(crate) fn stops_at(&self, state: &[i32]) -> bool {
        let status = self.examine(&mut Interpreter::new(self.program), state, |_| {});
        matches!(status, Ok(Status::Goal) | Err(_))
    }

    /// Judges one state and lends its transitions to `visit`. Every engine agrees with this.
    pub(crate) fn examine(
        &self,
        interpreter: &mut Interpreter<'_>,
        state: &[i32],
        mut visit: impl FnMut(Successor<'_>),
    ) -> Result<Status, Failure> {
        let holds = |interpreter: &Interpreter<'_>, condition| {
            let value = interpreter.evaluate(condition, state);
            value.map(|value| value != 0).map_err(|fault| Failure { step: None, fault })
        };
        if holds(interpreter, &self.goal.state)? {
            return Ok(Status::Goal);
        }
        self.predicates.iter().try_for_each(|predicate| holds(interpreter, predicate).map(drop))?;
        let mut stuck = true;
        interpreter.for_each_successor(state, |next| {
            stuck = false;
            visit(next);
        })?;
        Ok(if stuck && holds(interpreter, &self.goal.stuck)? {
            Status::Goal
        } else if stuck && !holds(interpreter, &self.program.ended)? {
            Status::Deadlock
        } else {
            Status::Ordinary
        })
    }

    /// The result of a search that stopped at the end of `path`, which leaves out the initial state.
    pub(crate) fn conclude(
        &self,
        path: impl IntoIterator<Item = impl AsRef<[i32]>>,
        counts: Counts,
    ) -> Searched<Finding> {
        let trace = Trace::through(self.program, path).expect("an engine's path can be replayed");
        self.judge(trace, counts)
    }

    /// The result of a search that stopped at the end of `trace`.
    pub(crate) fn judge(&self, trace: Trace, counts: Counts) -> Searched<Finding> {
        match self.examine(&mut Interpreter::new(self.program), &trace.last, |_| {}) {
            Err(failure) => Err(ModelError { trace, failure }),
            Ok(status) => {
                assert_eq!(status, Status::Goal, "an engine stops only at a goal or an error");
                Ok(Finding { trace: Some(trace), counts })
            }
        }
    }
}
