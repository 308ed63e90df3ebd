//! Rules in which the check and the rewriter could read one text in two ways.

use crate::oracle::{self, Judged};
use crate::traps::{SYNCHRONOUS, assert_breaks, goal, slco};
use reglue::Lts;
use reglue::check::{Rung, Verdict, for_model};
use reglue::model::Model;
use reglue::transform::Transformation;

fn transformation(rules: &str) -> reglue::Result<Transformation> {
    oracle::transformation(&format!("transformation t {{ {rules} }}"))
}

fn one_step(label: &str) -> Model {
    Lts::from_iter([(0, label, 1)]).into()
}

fn replacing(old: &str, new: &str) -> String {
    format!("rule r {{ glue s, t left {{ s -> t {{ {old} }} }} right {{ s -> t {{ {new} }} }} }}")
}

fn judge(rules: &str, model: &Model, formula: &str) -> Result<Judged, String> {
    oracle::judge(&transformation(rules).unwrap(), &goal(formula), model, &Default::default())
}

#[test]
fn a_list_before_another_argument_keeps_its_values() {
    let rules =
        replacing("a($first..., 1)", "tau; a($first..., 1)").replace("glue s, t", "in s exit t");
    let judged = judge(&rules, &one_step("a(5, 1)"), "<true*.a(5, 1)>true");
    assert_eq!(judged, Ok(Judged::Decided(Rung::Rules)));
}

