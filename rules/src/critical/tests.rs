//! Critical pairs against brute force: all pairs of matches in random models, and the real rewriter.

use super::likeness::are_alike;
use super::shape::World;
use super::witness::{self, Graph};
use super::*;
use crate::{Attempt, Guide, Library, Mark, Requirement, Stage, network, slco};
use fastrand::Rng;
use reglue_base::Source;
use reglue_lts::random::for_each_seed;

/// Patterns, each with some of its instances.
type Vocabulary = &'static [(&'static str, &'static [&'static str])];

const LABELS: Vocabulary = &[
    ("a", &["a"]),
    ("a", &["a"]),
    ("b", &["b"]),
    ("tau", &["tau"]),
    ("$x", &["a", "tau", "p(1)"]),
    ("do $x", &["a", "b"]),
    ("p($v)", &["p(1)", "p(2)"]),
    ("p(1, $rest...)", &["p(1)", "p(1, 1)", "p(1, 2)"]),
    ("p($v, $v)", &["p(1, 1)", "p(2, 2)"]),
];

const STATEMENTS: Vocabulary = &[
    ("tau", &["tau", "[true]", "after 1 ms"]),
    ("$step", &["do a", "x := 1", "[x > 0]", "send M(1) to P"]),
    ("do a", &["do a"]),
    ("after $t ms", &["after 1 ms"]),
    ("[$g]", &["[true]", "[x > 0]", "[x > 0 or y > 0]"]),
    ("$g", &["[x > 0]"]),
    ("$g or $h", &["[x > 0 or y > 0]"]),
    ("$x := $e", &["x := 1", "[x := 1]", "z[0] := y"]),
    ("$z[$i] := y", &["z[0] := y"]),
    ("[$g; x := $e]", &["[x > 0; x := 1]"]),
    ("send $M($vs...) to $P", &["send M(1) to P", "send M(1, x) to P"]),
    ("send M(1, $vs...) to P", &["send M(1) to P", "send M(1, x) to P"]),
    ("send $M($ws..., x) to P", &["send M(1, x) to P"]),
    ("receive $M($xs... | $g) from P", &["receive M(x) from P", "receive M(x | x > 0) from P"]),
    ("receive M($x) from $P", &["receive M(x) from P"]),
];

fn system(body: &str) -> RuleSystem {
    let source = Source::new("t.rules", &format!("transformation t {{ {body} }}"));
    let parsed =
        Library::parse(&source, &[]).and_then(|it| it.transformation(None, &Default::default()));
    match parsed.unwrap_or_else(|error| panic!("{error}")).stages.remove(0) {
        Stage::Rules(system) => *system,
        Stage::Pass(_) => unreachable!(),
    }
}

fn analysis(body: &str) -> Analysis {
    analyse(&system(body), &Budget::default()).unwrap()
}

fn action(text: &str) -> Action {
    let rule = format!("rule r {{ left {{ s -> t {{ {text} }} }} right {{}} }}");
    system(&rule).rules.remove(0).left.remove(0).action
}

/// A rule, and the position in `words` of each left transition.
fn random_rule(
    rng: &mut Rng,
    name: usize,
    words: Vocabulary,
    few: &[usize],
) -> (String, Vec<usize>) {
    let kept = rng.usize(1..=2);
    let marks =
        (0..kept).map(|at| format!("{} s{at} ", ["glue", "glue", "in", "exit"][rng.usize(..4)]));
    let marks: String = marks.collect();
    let left: Vec<usize> =
        (0..rng.usize(..8).div_ceil(3)).map(|_| few[rng.usize(..few.len())]).collect();
    let right: Vec<usize> = (0..rng.usize(..3))
        .map(|_| rng.choice(&left).copied().filter(|_| rng.bool()).unwrap_or(2))
        .collect();
    let mut pattern = |actions: &[usize], own: &str| -> String {
        let mut state = || {
            Some(rng.usize(..=kept))
                .filter(|&at| at < kept)
                .map_or(own.into(), |at| format!("s{at}"))
        };
        actions
            .iter()
            .map(|&at| format!("{} -> {} {{ {} }} ", state(), state(), words[at].0))
            .collect()
    };
    let (old, new) = (pattern(&left, "old"), pattern(&right, "new"));
    (format!("rule r{name} {{ {marks} left {{ {old} }} right {{ {new} }} }} "), left)
}

