//! What `check` says when the rules alone do not settle it, and the witness models that it finds.

use crate::support::{Folder, Run};
use insta::assert_snapshot;
use reglue::check::{Goal, Verdict, for_all_models, for_model};
use reglue::evidence::{Evidence, Settings, Witness, flaws};
use reglue::transform::{self, Stage, Transformation};
use reglue::verify::Properties;
use reglue::{Budget, Source};
use std::time::Duration;

const COMMIT: &str = "transformation prepare {
  rule early {
    glue idle, busy
    left  { idle -> busy { start } }
    right { idle -> ready {}
            ready -> busy { start } }
  }
}";

const POLL: &str = "transformation poll {
  rule wait {
    in s
    exit t
    left  { s -> t { read } }
    right { s -> s { check }
            s -> t { read } }
  }
}";

const SPLIT: &str = "transformation split {
  rule test_then_set {
    glue s, t
    left  { s -> t { [$guard; $x := $value] } }
    right { s -> t { $guard; $x := $value } }
  }
}";

const HASTY: &str = "transformation hasty {
  rule client {
    in c0  exit c1
    left  { c0 -> c1 { ask($n) } }
    right { c0 -> c1 { post($n) } }
  }
  rule server {
    in s0  exit s1
    left  { s0 -> s1 { answer($n) } }
    right { s0 -> s1 {} }
  }
  laws left  { client.ask($n) * server.answer($n) -> served($n) }
  laws right { client.post($n) -> served($n) }
}";

const UNACKNOWLEDGED: &str = "transformation buffer {
  replace channel $c($types...) sync from $p.$Out to $q.$In
  add channel $c($types...) async lossless from $p.$Out to $q.$In
  rule sender in $p {
    glue s, t
    left  { s -> t { send $M($values...) to $Out } }
    right { s -> t { send $M($values...) to $Out } }
  }
  rule receiver in $q {
    glue r, u
    left  { r -> u { receive $M($targets... | $guard) from $In } }
    right { r -> u { receive $M($targets... | $guard) from $In } }
  }
  label receive($c, $message...) stands for comm($c, $message...)
  label $c stands for tau
}";

const EVENTUALLY_READ: &str = "mu X. ([!read]X && <true>true)";

/// With time enough for the whole search, so that the result does not depend on the machine.
fn check_in(folder: &Folder, more: &[&str]) -> Run {
    folder.run(&[&["check", "t.rules", "--evidence", "600"], more].concat())
}

fn report(rules: &str, more: &[&str], status: i32) -> String {
    let run = check_in(&Folder::with(&[("t.rules", rules)]), more);
    assert_eq!(run.status, status, "{run:?}");
    run.err + &run.out
}

fn parse(rules: &str) -> Transformation {
    let library = transform::parse(&Source::new("t.rules", rules)).unwrap();
    library.transformation(None, &Default::default()).unwrap()
}

fn goal(formula: &str) -> Goal {
    Goal::Properties(Properties::parse_text(formula).unwrap())
}

#[test]
fn a_lost_choice_is_told_with_the_mark_that_would_pass() {
    assert_snapshot!(report(COMMIT, &["--formula", "[(!start && !quit)*]<true*.quit>true"], 1));
}

#[test]
fn divergence_is_told_with_what_still_holds() {
    let both = format!(
        "property gets_on = {EVENTUALLY_READ}; property once = [true*.read.true*.read]false"
    );
    assert_snapshot!(report(POLL, &["--formula", &both], 1));
}

#[test]
fn a_safety_property_gets_a_trace_and_a_network() {
    assert_snapshot!(report(HASTY, &["--formula", "[(!open)*.served(1)]false"], 1));
}

#[test]
fn a_race_is_shown_in_the_names_of_the_property() {
    assert_snapshot!(report(SPLIT, &["--formula", "AG !(bank.Till@open && bank.Safe@open)"], 1));
}

#[test]
fn a_replaced_channel_gets_a_model_that_has_one() {
    assert_snapshot!(report(
        UNACKNOWLEDGED,
        &["--formula", "[(!comm(link, Job, _))*.done]false"],
        1
    ));
}