#[test]
fn a_label_that_a_property_cannot_read_is_refused() {
    for (new, old) in [
        ("x", r#""a|b""#),
        (r#""a|b""#, "x"),
        ("x($first..., 1)", "a($first...)"),
        ("x($first...)", "a($first..., 1)"),
    ] {
        let rules = format!("{} label {new} stands for {old}", replacing("c", "x"));
        let (rules, goal) = (transformation(&rules).unwrap(), goal("[true*.a|b]false"));
        let found =
            for_model(&rules, &goal, &one_step("c"), &Default::default(), &Default::default());
        assert!(found.is_err_and(|error| error.to_string().contains("cannot read")), "{new}");
    }
}

#[test]
fn an_action_that_stands_for_a_step_on_each_replaced_channel() {
    let rules = "
        replace channel $c(Byte) sync from $p.$Out to $q.$In  add channel $c(Byte) sync from $p.$Out to $q.$In
        add channel ack() sync from $q.Done to $p.Done
        rule sender in $p { in s exit t left { s -> t { send M(1) to $Out } }
                            right { s -> t { send M(1) to $Out; receive Ack() from Done } } }
        rule receiver in $q { in s exit t left { s -> t { receive M([[1]]) from $In } }
                              right { s -> t { receive M([[1]]) from $In; z; send Ack() to Done } } }
        label z stands for comm($c, M, 1)  label $c stands for tau  label ack stands for tau";
    let machines: [&[&str]; 2] = [
        &["s -> t { send M(1) to E } t -> u { send M(1) to F }"],
        &["s -> t { receive M([[1]]) from E } t -> u { receive M([[1]]) from F }"],
    ];
    let on_both = "<true*.comm(c, M, 1)>true && <true*.comm(d, M, 1)>true";
    let both = format!("{SYNCHRONOUS} d(Byte) sync from p.F to q.F");
    assert_breaks(rules, &slco(machines, &both), on_both);
    assert!(!oracle::passes_for_all_models(&transformation(rules).unwrap(), &goal(on_both)));
    assert_eq!(
        judge(rules, &slco(machines, SYNCHRONOUS), on_both),
        Ok(Judged::Decided(Rung::Rules))
    );
}

#[test]
fn a_kind_of_step_that_one_stage_ends_and_the_next_brings_back() {
    let rules = "sequence t { apply sync_to_async  apply back }
        transformation back {
          replace channel $c(Byte) async lossless from $p.$Out to $q.$In  add channel $c(Byte) sync from $p.$Out to $q.$In
          rule sender in $p { glue s, t left { s -> t { send M(1) to $Out } } right { s -> t { send M(7) to $Out } } }
          rule receiver in $q { glue s, t left { s -> t { receive M($x) from $In } }
                                right { s -> t { receive M($x) from $In } } } }";
    let model =
        slco([&["s -> t { send M(1) to E }"], &["s -> t { receive M(k) from E }"]], SYNCHRONOUS);
    let (rules, goal) =
        (oracle::transformation(rules).unwrap(), goal("[true*.comm(c, M, 7)]false"));
    let found = for_model(&rules, &goal, &model, &Default::default(), &Default::default()).unwrap();
    assert_eq!(found.verdict, Verdict::Violated, "{found}");
}

#[test]
fn a_condition_on_texts_that_spell_statements() {
    let rules = r#"rule r { glue s, t where local(k), independent("k := 1", "k := 2")
                            left { s -> t { k := 1; k := 2 } } right { s -> t { k := 2; k := 1 } } }"#;
    let model = slco([&["s -> t { k := 1; k := 2 } t -> u { k = 2; do a }"], &[""]], SYNCHRONOUS);
    assert_breaks(rules, &model, "<true*.a>true");
}

#[test]
fn a_variable_cannot_take_the_result_of_a_condition() {
    let rules =
        replacing("$g; k := n", "$g; k := n").replace("left", "where simplified($g, n) left");
    assert!(transformation(&rules).is_err_and(|error| error.to_string().contains("metavariable")));
}

/// Replaces a channel by its like. The sender also passes each value to the object `o`, which has this machine.
fn tapping(log_types: &str, transitions: &str) -> String {
    format!(
        "replace channel $c($T) sync from $p.$Out to $q.$In  add channel $c($T) sync from $p.$Out to $q.$In
        add channel tap($T) sync from $p.Tap to o.Tap  add channel log({log_types}) async lossless from o.Log to $q.Log
        add object o {{ variables $T x $T y $T z state machines A {{ initial s states t transitions
                        {transitions} t -> t {{ receive N(z) from Tap }} }} }}
        rule sender in $p {{ in s exit t left {{ s -> t {{ send M($v) to $Out }} }}
                             right {{ s -> t {{ send N($v) to Tap; send M($v) to $Out }} }} }}
        rule receiver in $q {{ glue s, t left {{ s -> t {{ receive M($x) from $In }} }}
                               right {{ s -> t {{ receive M($x) from $In }} }} }}"
    )
}

fn three_messages() -> Model {
    let sends = "s -> t { send M(1) to E; send M(2) to E; send M(3) to E }";
    slco([&[sends], &["s -> s { receive M(k) from E }"]], SYNCHRONOUS)
}

#[test]
fn the_initial_value_of_a_variable_whose_type_the_model_fixes() {
    let rules = tapping("$T", "s -> t { send N(x) to Log }");
    assert_breaks(&rules, &three_messages(), "[true*.send(_, N, 0)]false");
}

#[test]
fn two_outdated_values_in_one_label() {
    let keeps_two = "s -> t { receive N(x) from Tap; receive N(y) from Tap; receive N(z) from Tap; send N(x, y) to Log }";
    let never_differ = "[true*.(send(_, N, _, _) && !(exists v: Int. send(_, N, v, v)))]false";
    assert_breaks(&tapping("$T, $T", keeps_two), &three_messages(), never_differ);
}

#[test]
fn a_parameter_with_a_blank_as_an_argument() {
    let rule = replacing("put($v)", "note($v, $text)");
    let rules = oracle::transformation(&format!(r#"transformation t(text = "a b") {{ {rule} }}"#));
    let (rules, goal) = (rules.unwrap(), goal("[true*.note(_, ab)]false"));
    let found =
        for_model(&rules, &goal, &one_step("put(1)"), &Default::default(), &Default::default());
    assert_eq!(found.unwrap().verdict, Verdict::Violated);
}

#[test]
fn a_label_or_statement_that_cannot_mean_what_it_says_is_refused() {
    for (old, new, cause) in [
        ("put($v)", "$f($v)", "cannot have arguments"),
        ("put($v)", "note(l·l($v))", "cannot have arguments"),
        ("a($x..., $y...)", "b", "two lists"),
        ("a(f($x..., 1, $y...))", "b", "two lists"),
        ("send M($x..., $y...) to E", "b", "two lists"),
    ] {
        let error = transformation(&replacing(old, new)).err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|text| text.contains(cause)), "{old}, {new}: {error:?}");
    }
    assert!(transformation(&replacing("a(f($x...), g($y...))", "b($x..., $y...)")).is_ok());
}