/// Instances of left patterns, thrown onto a few states. State 0 is initial.
fn random_host(rng: &mut Rng, system: &RuleSystem, instances: &[Vec<&[Action]>]) -> Graph {
    let (states, mut graph) = (rng.usize(2..6), Graph::new());
    for _ in 0..rng.usize(1..=3) {
        let index = rng.usize(..system.rules.len());
        let rule = &system.rules[index];
        let image: Vec<usize> = rule.states.iter().map(|_| rng.usize(..states)).collect();
        for (arrow, options) in rule.left.iter().zip(&instances[index]) {
            let edge =
                (image[arrow.source], rng.choice(*options).unwrap().clone(), image[arrow.target]);
            graph.extend((!graph.contains(&edge) || rng.u8(..8) == 0).then_some(edge));
        }
    }
    // Every state is to be in the graph, whatever is drawn.
    graph.push((states, action("do other"), states));
    graph
}

/// Every match, applied or not, with its rule. `None` if there are too many to be recorded.
fn matches(system: &RuleSystem, graph: &Graph) -> Option<Vec<(usize, Attempt)>> {
    let (budget, guide) = (Budget::default(), &mut Guide { records: true, ..Guide::default() });
    if World::of(system) == World::Lts {
        let network = witness::process(graph).into();
        network::apply_guided(system, &network, &Default::default(), guide, &budget).unwrap();
    } else {
        let model = reglue_slco::Model::from_syntax(witness::model(graph)).unwrap();
        slco::apply_guided(system, &model, &Default::default(), guide, &budget).ok()?;
    }
    let scene = guide.scenes.pop().unwrap_or_default();
    let is_match = |it: &Attempt| {
        it.obstacle.as_ref().is_none_or(|it| it.requirement == Requirement::Independence)
    };
    let rule = |it: &Attempt| system.rules.iter().position(|rule| rule.name == it.rule).unwrap();
    let mut found: Vec<_> =
        scene.attempts.into_iter().filter(is_match).map(|it| (rule(&it), it)).collect();
    found.sort_by_key(|(rule, _)| *rule);
    (scene.part_of.is_none() && !scene.has_more).then_some(found)
}

/// The definition in the manual.
fn conflict(rules: [&Rule; 2], found: [&Attempt; 2]) -> bool {
    let forbids = |a: usize, b: usize| {
        let left = |who: usize| rules[who].marked(|mark| mark != Mark::New);
        left(a).any(|mine| {
            let mark = rules[a].states[mine].mark;
            left(b).filter(|&other| found[a].states[mine] == found[b].states[other]).any(|other| {
                mark == Mark::Deleted
                    || !mark.is_in() && rules[b].arrows().any(|arrow| arrow.target == other)
                    || !mark.is_exit() && rules[b].arrows().any(|arrow| arrow.source == other)
            })
        })
    };
    found[0].matched.iter().any(|edge| found[1].matched.contains(edge))
        || forbids(0, 1)
        || forbids(1, 0)
}

/// Whether the two matches share just the transitions, and at least the states, that the pair's do.
fn embeds(pair: &CriticalPair, found: [&Attempt; 2]) -> bool {
    let [a, b] = &pair.overlap.matches;
    let all = |rows: usize, columns: usize, test: &dyn Fn(usize, usize) -> bool| {
        (0..rows).all(|row| (0..columns).all(|column| test(row, column)))
    };
    all(a.steps.len(), b.steps.len(), &|i, j| {
        (a.steps[i] == b.steps[j]) == (found[0].matched[i] == found[1].matched[j])
    }) && all(a.states.len(), b.states.len(), &|i, j| {
        a.states[i].is_none()
            || a.states[i] != b.states[j]
            || found[0].states[i] == found[1].states[j]
    })
}

