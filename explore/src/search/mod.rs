//! The three searches: count the states, find a goal, build the LTS.

pub(crate) mod compiled;
pub(crate) mod fit;
pub(crate) mod graph;
pub(crate) mod interpreted;
pub(crate) mod job;
pub(crate) mod labels;
pub(crate) mod sweep;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod way_back;

pub(crate) use job::Job;

use crate::cluster::{self, Cluster};
use crate::gpu;
use crate::packed::Ranges;
use crate::program::{Expr, Program};
use crate::trace::{ModelError, Trace};
use fixedbitset::FixedBitSet;
use interpreted::Attempt;
use reglue_base::{Budget, Diagnostic, Limit, Result};
use reglue_lts::Lts;

/// Where a search runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Wherever it is likely to be fastest.
    #[default]
    Auto,
    /// On the threads of the current rayon pool.
    Cpu,
    /// On the first of [`devices`](crate::devices). Needs the feature `gpu`.
    Gpu,
}

impl Engine {
    /// The name by which users know it.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Cpu => "cpu",
            Engine::Gpu => "gpu",
        }
    }
}

/// How to search. Start from the default, since more may be added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Where.
    pub engine: Engine,
    /// The other processes that make the same call. Together they count and find, on their CPUs.
    pub cluster: Option<Cluster>,
}

impl From<Engine> for Options {
    fn from(engine: Engine) -> Self {
        Options { engine, cluster: None }
    }
}

/// What a search gives, unless it reaches a runtime error in the model.
pub type Searched<T> = std::result::Result<T, ModelError>;

pub(crate) type Limited<T> = std::result::Result<T, Limit>;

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
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
    options: &Options,
    budget: &Budget,
) -> Result<Searched<Finding>> {
    let job = Job::new(program, goal, &[], budget);
    match &options.cluster {
        None => search(&job, options, interpreted::find, [compiled::find, gpu::find]),
        Some(_) if options.engine == Engine::Gpu => {
            Err(Diagnostic::error("a cluster explores on the CPU, not on a GPU").into())
        }
        Some(cluster) => cluster.0.find(&job),
    }
}

/// Builds the LTS, and evaluates `predicates` in each of its states.
///
/// The result is the same on every run, with any number of threads.
pub fn build(
    program: &Program,
    predicates: &[Expr],
    options: &Options,
    budget: &Budget,
) -> Result<Searched<StateSpace>> {
    if options.cluster.is_some() {
        return Err(cluster::no_graph().into());
    }
    let goal = Goal::default();
    let job = Job::new(program, &goal, predicates, budget);
    search(&job, options, interpreted::build, [compiled::build, gpu::build])
}

/// A search over packed states. `None` if this machine cannot run generated code.
type Large<T> = fn(&Job<'_>, &mut Ranges<'_>) -> Limited<Option<Searched<T>>>;

/// About as much interpreting as compiling would take.
pub(crate) fn first_effort(job: &Job<'_>) -> u64 {
    2000 + 100 * job.program.steps.len() as u64
}

/// Interprets at first, so that a small search pays for nothing.
fn search<'a, T: Send>(
    job: &Job<'a>,
    options: &Options,
    interpret: fn(&Job<'a>, Option<u64>) -> Limited<Attempt<'a, T>>,
    [on_cpu, on_gpu]: [Large<T>; 2],
) -> Result<Searched<T>> {
    if options.engine == Engine::Gpu {
        gpu::require(job)?;
    }
    let mut effort = Some(first_effort(job));
    loop {
        let mut ranges = match interpret(job, effort)? {
            Ok(_) if options.engine == Engine::Gpu && effort.is_some() => Box::new(job.sample()),
            Ok(searched) => return Ok(searched),
            Err(ranges) => ranges,
        };
        effort = None;
        let large = |_: &rayon::Scope<'_>| match options.engine {
            Engine::Auto => gpu::moving(job, &mut ranges, gpu::worth_a_card, on_cpu, on_gpu),
            Engine::Cpu => on_cpu(job, &mut ranges),
            Engine::Gpu => on_gpu(job, &mut ranges),
        };
        // Within the pool, handing a level to the other threads costs least.
        if let Some(searched) = rayon::scope(large)? {
            return Ok(searched);
        }
    }
}
