//! Bisimilarity, trace inclusion and the evidence for a difference.
//!
//! ```
//! use reglue_base::Budget;
//! use reglue_bisim::{difference, reduce, related};
//! use reglue_lts::{Lts, Relation};
//!
//! let (budget, relation) = (Budget::default(), Relation::DpBranching);
//! let direct = Lts::from_iter([(0, "a", 1)]);
//! let slow = Lts::from_iter([(0, "tau", 1), (1, "a", 2)]);
//! let spinning = Lts::from_iter([(0, "tau", 0), (0, "a", 1)]);
//! assert!(related(&direct, &slow, relation, &budget)?);
//! assert_eq!(reduce(slow, relation, &budget)?, direct);
//! assert_eq!(difference(spinning, direct, relation, &budget)?.unwrap().to_string(), "<tau>@");
//! # Ok::<(), reglue_base::Limit>(())
//! ```
//!
//! Each function takes a system or a reference to one. Given the system, it reuses its memory.

#![forbid(unsafe_code)]

mod contract;
mod evidence;
mod quotient;
mod reachable;
mod refine;
#[cfg(test)]
mod tests;
mod traces;
mod union;

pub use evidence::{Difference, Formula};

use contract::Contracted;
use quotient::quotient;
use refine::{Blocks, Goal, refine};
use reglue_base::{Budget, Limit};
use reglue_lts::{Lts, Relation, State};
use std::borrow::Cow;

/// The classes of a system's states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    /// The class of each state. Classes are numbered in the order of their first states.
    pub class: Vec<u32>,
    /// How many classes there are.
    pub count: usize,
}

/// The classes of all states, reachable or not. For [`Relation::Traces`], those of branching bisimilarity.
pub fn partition<'a>(
    lts: impl Into<Cow<'a, Lts>>,
    relation: Relation,
    budget: &Budget,
) -> Result<Partition, Limit> {
    let system = Contracted::new(lts.into(), relation, budget)?;
    Ok(numbered(&system, &refine(&system, Goal::Classes, budget)?))
}

fn numbered(system: &Contracted, blocks: &Blocks) -> Partition {
    let (number, count) = quotient::number_blocks(system, blocks);
    Partition {
        class: system.images().map(|state| number[blocks.of[state as usize] as usize]).collect(),
        count,
    }
}

/// The least system that is bisimilar to `lts`, starting in state 0.
///
/// [`Relation::Traces`] gives that of branching bisimilarity, which has the same weak traces.
pub fn reduce<'a>(
    lts: impl Into<Cow<'a, Lts>>,
    relation: Relation,
    budget: &Budget,
) -> Result<Lts, Limit> {
    let lts = reachable::part(union::one_spelling(lts.into()), budget)?;
    let system = Contracted::new(lts, relation, budget)?;
    let blocks = refine(&system, Goal::Classes, budget)?;
    Ok(quotient(&system, &blocks, [], budget)?.0)
}

/// Whether `a` and `b` are bisimilar or, for [`Relation::Traces`], whether `b`'s weak traces are among `a`'s.
///
/// Labels are matched by name, up to blanks among arguments and the order of a multi-action.
pub fn related<'a>(
    a: impl Into<Cow<'a, Lts>>,
    b: impl Into<Cow<'a, Lts>>,
    relation: Relation,
    budget: &Budget,
) -> Result<bool, Limit> {
    Ok(compare(a.into(), b.into(), relation, false, budget)?.is_none())
}

/// What tells `a` from `b`. It is `None` just if they are [`related`].
///
/// A formula has been evaluated on both sides. If the budget runs out after the verdict, the verdict stands.
pub fn difference<'a>(
    a: impl Into<Cow<'a, Lts>>,
    b: impl Into<Cow<'a, Lts>>,
    relation: Relation,
    budget: &Budget,
) -> Result<Option<Difference>, Limit> {
    compare(a.into(), b.into(), relation, true, budget)
}

fn compare(
    a: Cow<Lts>,
    b: Cow<Lts>,
    relation: Relation,
    explain: bool,
    budget: &Budget,
) -> Result<Option<Difference>, Limit> {
    let (both, initials) = union::of_reachable_parts(a, b, budget)?;
    let system = Contracted::new(both.into(), relation, budget)?;
    let pair: [State; 2] = initials.map(|state| system.image(state));
    let goal = if relation == Relation::Traces { Goal::Classes } else { Goal::Separate(pair) };
    let blocks = refine(&system, goal, budget)?;
    if blocks.of[pair[0] as usize] == blocks.of[pair[1] as usize] {
        Ok(None)
    } else if relation == Relation::Traces {
        let (reduced, [wider, narrower]) = quotient(&system, &blocks, pair, budget)?;
        drop((system, blocks));
        Ok(traces::extra_trace(&reduced, wider, narrower, budget)?.map(Difference::Trace))
    } else {
        let formula = explain.then(|| evidence::formula(&system, &blocks, pair, relation, budget));
        drop(blocks);
        let formula =
            formula.flatten().filter(|formula| evidence::confirmed(formula, system, pair, budget));
        Ok(Some(formula.map_or(Difference::TooLong, Difference::Formula)))
    }
}