/// For each conflict in the graph, the listed pairs that it is a case of.
fn conflicts(
    system: &RuleSystem,
    pairs: &[CriticalPair],
    graph: &Graph,
) -> Option<Vec<Vec<usize>>> {
    let (all, mut cases) = (matches(system, graph)?, Vec::new());
    for (position, (first, a)) in all.iter().enumerate() {
        for (second, b) in &all[position + 1..] {
            let fits = |pair: &CriticalPair| {
                pair.rules == [*first, *second]
                    && (embeds(pair, [a, b]) || first == second && embeds(pair, [b, a]))
            };
            if conflict([&system.rules[*first], &system.rules[*second]], [a, b]) {
                cases.push((0..pairs.len()).filter(|&pair| fits(&pairs[pair])).collect());
            }
        }
    }
    Some(cases)
}

fn shuffled(rng: &mut Rng, system: &RuleSystem, graph: &Graph) -> (RuleSystem, Graph) {
    let mut number: Vec<usize> = (0..=graph.last().unwrap().0).collect();
    rng.shuffle(&mut number[1..]);
    let mut graph: Graph =
        graph.iter().map(|it| (number[it.0], it.1.clone(), number[it.2])).collect();
    graph.push((number.len(), action("do last"), number.len()));
    let mut system = system.clone();
    rng.shuffle(&mut graph);
    rng.shuffle(&mut system.rules);
    (system, graph)
}

fn against_brute_force(words: Vocabulary, seeds: u64) {
    let instances: Vec<Vec<Action>> =
        words.iter().map(|(_, all)| all.iter().map(|text| action(text)).collect()).collect();
    let budget = Budget::default();
    let (mut covered, mut unordered, mut finished) = (0, 0, 0);
    for_each_seed(seeds, |rng| {
        let start = rng.usize(..words.len());
        let few = [start, (start + 1) % words.len(), rng.usize(..words.len())];
        let (text, lefts): (String, Vec<_>) =
            (0..rng.usize(1..=2)).map(|name| random_rule(rng, name, words, &few)).unzip();
        let system = system(&text);
        let is_slco =
            |word: &usize| instances[*word].iter().any(|it| matches!(it, Action::Statement(_)));
        if World::of(&system) == World::Lts && lefts.iter().flatten().any(is_slco) {
            return;
        }
        let found = analyse(&system, &budget).unwrap();
        for (index, pair) in found.pairs.iter().enumerate().filter(|(_, pair)| pair.certain) {
            let mut own = witness::host(&pair.overlap, &pair.overlap.matches[0]);
            own.push((pair.overlap.states.len() + 1, action("do other"), 0));
            let Some(cases) = conflicts(&system, &found.pairs, &own) else { continue };
            assert!(cases.concat().contains(&index), "{text}: no conflict in {}", pair.overlap);
        }
        let options: Vec<Vec<&[Action]>> = lefts
            .iter()
            .map(|left| left.iter().map(|&word| &instances[word][..]).collect())
            .collect();
        for _ in 0..12 {
            let graph = random_host(rng, &system, &options);
            let cases = conflicts(&system, &found.pairs, &graph).unwrap_or_default();
            covered += cases.len();
            assert!(!found.complete || cases.iter().all(|it| !it.is_empty()), "{text}: {graph:?}");
            let apply = |(system, graph): (RuleSystem, Graph)| {
                witness::apply(&system, &graph, &budget).unwrap()
            };
            let Some(once) = apply(shuffled(rng, &system, &graph)) else { continue };
            if found.depends_on_order == Answer::No {
                let Some(other) = apply(shuffled(rng, &system, &graph)) else { continue };
                assert_ne!(are_alike([&once, &other], [0]), Some(false), "{text}: {graph:?}");
                unordered += 1;
            }
            if found.matches_again == Answer::No {
                assert!(apply((system.clone(), once)).is_none(), "{text}: {graph:?}");
                finished += 1;
            }
        }
    });
    let least = seeds as usize / 2;
    assert!(
        covered > least && unordered > least && finished > least,
        "{covered} {unordered} {finished}"
    );
}