#[test]
fn with_no_property_it_says_what_to_hide() {
    let log = "transformation log {
  rule note {
    in s  exit t
    left  { s -> t { pay } }
    right { s -> t { lock; pay; audit(1) } }
  }
}";
    let rename = "transformation rename {
  rule word { glue s, t  left { s -> t { colour } }  right { s -> t { color } } }
}";
    assert_snapshot!("hide_more", report(log, &[], 1));
    assert_snapshot!("hide_less", report(log, &["--hide", "lock,audit,pay"], 0));
    assert_snapshot!("hide_in_vain", report(POLL, &[], 1));
    assert_snapshot!("rename", report(rename, &[], 1));
}

#[test]
fn rules_that_never_match_or_change_nothing_are_flagged() {
    let rules = "transformation odd {
  rule walled { exit s, t  left { s -> t { a } }  right { s -> t { a; tau } } }
  rule picky {
    glue s, t
    where always($g), never($g)
    left { s -> t { $g } }  right { s -> t { $g; tau } }
  }
  rule same { in s  exit t  left { s -> m { b }  m -> t { c } }  right { s -> t { b; c } } }
  rule first { glue s, t  left { s -> t { d } }  right { s -> t { d; tau } } }
  rule second { glue u, v  left { u -> v { d } }  right { u -> v { d; tau; tau } } }
}";
    assert_snapshot!(check_in(&Folder::with(&[("t.rules", rules)]), &[]).err);
}

#[test]
fn no_built_in_transformation_is_flagged() {
    for (name, _) in transform::BUILT_IN {
        let read =
            transform::read(name.as_ref()).unwrap().transformation(None, &Default::default());
        for stage in read.iter().flat_map(|transformation| &transformation.stages) {
            let Stage::Rules(system) = stage else { continue };
            assert_eq!(flaws(system).first().map(ToString::to_string), None);
        }
    }
}

#[test]
fn a_near_miss_names_the_condition_and_the_place() {
    let models = [
        "des (0, 3, 3)\n(0, go, 1)\n(1, read, 2)\n(1, quit, 0)\n",
        "des (0, 3, 3)\n(0, go, 1)\n(1, read, 2)\n(0, skip, 2)\n",
        "des (0, 2, 2)\n(0, go, 1)\n(1, read, 0)\n",
    ];
    let notes = models.map(|model| {
        let folder = Folder::with(&[("t.rules", POLL), ("m.aut", model)]);
        check_in(&folder, &["--model", "m.aut"]).err
    });
    assert_snapshot!(notes.concat());
}

#[test]
fn a_violated_model_is_its_own_witness() {
    let folder = Folder::with(&[("t.rules", POLL), ("m.aut", "des (0, 1, 2)\n(0, read, 1)\n")]);
    assert_snapshot!(check_in(&folder, &["--formula", EVENTUALLY_READ, "--model", "m.aut"]).out);
}

#[test]
fn a_written_witness_is_violated() {
    for (rules, formula, asked, written) in [
        (POLL, EVENTUALLY_READ, "w", "w.aut"),
        (POLL, EVENTUALLY_READ, "w.exp", "w.exp"),
        (POLL, EVENTUALLY_READ, "w.slco", "w.slco"),
        (HASTY, "[(!open)*.served(_)]false", "w", "w.exp"),
        (SPLIT, "AG {p.count < 2}", "w", "w.slco"),
        (UNACKNOWLEDGED, "[(!comm(c, M))*.done]false", "w", "w.slco"),
    ] {
        let folder = Folder::with(&[("t.rules", rules)]);
        let run = check_in(&folder, &["--formula", formula, "--witness", asked]);
        assert_eq!((run.status, run.err), (1, format!("note: the witness is in {written}\n")));
        let again =
            check_in(&folder, &["--formula", formula, "--model", written, "--format", "json"])
                .json();
        assert_eq!(
            (&again["verdict"], &again["before"]),
            (&"violated".into(), &true.into()),
            "{formula}"
        );
        assert_eq!(again["stages"][0]["failed_conditions"], serde_json::json!([]), "{formula}");
    }
}

