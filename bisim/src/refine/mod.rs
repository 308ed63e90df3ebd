//! Partition refinement by signatures, in rounds.
//!
//! A round splits blocks by the signatures of their *dirty* states. While much changes, all states are dirty.
//! Later only those are that reach a state which has moved, and the largest part of a block never moves,
//! so each state moves at most log n times (Jacobs and Wißmann, "Fast coalgebraic bisimilarity minimization").

mod history;
mod members;
mod predecessors;
mod signature;

pub(crate) use history::History;

use crate::contract::Contracted;
use fixedbitset::FixedBitSet;
use members::{Members, Segment};
use predecessors::Predecessors;
use reglue_base::{Budget, Limit};
use reglue_lts::{State, memory};
use signature::{Grouper, Round};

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
    let (states, transitions) = (system.lts.state_count(), system.lts.edges().len());
    budget.report("minimising", states as u64, transitions as u64)?;
    budget.reserve(16 * states as u64)?;
    let mut refinement = Refinement {
        system,
        members: Members::one_block(states, matches!(goal, Goal::Separate(_))),
        predecessors: None,
        dirty: Vec::new(),
        is_dirty: FixedBitSet::new(),
        segments: Vec::new(),
        wasted: 0,
        silent_groups: memory::zeroed(if system.skips { states } else { 0 }),
    };
    let (mut grouper, mut sizes) = (Grouper::default(), Vec::new());
    let (mut moved, mut first_new, mut unchecked) = (states, 0, 0);
    while moved > 0 && !matches!(goal, Goal::Separate(pair) if refinement.members.separates(pair)) {
        let all_dirty = refinement.sweep_pays(moved);
        if all_dirty {
            refinement.members.line_up_all(&mut refinement.segments);
        } else {
            refinement.line_up_dirty(first_new, budget)?;
        }
        first_new = refinement.members.count();
        let Refinement { members, segments, is_dirty, silent_groups, dirty, .. } = &mut refinement;
        let (block, line) = members.line();
        unchecked += line.len();
        let is_clean = (!all_dirty).then_some(&*is_dirty);
        let round = Round { system, block, dirty: is_clean, group: silent_groups };
        round.group(&mut grouper, segments, line, &mut sizes);
        moved = members.split(segments, &sizes, is_dirty);
        dirty.drain(..).for_each(|state| is_dirty.remove(state as usize));
        if unchecked > 1 << 16 {
            budget.check_time()?;
            unchecked = 0;
        }
    }
    Ok(refinement.members.into_blocks())
}

struct Refinement<'a> {
    system: &'a Contracted<'a>,
    members: Members,
    predecessors: Option<Predecessors>,
    dirty: Vec<State>,
    is_dirty: FixedBitSet,
    segments: Vec<Segment>,
    /// The states signed in sweeps that only put off finding the predecessors.
    wasted: usize,
    silent_groups: Vec<std::sync::atomic::AtomicU32>,
}

impl Refinement<'_> {
    /// Whether it is cheaper to sign all states than to find the dirty ones.
    fn sweep_pays(&mut self, moved: usize) -> bool {
        const SMALL: usize = if cfg!(test) { 4 } else { 1000 };
        let (states, open) = (self.system.lts.state_count(), self.members.open_states());
        let degree = self.system.lts.edges().len() / states + 1;
        let much_moved = moved * degree.min(16) * 4 >= open;
        if self.predecessors.is_some() {
            return much_moved && open * 8 >= states;
        }
        self.wasted += if much_moved { 0 } else { open };
        self.wasted <= states / 2 + SMALL
    }

    /// Lines up the states that reach the blocks from `first_new` on, by silent steps inside their own block and one more step.
    fn line_up_dirty(&mut self, first_new: u32, budget: &Budget) -> Result<(), Limit> {
        let Refinement { system, members, dirty, is_dirty, segments, .. } = self;
        let predecessors = match &mut self.predecessors {
            Some(known) => known,
            unknown => {
                is_dirty.grow(system.lts.state_count());
                *dirty = memory::with_capacity(system.lts.state_count());
                unknown.insert(Predecessors::new(system, |state| members.is_open(state), budget)?)
            }
        };
        let mut mark = |dirty: &mut Vec<State>, state: State| {
            if !is_dirty.contains(state as usize) && members.is_open(state) {
                is_dirty.insert(state as usize);
                dirty.push(state);
            }
        };
        for block in first_new..members.count() {
            for &target in members.listed(block) {
                predecessors.visible(target).iter().for_each(|&source| mark(dirty, source));
                for &source in predecessors.silent(target) {
                    if members.block_of(source) != block {
                        mark(dirty, source);
                    }
                }
            }
        }
        let mut closed = 0;
        while system.skips
            && let Some(&target) = dirty.get(closed)
        {
            closed += 1;
            for &source in predecessors.silent(target) {
                if members.block_of(source) == members.block_of(target) {
                    mark(dirty, source);
                }
            }
        }
        if system.skips {
            dirty.sort_unstable();
        }
        members.line_up(dirty, segments);
        Ok(())
    }
}
