//! Finding the states whose signatures the last round may have changed.

use super::members::Members;
use super::predecessors::Predecessors;
use fixedbitset::FixedBitSet;
use reglue_lts::{State, memory};

pub(super) struct Dirty {
    predecessors: Predecessors,
    moved: Vec<State>,
    pub(super) states: Vec<State>,
    pub(super) set: FixedBitSet,
}

impl Dirty {
    pub(super) fn new(predecessors: Predecessors, states: usize) -> Self {
        Dirty {
            predecessors,
            moved: Vec::new(),
            states: memory::with_capacity(states),
            set: FixedBitSet::with_capacity(states),
        }
    }

    /// Finds the states that reach the blocks from `first_new` on, by silent steps inside their own block and one more step.
    /// Where there are silent steps, they come in rising order. Gives the number of transitions looked at.
    pub(super) fn find(&mut self, members: &Members, first_new: u32) -> usize {
        let Dirty { predecessors, moved, states, set } = self;
        states.drain(..).for_each(|state| set.remove(state as usize));
        moved.clear();
        (first_new..members.count())
            .for_each(|block| moved.extend(members.listed(block).iter().copied()));
        let mut work = 0;
        let mut mark = |states: &mut Vec<State>, state: State| {
            work += 1;
            if !set.put(state as usize) {
                members.prefetch(state);
                states.push(state);
            }
        };
        for (position, &target) in moved.iter().enumerate() {
            predecessors.prefetch(&moved[position..]);
            predecessors.visible(target).iter().for_each(|&source| mark(states, source));
            for &source in predecessors.silent(target) {
                if members.block_of(source) != members.block_of(target) {
                    mark(states, source);
                }
            }
        }
        let mut closed = 0;
        while predecessors.skips()
            && let Some(&target) = states.get(closed)
        {
            predecessors.prefetch(&states[closed..]);
            closed += 1;
            for &source in predecessors.silent(target) {
                if members.block_of(source) == members.block_of(target) {
                    mark(states, source);
                }
            }
        }
        // Reading the set puts many states in order cheaply, which every later pass gains from.
        if states.len() * 128 > set.len() {
            states.clear();
            states.extend(set.ones().map(|state| state as State));
        } else if predecessors.skips() {
            states.sort_unstable();
        }
        work
    }
}
