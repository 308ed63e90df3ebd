//! Sorting the dirty states of each block into groups with equal signatures.
//!
//! A signature is the set of a state's labels, each with its target's block. A silent step inside the block counts with
//! its target's *group* instead, and a state joins such a group if it adds nothing to that group's signature. These are
//! Martens and Laveaux's inductive signatures: none is larger than its state's row. They are compared in full, never by hash.

use super::members::Segment;
use crate::contract::Contracted;
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use reglue_lts::{Label, State, memory};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A label in the high half, and a block or group in the low.
type Step = u64;
/// The high half of a silent step inside the block. It sorts last.
const INERT: Step = (u32::MAX as Step) << 32;
/// The group of the states that are not dirty.
const CLEAN: u32 = 0;
/// How many states a thread takes at least.
const TASK: usize = if cfg!(test) { 16 } else { 1 << 13 };
/// How many states have their steps fetched together, so that the cache misses overlap.
const BATCH: usize = if cfg!(test) { 3 } else { 128 };

/// What the threads of a round share.
pub(super) struct Round<'a> {
    pub(super) system: &'a Contracted<'a>,
    pub(super) block: &'a [u32],
    /// `None` if all states are dirty.
    pub(super) dirty: Option<&'a FixedBitSet>,
    /// The group of each dirty state, where there are silent steps. A block's entries are one thread's alone.
    pub(super) group: &'a [AtomicU32],
}

