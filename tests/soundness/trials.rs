//! The random tests: whatever the first two rungs call preserved, exploring both models must confirm.

use crate::oracle::{self, Judged};
use crate::{machines, mutate, networks, one_in, pick, print, random_rules};
use fastrand::Rng;
use reglue::Relation;
use reglue::check::{Goal, Rung};
use reglue::model::Model;
use reglue::transform::{self, BUILT_IN, Bindings, RuleSystem, Stage, Transformation};
use reglue::verify::Properties;
use reglue_logic::random::Vocabulary;
use reglue_lts::random::for_each_seed;

/// One kind of model, with what properties may say of it.
struct Family {
    model_for: fn(&mut Rng, &RuleSystem) -> Option<(Model, Bindings)>,
    actions: &'static [&'static str],
    hideable: &'static [&'static str],
    predicates: &'static [&'static str],
}

const NETWORKS: Family = Family {
    model_for: |rng, system| Some(networks::model_for(rng, system)),
    actions: &["a", "a", "b", "c", "e", "m", "m(1)", "m(_)", "d(1)", "d(_)", "o", "all"],
    hideable: &["b", "d", "d(1)", "m", "t"],
    predicates: &[],
};

const MACHINES: Family = Family {
    model_for: |rng, system| Some((machines::model_for(rng, system)?, Bindings::new())),
    actions: &[
        "a",
        "a",
        "b",
        "comm(c, M, _)",
        "comm(c, M, 1)",
        "comm(c, N)",
        "comm(d, M, _)",
        "receive(c, M, 0)",
        "receive(c, _, _)",
        "send(c, M, _)",
        "comm(e, M, 1)",
    ],
    hideable: &["b", "send", "receive", "comm"],
    predicates: &[
        "p.A@s0",
        "p.A@s1",
        "q.A@s1",
        "{ p.A.k = 1 }",
        "{ q.A.k = 0 }",
        "{ p.n = 0 }",
        "{ p.A.f }",
        "{ p.v[0] < p.A.k }",
        "deadlock_free",
    ],
};

impl Family {
    fn goal(&self, rng: &mut Rng) -> Goal {
        if one_in(rng, 3) {
            let hidden = self.hideable.iter().filter(|_| one_in(rng, 3));
            return Goal::Behaviour(hidden.copied().chain(["h"]).collect());
        }
        let some = |rng: &mut Rng, all: &[&'static str], count| -> Vec<_> {
            (0..count).filter_map(|_| rng.choice(all).copied()).collect()
        };
        let named = pick(rng, &[0, 0, 2, 4]);
        let (actions, predicates) = (some(rng, self.actions, 4), some(rng, self.predicates, named));
        let vocabulary = Vocabulary { actions: &actions, predicates: &predicates };
        let relation = pick(rng, &Relation::ALL);
        let mut formula = vocabulary.formula_needing(rng, relation);
        // The more that a property names, the more of the state spaces is compared.
        if relation != Relation::Traces && rng.bool() {
            let steps = actions.iter().map(|action| format!("<true*.{action}>true"));
            let reached =
                steps.chain(predicates.iter().map(|predicate| format!("<true*>{predicate}")));
            formula = format!("({formula}) && {}", print::joined(reached, " && "));
        }
        Goal::Properties(Properties::parse_text(&formula).unwrap())
    }
}

/// How many cases had a match applied, and which rung decided them.
#[derive(Default)]
struct Tally {
    cases: u64,
    by_rung: [u64; 3],
}

impl Tally {
    /// Panics on a fault, with all that it takes to repeat it.
    fn add(&mut self, judged: Result<Judged, String>, case: impl FnOnce() -> [String; 3]) -> bool {
        let judged = judged.unwrap_or_else(|fault| panic!("{fault}\n\n{}", case().join("\n\n")));
        self.cases += 1;
        if let Judged::Decided(rung) = judged {
            self.by_rung[rung as usize] += 1;
        }
        matches!(judged, Judged::Decided(_))
    }

