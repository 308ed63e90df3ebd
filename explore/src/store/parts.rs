//! Tree compression: numbers the parts of wide states, so that a state is a pair of numbers.
//!
//! Far fewer parts occur than states, since a step changes little (Blom, Lisser, van de Pol and
//! Weber, "A database approach to distributed state-space generation").

use super::line::prefetch;
use super::pages::Pages;
use super::set::AHEAD;
use reglue_base::{Budget, Limit};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

const PART_WORDS: usize = 3;
/// Two numbers make a key of the set.
const NUMBER_BITS: u32 = 31;
/// In place of a number, while a thread writes the part.
const BUSY: u64 = u64::MAX;

type Part = [u64; PART_WORDS];
/// A number from 1, or 0 in an empty slot, and then the part.
type Slot = [AtomicU64; 1 + PART_WORDS];

/// The numbered parts.
pub(super) struct Parts {
    pages: Pages,
    count: AtomicUsize,
}

/// One thread's room for compressing states.
#[derive(Default)]
pub(super) struct Workspace {
    parts: Vec<Part>,
    numbers: Vec<u64>,
}

impl Parts {
    pub(super) fn new() -> Result<Self, Limit> {
        // Each thread may add one part after the table has filled.
        let lines = (4 * rayon::current_num_threads()).next_power_of_two().max(1 << 6);
        Ok(Parts { pages: Pages::new(lines)?, count: 0.into() })
    }

    /// Sets `keys` to a key for each of `states`, which start `stride` words apart.
    ///
    /// Returns false if the table has to grow first.
    pub(super) fn compress(
        &self,
        states: &[u64],
        (words, stride): (usize, usize),
        workspace: &mut Workspace,
        keys: &mut Vec<u64>,
    ) -> bool {
        keys.clear();
        keys.resize(states.len() / stride, 0);
        [0..words / 2, words / 2..words].into_iter().all(|half| {
            let numbered = self.fold(states, half, stride, workspace);
            let pairs = keys.iter_mut().zip(&workspace.numbers);
            pairs.for_each(|(key, number)| *key = *key << NUMBER_BITS | number);
            numbered
        })
    }

    /// Leaves in `workspace` one number for the words `range` of each state.
    fn fold(
        &self,
        states: &[u64],
        range: Range<usize>,
        stride: usize,
        Workspace { parts, numbers }: &mut Workspace,
    ) -> bool {
        let at = |words: &[u64], index: usize| words.get(index).copied().unwrap_or(0);
        let mut each = range.len().div_ceil(PART_WORDS);
        parts.clear();
        let halves = states.chunks_exact(stride).map(|state| &state[range.clone()]);
        let part = |words: &[u64]| std::array::from_fn(|index| at(words, index));
        if each == 1 {
            parts.extend(halves.map(part));
        } else {
            halves.for_each(|half| parts.extend(half.chunks(PART_WORDS).map(part)));
        }
        while self.number_all(parts, numbers) {
            if each == 1 {
                return true;
            }
            parts.clear();
            for group in numbers.chunks_exact(each).flat_map(|row| row.chunks(2 * PART_WORDS)) {
                let pair = |index| at(group, 2 * index) << NUMBER_BITS | at(group, 2 * index + 1);
                parts.push(std::array::from_fn(pair));
            }
            each = each.div_ceil(2 * PART_WORDS);
        }
        false
    }

    fn number_all(&self, parts: &[Part], numbers: &mut Vec<u64>) -> bool {
        let slots = self.slots();
        numbers.clear();
        numbers.extend(parts.iter().map(|part| home(part, slots.len()) as u64));
        numbers.iter().take(AHEAD).for_each(|&home| prefetch(&slots[home as usize]));
        for (at, part) in parts.iter().enumerate() {
            if let Some(&later) = numbers.get(at + AHEAD) {
                prefetch(&slots[later as usize]);
            }
            let Some(number) = self.number(slots, part, numbers[at] as usize) else { return false };
            numbers[at] = number;
        }
        true
    }

    #[inline]
    fn number(&self, slots: &[Slot], part: &Part, mut at: usize) -> Option<u64> {
        loop {
            let [number, words @ ..] = &slots[at];
            match number.load(Acquire) {
                0 if self.is_full() => return None,
                0 => {
                    if number.compare_exchange(0, BUSY, Relaxed, Relaxed).is_ok() {
                        words.iter().zip(part).for_each(|(word, &bits)| word.store(bits, Relaxed));
                        let fresh = self.count.fetch_add(1, Relaxed) as u64 + 1;
                        number.store(fresh, Release);
                        return Some(fresh);
                    }
                }
                BUSY => std::thread::yield_now(),
                found => {
                    let pairs = words.iter().zip(part);
                    if pairs.fold(0, |differ, (word, bits)| differ | word.load(Relaxed) ^ bits) == 0
                    {
                        return Some(found);
                    }
                    at = (at + 1) & (slots.len() - 1);
                }
            }
        }
    }

    fn is_full(&self) -> bool {
        self.count.load(Relaxed) >= self.slots().len() / 2
    }

    /// Grows the table if it is full. The parts keep their numbers.
    pub(super) fn make_room(&mut self, budget: &Budget) -> Result<(), Limit> {
        if !self.is_full() {
            return Ok(());
        }
        if self.slots().len() >= 1 << NUMBER_BITS {
            return Err(Limit::Size("the states have more than 2^30 different parts".into()));
        }
        let bytes = size_of_val(self.slots());
        let factor = if bytes < 1 << 20 { 4 } else { 2 };
        budget.reserve((factor * bytes) as u64)?;
        let larger = Pages::new(factor * self.pages.lines().len())?;
        let old = Parts { pages: std::mem::replace(&mut self.pages, larger), count: 0.into() };
        let slots = self.slots();
        for slot in old.slots() {
            let contents @ [number, part @ ..] = slot.each_ref().map(|word| word.load(Relaxed));
            if number != 0 {
                let mut at = home(&part, slots.len());
                while slots[at][0].load(Relaxed) != 0 {
                    at = (at + 1) & (slots.len() - 1);
                }
                slots[at].iter().zip(contents).for_each(|(word, bits)| word.store(bits, Relaxed));
            }
        }
        Ok(())
    }

    #[inline]
    fn slots(&self) -> &[Slot] {
        self.pages.lines().as_flattened().as_chunks().0
    }
}

#[inline]
fn home(part: &Part, slots: usize) -> usize {
    let hash = part.iter().fold(0u64, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    });
    (hash.wrapping_mul(0xd6e8_feb8_6659_fd93) >> (u64::BITS - slots.ilog2())) as usize
}
