//! Each algorithm against its naive twin, and the cases that are known to be hard.

mod naive;

use crate::*;
use fastrand::Rng;
use reglue_lts::LtsBuilder;
use reglue_lts::random::{self, for_each_seed};

const BISIMILARITIES: [Relation; 3] =
    [Relation::Branching, Relation::DpBranching, Relation::Strong];

type Transitions = Vec<(State, String, State)>;

fn transitions(lts: &Lts) -> Transitions {
    lts.transitions()
        .map(|(source, edge)| (source, lts.labels().name(edge.label).to_owned(), edge.target))
        .collect()
}

/// Bushy systems settle in a few rounds; long thin ones take many, with few dirty states in each.
fn system(rng: &mut Rng, most_states: u32) -> Lts {
    let alphabets: [&[&str]; 5] = [
        &["tau", "a", "b"],
        &["tau", "tau", "a"],
        &["tau", "a", "a", "a"],
        &["tau", "tau", "tau", "a", "b", "c"],
        &["a", "b"],
    ];
    let labels = alphabets[rng.usize(..alphabets.len())];
    if rng.bool() {
        return random::lts(rng, most_states, labels);
    }
    let (states, reach, spins) = (rng.u32(1..=most_states), rng.u32(1..5), rng.bool());
    let mut builder = LtsBuilder::default();
    for step in 0..states + rng.u32(..=states) {
        let source = if step < states { step } else { rng.u32(..states) };
        let target =
            if rng.u32(..16) == 0 { rng.u32(..states) } else { source + rng.u32(1..=reach) };
        builder.add(source, labels[rng.usize(..labels.len())], target);
        if spins && rng.u32(..4) == 0 {
            builder.add(target, "tau", target);
        }
    }
    builder.build(0)
}

/// A system much like `lts`: with states doubled, silent steps put in, and at times one transition changed.
fn disguise(rng: &mut Rng, lts: &Lts) -> Lts {
    let (mut all, mut fresh) = (transitions(lts), lts.state_count() as State);
    for _ in 0..rng.u32(..4).min(all.len() as u32) {
        let chosen = rng.usize(..all.len());
        let target = std::mem::replace(&mut all[chosen].2, fresh);
        let copies: Transitions = all
            .iter()
            .filter(|step| step.0 == target)
            .map(|step| (fresh, step.1.clone(), step.2))
            .collect();
        match rng.u32(..3) {
            0 => all.push((fresh, "tau".into(), target)),
            _ => all.extend(copies),
        }
        fresh += 1;
    }
    match rng.u32(..6) {
        0 if !all.is_empty() => drop(all.swap_remove(rng.usize(..all.len()))),
        3 => {
            let state = rng.u32(..fresh);
            all.push((state, "tau".into(), state));
        }
        1 | 2 => {
            all.push((rng.u32(..fresh), ["tau", "a"][rng.usize(..2)].into(), rng.u32(..fresh)))
        }
        _ => {}
    }
    rng.shuffle(&mut all);
    all.into_iter().collect()
}

#[test]
fn classes_are_those_of_the_definition() {
    for_each_seed(2500, |rng| {
        let most_states = [8, 25, 70][rng.usize(..3)];
        let lts = system(rng, most_states);
        for relation in BISIMILARITIES {
            let found = partition(&lts, relation, &Budget::default()).unwrap();
            assert_eq!(found.class, naive::classes(&lts, relation), "{relation}");
            assert_eq!(found.class.iter().max(), Some(&(found.count as u32 - 1)));
        }
    });
}

#[test]
fn the_steady_algorithm_finishes_from_any_round() {
    for_each_seed(4000, |rng| {
        let most_states = [8, 25, 200][rng.usize(..3)];
        let (lts, budget) = (system(rng, most_states), Budget::default());
        for relation in BISIMILARITIES {
            let contracted = Contracted::new((&lts).into(), relation, &budget).unwrap();
            let patience = rng.usize(..3) * lts.edges().len() * 2;
            let blocks =
                refine::refine_with_patience(&contracted, Goal::Classes, patience, &budget);
            assert_eq!(
                Ok(numbered(&contracted, &blocks.unwrap())),
                partition(&lts, relation, &budget)
            );
        }
    });
}

