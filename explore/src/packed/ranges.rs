//! Guesses which values each variable takes, and from that how many bits it gets.

use super::flow::Flow;
use super::layout::{Layout, Run, words_for};
use super::order;
use super::span::bits_between;
use crate::interpreter::Interpreter;
use crate::program::{Access, Expr, Program};
use fastrand::Rng;
use std::cmp::Reverse;

/// After this many wrong guesses, every variable gets its declared range.
const MOST_GUESSES: u32 = 10;
/// More states say no more about which bits are loose.
const SAMPLE: usize = 1024;

/// The values that each variable is expected to take. The same calls give the same layouts.
#[derive(Clone)]
pub(crate) struct Ranges<'a> {
    program: &'a Program,
    flow: Flow,
    /// For each node of `flow`, how often it has outgrown its field.
    outgrown: Vec<u32>,
    wrong_guesses: u32,
    /// The first states of a breadth-first search.
    sample: Vec<Vec<i32>>,
}

impl<'a> Ranges<'a> {
    /// What the text says. `conditions` are what the search evaluates besides the steps.
    pub(crate) fn new(
        program: &'a Program,
        conditions: impl IntoIterator<Item = &'a Expr>,
    ) -> Self {
        let flow = Flow::new(program, conditions);
        Ranges {
            program,
            flow,
            outgrown: vec![0; program.variables.len()],
            wrong_guesses: 0,
            sample: Vec::new(),
        }
    }

    /// Expects the values in `state`, the next of a breadth-first search.
    pub(crate) fn observe(&mut self, state: &[i32]) {
        self.flow.observe(state);
        if self.sample.len() < SAMPLE {
            self.sample.push(state.to_vec());
        }
    }

    /// Expects the values met on random runs from `start`, which go deeper than a short search.
    pub(crate) fn wander(&mut self, start: &[i32]) {
        let (mut interpreter, mut rng) = (Interpreter::new(self.program), Rng::with_seed(0));
        let (mut state, mut chosen) = (start.to_vec(), start.to_vec());
        let mut effort = (2000 + 50 * self.program.steps.len()) / (1 + start.len() / 256);
        while effort > 0 {
            chosen.copy_from_slice(start);
            // The search itself reports a runtime error.
            let _ = interpreter.for_each_successor(&state, |next| {
                effort = effort.saturating_sub(1);
                if rng.usize(..=next.choice) == 0 {
                    chosen.copy_from_slice(next.state);
                }
            });
            effort = effort.saturating_sub(1);
            std::mem::swap(&mut state, &mut chosen);
            self.flow.observe(&state);
        }
        self.flow.propagate();
    }

    /// Learns from a `state` at which an engine stopped because a value did not fit `layout`.
    pub(crate) fn widen(&mut self, layout: &Layout, state: &[i32]) {
        assert!(self.wrong_guesses < MOST_GUESSES, "declared ranges hold every value");
        let mut culprits = Vec::new();
        let _ = Interpreter::new(self.program).for_each_successor(state, |next| {
            self.flow.observe(next.state);
            let values = layout.fields().iter().zip(next.state).zip(&self.flow.node);
            let misfits = values.filter(|((field, value), _)| field.encode(**value).is_none());
            culprits.extend(misfits.map(|(_, &node)| node));
        });
        culprits.sort_unstable();
        culprits.dedup();
        for &node in &culprits {
            self.outgrown[node] += 1;
            self.flow.open[node] = true;
        }
        // Without a culprit, the value was overwritten within its step.
        self.wrong_guesses =
            if culprits.is_empty() { MOST_GUESSES } else { self.wrong_guesses + 1 };
        self.wander(state);
    }

    /// A layout for the expected values, with the bits to spare given to variables that may grow.
    pub(crate) fn layout(&self) -> Layout {
        let mut runs = self.tightest_runs();
        // Each wrong guess costs a restart, so guess more generously as they add up.
        let wide = words_for(&runs) > 1;
        for run in runs.iter_mut().filter(|run| self.flow.open[run.first]) {
            let margin = if wide { 1 << self.outgrown[run.first] } else { 0 };
            let bits = run.bits + margin + (1 << self.wrong_guesses >> 4);
            run.bits = bits.min(self.declared_bits(run.first));
        }
        if words_for(&runs) > 1 {
            runs = self.in_order_of_affinity(&runs);
            spread_dominant(&mut runs);
        }
        self.fill_words(&mut runs);
        let fields = runs.iter().map(|run| {
            self.flow.spans[run.first].field(&self.program.variables[run.first].range, run.bits)
        });
        Layout::new(&runs, fields, &self.sample)
    }

    /// A run for each scalar, and for each array that is indexed by computed values.
    fn tightest_runs(&self) -> Vec<Run> {
        (self.flow.node.chunk_by(|left, right| left == right))
            .map(|members| {
                let first = members[0];
                let needed = self.flow.spans[first].bits(&self.program.variables[first].range);
                let bits = match self.wrong_guesses {
                    MOST_GUESSES => u32::MAX,
                    _ => needed.max(self.flow.open[first].into()),
                };
                Run {
                    first,
                    bits: bits.min(self.declared_bits(first)),
                    length: members.len() as u32,
                    spread: false,
                }
            })
            .collect()
    }

    fn in_order_of_affinity(&self, runs: &[Run]) -> Vec<Run> {
        let cliques: Vec<Vec<usize>> = (self.program.steps.iter())
            .map(|step| {
                let access = Access::of_step(self.program, step);
                let touched = access.reads.iter().chain(&access.writes);
                let mut clique: Vec<usize> = touched
                    .map(|variable| runs.partition_point(|run| run.first <= variable.index()) - 1)
                    .filter(|&run| runs[run].bits > 0)
                    .collect();
                clique.sort_unstable();
                clique.dedup();
                clique
            })
            .collect();
        order::by_affinity(runs.len(), &cliques).into_iter().map(|at| runs[at]).collect()
    }

    /// Widens the runs that may grow, in turns, as long as that takes no further word.
    fn fill_words(&self, runs: &mut [Run]) {
        let words = words_for(runs);
        let mut growing: Vec<usize> =
            (0..runs.len()).filter(|&at| self.flow.open[runs[at].first]).collect();
        growing.sort_by_key(|&at| (Reverse(self.outgrown[runs[at].first]), runs[at].length));
        let mut grown = true;
        while std::mem::take(&mut grown) {
            growing.retain(|&at| runs[at].bits < self.declared_bits(runs[at].first));
            // Trying each on its own takes quadratic time, which only few runs can afford.
            for together in growing.chunks(growing.len().div_ceil(64).max(1)) {
                together.iter().for_each(|&at| runs[at].bits += 1);
                if words_for(runs) > words {
                    together.iter().for_each(|&at| runs[at].bits -= 1);
                } else {
                    grown = true;
                }
            }
        }
    }

    fn declared_bits(&self, variable: usize) -> u32 {
        let declared = &self.program.variables[variable].range;
        bits_between(*declared.start(), *declared.end())
    }
}

/// An array that is most of a wide state, such as a puzzle's board, goes in both halves: a half that held it all would hardly repeat.
fn spread_dominant(runs: &mut [Run]) {
    let bits: u64 = runs.iter().map(Run::size).sum();
    // One of more than two words lies in both as it is.
    let dominates = |run: &Run| run.length > 1 && run.size() <= 128 && 3 * run.size() > 2 * bits;
    if let Some(at) = runs.iter().position(dominates) {
        runs[at].spread = true;
        runs[..=at].rotate_right(1);
    }
}
