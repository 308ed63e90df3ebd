//! The states seen so far: one exact table that all threads share, and that grows between batches.
//!
//! Each state has a key of one word: the state itself if it is that narrow, or else the numbers of
//! its halves. Those numbers depend on timing, and mean nothing to another store.

mod hash;
mod line;
mod pages;
mod parts;
mod probe;
mod set;

pub(crate) use set::{AHEAD, Ranks};

use crate::packed::Layout;
use parts::Parts;
use reglue_base::{Budget, Limit};
use set::Set;

/// A set of packed states, each [`Layout::stride`] words long.
pub(crate) struct Store {
    stride: usize,
    set: Set,
    /// For states of more than one word, one for each half.
    parts: Vec<Parts>,
}

impl Store {
    pub(crate) fn new(layout: &Layout) -> Result<Self, Limit> {
        let parts = layout.halves().map(Parts::new).collect::<Result<_, _>>()?;
        Ok(Store { stride: layout.stride(), set: Set::new(layout.loose_bits())?, parts })
    }

    /// How many states there are.
    pub(crate) fn len(&self) -> usize {
        self.set.len()
    }

    /// Inserts `states`, and appends the keys of the new ones to `added`.
    ///
    /// Returns false if it has to be called again, with the same states, after [`Store::make_room`].
    pub(crate) fn insert(&self, states: &[u64], room: &mut Vec<u64>, added: &mut Vec<u64>) -> bool {
        self.keys(states, self.stride, room).is_some_and(|keys| self.set.insert(keys, added))
    }

    /// Grows what has stopped an insertion, with room for `more` states.
    pub(crate) fn make_room(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        self.parts.iter_mut().try_for_each(|parts| parts.make_room(budget))?;
        self.set.reserve(more, budget)
    }

    /// The states with these keys.
    #[inline]
    pub(crate) fn states<'a>(&self, keys: &'a [u64], room: &'a mut Vec<u64>) -> &'a [u64] {
        if self.parts.is_empty() {
            return keys;
        }
        room.resize(keys.len() * self.stride, 0);
        self.parts.iter().for_each(|parts| parts.restore_all(keys, self.stride, room));
        let states = room.chunks_exact_mut(self.stride).zip(keys);
        states.for_each(|(state, &key)| state[self.stride - 1] = key);
        room
    }

    /// The key of the state at the start of each record. `None` if [`Store::make_room`] is needed,
    /// which it never is for states that have been inserted.
    #[inline]
    pub(crate) fn keys<'a>(
        &self,
        records: &'a [u64],
        record_words: usize,
        room: &'a mut Vec<u64>,
    ) -> Option<&'a [u64]> {
        if record_words == 1 {
            return Some(records);
        }
        room.clear();
        room.extend(records.chunks_exact(record_words).map(|record| record[self.stride - 1]));
        self.parts.iter().all(|parts| parts.number_all(records, record_words, room)).then_some(room)
    }

    /// Numbers the keys from 0, in no useful order. There are fewer than 2^32.
    pub(crate) fn ranks(&self, budget: &Budget) -> Result<Ranks<'_>, Limit> {
        self.set.ranks(budget)
    }
}
