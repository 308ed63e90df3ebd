//! Double-pushout rewriting of one labelled graph, whatever its labels mean.

mod guide;
pub(crate) mod independence;
mod scene;
mod search;
mod survey;

pub use guide::{Guide, Pick};
pub(crate) use scene::Legend;
pub use scene::{Attempt, Obstacle, Requirement, Scene, SceneState, SceneTransition};
pub use search::Rejection;

use crate::{Mark, Rule};
use fixedbitset::FixedBitSet;
use independence::Claims;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Labels, Lts, State};
use rustc_hash::FxHashMap;
use search::{Flow, Graph, Image, Search};
use std::cell::RefCell;
use survey::{Picked, Survey};

/// Explaining must not cost much more than matching does.
const MOST_TRIED: usize = 100_000;

/// What the labels of a graph mean to one rule.
pub(crate) trait Alphabet {
    /// What the rule's metavariables come to, for one choice of labels.
    type Instance;

    /// False only if no match takes the left transition `arrow` to one with this label.
    fn may_fit(&mut self, arrow: usize, label: Label) -> bool;

    /// The instance in which the left transitions have these labels.
    fn instance(&mut self, labels: &[Label]) -> Option<Self::Instance>;

    /// The side condition for lack of which these labels make no instance.
    fn unproved(&mut self, _labels: &[Label]) -> Option<usize> {
        None
    }

    /// The label of each right transition, as text.
    fn spell(&self, instance: &Self::Instance) -> Vec<String>;
}

/// An applied match.
#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    /// The image of each state of the rule. New states are numbered after the graph's own.
    pub(crate) states: &'a [State],
    /// The position in [`Lts::edges`] of the image of each left transition.
    pub(crate) edges: &'a [u32],
    /// An index into [`Matches::instances`].
    pub(crate) instance: usize,
}

/// The applied matches of one rule in one graph.
pub(crate) struct Matches<'r, Instance> {
    pub(crate) rule: &'r Rule,
    pub(crate) instances: Vec<Instance>,
    /// The states of a match that was left out for an earlier one.
    pub(crate) conflict: Option<Vec<State>>,
    /// For each match: its instance, its states, its edges.
    records: Vec<u32>,
}

impl<Instance> Matches<'_, Instance> {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Match<'_>> + Clone {
        let states = self.rule.states.len();
        self.records.chunks_exact(1 + states + self.rule.left.len()).map(move |record| Match {
            instance: record[0] as usize,
            states: &record[1..=states],
            edges: &record[1 + states..],
        })
    }
}

/// A place where a rule's left pattern is found, and what keeps it from being a match.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The image of each state of the rule; that of a new state means nothing.
    pub states: Vec<State>,
    /// The position in [`Lts::edges`] of the image of each left transition.
    pub edges: Vec<u32>,
    /// The first condition that fails.
    pub rejection: Option<Rejection>,
}