    /// At least these percentages of the cases were decided by the first and by the second rung.
    fn demand(&self, test: &str, least: [u64; 2]) {
        let [rules, components, explored] = self.by_rung;
        eprintln!(
            "{test}: {} cases; with a match applied, {rules} decided by rules, {components} by components, {explored} by exploring",
            self.cases
        );
        for rung in [Rung::Rules, Rung::Components] {
            let share = 100 * self.by_rung[rung as usize] / self.cases;
            assert!(share >= least[rung as usize], "only {share}% were decided by {rung:?}");
        }
    }

    /// Tries a transformation on a few models in which its first rule system matches. Returns whether it changed any.
    fn try_on_models(
        &mut self,
        rng: &mut Rng,
        family: &Family,
        (text, rules): &Written,
        goal: &Goal,
    ) -> bool {
        let stand_in;
        let system = match systems(rules).next() {
            Some(system) => system,
            None => {
                stand_in = std::iter::repeat_with(|| written(&random_rules::on_statements(rng)))
                    .flatten()
                    .next()
                    .unwrap()
                    .1;
                systems(&stand_in).next().unwrap()
            }
        };
        let mut changed = false;
        for _ in 0..4 {
            let Some((model, bindings)) = (family.model_for)(rng, system) else { continue };
            changed |= self.add(oracle::judge(rules, goal, &model, &bindings), || {
                [format!("{text}\n{bindings:?}"), print::goal(goal), print::model(&model)]
            });
        }
        changed
    }
}

/// A transformation with its text.
type Written = (String, Transformation);

fn systems(transformation: &Transformation) -> impl Iterator<Item = &RuleSystem> {
    transformation.stages.iter().filter_map(|stage| match stage {
        Stage::Rules(system) => Some(&**system),
        Stage::Pass(_) => None,
    })
}

fn written(body: &str) -> Option<Written> {
    let text = format!("transformation t {{ {body} }}");
    oracle::transformation(&text).ok().map(|rules| (text, rules))
}

/// A sequence of the given rule systems, each changed in a few places.
fn mutated<'a>(rng: &mut Rng, stages: impl Iterator<Item = &'a RuleSystem>) -> Option<Written> {
    let (mut text, mut calls) = (String::new(), String::new());
    for (position, system) in stages.enumerate() {
        let mut system = system.clone();
        (0..pick(rng, &[0, 1, 1, 1, 2, 2, 3])).for_each(|_| mutate::system(rng, &mut system));
        text += &print::system(&format!("t{position}"), &system);
        calls += &format!(" apply t{position}");
    }
    text += &format!("sequence all {{{calls} }}");
    oracle::transformation(&text).ok().map(|rules| (text, rules))
}

/// Draws mutants until one passes the rule check. A few that fail go through too, for the second rung.
fn attack(
    test: &str,
    quick: u64,
    family: &Family,
    least: [u64; 2],
    draw: impl Fn(&mut Rng) -> Vec<Transformation>,
) {
    let mut tally = Tally::default();
    for_each_seed(quick, |rng| {
        let (stages, goal) = (draw(rng), family.goal(rng));
        for _ in 0..6 {
            let Some(mutant) = mutated(rng, stages.iter().flat_map(systems)) else { continue };
            if one_in(rng, 12) || oracle::passes_for_all_models(&mutant.1, &goal) {
                tally.try_on_models(rng, family, &mutant, &goal);
                break;
            }
        }
    });
    tally.demand(test, least);
}

/// One rule system from `first`, and now and then a second stage from `second`.
fn stages(
    first: fn(&mut Rng) -> String,
    second: fn(&mut Rng) -> String,
) -> impl Fn(&mut Rng) -> Vec<Transformation> {
    move |rng| {
        let count = if one_in(rng, 6) { 2 } else { 1 };
        [first, second][..count].iter().filter_map(|body| Some(written(&body(rng))?.1)).collect()
    }
}

#[test]
fn unlinked_rules_on_networks() {
    attack(
        "unlinked rules",
        300,
        &NETWORKS,
        [50, 2],
        stages(random_rules::unlinked, random_rules::unlinked),
    );
}

#[test]
fn linked_rules_on_networks() {
    attack(
        "linked rules",
        200,
        &NETWORKS,
        [25, 1],
        stages(random_rules::linked, random_rules::unlinked),
    );
}

