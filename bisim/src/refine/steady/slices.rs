//! The transitions, grouped by their source's block, their label and their target's constellation.

use super::rings::Rings;
use reglue_lts::{Label, State};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// What the transitions of a slice share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) block: u32,
    pub(super) label: Label,
    pub(super) constellation: u32,
}

#[derive(Default)]
pub(super) struct Slices {
    /// The transitions of each slice. No slice is empty.
    pub(super) transitions: Rings,
    /// For each block, the slices in which all its bottom states must have a transition.
    pub(super) binding: Rings,
    keys: Vec<Key>,
    numbers: FxHashMap<Key, u32>,
    unused: Vec<u32>,
    /// How many transitions a state has with a label into a constellation.
    counts: FxHashMap<(State, Label, u32), u32>,
}

impl Slices {
    pub(super) fn find(&self, key: Key) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    pub(super) fn key(&self, slice: u32) -> Key {
        self.keys[slice as usize]
    }

    pub(super) fn of(&self, transition: u32) -> u32 {
        self.transitions.ring(transition).expect("every transition is placed at the start")
    }

    /// Whether a state of the slice's block has a transition in it.
    pub(super) fn has(&self, state: State, key: Key) -> bool {
        self.counts.contains_key(&(state, key.label, key.constellation))
    }

    /// Moves a transition out of `source` into the slice with this key, and tells whether that slice is new.
    pub(super) fn place(&mut self, source: State, transition: u32, key: Key, binds: bool) -> bool {
        let old = self.transitions.ring(transition);
        let old_constellation = old.map(|old| self.key(old).constellation);
        if old_constellation != Some(key.constellation) {
            *self.counts.entry((source, key.label, key.constellation)).or_default() += 1;
            if let Some(Entry::Occupied(mut count)) =
                old_constellation.map(|old| self.counts.entry((source, key.label, old)))
            {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
        let known = self.find(key);
        let slice = known.unwrap_or_else(|| self.add(key, binds));
        self.transitions.append(slice, transition);
        if let Some(emptied) = old.filter(|&old| self.transitions.first(old).is_none()) {
            self.numbers.remove(&self.keys[emptied as usize]);
            self.binding.remove(emptied);
            self.unused.push(emptied);
        }
        known.is_none()
    }

    fn add(&mut self, key: Key, binds: bool) -> u32 {
        let slice = self.unused.pop().unwrap_or_else(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        });
        self.keys[slice as usize] = key;
        self.numbers.insert(key, slice);
        if binds {
            self.binding.append(key.block, slice);
        }
        slice
    }
}
