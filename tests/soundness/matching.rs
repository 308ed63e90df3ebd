//! Matching and application against a naive twin, which tries all maps and spells each condition out.

use crate::plant::{Graph, fill};
use crate::{mutate, oracle, pick, print, random_rules};
use reglue::model::Model;
use reglue::transform::{self, Bindings, Stage};
use reglue::{Budget, Lts, Relation};
use reglue_lts::LtsBuilder;
use reglue_lts::random::for_each_seed;
use reglue_rules::{Arrow, Mark, Rule};
use std::collections::BTreeMap;

type Transition = (u32, String, u32);

#[derive(Clone)]
struct Match<'a> {
    rule: &'a Rule,
    /// The image of each left state.
    states: BTreeMap<usize, u32>,
    /// The position of the image of each left transition.
    edges: Vec<usize>,
    values: BTreeMap<String, String>,
}

fn label(arrow: &Arrow) -> String {
    arrow.action.to_string()
}

impl<'a> Match<'a> {
    /// With this image for the next left transition. A pattern has at most one metavariable in a label.
    fn extended(&self, position: usize, (source, found, target): &Transition) -> Option<Self> {
        let arrow = &self.rule.left[self.edges.len()];
        if (self.states[&arrow.source], self.states[&arrow.target]) != (*source, *target) {
            return None;
        }
        let (mut next, pattern) = (self.clone(), label(arrow));
        for name in arrow.action.metavariables() {
            let (before, after) = pattern.split_once(&format!("${name}"))?;
            let value = found.strip_prefix(before)?.strip_suffix(after)?;
            next.values.entry(name.into()).or_insert(value.into());
        }
        next.edges.push(position);
        (fill(&pattern, |name| next.values[name].clone()) == *found
            && !self.edges.contains(&position))
        .then_some(next)
    }

    fn mark(&self, state: usize) -> Mark {
        self.rule.states[state].mark
    }

    fn meets_the_conditions(&self, graph: &[Transition]) -> bool {
        let context =
            || (0..graph.len()).filter(|edge| !self.edges.contains(edge)).map(|edge| &graph[edge]);
        self.states.iter().all(|(&state, &image)| {
            let may_share =
                |other| self.mark(state) == Mark::Glue && self.mark(other) == Mark::Glue;
            self.states
                .iter()
                .all(|(&other, &at)| other == state || at != image || may_share(other))
                && (self.mark(state).is_in()
                    || (image != 0 && context().all(|edge| edge.2 != image)))
                && (self.mark(state).is_exit() || context().all(|edge| edge.0 != image))
        })
    }

    /// Half of independence: `other` leaves alone what this match relies on.
    fn tolerates(&self, other: &Match) -> bool {
        let pairs =
            self.states.iter().flat_map(|own| other.states.iter().map(move |theirs| (own, theirs)));
        self.edges.iter().all(|edge| !other.edges.contains(edge))
            && pairs.filter(|(own, theirs)| own.1 == theirs.1).all(|((&own, _), (&theirs, _))| {
                other.mark(theirs) != Mark::Deleted
                    && (self.mark(own).is_in() || other.rule.arrows().all(|a| a.target != theirs))
                    && (self.mark(own).is_exit() || other.rule.arrows().all(|a| a.source != theirs))
            })
    }

    fn is_independent_of(&self, others: &[&Match]) -> bool {
        others.iter().all(|other| self.tolerates(other) && other.tolerates(self))
    }
}

fn all_matches<'a>(rule: &'a Rule, states: u32, graph: &[Transition]) -> Vec<Match<'a>> {
    let empty = Match { rule, states: BTreeMap::new(), edges: Vec::new(), values: BTreeMap::new() };
    let mut found = vec![empty];
    for state in rule.marked(|mark| mark != Mark::New) {
        let placed = |(mut partial, image): (Match<'a>, u32)| {
            partial.states.insert(state, image);
            partial
        };
        let choices =
            found.iter().flat_map(|partial| (0..states).map(|image| (partial.clone(), image)));
        found = choices.map(placed).collect();
    }
    for _ in &rule.left {
        let longer = found.iter().flat_map(|partial| {
            graph.iter().enumerate().filter_map(|(position, edge)| partial.extended(position, edge))
        });
        found = longer.collect();
    }
    found.retain(|found| found.meets_the_conditions(graph));
    found
}

/// Each set that some greedy order gives, in which the matches of an earlier rule come first.
fn greedy_sets<'m, 'a>(rules: &'m [Vec<Match<'a>>]) -> Vec<Vec<&'m Match<'a>>> {
    let mut sets = vec![Vec::new()];
    for matches in rules {
        for candidate in matches {
            let open = sets.iter().filter(|set| candidate.is_independent_of(set));
            let larger: Vec<_> = open.map(|set| [&set[..], &[candidate]].concat()).collect();
            sets.extend(larger);
        }
        sets.retain(|set| {
            let is_in = |candidate| set.iter().any(|&taken| std::ptr::eq(taken, candidate));
            matches.iter().all(|candidate| is_in(candidate) || !candidate.is_independent_of(set))
        });
    }
    sets
}