/// Collects an independent set of matches in one graph, greedily, and then applies them at once.
pub(crate) struct Rewriter<'a> {
    graph: Graph<'a>,
    claims: Claims,
    state_count: usize,
    survey: Option<Survey>,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(lts: &'a Lts) -> Self {
        Rewriter {
            graph: Graph::new(lts),
            claims: Claims::new(lts),
            state_count: lts.state_count(),
            survey: None,
        }
    }

    /// One that does as `guide` says. [`Rewriter::hand_in`] then gives the guide its record.
    pub(crate) fn guided(lts: &'a Lts, guide: &Guide, legend: impl FnOnce() -> Legend) -> Self {
        let mut rewriter = Self::new(lts);
        rewriter.graph.plain = guide.plain;
        rewriter.survey =
            (guide.records || !guide.picks.is_empty()).then(|| Survey::new(guide, legend()));
        rewriter
    }

    /// `new_states` has the names of the added states, unless states go by their numbers.
    pub(crate) fn hand_in(
        &mut self,
        guide: &mut Guide,
        new_states: impl Iterator<Item = Option<String>>,
    ) {
        if let Some(survey) = self.survey.take() {
            survey.hand_in(&self.graph, new_states.collect(), guide);
        }
    }

    /// Takes each match of `rule` that is independent of those taken so far.
    pub(crate) fn take<'r, A: Alphabet>(
        &mut self,
        rule: &'r Rule,
        alphabet: &mut A,
        budget: &Budget,
    ) -> Result<Matches<'r, A::Instance>, Limit> {
        let mut matches =
            Matches { rule, instances: Vec::new(), conflict: None, records: Vec::new() };
        let Rewriter { graph, claims, state_count, survey } = self;
        let picked = survey.as_ref().map_or(Picked::ALL, |survey| survey.picked(rule));
        let (needs, new_states) =
            (Claims::needs(rule), rule.marked(|mark| mark == Mark::New).collect::<Vec<_>>());
        let (mut known, mut labels) = (FxHashMap::<Vec<Label>, Option<u32>>::default(), Vec::new());
        let claims = RefCell::new(claims);
        let expect = |state, edge| claims.borrow().prefetch(state, edge);
        Search::new(graph, rule, alphabet, true).run_expecting(
            budget,
            &expect,
            |image: &Image| {
                if !picked.allows(&image.states) {
                    return Flow::Continue;
                }
                labels.clear();
                labels
                    .extend(image.edges.iter().map(|&edge| graph.lts.edges()[edge as usize].label));
                let instance = known.get(&labels).copied().unwrap_or_else(|| {
                    let found = alphabet.instance(&labels).map(|instance| {
                        matches.instances.push(instance);
                        matches.instances.len() as u32 - 1
                    });
                    known.insert(labels.clone(), found);
                    found
                });
                let Some(instance) = instance else { return Flow::Continue };
                let mut claims = claims.borrow_mut();
                if !claims.try_claim(&needs, image) {
                    matches.conflict.get_or_insert_with(|| image.states.clone());
                    return claims.first_taken(image).map_or(Flow::Continue, Flow::Abandon);
                }
                let start = matches.records.len() + 1;
                matches.records.push(instance);
                matches.records.extend(image.states.iter().chain(&image.edges));
                for &state in &new_states {
                    matches.records[start + state] = *state_count as State;
                    *state_count += 1;
                }
                if *state_count as u64 > Lts::CAPACITY { Flow::Stop } else { Flow::Continue }
            },
        )?;
        if self.state_count as u64 > Lts::CAPACITY {
            return Err(too_large());
        }
        if let Some(survey) = &mut self.survey {
            survey.add((&self.graph, &self.claims), alphabet, &matches, budget)?;
        }
        Ok(matches)
    }

    /// Up to `most` places where the left pattern is found, whether or not they meet the match conditions.
    pub(crate) fn candidates(
        &self,
        rule: &Rule,
        alphabet: &mut impl Alphabet,
        most: usize,
        budget: &Budget,
    ) -> Result<Vec<Candidate>, Limit> {
        let (mut found, mut tried) = (Vec::new(), 0);
        Search::new(&self.graph, rule, alphabet, false).run(budget, |image| {
            if alphabet.instance(&self.graph.labels_of(image)).is_some() {
                let rejection = self.graph.rejection(rule, image);
                found.push(Candidate {
                    states: image.states.clone(),
                    edges: image.edges.clone(),
                    rejection,
                });
            }
            tried += 1;
            if found.len() >= most || tried >= MOST_TRIED { Flow::Stop } else { Flow::Continue }
        })?;
        Ok(found)
    }

    /// The positions of the transitions that the matches replace.
    pub(crate) fn removed(&self) -> &FixedBitSet {
        self.claims.edges()
    }

    /// Whether a match deletes this state of the original graph.
    pub(crate) fn deletes(&self, state: State) -> bool {
        self.claims.is_deleted(state)
    }

    /// How many states there are, the deleted and the new ones included.
    pub(crate) fn state_count(&self) -> usize {
        self.state_count
    }

    /// The rewritten graph: the context, with the right patterns' transitions `added` along the glue.
    pub(crate) fn pushout(
        &self,
        labels: Labels,
        added: impl Iterator<Item = (State, Edge)> + Clone,
        count: usize,
        budget: &Budget,
    ) -> Result<Lts, Limit> {
        let lts = self.graph.lts;
        let transitions = lts.edges().len() - self.removed().count_ones(..) + count;
        if transitions as u64 > Lts::CAPACITY {
            return Err(too_large());
        }
        budget.reserve(8 * (transitions + self.state_count) as u64)?;
        let number = self.renumbering();
        let context = lts
            .transitions()
            .enumerate()
            .filter(|(position, _)| !self.removed().contains(*position));
        let renumbered = (context.map(|(_, transition)| transition).chain(added))
            .map(|(source, edge)| (number(source), Edge { target: number(edge.target), ..edge }));
        // Only plain rewriting can delete the initial state, or every state.
        let initial = if self.deletes(lts.initial()) { 0 } else { number(lts.initial()) };
        let kept = number(self.state_count as State).max(1);
        Ok(Lts::from_transitions(initial, kept as usize, labels, renumbered))
    }

    /// How many states before a given one are kept. Its table is small enough to stay in the cache.
    fn renumbering(&self) -> impl Fn(State) -> State {
        const WIDTH: u32 = u32::BITS;
        // For so many states in a row: how many are deleted before them, and which of them are.
        let mut table = vec![(0, 0u32); self.state_count / WIDTH as usize + 1];
        for state in self.graph.lts.states() {
            table[(state / WIDTH) as usize].1 |= u32::from(self.deletes(state)) << (state % WIDTH);
        }
        let mut total = 0;
        for (before, deleted) in &mut table {
            *before = total;
            total += deleted.count_ones();
        }
        move |state| {
            if total == 0 {
                return state;
            }
            let (before, deleted) = table[(state / WIDTH) as usize];
            state - before - (deleted & !(u32::MAX << (state % WIDTH))).count_ones()
        }
    }
}

fn too_large() -> Limit {
    Limit::Size(format!(
        "the transformed system has more than {} states or transitions",
        Lts::CAPACITY
    ))
}