#[test]
fn rules_with_a_lock_on_networks() {
    attack(
        "rules with a lock",
        150,
        &NETWORKS,
        [35, 0],
        stages(random_rules::guarded, random_rules::unlinked),
    );
}

#[test]
fn near_misses_on_networks() {
    attack(
        "near misses",
        300,
        &NETWORKS,
        [8, 1],
        stages(random_rules::near_miss, random_rules::unlinked),
    );
}

#[test]
fn rules_on_statements() {
    attack(
        "rules on statements",
        400,
        &MACHINES,
        [20, 4],
        stages(random_rules::on_statements, random_rules::on_statements),
    );
}

#[test]
fn rules_that_replace_channels() {
    attack(
        "replaced channels",
        200,
        &MACHINES,
        [3, 0],
        stages(random_rules::on_uses_in_patterns, random_rules::on_statements),
    );
}

#[test]
fn single_sends_and_receives_on_replaced_channels() {
    attack(
        "single sends and receives",
        150,
        &MACHINES,
        [5, 0],
        stages(random_rules::on_single_uses, random_rules::on_statements),
    );
}

fn library() -> Vec<Written> {
    let read = |name: &str| {
        let library = transform::read(name.as_ref()).unwrap();
        let entries = library.entries().unwrap();
        let entry = entries.iter().find(|entry| entry.name.text() == name).unwrap();
        // The names that `machines` and the formulas use.
        let values = [("action", "a"), ("first", "p"), ("second", "q")];
        let wanted = |key: &str| {
            (key == "action" || name == "merge_objects")
                && entry.parameters.iter().any(|(name, _)| name == key)
        };
        let settings = values.iter().filter(|(key, _)| wanted(key));
        let settings = settings.map(|(key, value)| (key.to_string(), value.to_string())).collect();
        (name.to_owned(), library.transformation(Some(name), &settings).unwrap())
    };
    BUILT_IN.iter().map(|(name, _)| read(name)).collect()
}

fn family_of(transformation: &Transformation) -> &'static Family {
    if systems(transformation).any(|system| !system.left_laws.is_empty()) {
        &NETWORKS
    } else {
        &MACHINES
    }
}

#[test]
fn the_library() {
    let (library, mut tally) = (library(), Tally::default());
    let mut changes_a_model = |rng: &mut Rng, entry: &Written| {
        let family = family_of(&entry.1);
        let goal = family.goal(rng);
        tally.try_on_models(rng, family, entry, &goal)
    };
    for entry in &library {
        let is_applied = (0..200).any(|seed| changes_a_model(&mut Rng::with_seed(seed), entry));
        assert!(is_applied, "`{}` never changed a model", entry.0);
    }
    for_each_seed(100, |rng| {
        let entry = rng.choice(&library).unwrap();
        changes_a_model(rng, entry);
    });
    tally.demand("the library", [8, 4]);
}

#[test]
fn mutants_of_the_library() {
    let mut library = library();
    library.retain(|(_, rules)| {
        matches!(&rules.stages[..], [Stage::Rules(system)] if system.left_laws.is_empty())
    });
    attack("mutants of the library", 100, &MACHINES, [15, 0], |rng| vec![pick(rng, &library).1]);
}

#[test]
fn edits_by_hand() {
    let mut tally = Tally::default();
    for_each_seed(600, |rng| {
        let Some((_, rules)) = written(&random_rules::on_statements(rng)) else { return };
        let Some(before) = machines::model_for(rng, systems(&rules).next().unwrap()) else {
            return;
        };
        let mut tree = before.as_slco().unwrap().syntax().clone();
        for _ in 0..rng.u8(1..=2) {
            let machines = tree.classes.iter_mut().flat_map(|class| &mut class.machines);
            let machine = rng.choice(machines.collect::<Vec<_>>()).unwrap();
            mutate::machine(rng, machine);
        }
        let Ok(after) = reglue_slco::Model::from_syntax(tree).map(Model::from) else { return };
        let goal = MACHINES.goal(rng);
        tally.add(oracle::judge_edit(&before, &after, &goal), || {
            [print::model(&before), print::model(&after), print::goal(&goal)]
        });
    });
    tally.demand("edits by hand", [0, 25]);
}
