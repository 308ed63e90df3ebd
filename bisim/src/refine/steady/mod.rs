//! Refinement in O(m log m) expected time on any input, after Groote, Jansen, Keiren and Wijs (2017).
//!
//! Blocks are gathered in *constellations*. A *bottom* state has no silent step inside its block. Each bottom state that has been
//! checked has a transition in every slice of its block, except the silent one into the block's own constellation.
//! Taking a small block out of its constellation breaks that only near the transitions into it, and
//! each split that mends it costs no more than its smaller part.

mod rings;
mod slices;
mod split;

use super::Blocks;
use crate::contract::Contracted;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Lts, State};
use rings::Rings;
use slices::{Key, Slices};
use split::{Scratch, Suspects};
use std::collections::VecDeque;

/// Refines `coarse`, which must not part any bisimilar states, to the classes.
pub(super) fn finish(
    system: &Contracted,
    coarse: Blocks,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    let lts = &*system.lts;
    budget.reserve(80 * (lts.state_count() + lts.edges().len()) as u64)?;
    let mut steady = Steady::new(system, coarse);
    loop {
        while let Some(state) = steady.queue.pop_front() {
            steady.check(state);
            budget.check_time()?;
        }
        let Some(&constellation) = steady.compound.last() else {
            return Ok(Blocks { count: steady.sizes.len(), of: steady.block, history: None });
        };
        let mut blocks = steady.constellations.items(constellation);
        let first_two = blocks.next().zip(blocks.next());
        drop(blocks);
        match first_two {
            Some((a, b)) => {
                steady.isolate(std::cmp::min_by_key(a, b, |&block| steady.sizes[block as usize]))
            }
            None => drop(steady.compound.pop()),
        }
        budget.check_time()?;
    }
}

struct Steady<'a> {
    lts: &'a Lts,
    skips: bool,
    source: Vec<State>,
    /// Each state's incoming transitions, with their numbers as targets.
    incoming: Lts,
    block: Vec<u32>,
    sizes: Vec<u32>,
    /// How many silent steps inside its block each state has.
    inert: Vec<u32>,
    /// The states of each block, in three parts: those with such steps, the checked bottom states, and the others.
    upper: Rings,
    checked: Rings,
    unchecked: Rings,
    /// The unchecked states, oldest first, so that none is looked at twice for the same slice.
    queue: VecDeque<State>,
    constellations: Rings,
    constellation_count: u32,
    /// Every constellation with several blocks, and some that no longer have.
    compound: Vec<u32>,
    slices: Slices,
    scratch: Scratch,
}

impl<'a> Steady<'a> {
    fn new(system: &'a Contracted, coarse: Blocks) -> Self {
        let (lts, states) = (&*system.lts, system.lts.state_count());
        let turned = (0..)
            .zip(lts.edges())
            .map(|(number, edge)| (edge.target, Edge { target: number, ..*edge }));
        let mut steady = Steady {
            lts,
            skips: system.skips,
            source: lts.transitions().map(|(source, _)| source).collect(),
            incoming: Lts::from_transitions(0, states, lts.labels().clone(), turned),
            block: coarse.of,
            sizes: vec![0; coarse.count],
            inert: vec![0; states],
            upper: Rings::default(),
            checked: Rings::default(),
            unchecked: Rings::default(),
            queue: VecDeque::new(),
            constellations: Rings::default(),
            constellation_count: 1,
            compound: vec![0],
            slices: Slices::default(),
            scratch: Scratch::new(states),
        };
        (0..coarse.count as u32).for_each(|block| steady.constellations.append(0, block));
        for state in lts.states() {
            let block = steady.block[state as usize];
            steady.sizes[block as usize] += 1;
            for (transition, edge) in lts.row(state).zip(lts.outgoing(state)) {
                steady.place(transition as u32, Key { block, label: edge.label, constellation: 0 });
            }
            steady.inert[state as usize] = steady.silent_targets(state, block).count() as u32;
            steady.upper.append(block, state);
            steady.note_if_bottom(state);
        }
        steady
    }

