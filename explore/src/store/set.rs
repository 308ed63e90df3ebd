//! An exact set of 63-bit keys that threads fill together, in a few bits for each.
//!
//! The top bits of a key's hash pick a segment of the table, so they are not stored. A slot holds
//! the other bits, and a bit for each of the 16 keys with that hash. It lies in the first line of
//! its segment with room, from the one that the hash picks. A line fills from its start, and
//! nothing is ever removed.

use super::hash::Splitter;
use super::line::{Line, SLOTS};
use super::pages::Pages;
use super::probe::{BLOCK, Inserter, Probe, SEGMENT_BITS, next_line};
use rayon::prelude::*;
use reglue_base::{Budget, Limit};
use reglue_lts::memory;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// How many keys ahead of the current one their lines are fetched.
pub(crate) const AHEAD: usize = 96;
/// The lines of a huge page: the smallest table, and one piece of work when it grows.
const PIECE: usize = 1 << 15;

pub(super) struct Set {
    splitter: Splitter,
    pages: Pages,
    /// How many slots should be in use at most.
    capacity: usize,
    tally: Tally,
}

/// What threads write, apart from what they only read.
#[derive(Default)]
#[repr(align(128))]
struct Tally {
    keys: AtomicUsize,
    slots: AtomicUsize,
    /// Some segment is full.
    jammed: AtomicBool,
}

/// The numbers from 0 for the keys of a set that no longer changes.
pub(crate) struct Ranks<'a> {
    set: &'a Set,
    /// For each slot, how many keys lie before it.
    before: Vec<u32>,
    /// The padding at its start, which keeps the counts for a line in one cache line.
    skipped: usize,
}

impl Set {
    /// Keys that differ only in the `loose` bits share a slot.
    pub(super) fn new(loose: u64) -> Result<Self, Limit> {
        let (splitter, pages) = (Splitter::new(loose), Pages::new(PIECE)?);
        Ok(Set { splitter, pages, capacity: comfortable(PIECE), tally: Tally::default() })
    }

    pub(super) fn len(&self) -> usize {
        self.tally.keys.load(Relaxed)
    }

    /// Inserts the keys, and appends the new ones to `added`. Returns false if room ran out first.
    #[inline]
    pub(super) fn insert(&self, keys: &[u64], added: &mut Vec<u64>) -> bool {
        if self.tally.slots.load(Relaxed) >= self.capacity {
            return false;
        }
        let (lines, known) = (self.pages.lines(), added.len());
        let mut inserter = Inserter::new(lines, added);
        let fetch = |home| memory::prefetch(lines, home);
        self.for_each_block(keys, fetch, |block, probes| inserter.insert_block(block, probes));
        let (slots, jammed) = inserter.finish();
        for (count, more) in [(&self.tally.keys, added.len() - known), (&self.tally.slots, slots)] {
            if more > 0 {
                count.fetch_add(more, Relaxed);
            }
        }
        if jammed {
            self.tally.jammed.store(true, Relaxed);
        }
        !jammed
    }

    /// Calls `visit` on each block of keys, some time after `fetch` has been told their homes.
    #[inline]
    fn for_each_block(
        &self,
        keys: &[u64],
        fetch: impl Fn(usize),
        mut visit: impl FnMut(&[u64], &[Probe]),
    ) {
        const RING: usize = AHEAD / BLOCK + 1;
        let shift = u64::BITS - self.pages.lines().len().ilog2();
        let prepare = |block: &[u64], probes: &mut [Probe]| {
            for (probe, &key) in probes.iter_mut().zip(block) {
                let (hash, member) = self.splitter.split(key);
                *probe =
                    Probe { home: (hash >> shift) as usize, slot: hash << SEGMENT_BITS | member };
                fetch(probe.home);
            }
        };
        // A deep and narrow search should not pay for clearing the ring.
        if keys.len() <= 4 {
            let mut probes = [Probe::default(); 4];
            prepare(keys, &mut probes);
            return visit(keys, &probes);
        }
        let mut ring = [[Probe::default(); BLOCK]; RING];
        let mut coming = keys.chunks(BLOCK).enumerate();
        coming.by_ref().take(RING - 1).for_each(|(at, block)| prepare(block, &mut ring[at]));
        for (at, block) in keys.chunks(BLOCK).enumerate() {
            if let Some((later, block)) = coming.next() {
                prepare(block, &mut ring[later % RING]);
            }
            visit(block, &ring[at % RING]);
        }
    }

