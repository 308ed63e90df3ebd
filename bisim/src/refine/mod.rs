//! Partition refinement by signatures, in rounds.
//!
//! A round splits blocks by the signatures of their *dirty* states. While much changes, all states are dirty.
//! Later only those are that reach a state which has moved, and the largest part of a block never moves,
//! so each state moves at most log n times (Jacobs and Wißmann, "Fast coalgebraic bisimilarity minimization").
//!
//! That is fastest on most systems, but quadratic where each of many rounds has to sign a long silent path or a state
//! with many transitions again. Once the rounds have cost as much as [`steady`] would, it takes over.

mod dirty;
mod history;
mod members;
mod predecessors;
mod signature;
mod steady;
mod table;

pub(crate) use history::History;

use crate::contract::Contracted;
use dirty::Dirty;
use members::Members;
use predecessors::Predecessors;
use reglue_base::{Budget, Limit};
use reglue_lts::{State, memory};
use signature::{Grouper, Round};

/// Sweeping over this many states costs next to nothing.
const SMALL: usize = if cfg!(test) { 4 } else { 1000 };

/// When to stop.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Once the blocks are the classes.
    Classes,
    /// Then, or once these states are in different blocks.
    Separate([State; 2]),
}

/// A partition of a contracted system.
pub(crate) struct Blocks {
    /// The block of each state.
    pub(crate) of: Vec<u32>,
    pub(crate) count: usize,
    /// How a pair came to be separated, if that took few rounds.
    pub(crate) history: Option<History>,
}

pub(crate) fn refine(system: &Contracted, goal: Goal, budget: &Budget) -> Result<Blocks, Limit> {
    let size = system.lts.state_count() + system.lts.edges().len();
    refine_with_patience(system, goal, (1 << 22) + 6 * size * size.ilog2() as usize, budget)
}

/// `patience` is how many states and transitions the rounds may look at.
pub(crate) fn refine_with_patience(
    system: &Contracted,
    goal: Goal,
    patience: usize,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    let (states, transitions) = (system.lts.state_count(), system.lts.edges().len());
    budget.report("minimising", states as u64, transitions as u64)?;
    budget.reserve(16 * states as u64)?;
    let mut members = Members::one_block(states, matches!(goal, Goal::Separate(_)));
    let group = memory::zeroed(if system.skips { states } else { 0 });
    let (mut grouper, mut segments, mut sizes) = (Grouper::default(), Vec::new(), Vec::new());
    let mut finder: Option<Dirty> = None;
    let (mut moved, mut first_new, mut wasted, mut work, mut next_check) = (states, 0, 0, 0, 0);
    while moved > 0 && !matches!(goal, Goal::Separate(pair) if members.separates(pair)) {
        if work >= patience {
            drop((finder, grouper, group));
            return steady::finish(system, members.into_blocks(), budget);
        }
        let open = members.open_states();
        let much_moved = moved * (2 + transitions / states).min(16) >= open;
        // A few sweeps that find little are still cheaper than finding the predecessors.
        wasted += if much_moved { 0 } else { open };
        let sweeps = match finder {
            None => wasted <= states / 2 + SMALL,
            Some(_) => much_moved && open * 8 >= states,
        };
        let dirty = if sweeps {
            members.line_up_all(&mut segments);
            None
        } else {
            let dirty = match &mut finder {
                Some(known) => known,
                unknown => {
                    let predecessors =
                        Predecessors::new(system, |state| members.is_open(state), budget)?;
                    unknown.insert(Dirty::new(predecessors, states))
                }
            };
            work += dirty.find(&members, first_new);
            members.line_up(&dirty.states, &mut segments);
            Some(&dirty.set)
        };
        first_new = members.count();
        let (block, line) = members.line();
        work += line.len();
        work += Round { system, block, dirty, group: &group }.group(
            &mut grouper,
            &segments,
            line,
            &mut sizes,
        );
        moved = members.split(&segments, &sizes, dirty);
        if work > next_check {
            budget.check_time()?;
            next_check = work + (1 << 16);
        }
    }
    Ok(members.into_blocks())
}