/// By rounds alone, each of these would take minutes.
#[test]
fn a_lossy_countdown_and_states_with_many_transitions_are_not_quadratic() {
    const LENGTH: State = 60_000;
    let countdown = |labels: &'static [&'static str]| {
        let steps =
            (0..LENGTH).flat_map(move |at| labels.iter().map(move |&label| (at, label, at + 1)));
        steps.chain([(LENGTH, "ring", 0)])
    };
    let hubs = (0..LENGTH).flat_map(|at| [(LENGTH + 1, "set", at), (LENGTH + 2, "set", at)]);
    let classes =
        |lts: Lts| partition(lts, Relation::DpBranching, &Budget::default()).unwrap().count;
    assert_eq!(classes(countdown(&["tick", "tau"]).collect()), LENGTH as usize + 1);
    assert_eq!(classes(countdown(&["tick"]).chain(hubs).collect()), LENGTH as usize + 2);
}

#[test]
fn a_reduced_system_is_bisimilar_minimal_and_reachable() {
    for_each_seed(1000, |rng| {
        let original = system(rng, 25);
        let lts = disguise(rng, &original);
        for relation in BISIMILARITIES {
            let reduced = reduce(&lts, relation, &Budget::default()).unwrap();
            assert!(naive::bisimilar(&lts, &reduced, relation));
            assert!(naive::classes(&reduced, relation).into_iter().eq(reduced.states()));
            assert!(reduced.states().skip(1).all(|state| {
                reduced.transitions().any(|(from, edge)| from < state && edge.target == state)
            }));
            assert!(
                reduced.states().all(|state| reduced.outgoing(state).is_sorted_by(|a, b| a < b))
            );
            let spins = |(source, edge): (State, reglue_lts::Edge)| {
                edge.label.0 == 0 && edge.target == source
            };
            assert!(relation != Relation::Branching || !reduced.transitions().any(spins));
        }
    });
}

#[test]
fn each_difference_has_a_formula_that_shows_it_and_respects_the_relation() {
    let (mut differences, mut guarded) = (0, 0);
    let cases =
        for_each_seed(3000, |rng| {
            let a = system(rng, 18);
            let b = if rng.u32(..5) == 0 { system(rng, 6) } else { disguise(rng, &a) };
            for relation in BISIMILARITIES {
                let expected = naive::bisimilar(&a, &b, relation);
                assert_eq!(related(&a, &b, relation, &Budget::default()), Ok(expected));
                let formula = match difference(&a, &b, relation, &Budget::default()).unwrap() {
                    None if expected => continue,
                    Some(Difference::Formula(formula)) if !expected => formula,
                    other => panic!("{relation}: {other:?}"),
                };
                let (in_a, in_b) = (naive::truth(&a, &formula), naive::truth(&b, &formula));
                assert!(in_a[0] && !in_b[0], "{relation}: {formula}");
                let class = naive::classes(&b, relation);
                assert!(in_b.iter().zip(&class).all(|(holds, own)| *holds
                    == in_b[class.iter().position(|first| first == own).unwrap()]));
                differences += 1;
                guarded += u64::from(formula.to_string().contains(" X. "));
            }
        });
    assert!(
        differences > cases && differences < cases * 5 / 2 && guarded > cases / 200,
        "{differences} {guarded}"
    );
}