#[test]
fn json_has_the_same_evidence() {
    assert_snapshot!(report(POLL, &["--formula", EVENTUALLY_READ, "--format", "json"], 1));
}

#[test]
fn a_witness_is_the_same_on_any_number_of_threads() {
    let on = |threads| report(SPLIT, &["--formula", "deadlock_free", "--threads", threads], 1);
    assert_eq!(on("1"), on("3"));
}

#[test]
fn running_out_of_time_only_shortens_the_evidence() {
    let (rules, goal) = (parse(POLL), goal(EVENTUALLY_READ));
    let check = for_all_models(&rules, &goal, &Budget::default()).unwrap();
    let spent = Budget::default().with_timeout(Duration::ZERO);
    let evidence = Evidence::gather(&check, &Settings::default(), &spent);
    assert!(evidence.cut_short && evidence.witness.is_none());
    assert_eq!(serde_json::json!(evidence)["verdict"], "not-proved");

    // No model has this property, so the search goes on until the user's own limit.
    let arguments = ["--formula", "<read>true && [read]false", "--timeout", "0.5"];
    assert!(report(POLL, &arguments, 1).contains("none found in the time allowed"));
}

#[test]
fn each_repair_passes() {
    for (rules, count) in [(COMMIT, 1), (SPLIT, 1), (POLL, 0)] {
        let (rules, goal, budget) = (
            parse(rules),
            goal("deadlock_free && [true*]<true*.(start || read)>true"),
            Budget::default(),
        );
        let check = for_all_models(&rules, &goal, &budget).unwrap();
        let repairs = Evidence::gather(&check, &Settings::default(), &budget).repairs;
        assert_eq!(repairs.len(), count, "{}", rules.name);
        for repair in repairs {
            let mended = Transformation {
                stages: vec![Stage::Rules(repair.system.into())],
                ..rules.clone()
            };
            assert_eq!(
                for_all_models(&mended, &goal, &budget).unwrap().verdict,
                Verdict::Preserved
            );
        }
    }
}

#[test]
fn witnesses_are_found_for_conditions_bindings_errors_and_fairness() {
    let one_rule = |body: &str| format!("transformation t {{ rule r {{ {body} }} }}");
    let swap = one_rule(
        "in s exit t where cannot_block($a, $b), local($a, $b) left { s -> t { $a; $b } } right { s -> t { $b; $a } }",
    );
    let eager = one_rule("glue s, t left { s -> t { $a and $b } } right { s -> t { $b and $a } }");
    let locked = "transformation t {
      rule one { in s exit t left { s -> t { a } } right { s -> t { take; a } } }
      rule two { in s exit t left { s -> t { b } } right { s -> t { take; b } } }
      process lock { initial free free -> held { take } }
      laws right { one.take * lock.take -> tau  two.take * lock.take -> tau }
    }";
    let pad = one_rule("glue s, t left { s -> t { $step } } right { s -> t { $step; tau } }");
    for (rules, formula, by_error, unmet) in [
        (&*swap, "deadlock_free", false, 0),
        (&*eager, "[true*.a]false", true, 0),
        (locked, "<true*.a.true*.b>true", false, 0),
        (COMMIT, "fair AF <start>true && [true*.start]false || <start>true", false, 0),
        (&*pad, "[true*.a]p.M@s && <true*.a>true", false, 1),
    ] {
        let (rules, goal, budget) = (parse(rules), goal(formula), Budget::default());
        let found = Witness::find(&rules, &goal, None, &budget).unwrap().expect(formula);
        assert_eq!(
            (found.is_by_error(), found.unmet.len()),
            (by_error, unmet),
            "{formula}\n{found}"
        );
        let settings = reglue::check::Settings { bindings: found.bindings, ..Default::default() };
        let verdict = for_model(&rules, &goal, &found.model, &settings, &budget).unwrap().verdict;
        assert_eq!(verdict, Verdict::Violated);
    }
}
