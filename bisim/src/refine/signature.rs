//! Sorting the dirty states of each block into groups with equal signatures.
//!
//! A signature is the set of a state's labels, each with its target's block. A silent step inside the block counts with
//! its target's *group* instead, and a state joins such a group if it adds nothing to that group's signature. These are
//! Martens and Laveaux's inductive signatures: none is larger than its state's row. They are compared in full, never by hash.

use super::members::Segment;
use super::table::{CLEAN, INERT, Signatures, Step};
use crate::contract::Contracted;
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use reglue_lts::{Label, State, memory};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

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
    /// Replaces the target of each inert step by its group.
    #[inline]
    fn name_groups(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| **step >= INERT) {
            let target = *step as u32 as usize;
            let is_dirty = self.dirty.is_none_or(|dirty| dirty.contains(target));
            *step = INERT | if is_dirty { self.group[target].load(Relaxed) } else { CLEAN } as Step;
        }
    }

    /// Sorts each segment of `line` by group, keeping the order inside a group, and fills in the groups' `sizes`.
    /// Gives the number of transitions looked at.
    ///
    /// Where there are silent steps, each segment must be in rising order.
    pub(super) fn group(
        &self,
        grouper: &mut Grouper,
        segments: &[Segment],
        mut line: &mut [State],
        sizes: &mut Vec<u32>,
    ) -> usize {
        sizes.clear();
        if segments.len() == line.len() {
            sizes.resize(line.len(), 1);
            return 0;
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
        let found: Vec<(usize, Vec<u32>)> = (tasks.into_par_iter())
            .map_init(Grouper::default, |grouper, (segments, line)| {
                let mut sizes = Vec::new();
                (grouper.group(self, segments, line, &mut sizes), sizes)
            })
            .collect();
        found.iter().for_each(|(_, found)| sizes.extend_from_slice(found));
        found.iter().map(|(work, _)| work).sum()
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Grouper {
    /// The steps of a batch of states, and where each state's end.
    steps: Vec<Step>,
    ends: Vec<usize>,
    previous: Vec<Step>,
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
    ) -> usize {
        let (mut position, mut fetched, mut next, mut work) = (0, 0, 0, 0);
        for segment in segments {
            let (start, end) = (position, position + segment.len as usize);
            self.signatures.clear(end - start);
            self.groups.clear();
            while position < end {
                if position == fetched {
                    fetched = line.len().min(position + BATCH);
                    self.fetch(round, &line[position..fetched]);
                    (next, work) = (0, work + self.steps.len());
                    if self.signatures.is_large() {
                        self.ends
                            .windows(2)
                            .for_each(|row| self.signatures.prefetch(&self.steps[row[0]..row[1]]));
                    }
                }
                let steps = &mut self.steps[self.ends[next]..self.ends[next + 1]];
                if round.system.skips {
                    round.name_groups(steps);
                }
                // Neighbours in a block often have the same steps in the same order.
                let group = match self.groups.last() {
                    Some(&group)
                        if steps.len() == self.previous.len()
                            && steps
                                .iter()
                                .zip(&self.previous)
                                .fold(0, |diff, (a, b)| diff | a ^ b)
                                == 0 =>
                    {
                        group
                    }
                    _ => {
                        self.previous.clear();
                        self.previous.extend(steps.iter().copied());
                        self.signatures.group(as_set(steps))
                    }
                };
                if round.system.skips {
                    round.group[line[position] as usize].store(group, Relaxed);
                }
                self.groups.push(group);
                (position, next) = (position + 1, next + 1);
            }
            self.sort(&mut line[start..end], sizes);
        }
        work
    }

    /// Fetches the steps of `states`. An inert step gets its target state for now.
    fn fetch(&mut self, round: &Round, states: &[State]) {
        let lts = &*round.system.lts;
        self.ends.clear();
        self.ends.push(0);
        let mut total = 0;
        self.ends.extend(states.iter().map(|&state| {
            let row = lts.row(state);
            memory::prefetch(lts.edges(), row.start);
            memory::prefetch(lts.edges(), row.end.wrapping_sub(1));
            total += row.len();
            total
        }));
        self.steps.clear();
        for &state in states {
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
