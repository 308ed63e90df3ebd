//! Numbers the halves of wide states, so that a state is a pair of numbers.
//!
//! Far fewer halves occur than states, and most steps change only one (Blom, Lisser, van de Pol
//! and Weber, "A database approach to distributed state-space generation").

use super::line::SLOTS;
use super::pages::Pages;
use crate::packed::Half;
use reglue_base::{Budget, Limit};
use reglue_lts::memory::prefetch;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// How many parts are looked up together, one stage at a time, so that their cache misses overlap.
const BLOCK: usize = 128;
/// The half of a slot that holds the top of a hash. The other holds a number.
const TAG: u64 = u64::MAX << 32;

/// The values that one half has taken, numbered from 1.
pub(super) struct Parts {
    half: Half,
    /// A hash table, at most half full.
    slots: Pages,
    /// The words of each part, by number.
    words: Pages,
    /// The next number. It runs past the capacity when the table is full.
    next: AtomicUsize,
}

/// The table while threads use it. `LENGTH` is the words of a part, which unrolls the loops over
/// them, or 0 if they are many.
struct View<'a, const LENGTH: usize> {
    half: Half,
    slots: &'a [AtomicU64],
    words: &'a [AtomicU64],
    next: &'a AtomicUsize,
}

macro_rules! with_view {
    ($parts:expr, |$view:ident| $work:expr) => {
        with_view!($parts, $view, $work, 1, 2, 3, 4, 5, 6)
    };
    ($parts:expr, $view:ident, $work:expr, $($length:literal),*) => {
        match $parts.half.words.len() {
            $($length => { let $view = $parts.view::<$length>(); $work })*
            _ => { let $view = $parts.view::<0>(); $work }
        }
    };
}

impl Parts {
    pub(super) fn new(half: Half) -> Result<Self, Limit> {
        let (slots, words) = Self::allocate(&half, 32)?;
        Ok(Parts { half, slots, words, next: 1.into() })
    }

    fn allocate(half: &Half, capacity: usize) -> Result<(Pages, Pages), Limit> {
        Ok((Pages::new(2 * capacity / SLOTS)?, Pages::new(capacity * half.words.len() / SLOTS)?))
    }

    /// Adds this half's number to each of `keys` that lacks it. Records start `stride` words apart.
    ///
    /// Returns false if the table has to grow first.
    pub(super) fn number_all(&self, records: &[u64], stride: usize, keys: &mut [u64]) -> bool {
        with_view!(self, |view| view.number_all(records, stride, keys))
    }

    /// Fills in this half of the state of each key. States start `stride` words apart.
    pub(super) fn restore_all(&self, keys: &[u64], stride: usize, states: &mut [u64]) {
        with_view!(self, |view| view.restore_all(keys, stride, states));
    }

    fn view<const LENGTH: usize>(&self) -> View<'_, LENGTH> {
        View {
            half: self.half.clone(),
            slots: self.slots.words(),
            words: self.words.words(),
            next: &self.next,
        }
    }

    fn capacity(&self) -> usize {
        self.slots.words().len() / 2
    }

    /// Grows the table if it is full. The parts keep their numbers.
    pub(super) fn make_room(&mut self, budget: &Budget) -> Result<(), Limit> {
        let capacity = self.capacity();
        if *self.next.get_mut() < capacity {
            return Ok(());
        }
        if capacity >= 1 << Half::BITS {
            return Err(Limit::Size("half of the state takes more than 2^31 values".into()));
        }
        let bytes = size_of_val(self.slots.words()) + size_of_val(self.words.words());
        let factor = if bytes < 1 << 20 { 4 } else { 2 };
        budget.reserve((factor * bytes) as u64)?;
        let (slots, words) = Self::allocate(&self.half, factor * capacity)?;
        let copies = words.words().iter().zip(self.words.words());
        copies.for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
        self.words = words;
        let larger = slots.words();
        for slot in
            self.slots.words().iter().map(|slot| slot.load(Relaxed)).filter(|&slot| slot != 0)
        {
            let mut at = home(slot, larger);
            while larger[at].load(Relaxed) != 0 {
                at = (at + 1) & (larger.len() - 1);
            }
            larger[at].store(slot, Relaxed);
        }
        (self.slots, self.next) = (slots, capacity.into());
        Ok(())
    }
}

