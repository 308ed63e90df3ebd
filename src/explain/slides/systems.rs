//! The two systems that a rule check compares, as graphs: whole if they are small, and otherwise in part.

use crate::evidence::Path;
use reglue_base::{Budget, Result};
use reglue_export::draw::{Edge, Graph, Node, Tone};
use reglue_lts::{Label, Lts, LtsBuilder, Relation, State};
use reglue_rules::Side;
use rustc_hash::{FxHashMap, FxHashSet};

/// A system with at most these states and transitions is shown whole.
const WHOLE: (usize, usize) = (10, 16);
/// A part of a larger one has at most these.
const PART: (usize, usize) = (24, 36);

pub(super) fn is_small(lts: &Lts) -> bool {
    lts.state_count() <= WHOLE.0 && lts.edges().len() <= WHOLE.1
}

/// The states and transitions of a system that are shown.
pub(super) struct Excerpt<'a> {
    lts: &'a Lts,
    pub(super) states: Vec<State>,
    /// Each with its source.
    edges: Vec<(usize, State)>,
}

impl<'a> Excerpt<'a> {
    /// The `wanted` transitions that are nearest to the initial state, or with none the whole.
    pub(super) fn new(lts: &'a Lts, wanted: Option<&[usize]>) -> Self {
        let (mut excerpt, mut next) =
            (Excerpt { lts, states: vec![lts.initial()], edges: Vec::new() }, 0);
        let wanted: Option<FxHashSet<&usize>> = wanted.map(|edges| edges.iter().collect());
        while let Some(&state) = excerpt.states.get(next) {
            let row =
                lts.row(state).filter(|edge| wanted.as_ref().is_none_or(|it| it.contains(edge)));
            row.for_each(|edge| excerpt.add(edge, state));
            next += 1;
        }
        excerpt
    }

    fn add(&mut self, edge: usize, source: State) {
        let target = self.lts.edges()[edge].target;
        let is_new = !self.states.contains(&target);
        if self.edges.len() < PART.1 && (!is_new || self.states.len() < PART.0) {
            self.edges.push((edge, source));
            self.states.extend(is_new.then_some(target));
        }
    }

    /// `node` and `edge` say how a state, and the transition at a position, look.
    pub(super) fn graph(
        &self,
        node: impl Fn(State) -> Node,
        edge: impl Fn(usize) -> (String, Tone),
    ) -> Graph {
        let number: FxHashMap<State, usize> = self.states.iter().copied().zip(0..).collect();
        let nodes = self
            .states
            .iter()
            .map(|&state| Node { initial: state == self.lts.initial(), ..node(state) });
        let edges = self.edges.iter().map(|&(at, source)| {
            let (label, tone) = edge(at);
            Edge { tone, ..Edge::new(number[&source], label, number[&self.lts.edges()[at].target]) }
        });
        Graph { title: String::new(), nodes: nodes.collect(), edges: edges.collect() }
    }
}

/// The transitions of a shortest run that takes a step inside the patterns, a visible one if it can, and then leaves
/// each pattern that it entered. `depth` is 1 for a label that enters, -1 for one that leaves, and else 0.
pub(super) fn round(lts: &Lts, depth: impl Fn(Label) -> i32) -> Vec<usize> {
    // Each state is visited once for each rank: 0 before any step inside, 1 after a silent one, 2 after a visible one.
    let mut visits = vec![(lts.initial(), 0, 0, None)];
    let (mut seen, mut next) = (FxHashSet::from_iter([(lts.initial(), 0)]), 0);
    while let Some(&(state, rank, inside, _)) = visits.get(next).filter(|it| (it.1, it.2) != (2, 0))
    {
        for (at, edge) in lts.row(state).zip(lts.outgoing(state)) {
            let change = depth(edge.label);
            let rank =
                if change != 0 { rank } else { rank.max(1 + u8::from(edge.label != Label::TAU)) };
            if seen.insert((edge.target, rank)) {
                visits.push((edge.target, rank, inside + change, Some((at, next))));
            }
        }
        next += 1;
    }
    let best = visits.iter().min_by_key(|&&(_, rank, inside, _)| (std::cmp::Reverse(rank), inside));
    let back = std::iter::successors(best.and_then(|it| it.3), |&(_, before)| visits[before].3);
    back.map(|(edge, _)| edge).collect()
}

/// The class of each state of each system, numbered across them all.
pub(super) fn classes(
    systems: [&Lts; 4],
    relation: Relation,
    budget: &Budget,
) -> Result<[Vec<u32>; 4]> {
    let (mut union, mut count) = (LtsBuilder::default(), 0);
    let ranges = systems.map(|lts| {
        for (source, edge) in lts.transitions() {
            union.add(count + source, lts.labels().name(edge.label), count + edge.target);
        }
        count += lts.state_count() as State;
        count as usize - lts.state_count()..count as usize
    });
    // A state beyond them all makes sure that those without transitions are counted.
    let partition = reglue_bisim::partition(union.build(count), relation, budget)?;
    Ok(ranges.map(|range| partition.class[range].to_vec()))
}

/// `A` to `Z`, then `A1` and so on.
pub(super) fn class_name(class: u32) -> String {
    let letter = char::from(b'A' + (class % 26) as u8);
    if class < 26 { letter.into() } else { format!("{letter}{}", class / 26) }
}

/// How far a path has been followed on one side.
pub(super) struct Trail {
    pub(super) edges: Vec<usize>,
    here: Vec<State>,
    /// Whether it has come to where the other side has nothing alike.
    is_astray: bool,
    /// At the very end: the transitions that the other side cannot match.
    excess: Vec<usize>,
}

impl Trail {
    /// After so many legs, or with one more than there are at the end.
    pub(super) fn new(path: &Path, side: Side, lts: &Lts, legs: usize) -> Self {
        let (is_over, legs) = (legs > path.legs.len(), legs.min(path.legs.len()));
        if side != path.side {
            let here = path.rivals[legs].iter().copied().collect();
            let retorts = if is_over { path.retorts.clone() } else { Vec::new() };
            let edges = [path.answers[..=legs].concat(), retorts.clone()].concat();
            return Trail { edges, here, is_astray: false, excess: retorts };
        }
        let mut edges = path.legs[..legs].concat();
        let here = if is_over {
            path.end
        } else {
            edges.last().map_or(lts.initial(), |&it| lts.edges()[it].target)
        };
        edges.extend(path.drift.iter().chain(&path.excess).filter(|_| is_over));
        Trail {
            edges,
            here: vec![here],
            is_astray: is_over,
            excess: if is_over { path.excess.clone() } else { Vec::new() },
        }
    }

    pub(super) fn state_tone(&self, state: State) -> Tone {
        match self.here.contains(&state) {
            true if self.is_astray => Tone::Offending,
            true => Tone::Matched,
            false => Tone::Faint,
        }
    }

    pub(super) fn edge_tone(&self, edge: usize) -> Tone {
        match self.edges.contains(&edge) {
            true if self.excess.contains(&edge) => Tone::Offending,
            true => Tone::Matched,
            false => Tone::Faint,
        }
    }
}

pub(super) fn silence(lts: &Lts, edge: usize) -> Tone {
    if lts.edges()[edge].label == Label::TAU { Tone::Silent } else { Tone::Plain }
}
