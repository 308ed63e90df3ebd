//! The relations and the formulas' meaning, straight from their definitions.

use crate::Formula;
use reglue_lts::{Label, Lts, Relation, State};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The states that `start` reaches by silent steps through `allowed` states, itself included.
fn silently(
    lts: &Lts,
    start: impl IntoIterator<Item = State>,
    allowed: impl Fn(State) -> bool,
) -> BTreeSet<State> {
    let mut waiting: Vec<State> = start.into_iter().collect();
    let mut found = BTreeSet::new();
    while let Some(state) = waiting.pop() {
        if allowed(state) && found.insert(state) {
            waiting.extend(after(lts, state, "tau"));
        }
    }
    found
}

fn after(lts: &Lts, state: State, action: &str) -> Vec<State> {
    let edges = lts.outgoing(state).iter().filter(|edge| lts.labels().name(edge.label) == action);
    edges.map(|edge| edge.target).collect()
}

fn diverges(lts: &Lts, state: State, allowed: impl Fn(State) -> bool + Copy) -> bool {
    let on_cycle =
        |&state: &State| silently(lts, after(lts, state, "tau"), allowed).contains(&state);
    silently(lts, [state], allowed).iter().any(on_cycle)
}

/// The class of each state, numbered in the order of their first states.
pub(super) fn classes(lts: &Lts, relation: Relation) -> Vec<u32> {
    let mut class = vec![0; lts.state_count()];
    loop {
        let mut numbers = BTreeMap::new();
        let refined = lts.states().map(|state| {
            let inside = |other: State| class[other as usize] == class[state as usize];
            let weak = relation != Relation::Strong;
            let sources = if weak { silently(lts, [state], inside) } else { [state].into() };
            let steps: BTreeSet<_> = (sources.iter().flat_map(|&source| lts.outgoing(source)))
                .filter(|edge| !(weak && edge.label == Label::TAU && inside(edge.target)))
                .map(|edge| (edge.label, class[edge.target as usize]))
                .collect();
            let spins = relation == Relation::DpBranching && diverges(lts, state, inside);
            let next = numbers.len() as u32;
            *numbers.entry((class[state as usize], steps, spins)).or_insert(next)
        });
        let refined: Vec<u32> = refined.collect();
        if refined == class {
            return class;
        }
        class = refined;
    }
}

pub(super) fn bisimilar(a: &Lts, b: &Lts, relation: Relation) -> bool {
    let shift = a.state_count() as State;
    let mut both = reglue_lts::LtsBuilder::default();
    for (lts, shift) in [(a, 0), (b, shift)] {
        for (source, edge) in lts.transitions() {
            both.add(source + shift, lts.labels().name(edge.label), edge.target + shift);
        }
    }
    let class = classes(&both.build(shift + b.initial()), relation);
    class[a.initial() as usize] == class[(shift + b.initial()) as usize]
}

fn weakly_after(lts: &Lts, states: &BTreeSet<State>, action: &str) -> BTreeSet<State> {
    silently(lts, states.iter().flat_map(|&state| after(lts, state, action)), |_| true)
}

pub(super) fn has_trace(lts: &Lts, trace: &[String]) -> bool {
    let start = silently(lts, [lts.initial()], |_| true);
    !trace.iter().fold(start, |states, action| weakly_after(lts, &states, action)).is_empty()
}

/// The length of a shortest weak trace of `b` that `a` lacks.
pub(super) fn shortest_extra_trace(a: &Lts, b: &Lts) -> Option<usize> {
    let start = [a, b].map(|lts| silently(lts, [lts.initial()], |_| true));
    let (mut waiting, mut seen) = (VecDeque::from([(start, 0)]), BTreeSet::new());
    while let Some(([in_a, in_b], length)) = waiting.pop_front() {
        if in_a.is_empty() {
            return Some(length);
        }
        for (_, action) in b.labels().iter().skip(1) {
            let next = [weakly_after(a, &in_a, action), weakly_after(b, &in_b, action)];
            if !next[1].is_empty() && seen.insert(next.clone()) {
                waiting.push_back((next, length + 1));
            }
        }
    }
    None
}

/// The truth of `formula` in each state.
pub(super) fn truth(lts: &Lts, formula: &Formula) -> Vec<bool> {
    let each = |holds: &dyn Fn(State) -> bool| lts.states().map(holds).collect();
    let leads = |state, action: &str, then: &[bool]| {
        after(lts, state, action).iter().any(|&to| then[to as usize])
    };
    match formula {
        Formula::True => each(&|_| true),
        Formula::Not(opposite) => truth(lts, opposite).iter().map(|holds| !holds).collect(),
        Formula::And(parts) => {
            let parts: Vec<_> = parts.iter().map(|part| truth(lts, part)).collect();
            each(&|state| parts.iter().all(|part| part[state as usize]))
        }
        Formula::Step { action, then } => {
            let then = truth(lts, then);
            each(&|state| leads(state, action, &then))
        }
        Formula::Until { during, action, then } => {
            let (during, then) = (truth(lts, during), truth(lts, then));
            each(&|state| {
                let sources = silently(lts, [state], |state| during[state as usize]);
                (action.is_none() && then[state as usize])
                    || sources
                        .iter()
                        .any(|&source| leads(source, action.as_deref().unwrap_or("tau"), &then))
            })
        }
        Formula::Diverges { during } => {
            let during = truth(lts, during);
            each(&|state| diverges(lts, state, |state| during[state as usize]))
        }
    }
}
