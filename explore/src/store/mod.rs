//! The states seen so far: one exact table that all threads share, and that grows between batches.

mod line;
mod pages;
mod parts;
mod set;

pub(crate) use line::prefetch;
pub(crate) use set::AHEAD;

use parts::Parts;
use reglue_base::{Budget, Limit};
use set::Set;

/// A set of packed states.
pub(crate) struct Store {
    words: usize,
    set: Set,
    /// For states of more than one word.
    parts: Option<Parts>,
}

/// One thread's room for using a [`Store`].
#[derive(Default)]
pub(crate) struct Workspace {
    parts: parts::Workspace,
    keys: Vec<u64>,
}

impl Store {
    /// An empty set of states of so many words.
    pub(crate) fn new(words: usize) -> Result<Self, Limit> {
        Ok(Store { words, set: Set::new()?, parts: (words > 1).then(Parts::new).transpose()? })
    }

    /// How many states there are; more while some are being inserted.
    pub(crate) fn len(&self) -> usize {
        self.set.len()
    }

    /// Inserts `states`, and appends the new ones to `added`.
    ///
    /// Returns false, with none inserted, if [`Store::make_room`] is needed first.
    pub(crate) fn insert(
        &self,
        states: &[u64],
        workspace: &mut Workspace,
        added: &mut Vec<u64>,
    ) -> bool {
        let words = self.words;
        match self.keys(states, words, workspace) {
            None => false,
            Some(keys) if words == 1 => self.set.insert(keys, |at| added.push(keys[at])),
            Some(keys) => {
                self.set.insert(keys, |at| added.extend_from_slice(&states[at * words..][..words]))
            }
        }
    }

    /// Grows what has stopped an insertion, with room for `more` states.
    pub(crate) fn make_room(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        self.parts.iter_mut().try_for_each(|parts| parts.make_room(budget))?;
        self.set.reserve(more, budget)
    }

    /// Every state has a slot of its own below this, until the store grows.
    pub(crate) fn slots(&self) -> usize {
        self.set.slots()
    }

    /// Tells `found` the slot of the state at the start of each record. They have all been inserted.
    pub(crate) fn locate(
        &self,
        records: &[u64],
        stride: usize,
        workspace: &mut Workspace,
        found: impl FnMut(usize),
    ) {
        self.set.locate(self.keys(records, stride, workspace).expect("no part is new"), found);
    }

    fn keys<'a>(
        &self,
        records: &'a [u64],
        stride: usize,
        Workspace { parts: workspace, keys }: &'a mut Workspace,
    ) -> Option<&'a [u64]> {
        match &self.parts {
            Some(parts) => {
                parts.compress(records, (self.words, stride), workspace, keys).then_some(keys)
            }
            None if stride == 1 => Some(records),
            None => {
                keys.clear();
                keys.extend(records.iter().step_by(stride));
                Some(keys)
            }
        }
    }
}
