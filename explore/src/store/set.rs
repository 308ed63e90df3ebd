//! An exact set of 63-bit keys that threads fill together.
//!
//! A key lies in the first line with room, from the line that its hash picks. A line fills from
//! its start, and nothing is ever removed.

use super::line::{Line, SLOTS, Snapshot, prefetch};
use super::pages::Pages;
use crate::packed::NARROW_BITS;
use rayon::prelude::*;
use reglue_base::{Budget, Limit};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Sets a stored key apart from an empty slot.
const TAKEN: u64 = 1 << NARROW_BITS;
/// How many keys ahead of the current one their lines are fetched.
pub(crate) const AHEAD: usize = 96;
/// Keys are looked up in blocks of this many.
const BLOCK: usize = 32;
/// The lines in one piece of work when the set grows: a huge page.
const PIECE: usize = 1 << 15;

pub(super) struct Set {
    pages: Pages,
    /// The keys, and the room that threads have claimed for more.
    claimed: AtomicUsize,
    capacity: usize,
}

/// The lines of a set, and how a key picks one.
#[derive(Clone, Copy)]
struct Table<'a> {
    lines: &'a [Line],
    shift: u32,
}

impl<'a> Table<'a> {
    #[inline]
    fn new(pages: &'a Pages) -> Self {
        Table { lines: pages.lines(), shift: u64::BITS - pages.lines().len().ilog2() }
    }

    /// The top bits of the hash, so that growing keeps the order of the keys.
    #[inline]
    fn home(self, key: u64) -> usize {
        let mixed = (key | TAKEN).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> self.shift) as usize
    }

    /// Calls `visit` with each block of keys and their homes, once those lines are on their way.
    #[inline]
    fn for_each_block(self, keys: &[u64], mut visit: impl FnMut(&[u64], &[usize; BLOCK])) {
        const RING: usize = AHEAD / BLOCK + 1;
        let mut homes = [[0; BLOCK]; RING];
        let mut coming = keys.chunks(BLOCK).enumerate();
        let mut fetch = |homes: &mut [[usize; BLOCK]; RING]| {
            let Some((number, block)) = coming.next() else { return };
            for (home, &key) in homes[number % RING].iter_mut().zip(block) {
                *home = self.home(key);
                prefetch(self.lines.as_ptr().wrapping_add(*home));
            }
        };
        (1..RING).for_each(|_| fetch(&mut homes));
        for (number, block) in keys.chunks(BLOCK).enumerate() {
            fetch(&mut homes);
            visit(block, &homes[number % RING]);
        }
    }

    /// Whether the key is new.
    #[inline]
    fn insert(self, stored: u64, mut home: usize) -> bool {
        loop {
            let line = &self.lines[home];
            let snapshot = Snapshot::of(line);
            if snapshot.find(stored).is_some() {
                return false;
            }
            // The slots were not read at one instant, so only the first gap is a safe place to start.
            for slot in &line[snapshot.first_gap()..] {
                match slot.compare_exchange(0, stored, Relaxed, Relaxed) {
                    Ok(_) => return true,
                    Err(other) if other == stored => return false,
                    Err(_) => {}
                }
            }
            home = (home + 1) & (self.lines.len() - 1);
        }
    }

    #[inline]
    fn slot_of(self, stored: u64, mut home: usize) -> usize {
        loop {
            let snapshot = Snapshot::of(&self.lines[home]);
            if let Some(slot) = snapshot.find(stored) {
                return home * SLOTS + slot;
            }
            assert!(snapshot.first_gap() == SLOTS, "the key was inserted");
            home = (home + 1) & (self.lines.len() - 1);
        }
    }

    /// Copies `old` into its share of the lines, from `first`. Returns the keys that belong elsewhere.
    fn refill(self, old: &[Line], first: usize, share: usize) -> Vec<u64> {
        let (mut filled, mut strays) = (vec![0u8; share], Vec::new());
        let slots = old.iter().flat_map(|line| {
            line.iter().map(|slot| slot.load(Relaxed)).take_while(|&slot| slot != 0)
        });
        slots.for_each(|stored| {
            let mut at = self.home(stored).wrapping_sub(first);
            while filled.get(at) == Some(&(SLOTS as u8)) {
                at += 1;
            }
            match filled.get_mut(at) {
                Some(count) => {
                    self.lines[first + at][usize::from(*count) % SLOTS].store(stored, Relaxed);
                    *count += 1;
                }
                None => strays.push(stored),
            }
        });
        strays
    }
}

