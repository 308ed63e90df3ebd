//! The three searches: count the states, find a goal, build the LTS.

mod interpreted;
mod job;
mod labels;

use crate::program::{Expr, Program};
use crate::trace::{ModelError, Trace};
use fixedbitset::FixedBitSet;
use job::Job;
use reglue_base::{Budget, Result};
use reglue_lts::Lts;

/// Where a search runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Wherever it is likely to be fastest.
    #[default]
    Auto,
    /// On the threads of the current rayon pool.
    Cpu,
}

impl Engine {
    /// The name by which users know it.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Cpu => "cpu",
        }
    }
}

/// How to search. Start from the default, since more may be added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Where.
    pub engine: Engine,
}

impl From<Engine> for Options {
    fn from(engine: Engine) -> Self {
        Options { engine }
    }
}

/// What a search gives, unless it reaches a runtime error in the model.
pub type Searched<T> = std::result::Result<T, ModelError>;

/// The size of a state space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Reachable states.
    pub states: u64,
    /// Steps fired from them. Two with the same label and target count twice.
    pub transitions: u64,
    /// States without transitions in which [`Program::ended`] does not hold.
    pub deadlocks: u64,
    /// The engine that counted; never [`Engine::Auto`].
    pub engine: Engine,
}

/// The states that [`find`] looks for. Both conditions are false by default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Goal {
    /// Any state in which this holds. No step is tried from it.
    pub state: Expr,
    /// Any state without transitions in which this holds.
    pub stuck: Expr,
}

impl Goal {
    /// A state in which `condition` holds.
    pub fn state(condition: Expr) -> Self {
        Goal { state: condition, stuck: Expr::FALSE }
    }

    /// A state without transitions in which `condition` holds.
    pub fn stuck(condition: Expr) -> Self {
        Goal { state: Expr::FALSE, stuck: condition }
    }

    /// A state without transitions in which `program` has not ended.
    pub fn deadlock(program: &Program) -> Self {
        Goal::stuck(!program.ended.clone())
    }
}

/// What [`find`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// A shortest run to a goal, or `None` if no goal is reachable.
    pub trace: Option<Trace>,
    /// The whole state space or, with a trace, the states that are no deeper than the goal.
    pub counts: Counts,
}

/// What [`build`] built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateSpace {
    /// The reachable states, numbered breadth-first from 0.
    ///
    /// Each row is in the order of [`Interpreter::successors`](crate::Interpreter::successors),
    /// so [`Trace::along`] turns a path into steps.
    pub lts: Lts,
    /// For each predicate, the states in which it holds.
    pub predicates: Vec<FixedBitSet>,
    /// Its size.
    pub counts: Counts,
}

/// Counts the reachable states, transitions and deadlocks.
pub fn count(program: &Program, options: &Options, budget: &Budget) -> Result<Searched<Counts>> {
    Ok(find(program, &Goal::default(), options, budget)?.map(|finding| finding.counts))
}

/// Searches breadth-first for a goal, and stores no transitions.
///
/// The nearest goal or runtime error ends the search; at equal depth the goal does.
/// The result is the same on every run, with any number of threads.
pub fn find(
    program: &Program,
    goal: &Goal,
    _options: &Options,
    budget: &Budget,
) -> Result<Searched<Finding>> {
    Ok(interpreted::find(&Job { program, goal, predicates: &[], budget })?)
}

/// Builds the LTS, and evaluates `predicates` in each of its states.
///
/// The result is the same on every run, with any number of threads.
pub fn build(
    program: &Program,
    predicates: &[Expr],
    _options: &Options,
    budget: &Budget,
) -> Result<Searched<StateSpace>> {
    Ok(interpreted::build(&Job { program, goal: &Goal::default(), predicates, budget })?)
}
