//! Guesses which values each variable takes, and from that how many bits it gets.

use super::flow::Flow;
use super::layout::{Layout, Run, words_for};
use super::span::bits_between;
use crate::interpreter::Interpreter;
use crate::program::{Expr, Program};
use fastrand::Rng;

/// After this many wrong guesses, every variable gets its declared range.
const MOST_GUESSES: u32 = 10;

/// The values that each variable is expected to take. The same calls give the same layouts.
#[derive(Clone)]
pub(crate) struct Ranges<'a> {
    program: &'a Program,
    flow: Flow,
    /// For each node of `flow`, how often it has outgrown its field.
    outgrown: Vec<u32>,
    wrong_guesses: u32,
}

/// Variables whose fields are alike: a scalar, or an array that is indexed by computed values.
struct Group {
    first: usize,
    declared_bits: u32,
    open: bool,
}

impl<'a> Ranges<'a> {
    /// What the text says. `conditions` are what the search evaluates besides the steps.
    pub(crate) fn new(
        program: &'a Program,
        conditions: impl IntoIterator<Item = &'a Expr>,
    ) -> Self {
        let flow = Flow::new(program, conditions);
        Ranges { program, flow, outgrown: vec![0; program.variables.len()], wrong_guesses: 0 }
    }

    /// Expects the values in `state`.
    pub(crate) fn observe(&mut self, state: &[i32]) {
        self.flow.observe(state);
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
            self.observe(&state);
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
        let (groups, mut runs) = self.groups();
        let grow = |run: &mut Run, group: &Group, more: u32| {
            run.bits = (run.bits + if group.open { more } else { 0 }).min(group.declared_bits);
        };
        // Each wrong guess costs a restart, so guess more generously as they add up.
        let narrow = words_for(&runs) == 1;
        let margin = (1 << self.wrong_guesses >> 4) + u32::from(!narrow);
        for (run, group) in runs.iter_mut().zip(&groups) {
            let earned = if narrow { 0 } else { (1 << self.outgrown[group.first]) - 1 };
            grow(run, group, margin + earned);
        }
        let words = words_for(&runs);
        let mut growing: Vec<usize> = (0..runs.len()).collect();
        growing.sort_by_key(|&at| (!self.outgrown[groups[at].first], runs[at].length));
        loop {
            growing.retain(|&at| groups[at].open && runs[at].bits < groups[at].declared_bits);
            let before = runs.clone();
            // Trying each group on its own takes quadratic time, which only few groups can afford.
            for together in growing.chunks(growing.len().div_ceil(64).max(1)) {
                together.iter().for_each(|&at| runs[at].bits += 1);
                if words_for(&runs) > words {
                    together.iter().for_each(|&at| runs[at].bits -= 1);
                }
            }
            if runs == before {
                break;
            }
        }
        let fields = groups.iter().zip(&runs).map(|(group, run)| {
            let declared = &self.program.variables[group.first].range;
            self.flow.spans[group.first].field(declared, run.bits)
        });
        Layout::new(&runs, fields)
    }

    fn groups(&self) -> (Vec<Group>, Vec<Run>) {
        (self.flow.node.chunk_by(|left, right| left == right))
            .map(|members| {
                let first = members[0];
                let declared = &self.program.variables[first].range;
                let declared_bits = bits_between(*declared.start(), *declared.end());
                let open = self.flow.open[first];
                let bits = match self.wrong_guesses {
                    MOST_GUESSES => declared_bits,
                    _ => self.flow.spans[first].bits(declared).max(open.into()).min(declared_bits),
                };
                (Group { first, declared_bits, open }, Run { bits, length: members.len() as u32 })
            })
            .unzip()
    }
}