    /// Grows the table if it is full, or would be with `more` keys.
    pub(super) fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let (lines, bytes) = (self.pages.lines().len(), size_of_val(self.pages.lines()));
        let (slots, jammed) = (*self.tally.slots.get_mut(), *self.tally.jammed.get_mut());
        if !jammed && slots + more < self.capacity {
            return Ok(());
        }
        // The first table costs little memory, so it skips a size.
        let factor = if lines == PIECE { 4 } else { 2 };
        match budget.reserve(((factor - 1) * bytes) as u64) {
            Ok(()) => self.grow(factor)?,
            Err(_) if !jammed && slots < crowded(lines) => self.capacity = crowded(lines),
            Err(limit) => return Err(limit),
        }
        Ok(())
    }

    /// Both tables are read and written in order, and the old one is given back piece by piece.
    fn grow(&mut self, factor: usize) -> Result<(), Limit> {
        let lines = factor * self.pages.lines().len();
        let old = std::mem::replace(&mut self.pages, Pages::new(lines)?);
        let segment = old.lines().len() >> SEGMENT_BITS;
        let piece = segment.max(if old.lines().len() > PIECE { PIECE } else { PIECE / factor });
        let larger = self.pages.lines().par_chunks(piece * factor);
        old.lines().par_chunks(piece).zip(larger).for_each(|(from, to)| {
            let mut filled = vec![0; segment * factor];
            for (from, to) in from.chunks(segment).zip(to.chunks(segment * factor)) {
                refill(from, to, &mut filled);
            }
            old.release(from);
        });
        self.capacity = comfortable(lines);
        *self.tally.jammed.get_mut() = false;
        Ok(())
    }

    /// There are fewer than 2^32 keys.
    pub(super) fn ranks(&self, budget: &Budget) -> Result<Ranks<'_>, Limit> {
        budget.reserve(size_of_val(self.pages.lines()) as u64 / 2)?;
        let (mut total, padding) = (0, size_of::<Line>() / size_of::<u32>());
        let mut before: Vec<u32> = memory::with_capacity(self.pages.words().len() + padding);
        let skipped = before.as_ptr().align_offset(size_of::<Line>()).min(padding);
        before.resize(skipped, 0);
        before.extend(self.pages.words().iter().map(|slot| {
            let members = (slot.load(Relaxed) as u16).count_ones();
            total += members;
            total - members
        }));
        Ok(Ranks { set: self, before, skipped })
    }
}

impl Ranks<'_> {
    /// Appends the number of each key to `ranks`. They are all in the set.
    pub(crate) fn of(&self, keys: &[u64], ranks: &mut Vec<u32>) {
        let (lines, before) = (self.set.pages.lines(), &self.before[self.skipped..]);
        let fetch = |home| {
            memory::prefetch(lines, home);
            memory::prefetch(before, home * SLOTS);
        };
        // With whether the key is at home; if not, the rank is void.
        let rank = |probe: Probe| {
            let holders = probe.holders(lines);
            let at = holders.first() % SLOTS;
            let earlier = lines[probe.home][at].load(Relaxed) as u16 & (probe.slot as u16 - 1);
            (before[probe.home * SLOTS + at] + earlier.count_ones(), !holders.is_empty())
        };
        let mut further = Vec::new();
        self.set.for_each_block(keys, fetch, |block, probes| {
            let (start, mut away) = (ranks.len(), 0u64);
            ranks.extend(probes[..block.len()].iter().enumerate().map(|(at, &probe)| {
                let (rank, at_home) = rank(probe);
                away |= u64::from(!at_home) << at;
                rank
            }));
            while away != 0 {
                let at = away.trailing_zeros() as usize;
                away &= away - 1;
                fetch(probes[at].home + 1);
                further.push((start + at, probes[at]));
            }
        });
        for (at, Probe { home, slot }) in further {
            let homes = std::iter::successors(Some(home), |&home| Some(next_line(lines, home)));
            let mut tries = homes.skip(1).take(lines.len()).map(|home| rank(Probe { home, slot }));
            ranks[at] = tries.find(|found| found.1).expect("the key was inserted").0;
        }
    }
}

