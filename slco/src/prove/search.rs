//! Decides that a claim always holds: assumes that it does not, and splits cases until each is contradictory.

use super::bounds::{Graph, Range, assume, propagate};
use super::rewrites::{MOST_TERMS, saturate};
use super::term::{Term, Terms};
use egg::{Id, Language};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

const MOST_CASES: usize = 256;
const GROWTH_IN_EACH_CASE: usize = 400;

/// Whether the truth value `claim` was proved to be 1, whatever the unknown functions are.
pub(super) fn always(terms: &Terms, claim: Id) -> bool {
    const SAMPLES: u64 = 32;
    if let Some(value) = terms.constant(claim) {
        return value == 1;
    }
    // Most false claims are found out far sooner by trying than by failing to prove them.
    let parts = terms.below(claim);
    parts.len() < MOST_TERMS / 2
        && (0..SAMPLES).all(|seed| sample(terms, &parts, seed) == 1)
        && prove(terms, claim)
}

/// The value of the last of `parts` under one choice of the unknown functions.
fn sample(terms: &Terms, parts: &[Id], seed: u64) -> i32 {
    const LIKELY: [i32; 11] = [0, 0, 0, 1, 1, 2, 3, -1, 255, i32::MAX, i32::MIN];
    let mut values = FxHashMap::default();
    parts.iter().fold(0, |_, &part| {
        let term = &terms[part];
        let value = term.evaluate(|id| values.get(&id).copied()).unwrap_or_else(|| {
            let arguments: Vec<i32> = term.children().iter().map(|id| values[id]).collect();
            let hash = FxBuildHasher.hash_one((seed, term.to_string(), arguments));
            LIKELY[(hash >> 8) as usize % LIKELY.len()]
        });
        values.insert(part, value);
        value
    })
}

/// A graph of `root`, and the class of each of its parts.
pub(super) fn graph_of(terms: &Terms, root: Id) -> (Graph, FxHashMap<Id, Id>) {
    let (mut graph, mut classes) = (Graph::default(), FxHashMap::default());
    for part in terms.below(root) {
        let class = graph.add(terms[part].clone().map_children(|operand| classes[&operand]));
        classes.insert(part, class);
    }
    (graph, classes)
}

fn prove(terms: &Terms, claim: Id) -> bool {
    let (mut graph, classes) = graph_of(terms, claim);
    assume(&mut graph, classes[&claim], Range::only(0));
    let mut cases = vec![graph];
    for _ in 0..MOST_CASES {
        let Some(mut graph) = cases.pop() else { return true };
        propagate(&mut graph);
        if graph.analysis.contradictory {
            continue;
        }
        match open_question(terms, claim, |part| graph[classes[&part]].data.value()) {
            Some(question) => {
                cases.extend([(graph.clone(), 0), (graph, 1)].map(|(mut case, answer)| {
                    assume(&mut case, classes[&question], Range::only(answer));
                    case
                }))
            }
            None if saturate(graph, GROWTH_IN_EACH_CASE).analysis.contradictory => {}
            None => return false,
        }
    }
    false
}

/// An outermost truth value that is not known, and on which the value of `claim` depends.
fn open_question(terms: &Terms, claim: Id, known: impl Fn(Id) -> Option<i32>) -> Option<Id> {
    let (mut waiting, mut seen) = (vec![claim], FxHashSet::default());
    while let Some(part) = waiting.pop() {
        let term = &terms[part];
        if term.is_truth_value() && known(part).is_none() {
            return Some(part);
        }
        let one_that_is =
            |value| term.children().iter().copied().find(|&id| known(id) == Some(value));
        let deciding = match *term {
            Term::And(_) => one_that_is(0).map(|only| vec![only]),
            Term::Or(_) => one_that_is(1).map(|only| vec![only]),
            Term::If([test, then, otherwise]) => {
                known(test).map(|value| vec![test, if value != 0 { then } else { otherwise }])
            }
            _ => None,
        };
        let relevant = deciding.as_deref().unwrap_or(term.children());
        waiting.extend(relevant.iter().rev().filter(|&&id| seen.insert(id)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::rewrites::tests::awkward;
    use super::*;
    use fastrand::Rng;
    use reglue_lts::random::for_each_seed;

    fn number(rng: &mut Rng, terms: &mut Terms, depth: u32) -> Id {
        let kind = rng.u32(..if depth == 0 { 4 } else { 14 });
        let mut part = || number(rng, terms, depth - 1);
        let term = match kind {
            0 => Term::Number(awkward(rng)),
            1..4 => Term::Apply(["x", "y"][rng.usize(..2)].into(), Vec::new()),
            4..7 => Term::Add([part(), part()]),
            7 => Term::Mul([part(), part()]),
            8 => Term::Div([part(), part()]),
            9 => Term::Rem([part(), part()]),
            10 | 11 => Term::Byte(part()),
            12 => {
                let (then, otherwise) = (part(), part());
                Term::If([condition(rng, terms, 0), then, otherwise])
            }
            _ => return condition(rng, terms, 0),
        };
        terms.add(term)
    }

    fn condition(rng: &mut Rng, terms: &mut Terms, depth: u32) -> Id {
        let kind = if depth == 0 { rng.u32(..2) } else { rng.u32(2..6) };
        let mut part = || match rng.u32(..3) {
            size if depth == 0 => number(rng, terms, size),
            _ => condition(rng, terms, depth - 1),
        };
        let term = match kind {
            0 => Term::Eq([part(), part()]),
            1 => Term::Lt([part(), part()]),
            2 => Term::Not(part()),
            3 => Term::And([part(), part()]),
            _ => Term::Or([part(), part()]),
        };
        terms.add(term)
    }

    /// Calls the prover itself, since sampling first would hide its mistakes.
    #[test]
    fn no_proved_claim_has_a_counterexample() {
        let mut proved = 0;
        for_each_seed(1500, |rng| {
            let (mut terms, depth) = (Terms::default(), rng.u32(..3));
            let claim = condition(rng, &mut terms, depth);
            if terms.constant(claim).is_some() || !prove(&terms, claim) {
                return;
            }
            proved += 1;
            let parts = terms.below(claim);
            for _ in 0..200 {
                let mut values = FxHashMap::default();
                for &part in &parts {
                    let value = terms[part].evaluate(|id| Some(values[&id]));
                    values.insert(part, value.unwrap_or_else(|| awkward(rng)));
                }
                assert_eq!(values[&claim], 1);
            }
        });
        assert!(proved > 50, "only {proved} claims were proved");
    }
}
