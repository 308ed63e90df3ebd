//! `apply --step`, `--at` and `--plain`.

use crate::support::{Folder, run};
use reglue::explain::Steering;
use reglue::model::Model;
use reglue::{Lts, Source, transform};
use reglue_lts::random::for_each_seed;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const CHAIN: &str = "des (0,3,4)\n(0,a,1)\n(1,a,2)\n(2,a,3)";
const SHORTEN: &str = "transformation shorten { rule r { left { s -> m { a }  m -> t { a } }  right { s -> t { b } } } }";

fn column(report: &Value, key: &str) -> Value {
    report["steps"].as_array().unwrap().iter().map(|step| step[key].clone()).collect()
}

#[test]
fn each_candidate_is_told() {
    insta::assert_snapshot!(run(&["apply", "double_step", "models/detours.aut", "--step"]).out);
}

#[test]
fn each_condition_names_the_transition_in_the_way() {
    let rules = "transformation t { rule r { in s  exit t  left { s -> m { a }  m -> t { b } }  right { s -> t { c } } } }";
    for (more, condition) in
        [("1 -> 3", "dangling"), ("3 -> 1", "dangling"), ("3 -> 2", "in"), ("0 -> 3", "exit")]
    {
        let lts = format!("des (0,3,4)\n(0,a,1)\n(1,b,2)\n({})", more.replace(" -> ", ",x,"));
        let folder = Folder::with(&[("t.rules", rules), ("m.aut", &lts)]);
        let report =
            folder.run(&["apply", "t.rules", "m.aut", "--step", "--format", "json"]).json();
        assert_eq!(column(&report, "condition"), json!([condition]));
        assert_eq!(column(&report, "offending"), json!([format!("{more} {{ x }}")]));
    }
}

#[test]
fn a_pick_takes_a_match_that_would_have_lost() {
    let folder = Folder::with(&[("t.rules", SHORTEN), ("m.aut", CHAIN)]);
    let apply = |more: &[&str]| {
        folder.run(&[&["apply", "t.rules", "m.aut", "--plain", "-o", "o.aut"], more].concat())
    };
    let report = apply(&["--step", "--format", "json"]).json();
    assert_eq!(column(&report, "condition"), json!(["independence", null]));
    assert_eq!(apply(&["--at", report["steps"][0]["at"].as_str().unwrap()]).status, 0);
    let written = folder.read("o.aut");
    assert_eq!(written.replace(' ', ""), "des(0,2,3)\n(0,\"a\",1)\n(1,\"b\",2)\n");
    for (picks, cause) in [
        (&["--at", "s=3"][..], "no left pattern is found at `s=3`"),
        (&["--at", "other.s=0"], "no left pattern is found"),
        (&["--at", "s=0", "--at", "s=1"], "nothing is applied at `s=1`: another match replaces"),
        (&["--at", "s"], "as in `s0=3`"),
    ] {
        let refused = apply(picks);
        assert!(refused.status == 2 && refused.err.contains(cause), "{refused:?}");
    }
    assert_eq!(folder.read("o.aut"), written);
    assert!(folder.run(&["apply", "t.rules", "m.aut", "--step"]).err.contains("has no mark"));
}

#[test]
fn every_place_that_is_told_can_be_picked() {
    for (rules, model) in [
        ("split_composite", "models/lock.slco"),
        ("sync_to_async", "models/producer_consumer.slco"),
        ("broadcast_to_pairwise", "models/broadcast/system.exp"),
    ] {
        let step = |more: &[&str]| {
            run(&[&["apply", rules, model, "--step", "--format", "json"], more].concat()).json()
        };
        let places = column(&step(&[]), "at");
        assert!(places.as_array().unwrap().len() > 1);
        for place in places.as_array().unwrap() {
            assert_eq!(column(&step(&["--at", place.as_str().unwrap()]), "at"), json!([place]));
        }
    }
}

#[test]
fn slco_candidates_fail_on_side_conditions_and_on_channels_that_stay() {
    let step =
        |arguments: &[&str]| run(&[&["apply", "--step", "--format", "json"], arguments].concat());
    let shared = step(&["split_local_composite", "models/lock.slco"]).json();
    assert_eq!(column(&shared, "condition"), json!(["where", "where"]));
    let all = step(&["sync_to_async", "models/producer_consumer.slco"]).json();
    let half = [
        "sync_to_async",
        "models/producer_consumer.slco",
        "--at",
        all["steps"][0]["at"].as_str().unwrap(),
    ];
    assert_eq!(column(&step(&half).json(), "condition"), json!(["channel"]));
    assert!(step(&[&half[..], &["-o", "-"]].concat()).err.contains("nothing is applied"));
    assert_eq!(step(&["pad", "models/lock.slco", "--plain"]).status, 2);
}