/// Copies a segment into a larger, empty one. `filled` is room for a count for each of its lines.
fn refill(old: &[Line], new: &[Line], filled: &mut [u8]) {
    filled.fill(0);
    let shift = u64::BITS - new.len().ilog2();
    for line in old {
        for slot in line.iter().map(|slot| slot.load(Relaxed)).take_while(|&slot| slot != 0) {
            let mut home = (slot >> shift) as usize;
            while usize::from(filled[home]) == SLOTS {
                home = (home + 1) & (new.len() - 1);
            }
            new[home][usize::from(filled[home]) % SLOTS].store(slot, Relaxed);
            filled[home] += 1;
        }
    }
}

/// The slots that so many lines can use with most of them at home.
fn comfortable(lines: usize) -> usize {
    lines * SLOTS / 10 * 7
}

/// The slots that they can use when there is no memory for more.
fn crowded(lines: usize) -> usize {
    lines * SLOTS / 16 * 15
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packed::{CANDIDATES, LOOSE_BITS};
    use reglue_lts::random::for_each_seed;
    use rustc_hash::FxHashSet;

    #[test]
    fn each_key_is_new_once_and_has_a_rank_of_its_own() {
        for_each_seed(6, |rng| {
            let mut loose = 0u64;
            while loose.count_ones() < LOOSE_BITS {
                loose |= 1 << rng.u32(..CANDIDATES);
            }
            // Keys that differ in one bit, in any place, and sometimes enough of them to grow twice.
            let mut keys = vec![0, u64::MAX >> 1];
            for _ in 0..[1000, 1_000_000][rng.usize(..2)] {
                keys.push(keys[rng.usize(..keys.len())] ^ 1 << rng.u32(..63));
            }
            let (mut set, budget) = (Set::new(loose).unwrap(), Budget::default());
            let mut added = vec![Vec::new(); 3];
            for wave in keys.chunks(100_000) {
                while !added.par_iter_mut().all(|added| set.insert(wave, added)) {
                    set.reserve(0, &budget).unwrap();
                }
            }
            let (added, expected) = (added.concat(), keys.into_iter().collect::<FxHashSet<u64>>());
            assert_eq!([added.len(), set.len()], [expected.len(); 2]);
            assert!(added.iter().copied().collect::<FxHashSet<u64>>() == expected);
            let mut ranks = Vec::new();
            set.ranks(&budget).unwrap().of(&added, &mut ranks);
            ranks.sort_unstable();
            assert!(ranks.into_iter().eq(0..added.len() as u32));
        });
    }

    #[test]
    fn a_full_segment_makes_the_table_grow() {
        let (mut set, mut added) = (Set::new(0b1111).unwrap(), Vec::new());
        let in_first_segment =
            |&key: &u64| set.splitter.split(key).0.leading_zeros() >= SEGMENT_BITS;
        let keys: Vec<u64> = (0..).map(|key| key << 4).filter(in_first_segment).take(200).collect();
        assert!(!set.insert(&keys, &mut added));
        set.reserve(0, &Budget::default()).unwrap();
        assert!(set.insert(&keys, &mut added));
        added.sort_unstable();
        assert_eq!(added, keys);
    }
}