    fn constellation(&self, block: u32) -> u32 {
        self.constellations.ring(block).expect("every block is in a constellation")
    }

    fn is_silent(&self, label: Label) -> bool {
        self.skips && label == Label::TAU
    }

    fn binds(&self, key: Key) -> bool {
        !(self.is_silent(key.label) && key.constellation == self.constellation(key.block))
    }

    /// Tells whether the slice is new.
    fn place(&mut self, transition: u32, key: Key) -> bool {
        let binds = self.binds(key);
        self.slices.place(self.source[transition as usize], transition, key, binds)
    }

    fn silent_targets(&self, state: State, block: u32) -> impl Iterator<Item = State> {
        let silent = self.lts.outgoing(state).iter().filter(|edge| self.is_silent(edge.label));
        silent.map(|edge| edge.target).filter(move |&target| self.block[target as usize] == block)
    }

    fn silent_sources(&self, state: State, block: u32) -> impl Iterator<Item = State> {
        let silent = self.incoming.outgoing(state).iter().filter(|edge| self.is_silent(edge.label));
        silent
            .map(|edge| self.source[edge.target as usize])
            .filter(move |&source| self.block[source as usize] == block)
    }

    fn note_if_bottom(&mut self, state: State) {
        if self.inert[state as usize] == 0 {
            self.upper.remove(state);
            self.unchecked.append(self.block[state as usize], state);
            self.queue.push_back(state);
        }
    }

    /// Splits the block of a new bottom state until the state has all its slices.
    fn check(&mut self, state: State) {
        let mut sorted = None;
        loop {
            let block = self.block[state as usize];
            if sorted.replace(block) != Some(block) {
                // With the state's own slices at the end, the first is one that it lacks, if it lacks any.
                for transition in self.lts.row(state) {
                    let slice = self.slices.of(transition as u32);
                    if self.slices.binding.ring(slice).is_some() {
                        self.slices.binding.append(block, slice);
                    }
                }
            }
            match self.slices.binding.first(block).map(|slice| self.slices.key(slice)) {
                Some(key) if !self.slices.has(state, key) => self.split(key, Suspects::Unchecked),
                _ => {
                    self.unchecked.remove(state);
                    return self.checked.append(block, state);
                }
            }
        }
    }

    /// Gives a block a constellation of its own, and splits the blocks that have transitions into it.
    fn isolate(&mut self, small: u32) {
        let (old, new) = (self.constellation(small), self.constellation_count);
        self.constellation_count += 1;
        self.constellations.append(new, small);
        let states = [&self.upper, &self.checked].into_iter().flat_map(|part| part.items(small));
        let mut incoming: Vec<Edge> =
            states.flat_map(|state| self.incoming.outgoing(state)).copied().collect();
        incoming.sort_unstable_by_key(|edge| edge.label);
        let (silent, visible) =
            incoming.split_at(incoming.partition_point(|edge| self.is_silent(edge.label)));
        self.redirect(silent, old, new);
        let leaving = Key { block: small, label: Label::TAU, constellation: old };
        if let Some(slice) = self.slices.find(leaving).filter(|_| self.skips) {
            self.slices.binding.append(small, slice);
            self.split(leaving, Suspects::All);
        }
        visible
            .chunk_by(|a, b| a.label == b.label)
            .for_each(|alike| self.redirect(alike, old, new));
    }

    /// Moves transitions with one label to the `new` constellation, and splits their blocks by both it and the `old` one.
    fn redirect(&mut self, transitions: &[Edge], old: u32, new: u32) {
        let mut firsts = Vec::new();
        for &Edge { label, target: transition } in transitions {
            let source = self.source[transition as usize];
            let key = Key { block: self.block[source as usize], label, constellation: new };
            if self.place(transition, key) && self.binds(key) {
                firsts.push((source, label));
            }
        }
        for (source, label) in firsts {
            // After the first split, each bottom state beside `source` has a moved transition to pay for the second.
            for constellation in [new, old] {
                let key = Key { block: self.block[source as usize], label, constellation };
                if self.binds(key) {
                    self.split(key, Suspects::All);
                }
            }
        }
    }
}
