//! Looks for keys in the lines of a set, and puts them there.
//!
//! The work is split into short loops, each of which does one thing to a block of keys. That keeps
//! unpredictable branches and cache misses out from between the atomic writes, which wait for both.

use super::hash::{MEMBERS, SPARE_BITS};
use super::line::{Line, SLOTS, Slots, Snapshot};
use reglue_lts::memory::prefetch_to_write;
use std::sync::atomic::Ordering::Relaxed;

/// The bits of a slot that hold the rest of a hash.
const REST: u64 = u64::MAX << MEMBERS;
/// The bits of a hash that pick its segment.
pub(super) const SEGMENT_BITS: u32 = MEMBERS - SPARE_BITS;
/// Keys are looked up in blocks of this many.
pub(super) const BLOCK: usize = 32;
/// How many keys may wait for the line after their home.
const MOST_WAITING: usize = 4 * BLOCK;

/// Where to look for a key, and its slot if no other key had that hash.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    pub(super) home: usize,
    pub(super) slot: u64,
}

impl Probe {
    /// The slots at home that hold the key.
    #[inline]
    pub(super) fn holders(self, lines: &[Line]) -> Slots {
        Snapshot::of(&lines[self.home]).matching(REST | self.slot, self.slot)
    }

    /// The first slot at home that can take the key, or [`SLOTS`].
    ///
    /// The slots are not read at one instant, but one that holds another hash does so for good.
    #[inline]
    fn first_usable(self, lines: &[Line]) -> usize {
        let snapshot = Snapshot::of(&lines[self.home]);
        (snapshot.matching(REST, self.slot & REST) | snapshot.matching(u64::MAX, 0)).first()
    }

    #[inline]
    fn fits(self, slot: u64) -> bool {
        slot.min((slot ^ self.slot) & REST) == 0
    }
}

/// One thread's insertion of a batch.
pub(super) struct Inserter<'a> {
    lines: &'a [Line],
    added: &'a mut Vec<u64>,
    slots_taken: usize,
    jammed: bool,
    /// Keys that did not get the slot at home that they tried.
    waiting: Vec<(u64, Probe)>,
}

impl<'a> Inserter<'a> {
    #[inline]
    pub(super) fn new(lines: &'a [Line], added: &'a mut Vec<u64>) -> Self {
        Inserter { lines, added, slots_taken: 0, jammed: false, waiting: Vec::new() }
    }

    /// Inserts up to [`BLOCK`] keys, now or before [`Inserter::finish`] returns.
    #[inline]
    pub(super) fn insert_block(&mut self, keys: &[u64], probes: &[Probe]) {
        let lines = self.lines;
        let (mut absent, mut count) = ([0u8; BLOCK], 0);
        for (at, probe) in (0..).zip(&probes[..keys.len()]) {
            absent[count % BLOCK] = at;
            count += usize::from(probe.holders(lines).is_empty());
        }
        let mut places = [0u8; BLOCK];
        for (place, &at) in places.iter_mut().zip(&absent[..count]) {
            let probe = probes[usize::from(at)];
            let first = probe.first_usable(lines);
            prefetch_to_write(lines, probe.home + first / SLOTS);
            *place = first as u8;
        }
        let (mut failed, mut taken) = (0u64, 0);
        for (&place, &at) in places.iter().zip(&absent[..count]) {
            let probe = probes[usize::from(at)];
            // In a full line this is a slot that does not fit.
            let slot = &lines[probe.home][usize::from(place) % SLOTS];
            let old = slot.load(Relaxed);
            if !probe.fits(old)
                || slot.compare_exchange(old, old | probe.slot, Relaxed, Relaxed).is_err()
            {
                failed |= 1 << at;
            } else if old | probe.slot != old {
                taken += usize::from(old == 0);
                self.added.push(keys[usize::from(at)]);
            }
        }
        self.slots_taken += taken;
        if failed != 0 {
            self.postpone(failed, keys, probes);
        }
    }

    fn postpone(&mut self, mut failed: u64, keys: &[u64], probes: &[Probe]) {
        if self.waiting.len() > MOST_WAITING {
            self.insert_waiting();
        }
        while failed != 0 {
            let at = failed.trailing_zeros() as usize;
            failed &= failed - 1;
            self.waiting.push((keys[at], probes[at]));
        }
    }

    fn insert_waiting(&mut self) {
        for at in 0..self.waiting.len() {
            self.insert(self.waiting[at]);
        }
        self.waiting.clear();
    }

    #[inline]
    fn insert(&mut self, (key, start): (u64, Probe)) {
        let mut probe = start;
        loop {
            for slot in &self.lines[probe.home][probe.first_usable(self.lines)..] {
                let with_key =
                    |old| (probe.fits(old) && old | probe.slot != old).then_some(old | probe.slot);
                match slot.fetch_update(Relaxed, Relaxed, with_key) {
                    Ok(old) => {
                        self.slots_taken += usize::from(old == 0);
                        return self.added.push(key);
                    }
                    Err(old) if probe.fits(old) => return,
                    Err(_) => {}
                }
            }
            probe.home = next_line(self.lines, probe.home);
            if probe.home == start.home {
                self.jammed = true;
                return;
            }
        }
    }

    /// How many slots were taken, and whether a key found its segment full.
    #[inline]
    pub(super) fn finish(mut self) -> (usize, bool) {
        self.insert_waiting();
        (self.slots_taken, self.jammed)
    }
}

/// The line after this one, round its segment.
#[inline]
pub(super) fn next_line(lines: &[Line], line: usize) -> usize {
    let within = (lines.len() >> SEGMENT_BITS) - 1;
    line & !within | (line + 1) & within
}