impl Round<'_> {
    /// Sorts each segment of `line` by group, keeping the order inside a group, and gives the groups' `sizes`.
    ///
    /// Where there are silent steps, each segment must be in rising order.
    pub(super) fn group(
        &self,
        grouper: &mut Grouper,
        segments: &[Segment],
        mut line: &mut [State],
        sizes: &mut Vec<u32>,
    ) {
        sizes.clear();
        if segments.len() == line.len() {
            return sizes.resize(line.len(), 1);
        }
        if line.len() < 2 * TASK || segments.len() == 1 {
            return grouper.group(self, segments, line, sizes);
        }
        let (mut tasks, mut first, mut len) = (Vec::new(), 0, 0);
        for (last, segment) in segments.iter().enumerate() {
            len += segment.len as usize;
            if len >= TASK || len == line.len() {
                tasks
                    .push((&segments[first..=last], line.split_off_mut(..len).unwrap_or_default()));
                (first, len) = (last + 1, 0);
            }
        }
        let found: Vec<Vec<u32>> = (tasks.into_par_iter())
            .map_init(Grouper::default, |grouper, (segments, line)| {
                let mut sizes = Vec::new();
                grouper.group(self, segments, line, &mut sizes);
                sizes
            })
            .collect();
        found.iter().for_each(|found| sizes.extend_from_slice(found));
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Grouper {
    /// The steps of a batch of states, and where each state's end.
    steps: Vec<Step>,
    ends: Vec<usize>,
    signatures: Signatures,
    /// The group of each state of the segment.
    groups: Vec<u32>,
    sorted: Vec<State>,
}

impl Grouper {
    fn group(
        &mut self,
        round: &Round,
        segments: &[Segment],
        line: &mut [State],
        sizes: &mut Vec<u32>,
    ) {
        let (mut position, mut fetched, mut next) = (0, 0, 0);
        for segment in segments {
            let (start, end) = (position, position + segment.len as usize);
            self.signatures.clear(end - start);
            self.groups.clear();
            while position < end {
                if position == fetched {
                    fetched = line.len().min(position + BATCH);
                    self.fetch(round, &line[position..], fetched - position);
                    next = 0;
                }
                let steps = &mut self.steps[self.ends[next]..self.ends[next + 1]];
                let group = if round.system.skips {
                    let group = self.signatures.inductive_group(round, steps);
                    round.group[line[position] as usize].store(group, Relaxed);
                    group
                } else {
                    self.signatures.intern(as_set(steps))
                };
                self.groups.push(group);
                (position, next) = (position + 1, next + 1);
            }
            self.sort(&mut line[start..end], sizes);
        }
    }

    /// Fetches the steps of the first `count` of `states`. An inert step gets its target state for now.
    fn fetch(&mut self, round: &Round, states: &[State], count: usize) {
        let lts = &*round.system.lts;
        self.ends.clear();
        self.ends.push(0);
        let mut total = 0;
        self.ends.extend(states[..count].iter().map(|&state| {
            let row = lts.row(state);
            memory::prefetch(lts.edges(), row.start);
            memory::prefetch(lts.edges(), row.end.wrapping_sub(1));
            total += row.len();
            total
        }));
        self.steps.clear();
        for &state in &states[..count] {
            let own = if round.system.skips { round.block[state as usize] as Step } else { INERT };
            self.steps.extend(lts.outgoing(state).iter().map(|edge| {
                const { assert!(Label::TAU.0 == 0) };
                let step = (edge.label.0 as Step) << 32 | round.block[edge.target as usize] as Step;
                std::hint::select_unpredictable(step == own, INERT | edge.target as Step, step)
            }));
        }
    }

    /// A stable counting sort of a segment by group.
    fn sort(&mut self, states: &mut [State], sizes: &mut Vec<u32>) {
        let (first, count) = (sizes.len(), self.signatures.count());
        if count == 1 {
            return sizes.push(states.len() as u32);
        }
        if count == states.len() {
            return sizes.resize(first + count, 1);
        }
        sizes.resize(first + count, 0);
        let places = &mut sizes[first..];
        self.groups.iter().for_each(|&group| places[group as usize - 1] += 1);
        places.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.sorted.clear();
        self.sorted.extend_from_slice(states);
        for (&state, &group) in self.sorted.iter().zip(&self.groups) {
            let place = &mut places[group as usize - 1];
            states[*place as usize] = state;
            *place += 1;
        }
        places.iter_mut().fold(0, |start, end| std::mem::replace(end, *end - start));
    }
}

/// The distinct signatures of one block. Their groups count from 1.
#[derive(Default)]
struct Signatures {
    steps: Vec<Step>,
    /// Group `g` has `steps[ends[g - 1]..ends[g]]`.
    ends: Vec<u32>,
    /// Open addressing: a signature's hash with its group, or zeros.
    table: Vec<[u32; 2]>,
}

impl Signatures {
    fn clear(&mut self, states: usize) {
        self.steps.clear();
        self.ends.clear();
        self.ends.push(0);
        self.table.clear();
        self.table.resize((4 * states).next_power_of_two().min(256), [0; 2]);
    }

    fn count(&self) -> usize {
        self.ends.len() - 1
    }

    #[inline]
    fn of(&self, group: u32) -> &[Step] {
        &self.steps[self.ends[group as usize - 1] as usize..self.ends[group as usize] as usize]
    }

    #[inline]
    fn inductive_group(&mut self, round: &Round, steps: &mut [Step]) -> u32 {
        for step in steps.iter_mut().filter(|step| **step >= INERT) {
            let target = *step as u32 as usize;
            let is_dirty = round.dirty.is_none_or(|dirty| dirty.contains(target));
            *step =
                INERT | if is_dirty { round.group[target].load(Relaxed) } else { CLEAN } as Step;
        }
        let signature = as_set(steps);
        // A group that this state could join has steps to all its other groups, so it is the latest of them.
        match signature.split_last() {
            Some((&last, others)) if last > INERT && is_subset(others, self.of(last as u32)) => {
                last as u32
            }
            _ => self.intern(signature),
        }
    }

    #[inline]
    fn intern(&mut self, signature: &[Step]) -> u32 {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = signature
            .iter()
            .fold(0, |hash: u64, step| (hash.rotate_left(23) ^ step).wrapping_mul(MIX));
        let hash = ((mixed ^ mixed >> 32).wrapping_mul(MIX) >> 32) as u32
            & if cfg!(test) { 3 } else { !0 };
        let mask = self.table.len() - 1;
        let mut slot = hash as usize & mask;
        while let [found, group @ (1..)] = self.table[slot] {
            if found == hash && self.of(group).iter().eq(signature) {
                return group;
            }
            slot = (slot + 1) & mask;
        }
        self.steps.extend(signature.iter().copied());
        self.ends.push(self.steps.len() as u32);
        self.table[slot] = [hash, self.count() as u32];
        if 2 * self.count() > mask {
            self.grow();
        }
        self.count() as u32
    }

    #[cold]
    fn grow(&mut self) {
        let mut table: Vec<[u32; 2]> = memory::zeroed(2 * self.table.len());
        let mask = table.len() - 1;
        for &entry in self.table.iter().filter(|[_, group]| *group != 0) {
            let mut slot = entry[0] as usize & mask;
            while table[slot][1] != 0 {
                slot = (slot + 1) & mask;
            }
            table[slot] = entry;
        }
        self.table = table;
    }
}

/// Sorts `steps`, and gives them without repeats.
#[inline]
fn as_set(steps: &mut [Step]) -> &[Step] {
    if steps.is_sorted_by(|a, b| a < b) {
        return steps;
    }
    if steps.len() > 16 {
        steps.sort_unstable();
    } else {
        // An insertion sort with no branch on the data.
        for end in 1..steps.len() {
            let mut carried = steps[end];
            for step in &mut steps[..end] {
                (*step, carried) = ((*step).min(carried), (*step).max(carried));
            }
            steps[end] = carried;
        }
    }
    let mut last = 0;
    for next in 1..steps.len() {
        let step = steps[next];
        last += usize::from(step != steps[last]);
        steps[last] = step;
    }
    &steps[..=last]
}

#[inline]
fn is_subset(part: &[Step], whole: &[Step]) -> bool {
    part.len() <= whole.len() && part.iter().all(|step| whole.binary_search(step).is_ok())
}