impl Set {
    pub(super) fn new() -> Result<Self, Limit> {
        const LINES: usize = 1 << 6;
        Ok(Set { pages: Pages::new(LINES)?, claimed: 0.into(), capacity: comfortable(LINES) })
    }

    /// How many keys there are; more while some are being inserted.
    pub(super) fn len(&self) -> usize {
        self.claimed.load(Relaxed)
    }

    pub(super) fn slots(&self) -> usize {
        self.pages.lines().len() * SLOTS
    }

    /// Inserts the keys, and appends the new ones to `added`.
    ///
    /// Returns false, with none inserted, if there may not be room.
    #[inline]
    pub(super) fn insert(&self, keys: &[u64], added: &mut Vec<u64>) -> bool {
        let fits = self.claimed.fetch_add(keys.len(), Relaxed) + keys.len() <= self.capacity;
        let mut unused = keys.len();
        if fits {
            let table = Table::new(&self.pages);
            table.for_each_block(keys, |block, homes| {
                // Most keys are known, but which is hard to predict, so this loop has no branch.
                let mut absent = 0u64;
                for (&key, &home) in block.iter().zip(homes).rev() {
                    let found = Snapshot::of(&table.lines[home]).find(key | TAKEN);
                    absent = absent << 1 | u64::from(found.is_none());
                }
                while absent != 0 {
                    let at = absent.trailing_zeros() as usize;
                    absent &= absent - 1;
                    if table.insert(block[at] | TAKEN, homes[at]) {
                        unused -= 1;
                        added.push(block[at]);
                    }
                }
            });
        }
        self.claimed.fetch_sub(unused, Relaxed);
        fits
    }

    /// Tells `found` the slot of each key, all of which are in the set.
    #[inline]
    pub(super) fn locate(&self, keys: &[u64], mut found: impl FnMut(usize)) {
        let table = Table::new(&self.pages);
        table.for_each_block(keys, |block, homes| {
            block
                .iter()
                .zip(homes)
                .for_each(|(key, &home)| found(table.slot_of(key | TAKEN, home)));
        });
    }

    /// Makes room for `more` keys.
    pub(super) fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        while self.len() + more > self.capacity {
            let (lines, bytes) = (self.pages.lines().len(), size_of_val(self.pages.lines()));
            // Small tables cost little memory, so they skip sizes.
            let larger = lines * if lines <= PIECE { 8 } else { 2 };
            match budget.reserve(((larger - lines) * size_of::<Line>()) as u64) {
                Ok(()) => self.grow(larger)?,
                Err(_) if self.capacity < crowded(lines) => self.capacity = crowded(lines),
                Err(_) if budget.reserve(bytes as u64).is_ok() => {
                    self.grow(2 * lines)?;
                }
                Err(limit) => return Err(limit),
            }
        }
        Ok(())
    }

    /// Both tables are read and written in order, and the old one is given back piece by piece.
    fn grow(&mut self, lines: usize) -> Result<(), Limit> {
        let old = std::mem::replace(&mut self.pages, Pages::new(lines)?);
        let table = Table::new(&self.pages);
        let factor = lines / old.lines().len();
        let piece = if old.lines().len() > PIECE { PIECE } else { PIECE / factor };
        let strays: Vec<Vec<u64>> = (old.lines().par_chunks(piece).enumerate())
            .map(|(number, lines)| {
                let strays = table.refill(lines, number * piece * factor, lines.len() * factor);
                old.release(lines);
                strays
            })
            .collect();
        for &stored in strays.iter().flatten() {
            table.insert(stored, table.home(stored));
        }
        self.capacity = comfortable(lines);
        Ok(())
    }
}

/// The keys that so many lines hold with most of them at home.
fn comfortable(lines: usize) -> usize {
    lines * SLOTS / 10 * 7
}

/// The keys that they hold when there is no memory for more.
fn crowded(lines: usize) -> usize {
    lines * SLOTS / 16 * 15
}