/// The transitions, and how many of the old states are kept. Those come first, in their order.
fn pushout(states: u32, graph: &[Transition], set: &[&Match]) -> (Vec<Transition>, u32) {
    let deletes = |found: &&Match, at| {
        found
            .states
            .iter()
            .any(|(&state, &image)| image == at && found.mark(state) == Mark::Deleted)
    };
    let kept: Vec<u32> =
        (0..states).filter(|&at| !set.iter().any(|found| deletes(found, at))).collect();
    let number = |state: u32| kept.binary_search(&state).unwrap() as u32;
    let context = graph
        .iter()
        .enumerate()
        .filter(|(edge, _)| set.iter().all(|found| !found.edges.contains(edge)));
    let mut result: Vec<_> =
        context.map(|(_, (a, label, b))| (number(*a), label.clone(), number(*b))).collect();
    let mut first_new = kept.len() as u32;
    for found in set {
        let place = |state: usize| {
            found.states.get(&state).map_or(first_new + state as u32, |&at| number(at))
        };
        result.extend(found.rule.right.iter().map(|arrow| {
            (
                place(arrow.source),
                fill(&label(arrow), |name| found.values[name].clone()),
                place(arrow.target),
            )
        }));
        first_new += found.rule.states.len() as u32;
    }
    (result, kept.len() as u32)
}

fn lts(graph: &[Transition]) -> Lts {
    let mut builder = LtsBuilder::default();
    for (source, label, target) in graph {
        builder.add(*source, label, *target);
    }
    builder.build(0)
}

fn transitions(lts: &Lts) -> Vec<Transition> {
    lts.transitions()
        .map(|(source, edge)| (source, lts.labels().name(edge.label).into(), edge.target))
        .collect()
}

/// The same transitions up to the numbers of the new states, and the same behaviour.
fn is_the_same(actual: &Lts, (expected, kept): &(Vec<Transition>, u32)) -> bool {
    let outline = |graph: &[Transition]| {
        let mut outline: Vec<_> =
            graph.iter().map(|(a, label, b)| (*a.min(kept), label.clone(), *b.min(kept))).collect();
        outline.sort();
        outline
    };
    outline(&transitions(actual)) == outline(expected)
        && reglue_bisim::related(actual, lts(expected), Relation::Strong, &Budget::default())
            .unwrap()
}

#[test]
fn application_is_the_pushout_at_a_greedy_set_of_matches() {
    let (mut matched, mut contested) = (0, 0);
    let cases = for_each_seed(1200, |rng| {
        let text = format!("transformation t {{ {} }}", random_rules::on_few_labels(rng));
        let Stage::Rules(mut system) = oracle::transformation(&text).unwrap().stages.remove(0)
        else {
            unreachable!("it is no sequence")
        };
        (0..rng.u8(..4)).for_each(|_| mutate::system(rng, &mut system));
        let text = print::system("t", &system);
        let Ok(rules) = oracle::transformation(&text) else { return };
        let Stage::Rules(system) = &rules.stages[0] else { unreachable!("it is no sequence") };
        let context = |rng: &mut fastrand::Rng| pick(rng, &["a", "a", "tau", "d(1)"]).to_owned();
        let mut graph = Graph::new(rng, context);
        for _ in 0..rng.u8(..=2) {
            let (rule, value) = (rng.choice(&system.rules).unwrap(), pick(rng, &["1", "2"]));
            graph.plant(rng, rule, |name| if name == "any" { "a" } else { value }.into(), context);
        }
        graph
            .edges
            .iter_mut()
            .filter(|edge| edge.1.is_empty())
            .for_each(|edge| edge.1 = "tau".into());
        let before = lts(&graph.edges);
        let (states, graph) = (before.state_count() as u32, transitions(&before));
        let maps = |rule: &Rule| states.pow(rule.marked(|mark| mark != Mark::New).count() as u32);
        if system.rules.iter().any(|rule| !(2..1500).contains(&maps(rule))) {
            return;
        }
        let matches: Vec<_> =
            system.rules.iter().map(|rule| all_matches(rule, states, &graph)).collect();
        let count = matches.iter().map(Vec::len).sum::<usize>();
        if count > 10 {
            return;
        }
        let applied =
            transform::apply(&rules, &before.into(), &Bindings::new(), &Budget::default()).unwrap();
        let Model::Lts(after, _) = &applied.model else {
            unreachable!("the format stays the same")
        };
        let taken: usize = applied.stages[0].1.matches.iter().sum();
        let mut sets = greedy_sets(&matches).into_iter().filter(|set| set.len() == taken);
        assert!(
            sets.any(|set| is_the_same(after, &pushout(states, &graph, &set))),
            "{text}\n{graph:?}\nbecame, by {taken} of {count} matches,\n{:?}",
            transitions(after)
        );
        matched += u64::from(taken > 0);
        contested += u64::from(taken < count);
    });
    eprintln!("matching: {cases} cases; {matched} with a match, {contested} with a conflict");
    assert!(matched > cases / 3 && contested > cases / 10);
}
