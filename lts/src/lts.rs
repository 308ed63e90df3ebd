//! A labelled transition system in compressed rows.

use crate::{Label, Labels, memory};
use std::borrow::Cow;
use std::ops::Range;

/// The number of a state.
pub type State = u32;

/// A transition, seen from its source.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(C)]
pub struct Edge {
    /// What it does.
    pub label: Label,
    /// Where it leads.
    pub target: State,
}

/// States, one of them initial, and labelled transitions. Some states may be unreachable, and a transition may repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lts {
    initial: State,
    labels: Labels,
    offsets: Vec<u32>,
    edges: Vec<Edge>,
}

impl Lts {
    /// The most states, and the most transitions, that an LTS can hold.
    pub const CAPACITY: u64 = u32::MAX as u64 - 1;

    /// An LTS in which state `s` has the transitions `edges[offsets[s]..offsets[s + 1]]`.
    pub fn from_rows(initial: State, labels: Labels, offsets: Vec<u32>, edges: Vec<Edge>) -> Self {
        debug_assert!(
            (initial as usize) + 1 < offsets.len() && offsets.last() == Some(&(edges.len() as u32))
        );
        Lts { initial, labels, offsets, edges }
    }

    /// The initial state.
    #[inline]
    pub fn initial(&self) -> State {
        self.initial
    }

    /// The names of the labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// How many states there are.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Every state.
    #[inline]
    pub fn states(&self) -> Range<State> {
        0..self.state_count() as State
    }

    /// Every transition, grouped by source.
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Where each state's transitions start in [`Lts::edges`], and where the last one's end.
    #[inline]
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The positions in [`Lts::edges`] of the transitions out of `state`.
    #[inline]
    pub fn row(&self, state: State) -> Range<usize> {
        self.offsets[state as usize] as usize..self.offsets[state as usize + 1] as usize
    }

    /// The transitions out of `state`.
    #[inline]
    pub fn outgoing(&self, state: State) -> &[Edge] {
        &self.edges[self.row(state)]
    }

    /// Every transition with its source, in the order of [`Lts::edges`].
    pub fn transitions(&self) -> impl Iterator<Item = (State, Edge)> + Clone {
        self.states()
            .flat_map(|source| self.outgoing(source).iter().map(move |&edge| (source, edge)))
    }

    /// For each label, whether some transition has it.
    pub fn used_labels(&self) -> Vec<bool> {
        let mut used = vec![false; self.labels.count()];
        self.edges.iter().for_each(|edge| used[edge.label.index()] = true);
        used
    }

    /// The arguments of [`Lts::from_rows`].
    pub fn into_rows(self) -> (State, Labels, Vec<u32>, Vec<Edge>) {
        (self.initial, self.labels, self.offsets, self.edges)
    }

    /// The same system under other label names. Labels with one new name merge, and `tau` stays silent.
    pub fn relabel<Name: AsRef<str>>(mut self, mut rename: impl FnMut(&str) -> Name) -> Self {
        let mut labels = Labels::default();
        let renamed: Vec<Label> = (self.labels.iter())
            .map(
                |(label, name)| {
                    if label == Label::TAU { label } else { labels.intern(rename(name).as_ref()) }
                },
            )
            .collect();
        for edge in &mut self.edges {
            edge.label = renamed[edge.label.index()];
        }
        Lts { labels, ..self }
    }

    /// The system with every transition turned round.
    pub fn reversed(&self) -> Self {
        let turned =
            self.transitions().map(|(source, edge)| (edge.target, Edge { target: source, ..edge }));
        Self::from_transitions(self.initial, self.state_count(), self.labels.clone(), turned)
    }

    /// An LTS from transitions in any order; those of one source keep theirs. Iterates twice.
    pub fn from_transitions(
        initial: State,
        state_count: usize,
        labels: Labels,
        transitions: impl Iterator<Item = (State, Edge)> + Clone,
    ) -> Self {
        // Shifted by one, each row's fill position ends up as the next row's start.
        let mut offsets = memory::zeroed::<u32>(state_count + 2);
        transitions.clone().for_each(|(source, _)| offsets[source as usize + 2] += 1);
        for state in 2..offsets.len() {
            offsets[state] += offsets[state - 1];
        }
        let mut edges = memory::zeroed(offsets[state_count + 1] as usize);
        transitions.for_each(|(source, edge)| {
            let next = &mut offsets[source as usize + 1];
            edges[*next as usize] = edge;
            *next += 1;
        });
        offsets.pop();
        Self::from_rows(initial, labels, offsets, edges)
    }
}

impl From<Lts> for Cow<'_, Lts> {
    fn from(lts: Lts) -> Self {
        Cow::Owned(lts)
    }
}

impl<'a> From<&'a Lts> for Cow<'a, Lts> {
    fn from(lts: &'a Lts) -> Self {
        Cow::Borrowed(lts)
    }
}

/// Collects transitions by label name. The states are 0 up to the highest one mentioned.
#[derive(Clone, Debug, Default)]
pub struct LtsBuilder {
    labels: Labels,
    transitions: Vec<(State, Edge)>,
    highest: State,
}

impl LtsBuilder {
    /// Adds a transition.
    pub fn add(&mut self, source: State, label: &str, target: State) -> &mut Self {
        self.highest = self.highest.max(source).max(target);
        self.transitions.push((source, Edge { label: self.labels.intern(label), target }));
        self
    }

    /// The system, starting in `initial`.
    pub fn build(self, initial: State) -> Lts {
        let state_count = self.highest.max(initial) as usize + 1;
        Lts::from_transitions(initial, state_count, self.labels, self.transitions.iter().copied())
    }
}

impl<Name: AsRef<str>> FromIterator<(State, Name, State)> for Lts {
    /// The system with these transitions, starting in state 0.
    fn from_iter<I: IntoIterator<Item = (State, Name, State)>>(transitions: I) -> Self {
        let mut builder = LtsBuilder::default();
        for (source, label, target) in transitions {
            builder.add(source, label.as_ref(), target);
        }
        builder.build(0)
    }
}
