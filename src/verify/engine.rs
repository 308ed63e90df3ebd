//! The one place where verification calls the explorer.

use reglue_base::{Budget, Result};
use reglue_explore::{Expr, Finding, Goal, Options, Program, Searched, StateSpace};

#[derive(Clone, Copy)]
pub(super) struct Explorer<'a> {
    options: &'a Options,
    budget: &'a Budget,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(options: &'a Options, budget: &'a Budget) -> Self {
        Explorer { options, budget }
    }

    /// A shortest run to a goal. Any monitors are part of `program`, in variables after the model's own.
    pub(super) fn find(&self, program: &Program, goal: &Goal) -> Result<Searched<Finding>> {
        reglue_explore::reach(program, goal, self.options, self.budget)
    }

    /// The whole state space, with its rows in the interpreter's order.
    pub(super) fn build(
        &self,
        program: &Program,
        predicates: &[Expr],
    ) -> Result<Searched<StateSpace>> {
        reglue_explore::build(program, predicates, self.options, self.budget)
    }
}