#[test]
fn pairs_of_rules_on_labels_agree_with_brute_force() {
    against_brute_force(LABELS, 200);
}

#[test]
fn pairs_of_rules_on_statements_agree_with_brute_force() {
    against_brute_force(STATEMENTS, 150);
}

#[test]
fn overlaps_hold_the_most_general_common_instance() {
    for (first, second, shared) in [
        ("p($x, 1)", "p(2, $y)", Some("p(2, 1)")),
        ("p($x, $x)", "p($y, f($y))", None),
        ("do $any", "tau", None),
        ("$step", "do $any", Some("do $step")),
        ("[$g; $x := $e]", "[$a or $b; $y := $y + 1]", Some("[$a_2 or $b_2; $x := $x + 1]")),
        ("[$x = $x]", r#"["a, b" = "a, b"]"#, Some(r#"["a, b" = "a, b"]"#)),
        ("[$g]", "$x := $e", None),
        ("[$g]", "tau", Some("[true]")),
        ("send $M($all...) to P", "send Ack(1, $n) to $port", Some("send Ack(1, $n_2) to P")),
        ("send M($a) to P", "send M() to P", None),
    ] {
        let rule = |name, action| {
            format!("rule {name} {{ glue s, t left {{ s -> t {{ {action} }} }} right {{}} }}")
        };
        let pairs = analysis(&(rule("a", first) + &rule("b", second))).pairs;
        let shown: Vec<String> = pairs.iter().map(|pair| pair.overlap.to_string()).collect();
        assert_eq!(shown, Vec::from_iter(shared.map(|action| format!("s -> t {{ {action} }}"))));
    }
}

#[test]
fn opposite_side_conditions_keep_rules_apart() {
    let rules = |condition: &str| {
        let body = "glue s, t left { s -> t { $x := $e } } right {}";
        analysis(&format!(
            "rule a {{ where local($x) {body} }} rule b {{ where {condition} {body} }}"
        ))
    };
    assert!(rules("not local($x)").pairs.is_empty());
    assert_eq!(rules("not local($e)").pairs.len(), 1);
}

#[test]
fn matches_with_one_result_are_not_enough_if_a_third_tells_them_apart() {
    let pause = analysis("rule r { glue s, t left { s -> t { a; a } } right { s -> t { a } } }");
    assert_eq!((pause.depends_on_order, pause.matches_again), (Answer::May, Answer::Yes));
    let twins = analysis(
        "rule r { glue s, t left { s -> t { a } t -> s { a } } right { s -> s { b } t -> t { b } } }",
    );
    assert!(twins.pairs.iter().any(|pair| pair.changes_result == Answer::No));
}

#[test]
fn a_search_that_reaches_a_limit_claims_nothing() {
    let star: String = (0..30).map(|leaf| format!("s -> t{leaf} {{ a }} ")).collect();
    for mark in ["glue", "in"] {
        let found = analysis(&format!("rule r {{ {mark} s left {{ {star} }} right {{}} }}"));
        assert!(!found.complete && found.pairs.len() <= MOST_PAIRS);
        assert_ne!(found.depends_on_order, Answer::No);
    }
}

#[test]
fn a_pattern_with_very_many_images_is_not_tried() {
    let parallel: String = (0..8).map(|step| format!("s -> t {{ $x{step} }} ")).collect();
    let found = analysis(&format!(
        "rule r {{ glue s, t where never($x0) left {{ {parallel} }} right {{}} }}"
    ));
    assert_eq!(found.depends_on_order, Answer::May);
}