#[test]
fn an_extra_trace_is_a_shortest_one() {
    let mut included = 0;
    let cases = for_each_seed(4000, |rng| {
        let a = system(rng, 14);
        let b = if rng.bool() { system(rng, 8) } else { disguise(rng, &a) };
        let length = match difference(&a, &b, Relation::Traces, &Budget::default()).unwrap() {
            Some(Difference::Trace(trace)) => {
                assert!(naive::has_trace(&b, &trace) && !naive::has_trace(&a, &trace));
                Some(trace.len())
            }
            other => other.map(|other| panic!("{other:?}")),
        };
        assert_eq!(length, naive::shortest_extra_trace(&a, &b));
        included += u64::from(length.is_none());
    });
    assert!(included > cases / 5 && included < cases * 4 / 5);
}

fn told(
    a: &[(State, &str, State)],
    b: &[(State, &str, State)],
    relation: Relation,
) -> Option<String> {
    let [a, b]: [Lts; 2] = [a, b].map(|steps| steps.iter().copied().collect());
    difference(a, b, relation, &Budget::default()).unwrap().map(|difference| difference.to_string())
}

#[test]
fn textbook_pairs_get_short_formulas() {
    let late = [(0, "a", 1), (1, "b", 2), (1, "c", 2)];
    let early = [(0, "a", 1), (0, "a", 3), (1, "b", 2), (3, "c", 2)];
    assert_eq!(told(&early, &late, Relation::Strong).unwrap(), "<a>[c]false");
    assert_eq!(told(&late, &early, Relation::Branching).unwrap(), "[tau*.a]<tau*.c>true");
    assert_eq!(told(&[], &[(0, "tau", 0)], Relation::DpBranching).unwrap(), "!<tau>@");
    assert_eq!(
        told(&[(0, "say \"hi\"", 0)], &[], Relation::Strong).unwrap(),
        r#"<"say \"hi\"">true"#
    );
    // Weakly bisimilar, so no formula without a guard tells them apart.
    let indirect = [(0, "tau", 1), (1, "a", 2), (0, "b", 2)];
    let direct = [(0, "tau", 1), (1, "a", 2), (0, "b", 2), (0, "a", 2)];
    assert_eq!(
        told(&direct, &indirect, Relation::Branching).unwrap(),
        "mu X. (<tau*.b>true && (<a>true || <tau>X))"
    );
}

#[test]
fn a_divergence_is_told_from_another_by_where_it_is() {
    let steps = |spinning| {
        [(0, "tau", 1), (0, "tau", 2), (1, "a", 3), (2, "b", 3), (spinning, "tau", spinning)]
    };
    assert_eq!(
        told(&steps(1), &steps(2), Relation::DpBranching).unwrap(),
        "<tau*>([tau*.b]false && <tau>@)"
    );
}

#[test]
fn two_silent_steps_to_one_state_are_not_divergence() {
    assert_eq!(
        told(
            &[(0, "tau", 1), (0, "tau", 1), (0, "tau", 2), (2, "tau", 1)],
            &[],
            Relation::DpBranching
        ),
        None
    );
}

#[test]
fn labels_match_up_to_blanks_and_order() {
    assert_eq!(told(&[(0, "b|a(1,2)", 0)], &[(0, "a(1, 2) | b", 0)], Relation::Strong), None);
    let twice = Lts::from_iter([(0, "a(1,2)", 1), (1, "a(1, 2)", 0)]);
    assert_eq!(reduce(twice, Relation::Strong, &Budget::default()).unwrap().state_count(), 1);
}

#[test]
fn long_chains_need_no_deep_recursion_and_get_no_endless_formula() {
    let chain = |length: u32, label: &'static str| -> Lts {
        (0..length).map(|at| (at, label, at + 1)).chain([(length, "end", 0)]).collect()
    };
    let budget = Budget::default();
    assert_eq!(
        reduce(chain(200_000, "tau"), Relation::DpBranching, &budget).unwrap().state_count(),
        1
    );
    let found = difference(chain(100_000, "a"), chain(100_001, "a"), Relation::Branching, &budget);
    assert_eq!(found, Ok(Some(Difference::TooLong)));
    let found = difference(chain(190, "a"), chain(191, "a"), Relation::Branching, &budget);
    assert!(matches!(found, Ok(Some(Difference::Formula(_)))));
}