#[test]
fn a_large_graph_has_its_first_candidates_told_and_any_picked() {
    let ring: String =
        (0..3000).map(|state| format!("\n({state},a,{})", (state + 1) % 3000)).collect();
    let folder =
        Folder::with(&[("t.rules", SHORTEN), ("m.aut", &format!("des (0,3000,3000){ring}"))]);
    let step = |more: &[&str]| {
        folder
            .run(
                &[&["apply", "t.rules", "m.aut", "--plain", "--step", "--format", "json"], more]
                    .concat(),
            )
            .json()
    };
    let all = step(&[]);
    assert_eq!((&all["matches"], &all["steps_cut_short"]), (&json!(1500), &json!(true)));
    assert_eq!(column(&step(&["--at", "s=2001"]), "at"), json!(["s=2001,m=2002,t=2003"]));
}

type Triple = (u32, &'static str, u32);

/// Every way of choosing one of `options` for each of `count` places.
fn tuples(count: usize, options: usize) -> Vec<Vec<usize>> {
    let longer = |short: Vec<usize>| (0..options).map(move |last| [&short[..], &[last]].concat());
    (0..count).fold(vec![Vec::new()], |all, _| all.into_iter().flat_map(longer).collect())
}

/// Against the textbook: each morphism from L, the gluing condition as it is defined, and the two pushouts.
#[test]
fn plain_rewriting_is_the_double_pushout() {
    let applied = std::cell::Cell::new(0);
    for_each_seed(600, |rng| {
        let mut triples = |count, states| -> Vec<Triple> {
            (0..count)
                .map(|_| (rng.u32(..states), ["a", "a", "b"][rng.usize(..3)], rng.u32(..states)))
                .collect()
        };
        let (left, right, graph) = (triples(2, 3), triples(1, 4), triples(4, 5));
        let states = |side: &[Triple]| -> BTreeSet<u32> {
            side.iter().flat_map(|it| [it.0, it.2]).collect()
        };
        let text = |side: &[Triple]| -> String {
            side.iter().map(|(s, a, t)| format!("s{s} -> s{t} {{ {a} }} ")).collect()
        };
        let rules = format!(
            "transformation t {{ rule r {{ left {{ {} }} right {{ {} }} }} }}",
            text(&left),
            text(&right)
        );
        let library = transform::parse(&Source::new("t.rules", &rules)).unwrap();
        let transformation = library.plain(None, &Default::default()).unwrap();
        let lts: Lts = graph.iter().copied().collect();
        let (count, model) = (lts.state_count(), Model::from(lts));
        let record = |picks| {
            let steering = Steering { picks, plain: true, ..Steering::default() };
            steering.record(&transformation, &model, false, &Default::default()).unwrap()
        };
        let (deleted, new) = (&states(&left) - &states(&right), &states(&right) - &states(&left));
        let mut expected = Vec::new();
        for edges in tuples(left.len(), graph.len()) {
            let pairs = || left.iter().zip(&edges).map(|(own, &edge)| (own, graph[edge]));
            let map: BTreeSet<(u32, u32)> =
                pairs().flat_map(|(a, b)| [(a.0, b.0), (a.2, b.2)]).collect();
            if map.len() > states(&left).len() || pairs().any(|(a, b)| a.1 != b.1) {
                continue;
            }
            let gone: BTreeSet<u32> =
                map.iter().filter(|it| deleted.contains(&it.0)).map(|it| it.1).collect();
            let identifies = edges[0] == edges[1]
                || map.iter().filter(|it| gone.contains(&it.1)).count() > gone.len();
            let context =
                || (0..graph.len()).filter(|edge| !edges.contains(edge)).map(|edge| graph[edge]);
            let glues =
                !identifies && context().all(|it| !gone.contains(&it.0) && !gone.contains(&it.2));
            expected.push(glues);
            if glues {
                let place: Vec<String> =
                    map.iter().map(|(state, at)| format!("s{state}={at}")).collect();
                let result = record(vec![place.join(",").parse().unwrap()]).applied;
                let Model::Lts(found, _) = &result.model else { panic!("the format stays") };
                let times = result.stages[0].1.matches[0];
                assert_eq!(
                    found.edges().len(),
                    graph.len() - times * (left.len() - right.len()),
                    "{rules} {graph:?}"
                );
                assert_eq!(
                    found.state_count(),
                    count - gone.len() + times * new.len(),
                    "{rules} {graph:?}"
                );
                applied.set(applied.get() + times.min(1));
                assert!(times > 0);
            }
        }
        let conditions = column(&json!(record(Vec::new())), "condition");
        let count = |names: [Value; 2]| {
            conditions.as_array().unwrap().iter().filter(|it| names.contains(it)).count()
        };
        let found = [
            count([json!(null), json!("independence")]),
            count([json!("dangling"), json!("identification")]),
        ];
        assert_eq!(
            found,
            [true, false].map(|glues| expected.iter().filter(|&&it| it == glues).count()),
            "{rules} {graph:?}"
        );
    });
    assert!(applied.get() > 20, "{applied:?}");
}
