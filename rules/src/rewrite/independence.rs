//! Keeps a set of matches independent, so that they can be applied at once.

use super::search::Image;
use crate::{Mark, Rule};
use fixedbitset::FixedBitSet;
use reglue_lts::{Lts, State, memory};

/// How matches use a state. Each bit of the low half conflicts with its twin in the high half.
pub(crate) type Use = u8;

pub(crate) const LEADS_IN: Use = 1;
const LEADS_OUT: Use = 2;
pub(crate) const HOLDS: Use = 4;
const CLOSED_TO_ENTRY: Use = LEADS_IN << 4;
const CLOSED_TO_EXIT: Use = LEADS_OUT << 4;
const DELETES: Use = HOLDS << 4;

/// How a match of `rule` uses the image of a state. Read backwards, a rule deletes its new states.
pub(crate) fn use_of(rule: &Rule, state: usize) -> Use {
    let mark = rule.states[state].mark;
    [
        (true, HOLDS),
        (rule.arrows().any(|arrow| arrow.target == state), LEADS_IN),
        (rule.arrows().any(|arrow| arrow.source == state), LEADS_OUT),
        (!mark.is_in(), CLOSED_TO_ENTRY),
        (!mark.is_exit(), CLOSED_TO_EXIT),
        (matches!(mark, Mark::Deleted | Mark::New), DELETES),
    ]
    .into_iter()
    .fold(0, |all, (applies, bit)| if applies { all | bit } else { all })
}

/// The bits of `second` that `first` conflicts with.
#[inline]
pub(crate) fn clash(first: Use, second: Use) -> Use {
    first.rotate_left(4) & second
}

/// The transitions and states that the matches so far have taken.
pub(super) struct Claims {
    edges: FixedBitSet,
    states: Vec<Use>,
}

impl Claims {
    pub(super) fn new(lts: &Lts) -> Self {
        Claims {
            edges: FixedBitSet::with_capacity(lts.edges().len()),
            states: memory::zeroed(lts.state_count()),
        }
    }

    /// How a match of `rule` uses the image of each left state.
    pub(super) fn needs(rule: &Rule) -> Vec<(usize, Use)> {
        rule.marked(|mark| mark != Mark::New).map(|state| (state, use_of(rule, state))).collect()
    }

    /// Adds a match, unless it conflicts with an earlier one.
    pub(super) fn try_claim(&mut self, needs: &[(usize, Use)], image: &Image) -> bool {
        if self.first_taken(image).is_some() || self.first_clash(needs, image).is_some() {
            return false;
        }
        needs.iter().for_each(|&(state, need)| self.states[image.states[state] as usize] |= need);
        image.edges.iter().for_each(|&edge| self.edges.insert(edge as usize));
        true
    }

    /// A left transition whose image an earlier match has taken.
    pub(super) fn first_taken(&self, image: &Image) -> Option<usize> {
        image.edges.iter().position(|&edge| self.edges.contains(edge as usize))
    }

    /// A left state whose image an earlier match uses in a way that conflicts.
    pub(super) fn first_clash(&self, needs: &[(usize, Use)], image: &Image) -> Option<usize> {
        let clashes = |&&(state, need): &&(usize, Use)| {
            clash(self.states[image.states[state] as usize], need) != 0
        };
        needs.iter().find(clashes).map(|&(state, _)| state)
    }

    pub(super) fn prefetch(&self, state: State, edge: usize) {
        memory::prefetch(&self.states, state as usize);
        memory::prefetch(self.edges.as_slice(), edge / usize::BITS as usize);
    }

    pub(super) fn edges(&self) -> &FixedBitSet {
        &self.edges
    }

    pub(super) fn is_deleted(&self, state: State) -> bool {
        self.states[state as usize] & DELETES != 0
    }
}
