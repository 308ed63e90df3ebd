//! Smaller programs for searches in which only the verdict matters.

mod machines;
mod merge;
mod reset;
mod slice;
#[cfg(test)]
mod tests;

use crate::program::{Expr, Program};
use crate::search::{Finding, Goal, Job, Options, Searched, find};
use crate::trace::Trace;
use reglue_base::{Budget, Result};

/// The analyses list each element that a step may touch, so beyond this they cost too much.
const MOST_ACCESSES: usize = 1 << 22;

/// As [`find`], but searches fewer states where it can, so the counts are not the program's.
///
/// It drops the variables that affect neither the goal, nor a guard, nor a runtime error, resets
/// those that are dead, and leaves out interleavings of steps that are private to a machine.
/// A trace is still a shortest run of `program` itself.
pub fn reach(
    program: &Program,
    goal: &Goal,
    options: &Options,
    budget: &Budget,
) -> Result<Searched<Finding>> {
    let longest = program.arrays.iter().map(|array| array.length as usize).max().unwrap_or(0);
    if longest * program.steps.len() > MOST_ACCESSES {
        return find(program, goal, options, budget);
    }
    let job = Job::new(program, goal, &[], budget);
    let conditions: Vec<&Expr> = job.conditions().collect();
    let sliced = slice::slice(program, &conditions);
    let search = |program| find(&reset::reset_dead(program, &conditions), goal, options, budget);
    // Merged steps tell whether there is a trace, but not which is shortest.
    if let Some(merged) = merge::merge_private_steps(&sliced, &conditions)
        && let nothing @ Ok(Finding { trace: None, .. }) = search(merged)?
    {
        return Ok(nothing);
    }
    let (trace, counts) = match search(sliced)? {
        Ok(Finding { trace: Some(trace), counts }) => (trace, counts),
        Err(error) => (error.trace, Default::default()),
        nothing => return Ok(nothing),
    };
    let real = Trace::replay(program, trace.moves.iter().map(|taken| taken.choice));
    Ok(job.judge(real.expect("slicing and resetting keep every transition"), counts))
}
