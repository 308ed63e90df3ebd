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