impl<const LENGTH: usize> View<'_, LENGTH> {
    #[inline]
    fn length(&self) -> usize {
        if LENGTH == 0 { self.half.words.len() } else { LENGTH }
    }

    fn number_all(self, records: &[u64], stride: usize, keys: &mut [u64]) -> bool {
        let slots = self.slots;
        let blocks = records.chunks(BLOCK * stride).zip(keys.chunks_mut(BLOCK));
        let (mut lacking, mut tags) = ([0; BLOCK], [0; BLOCK]);
        for (records, keys) in blocks {
            let mut count = 0;
            for (at, &key) in keys.iter().enumerate() {
                lacking[count % BLOCK] = at;
                count += usize::from(key & self.half.mask() == 0);
            }
            let part = |at: usize| &records[at * stride + self.half.words.start..][..self.length()];
            let (lacking, tags) = (&lacking[..count], &mut tags[..count]);
            for (tag, &at) in tags.iter_mut().zip(lacking) {
                *tag = hash(part(at)) & TAG;
                prefetch(slots, home(*tag, slots));
            }
            for &tag in &*tags {
                let number = (slots[home(tag, slots)].load(Relaxed) & !TAG) as usize;
                self.fetch(number);
            }
            for (&tag, &at) in tags.iter().zip(lacking) {
                let Some(number) = self.number(part(at), tag) else { return false };
                keys[at] |= number << self.half.shift;
            }
        }
        true
    }

    fn restore_all(self, keys: &[u64], stride: usize, states: &mut [u64]) {
        let number = |key: &u64| ((key & self.half.mask()) >> self.half.shift) as usize;
        for (keys, states) in keys.chunks(BLOCK).zip(states.chunks_mut(BLOCK * stride)) {
            keys.iter().for_each(|key| self.fetch(number(key)));
            for (key, state) in keys.iter().zip(states.chunks_exact_mut(stride)) {
                let words = state[self.half.words.start..][..self.length()]
                    .iter_mut()
                    .zip(self.part(number(key)));
                words.for_each(|(word, stored)| *word = stored.load(Relaxed));
            }
        }
    }

    #[inline]
    fn number(&self, part: &[u64], tag: u64) -> Option<u64> {
        let slots = self.slots;
        let (mut at, mut fresh) = (home(tag, slots), None);
        loop {
            let mut slot = slots[at].load(Acquire);
            if slot == 0 {
                // If another thread adds the same part first, this number stays unused.
                let number = *fresh.insert(fresh.or_else(|| self.write(part))?);
                match slots[at].compare_exchange(0, tag | number, Release, Acquire) {
                    Ok(_) => return Some(number),
                    Err(other) => slot = other,
                }
            }
            if slot & TAG == tag {
                let pairs = self.part((slot & !TAG) as usize).iter().zip(part);
                if pairs.fold(0, |differ, (stored, word)| differ | stored.load(Relaxed) ^ word) == 0
                {
                    return Some(slot & !TAG);
                }
            }
            at = (at + 1) & (slots.len() - 1);
        }
    }

    /// Stores `part` under a new number, if there is room.
    #[cold]
    fn write(&self, part: &[u64]) -> Option<u64> {
        let number = self.next.fetch_add(1, Relaxed);
        (number < self.slots.len() / 2).then(|| {
            self.part(number).iter().zip(part).for_each(|(to, &word)| to.store(word, Relaxed));
            number as u64
        })
    }

    #[inline]
    fn part(&self, number: usize) -> &[AtomicU64] {
        &self.words[number * self.length()..][..self.length()]
    }

    #[inline]
    fn fetch(&self, number: usize) {
        let length = self.length();
        prefetch(self.words, number * length);
        prefetch(self.words, (number + 1) * length - 1);
    }
}

#[inline]
fn hash(part: &[u64]) -> u64 {
    let folded = part.iter().fold(0u64, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    });
    folded.wrapping_mul(0xd6e8_feb8_6659_fd93)
}

#[inline]
fn home(tag: u64, slots: &[AtomicU64]) -> usize {
    (tag >> (u64::BITS - slots.len().trailing_zeros())) as usize
}
